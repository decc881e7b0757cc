"""The regular expressions that define words, URLs and sentence ends."""

from functools import cache
from typing import Any, NamedTuple

lazy import regex

# Marker tokens. Decoded text never contains a lone surrogate, so they cannot collide with a word.
LINE_END = "\ud800"
SENTENCE_END = "\ud801"

# A model stores the version of the rules that produced its vocabulary, and its queries are split by the same rules.
# Version 1 keeps contact details, keeps "l'eau" whole, and splits "col·lecció".
RULES_VERSION = 2

_UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\u30fc\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"


class Patterns(NamedTuple):
    """Compiled patterns of the `regex` package, which supports Unicode properties."""

    url: Any
    sentence_end: Any
    chunk_final_sentence_end: Any  # a sentence end, with its closing punctuation, before whitespace
    unspaced_run: Any  # characters of scripts that are written without spaces between words


def _build_elision_pattern() -> str:
    """Return a pattern for an elided word of French, Italian or Catalan, with its apostrophe."""
    french = "[cdjlmnst]|(?:jus|lors|puis|quoi)?qu"
    italian = (
        r"(?:a|co|da|de|ne|su|que)ll|(?:ness|ciasc|alc)?un|quest|"
        r"quant|tutt|senz|mezz|anch|d[eo]v|(?:qual)?cos|(?<!\.)com"
    )
    vowel = "(?-i:[aeiouyhàáâèéêëìíîïòóôùúûæœAEIOUYHÀÁÂÈÉÊËÌÍÎÏÒÓÔÙÚÛÆŒ])"
    turkish_suffix = r"(?:y[aeiıuü]|[eiu]|in)(?![\w-])"  # "M'ye" and "Dell'in" are single words
    return rf"(?=[a-zA-Z]{{1,7}}+')(?i:(?:{french}|{italian})'(?={vowel}|\d)(?!{turkish_suffix}))"


def _build_word_pattern(extra_infixes: tuple[str, ...]) -> str:
    alphanumeric_run = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*+"
    infixes = (
        r"['\-\u200c\u200d]",
        r"_++",
        r"[.,:/](?<=\d.)(?=\d)",  # 3.5, 16:9, 1/200
        r"&(?<=\b\p{L}{1,3}&)(?=\p{L}{1,2}\b)",  # at&t and r&d, but not black&white
        r'"(?<=\p{Hebrew}")(?=\p{Hebrew}\b|\p{Hebrew}\u05d9\u05dd\b)',  # an acronym, not a quotation after a prefix
        *extra_infixes,
    )
    suffixes = (
        r"\+\+(?<=\p{L}..)(?!\+)",  # c++, but not a+++
        r"#(?<=\b\p{L}#)(?!\w)",  # c#
        r"'(?<=[\u05d2\u05d6\u05e6\u05e5]')",  # the Hebrew letters whose sound a geresh changes
    )
    return rf"{alphanumeric_run}(?:(?:{'|'.join(infixes)}){alphanumeric_run})*+(?:{'|'.join(suffixes)})?"


def _build_emoji_pattern() -> str:
    pictograph = r"\p{Extended_Pictographic}(?<=\p{Emoji})(?<![\u00a9\u00ae\u2122\u203c\u2049])"  # not © ® ™ ‼ ⁉
    modified_pictograph = rf"{pictograph}[\p{{Emoji_Modifier}}\U000e0020-\U000e007f]*+"
    flag = r"\p{Regional_Indicator}{2}"
    return rf"{flag}|{modified_pictograph}(?:\u200d{modified_pictograph})*+"


@cache
def compile_token_pattern(rules_version: int) -> Any:
    """Compile the pattern for a word, an emoji or a marker token. See `RULES_VERSION`."""
    marker = f"[{LINE_END}{SENTENCE_END}]"
    ascii_word = rf"[a-z]++(?=[.,]?{LINE_END})"  # a fast path for most chunks; the word pattern matches them too
    if rules_version == 1:
        word = _build_word_pattern(())
    else:
        catalan_middle_dot = "·(?<=[lL]·)(?=[lL])"
        word = f"{_build_elision_pattern()}|{_build_word_pattern((catalan_middle_dot,))}"
    return regex.compile(f"{marker}|{ascii_word}|{word}|{_build_emoji_pattern()}")


def _build_url_pattern() -> str:
    prefix = r"(?:(?:https?|ftp)://|\bwww\.)"
    character = rf"[^\s<>\"(),\u3000-\u303f{_UNSPACED_SCRIPTS}\p{{Extended_Pictographic}}]"
    return rf"{prefix}(?:{character}++|\({character}*+\)|,(?={character}*[=/.&]\w))++"


def _build_sentence_end_pattern() -> str:
    abbreviations = "mr|mrs|ms|dr|prof|st|vs|jr|sr|approx|www"
    extensions = "com|org|net|edu|gov|co|uk|io|jpe?g|png|gif|pdf|txt|exe|html?"  # of domains and of file names
    ordinal = r"(?<![\w.,:$€£-])\d{1,2}"  # German "am 31. Mai", Turkish "2. kat"
    period = rf"(?<!{ordinal}|\b(?:{abbreviations}|\p{{L}}\.\p{{L}}))\.(?!\d|(?:{extensions})\b|\p{{L}}\.)"
    return rf"(?:{period}|(?!\.)\p{{Sentence_Terminal}})"


@cache
def compile_patterns() -> Patterns:
    """Compile the patterns on first use, because importing `regex` and compiling them would slow every start."""
    sentence_end = _build_sentence_end_pattern()
    return Patterns(
        url=regex.compile(_build_url_pattern(), regex.IGNORECASE),
        sentence_end=regex.compile(sentence_end, regex.IGNORECASE),
        chunk_final_sentence_end=regex.compile(rf"{sentence_end}[\"'\p{{Pe}}\p{{Pf}}]*+(?!\S)", regex.IGNORECASE),
        unspaced_run=regex.compile(rf"[{_UNSPACED_SCRIPTS}]++"),
    )
