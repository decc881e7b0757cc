"""Detection of padding in sequences of ids."""

import numpy as np
import pytest

import wordkin
from tests.corpus.helpers import generate_ring_walks


@pytest.mark.parametrize("pad_widths", [(0, 3), (3, 0)])
def test_zero_padding_raises(pad_widths, tmp_path):
    padded_walks = np.pad(generate_ring_walks() + 1, [(0, 0), pad_widths])
    path = tmp_path / "walks.txt"
    np.savetxt(path, padded_walks, "%d")
    for source in padded_walks, path:
        with pytest.raises(wordkin.WordkinError, match="'0' is repeated only at the ends"):
            wordkin.vocabulary(source, ids=True)


@pytest.mark.parametrize(
    ("walks", "expected_count"),
    [
        pytest.param([[1, 0, 0, 2], [2, 0, 0, 0]], 100, id="also between other ids"),
        pytest.param([[1, 2], [0] * 9], 180, id="node with only a self-loop"),
        pytest.param([[1, 2, 0]], 20, id="once at the end of every sequence"),
    ],
)
def test_frequent_id_is_not_mistaken_for_padding(walks, expected_count):
    assert wordkin.vocabulary(walks * 20)["0"] == expected_count
