"""Check the answers to many analogy questions at once.

An analogy set has few distinct words. Their cosines with the vocabulary are computed once, one block of the
vocabulary at a time, and each question then only combines three rows of that matrix.
"""

import numpy as np

from wordkin.compute.jit import jit_kernel
from wordkin.compute.simd import AlignedMatrix, make_zero_row
from wordkin.compute.simd_types import CACHE_LINE_FLOATS
from wordkin.compute.thread_pool import ThreadPool
from wordkin.embeddings.similarity import normalize_rows

_BLOCK_SIZE = 2048  # vocabulary words per block
_LINES_PER_BLOCK = _BLOCK_SIZE // CACHE_LINE_FLOATS
_COSADD_OFFSET = 2.0  # makes every 3CosAdd score positive, so that a masked score of 0 never wins
_COSMUL_EPSILON = 1e-6  # prevents division by zero, with gensim's value


@jit_kernel
def _update_best_wrong_scores(
    similarities: AlignedMatrix,
    candidate_rows: AlignedMatrix,
    word_indices: np.ndarray,
    excluded_rows: np.ndarray,
    best_scores: AlignedMatrix,
    first_question: int,
) -> None:
    """Update each question's highest 3CosAdd and 3CosMul scores among the words that do not occur in it.

    Args:
        similarities: For each distinct question word, its similarities to the block, in cache lines.
        candidate_rows: The canonical row of each word of the block, in cache lines.
        word_indices: For each question, the indices of a, b and c among the distinct question words.
        excluded_rows: For each question, the canonical rows of its four words, as floats.
        best_scores: Two cache lines per question, with the running maxima of each SIMD lane.
        first_question: The index in `best_scores` of the first of these questions.
    """
    for question in range(len(word_indices)):
        a_start = word_indices[question, 0] * _LINES_PER_BLOCK
        b_start = word_indices[question, 1] * _LINES_PER_BLOCK
        c_start = word_indices[question, 2] * _LINES_PER_BLOCK
        score_index = 2 * (first_question + question)
        best_cosadd = best_scores[score_index]
        best_cosmul = best_scores[score_index + 1]
        for line in range(_LINES_PER_BLOCK):
            a = similarities[a_start + line]
            b = similarities[b_start + line]
            c = similarities[c_start + line]
            # Rows are integers, so the mask is 0 for the question's four words and 1 for all others.
            mask = make_zero_row(best_scores) + 1.0
            for position in range(4):
                difference = candidate_rows[line] - excluded_rows[question, position]
                mask = min(mask, difference * difference)
            best_cosadd = max(best_cosadd, (b + c - a + _COSADD_OFFSET) * mask)
            best_cosmul = max(best_cosmul, b * c / (a + _COSMUL_EPSILON) * mask)
        best_scores[score_index] = best_cosadd
        best_scores[score_index + 1] = best_cosmul


def check_analogies(vectors: np.ndarray, canonical_rows: np.ndarray, questions: np.ndarray) -> np.ndarray:
    """Return whether d is the best answer to each question "a is to b as c is to d".

    Args:
        vectors: The float32 vectors of all candidate answers.
        canonical_rows: For each row of `vectors`, the first row with the same word in any letter case.
        questions: The canonical rows of a, b, c and d, with shape (question_count, 4).

    Returns:
        A boolean array with a row per question, and columns for 3CosAdd and 3CosMul.
    """
    question_count = len(questions)
    expected_rows = questions[:, 3]
    word_rows, word_indices = np.unique(questions[:, :3], return_inverse=True)
    word_indices = word_indices.reshape(-1, 3)
    word_vectors = normalize_rows(vectors[word_rows])
    excluded_rows = questions.astype(np.float32)

    # A similarity is (1 + cosine) / 2, which 3CosMul needs to be non-negative.
    similarities = AlignedMatrix(len(word_rows) * _LINES_PER_BLOCK, CACHE_LINE_FLOATS)
    similarities_by_word = similarities.padded.reshape(-1, _BLOCK_SIZE)
    candidate_rows = AlignedMatrix(_LINES_PER_BLOCK, CACHE_LINE_FLOATS)
    expected_scores = np.zeros((question_count, 2), np.float32)  # the best of d in any letter case
    wrong_scores = AlignedMatrix(2 * question_count, CACHE_LINE_FLOATS)

    def update_wrong_scores(thread_index: int) -> None:
        start = question_count * thread_index // pool.thread_count
        end = question_count * (thread_index + 1) // pool.thread_count
        _update_best_wrong_scores(
            similarities, candidate_rows, word_indices[start:end], excluded_rows[start:end], wrong_scores, start
        )

    def update_expected_scores(block_rows: np.ndarray) -> None:
        for column in np.flatnonzero(np.isin(block_rows, expected_rows)):
            selected = np.flatnonzero(expected_rows == block_rows[column])
            a, b, c = similarities_by_word[word_indices[selected], column].T
            scores = np.column_stack([b + c - a + _COSADD_OFFSET, b * c / (a + _COSMUL_EPSILON)])
            expected_scores[selected] = np.maximum(expected_scores[selected], scores)

    with ThreadPool() as pool:
        for block_start in range(0, len(vectors), _BLOCK_SIZE):
            block_end = block_start + _BLOCK_SIZE
            padded_rows = np.minimum(np.arange(block_start, block_end), len(vectors) - 1)  # repeats the last word
            np.matmul(word_vectors / 2, normalize_rows(vectors[padded_rows]).T, out=similarities_by_word)
            similarities_by_word += 0.5
            candidate_rows.padded[:] = canonical_rows[padded_rows].reshape(-1, CACHE_LINE_FLOATS)
            pool.run_on_all_threads(update_wrong_scores)
            update_expected_scores(canonical_rows[block_start:block_end])

    best_wrong_scores = wrong_scores.values.max(1).reshape(-1, 2)
    is_answerable = (questions[:, :3] != questions[:, 3:]).all(1, keepdims=True)  # a, b and c are never the answer
    return (expected_scores > best_wrong_scores) & is_answerable
