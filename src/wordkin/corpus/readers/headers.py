"""Heuristics that locate the titles, the header and the first record among the first rows of a table."""

import itertools
import re
import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wordkin.common.errors import WordkinError, format_list, format_value
from wordkin.common.options import CorpusConfig
from wordkin.corpus.readers.cells import detect_id_separator, is_list_literal, is_numeric, is_prose, is_range_index
from wordkin.corpus.readers.columns import format_id_column_hint, is_common_text_name, normalize_column_name
from wordkin.corpus.readers.records import SourceLocation

_MAX_EXTRA_HEADER_ROWS = 3  # Qualtrics writes two more rows, and pandas one for each level of column names
_MAJORITY_FRACTION = 0.9  # below 1 because a numeric column may hold an "unknown", and a table an irregular row
_MIN_EVIDENCE_ROWS = 3  # a width or a label that fewer rows share may be a coincidence
_MISSING_VALUES = frozenset({"", "-", "?", "n/a", "#n/a", "na", "nan", "none", "null"})
_SURVEY_SUBHEADINGS = frozenset({"Response", "Open-Ended Response"})  # as written by SurveyMonkey
_FIRST_NUMBERED_NAME = re.compile(r"(?P<prefix>\D*)(?P<number>[01])")
_DIGIT = re.compile(r"\d")

type TextRow = Sequence[str]


class TableLayout(NamedTuple):
    """The structure of the first rows of a table."""

    first_full_index: int  # of the first row that spans the width of the table
    has_header: bool  # whether that row is a header
    first_record_index: int


def _count_nonempty(row: TextRow) -> int:
    return sum(map(bool, row))


def _count_title_rows(rows: Iterable[TextRow]) -> int:
    """Return the number of leading rows that have exactly one non-empty cell."""
    return sum(1 for _ in itertools.takewhile(lambda row: _count_nonempty(row) == 1, rows))


# Tables of records


def _get_column_values(rows: Iterable[TextRow], index: int) -> list[str]:
    """Return the cells of one column, without missing values."""
    return [row[index] for row in rows if index < len(row) and row[index].lower() not in _MISSING_VALUES]


def _find_first_full_row(rows: Sequence[TextRow]) -> int:
    """Return the index of the first row that has at least the most common number of non-empty cells.

    Title rows do not count toward that number, however many there are.
    """
    body = rows[_count_title_rows(rows) :]
    has_body = len(body) >= max(1, min(_MIN_EVIDENCE_ROWS, len(rows) - 1))
    width = statistics.mode(map(_count_nonempty, body if has_body else rows))
    is_first_column_used = len(_get_column_values(rows, 0)) > len(rows) / 2

    def is_full(row: TextRow) -> bool:
        has_unnamed_index = is_first_column_used and not row[0]  # as written by pandas and R
        return _count_nonempty(row) + has_unnamed_index >= width

    return next(index for index, row in enumerate(rows) if is_full(row))


def _is_numeric_column(values: Sequence[str]) -> bool:
    """Return whether the values are mostly numbers or dates, below any extra header rows."""
    numeric_flags = [is_numeric(value) for value in values]
    if not any(numeric_flags):
        return False
    header_count = numeric_flags.index(True)
    body_flags = numeric_flags[header_count:]
    if header_count > _MAX_EXTRA_HEADER_ROWS:
        return False
    if header_count and len(body_flags) < max(header_count, 2):
        return False
    return sum(body_flags) >= _MAJORITY_FRACTION * len(body_flags)


def _select_values(row: TextRow, column_indices: Sequence[int]) -> list[str]:
    """Return the cells of `row` in the specified columns, without missing values."""
    return [value for index in column_indices for value in _get_column_values([row], index)]


def _is_record(row: TextRow, numeric_columns: Sequence[int]) -> bool:
    values = _select_values(row, numeric_columns)
    return bool(values) and all(map(is_numeric, values))


def _is_extra_header(row: TextRow, numeric_columns: Sequence[int]) -> bool:
    values = _select_values(row, numeric_columns)
    if len(numeric_columns) == 1:  # a single non-numeric value, such as "five", is more likely an answer
        return any(value.endswith("?") or value.startswith('{"') for value in values)
    return bool(values) and not any(map(is_numeric, values))


def _has_statement(row: TextRow) -> bool:
    return any(is_prose(cell) and not cell.endswith(("?", "？", ":")) for cell in row)


