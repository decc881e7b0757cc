"""Character-level normalization, shared by the tokenizer and by the code that cleans text for display."""

import re
import unicodedata
lazy import html

_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,30});")
_MAX_DECODED_ENTITY_LENGTH = 2
# Some feeds replace the "&" of an entity with a space. The context rules out "a great amp; I" and "item #39; the".
_DAMAGED_ENTITY = re.compile(
    r"(?: |(?<![\w&;]))(?=(?:quot|nbsp|apos);)| (?=#\d{2,4};\S|amp;[A-Z])|(?<=[ .,]) (?=(?:#\d{2,4}|amp);)"
    r"|(?<=s) (?=#39;)|(?<![^\n])(?=#\d{2,4};\w)"
)
_DAMAGED_ENTITY_PREFILTER = re.compile(
    r";(?:(?<=[^&;](?:quot|nbsp|apos);)|(?<=^quot;)|(?<= amp;)|(?<=\s#\d\d;)|(?<=\s#\d{3};)|(?<=\s#\d{4};))"
)
_DAMAGED_ENTITY_RADIUS = 8  # characters before the ";" that the pattern needs
_SPACED_ENTITY = re.compile(r"& (quot|amp|lt|gt|nbsp|apos|#\d{2,4}) ;")  # as in text that was tokenized before
_ESCAPED_WHITESPACE = re.compile(r"\\\\?(?:r\\\\?n|n|t)")
_CANONICAL_FORMS = {
    **dict.fromkeys("\u2018\u2019\u02bc\u00b4`\u05f3", "'"),  # the last is the Hebrew geresh
    **dict.fromkeys("\u201d\u05f4", '"'),  # what word processors substitute for the Hebrew gershayim, and itself
    **dict.fromkeys("\u2010\u2011\u05be", "-"),  # the last is the Hebrew maqaf
    **dict.fromkeys("\u00ad\u2060\ufeff\u200e\u200f", ""),  # invisible characters that occur inside words
    # Bidirectional controls. An unterminated one would reverse the rest of a quote.
    **dict.fromkeys("\u061c\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069", ""),
    **dict.fromkeys("\u0332\u0336", ""),  # the combining underline and strikethrough of styled text
    **dict.fromkeys("\ufe0e\ufe0f", ""),  # variation selectors, which choose whether an emoji is drawn in color
    "\u0640": "",  # the Arabic tatweel, which only elongates a word
}
_LIGATURES_AND_WIDTH_VARIANTS = "\ufb00-\ufb06\uff01-\uff9f"
_STYLED_LETTERS = (
    "\U0001d400-\U0001d7ff"  # bold, italic, script and so on
    "\u2102\u210a-\u210e\u2110-\u2112\u2115\u2119-\u211d\u2124\u2128\u212c\u212d\u212f-\u2131\u2133\u2134"  # their gaps
    "\u24b6-\u24c1\u24c3-\u24e9\U0001f130-\U0001f149"  # circled and squared, except the emoji Ⓜ
)
_CATALAN_DOTTED_L = "\u013f\u0140"
CHARACTER_VARIANT = re.compile(
    f"[{''.join(_CANONICAL_FORMS)}{_LIGATURES_AND_WIDTH_VARIANTS}{_STYLED_LETTERS}{_CATALAN_DOTTED_L}]"
)


def repair_split_words(text: str) -> str:
    """Remove the spaces that exports leave inside words: for the "&" of an entity, and after a soft hyphen."""
    if "\u00ad" in text:
        text = text.replace("\u00ad ", "")
    if ";" not in text:
        return text
    if "&" in text:
        text = _SPACED_ENTITY.sub(r"&\1;", text)
    fragments = []
    position = 0
    for semicolon in _DAMAGED_ENTITY_PREFILTER.finditer(text):
        start = max(semicolon.start() - _DAMAGED_ENTITY_RADIUS, position)
        if gap := _DAMAGED_ENTITY.search(text, start, semicolon.end() + 1):
            fragments += [text[position : gap.start()], "&"]
            position = gap.end()
    return "".join([*fragments, text[position:]])


def decode_entities(text: str) -> str:
    """Decode HTML entities, including repeatedly escaped ones such as "&amp;quot;"."""
    return _ENTITY.sub(_decode_entity, text)


def _decode_entity(match: re.Match[str]) -> str:
    entity = f"&{match[1]};"
    decoded = html.unescape(entity)
    if decoded == entity:
        decoded = html.unescape(entity.lower())
    if len(decoded) > _MAX_DECODED_ENTITY_LENGTH:  # not an entity: `unescape` reads "&notes;" as "&not" and "es;"
        return entity
    return " " if decoded.isspace() else decoded


def replace_escaped_whitespace(text: str) -> str:
    r"""Replace the literal escape sequences \n, \r\n and \t, which exports leave in text, with spaces."""
    return _ESCAPED_WHITESPACE.sub(" ", text)


def get_canonical_form(variant: str) -> str:
    """Return the replacement for a character that `CHARACTER_VARIANT` matches."""
    if variant in _CANONICAL_FORMS:
        return _CANONICAL_FORMS[variant]
    return unicodedata.normalize("NFKC", variant)


def normalize_characters(text: str) -> str:
    """Replace each character variant with its canonical form, and apply Unicode normalization form NFC."""
    if text.isascii():
        return text.replace("`", "'")
    text = CHARACTER_VARIANT.sub(lambda match: get_canonical_form(match[0]), text)
    return unicodedata.normalize("NFC", text)


def to_lowercase(text: str) -> str:
    """Lowercase `text` without changing its length: `str.lower` alone turns the Turkish "İ" into two characters."""
    return text.replace("İ", "i").lower()
