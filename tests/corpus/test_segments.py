"""The offsets and origins that `read_corpus` records with `keep_segments=True`."""

from itertools import pairwise
from pathlib import Path

import pytest

from tests.corpus.helpers import decode_corpus
from wordkin.common.options import CorpusConfig
from wordkin.corpus.loader import InheritedVocabulary, read_corpus
from wordkin.corpus.readers import plain
from wordkin.corpus.readers.paths import resolve_source
from wordkin.corpus.tokenization.tokenizer import Tokenizer


def decode_segments(corpus):
    tokens = decode_corpus(corpus)
    return [" ".join(tokens[start:end]) for start, end in pairwise(corpus.segments.offsets)]


def test_segments_are_not_kept_by_default():
    assert read_corpus(["a b"], CorpusConfig()).segments is None


@pytest.mark.parametrize("block_size", [3, 1000])
def test_segments_record_their_file_and_record(block_size, tmp_path, monkeypatch):
    monkeypatch.setattr(plain, "BLOCK_SIZE", block_size)
    (tmp_path / "1.txt").write_text("a b c\n?!\nd\n")
    (tmp_path / "2.jsonl").write_text('{"text": "e f"}\n{"text": "g"}')
    corpus = read_corpus(resolve_source(tmp_path), CorpusConfig(), keep_segments=True)
    segments = corpus.segments
    assert decode_segments(corpus) == ["a b c |", "d |", "e f |", "g |"]
    assert segments.segment_numbers.tolist() == [0, 2, 3, 4]
    assert segments.record_numbers.tolist() == [0, 2, 3, 4]
    assert segments.file_indices.tolist() == [0, 0, 1, 1]
    assert [Path(name).name for name in segments.file_names] == ["1.txt", "2.jsonl"]
    assert segments.label_names == segments.file_names


def test_sentences_share_record_number_and_label():
    def label_by_stars(documents):
        return ((document, document.cells["stars"]) for document in documents if document.cells["stars"] != "3")

    records = [{"text": "Good. Sharp!", "stars": "5"}, {"text": "Fine", "stars": "3"}, {"text": "Bad", "stars": "1"}]
    config = CorpusConfig(boundary="sentence", field=("text",))
    corpus = read_corpus(records, config, keep_segments=True, labeler=label_by_stars)
    assert decode_segments(corpus) == ["good |", "sharp |", "bad |"]
    assert corpus.segments.record_numbers.tolist() == [0, 0, 2]
    assert corpus.segments.label_indices.tolist() == [0, 0, 1]
    assert corpus.segments.label_names == ["5", "1"]


def test_offsets_account_for_joined_phrases():
    inherited = InheritedVocabulary(Tokenizer("words", phrases=(("hong", "kong"),)))
    corpus = read_corpus(["to hong kong", "and back"], CorpusConfig(), inherited=inherited, keep_segments=True)
    assert decode_segments(corpus) == ["to hong_kong |", "and back |"]