def _is_header_of_text_table(row: TextRow, following_rows: Sequence[TextRow], fields: Sequence[str]) -> bool:
    """Return whether `row` is a header, when no numeric column provides evidence.

    It is a header if it names one of `fields`. Otherwise it is one unless it repeats a label or contains a statement.
    """
    normalized_fields = {normalize_column_name(field) for field in fields}
    if any(normalize_column_name(cell) in normalized_fields for cell in row if not cell.isdigit()):
        return True
    other_rows = [other for other in following_rows if other != row]
    for index, cell in enumerate(row):
        label_counts = Counter(_get_column_values(other_rows, index))
        is_categorical = label_counts.total() >= max(_MIN_EVIDENCE_ROWS, 2 * len(label_counts))
        if cell and is_categorical:
            return cell not in label_counts
    return not _has_statement(row)


def _is_header(
    row: TextRow, following_rows: Sequence[TextRow], numeric_columns: Sequence[int], fields: Sequence[str]
) -> bool:
    nonempty_cells = [cell for cell in row if cell]
    if len(nonempty_cells) > 1 and is_range_index(nonempty_cells):
        return True
    if any(map(is_list_literal, row)):
        return False
    if _select_values(row, numeric_columns):
        return not _is_record(row, numeric_columns)
    has_unnamed_index = 0 in numeric_columns and not row[0]
    return has_unnamed_index or _is_header_of_text_table(row, following_rows, fields)


def _has_subheadings(rows: Sequence[TextRow]) -> bool:
    """Return whether the second row names the parts of the questions in the first, as in a survey export.

    It then lacks an id or a date that every record has, and it names a column that the first row leaves unnamed.
    """
    if len(rows) < _MIN_EVIDENCE_ROWS or any(map(is_numeric, rows[0])):
        return False
    header, subheadings, *records = rows
    name_pairs = list(zip(header, subheadings, strict=False))
    names_unnamed_column = any(subheading and not name for name, subheading in name_pairs[1:])
    if not names_unnamed_column and _SURVEY_SUBHEADINGS.isdisjoint(subheadings):
        return False
    return any(
        sum(bool(_DIGIT.search(value)) for value in _get_column_values(records, index)) == len(records)
        for index, (name, subheading) in enumerate(name_pairs)
        if name and not subheading
    )


def detect_layout(rows: Sequence[TextRow], fields: Sequence[str]) -> TableLayout:
    """Detect the layout of a table.

    Args:
        rows: The first non-empty rows, with whitespace stripped from each cell.
        fields: The column names that the user specified, which identify a header.
    """
    title_count = _count_title_rows(rows)
    if _has_subheadings(rows[title_count:]):
        return TableLayout(title_count, has_header=True, first_record_index=title_count + 2)
    first_full_index = _find_first_full_row(rows)
    first_full_row = rows[first_full_index]
    following_rows = rows[first_full_index + 1 :]
    value_rows = [row for row in following_rows if row != first_full_row]
    numeric_columns = [
        index for index in range(len(first_full_row)) if _is_numeric_column(_get_column_values(value_rows, index))
    ]

    has_header = _is_header(first_full_row, following_rows, numeric_columns, fields)
    first_record_index = first_full_index
    if has_header:
        first_record_index += 1
        for row in following_rows[:_MAX_EXTRA_HEADER_ROWS]:
            if not _is_extra_header(row, numeric_columns):
                break
            first_record_index += 1
    else:
        # Records with empty cells may precede the first full row.
        while first_record_index > 0 and _is_record(rows[first_record_index - 1], numeric_columns):
            first_record_index -= 1
    return TableLayout(first_full_index, has_header, first_record_index)


def is_table(rows: Sequence[TextRow], needs_header: bool) -> bool:
    """Return whether the first rows of a file are evidently a table, although its name does not say so.

    Nearly all have one width, and either a header with a common text name, or columns of both numbers and prose.
    """
    regular_rows = [row for row in rows if len(row) == len(rows[0]) > 1]
    if len(regular_rows) < max(_MIN_EVIDENCE_ROWS, _MAJORITY_FRACTION * len(rows)):
        return False
    header, *records = regular_rows
    has_header = not _has_statement(header) and not any(map(is_numeric, header))
    if has_header and any(map(is_common_text_name, header)):
        return True
    columns = [_get_column_values(records, index) for index in range(len(header))]
    has_prose = any(sum(map(is_prose, column)) > len(column) / 2 for column in columns)
    return (has_header or not needs_header) and has_prose and any(map(_is_numeric_column, columns))


