"""The merge of the workers' replicas."""

import numpy as np
import pytest

from tests.training.word2vec.helpers import make_kernel_inputs, train_round
from wordkin.compute.simd import AlignedMatrix
from wordkin.training.word2vec.replicas import RowReplicas, allocate_merge_buffers, merge_partition


def merge_changes(changes):
    """Apply the merge rule to an array whose axes are worker, row and dimension."""
    change_sums = changes.sum(axis=0)
    squared_norm_sums = (changes**2).sum(axis=(0, 2))
    squared_norms = (change_sums**2).sum(axis=1) + 1e-30
    return change_sums * np.minimum(1, squared_norm_sums / squared_norms)[:, None]


@pytest.mark.parametrize("partition_count", [1, 2, 5])
def test_merge_matches_reference(partition_count):
    worker_count, row_count, dim = shape = (5, 200, 10)
    rng = np.random.default_rng(0)
    initial_weights = rng.standard_normal((row_count, dim))
    has_replica = rng.random((worker_count, row_count)) < 0.4
    changes = rng.standard_normal(shape) + 2 * rng.standard_normal((row_count, 1))
    changes *= has_replica[..., None]

    storage = AlignedMatrix.from_array((initial_weights + changes)[has_replica])
    padded_bits = np.pad(has_replica, [(0, 0), (0, -row_count % 64)])
    masks = np.packbits(padded_bits, axis=1, bitorder="little").view(np.int64)
    slots = padded_bits.cumsum().reshape(padded_bits.shape) - padded_bits
    replicas = RowReplicas(storage, masks, slots[:, ::64].astype(np.uint32))

    weights = AlignedMatrix.from_array(initial_weights)
    for partition in range(partition_count):
        merge_partition(weights, replicas, partition, partition_count, allocate_merge_buffers(worker_count))
    np.testing.assert_allclose(weights.values, initial_weights + merge_changes(changes), atol=1e-4)


@pytest.mark.parametrize("options", [{}, {"skipgram": True, "subwords": True}])
def test_round_equals_the_merge_of_independent_workers(options):
    inputs = make_kernel_inputs(10, 3, id_count=60, **options)
    shards = [[(0, 20)], [(20, 30), (50, 60)], [(30, 50)]]
    seeds = [1, 2, 3]
    independent_weights = [
        train_round(inputs, [shard], [seed]).weights.values for shard, seed in zip(shards, seeds, strict=True)
    ]
    changes = np.array(independent_weights, float) - inputs.weights
    workers_per_row = changes.any(axis=2).sum(axis=0)
    assert set(workers_per_row) == {0, 1, 2, 3}  # so some rows are trained in place, and some are merged

    result = train_round(inputs, shards, seeds)
    np.testing.assert_allclose(result.weights.values, inputs.weights + merge_changes(changes), atol=1e-5)
