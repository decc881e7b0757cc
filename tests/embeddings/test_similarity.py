import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordkin.embeddings import similarity


@given(seed=st.integers(0, 999), k=st.integers(1, 40), block_scores=st.integers(1, 60))
def test_find_nearest_rows_matches_stable_sort_with_ties(seed, k, block_scores):
    matrix = np.random.default_rng(seed).integers(-2, 3, (33, 3)).astype(np.float32)
    queries = matrix[:4]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(similarity, "_MAX_BLOCK_SCORES", block_scores)
        rows, _ = similarity.find_nearest_rows(queries, matrix, np.ones(33, np.float32), k)
    expected = np.argsort(-(queries @ matrix.T), axis=1, kind="stable")[:, :k]
    np.testing.assert_array_equal(rows, expected)
