"""The usage of a word in a document, represented by the mean vector of its context words.

This follows Rodriguez, Spirling and Stewart 2023. The vectors are trained once, on all groups together and without
their labels, so they cannot introduce a difference between groups.
"""

import numpy as np
from scipy import sparse

from wordkin.analysis.contrast.positional_index import (
    WINDOW_RADIUS,
    PositionalIndex,
    build_positional_index,
    fill_window,
)
from wordkin.analysis.segmented_corpus import SegmentedCorpus
from wordkin.common.options import MethodOptions
from wordkin.common.progress import log_info, suppress_logging
from wordkin.compute.bits import generate_random_bits
from wordkin.compute.jit import jit_inline
from wordkin.compute.simd import AlignedMatrix, make_zero_row
from wordkin.corpus.encoded import EncodedCorpus
from wordkin.embeddings.similarity import normalize_rows
from wordkin.training.base import RuntimeSettings
from wordkin.training.pipeline import train_on_corpus
from wordkin.training.registry import METHODS
from wordkin.training.request import TrainingRequest
from wordkin.training.trained_vectors import TrainedVectors

CONTEXT_DIM = 128  # with 64, words that are known to have changed since 1870 rank lower
# A word with this relative frequency has half the weight of a rare word (Arora, Liang and Ma 2017). With their value
# of 0.001, a period's preference for certain stop words outweighs a word's meaning.
_HALF_WEIGHT_FREQUENCY = 2e-4
_WORD_HASH_MASK = (1 << 36) - 1  # 2**27 such hashes can be summed without overflow


def train_context_vectors(corpus: EncodedCorpus, runtime: RuntimeSettings) -> TrainedVectors:
    """Train the vectors of the context words. They ignore word order, which would only reflect syntax."""
    options: MethodOptions = {
        "seed": runtime.seed,
        "threads": runtime.threads,
        "dim": CONTEXT_DIM,
        "window": WINDOW_RADIUS,
        "order": 0,
    }
    log_info("Training on all groups together.")
    with suppress_logging(bars=False):  # the log would list settings that the user cannot change
        return train_on_corpus(corpus, TrainingRequest(METHODS["svd"], options))


@jit_inline
def embed_posting(
    index: PositionalIndex,
    posting: int,
    context_vectors: AlignedMatrix,
    window: np.ndarray,
    output: AlignedMatrix,
    output_row: int,
) -> int:
    """Write the mean vector of a posting's context words to `output[output_row]`.

    Returns a non-negative fingerprint of those words, or -1 without writing if there are none.
    """
    vector_sum = make_zero_row(context_vectors)
    hash_sum = 0
    context_count = 0
    for occurrence in range(index.posting_indptr[posting], index.posting_indptr[posting + 1]):
        for offset in range(fill_window(index.token_ids, index.positions[occurrence], window)):
            vector_sum += context_vectors[window[offset]]
            hash_sum += generate_random_bits(1, window[offset]) & _WORD_HASH_MASK
            context_count += 1
    if not context_count:
        return -1
    output[output_row] = vector_sum / context_count
    return abs(hash_sum // context_count)


def _build_context_vectors(word_vectors: np.ndarray, counts: np.ndarray) -> AlignedMatrix:
    """Normalize and center the vectors, and scale down those of frequent words."""
    weights = _HALF_WEIGHT_FREQUENCY / (_HALF_WEIGHT_FREQUENCY + counts / counts.sum())
    weighted_frequencies = (counts * weights) / (counts @ weights)
    vectors = normalize_rows(word_vectors)
    vectors -= weighted_frequencies.astype(np.float32) @ vectors
    vectors *= weights.astype(np.float32)[:, None]
    # Narrower vectors are padded, because the kernels would be compiled again for each width.
    padded = AlignedMatrix(len(counts), CONTEXT_DIM)
    padded.values[:, : vectors.shape[1]] = vectors
    return padded


class ContextEmbeddings:
    """The part of a contrast that is independent of the groups, and so can be reused for several groupings.

    Args:
        segmented_corpus: The corpus.
        word_vectors: A row for each word of its vocabulary.

    Attributes:
        context_vectors: The weighted vector of each word.
        index: The occurrences of each word.
        term_document_counts: A sparse matrix of counts, words by documents.
    """

    def __init__(self, segmented_corpus: SegmentedCorpus, word_vectors: np.ndarray) -> None:
        counts = segmented_corpus.corpus.counts
        self.segmented_corpus = segmented_corpus
        self.context_vectors = _build_context_vectors(word_vectors, counts)
        self.index = build_positional_index(segmented_corpus)
        posting_lengths = np.diff(self.index.posting_indptr).astype(float)
        self.term_document_counts = sparse.csr_array(
            (posting_lengths, self.index.posting_documents, self.index.word_indptr),
            (len(counts), segmented_corpus.document_count),
        )
