"""`embed` on records, data frames and files."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import wordkin
from tests.sample_corpus import format_json_lines, write_file

TEXTS = ["the lens is very sharp", "a kettle and a mug", "the guitar is loud"]
RECORDS = [{"stars": index, "title": "zoom", "text": text} for index, text in enumerate(TEXTS)]


@pytest.mark.parametrize("convert", [list, iter, pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.Table.from_pylist])
def test_records_are_embedded_by_their_text_column(convert, model):
    np.testing.assert_array_equal(model.embed(convert(RECORDS)), model.embed(TEXTS))


def test_several_fields_give_one_row(model):
    expected = model.embed([f"zoom {text}" for text in TEXTS])
    np.testing.assert_array_equal(model.embed(RECORDS, field=["title", "text"]), expected)


@pytest.mark.parametrize("file_name", ["a.txt", "a.jsonl"])
def test_empty_records_keep_their_rows(file_name, model, tmp_path):
    texts = ["", *TEXTS[:2], "", TEXTS[2], ""]
    lines = "".join(f"{text}\n" for text in texts)
    content = lines if file_name == "a.txt" else format_json_lines([{"text": text} for text in texts])
    with pytest.warns(wordkin.WordkinWarning, match="3 of 6 texts"):
        vectors = model.embed(write_file(tmp_path / file_name, content))
    np.testing.assert_array_equal(vectors[[1, 2, 4]], model.embed(TEXTS))


def test_id_with_a_space_is_one_id_in_a_batch():
    ids_model = wordkin.train([["whole milk", "tea", "salt"]] * 20, ids=True, dim=16, epochs=1)
    np.testing.assert_array_equal(ids_model.embed(["whole milk", "tea"]), ids_model.embed([["whole milk"], ["tea"]]))


def test_strings_that_name_files_are_texts(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_file(tmp_path / "camera", "coffee\nmug\n")
    expected = model.embed([["camera"]])
    np.testing.assert_array_equal(model.embed(["camera"]), expected)
    np.testing.assert_array_equal(model.embed("camera"), expected[0])


@pytest.mark.parametrize(
    ("source", "options", "expected_message"),
    [({"train": RECORDS}, {}, "pass one of its values"), (TEXTS, {"field": "text"}, "selects a column")],
)
def test_source_without_records_is_rejected(source, options, expected_message, model):
    with pytest.raises(wordkin.WordkinError, match=expected_message):
        model.embed(source, **options)
