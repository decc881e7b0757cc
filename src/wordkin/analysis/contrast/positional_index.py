"""An inverted index from each word to its positions in the corpus, and the context window around a position."""

from typing import NamedTuple

import numpy as np

from wordkin.analysis.segmented_corpus import SegmentedCorpus
from wordkin.compute.jit import jit_inline, jit_kernel
from wordkin.corpus.token_ids import BOUNDARY_ID

WINDOW_RADIUS = 5  # tokens on each side


class PositionalIndex(NamedTuple):
    """A posting is the set of all occurrences of one word in one document. A word's postings are in corpus order."""

    token_ids: np.ndarray  # the corpus
    word_indptr: np.ndarray  # word w has the postings range(word_indptr[w], word_indptr[w + 1])
    posting_documents: np.ndarray
    posting_indptr: np.ndarray  # posting p has positions[posting_indptr[p] : posting_indptr[p + 1]]
    positions: np.ndarray  # indices into `token_ids`


def allocate_window() -> np.ndarray:
    """Return a buffer for `fill_window`."""
    return np.empty(2 * WINDOW_RADIUS, np.int32)


@jit_inline
def fill_window(token_ids: np.ndarray, position: int, window: np.ndarray) -> int:
    """Write the ids around `position` in its segment to `window`, and return their number.

    Out-of-vocabulary tokens and other occurrences of the center word are skipped.
    """
    context_count = 0
    for direction in range(-1, 2, 2):
        for distance in range(1, WINDOW_RADIUS + 1):
            # The corpus ends with a boundary, so index -1 stops the loop as well.
            context_id = token_ids[position + direction * distance]
            if context_id == BOUNDARY_ID:
                break
            window[context_count] = context_id
            context_count += (context_id >= 0) & (context_id != token_ids[position])
    return context_count


@jit_kernel
def _sort_positions_by_word(
    token_ids: np.ndarray,
    segment_documents: np.ndarray,
    write_offsets: np.ndarray,
    positions: np.ndarray,
    documents: np.ndarray,
) -> None:
    """Fill `positions` and `documents` by a counting sort. Word w starts at `write_offsets[w]`, which is advanced."""
    segment = 0
    for position in range(len(token_ids)):
        word_id = token_ids[position]
        if word_id >= 0:
            offset = write_offsets[word_id]
            positions[offset] = position
            documents[offset] = segment_documents[segment]
            write_offsets[word_id] = offset + 1
        segment += word_id == BOUNDARY_ID


def build_positional_index(segmented_corpus: SegmentedCorpus) -> PositionalIndex:
    token_ids = segmented_corpus.ids.view()
    token_ids.flags.writeable = False  # like the ids of a large corpus, so that the kernels need one signature
    index_dtype = np.int32 if len(token_ids) < 2**31 else np.int64
    word_offsets = np.r_[0, np.cumsum(segmented_corpus.corpus.counts)]
    positions = np.empty(word_offsets[-1], index_dtype)
    documents = np.empty(word_offsets[-1], np.int32)
    _sort_positions_by_word(token_ids, segmented_corpus.document_indices, word_offsets.copy(), positions, documents)

    starts_posting = np.r_[True, documents[1:] != documents[:-1], True]
    starts_posting[word_offsets] = True
    posting_indptr: np.ndarray = np.flatnonzero(starts_posting).astype(index_dtype)
    word_indptr = np.searchsorted(posting_indptr, word_offsets.astype(index_dtype)).astype(index_dtype)
    return PositionalIndex(token_ids, word_indptr, documents[posting_indptr[:-1]], posting_indptr, positions)


def gather_positions(index: PositionalIndex, postings: np.ndarray) -> np.ndarray:
    """Return the concatenated positions of `postings`."""
    starts = index.posting_indptr[postings]
    lengths = index.posting_indptr[postings + 1] - starts
    output_starts = np.cumsum(lengths) - lengths
    return index.positions[(starts - output_starts).repeat(lengths) + np.arange(lengths.sum())]


@jit_kernel
def _count_in_windows(
    token_ids: np.ndarray, positions: np.ndarray, is_counted: np.ndarray, window: np.ndarray, counts: np.ndarray
) -> None:
    for row in range(len(positions)):
        context_count = fill_window(token_ids, positions[row], window)
        for context_id in window[:context_count]:
            counts[row] += is_counted[context_id]


def count_context_words(index: PositionalIndex, positions: np.ndarray, word_ids: list[int]) -> np.ndarray:
    """Return, for each position, the number of tokens in its window that are among `word_ids`."""
    vocab_size = len(index.word_indptr) - 1
    is_counted = np.zeros(vocab_size, bool)
    is_counted[word_ids] = True
    counts = np.zeros(len(positions), np.int64)
    _count_in_windows(index.token_ids, positions, is_counted, allocate_window(), counts)
    return counts
