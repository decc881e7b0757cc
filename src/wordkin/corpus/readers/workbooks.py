"""Reading Excel and OpenDocument workbooks."""

import json
import os
import re
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

lazy import lxml.html

from wordkin.common import limits
from wordkin.common.errors import WordkinError
from wordkin.corpus.readers.records import MalformedRecord, Record, Row, SourceLocation, Table
from wordkin.corpus.readers.sheets import sample_sheets, select_sheet_tables
from wordkin.corpus.readers.statistics import ReadStatistics
from wordkin.corpus.readers.tables import rows_to_records

_WORKER_PATH = Path(__file__).with_name("workbook_worker.py")
_OUT_OF_MEMORY = re.compile("memory allocation|MemoryError|limit exceeded")  # from Rust, Python and Calamine
_MAX_CAUSE_LENGTH = 200  # characters of the worker's error output that are quoted
_UNREADABLE_ROW = MalformedRecord("a cell is formatted as a duration, but is too large for one")


def read_workbook_tables(file: IO[bytes], name: str, statistics: ReadStatistics) -> Iterator[Table]:
    """Yield a table for each visible sheet that has records."""
    sheets = sample_sheets(_iter_sheet_records(file, name, statistics))
    return select_sheet_tables(sheets, name, statistics, statistics.config.field)


def read_html_rows(file: IO[str], name: str) -> Iterator[Row]:
    """Yield the rows of an HTML table, which many web applications export under the name of a workbook."""
    markup = file.read(limits.MAX_RECORD_LENGTH + 1)
    if len(markup) > limits.MAX_RECORD_LENGTH:
        raise limits.make_record_length_error(name)
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    root = lxml.html.document_fromstring(markup.encode(errors="replace"), parser)
    for element in root.iter("br", "p", "div", "li"):
        element.tail = f"\n{element.tail or ''}"
    for row in root.iter("tr"):
        yield Row(row.sourceline, [cell.text_content().strip() for cell in row.iterchildren("td", "th")])


def _run_worker(file: IO[bytes], name: str) -> list[bytes]:
    """Parse the workbook in a memory-limited subprocess, and return one JSON line per visible sheet."""
    file_size = file.seek(0, os.SEEK_END)
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(file) as archive:  # an .xls file is not a zip
        declared_size = sum(member.file_size for member in archive.infolist())
        limits.check_decompressed_size(declared_size, file_size, name)
    file.seek(0)
    memory_limit = limits.get_decompressed_size_limit(file_size)
    command = [sys.executable, "-P", str(_WORKER_PATH), str(memory_limit)]
    result = subprocess.run(command, input=file.read(), capture_output=True)
    if result.returncode == 0:
        return result.stdout.splitlines()
    error_output = result.stderr.decode(errors="replace").strip()
    if _OUT_OF_MEMORY.search(error_output):
        hint = "Delete any cells that are far from the table, or save it as CSV."
        raise limits.make_decompressed_size_error(file_size, name, hint)
    cause = error_output.rpartition("\n")[2][:_MAX_CAUSE_LENGTH]
    raise WordkinError(f"{name} is not a readable workbook ({cause}). Save it again as .xlsx or CSV.")


def _iter_sheet_records(
    file: IO[bytes], name: str, statistics: ReadStatistics
) -> Iterator[tuple[SourceLocation, Iterator[Record]]]:
    for line in _run_worker(file, name):
        sheet_name, numbered_cells = json.loads(line)
        location = SourceLocation(name, "row", sheet_name)
        rows = (Row(row_number, cells or _UNREADABLE_ROW) for row_number, cells in numbered_cells)
        yield location, rows_to_records(rows, location, statistics)
