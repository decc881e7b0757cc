// The side panel: the selected word's usage and neighbors, or suggestions for an unknown query, and the clusters.

const DEFAULT_DESCRIPTION = getElement("description").textContent;

const formatCount = (count) => count.toLocaleString("en");

function appendElement(parent, tagName, text = "") {
  const element = parent.appendChild(document.createElement(tagName));
  element.textContent = text;
  return element;
}

/** Append a list item with a button that selects the word, and return the item. */
function appendWordItem(list, wordId) {
  const item = appendElement(list, "li");
  const button = appendElement(item, "button");
  appendElement(button, "bdi", words[wordId]);
  button.dataset.wordId = wordId;
  if (!isMapped(wordId)) appendElement(item, "small", isPhrase(wordId) ? "phrase" : "off the map");
  return item;
}

function describeFrequency(wordId) {
  const count = wordCounts?.[wordId];
  if (!count) return "";
  if (isPhrase(wordId)) return `Seen about ${formatCount(count)} times. `; // a large corpus is sampled for phrases
  return count === 1 ? "Seen once. " : `Seen ${formatCount(count)} times. `;
}

function describeTextCount(wordId) {
  if (textCount === null || !isListed(wordId)) return "";
  const count = getUsage(wordId).texts;
  if (!count) return "";
  const percentage = (count / textCount).toLocaleString("en", { style: "percent", maximumSignificantDigits: 2 });
  return `It is in ${formatCount(count)} of ${formatCount(textCount)} texts (${percentage}). `;
}

function describeWord(wordId, neighbors) {
  const noun = isPhrase(wordId) ? "phrase" : "word";
  const unmappedNotice = isMapped(wordId) ? "" : `The model knows this ${noun}, but it is off the map. `;
  const listNotice = neighbors.length ? "" : "This page holds no list for it.";
  return unmappedNotice + describeFrequency(wordId) + describeTextCount(wordId) + listNotice;
}

function describeNeighbors(wordId) {
  // The neighbors of an unmapped word are selected from the listed words only.
  const listedWordCount = listedCount - phraseCount;
  const coversVocabulary = isMapped(wordId) || listedWordCount === vocabSize;
  const subject = coversVocabulary
    ? "These words"
    : `Of the ${formatCount(listedWordCount)} words that have a list on this page, these`;
  return `${subject} are used most like it; 1 would mean the same use.`;
}

function describeUnresolvedQuery(query, suggestionIds) {
  const isAmbiguous = suggestionIds.some((wordId) => normalizeText(words[wordId]) === normalizeText(query));
  if (isAmbiguous) return "The model spells this in several ways. Which do you mean?";
  const searchableCount = words.length - phraseCount;
  const tokenCount = stripPunctuation(normalizeText(query)).split(" ").length;
  let reason = "The model does not know this word: the text lacks it, or has it too rarely.";
  if (tokenCount > 1) {
    reason = `This is ${tokenCount} words, and the page has no such phrase.`;
  } else if (searchableCount < vocabSize) {
    const coverage = `${formatCount(searchableCount)} of ${formatCount(vocabSize)}`;
    reason = `This word is unknown, or too rare for this page, which names ${coverage}.`;
  }
  return suggestionIds.length ? `${reason} Did you mean one of these?` : reason;
}

function describeSelection({ query, wordId, neighbors }, suggestionIds) {
  if (wordId !== null) return describeWord(wordId, neighbors);
  if (query) return describeUnresolvedQuery(query, suggestionIds);
  return DEFAULT_DESCRIPTION;
}

/** Show the collocates and the quotes of a word, and hide each section that is empty. */
function renderUsage(wordId) {
  const usage = wordId === null ? {} : getUsage(wordId);
  const lists = [...getElement("collocates").querySelectorAll("dd")];
  for (const list of lists) {
    const collocates = usage[list.id] ?? [];
    list.replaceChildren();
    list.parentElement.hidden = !collocates.length;
    for (const [text, count] of collocates.toSorted((first, second) => second[1] - first[1])) {
      const item = appendElement(list, "span");
      appendElement(item, "bdi", text);
      appendElement(item, "small", formatCount(count));
    }
  }
  getElement("collocates").hidden = lists.every((list) => list.parentElement.hidden);

  const quoteList = getElement("quote-list");
  quoteList.replaceChildren();
  quoteList.parentElement.hidden = !usage.quotes?.length;
  for (const [before, word, after] of usage.quotes ?? []) {
    const quote = appendElement(quoteList, "blockquote", before);
    quote.dir = "auto";
    appendElement(quote, "mark", word);
    quote.append(after);
  }
}

/** @param {MapSelection} selection */
function renderPanel(selection) {
  const { query, wordId, neighbors, clusterId } = selection;
  const hadFocus = getElement("result").contains(document.activeElement);
  const suggestionIds = query && wordId === null ? findSuggestions(query) : [];
  getElement("selected-word").textContent = query;
  getElement("description").textContent = describeSelection(selection, suggestionIds);

  const suggestionList = getElement("suggestions");
  suggestionList.replaceChildren();
  for (const suggestionId of suggestionIds) appendWordItem(suggestionList, suggestionId);

  renderUsage(wordId);
  getElement("neighbor-section").hidden = !neighbors.length;
  getElement("neighbor-note").textContent = neighbors.length ? describeNeighbors(wordId) : "";
  const neighborList = getElement("neighbors");
  neighborList.replaceChildren();
  for (const neighbor of neighbors) {
    const item = appendWordItem(neighborList, neighbor.wordId);
    appendElement(item, "data", neighbor.cosine.toFixed(3));
  }

  clusterButtons.forEach((button, index) => button.setAttribute("aria-pressed", index === clusterId));
  if (hadFocus) getElement("result").focus({ preventScroll: true }); // the focused button has been removed
}

/** Append a button that shows a cluster's color and the words `labelWordIds`, and return it. */
function appendClusterButton(labelWordIds, clusterId) {
  const item = appendElement(getElement("clusters"), "li");
  item.hidden = labelWordIds.length === 0;
  const button = appendElement(item, "button");
  const swatch = appendElement(button, "i");
  swatch.style.background = CLUSTER_COLORS[clusterId];
  const label = appendElement(button, "span");
  labelWordIds.forEach((wordId, index) => {
    if (index > 0) label.append(", ");
    appendElement(label, "bdi", words[wordId]);
  });
  return button;
}

const clusterButtons = clusterLabels.map(appendClusterButton);
