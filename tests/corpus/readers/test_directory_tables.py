"""Partition columns, metadata files, and the text column of the tables in a directory."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wordkin
from tests.helpers import SAMPLES_DIRECTORY
from tests.sample_corpus import LINES, RECORDS, format_json_lines, read_counts, read_documents, read_texts, write_file


@pytest.fixture
def partitioned_directory(tmp_path):
    table = pa.table({"text": LINES, "lang": ["en", "en", "pt BR", "pt BR", None, None], "stars": [5, 4] * 3})
    pq.write_to_dataset(table, tmp_path, partition_cols=["lang", "stars"])
    pq.write_metadata(table.schema, tmp_path / "_common_metadata")
    return tmp_path


@pytest.mark.parametrize(
    ("where", "expected"),
    [(("lang=en",), LINES[:2]), (("lang=pt BR", "stars>4"), LINES[2:3]), (("lang!=en",), LINES[2:])],
)
def test_where_selects_partitions(where, expected, partitioned_directory):
    assert set(read_texts(partitioned_directory, where=where)) == set(expected)


def test_documents_have_partition_cells(partitioned_directory):
    languages = {document.text: document.cells["lang"] for document in read_documents(partitioned_directory)}
    assert [languages[line] for line in LINES[::2]] == ["en", "pt BR", None]


def test_stored_column_overrides_partition(tmp_path):
    path = write_file(tmp_path / "stars=1/a.parquet", b"")
    pq.write_table(pa.Table.from_pylist(RECORDS), path)
    assert read_texts(tmp_path, where=("stars=5",)) == LINES[::2]


@pytest.mark.parametrize("name", ["README.md", "LICENSE", "dataset-metadata.json"])
def test_metadata_file_is_skipped_only_in_directory(name, tmp_path):
    write_file(tmp_path / "a.jsonl", format_json_lines(RECORDS))
    path = write_file(tmp_path / name, '{"description": "Some remarks on cameras"}')
    with pytest.warns(wordkin.WordkinWarning, match=f"as metadata.*{name}"):
        assert read_texts(tmp_path) == LINES
    assert read_texts(path) == ["Some remarks on cameras"]


def test_tables_with_different_text_columns_require_field():
    directory = SAMPLES_DIRECTORY / "exports/team-chat"
    with pytest.raises(wordkin.WordkinError, match=r"channels\.json has its text in 'purpose\.value'.*field"):
        read_counts(directory)
    with pytest.warns(wordkin.WordkinWarning, match=r"channels\.json.*users\.json"):
        assert read_counts(directory, field="text") == read_counts(SAMPLES_DIRECTORY / "exports/same/clean.txt")


def test_shard_with_only_short_texts_is_read(tmp_path):
    pq.write_table(pa.table({"id": range(6), "answer": LINES}), tmp_path / "a.parquet")
    pq.write_table(pa.table({"id": [6], "answer": ["Great"]}), tmp_path / "b.parquet")
    assert read_texts(tmp_path) == [*LINES, "Great"]
