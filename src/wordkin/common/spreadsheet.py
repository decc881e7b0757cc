"""CSV output that is safe to open in a spreadsheet application."""

import csv
import numbers
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from wordkin.common import files
from wordkin.common.outputs import FileType

# Text that a spreadsheet would evaluate as a formula, or that starts with the escape character itself.
_NEEDS_ESCAPE_PATTERN = re.compile(r"\s*[=+\-@]|[\t\r']")


def make_csv_file_type(name: str, first_columns: Sequence[str]) -> FileType:
    """Return the type of the files that `write_csv` writes with a header that starts with `first_columns`."""
    header_prefix = ",".join(f'"{column}"' for column in first_columns).encode("utf-8-sig")
    return FileType(name, lambda head, path: head.startswith(header_prefix))


def _escape_formula(cell: object) -> object:
    """Prefix text such as "=1+1" with an apostrophe, so that a spreadsheet does not evaluate it."""
    if cell is None or isinstance(cell, numbers.Number):
        return cell
    text = str(cell)
    return f"'{text}" if _NEEDS_ESCAPE_PATTERN.match(text) else text


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Stream `rows` to a CSV file, atomically. It starts with a byte order mark, which Excel needs to detect UTF-8."""
    with (
        files.write_atomically(path) as temp_path,
        temp_path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_escape_formula, header))
        writer.writerows(map(_escape_formula, row) for row in rows)
