"""The built-in rules that split text into words.

Apart from those of `WordSplitter.strip_markup`, no rule looks across whitespace. `ChunkCache` relies on this to
tokenize each distinct whitespace-delimited chunk only once, however often it occurs.
"""

import re
from dataclasses import dataclass

from wordkin.corpus.tokenization.contact_removal import remove_contact_details, remove_urls
from wordkin.corpus.tokenization.markup import remove_markup
from wordkin.corpus.tokenization.normalization import (
    decode_entities,
    normalize_characters,
    repair_split_words,
    replace_escaped_whitespace,
    to_lowercase,
)
from wordkin.corpus.tokenization.patterns import (
    LINE_END,
    RULES_VERSION,
    SENTENCE_END,
    compile_patterns,
    compile_token_pattern,
)
from wordkin.corpus.tokenization.unspaced_scripts import (
    check_segmenter_available,
    insert_word_spaces,
    warn_if_unsegmented,
)

__all__ = ["LINE_END", "SENTENCE_END", "WordSplitter", "to_single_line"]

_WINDOWS_PATH = re.compile(r":\\(?<=\b[C-Hc-h]:\\)\S*")  # the \n in C:\new is not an escape sequence


@dataclass(frozen=True)
class WordSplitter:
    """Splits text into tokens. By default it drops markup, URLs, contact details and punctuation.

    Attributes:
        whitespace_only: Split at whitespace, and leave the text unchanged.
        keep_case: Do not lowercase.
        mark_sentences: Emit `SENTENCE_END` after each sentence.
        rules_version: The version of the default rules. See `RULES_VERSION`.
    """

    whitespace_only: bool = False
    keep_case: bool = False
    mark_sentences: bool = False
    rules_version: int = RULES_VERSION

    def __call__(self, document: str) -> list[str]:
        """Return the tokens of one document."""
        return self.split(self.strip_markup(to_single_line(document)))

    def strip_markup(self, text: str) -> str:
        """Remove markup and contact details. Only this step needs whole lines, because both contain spaces."""
        if self.whitespace_only:
            return text
        text = remove_markup(repair_split_words(text))
        return text if self.rules_version == 1 else remove_contact_details(text)

    def check_script(self, text: str) -> None:
        """Raise `WordkinError` if much of `text` is in a script that needs a segmenter which is not installed."""
        if not self.whitespace_only:
            check_segmenter_available(text)

    def split(self, text: str) -> list[str]:
        """Return the tokens of `text`, which is free of markup, with `LINE_END` for each newline."""
        return self._split_at_whitespace(text) if self.whitespace_only else self._split_into_words(text)

    def _split_at_whitespace(self, text: str) -> list[str]:
        warn_if_unsegmented(text)
        if self.mark_sentences:
            text = compile_patterns().chunk_final_sentence_end.sub(rf"\g<0> {SENTENCE_END}", text)
        return text.replace("\n", f" {LINE_END} ").split()

    def _split_into_words(self, text: str) -> list[str]:
        if "\\" in text:
            text = _WINDOWS_PATH.sub(lambda path: path[0].replace("\\", " "), text)
            text = replace_escaped_whitespace(text)
        text = remove_urls(decode_entities(text))
        text = normalize_characters(text)
        if not self.keep_case:
            text = to_lowercase(text)
        text = insert_word_spaces(text)
        if self.mark_sentences:
            text = compile_patterns().sentence_end.sub(SENTENCE_END, text)
        tokens: list[str] = compile_token_pattern(self.rules_version).findall(text.replace("\n", LINE_END))
        return tokens


def to_single_line(document: str) -> str:
    """Replace line breaks with spaces, and lone surrogates with "?". JSON can contain half of an emoji."""
    if not document.isascii():
        document = document.encode(errors="replace").decode()
    return document.replace("\n", " ").replace("\r", " ")
