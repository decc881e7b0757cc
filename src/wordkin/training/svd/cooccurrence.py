"""Build the weighted co-occurrence matrix of a corpus, for export or for the SVD."""

import numpy as np
lazy from scipy import sparse

from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.encoded import EncodedText
from wordkin.training.svd.counting import count_cooccurrences
from wordkin.training.svd.lanczos import SvdInput
from wordkin.training.svd.row_blocks import count_entries, merge_blocks
from wordkin.training.svd.settings import CountingSettings
from wordkin.training.svd.weighting import apply_weighting


def build_cooccurrence_matrix(corpus: EncodedText, settings: CountingSettings) -> sparse.csr_array:
    """Return the weighted matrix in SciPy's format. Counts with no weighting of any kind are int64."""
    with ThreadPool(settings.threads) as pool:
        blocks = count_cooccurrences(corpus, settings, pool)
        if settings.weighting != "count":
            blocks = apply_weighting(blocks, settings.weighting, settings.smoothing, pool)
    is_integral = settings.weighting == "count" and settings.distance == "flat"
    return merge_blocks(blocks, len(corpus.words), np.int64 if is_integral else None)


def build_svd_input(corpus: EncodedText, settings: CountingSettings, pool: ThreadPool) -> SvdInput | None:
    """Return the weighted matrix and its transpose, or None if no two words co-occur."""
    counts = count_cooccurrences(corpus, settings, pool)
    if not count_entries(counts):
        return None
    blocks = apply_weighting(counts, settings.weighting, settings.smoothing, pool)
    if settings.weighting != "ppmi":  # the other weightings preserve symmetry
        return SvdInput(blocks, blocks)
    return SvdInput(blocks, apply_weighting(counts, "ppmi", settings.smoothing, pool, transpose=True))
