"""A fast scan of a long text for anchors: the few positions that may lie in an email address or a phone number."""

from functools import cache

import numpy as np

from wordkin.compute.bits import as_pointer
from wordkin.compute.jit import jit_inline, jit_kernel
from wordkin.corpus.tokenization.phone_numbers import MIN_PHONE_DIGITS

_MAX_DIGIT_DISTANCE = 8  # between consecutive digits of a number; this allows for "&nbsp;" and a space
_STRIPE_LENGTH = 32  # characters that are rejected together, with SIMD instructions
_PADDING = " " * (_STRIPE_LENGTH + 4)  # completes the last stripe, and the lookahead from the last character
_FIRST_NON_ASCII_DIGIT = 0x660
_TABLE_SIZE = 0x20000  # all decimal digits have lower code points
_CASE_BIT = 32  # of an ASCII letter; it also maps "[" to "{"
_ISO_DATE_LENGTH = 10
_SPACE, _PERIOD, _COLON, _HYPHEN, _AT, _PARENTHESIS, _BRACE, _PERCENT, _HASH = b" .:-@({%#"
_ZERO, _TWO, _FOUR, _SIX, _A, _D, _O, _T, _Z = b"0246adotz"


def find_anchors(text: str) -> list[int]:
    """Return the ascending indices of each "@", its spelled or encoded forms, and each seventh or later digit."""
    padded_text = text + _PADDING
    if text.isascii():
        codes = np.frombuffer(padded_text.encode(), np.uint8)
    else:
        codes = np.frombuffer(padded_text.encode("utf-32-le", "surrogatepass"), np.uint32)
    anchors = np.empty(len(codes), np.int32)
    anchor_count = _scan_text(codes, len(text), _build_ascii_table(), anchors)
    indices: list[int] = anchors[:anchor_count].tolist()
    return indices


@cache
def _build_ascii_table() -> np.ndarray:
    """Return a byte for each code point: "0" for a digit of any script, lowercase for ASCII, and otherwise 0."""
    code_points = np.arange(_TABLE_SIZE, dtype=np.uint32)
    table = np.zeros(_TABLE_SIZE, np.uint8)
    table[:128] = list(bytes(range(128)).lower())
    table[np.strings.isdecimal(code_points.view("U1"))] = _ZERO
    table[ord("＠")] = _AT
    return table


@jit_inline
def _starts_dot(codes: np.ndarray, i: int) -> bool:
    return bool((codes[i] | _CASE_BIT == _D) & (codes[i + 1] | _CASE_BIT == _O) & (codes[i + 2] | _CASE_BIT == _T))


@jit_inline
def _is_bracket(code: int) -> bool:
    return (code == _PARENTHESIS) | (code | _CASE_BIT == _BRACE)


@jit_inline
def _starts_iso_date(codes: np.ndarray, i: int) -> bool:
    """Return whether a date such as "2024-01-31" starts at `i`. Every line of a log has one."""
    is_year = codes[i] == _TWO and codes[i + 1] == _ZERO and codes[i + 4] == _HYPHEN
    is_month_and_day = _ZERO <= codes[i + 5] < _TWO and codes[i + 7] == _HYPHEN and _ZERO <= codes[i + 8] < _FOUR
    next_code = codes[i + _ISO_DATE_LENGTH]
    return bool(is_year and is_month_and_day and (next_code <= _SPACE or next_code | _CASE_BIT == _T))


@jit_inline
def _is_mention(codes: np.ndarray, i: int) -> bool:
    """Return whether the "@" at `i` starts a user name, which most lines of a chat have, and not a domain."""
    if codes[max(i - 1, 0)] > _SPACE:
        return False
    stop = i + 1
    while stop < i + _STRIPE_LENGTH and codes[stop] > _SPACE and codes[stop] != _PERIOD:
        stop += 1
    return bool(stop > i + 1 and codes[stop] <= _SPACE)


@jit_inline
def _has_candidate(codes: np.ndarray, start: int) -> bool:
    """Return whether the stripe at `start` may have an anchor. The loop has no branch, so it is vectorized."""
    has_candidate = False
    for i in range(start, start + _STRIPE_LENGTH):
        code = codes[i]
        is_digit = (code >= _ZERO) & (code < _ZERO + 10)
        has_candidate |= is_digit | (code == _AT) | _is_bracket(code) | (code >= _FIRST_NON_ASCII_DIGIT)
        has_candidate |= _starts_dot(codes, i)
    return has_candidate


@jit_kernel
def _scan_text(padded_codes: np.ndarray, length: int, table: np.ndarray, anchors: np.ndarray) -> int:
    """Write the anchors among the first `length` code points to `anchors`, and return their number."""
    codes = as_pointer(padded_codes)
    anchor_count = 0
    digit_count = 0
    last_digit_index = 0
    date_stop = 0
    for start in range(0, length, _STRIPE_LENGTH):
        if not _has_candidate(codes, start):
            continue
        for i in range(start, start + _STRIPE_LENGTH):
            character = table[min(codes[i], _TABLE_SIZE - 1)]
            if character == _ZERO:
                previous_code = codes[max(i - 1, 0)]
                follows_word = previous_code == _COLON or _A <= previous_code | _CASE_BIT <= _Z
                if follows_word or i - last_digit_index > _MAX_DIGIT_DISTANCE:
                    digit_count = 0
                if not digit_count and _starts_iso_date(codes, i):
                    date_stop = i + _ISO_DATE_LENGTH
                digit_count += i >= date_stop
                last_digit_index = i
                is_anchor = (
                    digit_count >= MIN_PHONE_DIGITS
                    or (previous_code == _PERCENT and codes[i] == _FOUR)  # %40
                    or (previous_code == _HASH and codes[i] == _SIX)  # &#64;
                )
            elif _is_bracket(character):
                is_anchor = codes[i + 1] | _CASE_BIT == _A and codes[i + 2] | _CASE_BIT == _T
            elif character == _AT:
                is_anchor = not _is_mention(codes, i)
            else:
                is_anchor = _starts_dot(codes, i) and not _A <= codes[i + 3] | _CASE_BIT <= _Z
            if is_anchor:
                anchors[anchor_count] = i
                anchor_count += 1
    return anchor_count
