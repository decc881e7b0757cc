// Positions the labels on the canvas without overlaps. A label is adjacent to its word's marker, or else omitted.
// The selected word and its neighbors are never omitted: their labels move away, and get a leader line.

/** @typedef {{ left: number, top: number, width: number, height: number }} Box A rectangle in canvas pixels. */
/** @typedef {Box & { wordId: number, text: string, style: LabelStyle, isDisplaced?: boolean }} Label */
/** @typedef {[number, number]} Direction The x and y sign of a label's offset from its marker. */
/**
 * @typedef {object} LabelStyle Lengths are in pixels.
 * @property {string} font
 * @property {string} color
 * @property {number} height
 * @property {number} markerRadius
 * @property {number} margin The free space that the label requires around its box.
 * @property {number} padding The horizontal space between the text and the edge of its box.
 */

const TEXT_COLOR = "#1c2430";
const SELECTED_STYLE = {
  font: "bold 16px system-ui, sans-serif",
  color: "#fff",
  height: 24,
  markerRadius: 8,
  margin: 0,
  padding: 7,
};
const NEIGHBOR_STYLE = {
  font: "bold 13px system-ui, sans-serif",
  color: TEXT_COLOR,
  height: 14,
  markerRadius: 4.5,
  margin: 0,
  padding: 0,
};
const DEFAULT_STYLE = {
  font: "12px system-ui, sans-serif",
  color: TEXT_COLOR,
  height: 12,
  markerRadius: 3,
  margin: 4,
  padding: 0,
};
const HOVER_STYLE = { ...SELECTED_STYLE, font: NEIGHBOR_STYLE.font, height: 20, markerRadius: 5, padding: 5 };
const MUTED_STYLE = { ...DEFAULT_STYLE, color: "#667080" };

const MAX_LABEL_COUNT = 350;
const MAX_LABEL_LENGTH = 30; // characters
const GRID_CELL_SIZE = 4; // pixels
const LABEL_GAP = 3; // pixels between a marker and its label
const LABEL_RANGE = { x: 100, y: 40 }; // pixels from a marker within which its label may cover another marker
const NOTICE_OFFSET = 8; // pixels from the top left corner, and between notices
const DISPLACEMENT_STEP = 8; // pixels between the positions that a displaced label tries
// In order of preference: right and left, above and below, then the diagonals.
const AXIAL_DIRECTIONS = [[1, 0], [-1, 0], [0, -1], [0, 1]];
const ALL_DIRECTIONS = [...AXIAL_DIRECTIONS, [1, -1], [-1, -1], [1, 1], [-1, 1]];

const context = canvas.getContext("2d");
const textWidthCache = new Map();

/** Records which cells of the canvas are covered by a label or a marker. */
class OccupancyGrid {
  #columnCount = Math.ceil(canvasSize.width / GRID_CELL_SIZE) + 1;
  #rowCount = Math.ceil(canvasSize.height / GRID_CELL_SIZE) + 1;
  #cells = new Uint8Array(this.#columnCount * this.#rowCount);

