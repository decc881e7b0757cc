// Stores the state of the map in the browser's history and in the URL fragment, as #word=…&cluster=…&x=…&y=…&zoom=…

/**
 * @typedef {object} MapState
 * @property {string} query The text in the search box.
 * @property {?number} clusterId The selected cluster. It starts at 0 here, and at 1 in the fragment.
 * @property {?View} view If null, a view that fits the selection is computed.
 */

const INITIAL_STATE = { query: "", clusterId: null, view: DEFAULT_VIEW };

/** @param {MapState} state */
function formatFragment(state) {
  const parameters = new URLSearchParams();
  if (state.query) parameters.set("word", state.query);
  if (state.clusterId !== null) parameters.set("cluster", state.clusterId + 1);
  for (const name of ["x", "y", "zoom"]) parameters.set(name, Number(state.view[name].toFixed(5)));
  return `#${parameters}`;
}

/**
 * Parse the current URL fragment. Missing and invalid values, as in a hand-written URL, are ignored.
 *
 * @returns {?MapState} Null if the fragment is not a map state, such as the anchor of a heading in a report.
 */
function parseFragment() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  if (!["word", "cluster", "zoom"].some((name) => parameters.has(name))) return null;
  const getNumber = (name) => parseFloat(parameters.get(name));
  const clusterId = getNumber("cluster") - 1;
  const parsedView = { x: getNumber("x"), y: getNumber("y"), zoom: getNumber("zoom") };
  return {
    query: parameters.get("word") ?? "",
    clusterId: clusterMembers[clusterId]?.length ? clusterId : null,
    view: Object.values(parsedView).every(Number.isFinite) ? parsedView : null,
  };
}

/**
 * @param {MapState} state
 * @param {object} options
 * @param {boolean} options.isNewEntry Whether to add a history entry instead of replacing the current one.
 * @param {string} options.url
 */
function writeHistory(state, { isNewEntry = false, url = formatFragment(state) } = {}) {
  try {
    if (isNewEntry) history.pushState(state, "", url);
    else history.replaceState(state, "", url);
  } catch (error) {
    // A sandboxed preview may forbid the call, and Safari limits its rate. The map works without the history.
    if (error.name !== "SecurityError") throw error;
  }
}
