"""Parsing and classifying the value of one cell: text, prose, numbers, dates, lists and ids."""

import json
import re
import unicodedata
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any, Literal, NamedTuple
lazy import ast

from wordkin.common.errors import WordkinError
from wordkin.common.options import CorpusConfig
from wordkin.common.validation import is_missing
from wordkin.corpus.tokenization.identifiers import format_ids, get_exact_integer_limit, is_number
from wordkin.corpus.tokenization.unspaced_scripts import is_unspaced

type ItemKind = Literal["word", "prose", "identifier", "number"]


class _NumberNotation(NamedTuple):
    pattern: re.Pattern[str]
    thousands_separator: str
    decimal_separator: str


_SNIFF_LENGTH = 400  # characters by which a cell is classified
_MIN_PROSE_WORDS = 3  # labels and names rarely have more than two
_MAX_LITERAL_LENGTH = 1_000_000  # characters; Python's parser allocates hundreds of bytes for each
_EXACT_INTEGER_LIMIT = get_exact_integer_limit(float)
_MISSING_TEXTS = frozenset({"", "NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NaT", "None", "NULL", "null", "\\N"})
_ID_SEPARATORS = (",", ";")
_MIN_SEPARATED_FRACTION = 1 / 3  # of the lines; low because many sequences have one id, and thus no separator

_WORD_START = re.compile(r"(?<!\S)[^\w\s]*+[^\W\d_]")
_SINGLE_WORD = re.compile(r"\W*+(?:[^\W\d_][^\s\d_:/.|]*+\W*+)?")  # with any surrounding punctuation
_EMBEDDED_JSON_START = re.compile(r'(\[\s*)?\{\s*"|\[\s*"')
_LIST_ITEM_START = r"""\s*(["'\d]|-\d|np\.)"""
_LIST_LITERAL_START = re.compile(rf"""\s*(\[(\s*\[)*{_LIST_ITEM_START}|\[\s*\]|[({{]\s*'[^']*'\s*[,)}}])""")
_ARRAY_ITEM = re.compile(r""""((?:[^"\\]|\\.)*+)"|([^\s"'{},][^\s"{},]*+)""")  # quoted or bare
_POSTGRES_ARRAY = re.compile(rf"\s*\{{(?:(?:{_ARRAY_ITEM.pattern})(?:, ?(?:{_ARRAY_ITEM.pattern}))*+)?\}}\s*")
_NUMBER_TUPLE = re.compile(r"\s*\((?:-?\d[\d.]*+,[-\d.,\s]*+)?\)\s*")
_BACKSLASH_ESCAPE = re.compile(r"\\(.)")
# NumPy prints string arrays without commas, and Python would concatenate the adjacent strings.
_ADJACENT_STRINGS = re.compile(r"""[^\s,\[]['"]\s+['"]""")

# The notations overlap: "1,234" matches two of them.
_NUMBER_NOTATIONS = (
    _NumberNotation(re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,4})?", re.I), ",", "."),
    _NumberNotation(re.compile(r"[-+]?[1-9]\d{0,2}((,\d{2,3})*,\d{3})(\.\d+)?"), ",", "."),
    _NumberNotation(re.compile(r"[-+]?\d+,\d+(e[-+]?\d{1,4})?", re.I), ".", ","),
    _NumberNotation(re.compile(r"[-+]?[1-9]\d{0,2}((\.\d{3})+,\d+|(\.\d{3}){2,})"), ".", ","),
)
_DIGIT_GROUP_SEPARATOR = re.compile(r"(?<=\d)[ '\u2019](?=\d{3}(?!\d))")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = re.compile(
    rf"(\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|(\d\d?[- ]{_MONTH}|{_MONTH} \d\d?),?[- ]\d{{2,4}}"
    r"|\d\d? \d\d?, \d{4}|\d\d?:\d\d)"
    r"[-+\d:.,TZ ]*([AP]M ?)?(GMT|UTC|[A-Z]{1,2}[SD]T)?[-+\d:]*",
    re.I,
)


# Text


def cell_to_text(value: Any) -> str:
    """Convert a cell to text. A list contributes only its strings, and a mapping only its "text" value."""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, Mapping):
        text = value.get("text")
        return text if isinstance(text, str) else ""
    if isinstance(value, Iterable):
        return " ".join(filter(None, map(_list_item_to_text, value)))
    if isinstance(value, float) and value.is_integer() and abs(value) < _EXACT_INTEGER_LIMIT:
        return str(int(value))  # spreadsheets store 5 as 5.0
    return "" if is_missing(value) else str(value)


def _list_item_to_text(item: Any) -> str:
    if isinstance(item, list):  # a tokenized sentence
        return " ".join(token for token in item if isinstance(token, str))
    return cell_to_text(item) if isinstance(item, str | bytes | Mapping) else ""


def extract_document_text(value: Any) -> str:
    """Convert a cell of the text column like `cell_to_text`, after parsing it if it holds serialized JSON."""
    if not isinstance(value, str):
        return cell_to_text(value)
    if value.startswith(("{", "[")) and _EMBEDDED_JSON_START.match(value):
        with suppress(ValueError, RecursionError):
            return cell_to_text(json.loads(value))
    return value


def is_missing_text(text: str) -> bool:
    """Return whether `text` is blank, or is how R, pandas, Excel or a database exports a missing value."""
    return text.strip() in _MISSING_TEXTS


def is_prose(text: str) -> bool:
    """Return whether `text` has several words, or is in a script that is written without spaces."""
    head = text[:_SNIFF_LENGTH]
    return len(_WORD_START.findall(head)) >= _MIN_PROSE_WORDS or is_unspaced(head)


