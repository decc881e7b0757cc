"""Conversion of a search query to a vector, and to weighted terms."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from wordkin.analysis.search.bm25 import Bm25Scorer, WeightedTerm
from wordkin.analysis.search.terms import TermTable
from wordkin.common.errors import UnknownWordError, WordkinError, format_list, format_value, warn
from wordkin.embeddings.bag_of_words import BagOfWordsBatch
from wordkin.embeddings.query_words import UnknownWordMessage, ensure_list
from wordkin.embeddings.similarity import find_nearest_rows, normalize_rows
from wordkin.embeddings.text_embedding import compute_weighted_vectors, iter_embedded_batches
from wordkin.embeddings.word_vectors import WordVectors

# A neighbor of a query word counts as a fraction of an occurrence, which rises from 0 at the minimum cosine to the
# maximum weight at a cosine of 1. Both were tuned on SciFact's training queries.
_MIN_NEIGHBOR_COSINE = 0.3
_MAX_NEIGHBOR_WEIGHT = 0.3
_NEIGHBOR_COUNT = 20  # limits the expansion in models whose cosines are all high
_MAX_NEIGHBOR_CANDIDATES = 100_000  # the most frequent words, so that a huge model does not slow each query


class Query(NamedTuple):
    """A query as the model sees it. `vector` is a unit vector, or zero if no word has one."""

    words: list[str]
    vector: np.ndarray


class QueryTerms(NamedTuple):
    """A query as one collection sees it.

    Attributes:
        expanded: Its terms, each matched by its inflections and, with less weight, by its neighbors.
        exact: Its tokens, each matched only by itself.
        has_known_word: Whether the model has one of its words, or a word that one is a form of.
    """

    expanded: list[WeightedTerm]
    exact: list[WeightedTerm]
    has_known_word: bool


def tokenize_words(model: WordVectors, text: str) -> list[str]:
    """Return the tokens of `text`, without the marker of sentence boundaries."""
    return list(filter(str.isprintable, model.query_tokenizer.tokenize(text)))


def _embed_without_hashes(model: WordVectors, bags: BagOfWordsBatch) -> np.ndarray:
    """Embed a query without the hash vectors of unknown words, which the vectors of indexed texts lack too."""
    if model.borrows_oov_vectors and bags.oov_words:
        find_known_row = model.word_forms.find_known_row
        bags = bags._replace(oov_words=["" if find_known_row(word) is None else word for word in bags.oov_words])
    return compute_weighted_vectors(model, bags)


def parse_query(model: WordVectors, query: str | Iterable[str]) -> Query:
    """Tokenize and embed a query. In the vector of a list, each item has the same weight, however rare its words are.

    Raises:
        WordkinError: If `query` has no words.
    """
    texts = ensure_list(query)
    words = [word for text in texts for word in tokenize_words(model, text)]
    if not words:
        raise WordkinError(f"The query {format_value(query)} has no words. Pass a word or a sentence.")
    batches = iter_embedded_batches(model, texts, lambda text: text, _embed_without_hashes)
    vector_sum = np.concatenate([batch.vectors for batch in batches]).sum(0, keepdims=True)
    return Query(words, normalize_rows(vector_sum)[0])


def check_query_vector(model: WordVectors, query: Query) -> None:
    """For a ranking by cosine alone: raise a `WordkinError` if the vector is zero, and warn about unknown words."""
    oov_words = [word for word in dict.fromkeys(query.words) if word not in model.index]
    if not query.vector.any():
        if oov_words:
            raise UnknownWordError(UnknownWordMessage(oov_words[0], model.words))
        raise WordkinError(f"The vectors of {format_list(query.words)} sum to zero. Use other words in the query.")
    for word in oov_words:
        is_excluded = model.estimate_oov_vector(word) is None
        consequence = "It is excluded from the query." if is_excluded else "Its vector is estimated from its spelling."
        warn(f"{UnknownWordMessage(word, model.words)} {consequence}")


def _count_texts_with_term(scorer: Bm25Scorer, term: str) -> int:
    terms = scorer.table.terms
    return int(scorer.term_text_counts[terms.add(term)]) if term in terms else 0


def _count_texts_with_token(scorer: Bm25Scorer, token: str) -> int:
    tokens = scorer.table.tokens
    return int(scorer.token_text_counts[tokens.add(token)]) if token in tokens else 0


def _find_model_row(model: WordVectors, word: str) -> int | None:
    """Return the row of `word`, or else of the word that it is an inflection or a typo of."""
    return model.index[word] if word in model.index else model.word_forms.find_known_row(word)


def _correct_word(scorer: Bm25Scorer, word: str, should_warn: bool) -> str:
    """Return `word`, or the word that it is a typo of if neither the model nor a text has it."""
    model = scorer.table.model
    if word in model.index or _count_texts_with_token(scorer, word):
        return word
    if any(_count_texts_with_term(scorer, term) for term in scorer.table.find_terms(word)):
        return word
    row = model.word_forms.find_known_row(word)
    if should_warn:
        consequence = "" if row is None else f" Searched for {format_value(model.words[row])} instead."
        warn(f"Neither the texts nor the model have the word {format_value(word)}.{consequence}")
    return word if row is None else model.words[row]


def _find_neighbor_weights(table: TermTable, rows_by_term: Mapping[str, int]) -> dict[str, dict[int, float]]:
    """Return, for each term, the weights of its row's neighbors by token id. Stop words are omitted."""
    if not rows_by_term:
        return {}
    model = table.model
    vectors = normalize_rows(model.vectors[list(rows_by_term.values())])
    candidates = slice(_MAX_NEIGHBOR_CANDIDATES)
    rows, cosines = find_nearest_rows(
        vectors, model.vectors[candidates], model.inverse_norms[candidates], _NEIGHBOR_COUNT
    )
    weights = _MAX_NEIGHBOR_WEIGHT * (cosines - _MIN_NEIGHBOR_COSINE) / (1 - _MIN_NEIGHBOR_COSINE)
    neighbor_weights = {}
    for term, neighbor_rows, row_weights in zip(rows_by_term, rows.tolist(), weights.tolist(), strict=True):
        neighbors = zip((model.words[row] for row in neighbor_rows), row_weights, strict=True)
        neighbor_weights[term] = {
            table.tokens.add(neighbor): weight
            for neighbor, weight in neighbors
            if weight > 0 and neighbor in table.tokens and table.find_terms(neighbor)
        }
    return neighbor_weights


