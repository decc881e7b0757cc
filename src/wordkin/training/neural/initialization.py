"""Initialize a network from co-occurrence counts, which say more about rare words than two epochs of training."""

import math
from dataclasses import replace

import numpy as np
import torch
from torch import nn

from wordkin.common.progress import show_progress
from wordkin.compute.process_group import SINGLE_PROCESS
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.encoded import EncodedText
from wordkin.embeddings.similarity import normalize_rows
from wordkin.training.base import RuntimeSettings
from wordkin.training.neural.batches import SpanDataset
from wordkin.training.neural.network import NeuralCBOW
from wordkin.training.svd.cooccurrence import build_svd_input
from wordkin.training.svd.lanczos import compute_truncated_svd
from wordkin.training.svd.settings import SvdSettings, get_svd_defaults
from wordkin.training.svd.word_order import compute_order_vectors, count_ordered_pairs

_EMBEDDING_STD = 0.4
_NOISE_STD = 0.02  # breaks the symmetry of the words and columns about which the counts have no information
# The pair counts of a larger corpus need gigabytes of memory, and its run is long enough to do without them.
_MAX_TOKEN_COUNT = 50_000_000
_SVD_TOLERANCE = 0.03  # an initialization need not be exact
_MAX_PCA_WORD_COUNT = 5000  # PCA is fitted to the most frequent words, because the vectors of rarer ones are noisy


def _compute_topic_vectors(corpus: EncodedText, settings: SvdSettings, dim: int, pool: ThreadPool) -> np.ndarray:
    """Return unit vectors from the symmetric window, with `dim` columns or as many as the rank allows, even 0."""
    matrix = build_svd_input(corpus, settings, pool)
    if matrix is None:
        return np.zeros((len(corpus.words), 0), np.float32)
    with show_progress("Factorizing topics"):
        svd = compute_truncated_svd(matrix, dim, _SVD_TOLERANCE, settings.seed, pool)
    return normalize_rows(svd.left_vectors * svd.singular_values**settings.eigen_power)


def _compute_count_vectors(corpus: EncodedText, dim: int, runtime: RuntimeSettings) -> np.ndarray:
    """Concatenate order and topic vectors with the count model's weights, and reduce them to at most `dim` by PCA."""
    settings = get_svd_defaults({}, corpus.token_count, runtime)
    with ThreadPool(settings.threads) as pool:
        pair_counts = count_ordered_pairs(corpus.ids, SINGLE_PROCESS, pool)
        order_vectors = compute_order_vectors(pair_counts, corpus.counts, dim, settings.seed, pool)
        del pair_counts
        topic_vectors = _compute_topic_vectors(corpus, settings, 2 * dim, pool)

    vectors = torch.tensor(np.hstack([settings.order * order_vectors, topic_vectors], dtype=np.float32))
    vectors -= vectors.mean(dim=0)
    principal_axes = torch.linalg.svd(vectors[:_MAX_PCA_WORD_COUNT], full_matrices=False).Vh[:dim]
    return normalize_rows((vectors @ principal_axes.T).numpy())


@torch.no_grad()
def initialize_from_counts(
    network: NeuralCBOW, corpus: EncodedText, holdout_set: SpanDataset, runtime: RuntimeSettings
) -> None:
    """Set the embeddings to count-based vectors, and the bias of the softmax's head to the log-frequencies.

    The softmax must be adaptive. The co-occurrences in `holdout_set` are not counted.
    """
    assert isinstance(network.output, nn.AdaptiveLogSoftmaxWithLoss)
    embeddings = network.embeddings.weight
    embeddings *= _NOISE_STD
    if corpus.token_count <= _MAX_TOKEN_COUNT:
        training_corpus = replace(corpus, ids=holdout_set.mask_spans(corpus.ids))
        vectors = _compute_count_vectors(training_corpus, embeddings.shape[1], runtime)
        row_count, column_count = vectors.shape
        scale = _EMBEDDING_STD * math.sqrt(column_count)
        embeddings[:row_count, :column_count] += torch.from_numpy(vectors) * scale

    # The head predicts each of the most frequent words, and each tail cluster as a whole.
    cluster_starts = network.output.cutoffs[:-1]
    head_counts = np.r_[corpus.counts[: cluster_starts[0]], np.add.reduceat(corpus.counts, cluster_starts)]
    network.output.head.bias.copy_(torch.from_numpy(np.log(head_counts / head_counts.sum())))
