"""The conditions of the `where` option. A comparison is either exact or raises an error."""

import datetime
import operator
import re
import unicodedata
from decimal import Decimal
from typing import Any

from wordkin.common.errors import WordkinError, format_option, format_value
from wordkin.corpus.readers.cells import cell_to_text, is_date, parse_number_candidates
from wordkin.corpus.readers.dates import DateParser, make_day_order_error

_ORDERING_OPERATORS = frozendict({"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge})
_COMPARISON = re.compile(r"\s*(?P<column>.+?)\s*(?P<operator><=|>=|!=|==|=|<|>)\s*(?P<operand>.*?)\s*", re.S)
_ISO_DATE = re.compile(
    r"(?P<year>\d{4})(?:(?P<separator>[-/])(?P<month>\d\d?)(?:(?P=separator)(?P<day>\d\d?)"
    r"(?:[t ](?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<zone>z|utc|[-+]\d\d(?::?\d\d)?)?)?)?)?"
)
_YEAR = re.compile(r"(19|20)\d\d")
_DATE_FIELDS = ("year", "month", "day", "hour", "minute", "second")
_MIN_ROUNDED_MAGNITUDE = 10**11  # spreadsheets export numbers of twelve or more digits as 1.23457E+11


def _normalize_text(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip().casefold())


def _parse_utc_offset(zone: str) -> datetime.timedelta:
    """Parse "z", "utc", or an offset such as "+01:00", "-0530" or "+01"."""
    if zone[0] not in "+-":
        return datetime.timedelta()
    digits = zone[1:].replace(":", "")
    offset = datetime.timedelta(hours=int(digits[:2]), minutes=int(digits[2:] or 0))
    return -offset if zone[0] == "-" else offset


def _may_be_rounded_from(number: Decimal, exact: Decimal) -> bool:
    """Return whether `number`, such as 1.23457e+18, may be the long id `exact` after conversion to a float."""
    last_digit_unit = Decimal(1).scaleb(int(number.as_tuple().exponent))
    return abs(number) >= _MIN_ROUNDED_MAGNITUDE and last_digit_unit > 1 and abs(number - exact) <= 2 * last_digit_unit


class Condition:
    """A parsed `COLUMN=VALUE` expression. The operator may also be `!=`, `<`, `<=`, `>` or `>=`.

    Args:
        expression: The user's condition.
        date_parser: The parser of the column's dates, if several conditions share it.

    Attributes:
        column: The name of the column.
        has_date_operand: Whether the operand is a date or a year. If so, pass the column through `date_parser.scan`.
    """

    def __init__(self, expression: str, date_parser: DateParser | None = None) -> None:
        self.date_parser = date_parser or DateParser()
        self._description = f"{format_option('where')} {format_value(expression)}"
        match = _COMPARISON.fullmatch(expression)
        if not match:
            raise WordkinError(f'{self._description} is not a comparison. Use the form "overall=5" or "overall<=2".')
        self.column = match["column"]
        self._operator = match["operator"]
        self._is_ordering = self._operator in _ORDERING_OPERATORS
        self._compare = _ORDERING_OPERATORS.get(self._operator, operator.eq)
        self._operand = _normalize_text(match["operand"])
        self._operand_numbers = parse_number_candidates(self._operand)
        is_other_number = bool(self._operand_numbers) and not _YEAR.fullmatch(self._operand)
        self._operand_date = None if is_other_number else _ISO_DATE.fullmatch(self._operand)
        self.has_date_operand = bool(self._operand_date)
        if self._is_ordering and not self._operand_numbers and not self._operand_date:
            raise WordkinError(
                f"{self._description}: {self._operator} requires a number, or a date such as 2024-01-31."
            )

    def matches(self, value: Any) -> bool:
        """Return whether a cell satisfies the condition.

        Raises:
            WordkinError: If the cell cannot be compared, or the result depends on how it is interpreted.
        """
        cell = _normalize_text(cell_to_text(value))
        if self._is_ordering:
            return bool(cell) and self._compare_parsed(cell)
        is_equal = cell == self._operand or self._compare_parsed(cell)
        return not is_equal if self._operator == "!=" else is_equal

    def _compare_parsed(self, cell: str) -> bool:
        """Compare the cell with the operand as numbers or as dates."""
        if self._operand_date and (dates := self.date_parser.parse_candidates(cell)):
            results = {self._compare_date(date, self._operand_date, cell) for date in dates}
            if len(results) > 1:
                raise make_day_order_error(cell)
            return results.pop()
        if self._operand_numbers and (numbers := parse_number_candidates(cell)):
            return self._compare_numbers(numbers, cell)
        if self._is_ordering or (self._operand_date and not self._operand_numbers and is_date(cell)):
            raise self._make_error(cell, "Format the column as plain numbers, or as dates such as 2024-01-31.")
        return False

    def _compare_numbers(self, numbers: set[Decimal], cell: str) -> bool:
        """Compare every interpretation of the cell with every interpretation of the operand. All must agree."""
        pairs = [(number, operand) for number in numbers for operand in self._operand_numbers]
        if "e" in cell and any(_may_be_rounded_from(number, operand) for number, operand in pairs):
            raise self._make_error(cell, "Its last digits were lost to rounding. Export the column again as text.")
        results = {self._compare(number, operand) for number, operand in pairs}
        if len(results) > 1:
            raise self._make_error(cell, "A comma may separate thousands or decimals. Write the number without it.")
        return bool(results.pop())

    def _compare_date(self, date: datetime.datetime, operand: re.Match[str], cell: str) -> bool:
        """Compare at the precision of `operand`: a day is equal to every time on that day."""
        if operand["zone"]:
            date = self._convert_time_zone(date, operand["zone"], cell)
        operand_fields = [Decimal(operand[name]) for name in _DATE_FIELDS if operand[name]]
        date_fields = [getattr(date, name) for name in _DATE_FIELDS[: len(operand_fields)]]
        if "." in self._operand:
            date_fields[-1] += Decimal(date.microsecond).scaleb(-6)
        return bool(self._compare(date_fields, operand_fields))

    def _convert_time_zone(self, date: datetime.datetime, zone: str, cell: str) -> datetime.datetime:
        if not date.tzinfo:
            raise self._make_error(cell, "It has no time zone, so remove the time zone from the condition.")
        try:
            return date.astimezone(datetime.UTC) + _parse_utc_offset(zone)
        except OverflowError:
            raise self._make_error(cell, "It is not a valid date. Fix it.") from None

    def _make_error(self, cell: str, hint: str) -> WordkinError:
        return WordkinError(f"{self._description} cannot be compared with the value {format_value(cell)}. {hint}")
