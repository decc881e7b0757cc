"""The data types that readers produce: rows, records, tables, chunks of lines, and documents."""

import itertools
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

SCHEMA_SAMPLE_SIZE = 1000  # records from which the text column is inferred
_MAX_SAMPLE_LENGTH = 16_000_000  # characters, so that a table of entire books is not held in memory

type Cells = Mapping[Any, Any]  # the values of one record, by column name


class SourceLocation(NamedTuple):
    """The file or sheet that records or lines come from, for use in messages."""

    file: str  # for an archive member, "archive.zip/member"
    unit: str = "line"  # what positions count: "line", "row" or "item"
    sheet: str = ""
    sheet_noun: str = "sheet"  # "table" in a database

    @property
    def name(self) -> str:
        return f"{self.file}, {self.sheet_noun} {self.sheet!r}" if self.sheet else self.file

    def format_position(self, position: int) -> str:
        """Return a description such as "reviews.csv, line 12"."""
        return f"{self.name}, {self.unit} {position:,}"


@dataclass(frozen=True)
class MalformedRecord:
    """A placeholder for the cells of a record that cannot be parsed."""

    cause: str


class Row(NamedTuple):
    """A table row whose columns have not been named yet."""

    line_number: int
    cells: Sequence[Any] | MalformedRecord


class Record(NamedTuple):
    """A table row with named columns, or a JSON object."""

    location: SourceLocation
    position: int  # the one-based number of its line, row or item
    cells: Cells | MalformedRecord

    def format_position(self) -> str:
        return self.location.format_position(self.position)


@dataclass
class Table:
    """The records of a file, a sheet or an in-memory container.

    Attributes:
        location: The file or sheet that holds the table.
        records: The records, which can be iterated once. Only a sample if `read_columns` is set.
        schema_key: Consecutive tables with equal keys are concatenated before their text column is inferred.
        is_optional: Whether a missing text column skips the table with a warning instead of raising an error.
        fields: The text columns, if the format has already selected them, as a workbook does for all of its sheets.
        read_columns: For a columnar format, a function that reads all records with only the specified columns.
        in_directory: Whether its file was found in a directory or an archive, rather than named by the user.
    """

    location: SourceLocation
    records: Iterable[Record]
    schema_key: Hashable
    is_optional: bool = False
    fields: tuple[str, ...] = ()
    read_columns: Callable[[Collection[Any]], Iterable[Record]] | None = None
    in_directory: bool = False

    @classmethod
    def from_records(cls, location: SourceLocation, records: Iterable[Record], is_optional: bool = False) -> Self:
        """Build a table whose schema key is the column names of its first record."""
        remaining = iter(records)
        first = next(remaining, None)
        if first is None:
            return cls(location, remaining, (), is_optional)
        column_names = () if isinstance(first.cells, MalformedRecord) else tuple(first.cells)
        return cls(location, itertools.chain([first], remaining), column_names, is_optional)


class LineChunk(NamedTuple):
    """A chunk of plain text with a newline after each document. A very long document spans several chunks."""

    file: str
    text: str
    is_sharded: bool = False  # whether it comes from a byte range that only this rank reads


class Document(NamedTuple):
    """One text or token list, with the record that it comes from."""

    text: str | list[str]
    file: str
    number: int  # the zero-based index of its record, item or line in the source, counting skipped ones
    cells: Cells  # empty for plain text


def sample_records(records: Iterable[Record]) -> tuple[list[Cells], Iterator[Record]]:
    """Return the cells of the first well-formed records, and an iterator over all records from the start."""
    remaining = iter(records)
    consumed: list[Record] = []
    sample: list[Cells] = []
    sample_length = 0
    for record in itertools.islice(remaining, SCHEMA_SAMPLE_SIZE):
        consumed.append(record)
        if not isinstance(record.cells, MalformedRecord):
            sample.append(record.cells)
            sample_length += sum(len(cell) for cell in record.cells.values() if isinstance(cell, str))
        if sample_length > _MAX_SAMPLE_LENGTH:
            break
    return sample, itertools.chain(consumed, remaining)
