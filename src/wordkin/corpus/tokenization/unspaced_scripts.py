"""Word segmentation for scripts that are written without spaces, such as Chinese, Japanese and Thai.

It uses ICU's dictionaries, from the optional package icu4py.
"""

import re
from functools import cache
from typing import Any
lazy from importlib.util import find_spec

from wordkin.common.errors import format_option, format_value, import_optional, warn
from wordkin.corpus.tokenization.patterns import compile_patterns

_MIN_CLAUSE_LENGTH = 12  # characters; a shorter run may be a name within text in another script
_SNIFF_LENGTH = 4000  # characters from which the script of a block is detected
_CANDIDATE_CHARACTER = re.compile("[\u0e00-\u1fff\u2e80-\U0003ffff]")  # a superset, which is much faster to search for


@cache
def _is_segmenter_installed() -> bool:
    return find_spec("icu4py") is not None


def _import_segmenter(example: str) -> Any:
    """Import ICU's word breakers, or raise a `WordkinError` that quotes the text `example`."""
    purpose = f"The text {format_value(example, 30)} has no spaces between its words. Splitting it"
    hint = f" Or split the words yourself, and pass {format_option('tokenizer', 'whitespace')}."
    return import_optional("icu4py.breakers", purpose, "segment", hint)


def _segment_run(match: Any) -> str:
    run = match[0]
    if len(run) < _MIN_CLAUSE_LENGTH and not _is_segmenter_installed():
        return f" {run} "
    words = _import_segmenter(run).WordBreaker(run, "und")
    return f" {' '.join(words)} "


def _has_unspaced_run(text: str, min_length: int) -> bool:
    if text.isascii():
        return False
    return any(len(run) >= min_length for run in compile_patterns().unspaced_run.findall(text))


def is_unspaced(text: str) -> bool:
    """Return whether `text` is likely to contain several words with no spaces between them."""
    return _has_unspaced_run(text, _MIN_CLAUSE_LENGTH // 2)


def insert_word_spaces(text: str) -> str:
    """Insert spaces around each word of an unspaced script.

    Raises:
        WordkinError: If `text` contains a whole clause in such a script and icu4py is not installed.
    """
    if text.isascii() or not _CANDIDATE_CHARACTER.search(text):
        return text
    segmented_text: str = compile_patterns().unspaced_run.sub(_segment_run, text)
    return segmented_text


def check_segmenter_available(text: str) -> None:
    """Raise `WordkinError` if over a third of the letters of `text` are in unspaced scripts and icu4py is missing.

    This catches a corpus whose clauses are all too short for `insert_word_spaces` to raise.
    """
    sample = text[:_SNIFF_LENGTH]
    if sample.isascii() or _is_segmenter_installed():
        return
    runs = compile_patterns().unspaced_run.findall(sample)
    unspaced_count = sum(map(len, runs))
    letter_count = sum(map(str.isalpha, sample))
    if 3 * unspaced_count > letter_count:
        _import_segmenter(max(runs, key=len))


def warn_if_unsegmented(text: str) -> None:
    """Warn if splitting `text` at whitespace would turn a whole sentence into one token."""
    if _has_unspaced_run(text, 2 * _MIN_CLAUSE_LENGTH):
        warn(
            f"Some text has no spaces between its words, and {format_option('tokenizer', 'whitespace')} "
            "does not split it."
        )
