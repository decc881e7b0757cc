"""Reading sequences of integer ids from Python objects."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from tests.corpus.helpers import PADDED_WALKS, WALKS, generate_ring_walks, read_sequences, stringify_walks
from tests.helpers import requires_package
from wordkin.common.options import CorpusConfig
from wordkin.corpus.loader import read_corpus
from wordkin.corpus.readers import sequences
from wordkin.corpus.readers.reader import SourceReader
from wordkin.corpus.tokenization.splitter import SENTENCE_END

NAN_PADDED_WALKS = np.where(PADDED_WALKS < 0, np.nan, PADDED_WALKS)
EDGE_CASE_INTEGERS = st.sampled_from([-1, -2, 0, 2**31, 2**63 - 1, -(2**63), 2**63, 2**64 - 1, 10**30])
INTEGERS = st.integers(-3, 40) | st.integers(-(2**63), 2**63 - 1) | EDGE_CASE_INTEGERS


def iter_walks_in_reused_list():
    buffer = []
    for walk in WALKS:
        buffer[:] = walk
        yield buffer


@pytest.mark.parametrize(
    "make_source",
    [
        lambda: WALKS,
        lambda: [None, [], *map(tuple, WALKS)],
        lambda: map(iter, WALKS),
        iter_walks_in_reused_list,
        lambda: [np.array(walk, np.uint8) for walk in WALKS],
        lambda: [WALKS[0], *stringify_walks(WALKS[1:3]), [3.0, None]],
        lambda: PADDED_WALKS,
        lambda: PADDED_WALKS.tolist(),
        lambda: np.asfortranarray(PADDED_WALKS, ">i2"),
        lambda: iter([PADDED_WALKS[:2], PADDED_WALKS[2:]]),
        lambda: np.ma.masked_equal(PADDED_WALKS.astype(np.uint32), 2**32 - 1),
        lambda: NAN_PADDED_WALKS,
        lambda: NAN_PADDED_WALKS.astype(np.float32),
        lambda: NAN_PADDED_WALKS.tolist(),
        lambda: np.where(PADDED_WALKS < 0, None, PADDED_WALKS),
        lambda: pd.Series(WALKS),
        lambda: pl.Series(WALKS),
        lambda: pa.array(WALKS),
    ],
)
def test_integer_source_implies_ids(make_source):
    assert read_sequences(make_source()) == stringify_walks(WALKS)
    assert read_corpus(make_source(), CorpusConfig()).tokenizer.kind == "ids"


@requires_package("torch")
def test_tensor_is_read_as_ids():
    import torch

    tensor = torch.tensor(PADDED_WALKS)
    assert read_sequences(tensor) == stringify_walks(WALKS)
    assert read_sequences(list(tensor)) == stringify_walks(WALKS)


@given(st.lists(st.lists(INTEGERS, max_size=9), max_size=9))
def test_every_integer_except_padding_is_an_id(walks):
    walks = [[5], *walks]
    unpadded_walks = [[node for node in walk if node != -1] for walk in walks]
    expected = stringify_walks(walk for walk in unpadded_walks if walk)
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(sequences, "_IDS_PER_BLOCK", 7)
        assert read_sequences(walks) == expected


def test_unsigned_ids_keep_their_value():
    walks = [[2**64 - 1, 2**63, 1]]
    assert read_sequences(np.array(walks, np.uint64)) == stringify_walks(walks)


def test_large_array_uses_integer_fast_path(monkeypatch):
    monkeypatch.setattr(sequences, "iter_sequence_documents", None)
    walks = np.random.default_rng(0).integers(70_000, size=(5000, 40)) << 40
    assert read_sequences(walks) == stringify_walks(walks.tolist())


def test_rows_are_sharded_evenly_across_ranks(monkeypatch):
    monkeypatch.setattr(sequences, "_IDS_PER_BLOCK", 100)
    walks = generate_ring_walks()
    source = sequences.IntegerSource([walks])
    shards = []
    for rank in range(3):
        reader = SourceReader(CorpusConfig(), SimpleNamespace(rank=rank, size=3))
        shards.append(np.concatenate([block.content for block in reader.iter_blocks(source)]))
    assert [len(shard) for shard in shards] == [600] * 3
    rows = np.concatenate(shards).reshape(-1, 6)[:, :-1]
    assert sorted(rows.tolist()) == sorted(walks.tolist())


def test_on_block_receives_integers_as_words():
    blocks = []
    read_corpus(WALKS[:2], CorpusConfig(), on_block=blocks.append)
    assert [block.content for block in blocks] == [["3", "0", "7", SENTENCE_END, "7", "3", SENTENCE_END]]


def test_rare_id_is_kept_by_default():
    assert wordkin.vocabulary([*generate_ring_walks(2000), [99, 1]])["99"] == 1


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (np.array([[1, 2], [2, 0.5]]), "item 2: 0.5 is not an integer"),
        ([[1, float("inf")]], "inf is not an integer"),
        (np.array([[1, 2.0**53]]), "too large for a float"),
        (np.array([[1, 2**24 + 1]], np.float32), "too large for a float"),
        ([[1, 2], [(0, 1), (0, 2)]], r"item 2: \(0, 1\) is neither"),
        (np.full((3, 3), -1), "no words"),
    ],
)
def test_invalid_id_raises(source, message):
    with pytest.raises(wordkin.WordkinError, match=message):
        wordkin.vocabulary(source)


@pytest.mark.parametrize("options", [{"phrases": True}, {"boundary": "sentence"}, {"tokenizer": str.split}])
def test_text_option_with_ids_raises(options):
    with pytest.raises(wordkin.WordkinError, match="is for text"):
        wordkin.train(WALKS, **options)
