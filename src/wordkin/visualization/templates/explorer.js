// The current selection, and the transitions between states that update the canvas, the panel and the history.

/**
 * @typedef {object} MapSelection
 * @property {string} query The selected word, or the text that was searched for if it matches no word.
 * @property {?number} wordId
 * @property {Neighbor[]} neighbors
 * @property {?number} clusterId
 */

const HISTORY_DEBOUNCE_MS = 150;

/** @type {MapSelection} */
const selection = { query: "", wordId: null, neighbors: [], clusterId: null };
let hoveredId = null;
let isRedrawScheduled = false;
let historyTimerId = null;

/** @returns {MapState} */
function getCurrentState() {
  return { query: selection.query, clusterId: selection.clusterId, view: { ...view } };
}

/** @returns {Highlights} */
function getHighlights() {
  const wordIds = selection.wordId === null ? [] : [selection.wordId];
  const neighborWordIds = selection.neighbors.map(({ wordId }) => wordId);
  return {
    selectedIds: wordIds.filter(isMapped),
    unmappedSelectedIds: wordIds.filter((wordId) => !isMapped(wordId)),
    mappedNeighborIds: neighborWordIds.filter(isMapped),
    unmappedNeighborIds: neighborWordIds.filter((wordId) => !isMapped(wordId)),
    hoveredId,
    clusterId: selection.clusterId,
  };
}

function drawFrame() {
  isRedrawScheduled = false;
  drawMap(getHighlights());
}

function scheduleRedraw() {
  if (!isRedrawScheduled) requestAnimationFrame(drawFrame);
  isRedrawScheduled = true;
}

/** @returns {View} A view that fits the selection. For a query with nothing on the map, it is the whole map. */
function computeSelectionView() {
  const { selectedIds, mappedNeighborIds, clusterId } = getHighlights();
  const [centerId, ...otherIds] = [...selectedIds, ...mappedNeighborIds];
  if (centerId !== undefined) return computeNeighborhoodView(centerId, otherIds);
  if (clusterId !== null) return computeClusterView(clusterId);
  return DEFAULT_VIEW;
}

/**
 * Display a state, without changing the history.
 *
 * @param {MapState} state
 * @param {?number} wordId The word to select. It distinguishes words with the same text, such as redacted ones.
 */
function applyState(state, wordId = state.query ? findWordId(state.query) : null) {
  selection.wordId = wordId;
  selection.query = wordId === null ? state.query : words[wordId];
  selection.neighbors = wordId === null ? [] : getNeighbors(wordId);
  selection.clusterId = state.clusterId;
  hoveredId = null;
  setView(state.view ?? computeSelectionView());
  getElement("search").value = selection.query;
  renderPanel(selection);
  scheduleRedraw();
}

function cancelHistoryUpdate() {
  clearTimeout(historyTimerId);
  historyTimerId = null;
}

function updateHistoryEntry() {
  cancelHistoryUpdate();
  writeHistory(getCurrentState());
}

/**
 * Display a state, and add a history entry if the selection changed.
 *
 * @param {Partial<MapState>} state
 * @param {number} [wordId] As in `applyState`.
 */
function navigateTo(state, wordId) {
  if (historyTimerId !== null) updateHistoryEntry();
  const previousState = getCurrentState();
  applyState({ query: "", clusterId: null, view: null, ...state }, wordId);
  const isNewEntry = selection.query !== previousState.query || selection.clusterId !== previousState.clusterId;
  writeHistory(getCurrentState(), { isNewEntry });
}

/**
 * Redraw after a pan or a zoom, and update the current history entry, so that Back returns to the previous word.
 *
 * @param {object} options
 * @param {boolean} options.isFinal Whether the gesture has ended. Otherwise the history update is debounced.
 */
function handleViewChange({ isFinal }) {
  hoveredId = null;
  scheduleRedraw();
  cancelHistoryUpdate();
  if (isFinal) updateHistoryEntry();
  else historyTimerId = setTimeout(updateHistoryEntry, HISTORY_DEBOUNCE_MS);
}

/** Scroll the page to the map, unless the canvas and the description of the selection are fully visible. */
function scrollExplorerIntoView() {
  const rectangles = [canvas, getElement("description")].map((element) => element.getBoundingClientRect());
  const isClipped = rectangles.some(({ top, bottom }) => top < 0 || bottom > innerHeight);
  if (isClipped) getElement("explorer").scrollIntoView();
}

/**
 * Display the state of the current history entry, after a load, Back, Forward, or a link within the page.
 *
 * @param {MapState} fallbackState The state to use if the entry has none, as after a link to a heading.
 */
function restoreState(fallbackState) {
  cancelHistoryUpdate();
  const isFirstVisit = history.state === null;
  const fragmentState = parseFragment();
  applyState(history.state ?? fragmentState ?? fallbackState);
  writeHistory(getCurrentState(), { url: location.href });
  if (isFirstVisit && fragmentState) scrollExplorerIntoView();
}

function resizeCanvas() {
  canvasSize.width = canvas.clientWidth;
  canvasSize.height = canvas.clientHeight;
  canvas.width = canvasSize.width * devicePixelRatio;
  canvas.height = canvasSize.height * devicePixelRatio;
  drawFrame();
}

addEventListener("popstate", () => restoreState(getCurrentState()));
addEventListener("load", () => {
  resizeCanvas();
  restoreState(INITIAL_STATE);
  new ResizeObserver(resizeCanvas).observe(canvas);
});