  /** @returns {Uint8Array[]} For each row, a view of the cells under the box and a `margin` around it. */
  #getRowSlices({ left, top, width, height }, margin) {
    const getCellIndex = (pixel, cellCount) => clamp(Math.floor(pixel / GRID_CELL_SIZE), 0, cellCount - 1);
    const firstColumn = getCellIndex(left - margin, this.#columnCount);
    const lastColumn = getCellIndex(left + width + margin, this.#columnCount);
    const firstRow = getCellIndex(top - margin, this.#rowCount);
    const lastRow = getCellIndex(top + height + margin, this.#rowCount);
    const slices = [];
    for (let row = firstRow; row <= lastRow; row++) {
      const rowOffset = row * this.#columnCount;
      slices.push(this.#cells.subarray(rowOffset + firstColumn, rowOffset + lastColumn + 1));
    }
    return slices;
  }

  /** Return whether `box` is entirely on the canvas, and nothing is within `margin` pixels of it. */
  isFree(box, margin = 0) {
    const topLeft = { x: box.left, y: box.top };
    const bottomRight = { x: box.left + box.width, y: box.top + box.height };
    if (!isOnCanvas(topLeft) || !isOnCanvas(bottomRight)) return false;
    return !this.#getRowSlices(box, margin).some((slice) => slice.includes(1));
  }

  markOccupied(box) {
    for (const slice of this.#getRowSlices(box, 0)) slice.fill(1);
  }
}

/** @returns {Box} */
function getMarkerBox(wordId, radius) {
  const { x, y } = getCanvasPosition(wordId);
  return { left: x - radius, top: y - radius, width: 2 * radius, height: 2 * radius };
}

function measureLabelWidth(text, { font, padding }) {
  const key = `${font} ${text}`;
  if (!textWidthCache.has(key)) {
    context.font = font;
    textWidthCache.set(key, context.measureText(text).width);
  }
  return textWidthCache.get(key) + 2 * padding;
}

function truncateLabel(text) {
  const characters = [...text];
  if (characters.length <= MAX_LABEL_LENGTH) return text;
  return characters.slice(0, MAX_LABEL_LENGTH - 1).join("") + "…";
}

/**
 * @param {number} wordId
 * @param {LabelStyle} style
 * @param {OccupancyGrid} grid
 * @param {Direction[]} directions
 * @returns {?Label} The word's label in the first of `directions` that is free, or null.
 */
function positionLabel(wordId, style, grid, directions) {
  const marker = getCanvasPosition(wordId);
  const text = truncateLabel(words[wordId]);
  const width = measureLabelWidth(text, style);
  const height = style.height;
  const offset = style.markerRadius + LABEL_GAP;
  for (const [xSign, ySign] of directions) {
    const left = marker.x - width / 2 + xSign * (width / 2 + offset);
    const top = marker.y - height / 2 + ySign * (height / 2 + offset);
    const label = { wordId, text, style, left, top, width, height };
    if (grid.isFree(label, style.margin)) return label;
  }
  return null;
}

/** @returns {Direction[]} All directions from a word, sorted by how many nearby words of `otherIds` lie that way. */
function sortDirectionsByDensity(wordId, otherIds) {
  const origin = getCanvasPosition(wordId);
  const nearbyOffsets = otherIds
    .map(getCanvasPosition)
    .map(({ x, y }) => ({ x: x - origin.x, y: y - origin.y }))
    .filter(({ x, y }) => Math.abs(x) < LABEL_RANGE.x && Math.abs(y) < LABEL_RANGE.y);
  const countWords = ([xSign, ySign]) => nearbyOffsets.filter(({ x, y }) => x * xSign >= 0 && y * ySign >= 0).length;
  return [...ALL_DIRECTIONS].sort((first, second) => countWords(first) - countWords(second));
}

/** @returns {Label} The word's label, centered on `position` as far as the edges of the canvas allow. */
function createLabelAt(wordId, style, position) {
  const text = truncateLabel(words[wordId]);
  const width = measureLabelWidth(text, style);
  const left = clamp(position.x - width / 2, LABEL_GAP, canvasSize.width - width - LABEL_GAP);
  const top = clamp(position.y - style.height / 2, LABEL_GAP, canvasSize.height - style.height - LABEL_GAP);
  return { wordId, text, style, left, top, width, height: style.height };
}

/** @returns {Point} `position` if it is on the canvas, or else where the line to it from the center leaves the canvas. */
function clipToCanvas(position) {
  const center = getCanvasCenter();
  const dx = position.x - center.x;
  const dy = position.y - center.y;
  const fraction = Math.min(1, center.x / Math.abs(dx), center.y / Math.abs(dy));
  return { x: center.x + fraction * dx, y: center.y + fraction * dy };
}

/** @returns {?Label} The word's label at the free position nearest to its marker, which may be off the canvas. */
function positionDisplacedLabel(wordId, style, grid) {
  const origin = clipToCanvas(getCanvasPosition(wordId));
  for (let radius = DISPLACEMENT_STEP; radius < canvasSize.height; radius += DISPLACEMENT_STEP) {
    for (let angle = 0; angle < 2 * Math.PI; angle += DISPLACEMENT_STEP / radius) {
      const position = { x: origin.x + radius * Math.cos(angle), y: origin.y + radius * Math.sin(angle) };
      const label = createLabelAt(wordId, style, position);
      if (grid.isFree(label, LABEL_GAP)) return { ...label, isDisplaced: true };
    }
  }
  return null;
}

/** @returns {Label} The label above the marker that the pointer is on. It may cover other labels. */
function createHoverLabel(wordId) {
  const { x, y } = getCanvasPosition(wordId);
  return createLabelAt(wordId, HOVER_STYLE, { x, y: y - HOVER_STYLE.height });
}

/**
 * @param {Highlights} highlights
 * @returns {Label[]} Rows of labels in the top left corner, for the selected word and the neighbors that have no marker.
 */
function createUnmappedNotices({ unmappedSelectedIds, unmappedNeighborIds }) {
  const notices = [];
  let left = NOTICE_OFFSET;
  let top = NOTICE_OFFSET;

  function addNotice(wordId, text, style) {
    const width = measureLabelWidth(text, style);
    const previous = notices.at(-1);
    if (previous && (previous.style === SELECTED_STYLE || left + width > canvasSize.width - NOTICE_OFFSET)) {
      left = NOTICE_OFFSET;
      top += previous.height + LABEL_GAP;
    }
    notices.push({ wordId, text, style, left, top, width, height: Math.max(style.height, NEIGHBOR_STYLE.height) });
    left += width + 2 * NOTICE_OFFSET;
  }

  for (const wordId of unmappedSelectedIds) {
    // U+2068 and U+2069 isolate right-to-left text, as <bdi> does.
    addNotice(wordId, `\u2068${truncateLabel(words[wordId])}\u2069 is off the map`, SELECTED_STYLE);
  }
  if (unmappedNeighborIds.length) addNotice(null, "Neighbors off the map:", MUTED_STYLE);
  for (const wordId of unmappedNeighborIds) addNotice(wordId, truncateLabel(words[wordId]), NEIGHBOR_STYLE);
  return notices;
}

/** @returns {Box} The rectangle that `notices` occupy, with a margin. */
function getNoticeBox(notices) {
  const width = Math.max(...notices.map(({ left, width }) => left + width + NOTICE_OFFSET), 0);
  const height = Math.max(...notices.map(({ top, height }) => top + height + NOTICE_OFFSET), 0);
  return { left: 0, top: 0, width, height };
}

/**
 * Position as many labels as fit: the selected word's, its neighbors', the selected cluster's, then the others.
 *
 * @param {Highlights} highlights
 * @param {Box} reservedBox An area that no label may cover.
 * @returns {Label[]}
 */
function positionLabels({ selectedIds, mappedNeighborIds, clusterId }, reservedBox) {
  const grid = new OccupancyGrid();
  grid.markOccupied(reservedBox);
  const labels = [];

  function addLabel(label) {
    if (!label) return false;
    grid.markOccupied(label);
    grid.markOccupied(getMarkerBox(label.wordId, label.style.markerRadius - 1));
    labels.push(label);
    return true;
  }

  const isVisible = (wordId) => isOnCanvas(getCanvasPosition(wordId));
  for (const wordId of selectedIds) {
    const directions = sortDirectionsByDensity(wordId, mappedNeighborIds);
    const label = positionLabel(wordId, SELECTED_STYLE, grid, directions);
    addLabel(label ?? positionDisplacedLabel(wordId, SELECTED_STYLE, grid));
  }
  for (const wordId of mappedNeighborIds.filter(isVisible)) grid.markOccupied(getMarkerBox(wordId, 1));
  const displacedIds = [];
  for (const wordId of mappedNeighborIds) {
    if (!addLabel(positionLabel(wordId, NEIGHBOR_STYLE, grid, ALL_DIRECTIONS))) displacedIds.push(wordId);
  }
  for (const wordId of displacedIds) addLabel(positionDisplacedLabel(wordId, NEIGHBOR_STYLE, grid));

  const highlightedIds = [...selectedIds, ...mappedNeighborIds];
  const isOutsideCluster = (wordId) => clusterId !== null && clusterIds[wordId] !== clusterId;
  const candidateIds = [...(clusterMembers[clusterId] ?? mappedWordIds), ...mappedWordIds.filter(isOutsideCluster)];
  for (const wordId of candidateIds) {
    if (labels.length >= MAX_LABEL_COUNT) break;
    const style = highlightedIds.length || isOutsideCluster(wordId) ? MUTED_STYLE : DEFAULT_STYLE;
    const isMarkerFree = isVisible(wordId) && grid.isFree(getMarkerBox(wordId, style.markerRadius));
    if (isMarkerFree && !highlightedIds.includes(wordId)) addLabel(positionLabel(wordId, style, grid, AXIAL_DIRECTIONS));
  }
  return labels;
}
