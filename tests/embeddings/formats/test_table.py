"""Tables of vectors as R and pandas write them."""

import csv

import pandas as pd
import pytest

import wordkin
from tests.embeddings.formats.example_vectors import VECTORS, WORDS, assert_vectors_equal

DATA_FRAME = pd.DataFrame(VECTORS, WORDS)
TABLES = {
    "r-csv2": '"";"V1";"V2";"V3"\n"camera";1;0;0,5\n"lens";0,5;0,25;-1\n"café";0;2;4,25e-05\n',
    "r-table": '"V1" "V2" "V3"\n"camera" 1 0 0.5\n"lens" 0.5 0.25 -1\n"café" 0 2 4.25e-05\n',
    "pandas-csv": DATA_FRAME.to_csv(),
    "pandas-tsv": DATA_FRAME.to_csv(sep="\t"),
    "no-header": DATA_FRAME.to_csv(header=False),
    "quoted-with-blank-row": DATA_FRAME.to_csv(index_label="word", quoting=csv.QUOTE_ALL) + ",,,\n",
}


@pytest.mark.parametrize("variant", TABLES)
def test_table_loads(variant, tmp_path):
    (tmp_path / "v").write_text(TABLES[variant], "utf-8")
    assert_vectors_equal(wordkin.load(tmp_path / "v"))
