// Decodes the data that word_map.py embeds in the page. A word id is an index into `words`.
// Words are untrusted text: they are displayed only through textContent and fillText, and never parsed as HTML.
"use strict";

/** @typedef {{ x: number, y: number }} Point */
/** @typedef {{ wordId: number, cosine: number }} Neighbor */
/**
 * @typedef {object} Usage `TermUsage` in word_usage.py. Every property is optional.
 * @property {[string, number][]} before Collocates with their counts, as are `predicate` and `after`.
 * @property {number} texts The number of texts that contain the word.
 * @property {[string, string, string][]} quotes Sentences, each split around the word.
 */

// The fixed-point scales of word_map.py.
const COORDINATE_SCALE = 10000;
const COSINE_SCALE = 1000;

const getElement = (id) => document.getElementById(id);

/** Decode an array of little-endian integers from Base64. */
function decodeIntegers({ kind, base64 }) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return kind === "int16" ? new Int16Array(bytes.buffer) : new Int32Array(bytes.buffer);
}

// `WordMap` in word_map.py documents these values.
const payload = JSON.parse(getElement("data").textContent);
const words = payload.words;
const mappedCount = payload.mapped;
const listedCount = payload.listed;
const vocabSize = payload.vocabulary;
const phraseCount = payload.phrases;
const textCount = payload.texts;
const wordCounts = payload.counts;
const clusterLabels = payload.typical;
const coordinates = decodeIntegers(payload.points);
const clusterIds = decodeIntegers(payload.clusters);
const neighborIds = decodeIntegers(payload.neighbours);
const neighborCosines = decodeIntegers(payload.cosines);
const neighborsPerWord = neighborIds.length / listedCount;

const mappedWordIds = [...clusterIds.keys()];
const points = mappedWordIds.map((wordId) => ({
  x: coordinates[2 * wordId] / COORDINATE_SCALE,
  y: coordinates[2 * wordId + 1] / COORDINATE_SCALE,
}));
const clusterMembers = clusterLabels.map((_, clusterId) =>
  mappedWordIds.filter((wordId) => clusterIds[wordId] === clusterId),
);

const isMapped = (wordId) => wordId < mappedCount;
const isListed = (wordId) => wordId < listedCount;
const isPhrase = (wordId) => isListed(wordId) && wordId >= listedCount - phraseCount;

/** @returns {Usage} */
const getUsage = (wordId) => payload.usages[wordId] || {};

/** @returns {Neighbor[]} The nearest neighbors of a word; none if it is unlisted or its vector is zero. */
function getNeighbors(wordId) {
  if (!isListed(wordId)) return [];
  const offset = wordId * neighborsPerWord;
  const neighbors = Array.from({ length: neighborsPerWord }, (_, rank) => ({
    wordId: neighborIds[offset + rank],
    cosine: neighborCosines[offset + rank] / COSINE_SCALE,
  }));
  return neighbors.filter((neighbor) => neighbor.wordId >= 0); // a shorter list is padded with -1
}
