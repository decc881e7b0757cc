"""Conversion of item ids to vocabulary words. The integer 7 and the string "7" are the same id."""

import numbers
from collections.abc import Iterable, Set
from typing import Any

import numpy as np

from wordkin.common.errors import WordkinError, format_value
from wordkin.common.validation import is_missing

# Graph libraries pad short walks with -1. Other negative integers are valid ids, because hashes are often negative.
PADDING_ID = -1


def is_integer(value: object) -> bool:
    """Return whether `value` is a Python or NumPy integer. A bool is not."""
    return isinstance(value, numbers.Integral) and not isinstance(value, bool)


def is_number(value: object) -> bool:
    """Return whether `value` is a Python or NumPy integer or float."""
    return is_integer(value) or isinstance(value, float | np.floating)


def get_exact_integer_limit(float_type: Any) -> float:
    """Return the magnitude from which `float_type` can no longer represent every integer."""
    return 2.0 ** (np.finfo(float_type).nmant + 1)


def _convert_float_id(value: Any) -> int:
    if not float(value).is_integer():
        raise WordkinError(f"{value} is not an integer, so it is not a valid id")
    if abs(value) >= get_exact_integer_limit(type(value)):
        raise WordkinError(f"{value} is too large for a float to represent exactly, so pass ids as integers")
    return int(value)


def _format_id(value: Any) -> str:
    """Return the word for an id, or "" for padding and missing values. A string is returned unchanged."""
    if isinstance(value, str):
        return value
    if is_number(value):
        if value != value:  # NaN, of any float type
            return ""
        integer = int(value) if is_integer(value) else _convert_float_id(value)
        return "" if integer == PADDING_ID else str(integer)
    if is_missing(value) or value is np.ma.masked:
        return ""
    raise WordkinError(f"{format_value(value)} is neither a string nor an integer, so it is not a valid id")


def format_ids(sequence: Iterable[Any]) -> list[str]:
    """Return the words for a sequence of ids, without padding and missing values.

    The words of a set are sorted, because its iteration order changes from run to run.

    Raises:
        WordkinError: If an item is not a valid id. The message is a clause, to which the caller adds the location.
    """
    is_tensor = hasattr(sequence, "detach")  # iterating over a PyTorch tensor yields tensors
    items = np.asarray(sequence) if is_tensor else sequence
    words = [word for word in map(_format_id, items) if word]
    return sorted(words) if isinstance(sequence, Set) else words
