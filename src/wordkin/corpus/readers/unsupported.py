"""Recognizing the formats that have no reader, so that their markup is never read as prose."""

import re
from typing import NamedTuple
lazy import shlex

from wordkin.common.errors import WordkinError

_PANDOC = "Convert it with: pandoc FILE -t plain --wrap=none -o text.txt"
_RENAME = "To read it as plain text regardless, rename it to end in .txt."


class UnsupportedFormatError(WordkinError):
    """A file has a format that cannot be read. In a directory or an archive, it is skipped for `cause`."""

    def __init__(self, name: str, description: str, remedy: str) -> None:
        super().__init__(f"{name} is {description}. {remedy.replace('FILE', shlex.quote(name))}")
        self.cause = f"as {description} ({remedy.removesuffix('.')})"


class _Format(NamedTuple):
    description: str
    remedy: str
    suffixes: tuple[str, ...]
    start: str = ""  # a pattern for the start of the content, by which it is recognized under any name


_BINARY_FORMATS = (
    _Format("a PDF document", "Convert it with: pdftotext FILE text.txt", (".pdf",), r"%PDF-\d"),
    _Format("a Word document", _PANDOC, (".docx",), r"PK\x03\x04(?s:.*?)word/document\.xml"),
    _Format("an OpenDocument text", _PANDOC, (".odt",), r"PK\x03\x04(?s:.{26})mimetype\S{0,40}opendocument\.text"),
    _Format("an EPUB book", _PANDOC, (".epub",), r"PK\x03\x04(?s:.{26})mimetypeapplication/epub"),
    _Format("an office document", "Save it as plain text.", (".doc", ".ppt", ".pptx", ".odp", ".pages")),
    _Format("an Outlook file", "Export the messages as mbox or .eml files.", (".msg", ".pst", ".ost")),
    _Format("a Feather 1 file", "Save it again with a current version of pandas or Arrow.", (), r"FEA1\x00"),
    _Format("a pickle, which can run code", "Save its data as Parquet or JSON Lines.", (".pkl", ".pickle")),
)
_TEXT_FORMATS = (
    _Format("an RTF document", _PANDOC.replace("FILE", "FILE -f rtf"), (), r"\{\\rtf\d"),
    _Format(
        "LaTeX source",
        _PANDOC.replace("FILE", "FILE -f latex"),
        (".tex", ".ltx"),
        r"(?:%.*\n\s*+)*+\\(?:documentclass|documentstyle)[\[{]",
    ),
    _Format(  # a well-formed mailbox is read before this is tested
        "mail with an unusual encoding or line ending",
        "Save it as UTF-8 with LF line endings.",
        (".mbox", ".eml"),
        r"From \S+ +\w{3} \w{3} [ \d]?\d \d\d:\d\d.*\n[\w-]+: ",
    ),
    _Format("a SubStation subtitle script", "Save it as .srt subtitles.", (), r"\[Script Info\]\n"),
    _Format("a web archive", "Extract its pages as HTML files.", (), r"WARC/\d\.\d+\n"),
    _Format("a calendar or an address book", "Export it as CSV.", (), r"BEGIN:V(?:CALENDAR|CARD)\n"),
    _Format("a bibliography", "Export it as CSV.", (".bib", ".ris", ".nbib"), r"(?:TY  |PMID)- \w+\n"),
    _Format(
        "an SQL dump",
        "Load it into its database, and export the table as CSV.",
        (".sql",),
        r"-- (?:MySQL|MariaDB) dump|--\n-- PostgreSQL database dump|(?:PRAGMA .*\n)?BEGIN TRANSACTION;\n",
    ),
)
# The text between the markup of these formats may be all that a user needs, so the suffix ".txt" overrides them.
_OVERRIDABLE_FORMATS = (
    _Format(
        "XML",
        f"Convert its records with: pandas.read_xml(path).to_csv('table.csv'). {_RENAME}",
        (".xml", ".rss", ".atom", ".tei", ".tmx", ".svg"),
        r"<\?xml\s",
    ),
    _Format("YAML or TOML", f"Save its records as JSON. {_RENAME}", (".yaml", ".yml", ".toml")),
    _Format("a log", _RENAME, (".log",), r"\S+ \S+ \S+ \[\d\d/\w{3}/\d{4}:"),
)


class _FormatMatcher:
    """Matches many formats with one lookup and one pattern, because a directory may hold a million files."""

    def __init__(self, formats: tuple[_Format, ...]) -> None:
        self._by_suffix = {suffix: entry for entry in formats for suffix in entry.suffixes}
        self._by_group = [entry for entry in formats if entry.start]
        self._pattern = re.compile(r"\s*+(?:" + "|".join(f"({entry.start})" for entry in self._by_group) + ")")

    def reject(self, head: str, suffix: str, name: str) -> None:
        """Raise `UnsupportedFormatError` if the head or the suffix of the file `name` matches a format."""
        match = self._pattern.match(head)
        entry = self._by_group[match.lastindex - 1] if match and match.lastindex else self._by_suffix.get(suffix)
        if entry:
            raise UnsupportedFormatError(name, entry.description, entry.remedy)


BINARY_FORMATS = _FormatMatcher(_BINARY_FORMATS)
TEXT_FORMATS = _FormatMatcher(_TEXT_FORMATS)
OVERRIDABLE_FORMATS = _FormatMatcher(_OVERRIDABLE_FORMATS)
