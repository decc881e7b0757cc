"""A standalone script that reads a workbook from standard input and writes one JSON line per visible sheet.

Calamine stores a sheet as a dense rectangle with a copy of each shared string, and aborts its process when memory runs
out. None of the four workbook formats declares in advance how much memory that takes. Calamine therefore runs in this
subprocess, whose only argument is the memory limit in bytes.
"""

import io
import json
import re
import sys
from contextlib import suppress
from typing import Any
lazy import resource  # unavailable on Windows
lazy import zipfile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

_BASELINE_MEMORY = 50_000_000  # bytes for Python and Calamine themselves
_ELAPSED_TIME_UNIT = re.compile(rb"\[(h+|m+|s+)\]", re.I)  # the brackets distinguish a duration from a time of day


def _limit_memory(max_data_size: int) -> None:
    limit = max_data_size + _BASELINE_MEMORY
    with suppress(ImportError, ValueError, OSError):  # Windows has no such limit, and a lower one may already apply
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))


def _read_rows(workbook: CalamineWorkbook, sheet_name: str) -> list[list[Any] | None]:
    """Return each row, or None for one with a duration that is too large for Python's `timedelta`."""
    sheet = workbook.get_sheet_by_name(sheet_name, load_merged_cells=False)
    rows: list[list[Any] | None] = []
    remaining_rows = sheet.iter_rows() if sheet.start else iter(())
    while True:
        try:
            for row in remaining_rows:
                rows.append(row if row.count("") < len(row) else [])
            return rows
        except OverflowError:
            rows.append(None)


def _open_without_durations(data: bytes) -> CalamineWorkbook:
    """Open an .xlsx file with its durations formatted as times, which Calamine returns as numbers on overflow."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(copy, "w") as target:
        for member in source.infolist():
            content = source.read(member)
            if member.filename == "xl/styles.xml":
                content = _ELAPSED_TIME_UNIT.sub(rb"\1", content)
                content = content.replace(b'numFmtId="46"', b'numFmtId="21"')  # the built-in duration and time
            target.writestr(member, content)
    copy.seek(0)
    return CalamineWorkbook.from_filelike(copy)


def _serialize_sheet(workbook: CalamineWorkbook, sheet_name: str, data: bytes) -> bytes:
    """Return the JSON `[sheet_name, [[row_number, cells], ...]]` for the non-empty rows of a sheet."""
    rows = _read_rows(workbook, sheet_name)
    if None in rows and zipfile.is_zipfile(io.BytesIO(data)):
        fallback_rows = _read_rows(_open_without_durations(data), sheet_name)
        rows = [row or fallback_row for row, fallback_row in zip(rows, fallback_rows, strict=True)]
    nonempty_rows = [(row_number, cells) for row_number, cells in enumerate(rows, 1) if cells != []]
    return json.dumps([sheet_name, nonempty_rows], default=str, ensure_ascii=False).encode()


def main() -> int:
    _limit_memory(int(sys.argv[1]))
    lines = []  # buffered until the end, so that the limit applies to the total of all sheets
    try:
        data = sys.stdin.buffer.read()
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for metadata in workbook.sheets_metadata:
            if metadata.visible == SheetVisibleEnum.Visible and metadata.typ == SheetTypeEnum.WorkSheet:
                lines.append(_serialize_sheet(workbook, metadata.name, data))
    except CalamineError as error:
        print(error, file=sys.stderr)
        return 1
    for line in lines:
        sys.stdout.buffer.writelines([line, b"\n"])
    return 0


if __name__ == "__main__":
    sys.exit(main())
