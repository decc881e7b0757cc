import numpy as np
import pytest
from scipy import sparse

from wordkin.compute.thread_pool import ThreadPool
from wordkin.training.svd.row_blocks import merge_blocks, stack_horizontally, stack_transposes


@pytest.mark.parametrize(("row_count", "density"), [(1, 1), (7, 0), (7, 0.3), (300, 0.05)])
@pytest.mark.parametrize("stack", [stack_horizontally, stack_transposes])
def test_stacking_matches_numpy(stack, row_count, density):
    matrices = [sparse.random_array((row_count, width), density=density, rng=width, format="csr") for width in (5, 90)]
    expected = np.hstack([matrix.toarray() for matrix in matrices])
    if stack is stack_transposes:
        expected = expected.T

    with ThreadPool() as pool:
        blocks = stack(matrices, pool)
    np.testing.assert_array_equal(merge_blocks(blocks, expected.shape[1]).toarray(), expected)
    row_counts = [block.row_count for block in blocks]
    assert [block.first_row for block in blocks] == np.cumsum([0, *row_counts[:-1]]).tolist()
