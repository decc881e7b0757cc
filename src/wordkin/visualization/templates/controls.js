// Event handlers for the search box, the buttons, the pointer and the keyboard.

const MAX_TAP_MOVEMENT = 6; // pixels that a pointer may move before a tap becomes a drag
const TAP_RADIUS = 20; // pixels around a marker
const HOVER_RADIUS = 10; // pixels around a marker
const KEYBOARD_PAN_STEP = 60; // pixels
const ZOOM_STEP = 1.5;
// The logarithm of the zoom factor for each unit of a wheel event's `deltaY`.
const WHEEL_ZOOM_PER_PIXEL = 0.002;
const WHEEL_ZOOM_PER_LINE = 0.05;

/** Select the word at a canvas position, if there is one, and keep the current view. */
function selectWordAt(position, maxDistance) {
  const wordId = findWordAt(position, maxDistance);
  if (wordId !== null) navigateTo({ query: words[wordId], view: { ...view } }, wordId);
}

function clearSelection() {
  navigateTo({ view: { ...view } });
}

function setHoveredWord(wordId) {
  canvas.style.cursor = wordId === null ? "" : "pointer";
  const mappedId = wordId !== null && isMapped(wordId) ? wordId : null;
  if (mappedId !== hoveredId) scheduleRedraw();
  hoveredId = mappedId;
}

/** Ignore the second click of a double click, because the first has put another word under the pointer. */
function ignoreRepeatedClick(event) {
  if (event.detail > 1) event.stopImmediatePropagation();
}

for (const element of [getElement("panel"), canvas]) {
  element.addEventListener("click", ignoreRepeatedClick, { capture: true });
}

// The search box and the panel

const searchForm = getElement("search-form");
const searchInput = getElement("search");
const completionList = getElement("completions");

searchForm.onsubmit = (event) => {
  event.preventDefault();
  const query = searchInput.value.trim();
  completionList.replaceChildren();
  if (query) navigateTo({ query });
  else clearSelection();
  scrollExplorerIntoView();
};

searchInput.oninput = (event) => {
  const query = searchInput.value;
  // The browser replaces the text when a completion is chosen, or when the input's clear button is pressed.
  const isReplacement = !event.inputType || event.inputType === "insertReplacementText";
  if (isReplacement && (!query || words.includes(query))) {
    searchForm.requestSubmit();
    return;
  }
  const options = findCompletions(query.trim()).map((wordId) => new Option("", words[wordId]));
  completionList.replaceChildren(...options);
};

getElement("result").onclick = (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  const wordId = Number(button.dataset.wordId);
  navigateTo({ query: words[wordId] }, wordId);
  getElement("panel").scrollTop = 0;
  scrollExplorerIntoView();
};

clusterButtons.forEach((button, clusterId) => {
  button.onclick = () => {
    navigateTo({ clusterId: clusterId === selection.clusterId ? null : clusterId });
    scrollExplorerIntoView();
  };
});

// The pointer

const activePointers = new Map(); // the last position of each pointer that is down, by pointer id
let dragDistance = 0; // pixels moved since the first pointer went down

const getEventPosition = (event) => ({ x: event.offsetX, y: event.offsetY });

canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  activePointers.set(event.pointerId, getEventPosition(event));
  dragDistance = activePointers.size > 1 ? Infinity : 0; // a pinch is never a tap
};

canvas.onpointermove = (event) => {
  const previousPosition = activePointers.get(event.pointerId);
  const position = getEventPosition(event);
  if (!previousPosition) {
    setHoveredWord(findWordAt(position, HOVER_RADIUS));
    return;
  }
  const pinchAnchor = [...activePointers.values()].find((candidate) => candidate !== previousPosition);
  if (pinchAnchor) {
    const previousSpan = computeDistance(previousPosition, pinchAnchor) || 1;
    zoomView(computeDistance(position, pinchAnchor) / previousSpan, pinchAnchor);
  } else {
    panView(position.x - previousPosition.x, position.y - previousPosition.y);
  }
  dragDistance += computeDistance(position, previousPosition);
  activePointers.set(event.pointerId, position);
  handleViewChange({ isFinal: false });
};

canvas.onpointerup = (event) => {
  if (activePointers.delete(event.pointerId) && dragDistance >= MAX_TAP_MOVEMENT) handleViewChange({ isFinal: true });
};

canvas.onclick = (event) => {
  if (dragDistance < MAX_TAP_MOVEMENT) selectWordAt(getEventPosition(event), TAP_RADIUS);
};

canvas.onpointerleave = () => setHoveredWord(null);
canvas.onpointercancel = (event) => activePointers.delete(event.pointerId);

function handleWheel(event) {
  // In a report, the wheel scrolls the page unless the canvas has focus. A touchpad pinch sets `ctrlKey`.
  const isFullscreen = document.body.classList.contains("fullscreen");
  if (!isFullscreen && document.activeElement !== canvas && !event.ctrlKey) return;
  event.preventDefault();
  const zoomRate = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? WHEEL_ZOOM_PER_PIXEL : WHEEL_ZOOM_PER_LINE;
  zoomView(Math.exp(-event.deltaY * zoomRate), getEventPosition(event));
  handleViewChange({ isFinal: false });
}

canvas.addEventListener("wheel", handleWheel, { passive: false });

// The keyboard, and the zoom buttons that stand for keys

function showWholeMap() {
  if (selection.clusterId !== null) navigateTo({});
  setView(DEFAULT_VIEW);
}

const VIEW_ACTIONS_BY_KEY = new Map([
  ["ArrowLeft", () => panView(KEYBOARD_PAN_STEP, 0)],
  ["ArrowRight", () => panView(-KEYBOARD_PAN_STEP, 0)],
  ["ArrowUp", () => panView(0, KEYBOARD_PAN_STEP)],
  ["ArrowDown", () => panView(0, -KEYBOARD_PAN_STEP)],
  ["+", () => zoomView(ZOOM_STEP)],
  ["=", () => zoomView(ZOOM_STEP)],
  ["-", () => zoomView(1 / ZOOM_STEP)],
  ["0", showWholeMap],
]);

const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;

function handleMapKey(event) {
  if (hasModifier(event)) return;
  if (event.key === "Enter" && event.target === canvas) selectWordAt(getCanvasCenter(), Infinity);
  const changeView = VIEW_ACTIONS_BY_KEY.get(event.key);
  if (!changeView) return;
  event.preventDefault();
  changeView();
  handleViewChange({ isFinal: !event.repeat });
}

// A cluster's button keeps the focus when it is chosen, so the keys of the map work there too.
canvas.onkeydown = handleMapKey;
getElement("clusters").onkeydown = handleMapKey;

document.onkeydown = (event) => {
  if (hasModifier(event) || event.isComposing) return;
  const isTyping = event.target === searchInput;
  const hasSelection = selection.query !== "" || selection.clusterId !== null;
  if (event.key === "Escape" && (isTyping || hasSelection)) {
    event.preventDefault();
    clearSelection();
  } else if (event.key === "/" && !isTyping) {
    event.preventDefault();
    searchInput.focus();
    searchInput.select();
  }
};

for (const button of document.querySelectorAll("[data-key]")) {
  const changeView = VIEW_ACTIONS_BY_KEY.get(button.dataset.key);
  button.onclick = () => {
    changeView();
    handleViewChange({ isFinal: true });
  };
}
