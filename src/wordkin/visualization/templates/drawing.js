// Draws the markers and labels on the canvas, and finds the word at a canvas position.

/**
 * @typedef {object} Highlights
 * @property {number[]} selectedIds The selected word, if there is one and it is mapped.
 * @property {number[]} unmappedSelectedIds The selected word, if there is one and it is not mapped.
 * @property {number[]} mappedNeighborIds Those of its neighbors that are mapped.
 * @property {number[]} unmappedNeighborIds Its other neighbors.
 * @property {?number} clusterId The selected cluster.
 * @property {?number} hoveredId The mapped word under the pointer.
 */

// Paul Tol's muted palette, which is safe for color-blind readers.
const CLUSTER_COLORS = ["#88CCEE", "#CC6677", "#44AA99", "#DDCC77", "#332288", "#AA4499", "#117733", "#882255", "#999933"];
const NOTICE_BACKGROUND = "#f3f5f8e6";
// The opacity of the markers that have no label.
const DEFAULT_OPACITY = 0.65;
const OPACITY_WITH_SELECTED_WORD = 0.35;
const OPACITY_OUTSIDE_SELECTED_CLUSTER = 0.12;
const MIN_MARKER_RADIUS = 1.2; // pixels
const MIN_CIRCLE_RADIUS = 2; // pixels; smaller markers are squares, which look the same and are much faster to draw

/** @type {Label[]} The labels of the last frame, for hit testing. */
let drawnLabels = [];
/** @type {Label[]} Its labels of words that have no marker. */
let drawnNotices = [];
/** @type {Box} */
let noticeBox = getNoticeBox([]);

function drawMarker(wordId, radius, outlineColor = null) {
  const position = getCanvasPosition(wordId);
  if (!isOnCanvas(position)) return;
  context.fillStyle = CLUSTER_COLORS[clusterIds[wordId]];
  if (radius < MIN_CIRCLE_RADIUS) {
    context.fillRect(position.x - radius, position.y - radius, 2 * radius, 2 * radius);
    return;
  }
  context.beginPath();
  context.arc(position.x, position.y, radius, 0, 2 * Math.PI);
  context.fill();
  if (outlineColor) {
    context.strokeStyle = outlineColor;
    context.lineWidth = radius / 3;
    context.stroke();
  }
}

/** Draw a translucent marker for every mapped word. The markers shrink as the words get closer on the canvas. */
function drawBackgroundMarkers({ selectedIds, mappedNeighborIds, clusterId: selectedClusterId }) {
  const meanSpacing = getScale() / Math.sqrt(points.length);
  const radius = clamp(0.15 * meanSpacing, MIN_MARKER_RADIUS, DEFAULT_STYLE.markerRadius);
  const hasHighlightedWords = selectedIds.length > 0 || mappedNeighborIds.length > 0;
  const opacity = hasHighlightedWords ? OPACITY_WITH_SELECTED_WORD : DEFAULT_OPACITY;
  clusterMembers.forEach((memberIds, clusterId) => {
    const isExcluded = selectedClusterId !== null && clusterId !== selectedClusterId;
    context.globalAlpha = isExcluded ? OPACITY_OUTSIDE_SELECTED_CLUSTER : opacity;
    for (const wordId of memberIds) drawMarker(wordId, radius);
  });
  context.globalAlpha = 1;
}

/** Draw a line from the word `sourceId` to each of `targetIds`. */
function drawEdges(sourceId, targetIds) {
  const source = getCanvasPosition(sourceId);
  context.strokeStyle = "#8a94a3";
  context.lineWidth = 1;
  context.beginPath();
  for (const target of targetIds.map(getCanvasPosition)) {
    context.moveTo(source.x, source.y);
    context.lineTo(target.x, target.y);
  }
  context.stroke();
}

/** Draw a dashed line from a displaced label to its marker. */
function drawLeaderLine({ wordId, left, top, width, height }) {
  const marker = getCanvasPosition(wordId);
  context.strokeStyle = TEXT_COLOR;
  context.lineWidth = 1;
  context.setLineDash([2, 2]);
  context.beginPath();
  context.moveTo(clamp(marker.x, left, left + width), clamp(marker.y, top, top + height));
  context.lineTo(marker.x, marker.y);
  context.stroke();
  context.setLineDash([]);
}

/** Draw the selected or hovered word's label on a dark background, and any other label with a white outline. */
function drawLabel({ text, style, left, top, width, height }) {
  const x = left + style.padding;
  const y = top + height / 2 + 1;
  context.font = style.font;
  context.textBaseline = "middle";
  if (style === SELECTED_STYLE || style === HOVER_STYLE) {
    context.fillStyle = TEXT_COLOR;
    context.beginPath();
    context.roundRect(left, top, width, height, 5);
    context.fill();
  } else {
    context.strokeStyle = "#fff";
    context.lineWidth = 3;
    context.lineJoin = "round";
    context.strokeText(text, x, y);
  }
  context.fillStyle = style.color;
  context.fillText(text, x, y);
}

/** @param {Highlights} highlights */
function drawMap(highlights) {
  const { selectedIds, mappedNeighborIds, hoveredId } = highlights;
  drawnNotices = createUnmappedNotices(highlights);
  noticeBox = getNoticeBox(drawnNotices);
  drawnLabels = positionLabels(highlights, noticeBox);

  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, canvasSize.width, canvasSize.height);
  drawBackgroundMarkers(highlights);
  for (const wordId of selectedIds) drawEdges(wordId, mappedNeighborIds);
  for (const label of drawnLabels.filter(({ isDisplaced }) => isDisplaced)) drawLeaderLine(label);
  for (const { wordId, style } of drawnLabels) drawMarker(wordId, style.markerRadius);
  for (const wordId of mappedNeighborIds) drawMarker(wordId, NEIGHBOR_STYLE.markerRadius, TEXT_COLOR);
  for (const wordId of selectedIds) drawMarker(wordId, SELECTED_STYLE.markerRadius, TEXT_COLOR);
  context.fillStyle = NOTICE_BACKGROUND;
  context.fillRect(noticeBox.left, noticeBox.top, noticeBox.width, noticeBox.height);
  for (const label of [...drawnLabels, ...drawnNotices]) drawLabel(label);
  if (hoveredId === null) return;
  drawMarker(hoveredId, HOVER_STYLE.markerRadius, TEXT_COLOR);
  drawLabel(createHoverLabel(hoveredId));
}

function containsPoint({ left, top, width, height }, { x, y }) {
  return x >= left && x <= left + width && y >= top && y <= top + height;
}

/**
 * @param {Point} position A position in canvas pixels.
 * @param {number} maxDistance The limit on the distance to a marker, in pixels.
 * @returns {?number} The id of the word whose label contains `position`, or else of the nearest marker, or null.
 */
function findWordAt(position, maxDistance) {
  const hitLabel = [...drawnLabels, ...drawnNotices].find((label) => containsPoint(label, position));
  if (hitLabel) return hitLabel.wordId;
  if (containsPoint(noticeBox, position)) return null;
  const getDistance = (wordId) => computeDistance(getCanvasPosition(wordId), position);
  const nearestId = mappedWordIds.reduce((bestId, wordId) =>
    getDistance(wordId) < getDistance(bestId) ? wordId : bestId,
  );
  return getDistance(nearestId) < maxDistance ? nearestId : null;
}
