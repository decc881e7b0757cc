"""Event logs: `group_by`, `order_by`, nested events, and the refusal of ungrouped logs."""

import numpy as np
import pandas as pd
import pytest

import wordkin
from tests.corpus.helpers import read_sequences, stringify_walks
from tests.helpers import SAMPLES_DIRECTORY
from tests.sample_corpus import format_csv, write_file
from wordkin.corpus.readers import events
from wordkin.corpus.readers.cells import parse_ids

EVENTS_DIRECTORY = SAMPLES_DIRECTORY / "events"
SEQUENCES = [line.split() for line in (EVENTS_DIRECTORY / "clean.txt").read_text().splitlines()]
LOG_OPTIONS = {"field": ("item_id",), "group_by": ("session_id",), "order_by": "timestamp"}


def read_log(rows, **options):
    records = [dict(zip(("session_id", "timestamp", "item_id"), row, strict=True)) for row in rows]
    return read_sequences(records, ids=True, **(LOG_OPTIONS | options))


@pytest.mark.parametrize(
    ("file_name", "options"),
    [
        ("log.csv", LOG_OPTIONS),
        ("log-without-header.dat", {"field": ("3",), "group_by": ("1",), "order_by": "2"}),
        ("nested.jsonl", {"field": ("events.item",)}),
        ("nested.jsonl", {"field": ("events.item",), "group_by": ("session",)}),
        ("postgres-array-cells.csv", {"field": ("items",)}),
        ("postgres-array-cells.csv", {}),
        ("tuple-cells.csv", {"field": ("items",)}),
        ("tuple-cells.csv", {}),
    ],
)
def test_sample_file_gives_expected_sequences(file_name, options):
    assert read_sequences(EVENTS_DIRECTORY / file_name, ids=True, **options) == SEQUENCES


def test_command_groups_log(cli):
    options = ["--field", "item_id", "--group-by", "session_id", "--order-by", "timestamp"]
    expected = cli("vocab", EVENTS_DIRECTORY / "clean.txt", "--ids", "--json").json
    assert cli("vocab", EVENTS_DIRECTORY / "log.csv", "--ids", "--json", *options).json == expected


@pytest.mark.parametrize(
    "arguments", [["log.csv"], ["log.csv", "--field", "item_id"], ["log-without-header.dat"]], ids=" ".join
)
def test_ungrouped_log_is_rejected(arguments, cli):
    cli("vocab", EVENTS_DIRECTORY / arguments[0], "--ids", *arguments[1:]).assert_error("--group-by")


def test_ungrouped_log_of_unix_times_is_rejected(tmp_path):
    rows = [[index % 7, 200 + index, 3, 881250949 + index] for index in range(20)]
    for source in np.array(rows), write_file(tmp_path / "u.data", format_csv(rows, delimiter="\t")):
        with pytest.raises(wordkin.WordkinError, match="column 4 has times"):
            read_sequences(source, ids=True)


