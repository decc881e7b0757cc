"""The values of a column that divides documents into groups, or into clusters of related records."""

import itertools
import re
import unicodedata
from array import array
from collections.abc import Iterable, Iterator

import numpy as np

from wordkin.common.errors import WordkinError, format_option, format_value
from wordkin.corpus.readers.cells import cell_to_text, is_missing_text
from wordkin.corpus.readers.columns import Column, TableSchema
from wordkin.corpus.readers.records import SCHEMA_SAMPLE_SIZE, Document
from wordkin.corpus.segments import Labeler
from wordkin.corpus.token_index import TokenIndex

_INTEGER_WITH_FRACTION = re.compile(r"(-?\d+)\.0+")  # other zeros stay: the versions 1.1 and 1.10 differ


def normalize_value(cell: object) -> str:
    """Return a cell as text, with "5" for "5.0", and with "" for a missing value."""
    value = cell_to_text(cell).strip()
    if is_missing_text(value):
        return ""
    match = _INTEGER_WITH_FRACTION.fullmatch(value)
    return match[1] if match else value


def fold_value(value: str) -> str:
    """Return a key that is equal for values that differ only in letter case, as `where` compares them."""
    return unicodedata.normalize("NFC", value.casefold())


def find_column(head: list[Document], name: str, option_name: str, plain_text_hint: str) -> Column:
    """Return the column `name` of the first documents of a source. The last two arguments are for error messages."""
    if not any(document.cells for document in head):
        raise WordkinError(f"{head[0].file} is plain text, with no column {format_value(name)}. {plain_text_hint}")
    schema = TableSchema((document.cells for document in head), head[0].file)
    return schema.find_column(name, format_option(option_name))


class ClusterRecorder:
    """A `Labeler` that records each record's value in the column of `cluster_by`, and delegates the labeling.

    Args:
        column_name: The column whose equal values mark related records.
        labeler: Labels the documents. By default a document's label is its file.
    """

    def __init__(self, column_name: str, labeler: Labeler | None) -> None:
        self._column_name = column_name
        self._labeler = labeler
        self._record_numbers = array("q")
        self._cluster_ids = array("q")

    def __call__(self, documents: Iterator[Document]) -> Iterable[tuple[Document, str]]:
        documents = self._record_clusters(documents)
        return self._labeler(documents) if self._labeler else ((document, document.file) for document in documents)

    def get_cluster_ids(self, record_numbers: np.ndarray) -> np.ndarray:
        return np.asarray(self._cluster_ids)[np.searchsorted(self._record_numbers, record_numbers)]

    def _record_clusters(self, documents: Iterator[Document]) -> Iterator[Document]:
        head = list(itertools.islice(documents, SCHEMA_SAMPLE_SIZE))
        if not head:
            return
        option = format_option("cluster_by")
        column = find_column(head, self._column_name, "cluster_by", f"Pass a table, or omit {option}.")
        clusters = TokenIndex[str | int]()
        for document in itertools.chain(head, documents):
            value = fold_value(normalize_value(column.get_cell(document.cells)))
            self._record_numbers.append(document.number)
            self._cluster_ids.append(clusters.add(value or document.number))  # a record with no value stands alone
            yield document
        if not any(isinstance(key, str) for key in clusters.tokens):
            raise WordkinError(f"The column {format_value(column.name)} is empty. Pass another column as {option}.")
