"""Detecting the format of each file, from its content if possible and otherwise from its suffix, and reading it.

To support another format, write a function that yields its `Record`s, wrap them with `Table.from_records` (or pass
unnamed rows through `rows_to_records` first), and add a branch to `_read_content` or `_read_text_table`. Archives,
decompression, decoding, the text column and `where` are handled for all formats alike.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import IO, NamedTuple

from wordkin.common import files, limits
from wordkin.common.errors import WordkinError, format_option
from wordkin.compute.process_group import ProcessGroup
from wordkin.corpus.readers import archives, arrow, mail, parquet, plain, unsupported
from wordkin.corpus.readers.cells import detect_id_separator, is_list_literal, starts_with_list_literal
from wordkin.corpus.readers.decoding import (
    UNKNOWN_MIME_TYPE,
    AmbiguousEncodingError,
    DecodedStream,
    NotTextError,
    are_all_utf8,
    decode_stream,
    detect_encoding,
    iter_bounded_lines,
)
from wordkin.corpus.readers.delimited import DELIMITERS, detect_dialect, find_table_delimiter, read_delimited_rows
from wordkin.corpus.readers.directory_tables import add_partition_columns
from wordkin.corpus.readers.html_pages import extract_visible_text, is_html
from wordkin.corpus.readers.json_records import read_json_table
from wordkin.corpus.readers.json_values import is_json
from wordkin.corpus.readers.paths import SourceFile, is_metadata_file
from wordkin.corpus.readers.records import LineChunk, Record, SourceLocation, Table
from wordkin.corpus.readers.sharding import open_shard
from wordkin.corpus.readers.statistics import ReadStatistics
from wordkin.corpus.readers.structured_text import STRUCTURED_FORMATS
from wordkin.corpus.readers.tables import rows_to_records
from wordkin.corpus.tokenization.markup import join_multiline_markup
lazy from wordkin.corpus.readers.databases import read_database_tables
lazy from wordkin.corpus.readers.workbooks import read_html_rows, read_workbook_tables

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".jl", ".jsonlines")
_TSV_SUFFIXES = (".tsv", ".tab")
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# A text file with any of these suffixes is a table. Many programs export TSV or HTML under the name .xls.
_TABLE_SUFFIXES = (".csv", *_TSV_SUFFIXES, *_WORKBOOK_SUFFIXES, ".parquet", ".pq", ".arrow", ".feather")
_HTML_SUFFIXES = (".html", ".htm", ".xhtml")

_SQLITE_MAGIC = b"SQLite format 3\0"
_ZIP_MAGIC = b"PK\3\4"
_OLE_MAGIC = b"\xd0\xcf\x11\xe0"
_ZIPPED_WORKBOOK = re.compile(rb"xl/(?:_rels/)?workbook\.|xl/worksheets/|mimetypeapplication/\S*\.spreadsheet")
_OLE_WORKBOOK = "Workbook\0".encode("utf-16-le")
_HTML_TABLE = re.compile(r"\s*+<(?!\?xml(?s:.*)<Workbook)(?s:.*?)<tr[\s>]", re.I)
_DATASET_STATE = re.compile(rb'\{\s*"_data_files":')  # the state.json of a saved Hugging Face data set
_SIGNATURE_SIZE = 4096  # bytes in which a binary format identifies itself

type Content = Table | LineChunk
type _BinaryReader = Callable[
    [IO[bytes], str, ReadStatistics], Iterable[Table]
]  # receives a seekable file and its name


class _InputFile(NamedTuple):
    stream: BufferedReader
    name: str
    in_directory: bool  # whether it was found in a directory or an archive, rather than named by the user
    is_utf8: bool = False  # whether that has already been detected


def _iter_opened_files(source_files: Iterable[SourceFile]) -> Iterator[_InputFile]:
    for path, in_directory in source_files:
        with files.open_input(path) as stream:
            yield _InputFile(stream, files.get_display_name(path), in_directory)


def _detect_small_utf8_files(input_files: Iterable[_InputFile]) -> Iterator[_InputFile]:
    """Yield the same files, with one call of chardet for each `SNIFF_SIZE` bytes of consecutive small ones."""
    batch: list[tuple[_InputFile, bytes]] = []
    batch_size = 0

    def flush_batch() -> Iterator[_InputFile]:
        is_utf8 = len(batch) > 1 and are_all_utf8([content for _, content in batch])
        for file, content in batch:
            stream: BufferedReader = BufferedReader(BytesIO(content), len(content) + 1)
            yield _InputFile(stream, file.name, file.in_directory, is_utf8)
        batch.clear()

    for file in input_files:
        head = file.stream.peek()
        is_small = len(head) < files.SNIFF_SIZE
        batch_size += len(head) + 1
        if batch_size > files.SNIFF_SIZE:
            yield from flush_batch()
            batch_size = len(head) + 1
        if is_small:
            batch.append((file, head))
        else:
            yield file
    yield from flush_batch()


def _is_workbook(head: bytes, suffix: str) -> bool:
    if head.startswith(_ZIP_MAGIC):
        return suffix in _WORKBOOK_SUFFIXES or (suffix != ".zip" and bool(_ZIPPED_WORKBOOK.search(head)))
    return head.startswith(_OLE_MAGIC) and (suffix in _TABLE_SUFFIXES or (suffix != ".doc" and _OLE_WORKBOOK in head))


def _find_binary_reader(head: bytes, suffix: str) -> _BinaryReader | None:
    if head.startswith(parquet.MAGIC) or (head.startswith(b"PAR1") and suffix in _TABLE_SUFFIXES):
        return lambda file, name, _: [parquet.read_parquet_table(file, name)]
    if arrow.is_arrow(head):
        return lambda file, name, _: [arrow.read_arrow_table(file, name)]
    if head.startswith(_SQLITE_MAGIC):
        return read_database_tables
    return read_workbook_tables if _is_workbook(head, suffix) else None


class ContentReader:
    """Reads the files of one source in order, as tables and chunks of plain text.

    Args:
        statistics: The configuration and the counters of this pass over the source.
        process_group: The ranks that open these same files, and thus split plain text among themselves.
    """

    def __init__(self, statistics: ReadStatistics, process_group: ProcessGroup) -> None:
        self._statistics = statistics
        self._config = statistics.config
        self._process_group = process_group
        self._uses_word_tokenizer = self._config.tokenizer == "words" and not self._config.ids

    def iter_contents(self, source_files: Iterable[SourceFile]) -> Iterator[Content]:
        """Yield the contents of each file. The records of a table are readable only until the iterator advances."""
        return self._read_files(_iter_opened_files(source_files), archive_depth=0)

    def _read_files(self, input_files: Iterable[_InputFile], archive_depth: int) -> Iterator[Content]:
        """Read each file. `archive_depth` is the number of archives that enclose them."""
        for file in _detect_small_utf8_files(input_files):
            head = file.stream.peek()
            suffix = files.get_suffix(file.name)
            if file.in_directory and is_metadata_file(file.name):
                self._statistics.skip_file(file.name, "as metadata")
            elif file.in_directory and _DATASET_STATE.match(head):
                continue
            elif archives.is_archive(head, suffix):
                yield from self._read_archive(file, archive_depth)
            else:
                yield from self._read_or_skip(file, head, suffix)

    def _read_archive(self, file: _InputFile, archive_depth: int) -> Iterator[Content]:
        if archive_depth == limits.MAX_ARCHIVE_DEPTH:
            raise WordkinError(
                f"{file.name} is nested in {archive_depth} archives, which is the limit. Extract the outer archives."
            )
        members = archives.iter_archive_members(file.stream, file.name)
        return self._read_files((_InputFile(stream, name, True) for name, stream in members), archive_depth + 1)

    def _read_or_skip(self, file: _InputFile, head: bytes, suffix: str) -> Iterator[Content]:
        try:
            for content in self._read_content(file, head, suffix):
                yield self._annotate_table(content, file.in_directory) if isinstance(content, Table) else content
        except unsupported.UnsupportedFormatError as error:
            if not file.in_directory:
                raise
            self._statistics.skip_file(file.name, error.cause)

    def _annotate_table(self, table: Table, in_directory: bool) -> Table:
        if self._config.field or not self._config.ids:  # otherwise a row is a sequence, and has no other columns
            table = add_partition_columns(table)
        table.is_optional = table.is_optional or (in_directory and not self._config.field)
        table.in_directory = in_directory
        return table

    def _read_content(self, file: _InputFile, head: bytes, suffix: str) -> Iterator[Content]:
        name = file.name
        if not file.is_utf8 and (read_tables := _find_binary_reader(head, suffix)):
            with files.open_seekable(file.stream, name) as seekable_file:
                yield from read_tables(seekable_file, name, self._statistics)
            return
        unsupported.BINARY_FORMATS.reject(head[:_SIGNATURE_SIZE].decode("latin-1"), suffix, name)
        if mail.is_mail(head, suffix):  # each part of a message has its own encoding
            location = SourceLocation(name)
            yield self._build_prose_table(location, mail.iter_mail_records(file.stream, location), "mail")
            return
        encoding = self._resolve_encoding(file, head)
        text = decode_stream(file.stream, name, encoding)
        if table := self._read_text_table(text, file, suffix):
            yield table
        elif file.in_directory and self._uses_word_tokenizer and plain.is_mostly_numbers(text.head):
            cause = f"as numbers rather than words, which {format_option('tokenizer', 'whitespace')} would read"
            self._statistics.skip_file(name, cause)
        else:
            is_distributed = self._process_group.size > 1
            can_shard = is_distributed and encoding == "utf-8" and files.is_uncompressed_file(Path(name), head)
            yield from self._read_plain_text(text, name, suffix, can_shard)

    def _resolve_encoding(self, file: _InputFile, head: bytes) -> str:
        """Return the configured or detected encoding. Raise `NotTextError` for a binary file, even if one is set."""
        encoding = self._config.encoding
        if file.is_utf8:
            encoding = encoding or "utf-8"
        elif not encoding:
            encoding = detect_encoding(head, file.name)
        else:
            try:
                with suppress(AmbiguousEncodingError):
                    detect_encoding(head, file.name)
            except NotTextError as error:
                # UTF-16 and UTF-32 may look binary if they have no byte order mark.
                may_be_wide_text = error.mime_type == UNKNOWN_MIME_TYPE and len("aa".encode(encoding)) >= 4
                if file.in_directory or not may_be_wide_text:
                    raise
        if not encoding.startswith("utf-8"):
            self._statistics.log_once(encoding, f"{file.name}: read as {encoding}.")
        return encoding

    def _build_prose_table(self, location: SourceLocation, records: Iterable[Record], description: str) -> Table:
        """Return the table of a format whose reader puts the prose in the column "text"."""
        self._statistics.log_once(description, f"{location.name}: read as {description}.")
        return Table(location, records, schema_key=description, fields=self._config.field or ("text",))

    def _read_text_table(self, text: DecodedStream, file: _InputFile, suffix: str) -> Table | None:
        """Return the records of a text file, or None if it is plain text or an HTML page."""
        config = self._config
        head = text.head
        location = SourceLocation(file.name)
        unsupported.TEXT_FORMATS.reject(head, suffix, file.name)
        if suffix in _TABLE_SUFFIXES and _HTML_TABLE.match(head):
            rows = read_html_rows(text.file, file.name)
            return Table.from_records(location, rows_to_records(rows, location, self._statistics))

        has_several_lines = head.find("\n", 0, -1) >= 0  # skipping the checks speeds up directories of short texts
        may_have_structure = not config.ids and (has_several_lines or suffix == ".ipynb")
        if may_have_structure and (table := self._read_by_structure(text, location, suffix)):
            return table
        if suffix in _JSON_SUFFIXES or is_json(head) or (config.ids and starts_with_list_literal(head)):
            return read_json_table(text, file.name, config.ids)
        if suffix != ".txt" and not config.ids and suffix not in _HTML_SUFFIXES and not is_html(head):
            unsupported.OVERRIDABLE_FORMATS.reject(head, suffix, file.name)
        if config.ids and is_list_literal(head.partition("\n")[0]):  # each line is one cell, such as "(1, 2)"
            return self._read_delimited(text, location, ["\t"])
        if suffix in _TABLE_SUFFIXES:
            is_tsv = suffix in _TSV_SUFFIXES and "\t" in head
            return self._read_delimited(text, location, ["\t"] if is_tsv else DELIMITERS)
        if config.ids and (separator := detect_id_separator(head.split("\n"), config)):
            self._statistics.log_once(
                "rows",
                f"{file.name}: read as CSV because its lines contain {separator!r}. "
                f"Pass {format_option('tokenizer', 'whitespace')} to split them at whitespace.",
            )
            return self._read_delimited(text, location, DELIMITERS)
        if config.field or (config.where and suffix != ".txt"):
            # Only the options suggest a table, so this may be a note next to the actual tables.
            table = self._read_delimited(text, location, DELIMITERS)
            table.is_optional = file.in_directory
            return table
        return None

    def _read_by_structure(self, text: DecodedStream, location: SourceLocation, suffix: str) -> Table | None:
        """Return the records of structured text or of a table under another name, or None for any other text."""
        has_table_suffix = suffix in _TABLE_SUFFIXES
        delimiter = None if has_table_suffix or is_json(text.head) else find_table_delimiter(text.head)
        for description, matches, iter_cells, overrides_table in STRUCTURED_FORMATS:
            if (overrides_table or not (delimiter or has_table_suffix)) and matches(text.head, suffix):
                numbered_cells = iter_cells(iter_bounded_lines(text.file, location.name))
                records = (Record(location, line_number, cells) for line_number, cells in numbered_cells)
                return self._build_prose_table(location, records, description)
        return self._read_delimited(text, location, [delimiter]) if delimiter else None

    def _read_delimited(self, text: DecodedStream, location: SourceLocation, delimiters: Sequence[str]) -> Table:
        dialect = detect_dialect(text.head, delimiters)
        rows = read_delimited_rows(text.file, location, dialect)
        return Table.from_records(location, rows_to_records(rows, location, self._statistics, dialect))

    def _read_plain_text(self, text: DecodedStream, name: str, suffix: str, can_shard: bool) -> Iterator[LineChunk]:
        self._statistics.check_no_where(name)
        if suffix in _HTML_SUFFIXES or is_html(text.head):
            markup_chunks = plain.iter_text_chunks(text.file, name, self._statistics)
            yield from self._build_line_chunks([extract_visible_text(markup_chunks, name)], name)
        elif can_shard and (shard := open_shard(Path(name), self._process_group)):
            with shard:
                shard_name = f"rank {self._process_group.rank}'s shard of {name}"
                shard_text = decode_stream(shard, name, "utf-8")
                chunks = plain.iter_text_chunks(shard_text.file, shard_name, self._statistics)
                yield from self._build_line_chunks(chunks, name, is_sharded=True)
        else:
            chunks = plain.iter_text_chunks(text.file, name, self._statistics)
            yield from self._build_line_chunks(chunks, name)

    def _build_line_chunks(self, chunks: Iterable[str], name: str, is_sharded: bool = False) -> Iterator[LineChunk]:
        """Rewrite the line breaks according to the `boundary` option, so that each line is one document."""
        if self._uses_word_tokenizer:
            chunks = map(join_multiline_markup, chunks)
        if self._config.boundary == "paragraph":
            chunks = plain.unwrap_paragraphs(chunks)
        elif self._config.boundary == "file":
            chunks = plain.join_lines(chunks)
        return (LineChunk(name, chunk, is_sharded) for chunk in chunks)