@pytest.mark.parametrize(
    "sequences",
    [
        [[index // 10, 100 + index, 200 + index] for index in range(30)],
        np.random.default_rng(0).integers(2**32, size=(30, 4)).tolist(),
        [[1_400_000_000 + index, *range(1, 3 + index % 4)] for index in range(30)],
        [[index] for index in range(30)] + [[1, 2]],
    ],
    ids=["first id repeats", "hashes", "long first id", "mostly single ids"],
)
def test_sequences_that_resemble_a_log_are_read(sequences, tmp_path):
    path = write_file(tmp_path / "a.csv", format_csv(sequences))
    assert read_sequences(path, ids=True) == stringify_walks(sequences)


def test_grouping_across_files_matches_pandas(tmp_path):
    rng = np.random.default_rng(0)
    log = pd.DataFrame(rng.integers(40, size=(1500, 3)), columns=["session_id", "timestamp", "item_id"])
    log[:700].to_parquet(tmp_path / "a.parquet")
    log[700:].to_csv(tmp_path / "b.csv", index=False)
    grouped = log.sort_values("timestamp", kind="stable").groupby("session_id")["item_id"].agg(list)
    expected = stringify_walks(grouped[log["session_id"].unique()])
    assert read_sequences(tmp_path, ids=True, **LOG_OPTIONS) == expected


@pytest.mark.parametrize(
    "times",
    [
        ["9", "10.5", "100"],
        [1700000000000000001, 1700000000000000002, 1700000000000000003],
        ["2024-01-01T12:00+05:00", "2024-01-01T08:00Z", "2024-01-01T04:00-05:00"],
        ["02/01/2024", "13/01/2024", "01/02/2024"],
        ["1/2/2024 9:00 AM", "1/2/2024 10:00 AM", "1/2/2024 1:00 PM"],
    ],
)
def test_events_are_sorted_by_value(times):
    assert read_log([(1, times[2], "c"), (1, times[0], "a"), (1, times[1], "b")]) == [["a", "b", "c"]]


def test_events_keep_stored_order_and_whole_ids_without_order_by():
    rows = [(1, 2, "whole milk"), (2, 1, "tea"), (1, 1, "salt, fine")]
    assert read_log(rows, order_by=None) == [["whole milk", "salt, fine"], ["tea"]]


def test_several_columns_identify_a_group():
    rows = [(1, 1, "a"), (1, 2, "b"), (1, 1, "c")]
    assert read_log(rows, group_by=("session_id", "timestamp")) == [["a", "c"], ["b"]]


def test_nested_events_are_filtered_and_sorted():
    clicks = [{"item": "whole milk", "time": 3}, {"item": "b", "time": 0}, {"item": "c", "time": 2}]
    options = {"field": ("events.item",), "where": ("time>0",), "order_by": "time"}
    assert read_sequences([{"events": clicks}] * 2, ids=True, **options) == [["c", "whole milk"]] * 2


@pytest.mark.parametrize("cell", [["1", "2"], "1 2"])
def test_nested_cell_of_several_ids_is_a_sequence(cell):
    records = [{"visits": [{"items": cell}, {"items": cell}]}]
    assert read_sequences(records, ids=True, field=("visits.items",)) == [["1", "2"]] * 2


@pytest.mark.parametrize(
    ("rows", "options", "expected_message"),
    [
        ([(1, 1, "a"), ("NULL", 2, "b")], {}, "item 2: it has no value in 'session_id'"),
        ([(1, 1, "a"), (1, None, "b")], {}, "item 2: it has no value in 'timestamp'"),
        ([(1, "first", "a")], {}, "cannot sort by the value 'first'"),
        ([(1, 1, "a"), (1, "2024-01-31", "b")], {}, "both numbers and dates"),
        ([(1, "01/02/2024", "a"), (1, "02/01/2024", "b")], {}, "day or the month first"),
        ([(1, 1, "a")], {"group_by": ()}, "identifies a sequence"),
        ([(1, 1, "a")], {"field": ()}, "name the column of ids"),
        ([(1, 1, "a")], {"group_by": ("user",)}, "no column 'user'"),
        ([(1, 1, "a")] * 4, {}, "over 3 events"),
    ],
)
def test_invalid_log_is_rejected(rows, options, expected_message, monkeypatch):
    monkeypatch.setattr(events, "MAX_SEQUENCE_EVENTS", 3)
    with pytest.raises(wordkin.WordkinError, match=expected_message):
        read_log(rows, **options)


@pytest.mark.parametrize("source", [[[1, 2, 3]], ["a b c"]])
def test_group_by_is_rejected_without_columns(source):
    with pytest.raises(wordkin.WordkinError, match="no columns"):
        read_sequences(source, ids=True, **LOG_OPTIONS)


@pytest.mark.parametrize(
    ("cell", "expected_ids"),
    [
        ('{tea,"whole milk",NULL,"NULL","a \\"b\\", c"}', ["tea", "whole milk", "NULL", 'a "b", c']),
        ('{"b b","a a"}', ["b b", "a a"]),
        ("{}", []),
        ("()", []),
        ("(7,)", ["7"]),
        ("('b', 'a')", ["b", "a"]),
        ("(0,1) (0,2)", ["(0,1)", "(0,2)"]),
    ],
)
def test_parse_ids_reads_tuples_and_postgres_arrays(cell, expected_ids):
    assert parse_ids(cell, None) == expected_ids


@pytest.mark.parametrize("file_name", ["a.txt", "a.csv"])
@pytest.mark.parametrize("template", ["({}, {})", "{{{},{}}}"])
def test_lines_of_tuples_or_arrays_are_sequences(template, file_name, tmp_path):
    path = write_file(tmp_path / file_name, "".join(template.format(index, 9) + "\n" for index in range(5)))
    assert read_sequences(path, ids=True) == [[str(index), "9"] for index in range(5)]