def _expand_terms(scorer: Bm25Scorer, words: list[str]) -> list[WeightedTerm]:
    table = scorer.table
    term_counts = Counter[str]()
    rows_by_term = {}
    for word in words:
        terms = table.find_terms(word)
        term_counts.update(terms)
        # The neighbors of a compound would count for each of its parts.
        if len(terms) == 1 and (row := _find_model_row(table.model, word)) is not None:
            rows_by_term[terms[0]] = row
    neighbor_weights = _find_neighbor_weights(table, rows_by_term)

    weighted_terms = []
    for term, count in term_counts.items():
        token_ids = table.get_token_ids(table.terms.add(term)) if term in table.terms else []
        token_weights = neighbor_weights.get(term, {}) | dict.fromkeys(token_ids, 1.0)
        idf = float(scorer.compute_idf(_count_texts_with_term(scorer, term)))
        weighted_terms.append(WeightedTerm(token_weights, count * idf))
    return weighted_terms


def weigh_query_terms(scorer: Bm25Scorer, query: Query, should_warn: bool) -> QueryTerms:
    """Look up the words of `query` in a collection. Stop words count only if the query has no other words."""
    table = scorer.table
    corrections = {word: _correct_word(scorer, word, should_warn) for word in dict.fromkeys(query.words)}
    all_words = [corrections[word] for word in query.words]
    words = list(filter(table.find_terms, all_words)) or all_words
    exact_terms = [
        WeightedTerm({table.tokens.add(word): 1.0}, count * float(scorer.compute_idf(text_count)))
        for word, count in Counter(words).items()
        if (text_count := _count_texts_with_token(scorer, word))
    ]
    has_known_word = any(_find_model_row(table.model, word) is not None for word in words)
    return QueryTerms(_expand_terms(scorer, words), exact_terms, has_known_word)
