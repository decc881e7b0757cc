"""Removal of HTML and XML tags, comments, scripts, chat markers and color codes, before text is split at whitespace."""

import re
from functools import cache

# In characters. An opening that is not closed within its limit is treated as text.
_MAX_COMMENT_LENGTH = 10_000
_MAX_SCRIPT_LENGTH = 100_000
_MAX_TAG_LENGTH = 2000  # characters; a tag up to this length is never split between two chunks of a file

_NAME = r"[a-z][\w:.-]*+"
_COMMENT = rf"!--(?:(?!<!--).){{0,{_MAX_COMMENT_LENGTH}}}?-->"
_SCRIPT = rf"(script|style)\b(?:(?!<\1).){{0,{_MAX_SCRIPT_LENGTH}}}?</\1>"
_INVISIBLE_ELEMENT = rf"{_COMMENT}|{_SCRIPT}|!doctype[^<>\n]*+>|!\[CDATA\["
_COLOR_CODE = r"\x1b\[[\d;]*m"
_CHAT_MARKERS = (
    r"[@#][!&]?(?-i:[A-Z\d]){6,20}(?:\|[^<>\n]{0,80})?",  # a mention in Slack or Discord
    r"!(?:here|channel|everyone)",
    r"a?:\w{1,32}:\d{6,20}",  # a custom emoji in Discord
    r"media omitted|this message was edited|attached: [^<>\n]{1,200}",  # WhatsApp
    r"\|\w{1,30}\|",  # a special token of a chat model
    r"\d\d:\d\d:\d\d\.\d{3}",  # a timestamp in captions
)
_CHAT_MARKER = rf"(?:{'|'.join(_CHAT_MARKERS)})>"
_BRACKETED_MARKERS = (
    r"\[VIDEOID:[\w.-]{1,100}\]\]",  # in Amazon's reviews
    r"\[ASIN:\w{10}",  # the product's name follows, and is text
    r"(?:music|applause|laughter|inaudible|deleted|removed)\]",  # captions and forums
    r"/?(?:url|img|quote|color|size|video|youtube)(?:=[^\[\]\n]{1,500})?\]",  # BBCode
)
_OPENINGS = ("\x1b", "<", "&lt;", "[")
_LINE_WITHOUT_ATTRIBUTE = re.compile(rf"\n(?![ \t]*(?:{_NAME}[ \t]*=|/?>))", re.IGNORECASE)


def _build_tag_pattern(space: str, value_character: str) -> str:
    """Return a pattern for a tag after its "<": the name, the attributes and the closing bracket.

    An attribute without a value is accepted only in a tag that also has a quoted value, so that prose such as
    "<less than I hoped>" is not a tag.

    Args:
        space: The pattern for one whitespace character.
        value_character: The pattern for one character of a double-quoted value.
    """
    quoted_values = (
        rf'""?{value_character}*?""?',  # CSV doubles the quotes
        r"'[^'<\n]*+'",
        rf'\\"{value_character}*?\\"',
        rf"&quot;{value_character}*?&quot;",
    )
    quoted_attribute = rf"{_NAME}{space}*+={space}*+(?:{'|'.join(quoted_values)})"
    unquoted_attribute = rf"""{_NAME}=(?>(?:(?!&gt;)[^\s"'<>])+)"""
    up_to_quoted_attribute = rf"(?:{space}++{_NAME}(?!=)(?!{space}*=))*+{space}++(?>{quoted_attribute})"
    other_attributes = rf"(?>(?:{space}*+(?>{quoted_attribute}|{unquoted_attribute}|{_NAME}))*)"
    attributes = rf"(?>(?:{space}++{unquoted_attribute})*)(?:{up_to_quoted_attribute}{other_attributes})?"
    return rf"[/?]?{_NAME}{attributes}{space}*+[/?]?(?:>|&gt;)"


@cache
def _compile_single_line_pattern(opening: str) -> re.Pattern[str]:
    """Compile the pattern for markup that starts with `opening`.

    No match spans lines, because each line of a block is a separate document.
    """
    tag = _build_tag_pattern(r"[ \t]", r'[^"<\n]')
    escaped_tag = _build_tag_pattern(r"[ \t]", r'(?:(?!&lt;)[^"<\n])')
    patterns = {
        "\x1b": _COLOR_CODE,
        "<": f"<(?:{_INVISIBLE_ELEMENT}|{_CHAT_MARKER}|{tag})",
        "&lt;": f"&lt;{escaped_tag}",
        "[": rf"\[(?:{'|'.join(_BRACKETED_MARKERS)})",
    }
    return re.compile(patterns[opening], re.IGNORECASE)


@cache
def _compile_multiline_pattern() -> re.Pattern[str]:
    tag = _build_tag_pattern(r"\s", r'[^"<\n]')
    return re.compile(f"<{tag}", re.IGNORECASE)


def remove_markup(text: str) -> str:
    """Replace each piece of markup that lies within one line with a space."""
    for opening in _OPENINGS:
        if opening[0] in text and opening in text:  # the search for a single character is much faster
            text = _compile_single_line_pattern(opening).sub(" ", text)
    return text


def escape_markup(text: str) -> str:
    """Protect decoded text from `remove_markup`, with the full-width form of each "<" that would start markup.

    An entity would not do, because text may be decoded more than once. The tokenizer treats both as punctuation.
    """
    if "<" not in text:
        return text
    return _compile_single_line_pattern("<").sub(lambda match: match[0].replace("<", "＜"), text)


def join_multiline_markup(text: str) -> str:
    """Replace each tag that spans lines of a plain-text file with one tag on each line, for `remove_markup` to match.

    Each line is a document, so the number of lines is preserved. A tag continues only on lines that start with an
    attribute or its closing bracket. Comments and scripts never continue, because they can enclose any text.
    """
    if "<" not in text:
        return text
    return _compile_multiline_pattern().sub(_split_multiline_tag, text)


def _split_multiline_tag(match: re.Match[str]) -> str:
    tag = match[0]
    if "\n" not in tag or _LINE_WITHOUT_ATTRIBUTE.search(tag):
        return tag
    return "<br>" + "\n<br>" * tag.count("\n")


def find_unclosed_markup(text: str) -> int:
    """Return the index of the last "<" near the end of `text`, whose tag may be incomplete, or else `len(text)`."""
    search_start = max(len(text) - _MAX_TAG_LENGTH, 0)
    opening_index = text.rfind("<", search_start)
    return opening_index if opening_index > 0 else len(text)
