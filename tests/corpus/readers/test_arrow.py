"""Arrow files and streams, saved data sets, and binary cells."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wordkin
from tests.sample_corpus import LINES, PNG_PATH, RECORDS, read_texts, write_file

TABLE = pa.Table.from_pylist(RECORDS)


def serialize_arrow(table, open_writer=pa.ipc.new_stream, compression=None):
    sink = pa.BufferOutputStream()
    with open_writer(sink, table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as writer:
        writer.write_table(table, max_chunksize=4)
    return sink.getvalue().to_pybytes()


@pytest.mark.parametrize("compression", [None, "lz4"])
@pytest.mark.parametrize("open_writer", [pa.ipc.new_stream, pa.ipc.new_file])
def test_arrow_is_detected_by_content(open_writer, compression, tmp_path):
    path = write_file(tmp_path / "a.csv", serialize_arrow(TABLE, open_writer, compression))
    assert read_texts(path, where=("stars=5",)) == LINES[::2]


def test_truncated_stream_is_rejected(tmp_path):
    with pytest.raises(wordkin.WordkinError, match="not a readable Arrow file"):
        read_texts(write_file(tmp_path / "a.arrow", serialize_arrow(TABLE)[:-30]))


@pytest.mark.parametrize("field", [(), ("text",)])
def test_saved_dataset_dict_yields_each_split_once(field, tmp_path):
    write_file(tmp_path / "dataset_dict.json", json.dumps({"splits": ["test", "train"]}))
    for split, table in [("test", TABLE[:2]), ("train", TABLE[2:])]:
        write_file(tmp_path / split / "data-00000-of-00001.arrow", serialize_arrow(table))
        write_file(tmp_path / split / "cache-0123456789abcdef.arrow", serialize_arrow(table))
        write_file(tmp_path / split / "dataset_info.json", json.dumps({"description": "Some remarks on cameras"}))
        write_file(tmp_path / split / "state.json", json.dumps({"_data_files": [], "_split": split}, indent=2))
    assert read_texts(tmp_path, field=field) == LINES


@pytest.mark.parametrize(
    ("name", "cell"),
    [("content", PNG_PATH.read_bytes()), ("file", b"some attached words " * 9), ("pages", [PNG_PATH.read_bytes()])],
    ids=["image-with-text-name", "ascii", "list"],
)
def test_binary_column_is_not_text(name, cell, tmp_path):
    pq.write_table(pa.table({name: [cell] * 6, "caption": LINES}), tmp_path / "a.parquet")
    assert read_texts(tmp_path / "a.parquet") == LINES


def test_text_column_stored_as_bytes_is_read(tmp_path):
    pq.write_table(pa.table({"id": range(6), "text": [line.encode() for line in LINES]}), tmp_path / "a.parquet")
    assert read_texts(tmp_path / "a.parquet") == LINES
