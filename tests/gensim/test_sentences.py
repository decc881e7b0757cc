import gzip
import io

import pytest

from tests.gensim.helpers import SMALL_MODEL
from wordkin.gensim import LineSentence, PathLineSentences, Text8Corpus, Word2Vec
from wordkin.gensim.doc2vec import TaggedLineDocument

CONTENT = "\ufeffa B c\r\n\nd\n".encode()


@pytest.fixture
def compressed_path(tmp_path):
    path = tmp_path / "2.gz"
    path.write_bytes(gzip.compress(CONTENT))
    return path


def test_line_sentence_can_be_iterated_twice(compressed_path):
    for source in compressed_path, io.BytesIO(CONTENT):
        sentences = LineSentence(source, max_sentence_length=2)
        assert list(sentences) == [["a", "B"], ["c"], ["d"]]
        assert list(sentences) == [["a", "B"], ["c"], ["d"]]


def test_carriage_return_does_not_end_a_line(tmp_path):
    (tmp_path / "corpus.txt").write_bytes(b"a\rb\nc")
    assert list(LineSentence(tmp_path / "corpus.txt")) == [["a", "b"], ["c"]]


def test_tagged_line_document_counts_blank_lines(compressed_path):
    assert list(TaggedLineDocument(compressed_path)) == [(["a", "B", "c"], [0]), ([], [1]), (["d"], [2])]


def test_path_line_sentences_reads_files_in_name_order(compressed_path):
    directory = compressed_path.parent
    (directory / "1.txt").write_text("first")
    assert list(PathLineSentences(directory, limit=1)) == [["first"], ["a", "B", "c"]]


def test_text8_corpus_ignores_line_breaks(compressed_path):
    assert list(Text8Corpus(compressed_path, 2)) == [["a", "B"], ["c", "d"]]


def test_corpus_file_is_read_as_line_sentence(compressed_path):
    assert len(Word2Vec(corpus_file=compressed_path, min_count=1, **SMALL_MODEL).wv) == 4
