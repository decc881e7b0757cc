"""In-memory sources."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import wordkin
from tests.sample_corpus import HEADER, LINES, RECORDS, ROWS, format_csv, matches_clean_counts, read_counts


class IndexableDataset:
    """Returns records from `__getitem__`, like a Hugging Face dataset."""

    def __getitem__(self, index):
        return RECORDS[index]


SOURCE_FACTORIES = {
    "iterator": lambda: iter(LINES),
    "numpy-array": lambda: np.array(LINES),
    "arrow-array": lambda: pa.chunked_array([LINES]),
    "pandas-frame": lambda: pd.DataFrame(RECORDS),
    "pandas-chunks": lambda: pd.read_csv(io.StringIO(format_csv([HEADER, *ROWS])), chunksize=4),
    "polars-frame": lambda: pl.DataFrame(RECORDS),
    "polars-lazy-frame": lambda: pl.DataFrame(RECORDS).lazy(),
    "arrow-table": lambda: pa.Table.from_pylist(RECORDS),
    "text-file": lambda: io.StringIO("\n".join(LINES)),
    "indexable-dataset": IndexableDataset,
}


@pytest.mark.parametrize("name", SOURCE_FACTORIES)
def test_source_types(name):
    source = SOURCE_FACTORIES[name]()
    assert matches_clean_counts(read_counts(source))


@pytest.mark.parametrize(
    ("source", "expected_warning"),
    [
        pytest.param(pl.Series([None, *LINES]), "1 record with no text", id="polars-null"),
        pytest.param(pd.Series([*LINES, None], dtype="string"), "1 record with no text", id="pandas-na"),
        pytest.param(pd.Series([np.nan, *LINES, np.nan]), "2 records with no text", id="pandas-nan"),
        pytest.param([None, *RECORDS], "1 record with no text", id="records"),
    ],
)
def test_missing_values_are_skipped_and_counted(source, expected_warning):
    with pytest.warns(wordkin.WordkinWarning, match=expected_warning):
        assert matches_clean_counts(read_counts(source))


def test_token_lists_are_not_tokenized():
    assert read_counts([["New York", "!", "\n"], ("!", "")]) == {"!": 2, "\n": 1, "New York": 1}


def test_non_string_token_is_rejected():
    with pytest.raises(wordkin.WordkinError, match="not a string"):
        read_counts([["a", 3]])
