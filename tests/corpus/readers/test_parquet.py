"""Parquet files."""

import io

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wordkin
from tests.helpers import SAMPLES_DIRECTORY, make_cli_script_without, run_process
from tests.sample_corpus import LINES, RECORDS, matches_clean_counts, read_counts, write_file


def test_truncated_file_is_rejected(tmp_path):
    path = write_file(tmp_path / "a.parquet", pd.DataFrame(RECORDS).to_parquet()[:-30])
    with pytest.raises(wordkin.WordkinError, match="not a readable Parquet file"):
        read_counts(path)


def test_inconsistent_chunk_metadata_does_not_abort_process(tmp_path):
    file = io.BytesIO()
    pq.write_table(pa.table({"text": LINES}), file, store_schema=False)
    # Declare the column as required in the Thrift footer, which contradicts the statistics of its chunk.
    optional_column = b"\x25\x02\x18\x04text"
    required_column = b"\x25\x00\x18\x04text"
    assert file.getvalue().count(optional_column) == 1
    path = write_file(tmp_path / "a.parquet", file.getvalue().replace(optional_column, required_column))
    run_process("vocab", path).assert_error("not a readable Parquet file", "histogram")


def test_only_required_columns_are_converted(tmp_path):
    columns = {
        "at": pa.array([2**62] * 6, pa.timestamp("us")),  # outside the range of Python's datetime
        "stars": pa.array([4.1] * 6, pa.float32()),
        "words": [line.split() for line in LINES],
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    assert matches_clean_counts(read_counts(tmp_path / "a.parquet", where="stars=4.1"))


def test_nanosecond_timestamps_do_not_require_pandas():
    path = SAMPLES_DIRECTORY / "kitchen/same/nanoseconds.parquet"
    options = ["--where", "at>=2023-01-01", "--min-count", 1, "--json"]
    result = run_process("vocab", path, *options, code=make_cli_script_without("pandas"))
    assert result.json["kettle"] == 2
