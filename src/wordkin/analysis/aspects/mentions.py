"""The mentions of one aspect with their polarity, and the selection of typical quotes among them."""

import numpy as np

from wordkin.analysis.aspects.clauses import Clauses
from wordkin.analysis.aspects.expansion import TermSpace
from wordkin.analysis.aspects.results import Mention
from wordkin.analysis.text_utils import truncate_text
from wordkin.embeddings.similarity import normalize_rows

_MIN_OPINION_SCORE = 0.55  # about half a plain opinion word; below it a mention is neutral
_WINDOW = 14  # tokens on each side of a term
_HALF_WEIGHT_DISTANCE = 7.0  # tokens; a distant opinion word is more often about something else
_CONTEXT_WEIGHT = 0.8  # of the rest of a passage, for a clause that is neutral by itself

_QUOTE_COUNT = 3
_ADJACENT_OFFSETS = range(-1, 5)  # "poor battery" and "battery life is very poor" leave no doubt of what is judged
_MAX_QUOTE_CANDIDATES = 150
_QUOTE_TOKEN_RANGE = 5, 20  # a shorter quote says little
_MIN_QUOTE_SCORE = 0.9
_MAX_QUOTE_SCORE = 1.5  # a stronger opinion is no more certain, and less typical
_UNHEDGED_BONUS = 2.0  # twice that of the other signs of a good quote
_MAX_QUOTE_COSINE = 0.8  # with an earlier quote
_MAX_QUOTE_LENGTH = 240  # characters


class Mentions:
    """The clauses that mention one aspect.

    Args:
        clauses: The corpus.
        positions: The ascending positions of the tokens of the aspect's terms.
        token_scores: The polarity of each token, or None if it is unknown.

    Attributes:
        clause_ids: The clauses, in ascending order.
        documents: The document of each.
        polarities: The polarity of each, from -1 to 1. It is 0 if it is unclear or unknown.
    """

    def __init__(self, clauses: Clauses, positions: np.ndarray, token_scores: np.ndarray | None) -> None:
        self._clauses = clauses
        self._has_polarity = token_scores is not None
        self.clause_ids, self._rows = np.unique_inverse(clauses.token_clauses[positions])
        self.documents = clauses.documents[self.clause_ids]
        self._own_scores = self._context_scores = self._adjacent_scores = np.zeros(len(self.clause_ids))
        if token_scores is not None:
            self._own_scores, self._context_scores, self._adjacent_scores = self._sum_nearby_scores(
                positions, token_scores
            )
        has_own_opinion = np.abs(self._own_scores) >= _MIN_OPINION_SCORE
        totals = self._own_scores + _CONTEXT_WEIGHT * self._context_scores * ~has_own_opinion
        self.polarities = np.where(np.abs(totals) >= _MIN_OPINION_SCORE, np.tanh(totals).round(3), 0)
        self._needs_context = ~has_own_opinion & (self.polarities != 0)

    def _sum_nearby_scores(self, positions: np.ndarray, token_scores: np.ndarray) -> list[np.ndarray]:
        """Return weighted sums around each mention: in its clause, in the rest of its passage, and beside its terms."""
        offsets = np.arange(-_WINDOW, _WINDOW + 1)
        neighbors = (positions[:, None] + offsets).clip(0, len(token_scores) - 1)
        weights = (neighbors == positions[:, None] + offsets) / (1 + (offsets / _HALF_WEIGHT_DISTANCE) ** 4)
        scores = token_scores[neighbors] * weights
        neighbor_clauses = self._clauses.token_clauses[neighbors]
        own_clauses = self.clause_ids[self._rows, None]
        is_in_clause = neighbor_clauses == own_clauses
        is_in_passage = self._clauses.passages[neighbor_clauses] == self._clauses.passages[own_clauses]
        masks = is_in_clause, is_in_passage & ~is_in_clause, is_in_clause & np.isin(offsets, _ADJACENT_OFFSETS)
        return [np.bincount(self._rows, (scores * mask).sum(axis=1)) / np.bincount(self._rows) for mask in masks]

    def build_records(self, record_numbers: np.ndarray) -> list[Mention]:
        clauses = self._clauses
        texts = [
            clauses.get_passage_text(clauses.passages[clause]) if needs_context else clauses.get_clause_text(clause)
            for clause, needs_context in zip(self.clause_ids.tolist(), self._needs_context.tolist(), strict=True)
        ]
        polarities = self.polarities.tolist() if self._has_polarity else [None] * len(texts)
        return list(map(Mention, record_numbers[self.documents].tolist(), texts, polarities, strict=True))

    def mark_complaints(self) -> np.ndarray:
        """Return whether each document has a complaint, or without polarity a mention."""
        return self.mark_documents(-1 if self._has_polarity else None)

    def mark_documents(self, sign: int | None = None) -> np.ndarray:
        """Return whether each document has a mention, or one of the polarity `sign`."""
        documents = self.documents if sign is None else self.documents[sign * self.polarities > 0]
        return np.bincount(documents, minlength=self._clauses.document_count) > 0

    def count_other_tokens(self) -> np.ndarray:
        """Return the length of each document without the passages that mention the aspect."""
        clauses = self._clauses
        is_other = ~np.isin(clauses.passages, clauses.passages[self.clause_ids], kind="table")
        return np.bincount(clauses.documents, np.diff(clauses.indptr) * is_other, clauses.document_count)

    def select_quotes(
        self, space: TermSpace, sign: int, verdicts: np.ndarray, evaluated_clauses: np.ndarray
    ) -> list[str]:
        """Return passages of one polarity that are unambiguous, typical, and unlike each other.

        Args:
            space: The vectors of the words.
            sign: 1 for praise, and -1 for complaints.
            verdicts: For each document, a number that is positive if it is favorable overall, or NaN to not quote it.
            evaluated_clauses: The clauses that are preferred, as a main term of the aspect is their subject.
        """
        clauses = self._clauses
        strengths = sign * self._own_scores + np.minimum(sign * self._context_scores, 0)
        lengths = clauses.passage_lengths[clauses.passages[self.clause_ids]]
        confidences = (
            np.minimum(strengths, _MAX_QUOTE_SCORE)
            + np.minimum(sign * self._adjacent_scores, _MAX_QUOTE_SCORE)
            + _UNHEDGED_BONUS * ~clauses.is_hedged[clauses.passages[self.clause_ids]]
            + (sign * verdicts[self.documents] > 0)
            + (lengths == lengths.clip(*_QUOTE_TOKEN_RANGE))
            + np.isin(self.clause_ids, evaluated_clauses)
        )
        rows = np.flatnonzero((strengths >= _MIN_QUOTE_SCORE) & ~np.isnan(verdicts[self.documents]))
        rows = rows[np.argsort(-confidences[rows], kind="stable")[:_MAX_QUOTE_CANDIDATES]]
        if not len(rows):
            return []
        vectors = normalize_rows(np.array([space.embed_clause(clause) for clause in self.clause_ids[rows]]))
        priorities = confidences[rows] + vectors @ normalize_rows(vectors.sum(axis=0, keepdims=True))[0]
        documents = self.documents[rows]
        quotes: list[str] = []
        while len(quotes) < _QUOTE_COUNT and np.isfinite(priorities[best := priorities.argmax()]):
            text = clauses.redact_passage(clauses.passages[self.clause_ids[rows[best]]])
            quotes.append(truncate_text(text, _MAX_QUOTE_LENGTH))
            priorities[(vectors @ vectors[best] > _MAX_QUOTE_COSINE) | (documents == documents[best])] = -np.inf
        return quotes
