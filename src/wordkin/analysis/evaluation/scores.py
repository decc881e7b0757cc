"""Score word vectors on similarity and analogy sets. As in gensim, letter case is ignored."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from wordkin.analysis.evaluation.grading import AnalogyGrades, EvaluationVocabulary, grade_analogies
from wordkin.analysis.evaluation.sets import BUILT_IN_SETS, Analogy, WordPair, read_evaluation_set
from wordkin.common.files import PathLike
from wordkin.embeddings.similarity import normalize_rows
from wordkin.embeddings.word_vectors import WordVectors

_MIN_PAIR_COUNT = 3  # for a correlation
_NORMAL_QUANTILE = 1.96  # for a 95% confidence interval
_MAX_FISHER_CORRELATION = 1 - 1e-12  # Fisher's z is infinite at 1


def _compute_ranks(values: np.ndarray) -> np.ndarray:
    """Return 1-based ranks, with ties averaged. Importing SciPy for this would take longer than scoring a set."""
    sorted_values = np.sort(values)
    lowest_ranks = sorted_values.searchsorted(values, "left") + 1
    highest_ranks = sorted_values.searchsorted(values, "right")
    return (lowest_ranks + highest_ranks) / 2


def _compute_spearman(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.corrcoef(_compute_ranks(first), _compute_ranks(second))[0, 1])


def _compute_spearman_interval(rho: float, pair_count: int) -> list[float]:
    """Return the 95% confidence interval, by Fisher's z with the variance of Bonett and Wright (2000)."""
    if pair_count <= 3 or abs(rho) >= _MAX_FISHER_CORRELATION:
        return [-1.0, 1.0]
    z = math.atanh(rho)
    margin = _NORMAL_QUANTILE * math.sqrt((1 + rho**2 / 2) / (pair_count - 3))
    return [math.tanh(z - margin), math.tanh(z + margin)]


def _summarize_coverage(is_covered: np.ndarray) -> dict[str, Any]:
    covered_count = int(is_covered.sum())
    item_count = len(is_covered)
    return {"covered": covered_count, "total": item_count, "coverage": covered_count / max(item_count, 1)}


def _score_pairs(vectors: np.ndarray, vocabulary: EvaluationVocabulary, pairs: Sequence[WordPair]) -> dict[str, Any]:
    is_covered, rows = vocabulary.find_pair_rows(pairs)
    result = {"kind": "similarity", "spearman": None, "interval": None, **_summarize_coverage(is_covered)}
    if len(rows) < _MIN_PAIR_COUNT:
        return result
    ratings = np.array([pair.rating for pair in pairs])[is_covered]
    first_vectors = normalize_rows(vectors[rows[:, 0]])
    second_vectors = normalize_rows(vectors[rows[:, 1]])
    cosines = np.einsum("ij,ij->i", first_vectors, second_vectors)
    if np.ptp(cosines) and np.ptp(ratings):  # constant values have no correlation
        rho = _compute_spearman(cosines, ratings)
        result["spearman"] = rho
        result["interval"] = _compute_spearman_interval(rho, len(rows))
    return result


def _summarize_grades(grades: AnalogyGrades) -> dict[str, Any]:
    def compute_accuracy(is_correct: np.ndarray) -> float | None:
        return float(is_correct[grades.is_covered].mean()) if grades.is_covered.any() else None

    return {
        "3cosadd": compute_accuracy(grades.is_cosadd_correct),
        "3cosmul": compute_accuracy(grades.is_cosmul_correct),
        **_summarize_coverage(grades.is_covered),
    }


def _score_analogies(
    vectors: np.ndarray, vocabulary: EvaluationVocabulary, sections: Mapping[str, Sequence[Analogy]]
) -> dict[str, Any]:
    all_grades, grades_by_section = grade_analogies(vectors, vocabulary, sections)
    section_results = {name: _summarize_grades(grades) for name, grades in grades_by_section.items()}
    return {"kind": "analogy", **_summarize_grades(all_grades), "sections": section_results}


def score_sets(model: WordVectors, sources: Sequence[PathLike], limit: int) -> dict[str, dict[str, Any]]:
    """Return the scores and the coverage on each evaluation set, by the name of the set.

    Args:
        model: The vectors to score.
        sources: Paths, or names of built-in sets. If empty, all built-in sets are used.
        limit: Only the first `limit` words of the model count as its vocabulary.
    """
    evaluation_sets = [read_evaluation_set(source) for source in sources or BUILT_IN_SETS]
    vocabulary = EvaluationVocabulary(model.words[:limit], str.lower, model.normalize_word)
    vectors = model.vectors[:limit]
    results: dict[str, dict[str, Any]] = {}
    for evaluation_set in evaluation_sets:
        name = evaluation_set.name
        if name in results:
            name = f"{name} ({len(results) + 1})"
        if evaluation_set.pairs:
            results[name] = _score_pairs(vectors, vocabulary, evaluation_set.pairs)
        else:
            results[name] = _score_analogies(vectors, vocabulary, evaluation_set.sections)
    return results
