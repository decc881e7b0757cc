"""Reading sequences of ids from files, data frames and lines of text."""

import pandas as pd
import polars as pl
import pytest

import wordkin
from tests.corpus.helpers import WALKS, read_sequences, stringify_walks
from tests.helpers import SAMPLES_DIRECTORY
from tests.sample_corpus import build_workbook, format_csv, format_json_lines, write_file

EQUIVALENT_SAMPLES_DIRECTORY = SAMPLES_DIRECTORY / "baskets/same"
INVALID_SAMPLES_DIRECTORY = SAMPLES_DIRECTORY / "baskets/refused"
BASKETS = [line.split(",") for line in (EQUIVALENT_SAMPLES_DIRECTORY / "clean.csv").read_text("utf-8").splitlines()]
EXPECTED_ERROR_FRAGMENTS = {
    "a-row-for-each-item.csv": ["line 1", "'customer'", "names of columns"],
    "a-record-for-each-item.jsonl": ["no column of lists", "group"],
    "numpy-lists.csv": ["line 2", "tolist"],
    "floats-in-a-column-with-gaps.csv": ["both 1 and 1.0"],
}


@pytest.mark.parametrize("path", sorted(EQUIVALENT_SAMPLES_DIRECTORY.iterdir()), ids=lambda path: path.name)
def test_sample_file_gives_expected_baskets(path):
    assert read_sequences(path, ids=True) == BASKETS


@pytest.mark.parametrize("path", sorted(INVALID_SAMPLES_DIRECTORY.iterdir()), ids=lambda path: path.name)
def test_invalid_sample_file_is_rejected(path, cli):
    cli("vocab", path, "--ids").assert_error(path.name, *EXPECTED_ERROR_FRAGMENTS[path.name])


@pytest.mark.parametrize("sequences", [BASKETS, WALKS])
def test_tables_and_data_frames_give_same_sequences(sequences, tmp_path):
    frame = pd.DataFrame({"visit": range(len(sequences)), "items": sequences})
    parquet_path = tmp_path / "a.parquet"
    frame.to_parquet(parquet_path)
    sources = [
        frame,
        frame["items"],
        pl.from_pandas(frame),
        parquet_path,
        pd.read_parquet(parquet_path),
        write_file(tmp_path / "a.xlsx", build_workbook(May=sequences)),
        write_file(tmp_path / "a.txt", format_json_lines(sequences)),
    ]
    for source in sources:
        assert read_sequences(source, ids=True) == stringify_walks(sequences)
    assert read_sequences(parquet_path, ids=True, where=("visit>1",)) == stringify_walks(sequences[2:])


@pytest.mark.parametrize("delimiter", list(",;|\t"))
def test_csv_sep_directive_is_skipped(delimiter, tmp_path):
    for directive in f"sep={delimiter}", f'"sep={delimiter}"':
        path = write_file(tmp_path / "a.csv", f"{directive}\r\n{format_csv(BASKETS, delimiter=delimiter)}")
        assert read_sequences(path, ids=True) == BASKETS


@pytest.mark.parametrize(
    "rows",
    [
        [["Baskets of May 2024"], *BASKETS],
        [["Baskets", "", ""], [], *WALKS],
        [["item_ids"], *([" ".join(walk)] for walk in stringify_walks(WALKS))],
    ],
)
def test_title_row_is_rejected(rows, cli, tmp_path):
    title = rows[0][0]
    csv_path = write_file(tmp_path / "a.csv", format_csv(rows))
    cli("vocab", csv_path, "--ids").assert_error("line 1", title, "title")
    workbook_path = write_file(tmp_path / "a.xlsx", build_workbook(May=rows))
    cli("vocab", workbook_path, "--ids").assert_error("row 1", title, "title")


