"""The context words that best characterize the usage of a word in one group."""

from typing import NamedTuple

import numpy as np

from wordkin.analysis.contrast.positional_index import PositionalIndex, allocate_window, fill_window
from wordkin.compute.jit import compile_for_arguments, jit_kernel
from wordkin.compute.simd import AlignedMatrix, reduce_sum
from wordkin.embeddings.similarity import select_top_k

_NEIGHBOR_COUNT = 8


class _ScoreBuffers(NamedTuple):
    """A sparse set of context words with their scores, which needs no clearing between calls.

    A word is in the set if `slots[word]` is below the size of the set and `word_ids[slots[word]] == word`.
    """

    slots: np.ndarray  # indexed by word id; the next three are indexed by slot
    word_ids: np.ndarray
    last_postings: np.ndarray  # the latest posting in whose context the word was counted
    scores: np.ndarray
    mean_usage: AlignedMatrix  # the input, in one row
    window: np.ndarray


@jit_kernel
def _score_context_words(
    index: PositionalIndex,
    context_vectors: AlignedMatrix,
    postings: np.ndarray,
    is_eligible: np.ndarray,
    buffers: _ScoreBuffers,
) -> int:
    """Score the eligible context words of `postings`, and return their number.

    A score is the number of postings near which the word occurs, times its dot product with the mean usage.
    """
    word_count = 0
    for posting in postings:
        for occurrence in range(index.posting_indptr[posting], index.posting_indptr[posting + 1]):
            context_count = fill_window(index.token_ids, index.positions[occurrence], buffers.window)
            for word_id in buffers.window[:context_count]:
                if not is_eligible[word_id]:
                    continue
                slot = buffers.slots[word_id]
                if slot >= word_count or buffers.word_ids[slot] != word_id:
                    buffers.slots[word_id] = word_count
                    buffers.word_ids[word_count] = word_id
                    buffers.last_postings[word_count] = posting
                    buffers.scores[word_count] = 1
                    word_count += 1
                elif buffers.last_postings[slot] != posting:
                    buffers.last_postings[slot] = posting
                    buffers.scores[slot] += 1
    for slot in range(word_count):
        buffers.scores[slot] *= reduce_sum(context_vectors[buffers.word_ids[slot]] * buffers.mean_usage[0])
    return word_count


class NeighborFinder:
    """Finds characteristic context words, among those for which the mask `is_eligible` is true."""

    def __init__(self, index: PositionalIndex, context_vectors: AlignedMatrix, is_eligible: np.ndarray) -> None:
        self._index = index
        self._context_vectors = context_vectors
        self._is_eligible = is_eligible
        vocab_size, dim = context_vectors.values.shape
        self._buffers = _ScoreBuffers(
            slots=np.zeros(vocab_size, np.int64),
            word_ids=np.zeros(vocab_size, np.int64),
            last_postings=np.zeros(vocab_size, np.int64),
            scores=np.zeros(vocab_size),
            mean_usage=AlignedMatrix(1, dim),
            window=allocate_window(),
        )
        example_postings = np.empty(0, np.int64)
        self._score_context_words = compile_for_arguments(
            _score_context_words, index, context_vectors, example_postings, is_eligible, self._buffers
        )

    def find_neighbors(self, postings: np.ndarray, mean_usage: np.ndarray) -> list[int]:
        """Return the ids of the context words that contribute most to `mean_usage`.

        `postings` must be a contiguous int64 array, because the kernel does not check its argument types.
        """
        self._buffers.mean_usage.values[0] = mean_usage
        word_count = self._score_context_words(
            self._index, self._context_vectors, postings, self._is_eligible, self._buffers
        )
        if not word_count:
            return []
        scores = self._buffers.scores[:word_count]
        top_slots = select_top_k(scores, _NEIGHBOR_COUNT)
        positive_slots = top_slots[scores[top_slots] > 0]
        return self._buffers.word_ids[positive_slots].tolist()
