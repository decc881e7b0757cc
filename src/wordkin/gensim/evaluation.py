"""The evaluation methods of `KeyedVectors`: they report `analysis.evaluation`'s results in gensim's structures."""

import itertools
from collections.abc import Callable, Iterable
from typing import Any, TypedDict

import numpy as np
lazy from scipy.stats import pearsonr, spearmanr

from wordkin.common.errors import WordkinError, warn
from wordkin.common.files import PathLike
from wordkin.common.options import DEFAULT_EVALUATION_LIMIT
from wordkin.gensim.queries import QueryableVectors
lazy from wordkin.analysis.evaluation.grading import AnalogyGrades, EvaluationVocabulary, grade_analogies
lazy from wordkin.analysis.evaluation.sets import Analogy, read_evaluation_set


class SectionResult(TypedDict):
    """The questions of one section of an analogy set, split by the outcome."""

    section: str
    correct: list[tuple[str, ...]]
    incorrect: list[tuple[str, ...]]


def _get_case_function(case_insensitive: bool) -> Callable[[str], str]:
    """Return the function that folds case. gensim uses upper case, which shows in the questions that it returns."""
    return str.upper if case_insensitive else str


def _build_section_result(
    name: str,
    questions: Iterable[Analogy],
    grades: AnalogyGrades,
    fold_case: Callable[[str], str],
    include_uncovered: bool,
) -> SectionResult:
    result = SectionResult(section=name, correct=[], incorrect=[])
    for question, is_covered, is_correct in zip(questions, grades.is_covered, grades.is_cosadd_correct, strict=True):
        words = tuple(map(fold_case, question))
        if is_correct:
            result["correct"].append(words)
        elif is_covered or include_uncovered:
            result["incorrect"].append(words)
    return result


class EvaluableVectors(QueryableVectors):
    """Adds scoring on similarity and analogy sets to `QueryableVectors`."""

    def _build_evaluation_vocabulary(self, limit: int, fold_case: Callable[[str], str]) -> EvaluationVocabulary:
        return EvaluationVocabulary(map(str, self.index_to_key[:limit]), fold_case)

    def evaluate_word_pairs(
        self,
        pairs: PathLike,
        delimiter: str = "\t",
        encoding: str = "utf8",
        restrict_vocab: int = DEFAULT_EVALUATION_LIMIT,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[Any, Any, float]:
        """Correlate cosines with human ratings of word pairs.

        Args:
            pairs: A file with two words and a rating on each line, or "wordsim353" for the built-in set.
            delimiter: Ignored. The delimiter is detected from the file.
            encoding: Ignored. The encoding is detected from the file.
            restrict_vocab: Treat only this many leading keys as the vocabulary.
            case_insensitive: Ignore letter case. Of keys that differ only in case, the first is used.
            dummy4unknown: Give a pair with an out-of-vocabulary word a cosine of 0, instead of skipping it.

        Returns:
            SciPy's `pearsonr` result, its `spearmanr` result, and the percentage of pairs that have an
            out-of-vocabulary word.

        Raises:
            WordkinError: If the file is missing or malformed, or no pair can be scored.
        """
        vocabulary = self._build_evaluation_vocabulary(restrict_vocab, _get_case_function(case_insensitive))
        word_pairs = read_evaluation_set(pairs).pairs
        is_covered, rows = vocabulary.find_pair_rows(word_pairs)
        ratings = np.array([pair.rating for pair in word_pairs])
        cosines = np.zeros(len(word_pairs))
        cosines[is_covered] = [
            self.similarity(self.index_to_key[first_row], self.index_to_key[second_row])
            for first_row, second_row in rows
        ]
        if not dummy4unknown:
            ratings = ratings[is_covered]
            cosines = cosines[is_covered]
        if not len(ratings):
            raise WordkinError(f"{pairs} has no pair whose words are both in the vocabulary. Pass another set.")
        oov_percentage = 100 * (len(word_pairs) - len(rows)) / len(word_pairs)
        return pearsonr(ratings, cosines), spearmanr(ratings, cosines), oov_percentage

    def evaluate_word_analogies(
        self,
        analogies: PathLike,
        restrict_vocab: int = DEFAULT_EVALUATION_LIMIT,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
    ) -> tuple[float, list[SectionResult]]:
        """Measure the accuracy on analogy questions, by 3CosAdd.

        Args:
            analogies: A file with four words on each line, in which ": name" starts a section, or
                "google-analogies" for the built-in set.
            restrict_vocab: Treat only this many leading keys as the vocabulary.
            case_insensitive: Ignore letter case. The returned questions are then in upper case.
            dummy4unknown: Count a question with an out-of-vocabulary word as incorrect, instead of skipping it.
            similarity_function: Ignored, as in gensim 4.4. Any other value than the default causes a warning.

        Returns:
            The overall accuracy, and for each section a dict with its name under "section" and its questions under
            "correct" and "incorrect". A final section, "Total accuracy", has all the questions.

        Raises:
            WordkinError: If the file is missing or malformed, or contains no analogies.
        """
        if similarity_function != "most_similar":
            warn("similarity_function is ignored, as in gensim. to_wordkin().evaluate also reports 3CosMul.")
        sections = read_evaluation_set(analogies).sections
        if not sections:
            raise WordkinError(f"{analogies} contains no analogies. Pass a file with four words on each line.")
        fold_case = _get_case_function(case_insensitive)
        vocabulary = self._build_evaluation_vocabulary(restrict_vocab, fold_case)
        vectors = self._vectors[:restrict_vocab].astype(np.float32, copy=False)
        all_grades, grades_by_section = grade_analogies(vectors, vocabulary, sections)

        results = [
            _build_section_result(name, questions, grades_by_section[name], fold_case, dummy4unknown)
            for name, questions in sections.items()
        ]
        all_questions = itertools.chain.from_iterable(sections.values())
        total = _build_section_result("Total accuracy", all_questions, all_grades, fold_case, dummy4unknown)
        correct_count = len(total["correct"])
        question_count = correct_count + len(total["incorrect"])
        return correct_count / max(question_count, 1), [*results, total]
