"""Parsing of a column of dates. The unit of Unix times and the order of day and month are inferred from the column."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any

lazy import dateutil.parser

from wordkin.common.errors import WordkinError, format_value
from wordkin.corpus.readers.cells import cell_to_text, parse_number_candidates
from wordkin.corpus.readers.records import SCHEMA_SAMPLE_SIZE

_MAX_LOOKAHEAD = 100_000  # records that are buffered while the order of day and month is undecided
_MAX_DATE_LENGTH = 64  # characters
_CACHE_SIZE = 1 << 14  # distinct texts, which covers 40 years of days; dateutil takes 60 microseconds for each
_MIN_FORMAT_FRACTION = 0.9  # of the non-empty cells; below 1 because exports write 0 or -1 for a missing time
_MONTH_COUNT = 12

_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MIN_UNIX_SECONDS = 100_000_000  # 1973; smaller numbers are more often counts or ids
_MAX_UNIX_SECONDS = 4_100_000_000  # 2099
_TICKS_PER_SECOND = frozendict(
    {"Unix seconds": 1, "Unix milliseconds": 10**3, "Unix microseconds": 10**6, "Unix nanoseconds": 10**9}
)
_COMPACT_FORMAT = "YYYYMMDD"
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{6})?")
_DAY_AND_MONTH = re.compile(r"(?<![\d:])(\d\d?)[-/. ]+(\d\d?)[-/., ]+(?:\d{4}|\d\d)(?![\d:])")
_YEAR_FIRST = re.compile(r"\d{4}\D")
_THREE_SHORT_FIELDS = re.compile(r"\d\d-\d\d-\d\d(?!\d)")  # the year may be first or last
_DEFAULT_FIELDS = datetime(1, 1, 1)  # dateutil fills absent fields from this, so year 1 means that there is no year


def _detect_cell_format(text: str) -> str | None:
    if _COMPACT_DATE.fullmatch(text):
        return _COMPACT_FORMAT
    for number in parse_number_candidates(text):
        for name, ticks in _TICKS_PER_SECOND.items():
            if _MIN_UNIX_SECONDS * ticks <= number < _MAX_UNIX_SECONDS * ticks:
                return name
    return None


def detect_number_format(texts: Iterable[str]) -> str | None:
    """Return the name of the format in which nearly all `texts` are numbers that denote dates, or None."""
    format_counts = Counter(map(_detect_cell_format, filter(None, texts)))
    min_count = _MIN_FORMAT_FRACTION * format_counts.total()
    return next((name for name, count in format_counts.items() if count >= min_count), None)


def _find_day_and_month(text: str) -> tuple[int, int] | None:
    """Return the two numbers before the year of a date such as "01/02/2024", in their order."""
    if len(text) > _MAX_DATE_LENGTH or _YEAR_FIRST.match(text) or _THREE_SHORT_FIELDS.match(text):
        return None
    match = _DAY_AND_MONTH.search(text)
    return (int(match[1]), int(match[2])) if match else None


@lru_cache(_CACHE_SIZE)
def _parse_text(text: str, is_day_first: bool) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text.upper())
    if _THREE_SHORT_FIELDS.match(text):
        return None
    try:
        # With this `tzinfos`, a zone name such as EST is ignored, instead of being looked up in the local time zone.
        date = dateutil.parser.parse(
            text.upper(), default=_DEFAULT_FIELDS, dayfirst=is_day_first, tzinfos=lambda _, offset: offset
        )
        date.utcoffset()  # raises for an offset of a day or more
    except ValueError, ArithmeticError:
        return None
    return None if date.year == _DEFAULT_FIELDS.year else date


class DateParser:
    """Parses the cells of one column. Pass the column through `scan` first, so that its format is known.

    Attributes:
        number_format: The format of the column's numbers, such as "Unix seconds", or None if they are not dates.
    """

    def __init__(self) -> None:
        self.number_format: str | None = None
        self._examples_by_order: dict[bool, str] = {}  # a cell that proves each order; the key is `is_day_first`
        self._has_ambiguous_cell = False

    def scan[Item](self, items: Iterable[Item], get_cell: Callable[[Item], Any]) -> Iterator[Item]:
        """Yield `items` unchanged, but read ahead as far as is needed to decide the format of their cells."""
        remaining = iter(items)
        pending = list(itertools.islice(remaining, SCHEMA_SAMPLE_SIZE))
        texts = [cell_to_text(get_cell(item)).strip() for item in pending]
        self.number_format = detect_number_format(texts)
        for text in texts:
            self.update_day_order(text)
        for item in remaining:
            self.update_day_order(cell_to_text(get_cell(item)).strip())
            pending.append(item)
            is_undecided = self._has_ambiguous_cell and not self._examples_by_order
            if not is_undecided or len(pending) >= _MAX_LOOKAHEAD:
                yield from pending
                pending.clear()
        yield from pending

    def update_day_order(self, text: str) -> None:
        """Record what one cell proves about the order of day and month."""
        numbers = _find_day_and_month(text)
        if not numbers:
            return
        if max(numbers) <= _MONTH_COUNT:
            self._has_ambiguous_cell = True
            return
        is_day_first = numbers[0] > _MONTH_COUNT
        if is_day_first not in self._examples_by_order and _parse_text(text, is_day_first):
            self._examples_by_order[is_day_first] = text

    def parse_candidates(self, text: str) -> list[datetime]:
        """Return each date that `text` may denote: none, one, or two with the month-first reading first.

        Raises:
            WordkinError: If the column has dates in both orders of day and month.
        """
        if len(text) > _MAX_DATE_LENGTH:
            return []
        if numbers := parse_number_candidates(text):
            date = self._parse_number(min(numbers))
            return [date] if date else []
        orders = self._get_day_orders() if _find_day_and_month(text) else [False]
        dates = (_parse_text(text, is_day_first) for is_day_first in orders)
        return list(dict.fromkeys(filter(None, dates)))

    def parse(self, cell: Any) -> datetime | None:
        """Return the date in a cell, or None if it has none. Unix times are in UTC.

        Raises:
            WordkinError: If the column does not decide which of the cell's numbers is the day.
        """
        text = cell_to_text(cell).strip()
        dates = self.parse_candidates(text)
        if len(dates) > 1:
            raise make_day_order_error(text)
        return dates[0] if dates else None

    def _get_day_orders(self) -> Sequence[bool]:
        if len(self._examples_by_order) > 1:
            raise WordkinError(
                f"The column has the day first in {format_value(self._examples_by_order[True])}, and the month first "
                f"in {format_value(self._examples_by_order[False])}. Format it as dates such as 2024-01-31."
            )
        return list(self._examples_by_order) or [False, True]

    def _parse_number(self, number: Decimal) -> datetime | None:
        if self.number_format is None:
            return None
        if self.number_format == _COMPACT_FORMAT:
            digits = str(int(number))
            return _parse_text(digits, False) if _COMPACT_DATE.fullmatch(digits) else None
        try:
            return _UNIX_EPOCH + timedelta(microseconds=int(number * 10**6 / _TICKS_PER_SECOND[self.number_format]))
        except OverflowError:
            return None


def make_day_order_error(text: str) -> WordkinError:
    return WordkinError(
        f"The date {format_value(text)} may have the day or the month first, and its column has no day above 12 "
        "to decide. Format the column as dates such as 2024-01-31."
    )
