"""Excel workbooks."""

import openpyxl
import pytest

import wordkin
from tests.sample_corpus import (
    HEADER,
    LINES,
    ROWS,
    build_workbook,
    matches_clean_counts,
    read_counts,
    read_texts,
    write_file,
)


def test_sheets_without_text_column_are_skipped(tmp_path):
    workbook = build_workbook(
        Totals=[["Stars", "N"], [5, 3]],
        Notes=[["These were exported last week"]],
        May=[["Export"], [], HEADER, *ROWS[:4]],
        June=[HEADER, *ROWS[4:]],
    )
    with pytest.warns(wordkin.WordkinWarning, match="Totals.*Notes"):
        assert matches_clean_counts(read_counts(write_file(tmp_path / "a.xlsx", workbook)))


def test_sheets_with_different_text_columns_are_rejected(tmp_path):
    workbook = build_workbook(May=[HEADER, *ROWS[:4]], June=[["Id", "Stars", "Comment"], *ROWS[4:]])
    with pytest.raises(wordkin.WordkinError, match="different text columns"):
        read_counts(write_file(tmp_path / "a.xlsx", workbook))


def test_error_names_sheet_and_row(tmp_path):
    indented_rows = [[None, *row] for row in [HEADER, *ROWS, [6, "five", "a b c"]]]
    workbook = build_workbook(May=[[], [], *indented_rows])
    with pytest.raises(wordkin.WordkinError, match="sheet 'May', row 10"):
        read_counts(write_file(tmp_path / "a.xlsx", workbook), where="Rating>1")


def test_truncated_workbook_is_rejected(tmp_path):
    path = write_file(tmp_path / "a.xlsx", build_workbook(May=ROWS)[:-30])
    with pytest.raises(wordkin.WordkinError, match="not a readable workbook"):
        read_counts(path)


@pytest.mark.parametrize("name", ["a.csv", "a.xls", "download"])
def test_workbook_is_detected_by_content(name, tmp_path):
    assert matches_clean_counts(read_counts(write_file(tmp_path / name, build_workbook(May=[HEADER, *ROWS]))))


@pytest.mark.parametrize("number_format", ["[h]:mm:ss", "[mm]:ss"])
def test_oversized_duration_loses_no_row(number_format, tmp_path):
    workbook = openpyxl.Workbook()
    for row in [HEADER, *ROWS]:
        workbook.active.append(row)
    workbook.active["A3"] = 1e12
    workbook.active["A3"].number_format = number_format
    workbook.save(tmp_path / "a.xlsx")
    assert read_texts(tmp_path / "a.xlsx") == LINES
