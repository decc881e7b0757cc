"""Where `read_corpus` puts boundaries in files."""

import pytest

from tests.corpus.helpers import read_tokens
from wordkin.corpus.readers import plain


@pytest.mark.parametrize("block_size", [7, 1000])
@pytest.mark.parametrize(
    ("boundary", "expected"),
    [
        ("document", "a b c d | e | f | g | h i | j |"),
        ("paragraph", "a b c d e | f | g | h | i | j |"),
        ("file", "a b c d e f | g | h i j |"),
    ],
)
def test_boundary_option_sets_segments(boundary, expected, block_size, tmp_path, monkeypatch):
    monkeypatch.setattr(plain, "BLOCK_SIZE", block_size)
    (tmp_path / "1.txt").write_bytes(b"a b c d\r\ne\r\n \r\nf")
    (tmp_path / "2.txt").write_text("g\n")
    (tmp_path / "3.jsonl").write_text('{"text": "h\\n\\ni"}\n{"text": "j"}')
    assert read_tokens(tmp_path, boundary=boundary) == expected.split()


@pytest.mark.parametrize("file_name", ["a.html", "page"])
def test_html_is_read_as_browser_renders_it(file_name, tmp_path):
    page = "<!DOCTYPE html><title>Shop</title><P class=a b>O<b>ne</b>\nca&shy;f&eacute;<br>two<li>1 < 2<script>a<b"
    (tmp_path / file_name).write_text(page)
    assert read_tokens(tmp_path / file_name) == ["one", "café", "two", "|", "1", "2", "|"]
