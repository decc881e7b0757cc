"""Extraction of the sentences that contain a word from a passage of text."""

import random
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from wordkin.corpus.tokenization.redaction import label_masked_pii, mask_pii
from wordkin.corpus.tokenization.sentences import clean_markup, fold_case, iter_sentence_spans

type Tokenize = Callable[[str], list[str]]

_MAX_CONTEXT_LENGTH = 140  # characters that are quoted on each side of the word
# Characters that are examined on each side of the word. An address that starts in the quoted part ends within them.
SCAN_RADIUS = 500
CUT_MARKER = "\ud805"  # marks where a passage starts or stops inside a very long line
_PHRASE_SEPARATOR_PATTERN = r"(?:_|[^\w\n]{0,9})"


class Quote(NamedTuple):
    """A sentence, split around the word that it illustrates."""

    before: str
    word: str
    after: str

    @property
    def text(self) -> str:
        return self.before + self.word + self.after


def _format_context(text: str) -> str:
    return re.sub(r"\s+", " ", label_masked_pii(text))


def _extract_quote(text: str, start: int, stop: int) -> Quote | None:
    """Return the redacted sentence around `text[start:stop]`, truncated if it is long.

    Returns None if the span itself is redacted, or if it is near a cut. `text` must be free of markup.
    """
    prefix = text[max(0, start - SCAN_RADIUS) : start].rpartition("\n")[2]
    word = text[start:stop]
    suffix = text[stop : stop + SCAN_RADIUS].partition("\n")[0]
    if CUT_MARKER in prefix + suffix:  # an overlapping passage contains the whole sentence
        return None

    line = mask_pii(prefix + word + suffix)
    word_start = len(prefix)
    word_stop = word_start + len(word)
    if line[word_start:word_stop] != word:
        return None

    spans = list(iter_sentence_spans(line))
    sentence_start = max(span_start for span_start, _ in spans if span_start <= word_start)
    sentence_stop = min(span_stop for _, span_stop in spans if span_stop >= word_stop)
    before = line[sentence_start:word_start]
    after = line[word_stop:sentence_stop]
    # Truncation also drops the partial word at the cut.
    if len(before) > _MAX_CONTEXT_LENGTH:
        before = "… " + re.sub(r"^\S{0,30}\s", "", before[-_MAX_CONTEXT_LENGTH:])
    if len(after) > _MAX_CONTEXT_LENGTH:
        after = re.sub(r"\s\S{0,30}$", "", after[:_MAX_CONTEXT_LENGTH]) + " …"
    return Quote(_format_context(before).lstrip(), word, _format_context(after).rstrip())


def _compile_word_pattern(word: str) -> re.Pattern[str]:
    """Return a pattern for candidate occurrences of `word` in case-folded text. The tokenizer must confirm each."""
    folded_word = fold_case(clean_markup(word))
    phrase_parts = folded_word.split("_")
    literals = phrase_parts if all(phrase_parts) else [folded_word]
    pattern = _PHRASE_SEPARATOR_PATTERN.join(map(re.escape, literals))
    if "a" <= folded_word[-1] <= "z":
        pattern += "(?![a-z])"
    return re.compile(pattern)


def _expand_to_whitespace(text: str, start: int, stop: int) -> str:
    """Return `text[start:stop]` extended to the nearest whitespace, beyond which no tokenizer rule looks."""
    prefix = text[max(0, start - _MAX_CONTEXT_LENGTH) : start].rpartition(" ")[2].rpartition("\n")[2]
    suffix = text[stop : stop + _MAX_CONTEXT_LENGTH].partition(" ")[0].partition("\n")[0]
    return prefix + text[start:stop] + suffix


def iter_literal_quotes(word: str, text: str, folded_text: str, tokenize: Tokenize) -> Iterator[Quote]:
    """Yield the sentences in which `word` occurs literally and as a token, in a fixed pseudorandom order.

    Args:
        word: A token, which may be a phrase.
        text: A passage without markup.
        folded_text: `fold_case(text)`, which the caller computes once for all words.
        tokenize: The tokenizer that produced `word`.
    """

    def contains_token(fragment: str) -> bool:
        return " " in word or not {word, clean_markup(word)}.isdisjoint(tokenize(fragment))

    spans = [match.span() for match in _compile_word_pattern(word).finditer(folded_text)]
    random.Random(0).shuffle(spans)
    for start, stop in spans:
        if not contains_token(_expand_to_whitespace(text, start, stop)):
            continue
        quote = _extract_quote(text, start, stop)
        if quote and contains_token(quote.text):  # in the whole sentence, the word may be part of a phrase
            yield quote


def iter_tokenized_quotes(word: str, text: str, tokenize: Tokenize) -> Iterator[Quote]:
    """Yield the sentences in which some chunk of text tokenizes to `word`.

    This is the slow fallback for a tokenizer that changes the spelling, as a lemmatizer turns "went" into "go".
    """
    for line in text.split("\n"):
        if word not in tokenize(line):
            continue
        for chunk in re.finditer(r"\S+", line):
            if word in tokenize(chunk[0]) and (quote := _extract_quote(line, *chunk.span())):
                yield quote
