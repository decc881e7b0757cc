"""BM25 (Robertson and Zaragoza 2009) over a `TextCollection`.

Pages store raw counts, and the statistics are applied at query time. So adding texts rewrites no page, and a filtered
index has the scores of an index of the filtered texts.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from wordkin.analysis.search.collection import TextCollection
from wordkin.analysis.search.terms import TermTable
from wordkin.compute.jit import jit_kernel

_SATURATION = 1.2  # k1 and b, at the defaults of Lucene
_LENGTH_NORMALIZATION = 0.75


class WeightedTerm(NamedTuple):
    """One term of a query.

    Attributes:
        token_weights: For the id of each token that matches the term, how much one occurrence counts.
        weight: The weight of the term, including its inverse document frequency.
    """

    token_weights: dict[int, float]
    weight: float


@jit_kernel
def _accumulate_scores(
    token_ids: np.ndarray,
    indptr: np.ndarray,
    rows: np.ndarray,
    counts: np.ndarray,
    term_indptr: np.ndarray,
    token_positions: np.ndarray,
    query_token_ids: np.ndarray,
    token_weights: np.ndarray,
    term_weights: np.ndarray,
    saturations: np.ndarray,
    frequencies: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Add the score of each text of one page to `scores`.

    The first four arrays are the page's postings. Term i has the tokens `term_indptr[i] : term_indptr[i + 1]` of
    `query_token_ids`, and `token_positions` is their insertion point in `token_ids`. `frequencies` is zeroed scratch.
    """
    for term in range(len(term_weights)):
        for token in range(term_indptr[term], term_indptr[term + 1]):
            position = token_positions[token]
            if position < len(token_ids) and token_ids[position] == query_token_ids[token]:
                for entry in range(indptr[position], indptr[position + 1]):
                    frequencies[rows[entry]] += counts[entry] * token_weights[token]
        for row in range(len(scores)):
            if frequencies[row]:
                scores[row] += term_weights[term] * frequencies[row] / (frequencies[row] + saturations[row])
                frequencies[row] = 0


class Bm25Scorer:
    """Scores the texts of a collection with the statistics of those that `mask` selects.

    Attributes:
        token_text_counts: The number of selected texts that have each token.
        term_text_counts: The same for each term.
    """

    def __init__(self, table: TermTable, collection: TextCollection, mask: np.ndarray) -> None:
        self.table = table
        self.collection = collection
        self.mask = mask
        self._text_count = int(np.count_nonzero(mask))
        self.token_text_counts = np.zeros(len(table.tokens), np.int64)
        self.term_text_counts = np.zeros(len(table.terms), np.int64)
        lengths = np.zeros(len(collection))
        for rows, token_ids, counts in collection.iter_postings():
            lengths[rows] = counts.sum(axis=0)
            selected_counts = counts if mask[rows].all() else counts[:, mask[rows]]
            self.token_text_counts[token_ids] += np.diff(selected_counts.indptr)
            term_counts = table.token_terms[token_ids].T.tocsr() @ selected_counts
            self.term_text_counts += np.diff(term_counts.indptr)
        mean_length = lengths[mask].sum() / max(self._text_count, 1) or 1
        self._saturations = _SATURATION * (1 - _LENGTH_NORMALIZATION + _LENGTH_NORMALIZATION * lengths / mean_length)

    def compute_idf(self, text_count: ArrayLike) -> np.ndarray:
        """Return the inverse document frequency of a term that occurs in `text_count` texts, or of each of several."""
        return np.log((self._text_count + 1) / np.add(text_count, 0.5))

    def compute_scores(self, terms: Sequence[WeightedTerm]) -> np.ndarray:
        """Return the score of each text, which is positive if and only if it has one of the tokens."""
        term_indptr = np.cumsum([0, *(len(term.token_weights) for term in terms)])
        query_token_ids = np.array([token_id for term in terms for token_id in term.token_weights], np.uint32)
        token_weights = np.array([weight for term in terms for weight in term.token_weights.values()], float)
        term_weights = np.array([term.weight for term in terms], float)
        scores, frequencies = np.zeros((2, len(self.collection)))
        for rows, page in self.collection.iter_pages():
            token_ids = page["token_ids"]
            _accumulate_scores(
                token_ids,
                page["indptr"],
                page["rows"],
                page["counts"],
                term_indptr,
                token_ids.searchsorted(query_token_ids),
                query_token_ids,
                token_weights,
                term_weights,
                self._saturations[rows],
                frequencies[rows],
                scores[rows],
            )
        return scores

    def select_feedback_terms(self, rows: np.ndarray, text_weights: np.ndarray, max_count: int) -> list[WeightedTerm]:
        """Return the terms with the highest weighted sum of scores in the texts `rows`. Ties are all included."""
        token_counts = self.collection.read_token_counts(rows.tolist(), len(self.table.tokens))
        term_counts = (token_counts @ self.table.token_terms).tocoo()
        term_ids, positions = np.unique(term_counts.col, return_inverse=True)
        idf = self.compute_idf(self.term_text_counts[term_ids])
        saturated_counts = term_counts.data / (term_counts.data + self._saturations[rows[term_counts.row]])
        scores = idf * np.bincount(positions, text_weights[term_counts.row] * saturated_counts)
        is_selected = scores >= np.sort(scores)[-max_count:].min(initial=np.inf)
        selected_terms = zip(term_ids[is_selected].tolist(), (scores * idf)[is_selected].tolist(), strict=True)
        return [
            WeightedTerm(dict.fromkeys(self.table.get_token_ids(term_id), 1.0), weight)
            for term_id, weight in selected_terms
        ]
