"""Columns of dates, alone and in the `where` option."""

from datetime import UTC, datetime

import pytest

import wordkin
from tests.corpus.helpers import read_sequences
from wordkin.corpus.readers.dates import DateParser


def parse_column(cells):
    parser = DateParser()
    return [parser.parse(cell) for cell in parser.scan(cells, lambda cell: cell)]


def select_indices(cells, condition):
    records = [{"time": cell, "text": f"row{index}"} for index, cell in enumerate(cells)]
    return [int(word[3:]) for (word,) in read_sequences(records, where=(condition,), min_count=1)]


@pytest.mark.parametrize("ticks_per_second", [1, 10**3, 10**6, 10**9])
@pytest.mark.parametrize("convert", [int, str, float])
def test_unix_time_is_parsed_in_each_unit(ticks_per_second, convert):
    assert parse_column([convert(1389571200 * ticks_per_second)]) == [datetime(2014, 1, 13, tzinfo=UTC)]


@pytest.mark.parametrize(
    "cells",
    [
        ["01 2, 2014", "01 13, 2014"],
        ["02.01.2014", "13.01.2014"],
        ["1/2/14", "1/13/14"],
        ["02/01/2014 00:00", "13/01/2014 00:00"],
        ["2014/1/2", "2014/1/13"],
        ["January 2, 2014", "13 Jan 2014"],
        [20140102, 20140113],
    ],
)
def test_column_decides_order_of_day_and_month(cells):
    assert parse_column(cells) == [datetime(2014, 1, 2), datetime(2014, 1, 13)]


def test_day_order_is_decided_after_the_sample():
    assert parse_column(["02/01/2014"] * 3000 + ["13/01/2014"])[0] == datetime(2014, 1, 2)


@pytest.mark.parametrize("cell", ["", None, "soon", "10:00", "May", 5, "2014", "14-01-13", "2014-02-30", "1e9999"])
def test_other_values_are_not_dates(cell):
    assert parse_column([cell]) == [None]


@pytest.mark.parametrize(
    ("cells", "expected_message"),
    [(["01/02/2014", "03/04/2014"], "day or the month first"), (["13/01/2014", "01/13/2014"], "month first in")],
)
def test_undecided_day_order_is_rejected(cells, expected_message):
    with pytest.raises(wordkin.WordkinError, match=expected_message):
        parse_column(cells)


@pytest.mark.parametrize(
    "cells", [[1388448000, 1388620800, 1402704000], ["12 31, 2013", "01 2, 2014", "06 14, 2014"]], ids=["unix", "text"]
)
@pytest.mark.parametrize(
    ("condition", "expected_indices"),
    [("time>=2014", [1, 2]), ("time=2013", [0]), ("time<2014-02", [0, 1]), ("time!=2014-01-02", [0, 2])],
)
def test_where_compares_dates(cells, condition, expected_indices):
    assert select_indices(cells, condition) == expected_indices


def test_where_compares_unix_times_with_a_number_as_numbers():
    assert select_indices([1388448000, 1388620800], "time>1388448000") == [1]


def test_where_compares_counts_with_a_year_as_numbers():
    assert select_indices([5, 2015, 1388448000], "time>=2014") == [1, 2]


def test_where_accepts_undecided_dates_if_both_orders_agree():
    assert select_indices(["01/02/2013", "03/04/2014"], "time>=2014") == [1]
