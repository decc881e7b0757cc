"""The text helpers of `gensim.utils`, with gensim's results."""

import re
import unicodedata
from collections.abc import Iterator

from wordkin.gensim.vocabulary import RULE_DEFAULT as RULE_DEFAULT
from wordkin.gensim.vocabulary import RULE_DISCARD as RULE_DISCARD
from wordkin.gensim.vocabulary import RULE_KEEP as RULE_KEEP

_TOKEN_PATTERN = re.compile(r"[^\W\d]+")  # letters and underscores


def to_unicode(text: str | bytes, encoding: str = "utf8", errors: str = "strict") -> str:
    """Decode bytes. A string is returned unchanged.

    Args:
        text: A string or bytes.
        encoding: The encoding of the bytes.
        errors: The error handler, as in `bytes.decode`.

    Returns:
        The string.
    """
    return text if isinstance(text, str) else text.decode(encoding, errors)


def to_utf8(text: str | bytes, errors: str = "strict", encoding: str = "utf8") -> bytes:
    """Encode a text as UTF-8.

    Args:
        text: A string, or bytes in `encoding`.
        errors: The error handler for decoding, as in `bytes.decode`.
        encoding: The encoding of the bytes.

    Returns:
        The UTF-8 bytes.
    """
    return to_unicode(text, encoding, errors).encode()


any2unicode = to_unicode
any2utf8 = to_utf8


def deaccent(text: str | bytes) -> str:
    """Remove the accents and other nonspacing marks from a text.

    Args:
        text: A string or UTF-8 bytes.

    Returns:
        The text in NFC form, with "café" as "cafe".
    """
    characters = unicodedata.normalize("NFD", to_unicode(text))
    base_characters = [character for character in characters if unicodedata.category(character) != "Mn"]
    return unicodedata.normalize("NFC", "".join(base_characters))


def simple_tokenize(text: str) -> Iterator[str]:
    """Split a text into its runs of letters and underscores.

    Args:
        text: A string.

    Returns:
        An iterator over the tokens.
    """
    return iter(_TOKEN_PATTERN.findall(text))


def tokenize(
    text: str | bytes,
    lowercase: bool = False,
    deacc: bool = False,
    encoding: str = "utf8",
    errors: str = "strict",
    to_lower: bool = False,
    lower: bool = False,
) -> Iterator[str]:
    """Normalize a text, and split it into its runs of letters and underscores.

    Args:
        text: A string or bytes.
        lowercase: Convert the text to lower case.
        deacc: Remove accents.
        encoding: The encoding of the bytes.
        errors: The error handler, as in `bytes.decode`.
        to_lower: Another name for `lowercase`.
        lower: Another name for `lowercase`.

    Returns:
        An iterator over the tokens.
    """
    text = to_unicode(text, encoding, errors)
    if lowercase or to_lower or lower:
        text = text.lower()
    return simple_tokenize(deaccent(text) if deacc else text)


def simple_preprocess(doc: str | bytes, deacc: bool = False, min_len: int = 2, max_len: int = 15) -> list[str]:
    """Split a document into lowercase tokens.

    Args:
        doc: A string, or UTF-8 bytes, of which invalid ones are skipped.
        deacc: Remove accents.
        min_len: The length of the shortest token that is kept.
        max_len: The length of the longest token that is kept.

    Returns:
        The tokens of `tokenize`, except those that are too short or too long, or start with an underscore.
    """
    tokens = tokenize(doc, lowercase=True, deacc=deacc, errors="ignore")
    return [token for token in tokens if min_len <= len(token) <= max_len and token[0] != "_"]