def is_split_text_column(rows: Sequence[TextRow], may_be_punctuation: bool) -> bool:
    """Return whether the rows are a single unquoted text column that was split at its own punctuation.

    The evidence is one cell in the first row, no numeric column, and rows of varying lengths below it. If the delimiter
    `may_be_punctuation`, the rows may also have one length, unless they start with a header.
    """
    if len(rows[0]) > 1:
        return False
    body = list(itertools.dropwhile(lambda row: len(row) == 1, rows))
    length_counts = Counter(map(len, body))
    has_uniform_length = len(body) > 1 and max(length_counts.values()) >= _MAJORITY_FRACTION * len(body)
    split_rows = [row for row in body[1:] if len(row) > 1]
    column_count = max(length_counts, default=0)
    has_numeric_column = any(_is_numeric_column(_get_column_values(split_rows, index)) for index in range(column_count))
    is_ragged_or_prose = not has_uniform_length or (may_be_punctuation and _has_statement(body[0]))
    return is_ragged_or_prose and not has_numeric_column


# Tables with one sequence of ids in each row


def is_single_column(rows: Iterable[TextRow]) -> bool:
    return all(len(row) == 1 for row in rows)


def _has_digit(cells: Iterable[str]) -> bool:
    return any(map(_DIGIT.search, cells))


def _is_numbered_header(row: TextRow) -> bool:
    """Return whether the cells only enumerate the columns, as in "item1, item2" or pandas' "0, 1"."""
    if len(row) <= 1 or row[0] == "1":  # "1, 2, 3" is more likely a sequence of ids
        return False
    match = _FIRST_NUMBERED_NAME.fullmatch(row[0])
    if not match:
        return False
    return all(name == f"{match['prefix']}{number}" for number, name in enumerate(row, int(match["number"])))


def _is_named_header(row: TextRow, following_rows: Sequence[TextRow]) -> bool:
    """Return whether `row` shares no id with the other rows, although they share ids or, unlike it, have digits."""
    row_counts = Counter(cell for other in following_rows for cell in set(other) if cell)
    if len(following_rows) < _MIN_EVIDENCE_ROWS or any(cell in row_counts or cell.isdigit() for cell in row):
        return False
    min_row_count = _MAJORITY_FRACTION * len(following_rows)
    overlapping_row_count = sum(any(row_counts[cell] > 1 for cell in other) for other in following_rows)
    if overlapping_row_count >= min_row_count:
        return True
    return sum(map(_has_digit, following_rows)) >= min_row_count and not _has_digit(row)


def _starts_with_title(rows: Sequence[TextRow], config: CorpusConfig) -> bool:
    """Return whether the first row is a single cell that has a word without digits, and none of its ids recurs."""
    if len(rows) <= _MIN_EVIDENCE_ROWS:
        return False
    title, *other_cells = filter(None, rows[0])
    if other_cells or all(map(_DIGIT.search, title.split())):
        return False
    if is_single_column(rows):
        separator = detect_id_separator((cell for (cell,) in rows), config)
        rows = [cell.split(separator) for (cell,) in rows]
    first_ids, *other_id_sets = ({cell.strip() for cell in row} - {""} for row in rows)
    return all(first_ids.isdisjoint(ids) for ids in other_id_sets)


def find_sequence_header(
    rows_by_line: dict[int, list[str]], location: SourceLocation, config: CorpusConfig
) -> int | None:
    """Return the line number of a header that only enumerates the columns, or None if there is no header.

    Args:
        rows_by_line: The first non-empty rows by line number, with whitespace stripped from each cell.
        location: The file or sheet, for error messages.
        config: The corpus options.

    Raises:
        WordkinError: If the columns have other names, since they may then hold anything, such as customers and dates.
            Also if the first row looks like a title and no header follows it.
    """
    line_numbers = list(rows_by_line)
    rows = list(rows_by_line.values())
    header_index = _count_title_rows(rows)
    if header_index < len(rows):
        candidate, *following_rows = rows[header_index:]
        if all(len(row) <= len(candidate) for row in following_rows):
            if _is_numbered_header(candidate if candidate[0] else candidate[1:]):
                return line_numbers[header_index]
            if _is_named_header(candidate, following_rows):
                raise WordkinError(
                    f"{location.format_position(line_numbers[header_index])} looks like the names of columns: "
                    f"{format_list(candidate, 6)}. {format_id_column_hint()}"
                )
    if _starts_with_title(rows, config):
        raise WordkinError(
            f"{location.format_position(line_numbers[0])} looks like a title or a column name: "
            f"{format_value(''.join(rows[0]))}. Delete that row or, if it does contain ids, move it further down."
        )
    return None