@pytest.mark.parametrize("item", ["whole milk", "SKU-99", "5"])
def test_single_item_first_row_is_not_a_title(item, tmp_path):
    baskets = [[item], *BASKETS]
    path = write_file(tmp_path / "a.csv", format_csv(baskets))
    assert read_sequences(path, ids=True) == baskets


def test_json_file_with_one_record_is_one_sequence(tmp_path):
    for index, basket in enumerate(BASKETS):
        write_file(tmp_path / f"{index}.json", format_json_lines([{"items": basket}]))
    assert read_sequences(tmp_path, ids=True) == BASKETS


def test_json_object_of_columns_is_one_sequence_per_row(tmp_path):
    columns = {"visit": list(range(len(BASKETS))), "items": BASKETS}
    path = write_file(tmp_path / "columns.json", format_json_lines([columns]))
    assert read_sequences(path, ids=True) == BASKETS


def test_workbook_text_columns_and_summary_sheet_are_skipped(tmp_path):
    header = ["note", "remark", "items"]
    rows = [["paid at the till", "left in a hurry", str(basket)] for basket in BASKETS]
    path = write_file(tmp_path / "a.xlsx", build_workbook(May=[header, *rows], Totals=[["visits", 7]]))
    with pytest.warns(wordkin.WordkinWarning, match="Totals"):
        assert read_sequences(path, ids=True) == BASKETS


def test_lines_are_split_at_whitespace_without_normalization(tmp_path):
    sequences = [["<a>", "B&c!", "-1", "1.0"], ["http://x.org/1", "user__1", "Ａ"]]
    assert read_sequences([" \t".join(sequence) for sequence in sequences], ids=True) == sequences
    path = write_file(tmp_path / "a.csv", "\n".join(" ".join(sequence) for sequence in sequences))
    assert read_sequences(path, ids=True) == sequences


def test_numeric_file_in_directory_is_not_skipped(tmp_path):
    write_file(tmp_path / "a.txt", "1 2 3\n")
    assert read_sequences(tmp_path, ids=True) == [["1", "2", "3"]]


def test_whitespace_tokenizer_keeps_commas_in_ids(tmp_path):
    path = write_file(tmp_path / "a.txt", "0,1 0,2\n")
    assert read_sequences(path, ids=True, tokenizer="whitespace") == [["0,1", "0,2"]]


@pytest.mark.parametrize(("separator", "sequences"), [(" ", stringify_walks(WALKS)), (",", BASKETS)])
def test_column_of_delimited_ids_is_split(separator, sequences, tmp_path):
    rows = [[f"u{index}", separator.join(sequence)] for index, sequence in enumerate(sequences)]
    path = write_file(tmp_path / "a.csv", format_csv([["user", "items"], *rows]))
    assert read_sequences(path, ids=True, field=("items",)) == sequences


def test_set_is_read_in_sorted_order():
    assert read_sequences(map(set, BASKETS), ids=True) == list(map(sorted, BASKETS))


@pytest.mark.parametrize("file_name", ["records.jsonl", "list-cells.csv"])
def test_list_column_without_ids_is_read_as_tokens(file_name):
    assert read_sequences(EQUIVALENT_SAMPLES_DIRECTORY / file_name, field=("items",)) == BASKETS


def test_list_of_codes_without_ids_is_not_tokenized(tmp_path):
    path = write_file(tmp_path / "a.jsonl", format_json_lines([{"items": ["SKU-11:A"]}] * 2))
    assert read_sequences(path) == [["SKU-11:A"], ["SKU-11:A"]]
    assert read_sequences(path, boundary="file") == [["SKU-11:A", "SKU-11:A"]]


def test_list_of_sentences_without_ids_is_tokenized():
    records = [{"text": ["It works.", "I like it a lot.", "So does my son."]}]
    assert read_sequences(records)[0][:3] == ["it", "works", "i"]


def test_integer_in_list_column_without_ids_raises():
    with pytest.raises(wordkin.WordkinError, match="ids=True"):
        wordkin.vocabulary([{"items": ["a", 7]}])
