"""The TensorBoard Projector's pair of files."""

import gzip

import pandas as pd
import pytest

import wordkin
from tests.embeddings.formats.example_vectors import VECTORS, assert_vectors_equal

LABEL_FILES = ["camera\nlens\ncafé", "Word\ncamera\nlens\ncafé\n", "n\tword\n3\tcamera\n2\tlens\n1\tcafé"]


@pytest.fixture
def values_path(tmp_path):
    path = tmp_path / "v.tsv.gz"
    values = pd.DataFrame(VECTORS).to_csv(sep="\t", header=False, index=False)
    path.write_bytes(gzip.compress(values.encode()))
    return path


@pytest.mark.parametrize("labels", LABEL_FILES)
def test_compressed_values_load_with_uncompressed_labels(labels, values_path, tmp_path):
    (tmp_path / "v.metadata.tsv").write_text(labels, "utf-16")
    assert_vectors_equal(wordkin.load(values_path))


@pytest.mark.parametrize("labels", LABEL_FILES)
def test_extra_label_is_rejected(labels, values_path, cli, tmp_path):
    (tmp_path / "v.metadata.tsv").write_text(f"zoom\n{labels}", "utf-8")
    cli("info", values_path).assert_error("v.metadata.tsv", "3 rows")
