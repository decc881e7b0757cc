"""`TokenIndex` and `SequenceBuilder`, which every conversion of tokens to ids shares."""

import numpy as np
import pytest

from wordkin.corpus.encoder import SequenceBuilder
from wordkin.corpus.token_ids import BOUNDARY_ID
from wordkin.corpus.token_index import TokenIndex


def test_token_index_assigns_ids_in_order_of_first_occurrence():
    index = TokenIndex()
    assert index.encode(["b", 7, "b"]).tolist() == [0, 1, 0]
    assert index.tokens == ["b", 7]
    assert index.encode([(1, 2), 7, ""]).tolist() == [2, 1, 3]
    assert index.tokens == ["b", 7, (1, 2), ""]


def test_token_index_does_not_count_markers():
    index = TokenIndex({"|": BOUNDARY_ID})
    assert index.encode(["|", "a", "|"]).tolist() == [BOUNDARY_ID, 0, BOUNDARY_ID]
    assert index.tokens == ["a"]
    assert len(index) == 1


@pytest.mark.parametrize(
    ("keep_empty_segments", "expected_ids"),
    [(False, [0, 1, -1, 1, -1]), (True, [-1, 0, 1, -1, -1, 1, -1, -1])],
)
def test_sequence_builder_handles_empty_segments_across_blocks(keep_empty_segments, expected_ids):
    builder = SequenceBuilder(keep_empty_segments=keep_empty_segments)
    for block in [-1, 0, 1], [-1], [], [-1, 1, -1, -1]:
        builder.append(np.array(block, np.int32), vocab_size=3)
    assert builder.ids.as_array().tolist() == expected_ids
    assert builder.counts.tolist() == [1, 2, 0]
