"""Formats that are rejected by name."""

import pytest

import wordkin
from tests.sample_corpus import CLEAN_PATH, LINES, build_zip, read_texts, write_file

XML = '<?xml version="1.0"?>\n<reviews><review>The lid leaks</review></reviews>'
UNSUPPORTED_FILES = {
    "a.pdf": (b"%PDF-1.4\n1 0 obj << /Type /Catalog >>", "PDF.*pdftotext"),
    "pdf.txt": (b"%PDF-1.4\n1 0 obj << /Type /Catalog >>", "PDF.*pdftotext"),
    "a.docx": (build_zip({"[Content_Types].xml": "", "word/document.xml": ""}), "Word.*pandoc"),
    "a.epub": (build_zip({"mimetype": "application/epub+zip"}), "EPUB.*pandoc"),
    "a.doc": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(99), "office document"),
    "rtf.txt": (r"{\rtf1\ansi The lid leaks\par}", "RTF.*pandoc"),
    "paper": ("% draft\n\\documentclass{article}\n", "LaTeX.*pandoc"),
    "a.xml": (XML, "XML.*read_xml"),
    "access": ('192.0.2.1 - - [01/Mar/2025:10:15:00 +0000] "GET / HTTP/1.1" 200 5\n', "a log"),
    "inbox": ("From ann Mon Mar  3 10:00:00 2025\rTo: bo\r\rThe lid leaks\r", "mail.*line ending"),
    "a.ass": ("[Script Info]\nTitle: none\n", "subtitle"),
}


@pytest.mark.parametrize(
    "options", [{}, {"encoding": "latin-1"}, {"field": ("text",)}], ids=["none", "encoding", "field"]
)
@pytest.mark.parametrize("name", UNSUPPORTED_FILES)
def test_format_is_rejected_with_remedy(name, options, tmp_path):
    content, expected_message = UNSUPPORTED_FILES[name]
    with pytest.raises(wordkin.WordkinError, match=expected_message):
        read_texts(write_file(tmp_path / name, content), **options)


@pytest.mark.parametrize("name", UNSUPPORTED_FILES)
def test_format_is_skipped_in_directory(name, tmp_path):
    write_file(tmp_path / "clean.txt", CLEAN_PATH.read_bytes())
    write_file(tmp_path / name, UNSUPPORTED_FILES[name][0])
    with pytest.warns(wordkin.WordkinWarning, match=name):
        assert read_texts(tmp_path) == LINES


def test_xml_named_txt_is_plain_text(tmp_path):
    assert {"the", "lid", "leaks"} <= set(wordkin.vocabulary(write_file(tmp_path / "a.txt", XML), min_count=1))


@pytest.mark.parametrize(
    "line", ["PDF files start with %PDF-1.4", r"Use \documentclass{article} first", "FEA1 is a gene"]
)
def test_prose_that_mentions_format_is_plain_text(line, tmp_path):
    assert read_texts(write_file(tmp_path / "notes", line)) == [line]