# Numbers and dates


def parse_number_candidates(text: str) -> set[Decimal]:
    """Return each number that `text` may denote: none, one, or two for an ambiguous text such as "1,234"."""
    if len(text) > _SNIFF_LENGTH:
        return set()
    normalized = unicodedata.normalize("NFKC", text).strip().replace("\N{MINUS SIGN}", "-")
    normalized = _DIGIT_GROUP_SEPARATOR.sub("", normalized)
    return {
        Decimal(normalized.replace(thousands_separator, "").replace(decimal_separator, "."))
        for pattern, thousands_separator, decimal_separator in _NUMBER_NOTATIONS
        if pattern.fullmatch(normalized)
    }


def is_date(text: str) -> bool:
    """Return whether `text` is a date or a time in any common format."""
    return len(text) <= _SNIFF_LENGTH and bool(_DATE.fullmatch(text))


def is_numeric(text: str) -> bool:
    """Return whether `text` is a number, a price, a percentage or a date, and thus unlikely to be a column name."""
    return bool(parse_number_candidates(text.strip("$€£¥% "))) or is_date(text)


def is_range_index(cells: Sequence[str]) -> bool:
    """Return whether the cells are "0", "1" and so on, which are pandas' default column names."""
    return all(cell == str(index) for index, cell in enumerate(cells))


# Lists and ids


def is_list(value: Any) -> bool:
    """Return whether `value` is a list, tuple, set, array or other iterable of items."""
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def starts_with_list_literal(text: str) -> bool:
    return bool(_LIST_LITERAL_START.match(text))


def is_list_literal(text: str) -> bool:
    """Return whether `text` looks like a serialized list, tuple, set or PostgreSQL array. It may fail to parse."""
    if not text.rstrip().endswith(("]", ")", "}")):
        return False
    return starts_with_list_literal(text) or bool(_NUMBER_TUPLE.fullmatch(text) or _POSTGRES_ARRAY.fullmatch(text))


def parse_python_literal(text: str) -> Any:
    """Parse the `repr` of a Python value without executing it.

    Raises:
        WordkinError: If `text` is too long or is not a literal. The message is the cause of a malformed record.
    """
    if len(text) > _MAX_LITERAL_LENGTH:
        raise WordkinError(f"it is a Python literal longer than the limit of {_MAX_LITERAL_LENGTH:,} characters")
    if text.startswith("[") and _ADJACENT_STRINGS.search(text):
        raise WordkinError("its list has no commas, like a printed NumPy array; call .tolist() before saving it")
    try:
        with warnings.catch_warnings(action="ignore"):  # about escape sequences that Python 2 allowed
            return ast.literal_eval(text)
    except ValueError, SyntaxError, TypeError, RecursionError, MemoryError:
        raise WordkinError("it is neither valid JSON nor a Python literal") from None


def _parse_list_literal(text: str) -> Any:
    if _POSTGRES_ARRAY.fullmatch(text):
        items = _ARRAY_ITEM.findall(text)
        return [bare or _BACKSLASH_ESCAPE.sub(r"\1", quoted) for quoted, bare in items if bare != "NULL"]
    try:
        return json.loads(text)
    except ValueError, RecursionError:
        return parse_python_literal(text.strip())


def extract_list_items(cell: Any) -> list[Any] | None:
    """Return the items of a list or a list literal, flattened by one level, or None for any other cell.

    A string that resembles a list but does not parse, such as "[1] see [2]", is ordinary text.
    """
    if isinstance(cell, str) and is_list_literal(cell):
        try:
            cell = _parse_list_literal(cell)
        except WordkinError:
            return None
    if not is_list(cell):
        return None
    items: list[Any] = []
    for element in cell:
        if is_list(element):
            items.extend(element)
        else:
            items.append(element)
    return items


def classify_list_item(item: Any) -> ItemKind:
    if not isinstance(item, str):
        return "number" if is_number(item) else "prose"
    if is_prose(item):
        return "prose"
    return "word" if _SINGLE_WORD.fullmatch(item) else "identifier"


def detect_id_separator(samples: Iterable[Any], config: CorpusConfig) -> str | None:
    """Return the separator between the ids in these lines, cells or items, or None for whitespace."""
    if config.tokenizer == "whitespace":
        return None
    lines = [sample for sample in samples if isinstance(sample, str) and sample.strip()]
    line_counts = {separator: sum(separator in line for line in lines) for separator in _ID_SEPARATORS}
    most_common = max(line_counts, key=line_counts.__getitem__)
    return most_common if line_counts[most_common] > _MIN_SEPARATED_FRACTION * len(lines) else None


def parse_event_ids(cell: Any) -> list[str]:
    """Return the id in the cell of one event, which may contain spaces and commas, or the ids in a list."""
    if isinstance(cell, bytes):
        cell = cell_to_text(cell)
    if isinstance(cell, str) and not is_list_literal(cell):
        return [] if is_missing_text(cell) else [cell.strip()]
    return parse_ids(cell, None)


def parse_ids(cell: Any, separator: str | None) -> list[str]:
    """Return the ids in a list, a list literal, a string of ids between `separator`s, or a single value."""
    if isinstance(cell, bytes):
        cell = cell_to_text(cell)
    if isinstance(cell, str) and is_list_literal(cell):
        cell = _parse_list_literal(cell)
    if isinstance(cell, str):
        return list(filter(None, map(str.strip, cell.split(separator))))
    return format_ids(cell if is_list(cell) else [cell])
