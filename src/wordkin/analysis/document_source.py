"""The input of search and themes: a corpus that is streamed as one document for each record."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from wordkin.analysis.result_table import TableLayout, make_unique_name, write_result_table
from wordkin.analysis.text_store import SpooledDocumentStore
from wordkin.analysis.text_utils import join_tokens
from wordkin.common import files, outputs
from wordkin.common.errors import WordkinError, format_option
from wordkin.common.files import PathLike
from wordkin.common.options import CorpusConfig, SourceOptions
from wordkin.common.progress import log_info
from wordkin.common.spreadsheet import make_csv_file_type
from wordkin.common.validation import apply_overrides, is_missing, validate_options
from wordkin.corpus.readers.paths import Source, describe_source, exclude_output, get_source_paths, resolve_source
from wordkin.corpus.readers.reader import SourceReader
from wordkin.corpus.readers.records import Cells, Document


def _flatten_cells(cells: Cells, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield the name and value of each column. A nested column has a dotted name, and a missing value is None."""
    for key, value in cells.items():
        if isinstance(value, str | int):  # the common case, for which the other checks would be slow
            yield f"{prefix}{key}", value
        elif isinstance(value, Mapping):
            yield from _flatten_cells(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", None if is_missing(value) else value


def add_file_cell(document: Document, file_names: Sequence[str]) -> Document:
    """Return `document` with its file as the first cell, unless that is the only one of the source's `file_names`."""
    if not file_names or file_names == [document.file]:
        return document
    return document._replace(cells={make_unique_name("file", document.cells): document.file, **document.cells})


def check_table_output(path: Path, layout: TableLayout, inputs: Iterable[PathLike], force: bool) -> None:
    """Raise a `WordkinError` unless a result table may be written to `path`."""
    if path.suffix.lower() != ".csv":
        raise WordkinError(f"Cannot write a table to {path}. Use a file name that ends in .csv.")
    outputs.check_output(path, make_csv_file_type(layout.description, layout.fixed_columns), inputs, force)


class DocumentSource:
    """A corpus that can be iterated once, and the optional table of its results.

    The options and the output path are validated on construction, before anything is read.

    Args:
        corpus: Paths, a table, or an iterable of texts or records.
        settings: The user's options for reading the corpus.
        layout: The kind of table that `write_results` writes.
        output: The path of that table, or None to write none.
        force: Whether `output` may replace an input or a file of another type.
    """

    def __init__(
        self,
        corpus: Source,
        settings: SourceOptions,
        layout: TableLayout,
        output: PathLike | None = None,
        force: bool = False,
    ) -> None:
        user_options = validate_options(settings, SourceOptions)
        self._reader = SourceReader(apply_overrides(CorpusConfig(), user_options))
        self._source = resolve_source(corpus)
        self._layout = layout
        self.output_path = None if output is None else files.expand_path(output)
        if self.output_path:
            self._prepare_output(self.output_path, force)
        self.paths = get_source_paths(self._source)
        self.file_names = [files.get_display_name(path) for path in self.paths]
        self.name = describe_source(self._source)

    def _prepare_output(self, path: Path, force: bool) -> None:
        """Check that `path` may be written, and exclude an earlier result table at that path from the input."""
        file_type = make_csv_file_type(self._layout.description, self._layout.fixed_columns)
        self._source = exclude_output(self._source, path, file_type)
        check_table_output(path, self._layout, get_source_paths(self._source), force)

    def __iter__(self) -> Iterator[Document]:
        """Yield one document for each record. Several text columns are joined by newlines."""
        pending = None
        for document in self._reader.iter_documents(self._source):
            if pending is None:
                pending = document
            elif pending.number == document.number:
                pending = pending._replace(text=f"{join_tokens(pending.text)}\n{join_tokens(document.text)}")
            else:
                yield pending
                pending = document
        if pending is None:
            has_unmatched_records = self._reader.statistics.unmatched_count > 0
            cause = f": no record matches {format_option('where')}" if has_unmatched_records else ""
            raise WordkinError(f"There is no text in {self.name}{cause}. Check the file and the options.")
        yield pending

    def prepare_result_cells(self, document: Document) -> Document:
        """Return `document` with flattened cells, without the text columns, and with its file if there are several."""
        return add_file_cell(self.flatten_cells(document), self.file_names)

    def flatten_cells(self, document: Document) -> Document:
        """Return `document` with flattened cells, and without the text columns."""
        text_columns = self._reader.statistics.fields
        cells = {name: value for name, value in _flatten_cells(document.cells) if name not in text_columns}
        return document._replace(cells=cells)

    def count_records(self) -> int:
        """Return the number of records, including the skipped ones. Call it once, after iterating."""
        return next(self._reader.statistics.record_numbers)

    def write_results(self, documents: SpooledDocumentStore, results: Iterable[Sequence[object]]) -> None:
        """Write the table if there is an output path. `results` has the layout's result cells for each document."""
        if self.output_path is None:
            return
        write_result_table(self.output_path, self._layout, documents, results)
        log_info(f"Wrote {self.output_path}.")
