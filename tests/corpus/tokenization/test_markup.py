"""Markup never removes a document, and never changes a record number."""

import pytest

from tests.corpus.helpers import read_tokens
from wordkin.common.options import CorpusConfig
from wordkin.corpus.readers.paths import resolve_source
from wordkin.corpus.readers.reader import SourceReader

MULTILINE_TAG = 'one <a\n  href="x"\n  title="y z">two\nthree'


def write_text(tmp_path, text):
    path = tmp_path / "a.txt"
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    ("opening", "closing"),
    [("<!--", "-->"), ("<script>", "</script>"), ("<style>", "</style>"), ('<a href="', '">'), ('<a id="1"', ">")],
)
def test_unclosed_markup_does_not_remove_later_lines(tmp_path, opening, closing):
    path = write_text(tmp_path, f"one {opening}\nthe kettle leaks\n{closing} three\n")
    assert "| the kettle leaks |" in " ".join(read_tokens(path))


def test_tag_may_span_lines(tmp_path):
    assert read_tokens(write_text(tmp_path, MULTILINE_TAG)) == ["one", "|", "two", "|", "three", "|"]


def test_multiline_tag_does_not_end_paragraph(tmp_path):
    assert read_tokens(write_text(tmp_path, MULTILINE_TAG), boundary="paragraph") == ["one", "two", "three", "|"]


def test_multiline_tag_preserves_record_numbers(tmp_path):
    source = resolve_source(write_text(tmp_path, MULTILINE_TAG))
    numbers = {document.text: document.number for document in SourceReader(CorpusConfig()).iter_documents(source)}
    assert numbers["three"] == 3  # they start at 0
