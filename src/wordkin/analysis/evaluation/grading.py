"""Match the items of an evaluation set to a vocabulary, and grade the analogies among them.

`Embeddings.evaluate` and the gensim API both use this module, and differ only in how they report the results.
"""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.analysis.evaluation.sets import Analogy, WordPair
lazy from wordkin.analysis.evaluation.analogies import check_analogies


class ItemRows(NamedTuple):
    """The vocabulary rows of some pairs or analogies. An item is covered if all of its words have a row."""

    is_covered: np.ndarray  # one boolean per item
    rows: np.ndarray  # shape (covered_count, words_per_item)


class AnalogyGrades(NamedTuple):
    """One boolean per question in each array. A question that is not covered is never correct."""

    is_covered: np.ndarray
    is_cosadd_correct: np.ndarray
    is_cosmul_correct: np.ndarray


class EvaluationVocabulary:
    """A vocabulary in which words that differ only in letter case are one word, with the row of the first.

    Args:
        words: The words, in row order.
        fold_case: Returns the form in which words are compared.
        normalize_word: Returns a second spelling to look up, for a word that has no row as written.
    """

    def __init__(
        self, words: Iterable[str], fold_case: Callable[[str], str], normalize_word: Callable[[str], str] | None = None
    ) -> None:
        self._fold_case = fold_case
        self._normalize_word = normalize_word
        self._first_rows: dict[str, int] = {}
        canonical_rows = [self._first_rows.setdefault(fold_case(word), row) for row, word in enumerate(words)]
        self.canonical_rows = np.array(canonical_rows)

    def _find_row(self, word: str) -> int | None:
        row = self._first_rows.get(self._fold_case(word))
        if row is None and self._normalize_word:
            return self._first_rows.get(self._fold_case(self._normalize_word(word)))
        return row

    def find_item_rows(self, items: Sequence[Sequence[str]]) -> ItemRows:
        distinct_words = set(itertools.chain.from_iterable(items))
        row_by_word = {word: self._find_row(word) for word in distinct_words}
        item_rows = [[row_by_word[word] for word in item] for item in items]
        is_covered = [None not in rows for rows in item_rows]
        covered_rows = list(itertools.compress(item_rows, is_covered))
        return ItemRows(np.array(is_covered, bool), np.array(covered_rows, int))

    def find_pair_rows(self, pairs: Sequence[WordPair]) -> ItemRows:
        return self.find_item_rows([(pair.first_word, pair.second_word) for pair in pairs])


def grade_analogies(
    vectors: np.ndarray, vocabulary: EvaluationVocabulary, sections: Mapping[str, Sequence[Analogy]]
) -> tuple[AnalogyGrades, dict[str, AnalogyGrades]]:
    """Return the grades of all questions in order, and the same grades split by section.

    Args:
        vectors: A float32 row for each word of `vocabulary`.
        vocabulary: The candidate answers.
        sections: The questions of each section.
    """
    questions = list(itertools.chain.from_iterable(sections.values()))
    is_covered, rows = vocabulary.find_item_rows(questions)
    is_correct = np.zeros((len(questions), 2), bool)
    if is_covered.any():
        is_correct[is_covered] = check_analogies(vectors, vocabulary.canonical_rows, rows)
    grades = AnalogyGrades(is_covered, is_correct[:, 0], is_correct[:, 1])

    grades_by_section = {}
    start = 0
    for name, section_questions in sections.items():
        end = start + len(section_questions)
        grades_by_section[name] = AnalogyGrades(*(array[start:end] for array in grades))
        start = end
    return grades, grades_by_section
