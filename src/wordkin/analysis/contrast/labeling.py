"""Group labels for documents: from the values of a column, from ranges of those values, or from file paths."""

import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Self

from wordkin.analysis.column_values import find_column, fold_value, normalize_value
from wordkin.common.errors import WordkinError, format_list, format_option, format_value, warn
from wordkin.corpus.readers.cells import cell_to_text
from wordkin.corpus.readers.conditions import Condition
from wordkin.corpus.readers.dates import DateParser
from wordkin.corpus.readers.paths import Source
from wordkin.corpus.readers.records import SCHEMA_SAMPLE_SIZE, Document

_LABEL_CACHE_SIZE = 1 << 16  # distinct cell values

type Cuts = str | float | Iterable[object]


class Bins:
    """The ranges between ascending numbers or dates. A value equal to a cut belongs to the range above it."""

    def __init__(self, cuts: Sequence[str]) -> None:
        self.date_parser = DateParser()
        try:
            self._conditions = [Condition(f"value>={cut}", self.date_parser) for cut in cuts]
            successive_pairs = zip(cuts[:-1], self._conditions[1:], strict=True)
            is_ascending = not any(reaches_next.matches(cut) for cut, reaches_next in successive_pairs)
        except WordkinError:
            is_ascending = False
        if not is_ascending:
            raise WordkinError(
                f"{format_option('cuts')} cannot be {format_list(cuts)}: "
                "expected ascending numbers, or dates such as 2024-01-31."
            )
        self.has_dates = any(condition.has_date_operand for condition in self._conditions)
        inner_names = [f"{low} to under {high}" for low, high in itertools.pairwise(cuts)]
        self.names = [f"under {cuts[0]}", *inner_names, f"{cuts[-1]} and up"]

    @classmethod
    def from_cuts(cls, cuts: Cuts) -> Self | None:
        """Parse a string such as "1870,1940", one number, or a list. Return None if there are no cuts."""
        if isinstance(cuts, str):
            texts = cuts.split(",")
        elif isinstance(cuts, Iterable):
            texts = [cell_to_text(cut) for cut in cuts]
        else:
            texts = [cell_to_text(cuts)]
        stripped_texts = [text.strip() for text in texts if text.strip()]
        return cls(stripped_texts) if stripped_texts else None

    def find_bin_name(self, value: str) -> str:
        try:
            bin_index = sum(condition.matches(value) for condition in self._conditions)
        except WordkinError:
            self.date_parser.parse(value)  # raises the more specific error if the order of day and month is the cause
            raise WordkinError(
                f"{format_option('cuts')} cannot be compared with the value {format_value(value)}. "
                "The column and the cuts must both be plain numbers, or both be dates such as 2024-01-31."
            ) from None
        return self.names[bin_index]


class ColumnLabeler:
    """Labels each document with its value in a column, or with the bin of that value.

    Values that differ only in letter case get the same label, as they match the same `where` condition.
    """

    def __init__(self, column_name: str, bins: Bins | None) -> None:
        self.unlabeled_count = 0
        self._column_name = column_name
        self._bins = bins
        self._first_spellings: dict[str, str] = {}
        self._get_label = lru_cache(_LABEL_CACHE_SIZE)(bins.find_bin_name if bins else self._get_first_spelling)

    def _get_first_spelling(self, value: str) -> str:
        return self._first_spellings.setdefault(fold_value(value), value)

    def __call__(self, documents: Iterator[Document]) -> Iterator[tuple[Document, str]]:
        """Yield each document with its label. Documents with a missing value are skipped with a warning."""
        head = list(itertools.islice(documents, SCHEMA_SAMPLE_SIZE))
        if not head:
            return
        hint = f"Pass a table, or omit {format_option('by')} and pass a directory or a file for each group."
        column = find_column(head, self._column_name, "by", hint)

        labeled_count = 0
        documents = itertools.chain(head, documents)
        if self._bins and self._bins.has_dates:
            documents = self._bins.date_parser.scan(
                documents, lambda document: normalize_value(column.get_cell(document.cells))
            )
        for document in documents:
            if value := normalize_value(column.get_cell(document.cells)):
                labeled_count += 1
                yield document, self._get_label(value)
            else:
                self.unlabeled_count += 1
        if not labeled_count:
            raise WordkinError(
                f"The column {format_value(column.name)} is empty. Pass another column as {format_option('by')}."
            )
        if self.unlabeled_count:
            warn(
                f"Skipped {self.unlabeled_count:,} of the texts, which have no value in {format_value(column.name)}, "
                "or a marker such as NA."
            )


def label_files_by_directory(file_names: Sequence[str], unresolved_source: Source) -> list[str]:
    """Return the group name of each file.

    If `unresolved_source` lists several directories, a file's group is the one that contains it. Otherwise it is the
    first component of its path below the common ancestor of all files.
    """
    paths = [Path(os.path.abspath(name)) for name in file_names]
    arguments = map(os.path.expanduser, unresolved_source) if isinstance(unresolved_source, list | tuple) else ()
    directories = {Path(os.path.abspath(argument)) for argument in arguments if os.path.isdir(argument)}
    if len(directories) < 2:
        common_ancestor = os.path.commonpath(paths)
        return [path.relative_to(common_ancestor).parts[0] for path in paths]

    common_ancestor = os.path.commonpath(list(directories))
    names = []
    for path in paths:
        group_path = next((parent for parent in path.parents if parent in directories), path)
        names.append(os.path.relpath(group_path, common_ancestor))
    return names
