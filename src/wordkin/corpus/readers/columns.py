"""Inferring the columns of a table from a sample of its records, and selecting the text column."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from wordkin.common.errors import WordkinError, format_list, format_option, format_value
from wordkin.corpus.readers.cells import (
    ItemKind,
    classify_list_item,
    extract_document_text,
    extract_list_items,
    is_list_literal,
    is_prose,
)
from wordkin.corpus.readers.records import SCHEMA_SAMPLE_SIZE, Cells

_MAX_NESTING_DEPTH = 8  # levels that are searched for columns
_MIN_PROSE_FRACTION = 0.1  # of the non-empty cells; low because most survey answers may have only a word or two
_MIN_WORD_FRACTION = 0.8  # of the items in token lists; below 1 because text also contains numbers and URLs
_ITEM_SAMPLE_SIZE = 50  # items by which a list is classified

# These names always denote the text. The other common names may also denote a status, a label or a side note.
_UNAMBIGUOUS_TEXT_NAMES = frozenset(
    {"text", "body", "content", "fulltext", "reviewtext", "reviewstext", "reviewbody", "reviewcontent"}
)
_COMMON_TEXT_NAMES = _UNAMBIGUOUS_TEXT_NAMES | {
    "comment",
    "comments",
    "commenttext",
    "document",
    "feedback",
    "message",
    "review",
    "reviews",
    "sentence",
    "tweet",
    "tweettext",
}

_RUN_LIST_KEYS = frozenset({"text", "runs", "rich_text"})  # under other keys, objects with a text are records

type KeyPath = tuple[Any, ...]  # the keys that lead from the top of a record to a nested value


class MissingColumnError(WordkinError):
    """A table lacks the requested column, or has no text column."""


def normalize_column_name(name: object) -> str:
    """Return `name` case-folded and without whitespace and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", str(name))).casefold()


def _matches_any_name(name: str, normalized_names: Collection[str]) -> bool:
    """Return whether a dotted name, or its last component, is among `normalized_names`."""
    last_component = name.rpartition(".")[2]
    return normalize_column_name(name) in normalized_names or normalize_column_name(last_component) in normalized_names


def is_common_text_name(name: str) -> bool:
    return _matches_any_name(name, _COMMON_TEXT_NAMES)


def format_id_column_hint() -> str:
    return (
        f"Specify the column of ids with {format_option('field')}. "
        f"If each row is one event, also pass {format_option('group_by')} and {format_option('order_by')}."
    )


def _make_ambiguous_text_error(column_names: Iterable[str], source_name: str) -> WordkinError:
    return WordkinError(
        f"{source_name} has several text columns: {format_list(column_names)}. "
        f"Select one or more with {format_option('field')}."
    )


def select_text_column_name(prose_lengths: Mapping[str, int], source_name: str) -> str:
    """Return the only candidate, or the one with the most prose if it also has a common text name.

    Args:
        prose_lengths: The number of characters of prose in each candidate column, by column name.
        source_name: The table's name, for the error message.
    """
    largest, *others = sorted(prose_lengths, key=prose_lengths.__getitem__, reverse=True)
    if not others:
        return largest
    if is_common_text_name(largest) and prose_lengths[largest] > prose_lengths[others[0]]:
        return largest
    raise _make_ambiguous_text_error(prose_lengths, source_name)


def _join_styled_runs(items: list[Any], key: Any) -> str | list[Any]:
    """Return the text of a list of runs, such as `["un", {"type": "bold", "text": "fit"}]`, or any other list as is."""
    if dict not in map(type, items) or not (key in _RUN_LIST_KEYS or str in map(type, items)):
        return items
    texts: list[Any] = [run.get("plain_text", run.get("text", "")) if isinstance(run, dict) else run for run in items]
    return "".join(texts) if any(texts) and all(isinstance(text, str) for text in texts) else items


