"""The `where` option."""

import datetime

import pytest

import wordkin
from tests.helpers import SAMPLES_DIRECTORY
from tests.sample_corpus import CLEAN_PATH, LINES, RECORDS, read_counts
from wordkin.corpus.readers.conditions import Condition


@pytest.mark.parametrize(
    ("operand", "equal_cells", "unequal_cells"),
    [
        ("1234567890123456781", [1234567890123456781, "1234567890123456781"], [1234567890123456780, 5.0, None]),
        ("4", [4.0, "4,0", " 4 "], ["4.01", "four", ""]),
        ("1234567.5", ["1,234,567.5", "1.234.567,5", "1 234 567,5"], ["1,234"]),
        ("2024-01-31", ["2024-01-31 10:00", "2024/1/31", datetime.datetime(2024, 1, 31, 9)], ["2024-01-03", "soon"]),
        ("2024-01", ["2024-01-31"], ["2024-10-01"]),
        ("2024-01-31 10:00", ["2024-01-31T10:00:59.5Z"], ["2024-01-31 10:01", "2024-01-31"]),
        ("2024-01-31T23:30Z", ["2024-02-01 00:30+01:00"], ["2024-01-31 23:30-05:00"]),
        ("Café", ["cafe\u0301", "CAFÉ"], ["cafe"]),
        ("true", [True], [False]),
    ],
)
def test_equality_and_inequality_are_complements(operand, equal_cells, unequal_cells):
    equality = Condition(f"a={operand}")
    inequality = Condition(f"a!={operand}")
    for cell in equal_cells:
        assert equality.matches(cell), cell
        assert not inequality.matches(cell), cell
    for cell in unequal_cells:
        assert not equality.matches(cell), cell
        assert inequality.matches(cell), cell


@pytest.mark.parametrize(
    ("expression", "matching_cells", "other_cells"),
    [
        ("a>100", ["1,234.5", "1,234,567", "1e3"], ["4,5", "100", "", "1.234"]),
        ("a>1", ["1,234"], ["0,123"]),
        ("a>9007199254740992", [9007199254740993], [9007199254740992]),
        ("a<=2024-01-31", ["2024-01-31 23:59"], ["2024-02-01"]),
        ("a>2024-01-31 09:30", ["2024-01-31T10:00"], ["2024-01-31 9:00", "2024-01-31"]),
    ],
)
def test_ordering(expression, matching_cells, other_cells):
    condition = Condition(expression)
    assert [cell for cell in matching_cells + other_cells if condition.matches(cell)] == matching_cells


@pytest.mark.parametrize(
    ("expression", "cell", "expected_message"),
    [
        ("a>100", "1,234", "thousands or decimals"),
        ("a<1,234", "100", "thousands or decimals"),
        ("a=1234567890123456781", float(1234567890123456781), "last digits"),
        ("a!=1234567890123456781", "1.23457E+18", "last digits"),
        ("a!=2024-01-02", "01/02/2024", "dates such as"),
        ("a>3", "many", "plain numbers"),
        ("a>2024-01-31T10:00Z", "2024-01-31 11:00", "time zone"),
    ],
)
def test_ambiguous_comparison_is_rejected(expression, cell, expected_message):
    with pytest.raises(wordkin.WordkinError, match=f"item 1: .*{expected_message}"):
        read_counts([{"a": cell, "text": "some few words"}], where=expression)


@pytest.mark.parametrize(
    ("where", "expected_lines"),
    [("stars=4.0", LINES[1::2]), ({"stars": 4}, LINES[1::2]), (["stars >= 5", "id != 0"], LINES[2::2])],
    ids=["string", "mapping", "list"],
)
def test_where_selects_records(where, expected_lines):
    assert read_counts(RECORDS, where=where) == read_counts(expected_lines)


@pytest.mark.parametrize(
    ("expression", "expected_message"),
    [("Rating=1", "no record matches"), ("Rating", "not a comparison"), ("Rating>good", "requires a number")],
)
def test_where_errors(expression, expected_message, cli):
    path = SAMPLES_DIRECTORY / "corpora/same/semicolons-bom.csv"
    cli("vocab", path, "--where", expression).assert_error(expected_message)


def test_where_is_rejected_for_plain_text(cli):
    cli("vocab", CLEAN_PATH, "--where", "Rating=1").assert_error("no columns")
