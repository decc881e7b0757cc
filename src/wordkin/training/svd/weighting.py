"""Transform co-occurrence counts into the matrix that is factorized.

Positive pointwise mutual information (PPMI) is max(0, log(p(w, c) / (p(w) q(c)))), where q is the distribution of
contexts raised to the power `smoothing` (Levy, Goldberg and Dagan 2015). Smoothing makes the matrix asymmetric.
"""

from typing import NamedTuple

import numpy as np

from wordkin.common.options import Weighting
from wordkin.compute.bits import as_pointer
from wordkin.compute.jit import jit_kernel
from wordkin.compute.thread_pool import ThreadPool
from wordkin.training.svd.row_blocks import CsrRowBlock


class PpmiFactors(NamedTuple):
    """The factors for which `count * words[w] * contexts[c]` equals p(w, c) / (p(w) q(c))."""

    words: np.ndarray
    contexts: np.ndarray


@jit_kernel
def _select_ratios_above_one(
    counts: CsrRowBlock, row_factors: np.ndarray, column_factors: np.ndarray, ratios: CsrRowBlock
) -> None:
    """Multiply each count by its row and column factors, and write the products above 1 to `ratios`."""
    indices = as_pointer(ratios.indices)
    data = as_pointer(ratios.data)
    entry_count = 0
    for row in range(len(counts.indptr) - 1):
        row_factor = row_factors[counts.first_row + row]
        for entry in range(np.uint64(counts.indptr[row]), np.uint64(counts.indptr[row + 1])):
            indices[entry_count] = counts.indices[entry]
            data[entry_count] = counts.data[entry] * row_factor * column_factors[counts.indices[entry]]
            entry_count += data[entry_count] > 1
        ratios.indptr[row + 1] = entry_count


def compute_ppmi_factors(word_sums: np.ndarray, context_sums: np.ndarray, smoothing: float) -> PpmiFactors:
    """Return the factors for a count matrix with the row sums `word_sums` and the column sums `context_sums`."""
    nonzero_word_sums = np.where(word_sums > 0, word_sums, 1)
    nonzero_context_sums = np.where(context_sums > 0, context_sums, 1)
    smoothed_total = (context_sums**smoothing).sum()
    return PpmiFactors(1 / nonzero_word_sums, smoothed_total / nonzero_context_sums**smoothing)


def compute_ppmi(
    counts: list[CsrRowBlock], row_factors: np.ndarray, column_factors: np.ndarray, pool: ThreadPool
) -> list[CsrRowBlock]:
    """Return the positive entries of `log(count * row_factor * column_factor)`, in float32."""

    def transform_block(block: CsrRowBlock) -> CsrRowBlock:
        data = np.empty(len(block.data), np.float32)
        result = CsrRowBlock(block.first_row, np.zeros_like(block.indptr), np.empty_like(block.indices), data)
        _select_ratios_above_one(block, row_factors, column_factors, result)
        result.trim_buffers()
        np.log(result.data, out=result.data)
        return result

    return list(pool.map_bounded(transform_block, counts))


def apply_weighting(
    counts: list[CsrRowBlock], weighting: Weighting, smoothing: float, pool: ThreadPool, *, transpose: bool = False
) -> list[CsrRowBlock]:
    """Return the weighted float32 matrix for symmetric counts, or its transpose, which costs the same."""
    if weighting == "ppmi":
        row_sums = np.concatenate(list(pool.map_bounded(CsrRowBlock.compute_row_sums, counts)))
        factors = compute_ppmi_factors(row_sums, row_sums, smoothing)
        if transpose:
            return compute_ppmi(counts, factors.contexts, factors.words, pool)
        return compute_ppmi(counts, factors.words, factors.contexts, pool)

    def transform_block(block: CsrRowBlock) -> CsrRowBlock:
        data = block.data.astype(np.float32)
        return block._replace(data=np.log1p(data) if weighting == "log" else data)

    return list(pool.map_bounded(transform_block, counts))
