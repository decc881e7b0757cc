"""Train the count model: the truncated SVD of the co-occurrence matrix, concatenated with word-order vectors."""

import numpy as np

from wordkin.common import limits
from wordkin.common.errors import WordkinError, format_option, warn
from wordkin.common.progress import log_info, show_progress
from wordkin.compute.process_group import SINGLE_PROCESS
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.encoded import EncodedText
from wordkin.embeddings.similarity import normalize_rows
from wordkin.training.base import TrainingResult
from wordkin.training.context import make_no_context_error
from wordkin.training.svd.cooccurrence import build_svd_input
from wordkin.training.svd.lanczos import TruncatedSvd, compute_truncated_svd, estimate_svd_memory
from wordkin.training.svd.row_blocks import count_entries
from wordkin.training.svd.settings import SvdSettings, SvdWeights, get_order_dim
from wordkin.training.svd.word_order import compute_order_vectors, count_ordered_pairs

_SVD_TOLERANCE = 0.001
# With subsampling, a change of seed moves the cosines several times as much as this looser tolerance does.
_SUBSAMPLED_SVD_TOLERANCE = 0.03


def _factorize_cooccurrences(corpus: EncodedText, settings: SvdSettings, dim: int, pool: ThreadPool) -> TruncatedSvd:
    vocab_size = len(corpus.words)
    limits.check_memory(
        estimate_svd_memory(vocab_size, min(vocab_size, dim)),
        f"The SVD of {vocab_size:,} words at {format_option('dim', settings.dim)}",
        f"Lower {format_option('dim')} or {format_option('max_vocab')}, or raise {format_option('min_count')}.",
    )
    matrix = build_svd_input(corpus, settings, pool)
    if matrix is None:
        raise make_no_context_error()
    entry_count = count_entries(matrix.blocks)
    if not entry_count:
        raise WordkinError(
            "The PPMI matrix is empty: no pair of words co-occurs more often than by chance. "
            f"Use a larger corpus, or pass {format_option('weighting', 'count')}."
        )
    log_info(f"The {vocab_size:,} x {vocab_size:,} matrix has {entry_count:,} entries.")

    tolerance = _SUBSAMPLED_SVD_TOLERANCE if settings.sample else _SVD_TOLERANCE
    with show_progress("Factorizing"):
        return compute_truncated_svd(matrix, dim, tolerance, settings.seed, pool)


def train_svd(corpus: EncodedText, settings: SvdSettings) -> TrainingResult[SvdWeights]:
    """Train the count model. If its matrices have a lower rank than `settings.dim`, warn and return fewer columns."""
    order_dim = get_order_dim(settings.dim, settings.order)
    with ThreadPool(settings.threads) as pool:
        vectors, singular_values = _factorize_cooccurrences(corpus, settings, settings.dim - order_dim, pool)
        vectors *= (singular_values**settings.eigen_power).astype(np.float32)
        if order_dim:
            pair_counts = count_ordered_pairs(corpus.ids, SINGLE_PROCESS, pool)
            order_vectors = compute_order_vectors(pair_counts, corpus.counts, order_dim, settings.seed, pool)
            vectors = np.hstack([normalize_rows(vectors), np.float32(settings.order) * order_vectors])

    rank = vectors.shape[1]
    if rank < settings.dim:
        warn(f"The dimension is lowered from {settings.dim} to {rank}, the rank of the co-occurrence matrix.")
    return TrainingResult(vectors=vectors, counts=corpus.counts, weights=SvdWeights(singular_values=singular_values))
