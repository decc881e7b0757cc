// The transform from map coordinates to canvas pixels. Both axes have the same scale, so distances are not distorted.

/** @typedef {{ x: number, y: number, zoom: number }} View The center in map coordinates; zoom 1 fits the whole map. */
/** @typedef {{ x: number, y: number, width: number, height: number }} Bounds A center and a size in map coordinates. */

const DEFAULT_VIEW = { x: 0, y: 0, zoom: 1 };
const MIN_ZOOM = 0.7;
const MAX_ZOOM = 300;
const MAX_CENTER_OFFSET = 0.6; // map coordinates range from -0.5 to 0.5
const MAP_MARGIN = 24; // pixels around the whole map
const MIN_EXTENT = 1e-4; // avoids dividing by the zero extent of a single point
const CLUSTER_OUTLIER_FRACTION = 0.03; // on each side
const VISIBLE_NEIGHBOR_FRACTION = 0.7; // the remaining neighbors may be far away
const MIN_VISIBLE_WORDS = 40; // with fewer words on the canvas, the user loses orientation

const canvas = getElement("map");
const canvasSize = { width: 0, height: 0 }; // in CSS pixels
const view = { ...DEFAULT_VIEW };
const mapBounds = computeBounds(points);
// The limits of the zoom that a selection sets. Below the minimum, the labels of the nearest neighbors would collide.
const maxAutoZoom = Math.max(2, Math.sqrt(points.length / MIN_VISIBLE_WORDS));
const minNeighborZoom = Math.max(1, maxAutoZoom / 3);

const clamp = (value, min, max) => Math.min(max, Math.max(min, value));
const computeDistance = (first, second) => Math.hypot(first.x - second.x, first.y - second.y);
const getCanvasCenter = () => ({ x: canvasSize.width / 2, y: canvasSize.height / 2 });
const isOnCanvas = ({ x, y }) => x >= 0 && y >= 0 && x < canvasSize.width && y < canvasSize.height;

/**
 * @param {Point[]} mapPoints
 * @param {number} outlierFraction The fraction of the points to ignore on each of the four sides.
 * @returns {Bounds}
 */
function computeBounds(mapPoints, outlierFraction = 0) {
  const outlierCount = Math.floor(outlierFraction * mapPoints.length);
  const xs = mapPoints.map(({ x }) => x).sort((first, second) => first - second);
  const ys = mapPoints.map(({ y }) => y).sort((first, second) => first - second);
  const left = xs[outlierCount];
  const right = xs.at(-1 - outlierCount);
  const top = ys[outlierCount];
  const bottom = ys.at(-1 - outlierCount);
  return { x: (left + right) / 2, y: (top + bottom) / 2, width: right - left, height: bottom - top };
}

/** Return the pixels per map unit at which a rectangle of this size fills the canvas. */
function computeScaleToFit({ width, height }) {
  const horizontalScale = (canvasSize.width - 2 * MAP_MARGIN) / Math.max(width, MIN_EXTENT);
  const verticalScale = (canvasSize.height - 2 * MAP_MARGIN) / Math.max(height, MIN_EXTENT);
  return Math.max(1, Math.min(horizontalScale, verticalScale));
}

const computeZoomToFit = (size) => computeScaleToFit(size) / computeScaleToFit(mapBounds);

/** Return the current pixels per map unit. */
const getScale = () => computeScaleToFit(mapBounds) * view.zoom;

/** @returns {Point} The position of a mapped word, in canvas pixels. */
function getCanvasPosition(wordId) {
  const scale = getScale();
  return {
    x: canvasSize.width / 2 + (points[wordId].x - view.x) * scale,
    y: canvasSize.height / 2 + (points[wordId].y - view.y) * scale,
  };
}

/** Set the view, clamped to its limits. */
function setView({ x, y, zoom }) {
  view.x = clamp(x, -MAX_CENTER_OFFSET, MAX_CENTER_OFFSET);
  view.y = clamp(y, -MAX_CENTER_OFFSET, MAX_CENTER_OFFSET);
  view.zoom = clamp(zoom, MIN_ZOOM, MAX_ZOOM);
}

/** Move the map `dx` pixels to the right and `dy` pixels down. */
function panView(dx, dy) {
  const scale = getScale();
  setView({ x: view.x - dx / scale, y: view.y - dy / scale, zoom: view.zoom });
}

/**
 * @param {number} factor The factor by which to multiply the zoom.
 * @param {Point} anchor The canvas position that stays fixed.
 */
function zoomView(factor, anchor = getCanvasCenter()) {
  const previousZoom = view.zoom;
  setView({ ...view, zoom: previousZoom * factor });
  const relativeChange = view.zoom / previousZoom - 1;
  const center = getCanvasCenter();
  panView((center.x - anchor.x) * relativeChange, (center.y - anchor.y) * relativeChange);
}

/** @returns {View} A view that fits a cluster, except for its outliers. */
function computeClusterView(clusterId) {
  const memberPoints = clusterMembers[clusterId].map((wordId) => points[wordId]);
  const bounds = computeBounds(memberPoints, CLUSTER_OUTLIER_FRACTION);
  return { x: bounds.x, y: bounds.y, zoom: clamp(computeZoomToFit(bounds), 1, maxAutoZoom) };
}

/** @returns {View} A view that is centered on the word `centerId`, and includes most of `otherIds`. */
function computeNeighborhoodView(centerId, otherIds) {
  const distances = otherIds.map((wordId) => computeDistance(points[wordId], points[centerId]));
  distances.sort((first, second) => first - second);
  const radius = distances[Math.floor(VISIBLE_NEIGHBOR_FRACTION * distances.length)] ?? 0;
  const sideLength = 2.4 * radius; // the diameter, plus a margin for the labels
  const zoom = computeZoomToFit({ width: sideLength, height: sideLength });
  return { ...points[centerId], zoom: clamp(zoom, minNeighborZoom, maxAutoZoom) };
}
