"""The neighbor lists that people read: one entry for each distinct word, with frequent words preferred."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from wordkin.embeddings.phrase_lists import PhraseVocabulary
from wordkin.embeddings.similarity import find_nearest_rows, normalize_rows
from wordkin.embeddings.word_vectors import WordVectors

# Entries are selected by cosine * count / (count + this), because the vector of a rare word is noisy. Of the values
# tried on reviews and on Wikipedia, this one listed the most WordNet relatives.
_HALF_WEIGHT_COUNT = 15
# The weight of a pretrained word that the corpus lacks. At 0.6, such words fill half of the lists of a small corpus.
_PRETRAINED_WEIGHT = 0.45
_CANDIDATES_PER_ENTRY = 5  # usually enough, and multiplied again for a word that has more forms nearby
_OWN_FORM_CANDIDATE_COUNT = 50  # the nearest words, among which the query's own forms are searched
_PHRASE_DELIMITERS = re.compile("[_ ]")


@dataclass(frozen=True)
class Neighbor:
    """One entry of a `NeighborList`.

    Attributes:
        word: The neighbor, in its most frequent form.
        score: The highest cosine similarity of any of its forms to the query.
        count: How often `word` occurred, or None if the model has no counts.
        spellings: Its other forms and typos, which were merged into this entry.
    """

    word: str
    score: float
    count: int | None
    spellings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class NeighborList:
    """The result of `Embeddings.similar` for one word.

    Attributes:
        entries: The neighbors, most similar first.
        spellings: The forms and typos of the query word itself, which are not among the entries.
        guessed: Whether the query is not in the vocabulary, so that its vector was estimated from its spelling.
    """

    entries: list[Neighbor]
    spellings: list[str]
    guessed: bool = False


def _compute_weights(counts: np.ndarray) -> np.ndarray:
    return np.where(counts, counts / (counts + _HALF_WEIGHT_COUNT), _PRETRAINED_WEIGHT)


class NeighborSelector:
    """Selects the entries of neighbor lists.

    Args:
        model: The word vectors.
        candidate_rows: The rows that may be listed, or None for all.
        plain: Rank by cosine alone, and merge no forms. Ids are always ranked this way.
    """

    def __init__(self, model: WordVectors, candidate_rows: np.ndarray | None, plain: bool) -> None:
        self._plain = plain or model.tokenizer.kind == "ids"
        self._get_group_id: Callable[[int], int] = int if self._plain else model.word_forms.get_group_id
        selection = slice(None) if candidate_rows is None else candidate_rows
        weights = np.ones(len(model)) if self._plain or model.counts is None else _compute_weights(model.counts)
        self._model = model
        self._rows = np.arange(len(model))[selection]
        self._vectors = model.vectors[selection]
        self._inverse_norms = model.inverse_norms[selection]
        self._weights = weights[selection].astype(np.float32)

    def select_entries(self, queries: np.ndarray, own_rows: Sequence[int | None], topn: int) -> list[list[Neighbor]]:
        """Return up to `topn` entries for each query, by descending cosine.

        Args:
            queries: A vector in each row.
            own_rows: For each query, the row of the word whose forms are excluded, if any.
            topn: The number of entries.
        """
        counts = self._model.counts
        entries_by_index: dict[int, list[Neighbor]] = {}
        indices_by_origin = defaultdict(list)
        for index, row in enumerate(own_rows):
            indices_by_origin[counts is not None and row is not None and not counts[row]].append(index)
        for is_pretrained, indices in indices_by_origin.items():
            # For a query that the corpus lacks, the corpus's words deserve no preference.
            weights = np.ones_like(self._weights) if is_pretrained else self._weights
            rows = [own_rows[index] for index in indices]
            entry_lists = self._search(queries[indices], rows, weights, topn, _CANDIDATES_PER_ENTRY * (topn + 1))
            entries_by_index.update(zip(indices, entry_lists, strict=True))
        return [entries_by_index[index] for index in range(len(own_rows))]

    def _search(
        self, queries: np.ndarray, own_rows: Sequence[int | None], weights: np.ndarray, topn: int, candidate_count: int
    ) -> list[list[Neighbor]]:
        """Select entries from the best `candidate_count` words, or from more if those are too few distinct ones."""
        indices, scores = find_nearest_rows(
            normalize_rows(queries), self._vectors, self._inverse_norms * weights, candidate_count
        )
        entry_lists = []
        all_cosines = scores / weights[indices]
        for query, own_row, rows, cosines in zip(queries, own_rows, self._rows[indices], all_cosines, strict=True):
            entries = self._merge_forms(own_row, dict(zip(rows.tolist(), cosines.tolist(), strict=True)), topn)
            if len(entries) < topn and candidate_count < len(self._rows):
                (entries,) = self._search(
                    query[None], [own_row], weights, topn, _CANDIDATES_PER_ENTRY * candidate_count
                )
            entry_lists.append(entries)
        return entry_lists

    def find_own_forms(self, queries: np.ndarray, own_rows: Sequence[int | None]) -> list[list[str]]:
        """Return, for each query, the nearest words that are forms of its `own_rows` item, most frequent first."""
        get_group_id = self._get_group_id
        indices, _ = find_nearest_rows(queries, self._vectors, self._inverse_norms, _OWN_FORM_CANDIDATE_COUNT)
        form_lists = []
        for own_row, rows in zip(own_rows, self._rows[indices].tolist(), strict=True):
            form_rows = [row for row in rows if own_row is not None and get_group_id(row) == get_group_id(own_row)]
            form_lists.append([self._model.words[row] for row in sorted(form_rows)])
        return form_lists

    def _merge_forms(self, own_row: int | None, cosines: dict[int, float], topn: int) -> list[Neighbor]:
        """Return the entries of the first `topn` distinct words among the rows in `cosines`."""
        get_group_id = self._get_group_id
        own_group_id = None if own_row is None else get_group_id(own_row)
        groups: dict[int, list[int]] = {}
        for row in cosines:
            group_id = get_group_id(row)
            if group_id in groups:
                groups[group_id].append(row)
            elif len(groups) < topn and group_id != own_group_id and not self._overlaps_query(row, own_row):
                groups[group_id] = [row]
        entries = []
        for rows in groups.values():
            word, *spellings = (self._model.words[row] for row in sorted(rows))
            count = None if self._model.counts is None else int(self._model.counts[min(rows)])
            entries.append(Neighbor(word, max(map(cosines.__getitem__, rows)), count, spellings))
        return sorted(entries, key=lambda entry: -entry.score)

    def _overlaps_query(self, row: int, own_row: int | None) -> bool:
        """Return whether `row` or the query contains a form of the other, as "battery_life" does of "batteries"."""
        model = self._model
        if self._plain or own_row is None:
            return False
        if isinstance(model, PhraseVocabulary) and model.are_nested(row, own_row):
            return True
        parts = _PHRASE_DELIMITERS.split(model.words[row])
        part_rows = (model.index[part] for part in parts if part in model.index)
        return len(parts) > 1 and self._get_group_id(own_row) in set(map(self._get_group_id, part_rows))
