"""Selecting the text column, by inference or with `field`."""

import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordkin
from tests.helpers import SAMPLES_DIRECTORY
from tests.sample_corpus import (
    LINES,
    ROWS,
    build_workbook,
    format_csv,
    format_json_lines,
    matches_clean_counts,
    read_counts,
    read_documents,
    write_file,
)

TWO_TEXT_COLUMNS_PATH = SAMPLES_DIRECTORY / "corpora/refused/two-text-columns.csv"


@pytest.mark.parametrize(
    "columns",
    [
        {"comment": ["nothing more to add"] * 6, "answer": LINES},
        {"title": ["a fine camera"] * 6, "abstract": LINES},
        {"text": [""] * 6, "summary": LINES},
        {"id": range(6), "document": ["report.pdf"] * 6},
    ],
    ids=["common-name-has-less-prose", "no-common-name", "empty-text-column", "no-prose"],
)
def test_error_lists_columns_if_inference_fails(columns, cli, tmp_path):
    path = write_file(tmp_path / "a.csv", pd.DataFrame(columns).to_csv(index=False))
    cli("vocab", path).assert_error("--field", *map(repr, columns))


def test_field_selects_one_or_more_columns():
    records = [{"pros": line, "cons": "far too heavy"} for line in LINES]
    assert matches_clean_counts(read_counts(records, field="pros"))
    assert read_counts(records, field=["pros", "cons"])["heavy"] == 6


def test_field_selects_unnamed_column_by_number(tmp_path):
    path = write_file(tmp_path / "a.csv", format_csv(ROWS))
    assert matches_clean_counts(read_counts(path, field="3"))


def test_field_flag_can_be_repeated(cli):
    result = cli("vocab", TWO_TEXT_COLUMNS_PATH, "--field", "pros", "--field", "cons", "--json")
    assert result.json["café"] == 2


def test_unknown_field_is_rejected(cli):
    cli("vocab", TWO_TEXT_COLUMNS_PATH, "--field", "prose").assert_error("'prose'", "'pros'")


WORDS = st.sampled_from(["the", "kettle", "Feedback", "text,", '"boils"', "café;", "it's", "5", "lid.", "a|b", "x\ny"])
PROSE_CELLS = st.lists(WORDS, max_size=5).map(lambda words: " ".join([*words, "leaks very fast"]))
NON_PROSE_STRATEGIES = [
    st.integers(0, 10**6),
    st.sampled_from([0.5, 12.25, None]),
    st.dates().map(str),
    st.sampled_from(["Feedback", "Text", "Comment", "Not sure"]),
    st.sampled_from(["report.pdf", "R_1x", "https://shop.example/a", None]),
]
COLUMN_NAMES = ["id", "text", "Comments", "document", "Q1", "body", "Would you buy again?", "What did you think of it?"]


@st.composite
def draw_table(draw):
    """Return the cells of one prose column, and a table that has it among up to three other columns."""
    row_count = draw(st.integers(1, 9))
    prose_column = draw(st.lists(PROSE_CELLS, min_size=row_count, max_size=row_count))
    strategies = draw(st.lists(st.sampled_from(NON_PROSE_STRATEGIES), max_size=3))
    other_columns = [draw(st.lists(strategy, min_size=row_count, max_size=row_count)) for strategy in strategies]
    columns = draw(st.permutations([prose_column, *other_columns]))
    names = draw(st.permutations(COLUMN_NAMES))
    return prose_column, dict(zip(names, columns, strict=False))


def write_table(path, columns):
    """Write `columns` in the format that the suffix of `path` indicates."""
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    records = [dict(zip(columns, row, strict=True)) for row in rows[1:]]
    match path.suffix:
        case ".csv":
            write_file(path, format_csv(rows))
        case ".tsv":
            write_file(path, format_csv(rows, delimiter="\t"))
        case ".json":
            write_file(path, json.dumps(records, indent=1))
        case ".jsonl":
            write_file(path, format_json_lines(records))
        case ".xlsx":
            write_file(path, build_workbook(Sheet1=rows))
        case ".parquet":
            pq.write_table(pa.table(columns), path)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".json", ".jsonl", ".xlsx", ".parquet"])
@settings(max_examples=40)
@given(draw_table())
def test_inference_selects_prose_column_or_reports_ambiguity(suffix, tmp_path_factory, table):
    prose_column, columns = table
    path = tmp_path_factory.mktemp("table") / f"a{suffix}"
    write_table(path, columns)
    try:
        counts = read_counts(path)
    except wordkin.WordkinError as error:
        # The only acceptable ambiguity comes from an empty "text" or "body" column.
        assert "several text columns" in str(error)
        assert not all(any(cells) for cells in columns.values())
    else:
        assert counts == read_counts(prose_column)


@pytest.mark.parametrize("name", ["text", "body"])
def test_numeric_parquet_column_with_text_name_is_no_candidate(name, tmp_path):
    pq.write_table(pa.table({name: range(6), "answer": LINES}), tmp_path / "a.parquet")
    assert matches_clean_counts(read_counts(tmp_path / "a.parquet"))


@pytest.mark.parametrize("suffix", [".csv", ".tsv"])
@pytest.mark.parametrize("punctuation", [" | ", "|", "; "])
def test_single_column_is_not_split_at_punctuation(suffix, punctuation, tmp_path):
    texts = [f"one{punctuation}leaks very fast", f"two{punctuation}boils very fast", f"six{punctuation}is too loud"]
    path = write_file(tmp_path / f"a{suffix}", "\n".join(["Q1", *texts]))
    assert read_counts(path) == read_counts(texts)


@pytest.mark.parametrize(
    "record",
    [
        {"text": ["an un", {"type": "bold", "text": "fit"}, " lid"], "text_entities": [{"text": "an unfit lid"}]},
        {"message": {"runs": [{"text": "an un"}, {"text": "fit lid", "bold": True}, {"emoji": {"id": 7}}]}},
        {"rich_text": [{"text": {"content": text}, "plain_text": text} for text in ("an un", "fit lid")]},
    ],
    ids=["telegram", "youtube", "notion"],
)
def test_styled_runs_are_joined(record, tmp_path):
    path = write_file(tmp_path / "a.json", json.dumps({"name": "chat", "messages": [record, record]}))
    assert read_counts(path) == {"an": 2, "unfit": 2, "lid": 2}


def test_list_of_messages_is_not_joined(tmp_path):
    path = write_file(tmp_path / "a.json", json.dumps({"messages": [{"text": line} for line in LINES]}))
    assert len(read_documents(path)) == len(LINES)
