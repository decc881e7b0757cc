"""The Parquet format."""

import numpy as np
import pandas as pd
import pytest

import wordkin
from tests.embeddings.formats.example_vectors import assert_vectors_equal
from wordkin.embeddings.formats import parquet


def write_with_pandas(model, path):
    table = {"word": pd.Categorical(model.words), "vector": model.vectors.tolist(), "count": model.counts}
    pd.DataFrame(table).astype({"count": "int32"}).to_parquet(path, row_group_size=10)


@pytest.mark.parametrize("limit", [None, 1, 10, 11, 999])
@pytest.mark.parametrize("write", [wordkin.Model.save, write_with_pandas])
def test_several_row_groups_load(write, limit, model, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_ROW_GROUP_VALUE_COUNT", 80)
    monkeypatch.setattr(parquet, "_BATCH_VALUE_COUNT", 32)
    write(model, tmp_path / "v.parquet")
    loaded = wordkin.load(tmp_path / "v.parquet", limit=limit)
    assert_vectors_equal(loaded, model.words[:limit], model.vectors[:limit])
    np.testing.assert_array_equal(loaded.counts, model.counts[:limit])


def test_pandas_reads_saved_file(model, tmp_path):
    model.save(tmp_path / "v.parquet")
    table = pd.read_parquet(tmp_path / "v.parquet")
    assert table["word"].tolist() == model.words
    np.testing.assert_array_equal(np.stack(table["vector"]), model.vectors)


@pytest.mark.parametrize(
    "table",
    [
        {"word": ["a", "b"], "vector": [[1.0, 2.0], [1.0]]},
        {"word": ["a", "b"], "vector": [[1.0, 2.0], None]},
        {"word": ["a", "b"], "vector": [None, [1.0, 2.0]]},
        {"word": ["a", "b"], "vector": [[1.0, 2.0], [1.0, None]]},
        {"word": ["a", None], "vector": [[1.0], [2.0]]},
        {"word": ["a", "b"], "vector": [[1.0], [2.0]], "count": [1, None]},
        {"word": ["a"], "vector": [1.0]},
        {"word": [], "vector": []},
    ],
)
def test_invalid_table_is_rejected(table, cli, tmp_path):
    pd.DataFrame(table).to_parquet(tmp_path / "v.parquet", row_group_size=1)
    cli("info", tmp_path / "v.parquet").assert_error("v.parquet", '"word" and "vector"')
