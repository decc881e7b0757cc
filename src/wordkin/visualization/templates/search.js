// Resolves a query to a word, or else to suggestions. A suggestion is never selected automatically.

const MAX_SUGGESTIONS = 8;
const MAX_SPELLING_SUGGESTIONS = 4; // so that words that contain the query are suggested too
const MIN_LENGTH_FOR_TWO_EDITS = 6;

/** Remove the differences that the tokenizer also ignores. A space matches the underscore in a phrase. */
function normalizeText(text) {
  const lowercase = text.normalize("NFKC").replaceAll("İ", "i").toLowerCase();
  return lowercase
    .replace(/\p{Variation_Selector}/gu, "")
    .replaceAll("\u2019", "'")
    .replace(/[\s_]+/g, " ")
    .replace(/(?<=\p{Script=Han}) (?=\p{Script=Han})/gu, "");
}

/** Remove quotation marks and sentence punctuation around each word. Symbols stay, because "5%" is not "5". */
function stripPunctuation(text) {
  const tokens = text.split(" ").map((token) => token.replace(/^(?:(?![#%@*])\p{P})+|(?:(?![#%@*])\p{P})+$/gu, ""));
  return tokens.filter(Boolean).join(" ");
}

let normalizedWords = null;

/** Normalize the vocabulary on the first search, so that it does not delay the first paint. */
function getNormalizedWords() {
  normalizedWords ??= words.map(normalizeText);
  return normalizedWords;
}

/**
 * @param {(normalizedWord: string) => boolean} predicate
 * @returns {number[]} The ids of the words that satisfy `predicate`.
 */
function filterWords(predicate) {
  const wordIds = [];
  getNormalizedWords().forEach((word, wordId) => {
    if (predicate(word)) wordIds.push(wordId);
  });
  return wordIds;
}

/** @returns {?number} The id of the exact match, or else of the only match after normalization, or else null. */
function findWordId(query) {
  const exactId = words.indexOf(query);
  if (exactId >= 0) return exactId;
  const normalizedQuery = normalizeText(query);
  const findMatches = (text) => filterWords((word) => word === text);
  let matchingIds = findMatches(normalizedQuery);
  if (!matchingIds.length) matchingIds = findMatches(stripPunctuation(normalizedQuery));
  return matchingIds.length === 1 ? matchingIds[0] : null;
}

/** Count the insertions, deletions, substitutions and adjacent transpositions that turn `source` into `target`. */
function computeEditDistance(source, target) {
  let rowBeforePrevious = [];
  let previousRow = Array.from({ length: target.length + 1 }, (_, column) => column);
  for (let row = 1; row <= source.length; row++) {
    const currentRow = [row];
    for (let column = 1; column <= target.length; column++) {
      const deletion = previousRow[column] + 1;
      const insertion = currentRow[column - 1] + 1;
      const substitution = previousRow[column - 1] + (source[row - 1] === target[column - 1] ? 0 : 1);
      const isTransposed =
        row > 1 && column > 1 && source[row - 1] === target[column - 2] && source[row - 2] === target[column - 1];
      const transposition = isTransposed ? rowBeforePrevious[column - 2] + 1 : Infinity;
      currentRow.push(Math.min(deletion, insertion, substitution, transposition));
    }
    rowBeforePrevious = previousRow;
    previousRow = currentRow;
  }
  return previousRow[target.length];
}

/** @returns {number[]} The ids of the words within a small edit distance, the nearest first. */
function findSimilarSpellings(normalizedQuery) {
  // Two edits to a short query, or one edit to a single character, would match unrelated words.
  const queryLength = normalizedQuery.length;
  const maxDistance = queryLength >= MIN_LENGTH_FOR_TWO_EDITS ? 2 : Math.min(1, queryLength - 1);
  const candidateIds = filterWords((word) => Math.abs(word.length - queryLength) <= maxDistance);
  return candidateIds
    .map((wordId) => ({ wordId, distance: computeEditDistance(normalizedQuery, getNormalizedWords()[wordId]) }))
    .filter(({ distance }) => distance <= maxDistance)
    .sort((first, second) => first.distance - second.distance)
    .map(({ wordId }) => wordId);
}

/** @returns {number[]} The ids of the first words that start with `query`. */
function findCompletions(query) {
  const prefix = normalizeText(query);
  if (!prefix) return [];
  return filterWords((word) => word.startsWith(prefix)).slice(0, MAX_SUGGESTIONS);
}

/** @returns {number[]} The ids of the words to suggest for a query that `findWordId` does not resolve. */
function findSuggestions(query) {
  const normalizedQuery = normalizeText(query);
  const tokens = stripPunctuation(normalizedQuery).split(" ");
  const tokenMatches = filterWords((word) => tokens.includes(word));
  const spellingMatches = findSimilarSpellings(normalizedQuery).slice(0, MAX_SPELLING_SUGGESTIONS);
  const substringMatches = filterWords((word) => word.includes(normalizedQuery));
  const distinctIds = new Set([...tokenMatches, ...spellingMatches, ...findCompletions(query), ...substringMatches]);
  return [...distinctIds].slice(0, MAX_SUGGESTIONS);
}
