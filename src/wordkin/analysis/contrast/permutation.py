"""A permutation test of whether groups of vectors have different means.

The statistic is Brown and Forsythe's F, which stays calibrated when one group is both smaller and noisier than another.
"""

from typing import NamedTuple, Self

import numpy as np

from wordkin.analysis.contrast.inference import compute_q_values
from wordkin.compute.bits import as_pointer, generate_random_bits, reduce_to_range
from wordkin.compute.jit import jit_inline, jit_kernel
from wordkin.compute.simd import AlignedMatrix, make_zero_row, reduce_sum
from wordkin.compute.simd_blocks import count_register_blocks, get_register_block

# For each word. The permutations of all words are pooled, so the smallest p-value is far below 1 / 200.
PERMUTATION_COUNT = 200


class PermutationWorkspace(NamedTuple):
    """Preallocated buffers for `compute_f_statistics`."""

    row_order: np.ndarray  # in the latest permutation
    squared_norms: np.ndarray  # of the centered rows
    group_sizes: np.ndarray
    group_sums: AlignedMatrix  # of the centered rows
    group_squared_norms: np.ndarray  # sums of `squared_norms`

    @classmethod
    def allocate(cls, max_row_count: int, group_count: int, dim: int) -> Self:
        return cls(
            row_order=np.empty(max_row_count, np.int32),
            squared_norms=np.empty(max_row_count, np.float32),
            group_sizes=np.empty(group_count, np.int64),
            group_sums=AlignedMatrix(group_count, dim),
            group_squared_norms=np.empty(group_count),
        )


@jit_inline
def _sum_observed_groups(vectors: AlignedMatrix, labels: np.ndarray, workspace: PermutationWorkspace) -> None:
    """Center `vectors` in place, and initialize `workspace` with the sums of the groups in `labels`."""
    mean = make_zero_row(vectors)
    for row in range(len(labels)):
        mean += vectors[row]
    mean = mean / len(labels)
    for group in range(len(workspace.group_sizes)):
        workspace.group_sizes[group] = 0
        workspace.group_sums[group] = 0
        workspace.group_squared_norms[group] = 0
    for row, group in enumerate(labels):
        centered = vectors[row] - mean
        squared_norm = reduce_sum(centered * centered)
        vectors[row] = centered
        workspace.row_order[row] = row
        workspace.squared_norms[row] = squared_norm
        workspace.group_sizes[group] += 1
        workspace.group_sums[group] += centered
        workspace.group_squared_norms[group] += workspace.squared_norms[row]


@jit_inline
def _sum_permuted_groups(
    vectors: AlignedMatrix, row_count: int, largest_group: int, seed: int, workspace: PermutationWorkspace
) -> None:
    """Replace the sums in `workspace` by those of random groups of the same sizes.

    A partial Fisher-Yates shuffle draws every group but the largest, whose sums follow by subtraction from the totals.
    """
    row_order = as_pointer(workspace.row_order)
    squared_norms = as_pointer(workspace.squared_norms)
    start = 0
    workspace.group_sums[largest_group] = 0  # the total, because the rows are centered
    for group, group_size in enumerate(workspace.group_sizes):
        if group == largest_group or not group_size:
            continue
        squared_norm_sum = 0.0
        for index in range(start, start + group_size):
            swap_index = index + reduce_to_range(generate_random_bits(seed, index), row_count - index)
            row = row_order[swap_index]
            row_order[swap_index] = row_order[index]
            row_order[index] = row
            squared_norm_sum += squared_norms[row]
        for block in range(count_register_blocks(vectors)):
            vector_block = get_register_block(vectors, block)
            sum_block = get_register_block(workspace.group_sums, block)
            block_sum = make_zero_row(vector_block)
            for index in range(start, start + group_size):
                block_sum += vector_block[row_order[index]]
            sum_block[group] = block_sum
            sum_block[largest_group] -= block_sum
        workspace.group_squared_norms[largest_group] += workspace.group_squared_norms[group] - squared_norm_sum
        workspace.group_squared_norms[group] = squared_norm_sum
        start += group_size


