import numpy as np
import pytest
from scipy.stats import ortho_group

from wordkin.embeddings.whitening import compute_whitening_matrix

VARIANCES = np.array([0.01, 1.0, 3.0, 15.99])  # the mean is 5
AXES = ortho_group.rvs(4, random_state=0)
COVARIANCE = (AXES * VARIANCES) @ AXES.T


@pytest.mark.parametrize(
    ("relative_to", "expected_variances"),
    [("mean", [0.1, 5, 5, 5]), ("max", [0.01 / 1.599, 1 / 1.599, 1, 1])],
)
def test_full_whitening_equalizes_the_variances_above_the_floor(relative_to, expected_variances):
    options = {"power": 0.5, "variance_floor": 0.1, "relative_to": relative_to}
    pca = compute_whitening_matrix(COVARIANCE, **options, kind="pca")
    np.testing.assert_allclose(pca.T @ COVARIANCE @ pca, np.diag(expected_variances), atol=1e-9)
    zca = compute_whitening_matrix(COVARIANCE, **options, kind="zca")
    np.testing.assert_allclose(zca.T @ COVARIANCE @ zca, (AXES * expected_variances) @ AXES.T, atol=1e-9)


@pytest.mark.parametrize("relative_to", ["mean", "max"])
def test_zero_covariance_gives_a_finite_matrix(relative_to):
    covariance = np.zeros((3, 3), np.float32)
    matrix = compute_whitening_matrix(covariance, power=0.25, variance_floor=0.1, relative_to=relative_to, kind="zca")
    assert np.isfinite(matrix).all()
