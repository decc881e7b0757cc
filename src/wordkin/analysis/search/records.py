"""The records of an index: for each document, its file, its number and its other columns."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from wordkin.analysis.document_source import DocumentSource
from wordkin.analysis.search.collection import RecordText
from wordkin.analysis.search.storage import JsonPages, Page, PageStore, encode_json_page
from wordkin.analysis.text_utils import get_document_text
from wordkin.common.errors import WordkinError, format_option
from wordkin.corpus.readers.columns import TableSchema
from wordkin.corpus.readers.conditions import Condition
from wordkin.embeddings.bag_of_words import batch_by_text_size


def iter_record_texts(
    source: DocumentSource, first_row: int, first_number: int, pages: list[Page], store_page: PageStore
) -> Iterator[RecordText]:
    """Yield the text of each document with the row of its record, and append the records to `pages`."""
    row = first_row
    for batch in batch_by_text_size(map(source.flatten_cells, source), get_document_text):
        records = ([file, first_number + number, cells] for _, file, number, cells in batch)
        pages.append(store_page(encode_json_page(records)))
        for document in batch:
            yield document.text, row
            row += 1


def _find_column_name(name: str, column_names: list[str]) -> str:
    """Resolve `name` as the reader does. A column of nested records may be named without its parents."""
    nested_names = [column_name for column_name in column_names if column_name.endswith(f".{name}")]
    if len(nested_names) == 1 and name not in column_names:
        return nested_names[0]
    schema = TableSchema([dict.fromkeys(column_names)], "The index")
    return schema.find_column(name, format_option("where")).name


def match_records(records: JsonPages, expressions: Sequence[str]) -> np.ndarray:
    """Return a mask of the records that satisfy all `expressions`.

    Raises:
        WordkinError: If an expression is invalid, or no record satisfies all of them.
    """
    conditions = [Condition(expression) for expression in expressions]
    column_names = list(dict.fromkeys(name for _, _, cells in records for name in cells))
    mask = np.ones(len(records), bool)
    for condition in conditions:
        name = _find_column_name(condition.column, column_names)
        values: Iterator[Any] = (cells.get(name) for _, _, cells in records)
        if condition.has_date_operand:
            values = condition.date_parser.scan(values, lambda value: value)
        mask[:] = [is_match and condition.matches(value) for is_match, value in zip(mask, values, strict=True)]
    if not mask.any():
        raise WordkinError(f"No record of the index matches {format_option('where')}. Check the conditions.")
    return mask
