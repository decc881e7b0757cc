"""Reading the tables and views of an SQLite database, without modifying it."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import IO

from wordkin.common import files
from wordkin.common.errors import translate_errors
from wordkin.corpus.readers.decoding import clear_binary_values
from wordkin.corpus.readers.records import Record, SourceLocation, Table
from wordkin.corpus.readers.sheets import Sheet, has_text_columns, sample_sheets, select_sheet_tables
from wordkin.corpus.readers.statistics import ReadStatistics

_LIST_TABLES = r"""
    SELECT name, list.type FROM sqlite_schema JOIN pragma_table_list AS list USING (name)
    WHERE list.type != 'shadow' AND name NOT LIKE 'sqlite\_%' ESCAPE '\' AND sqlite_schema.type != 'trigger'
    ORDER BY sqlite_schema.rowid
"""


def _deny_recursion(action: int, *_: str | None) -> int:
    """Reject a recursive view, which may never terminate."""
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_RECURSIVE else sqlite3.SQLITE_OK


def _connect_read_only(path: Path) -> sqlite3.Connection:
    # "mode=ro" creates files beside a database in WAL mode, and "immutable" ignores the rows in an existing log.
    has_log = any(os.path.exists(f"{path}{suffix}") for suffix in ("-wal", "-journal"))
    uri = f"{path.as_uri()}?{'mode=ro' if has_log else 'immutable=1'}"
    connection = sqlite3.connect(uri, uri=True, check_same_thread=False)
    connection.text_factory = lambda data: data.decode(errors="surrogateescape")
    connection.set_authorizer(_deny_recursion)
    return connection


def _iter_records(connection: sqlite3.Connection, location: SourceLocation) -> Iterator[Record]:
    quoted_name = location.sheet.replace('"', '""')
    with translate_errors((sqlite3.Error,), f"{location.name} is not readable", "Export it as CSV."):
        cursor = connection.execute(f'SELECT * FROM "{quoted_name}"')
        column_names = [description[0] for description in cursor.description]
        for row_number, row in enumerate(cursor, 1):
            cells = clear_binary_values(list(row)) if bytes in map(type, row) else row
            yield Record(location, row_number, dict(zip(column_names, cells, strict=True)))


def _select_tables(connection: sqlite3.Connection, name: str, statistics: ReadStatistics) -> Iterator[Table]:
    with translate_errors((sqlite3.Error,), f"{name} is not a readable SQLite database", "Copy it again."):
        types_by_table = dict(connection.execute(_LIST_TABLES))

    def sample_tables(table_names: list[str]) -> list[Sheet]:
        locations = [SourceLocation(name, "row", table_name, "table") for table_name in table_names]
        return sample_sheets((location, _iter_records(connection, location)) for location in locations)

    fields = statistics.config.field
    for table_name in types_by_table:
        prefix = f"{table_name}."
        if fields and all(field.startswith(prefix) for field in fields):
            column_names = tuple(field.removeprefix(prefix) for field in fields)
            return select_sheet_tables(sample_tables([table_name]), name, statistics, column_names)

    # Views and full-text indexes repeat the rows of the tables, so they are read only if no table has the text.
    sheets = sample_tables([table_name for table_name, kind in types_by_table.items() if kind == "table"])
    if not has_text_columns(sheets, fields, statistics.config.ids):
        sheets += sample_tables([table_name for table_name, kind in types_by_table.items() if kind != "table"])
    return select_sheet_tables(sheets, name, statistics, fields)


def read_database_tables(file: IO[bytes], name: str, statistics: ReadStatistics) -> Iterator[Table]:
    """Yield the tables of a database like the sheets of a workbook. The field "table.column" selects one of them."""
    with ExitStack() as stack:
        path = Path(name).resolve()
        if not files.is_uncompressed_file(path, file.read(files.SNIFF_SIZE)):  # SQLite opens only paths
            path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "copy.sqlite"
            file.seek(0)
            with path.open("wb") as copy:
                shutil.copyfileobj(file, copy)
        connection = stack.enter_context(closing(_connect_read_only(path)))
        yield from _select_tables(connection, name, statistics)
