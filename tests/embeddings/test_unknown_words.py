import numpy as np
import pytest

import wordkin

WORDS = ["the", "new", "camera", "from", "wins", "lens", "match"]


@pytest.fixture(scope="module")
def embeddings():
    vectors = np.random.default_rng(0).normal(size=(len(WORDS), 256))
    return wordkin.Embeddings(WORDS, vectors, np.full(len(WORDS), 100), estimates_oov=True)


def test_texts_that_share_an_unknown_lemma_are_more_alike(embeddings):
    first, second, third = embeddings.embed(["the camel", "new camels", "new zebras"])
    assert first @ second > first @ third + 0.5


def test_text_of_unknown_words_has_a_zero_vector(embeddings):
    with pytest.warns(wordkin.WordkinWarning, match="no known word"):
        assert not embeddings.embed("cameroon camel").any()


def test_look_alike_does_not_outrank_a_real_occurrence(embeddings):
    texts = ["Cameroon wins", "Camarra", "Camerra", "the new camera from the lens match", "the new cameras wins"]
    hits = embeddings.search("camera", texts, 2)
    assert {hit.document for hit in hits} == {3, 4}


def test_unknown_query_word_matches_itself(embeddings):
    (hit,) = embeddings.search("new zebra", ["new camel", "new zebras", "new"], 1)
    assert hit.text == "new zebras"
