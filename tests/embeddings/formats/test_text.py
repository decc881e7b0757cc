"""word2vec's text format and GloVe's format."""

import pytest

import wordkin
from tests.embeddings.formats.example_vectors import VECTOR_SAMPLES_DIRECTORY, assert_vectors_equal


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", ["clean.vec", "tabs.txt"])
def test_encodings_and_line_endings_are_detected(name, newline, encoding, tmp_path, monkeypatch):
    monkeypatch.setattr("wordkin.embeddings.formats.lines.READ_BLOCK_SIZE", 9)
    text = "\n" + (VECTOR_SAMPLES_DIRECTORY / "same" / name).read_text("utf-8").rstrip()
    (tmp_path / name).write_bytes(text.replace("\n", newline).encode(encoding))
    assert_vectors_equal(wordkin.load(tmp_path / name))


def test_header_allows_words_that_end_with_number(tmp_path):
    (tmp_path / "v.vec").write_text("3 2\nwindows 10 0.5 1\nlinux 1 0\nweb 2.0 3 4\n")
    model = wordkin.load(tmp_path / "v.vec")
    assert model.words == ["windows 10", "linux", "web 2.0"]
    assert model.vectors.tolist() == [[0.5, 1], [1, 0], [3, 4]]
