import pytest

import wordkin
from wordkin.common.options import CorpusConfig
from wordkin.corpus.loader import read_corpus
from wordkin.corpus.readers.paths import resolve_source

TEXTS = ["my mobile is +44 20 7946 0958 or jo @ mail.example", "it took 20 days", "about 20 shots at ISO 100 200 400"]
PIECES = {"+44", "7946", "0958", "jo", "@", "mail.example"}  # "20" occurs more often in other contexts


@pytest.mark.parametrize(
    ("source", "options"),
    [(TEXTS, {"tokenizer": "whitespace"}), (TEXTS, {"tokenizer": str.split}), (list(map(str.split, TEXTS)), {})],
)
def test_pieces_are_kept_and_recorded(source, options):
    corpus = read_corpus(resolve_source(source), CorpusConfig(min_count=1, **options))
    assert corpus.tokenizer.contact_words == PIECES
    assert PIECES.issubset(corpus.words)


def test_pieces_outside_vocabulary_are_not_recorded():
    corpus = read_corpus(resolve_source(TEXTS), CorpusConfig(min_count=2, tokenizer="whitespace"))
    assert not corpus.tokenizer.contact_words


def test_vocabulary_for_findings_omits_pieces():
    corpus = read_corpus(resolve_source(TEXTS), CorpusConfig(min_count=1, tokenizer="whitespace"), keep_segments=True)
    assert PIECES.isdisjoint(corpus.words)


def test_ids_are_not_pieces():
    corpus = read_corpus(resolve_source([["item", "98765", "43210"]] * 3), CorpusConfig(ids=True))
    assert not corpus.tokenizer.contact_words


def test_pieces_are_saved_and_inherited(texts, tmp_path):
    path = tmp_path / "m.wordkin"
    wordkin.train([*texts, *TEXTS * 5], dim=8, epochs=1, tokenizer="whitespace", output=path)
    model = wordkin.train(texts, start_from=path, epochs=1)
    assert model.tokenizer.contact_words == PIECES
