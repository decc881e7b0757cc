"""The CSV output of search and themes: a row for each document, with its results and its record's other columns."""

import itertools
import json
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from wordkin.analysis.text_store import SpooledDocumentStore
from wordkin.analysis.text_utils import join_tokens
from wordkin.common.spreadsheet import write_csv

_NEGATIVE_NUMBER = re.compile(r"-(0|[1-9][0-9]*)(\.[0-9]+)?")


class TableLayout(NamedTuple):
    """One kind of result table. The columns `document` and `text`, and then the record's, follow `result_columns`."""

    description: str  # for error messages
    result_columns: tuple[str, ...]

    @property
    def fixed_columns(self) -> list[str]:
        return [*self.result_columns, "document", "text"]


def make_unique_name(name: str, existing_names: Container[str]) -> str:
    """Return `name`, with a numeric suffix if it already exists. A record may have a "score" column, for example."""
    suffixed_names = (f"{name}_{number}" for number in itertools.count(2))
    candidates = itertools.chain([name], suffixed_names)
    return next(candidate for candidate in candidates if candidate not in existing_names)


def _convert_cell(value: Any) -> Any:
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and _NEGATIVE_NUMBER.fullmatch(value):
        return Decimal(value)  # as a string, it would be escaped like a spreadsheet formula
    return value


def _iter_rows(documents: SpooledDocumentStore, results: Iterable[Sequence[object]]) -> Iterator[list[object]]:
    column_names = documents.column_names
    for result_cells, document in zip(results, documents, strict=True):
        record_cells = [_convert_cell(document.cells.get(name)) for name in column_names]
        yield [*result_cells, document.number, join_tokens(document.text), *record_cells]


def write_result_table(
    path: Path, layout: TableLayout, documents: SpooledDocumentStore, results: Iterable[Sequence[object]]
) -> None:
    """Write the table. `results` has the values of `layout.result_columns` for each document."""
    header = layout.fixed_columns
    for name in documents.column_names:
        header.append(make_unique_name(name, header))
    write_csv(path, header, _iter_rows(documents, results))