@dataclass
class Column:
    """A possibly nested column, with statistics of its cells in the sample."""

    key_path: KeyPath
    list_paths: tuple[KeyPath, ...]  # the lists of records that enclose the column, outermost first
    nonempty_count: int = 0
    prose_count: int = 0
    prose_length: int = 0  # characters
    list_count: int = 0  # cells that hold a non-empty list
    item_counts: Counter[ItemKind] = field(default_factory=Counter)  # of the items in those lists

    @property
    def name(self) -> str:
        return ".".join(map(str, self.key_path))

    @property
    def relative_name(self) -> str:
        """The name relative to the innermost enclosing list of records."""
        depth = len(self.list_paths[-1]) if self.list_paths else 0
        return ".".join(map(str, self.key_path[depth:]))

    @property
    def has_prose(self) -> bool:
        return self.prose_count > _MIN_PROSE_FRACTION * self.nonempty_count

    @property
    def has_lists(self) -> bool:
        return self.list_count > self.nonempty_count / 2

    @property
    def has_identifier_lists(self) -> bool:
        """Whether the cells are lists of codes or names, which must not be tokenized, and not of words or sentences."""
        item_count = self.item_counts.total()
        has_sentences = self.item_counts["prose"] > item_count / 2
        has_words = self.item_counts["word"] >= _MIN_WORD_FRACTION * item_count
        return self.has_lists and not has_sentences and not has_words

    @property
    def has_unambiguous_text_name(self) -> bool:
        return _matches_any_name(self.name, _UNAMBIGUOUS_TEXT_NAMES)

    def get_cell(self, cells: Cells) -> Any:
        """Return this column's value in a record, or None if it is absent."""
        key_path = self.key_path
        cell = cells.get(key_path[0]) if len(key_path) == 1 else _get_nested_value(cells, key_path)
        return _join_styled_runs(cell, key_path[-1]) if type(cell) is list else cell

    def update_statistics(self, cell: Any) -> None:
        if isinstance(cell, bytes) and not (cell and self.has_unambiguous_text_name):  # Impala stores text as bytes
            self.nonempty_count += 1
            return
        text = extract_document_text(cell).strip()
        items = extract_list_items(cell)
        if items:
            self.list_count += 1
            self.item_counts.update(map(classify_list_item, items[:_ITEM_SAMPLE_SIZE]))
        elif items is None and isinstance(cell, str) and is_list_literal(cell):  # a malformed list
            self.list_count += 1
        if text and text != "[]":
            self.nonempty_count += 1
        if is_prose(text):
            self.prose_count += 1
            self.prose_length += len(text)


def _format_column_names(columns: Iterable[Column]) -> str:
    return format_list(column.name for column in columns) or "none"


def _get_nested_value(value: Any, key_path: KeyPath) -> Any:
    for key in key_path:
        value = value.get(key) if isinstance(value, dict | Mapping) else None  # `dict` is the fast check
    return value


def _replace_nested_value(cells: Cells, key_path: KeyPath, value: Any) -> Cells:
    """Return a copy of `cells` with `value` at `key_path`."""
    key = key_path[0]
    if len(key_path) > 1:
        value = _replace_nested_value(cells[key], key_path[1:], value)
    return {**cells, key: value}


def explode_record(cells: Cells, list_paths: Sequence[KeyPath]) -> Iterator[Cells]:
    """Yield one copy of a record for each item of its nested lists, with that item in place of the list."""
    items = _get_nested_value(cells, list_paths[0]) if list_paths else None
    if not isinstance(items, list) or not items:
        yield cells
        return
    for item in items:
        yield from explode_record(_replace_nested_value(cells, list_paths[0], item), list_paths[1:])


def _is_list_of_records(value: Any) -> bool:
    if not isinstance(value, list):
        return False
    items = [item for item in value[:SCHEMA_SAMPLE_SIZE] if item is not None]
    return bool(items) and all(isinstance(item, Mapping) for item in items)


def _iter_leaf_cells(
    cells: Cells, parent_path: KeyPath = (), list_paths: tuple[KeyPath, ...] = ()
) -> Iterator[tuple[KeyPath, tuple[KeyPath, ...], Any]]:
    """Yield the key path, the enclosing lists and the value of each cell in a possibly nested record."""
    for key, value in cells.items():
        if key == "text_entities" and "text" in cells:  # Telegram exports each message twice
            continue
        if isinstance(value, list):
            value = _join_styled_runs(value, key)
        key_path = (*parent_path, key)
        can_descend = len(key_path) < _MAX_NESTING_DEPTH
        if can_descend and isinstance(value, Mapping):
            yield from _iter_leaf_cells(value, key_path, list_paths)
        elif can_descend and _is_list_of_records(value):
            for item in filter(None, value[:SCHEMA_SAMPLE_SIZE]):
                yield from _iter_leaf_cells(item, key_path, (*list_paths, key_path))
        else:
            yield key_path, list_paths, value


