import itertools

import numpy as np
import pytest
from scipy import stats

from wordkin.analysis.contrast.context_embeddings import CONTEXT_DIM
from wordkin.analysis.contrast.permutation import (
    PERMUTATION_COUNT,
    PermutationWorkspace,
    compute_f_statistics,
    compute_pooled_q_values,
    standardize_statistics,
)
from wordkin.compute.simd import AlignedMatrix

LABELS = np.repeat([0, 2, 5], [5, 15, 10])  # groups 1, 3 and 4 are empty


def compute_reference_f(vectors, labels):
    """Return Brown and Forsythe's F."""
    groups = [vectors[labels == group] for group in np.unique(labels)]
    between = sum(len(rows) * ((rows.mean(0) - vectors.mean(0)) ** 2).sum() for rows in groups)
    within = sum((1 - len(rows) / len(labels)) * rows.var(0, ddof=1).sum() for rows in groups)
    return between / within


def pad_to_context_dim(matrix):
    return AlignedMatrix.from_array(np.pad(matrix, [(0, 0), (0, CONTEXT_DIM - matrix.shape[1])]))


def run_kernel(vectors, labels, permutation_count=PERMUTATION_COUNT, seed=1, backgrounds=None):
    """Return the F statistics, and the order of the rows in the last permutation."""
    group_count = labels.max() + 1
    if backgrounds is None:
        backgrounds = np.zeros((group_count, 1))
    workspace = PermutationWorkspace.allocate(len(labels), group_count, CONTEXT_DIM)
    statistics = np.empty(1 + permutation_count)
    assert compute_f_statistics(
        pad_to_context_dim(vectors),
        labels.astype(np.int64),
        pad_to_context_dim(backgrounds),
        seed,
        workspace,
        statistics,
    )
    return statistics, workspace.row_order


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def vectors(rng):
    return 1 + rng.standard_normal((len(LABELS), CONTEXT_DIM))


def test_observed_f_matches_numpy(vectors):
    statistics, _ = run_kernel(vectors, LABELS)
    assert statistics[0] == pytest.approx(compute_reference_f(vectors, LABELS), rel=1e-5)


def test_permuted_f_matches_numpy(vectors):
    statistics, row_order = run_kernel(vectors, LABELS)
    assert sorted(row_order) == list(range(len(LABELS)))
    permuted_labels = np.repeat([0, 5, 2], [5, 10, 15])  # the largest group comes last
    assert statistics[-1] == pytest.approx(compute_reference_f(vectors[row_order], permuted_labels), rel=1e-5)


def test_f_of_two_scalar_groups_is_squared_welch_t(vectors):
    welch_t = stats.ttest_ind(vectors[:8, 0], vectors[8:, 0], equal_var=False).statistic
    statistics, _ = run_kernel(vectors[:, :1], np.arange(len(vectors)) >= 8)
    assert statistics[0] == pytest.approx(welch_t**2, rel=1e-4)


@pytest.mark.parametrize("includes_background", [False, True])
def test_observed_f_is_the_lower_with_and_without_backgrounds(vectors, rng, includes_background):
    backgrounds = rng.standard_normal((6, CONTEXT_DIM))
    observations = vectors + backgrounds[LABELS] if includes_background else vectors
    statistics, _ = run_kernel(observations, LABELS, backgrounds=backgrounds)
    assert statistics[0] == pytest.approx(compute_reference_f(vectors, LABELS), rel=1e-4)


def test_shuffle_is_uniform(rng):
    vectors = rng.standard_normal((7, 3))
    splits = [np.isin(range(7), first_group) for first_group in itertools.combinations(range(7), 3)]
    f_by_split = np.array([compute_reference_f(vectors, split) for split in splits])
    statistics, _ = run_kernel(vectors, np.repeat([0, 1], [3, 4]), permutation_count=7000)
    permuted_f = statistics[1:]
    split_indices = np.abs(permuted_f[:, None] - f_by_split).argmin(1)
    np.testing.assert_allclose(permuted_f, f_by_split[split_indices], rtol=1e-4)
    assert stats.chisquare(np.bincount(split_indices, minlength=len(splits))).pvalue > 0.01


def test_small_group_with_high_variance_is_not_significant(rng):
    labels = np.repeat([0, 1], [15, 135])
    scales = np.where(labels == 0, 3, 1)[:, None]
    statistics = [run_kernel(scales * rng.standard_normal((150, 16)), labels, seed=seed)[0] for seed in range(200)]
    q_values = compute_pooled_q_values(standardize_statistics(np.array(statistics)))
    assert q_values.min() > 0.05
