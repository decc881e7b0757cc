"""NumPy's .npz format."""

import numpy as np
import pytest

import wordkin
from tests.embeddings.formats.example_vectors import VECTORS, WORDS


def test_pickled_array_is_rejected(tmp_path):
    np.savez(tmp_path / "v.npz", words=np.array(WORDS, object), vectors=VECTORS)
    with pytest.raises(wordkin.WordkinError, match="allow_pickle=False"):
        wordkin.load(tmp_path / "v.npz")