class TableSchema:
    """The columns in a sample of records. Nested columns have dotted names."""

    def __init__(self, sample: Iterable[Cells], source_name: str) -> None:
        columns_by_path: dict[KeyPath, Column] = {}
        for cells in sample:
            for key_path, list_paths, value in _iter_leaf_cells(cells):
                if key_path not in columns_by_path:
                    columns_by_path[key_path] = Column(key_path, list_paths)
                columns_by_path[key_path].update_statistics(value)
        self.source_name = source_name
        self.columns = list(columns_by_path.values())

    def find_column(self, name: str, option_name: str, relative_to: Column | None = None) -> Column:
        """Return the column that a user refers to. An exact match takes precedence over a normalized one.

        Args:
            name: The column name as the user typed it.
            option_name: The formatted option that specified `name`, for error messages.
            relative_to: If set, search only this column's records and the records that enclose them.

        Raises:
            MissingColumnError: If no column matches.
            WordkinError: If several columns match equally well.
        """
        if relative_to:
            scope = relative_to.list_paths
            visible = [column for column in self.columns if column.list_paths == scope[: len(column.list_paths)]]
        else:
            scope = ()
            visible = self.columns
        siblings = [column for column in visible if column.list_paths == scope]
        normalized_name = normalize_column_name(name)

        def matches_relative_name(column: Column) -> bool:
            return normalize_column_name(column.relative_name) == normalized_name

        def matches_either_name(column: Column) -> bool:
            return normalize_column_name(column.name) == normalized_name or matches_relative_name(column)

        matches = (
            [column for column in siblings if name in (column.name, column.relative_name)]
            or [column for column in visible if name == column.name]
            or [column for column in siblings if matches_relative_name(column)]
            or [column for column in visible if matches_either_name(column)]
        )
        if not matches:
            raise MissingColumnError(
                f"{self.source_name} has no column {format_value(name)} for {option_name}. "
                f"It has {_format_column_names(visible)}."
            )
        if len(matches) > 1:
            raise WordkinError(
                f"{self.source_name} has several columns that match {format_value(name)}: "
                f"{_format_column_names(matches)}. Pass one of these names to {option_name}."
            )
        return matches[0]

    def find_text_candidates(self) -> list[Column]:
        """Return the columns that may hold the text."""
        prose_columns = [column for column in self.columns if column.has_prose]
        if not prose_columns:
            if len(self.columns) == 1:
                return self.columns
            return [column for column in self.columns if column.has_unambiguous_text_name]

        # An object that has a text itself is the record, regardless of the lists that it contains.
        top_level = [column for column in prose_columns if not column.list_paths]
        max_nested_length = max((column.prose_length for column in prose_columns if column.list_paths), default=0)
        if any(column.has_unambiguous_text_name or column.prose_length >= max_nested_length for column in top_level):
            prose_columns = top_level

        # A "text" column that is empty in the sample may have values later, so a summary must not win by default.
        empty_columns = [column for column in self._find_top_level_text_columns() if not column.nonempty_count]
        return prose_columns + empty_columns

    def select_columns(self, fields: Sequence[str], ids: bool) -> list[Column]:
        """Return the columns named by `fields`, or else the one inferred to hold the text or the lists of ids."""
        if fields:
            return self._find_fields(fields)
        return [self._infer_list_column() if ids else self._infer_text_column()]

    def _find_top_level_text_columns(self) -> list[Column]:
        """Return the columns outside any list that have an unambiguous text name."""
        return [column for column in self.columns if column.has_unambiguous_text_name and not column.list_paths]

    def _find_fields(self, fields: Sequence[str]) -> list[Column]:
        option_name = format_option("field")
        first = self.find_column(fields[0], option_name)
        columns = [first] + [self.find_column(name, option_name, relative_to=first) for name in fields[1:]]
        if any(column.list_paths != first.list_paths for column in columns):
            raise WordkinError(
                f"{self.source_name}: the columns {_format_column_names(columns)} are nested in different lists. "
                f"Pass columns of the same list to {option_name}."
            )
        return columns

    def _infer_text_column(self) -> Column:
        candidates = {column.name: column for column in self.find_text_candidates()}
        if not candidates:
            raise MissingColumnError(
                f"{self.source_name} has no text column among {_format_column_names(self.columns)}. "
                f"Specify it with {format_option('field')}, or pass {format_option('ids', True)} for sequences of ids."
            )
        prose_lengths = {name: column.prose_length for name, column in candidates.items()}
        selected = candidates[select_text_column_name(prose_lengths, self.source_name)]
        # A short top-level "text" may be the document, or only a label for the nested records.
        top_level_names = [column.name for column in self._find_top_level_text_columns() if column.nonempty_count]
        if selected.list_paths and top_level_names:
            raise _make_ambiguous_text_error([*top_level_names, selected.name], self.source_name)
        return selected

    def _infer_list_column(self) -> Column:
        if len(self.columns) == 1:
            return self.columns[0]
        list_columns = [column for column in self.columns if column.has_lists]
        if len(list_columns) > 1:
            raise WordkinError(
                f"{self.source_name} has several columns of lists: {_format_column_names(list_columns)}. "
                f"Select one with {format_option('field')}."
            )
        if not list_columns:
            raise MissingColumnError(
                f"{self.source_name} has no column of lists among {_format_column_names(self.columns)}. "
                f"{format_id_column_hint()}"
            )
        return list_columns[0]
