"""Extracting the visible text of an HTML file."""

import re
from collections.abc import Iterable, Mapping

lazy from lxml import etree

from wordkin.common import limits
from wordkin.common.errors import WordkinError
from wordkin.corpus.tokenization.markup import escape_markup

_HTML_START = re.compile(r"\s*+(?:<\?xml[^>]*>\s*+)?<(?:!doctype\s+html|html)[\s>]", re.I)
_MAX_DEPTH = 10_000  # open elements; old pages never close their <font> tags, and each one slows the parser
_HIDDEN_TAGS = frozenset({
    "audio", "canvas", "datalist", "iframe", "noembed", "noframes", "noscript", "rp", "script", "style", "svg",
    "template", "title", "video",
})  # fmt: skip
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_BLOCK_TAGS = frozenset({
    "address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "dialog", "dir", "div", "dl",
    "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hgroup",
    "hr", "legend", "li", "main", "menu", "nav", "ol", "optgroup", "option", "p", "pre", "search", "section", "summary",
    "table", "td", "textarea", "th", "tr", "ul",
})  # fmt: skip
# These may style a part of a word. Every other element, such as <br> or a custom one, separates words.
_INLINE_TAGS = frozenset({
    "a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i", "ins", "kbd",
    "mark", "nobr", "q", "s", "samp", "small", "span", "strike", "strong", "sub", "time", "tt", "u", "var", "wbr",
})  # fmt: skip


def _is_hidden(tag: str, attributes: Mapping[str, str]) -> bool:
    if tag in ("html", "body"):  # a page that hides itself is shown by its script
        return False
    if tag in _HIDDEN_TAGS or (tag == "dialog" and "open" not in attributes):
        return True
    if "hidden" in attributes:
        return attributes["hidden"] != "until-found"  # a collapsed section, which a search of the page opens
    return "style" in attributes and bool(_HIDING_STYLE.search(attributes["style"]))


class _TextCollector:
    """A parser target for lxml, which calls `start`, `end`, `data` and `close`."""

    def __init__(self, file_name: str) -> None:
        self._file_name = file_name
        self._fragments: list[str] = []
        self._depth = 0
        self._hidden_depth = 0  # the depth of the outermost open element that is hidden, or 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._depth += 1
        if not self._hidden_depth and _is_hidden(tag, attributes):
            self._hidden_depth = self._depth
        self._add_separator(tag)
        if self._depth > _MAX_DEPTH:
            raise WordkinError(
                f"{self._file_name} is nested deeper than the limit of {_MAX_DEPTH:,} elements. Save it as plain text."
            )

    def end(self, tag: str) -> None:
        self._add_separator(tag)
        if self._hidden_depth == self._depth:
            self._hidden_depth = 0
        self._depth -= 1

    def data(self, text: str) -> None:
        if not self._hidden_depth:
            self._fragments.append(text.replace("\n", " "))

    def close(self) -> str:
        return "".join(self._fragments)

    def _add_separator(self, tag: str) -> None:
        if not self._hidden_depth and tag not in _INLINE_TAGS:
            self._fragments.append("\n\n" if tag in _BLOCK_TAGS else " ")


def is_html(head: str) -> bool:
    """Return whether a text starts with an HTML doctype or an <html> tag."""
    return bool(_HTML_START.match(head))


def extract_visible_text(chunks: Iterable[str], name: str) -> str:
    """Return the text that a browser would display, with one line per paragraph and a blank line between them."""
    parser = etree.HTMLParser(target=_TextCollector(name), huge_tree=True, no_network=True)
    total_length = 0
    for chunk in chunks:
        total_length += len(chunk)
        if total_length > limits.MAX_RECORD_LENGTH:
            raise limits.make_record_length_error(name)
        parser.feed(chunk)
    text = re.sub(r"\n\s+", "\n\n", parser.close())
    return escape_markup(text.strip()) + "\n"
