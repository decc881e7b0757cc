from pydoc_data.topics import topics

import pytest

import wordkin


@pytest.fixture(scope="module")
def small_corpus_model():
    """A model of Python's built-in help texts: about 60,000 words of real English."""
    paragraphs = [paragraph for text in topics.values() for paragraph in text.split("\n\n")]
    return wordkin.train(list(dict.fromkeys(paragraphs)), threads=2)


def test_small_corpus_does_not_collapse(small_corpus_model):
    health = small_corpus_model.info()["health"]
    assert health["median_cosine"] < 0.3
    assert not health["collapsed"]


def test_small_corpus_gives_related_neighbors(small_corpus_model):
    assert "right" in dict(small_corpus_model.most_similar("left", topn=3))
    assert "finally" in dict(small_corpus_model.most_similar("try"))


def test_common_offset_is_reported_as_collapse(small_corpus_model):
    shifted = wordkin.Embeddings(small_corpus_model.words, small_corpus_model.vectors + 1)
    assert shifted.info()["health"]["collapsed"]
