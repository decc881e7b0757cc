"""The rating, the period and the group of each review, from the columns of its record."""

import re
from collections import Counter
from datetime import date
from typing import NamedTuple

import numpy as np

from wordkin.analysis.aspects.results import AspectColumns
from wordkin.analysis.column_values import find_column, fold_value, normalize_value
from wordkin.common.errors import WordkinError, format_option, format_value, warn
from wordkin.corpus.readers.dates import DateParser
from wordkin.corpus.readers.records import SCHEMA_SAMPLE_SIZE, Document
from wordkin.corpus.tokenization.redaction import redact_labels

NO_CATEGORY = -1
_RATING_NUMBER = re.compile(r"-?\d{1,9}(?:[.,]\d+)?(?=$|\s*/|\s+\D)")  # also in "4/5" and "4.0 out of 5 stars"
_RATING_WORDS = {"positive": 1, "pos": 1, "true": 1, "neutral": 0.5, "negative": 0, "neg": 0, "false": 0}
_MAX_INVALID_FRACTION = 0.1  # of a column's non-empty cells; more mean that it is the wrong column
_PERIOD_COUNT = 6
_MIN_GROUP_SIZE = 10
_MAX_GROUP_COUNT = 30  # the largest; a page cannot show more


class Categories(NamedTuple):
    """A division of the reviews. `labels` has an index into `names` for each review, or `NO_CATEGORY`."""

    names: list[str]
    labels: np.ndarray


class ColumnValues(NamedTuple):
    """The values for each review. Ratings and days are NaN where a review has none."""

    ratings: np.ndarray | None
    days: np.ndarray | None
    groups: Categories | None


def _read_cells(documents: list[Document], name: str, option_name: str) -> list[str]:
    hint = f"Pass a table, or omit {format_option(option_name)}."
    column = find_column(documents[:SCHEMA_SAMPLE_SIZE], str(name), option_name, hint)
    cells = [normalize_value(column.get_cell(document.cells)) for document in documents]
    if not any(cells):
        raise WordkinError(f"The column {format_value(name)} is empty. Pass another as {format_option(option_name)}.")
    return cells


def _convert_cells(cells: list[str], values_by_cell: dict[str, float | None], name: str, expected: str) -> np.ndarray:
    values = np.array([values_by_cell[cell] for cell in cells], float)
    invalid_cells = [cell for cell in cells if cell and values_by_cell[cell] is None]
    if len(invalid_cells) > _MAX_INVALID_FRACTION * sum(map(bool, cells)):
        raise WordkinError(
            f"The column {format_value(name)} has {format_value(invalid_cells[0])}: expected {expected}."
        )
    if missing_count := np.isnan(values).sum():
        warn(f"{missing_count:,} reviews have no valid {format_value(name)}, and are left out of the figures on it.")
    return values


def _parse_rating(cell: str) -> float | None:
    match = _RATING_NUMBER.match(cell)
    return float(match[0].replace(",", ".")) if match else _RATING_WORDS.get(cell.lower())


def _read_ratings(documents: list[Document], name: str) -> np.ndarray:
    cells = _read_cells(documents, name, "rating")
    ratings = {cell: _parse_rating(cell) for cell in set(cells)}
    return _convert_cells(cells, ratings, name, "numbers, or the words positive, neutral and negative")


def _read_days(documents: list[Document], name: str) -> np.ndarray:
    parser = DateParser()
    cells = list(parser.scan(_read_cells(documents, name, "date"), str))
    dates = {cell: parser.parse(cell) for cell in dict.fromkeys(cells)}
    days: dict[str, float | None] = {cell: value.toordinal() if value else None for cell, value in dates.items()}
    return _convert_cells(cells, days, name, "dates such as 2024-01-31, or Unix times")


def _read_groups(documents: list[Document], name: str) -> Categories:
    cells = _read_cells(documents, name, "by")
    keys = list(map(fold_value, cells))
    sizes = Counter(filter(None, keys))
    large_keys = [key for key, size in sizes.most_common(_MAX_GROUP_COUNT) if size >= _MIN_GROUP_SIZE]
    if len(large_keys) < 2:
        raise WordkinError(
            f"A comparison needs two groups of at least {_MIN_GROUP_SIZE} reviews, and the column {format_value(name)} "
            f"has {len(large_keys)}. Pass another as {format_option('by')}."
        )
    if len(large_keys) < len(sizes):
        warn(f"Only the {len(large_keys)} largest of the {len(sizes):,} groups in {format_value(name)} are compared.")
    spellings = dict(zip(reversed(keys), reversed(cells), strict=True))
    labels = {key: label for label, key in enumerate(large_keys)}
    names = redact_labels(spellings[key] for key in large_keys)
    return Categories(names, np.array([labels.get(key, NO_CATEGORY) for key in keys]))


def read_column_values(documents: list[Document], columns: AspectColumns) -> ColumnValues:
    """Parse the columns that are named.

    Raises:
        WordkinError: A column is absent or empty, or has values of the wrong kind.
    """
    return ColumnValues(
        None if columns.rating is None else _read_ratings(documents, columns.rating),
        None if columns.date is None else _read_days(documents, columns.date),
        None if columns.by is None else _read_groups(documents, columns.by),
    )


def bin_by_quantile(values: np.ndarray, max_bin_count: int) -> np.ndarray:
    """Return consecutive bin indices, with `NO_CATEGORY` for NaN. Equal values share a bin."""
    is_known = ~np.isnan(values)
    cuts = np.unique(values[is_known])
    if len(cuts) > max_bin_count:
        cuts = np.quantile(values[is_known], np.arange(1, max_bin_count) / max_bin_count)
    labels = np.full(len(values), NO_CATEGORY)
    labels[is_known] = np.unique_inverse(np.searchsorted(cuts, values[is_known])).inverse_indices
    return labels


def divide_into_periods(days: np.ndarray) -> Categories:
    labels = bin_by_quantile(days, _PERIOD_COUNT)
    period_days = (days[labels == label] for label in range(labels.max() + 1))
    names = [f"{date.fromordinal(int(days.min()))} to {date.fromordinal(int(days.max()))}" for days in period_days]
    return Categories(names, labels)
