"""The helpers of `gensim.matutils` that programs use with dense vectors."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wordkin.common.errors import WordkinError
from wordkin.common.validation import check_choice

_NORM_ORDERS = {"l1": 1, "l2": 2, "unique": 0}


def unitvec(vec: np.ndarray, norm: str = "l2", return_norm: bool = False) -> Any:
    """Scale a vector to length 1. A zero vector stays zero.

    Args:
        vec: A NumPy array. A matrix is scaled as a whole.
        norm: "l2" for the Euclidean length, "l1" for the sum of magnitudes, "unique" for the number of nonzero values.
        return_norm: Also return the original length, which is reported as 1 for a zero vector.

    Returns:
        The scaled copy, or with `return_norm` a pair of the copy and the length.

    Raises:
        WordkinError: If `norm` is unknown, or `vec` is not a NumPy array.
    """
    check_choice("norm", norm, _NORM_ORDERS)
    if not isinstance(vec, np.ndarray):
        raise WordkinError(
            f"vec must be a NumPy array, not a {type(vec).__name__}. "
            "For sparse vectors, use sklearn.preprocessing.normalize."
        )
    length = float(np.linalg.norm(vec.ravel().astype(np.float64), _NORM_ORDERS[norm])) or 1.0
    unit_vector = vec / length
    return (unit_vector, length) if return_norm else unit_vector


def argsort(x: ArrayLike, topn: int | None = None, reverse: bool = False) -> np.ndarray:
    """Return the indices of the smallest values, in order.

    Args:
        x: The values.
        topn: The number of indices. None returns all.
        reverse: Select the largest values instead.

    Returns:
        An array of indices into `x`.
    """
    values = np.asarray(x)
    order = np.argsort(-values if reverse else values, kind="stable")
    return order if topn is None else order[: max(topn, 0)]