@jit_inline
def _compute_f_terms(workspace: PermutationWorkspace, row_count: int) -> tuple[float, float]:
    """Return the numerator and the denominator of F: the variation between the groups, and within them."""
    between = 0.0
    within = 0.0
    for group, group_size in enumerate(workspace.group_sizes):
        if group_size:
            group_between = reduce_sum(workspace.group_sums[group] * workspace.group_sums[group]) / group_size
            between += group_between
            group_variance = (workspace.group_squared_norms[group] - group_between) / (group_size - 1)
            within += group_variance * (1 - group_size / row_count)
    return between, max(within, 1e-30)


@jit_inline
def _compute_adjusted_between(backgrounds: AlignedMatrix, workspace: PermutationWorkspace, row_count: int) -> float:
    """Return the numerator of F after subtracting each group's background. The denominator is unaffected by that."""
    mean_background = make_zero_row(backgrounds)
    between = 0.0
    for group, group_size in enumerate(workspace.group_sizes):
        mean_background += backgrounds[group] * (group_size / row_count)
    for group, group_size in enumerate(workspace.group_sizes):
        if group_size:
            residual = workspace.group_sums[group] - (backgrounds[group] - mean_background) * group_size
            between += reduce_sum(residual * residual) / group_size
    return between


@jit_kernel
def compute_f_statistics(
    vectors: AlignedMatrix,
    labels: np.ndarray,
    backgrounds: AlignedMatrix,
    seed: int,
    workspace: PermutationWorkspace,
    statistics: np.ndarray,
) -> bool:
    """Compute F for the observed groups and for random permutations. Return False if there is only one group.

    The observed F is the lower of its values with and without subtracting `backgrounds`. Without the subtraction,
    groups with different subjects would differ even in "the". With it alone, they would differ in any fixed phrase,
    whose context does not follow the background.

    Args:
        vectors: The observations, in the first `len(labels)` rows. They are centered in place.
        labels: The group of each observation.
        backgrounds: For each group, the mean context of all its words.
        seed: The seed of the permutations.
        workspace: Buffers for at least `len(labels)` rows.
        statistics: The output. Index 0 receives the observed F, and each other index that of one permutation.
    """
    row_count = len(labels)
    _sum_observed_groups(vectors, labels, workspace)
    largest_group = 0
    for group, group_size in enumerate(workspace.group_sizes):
        if group_size > workspace.group_sizes[largest_group]:
            largest_group = group
    if workspace.group_sizes[largest_group] == row_count:
        return False

    between, within = _compute_f_terms(workspace, row_count)
    statistics[0] = min(between, _compute_adjusted_between(backgrounds, workspace, row_count)) / within
    for permutation in range(1, len(statistics)):
        _sum_permuted_groups(vectors, row_count, largest_group, generate_random_bits(seed, permutation), workspace)
        between, within = _compute_f_terms(workspace, row_count)
        statistics[permutation] = between / within
    return True


def standardize_statistics(statistics: np.ndarray) -> np.ndarray:
    """Convert each word's row of F statistics to z-scores, which are comparable between words."""
    cube_roots = np.cbrt(statistics)  # nearly normal for any word
    # The observed value is part of the mean and the deviation, so that under the null hypothesis it is exchangeable
    # with the permutations.
    means = cube_roots.mean(1, keepdims=True)
    standard_deviations = np.maximum(cube_roots.std(1, keepdims=True), 1e-30)
    return np.asarray((cube_roots - means) / standard_deviations, np.float32)


def compute_pooled_q_values(z_scores: np.ndarray) -> np.ndarray:
    """Return a q-value for each row of `standardize_statistics`, against the permutations of all rows."""
    null_scores = np.sort(z_scores[:, 1:], axis=None)
    exceedance_counts = len(null_scores) - np.searchsorted(null_scores, z_scores[:, 0])
    p_values = (1 + exceedance_counts) / (1 + len(null_scores))
    return compute_q_values(p_values)
