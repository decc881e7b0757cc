"""Cleaning of text for display, and sentence splitting that agrees with the tokenizer."""

import re
import unicodedata
from collections.abc import Iterator

from wordkin.corpus.tokenization.markup import escape_markup, remove_markup
from wordkin.corpus.tokenization.normalization import (
    CHARACTER_VARIANT,
    decode_entities,
    get_canonical_form,
    repair_split_words,
    replace_escaped_whitespace,
    to_lowercase,
)
from wordkin.corpus.tokenization.patterns import compile_patterns

# Punctuation that follows a sentence terminator and belongs to the same sentence. A quotation mark before a letter
# opens the next sentence instead.
_CLOSING_PUNCTUATION = re.compile(r"(?:[.!?。！？)\]）」』]|[\"'“”’»«](?![^\W\u3040-\u9fff]))*")


def clean_markup(text: str) -> str:
    """Return `text` for display: without tags and invisible characters, and with entities decoded.

    Newlines are preserved, and decoded text is never removed as markup by a later call.
    """
    text = remove_markup(repair_split_words(text))
    text = replace_escaped_whitespace(text)
    text = escape_markup(decode_entities(text))
    if text.isascii():
        return text
    text = CHARACTER_VARIANT.sub(_replace_if_length_changes, text)
    return unicodedata.normalize("NFC", text)


def _replace_if_length_changes(match: re.Match[str]) -> str:
    """Keep curly apostrophes and full-width letters for display. `fold_case` replaces those one for one."""
    canonical_form = get_canonical_form(match[0])
    return match[0] if len(canonical_form) == len(match[0]) else canonical_form


def fold_case(text: str) -> str:
    """Spell the output of `clean_markup` as its tokens are spelled, keeping the index of every character."""
    if text.isascii():
        return text.replace("`", "'").lower()
    return to_lowercase(CHARACTER_VARIANT.sub(_replace_if_length_is_equal, text))


def _replace_if_length_is_equal(match: re.Match[str]) -> str:
    canonical_form = get_canonical_form(match[0])
    return canonical_form if len(canonical_form) == len(match[0]) else match[0]


def iter_sentence_spans(line: str) -> Iterator[tuple[int, int]]:
    """Yield the start and stop index of each sentence in one line of cleaned text. The spans cover the line."""
    start = 0
    for terminator in compile_patterns().sentence_end.finditer(line):
        if terminator.start() < start:
            continue
        closing_punctuation = _CLOSING_PUNCTUATION.match(line, terminator.end())
        stop = closing_punctuation.end() if closing_punctuation else terminator.end()
        yield start, stop
        start = stop
    if start < len(line):
        yield start, len(line)


def split_sentences(line: str) -> list[str]:
    """Return the non-empty sentences of one line of cleaned text."""
    sentences = (line[start:stop].strip() for start, stop in iter_sentence_spans(line))
    return [sentence for sentence in sentences if sentence]
