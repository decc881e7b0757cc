"""Detection of phone numbers in any national layout.

Nearly every sequence of 7 to 12 digits is a valid number in some country, so numbering plans cannot tell a number of
an unknown country from other digits. A run of digits is therefore a phone number unless it reads as something else.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

MIN_PHONE_DIGITS = 7  # the length of a local number
_MAX_PHONE_DIGITS = 15  # the limit of the E.164 standard
_MIN_TABLE_GROUPS = 6  # a longer run with fewer groups may be two numbers
_MAX_SINGLE_DIGIT_GROUPS = 2  # as in "1 800 ..." and "0 9 11 ..."
_CONTEXT_LENGTH = 24  # characters before a run that are searched for a label or a currency sign

_DASH = "[-\u2010-\u2015\u2212\u30fc\uff0d]"
_SPACE = r"[^\S\n]"
_SEPARATOR = rf"(?:{_SPACE}?(?:{_DASH}|[/()（）\[\]]){_SPACE}?){{1,2}}|{_SPACE}{{1,2}}|[.·•]| \. |,(?=\d{{3}}(?!\d))"
_AREA_CODE_OPENING = r"[(（] ?(?=[+\d][\d -]{0,5}[)）])"
_LABEL = r"tel|t[eé]l[eé](?:ph|f)on[eo]?|ph|phone|fax|mob|mobile?|cell|call|whatsapp|тел|телефон|电话|電話"
# Digits that follow a letter belong to a name, such as "D7000", unless the letters are a label or an escape sequence.
_START = r"(?:(?<![a-zA-Z\d])|(?<=\\[nt])|(?<=(?i:tel|fax|mob))|(?<=(?i:call))|(?<=(?i:phone)))"
_FIRST_DIGIT = rf"(?=[\d(（+＋])(?:{_AREA_CODE_OPENING})?(?:[+＋] ?\(?|{_START})\d"
_DIGIT_RUN = re.compile(rf"{_FIRST_DIGIT}(?:(?:{_SEPARATOR})?\d){{{MIN_PHONE_DIGITS - 1},}}")
_DIGIT_GROUP = re.compile(r"\d+")

# The patterns below are compiled by `re` on first use, because most queries have no run of digits.
_DIALING_PREFIX = r"(?!0 1 2|000 )[+＋(（0０٠۰०]"  # a country code, an area code or a trunk prefix
_PRECEDING_LABEL = rf"(?i)(?<![a-z])(?:{_LABEL})(?:\W+(?:me|us|at|on|no|number|is))*\W*$"
_PRECEDING_CURRENCY = r"[$€£¥₹] ?$"

_YEAR = r"(?:1[5-9]|20)\d\d"
_DAY_OR_MONTH = r"[0-3]?\d"
_DATES = (
    rf"{_YEAR}[-./]{_DAY_OR_MONTH}[-./]{_DAY_OR_MONTH}",
    rf"{_DAY_OR_MONTH}[-./]{_DAY_OR_MONTH}[-./]{_YEAR}",
    rf"{_DAY_OR_MONTH}/{_DAY_OR_MONTH}/\d\d",
)
# These are never part of a phone number, so they divide a run.
_QUANTITIES = (
    rf"(?<![\d./])(?:{'|'.join(_DATES)})(?!\d|[./]\d)",
    r"(?<![\d.])(?:(?:0|[1-9]\d*)\.\d\d?|(?<!\+)\d\.\d{4,}|0\.\d+)(?!\.?\d)",  # 5.6, 3.141592
    r"(?<![\d.])\d{1,3}(?:,\d{3})+(?!-?\d{3} ?\d{3}(?!\d))(?:\.\d+)?",  # 1,250,000
    rf"(?<=\(){_YEAR}$",
)
_QUANTITY = "|".join(_QUANTITIES)
_YEAR_OR_SEASON = rf"{_YEAR}(?:[-/]\d\d(?!\d))?"
_YEARS = rf"(?:{_DAY_OR_MONTH} )?\(?{_YEAR_OR_SEASON}(?:(?:\D+{_YEAR_OR_SEASON})+| [0-2]?\d)"  # 1957 -- 1959
_RANGE = rf"(?>[1-9]\d{{0,2}} ?{_DASH} ?[1-9]\d{{0,2}}0?|1/[1-9]\d*)"
# These are phone numbers only after a label.
_AMBIGUOUS_FORMS = (
    rf"(?:[1-9]\d{{0,2}} )?{_RANGE}(?:[ /(]+{_RANGE}|(?<=0) ?{_DASH} ?1/\d+)+",  # 18-55 55-200, 1/200 1/400
    rf"[1-9]\d{{1,3}}0 ?{_DASH}+ ?[1-9]\d{{1,3}}0",  # 100-3200
    r"[1-9](?:\s\d{3}){2}|[1-9]\d?(?:\.\d{3}){2}|[1-9]\d{0,2}(?:[.\s]\d{3})+[.\s]000",  # 1 250 300, 300 000 000
    r"[1-9]\d{0,2}0{4,}",  # 2500000
    r"97[89](?:-?\d){10}",  # an ISBN
    r"(?:[12]?\d?\d\.){3}[12]?\d?\d(?<!^\d\d\.\d\d\.\d\d\.\d\d)",  # an IP address
    r"(?:\d+\.){1,4}\d(?:\.\d+){0,3}",  # a version
    r"\d+ \. \d+",  # the end of one sentence and the start of the next, in tokenized text
)
_AMBIGUOUS_FORM = "|".join(_AMBIGUOUS_FORMS)


def iter_phone_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and stop index of each phone number in `text`. None spans lines."""
    for run in _DIGIT_RUN.finditer(text):
        without_quantities = re.sub(_QUANTITY, lambda match: "\n" * len(match[0]), run[0])
        for candidate in _DIGIT_RUN.finditer(without_quantities):
            start = run.start() + candidate.start()
            preceding_text = text[max(start - _CONTEXT_LENGTH, 0) : start].rpartition("\n")[2]
            if _is_phone_number(candidate[0], preceding_text):
                yield start, run.start() + candidate.end()


def _is_phone_number(run: str, preceding_text: str) -> bool:
    if re.fullmatch(_YEARS, run) or re.search(_PRECEDING_CURRENCY, preceding_text):
        return False
    if re.match(_DIALING_PREFIX, run) or re.search(_PRECEDING_LABEL, preceding_text):
        return True
    return not (re.fullmatch(_AMBIGUOUS_FORM, run) or _is_number_list(run))


def _is_number_list(run: str) -> bool:
    """Return whether `run` is a row of a table, or a series such as "100 200 400 800" or "1 2 4 8 16 32"."""
    groups = _DIGIT_GROUP.findall(run)
    lengths = list(map(len, groups))
    if max(lengths) >= MIN_PHONE_DIGITS:
        return False
    if lengths.count(1) > _MAX_SINGLE_DIGIT_GROUPS and lengths[-1] < 3:
        return True
    if sum(lengths) > _MAX_PHONE_DIGITS and len(groups) >= _MIN_TABLE_GROUPS and groups == run.split():
        return True
    values = list(map(int, groups))
    is_sorted = values in (sorted(set(values)), sorted(set(values), reverse=True))
    is_round = all(value % 10 == 0 or (value < 200 and value % 5 == 0) for value in values)
    is_doubling = all(second == 2 * first for first, second in pairwise(values))
    is_consecutive = all(second == first + 1 for first, second in pairwise(values))
    if len(values) == 2:  # "1920 1080", but not "370 9100"
        return is_round and lengths[0] == lengths[1] < 5
    return (is_sorted and is_round) or is_doubling or is_consecutive
