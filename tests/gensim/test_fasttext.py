import copy

import numpy as np
import pytest

import wordkin
from tests.fixtures.gensim_recordings import get_recording
from tests.gensim.helpers import SENTENCES, SMALL_MODEL, continue_training
from tests.helpers import recovers_topics
from wordkin.gensim import FastText, KeyedVectors, load_facebook_model, save_facebook_model


@pytest.fixture(scope="module")
def vectors():
    return FastText(SENTENCES, min_n=2, max_n=4, **SMALL_MODEL).wv


def test_oov_word_gets_vector_from_ngrams(vectors):
    assert "expresso" in vectors
    assert "expresso" not in vectors.key_to_index
    assert vectors.most_similar("expresso")[0][0] == "espresso"


def test_word_without_known_ngrams_gets_zeros(vectors):
    assert not vectors["###"].any()


def test_each_ngram_has_one_row(vectors):
    ngrams = set()
    for word in vectors.index_to_key:
        padded = f"<{word}>"
        for length in 2, 3, 4:
            ngrams.update(padded[start : start + length] for start in range(len(padded) - length + 1))
    assert len(vectors.vectors_ngrams) == len(ngrams)


def test_save_and_to_wordkin_keep_ngrams(vectors, tmp_path):
    vectors.save(tmp_path / "vectors.kv")
    np.testing.assert_array_equal(KeyedVectors.load(tmp_path / "vectors.kv")["expresso"], vectors["expresso"])
    np.testing.assert_array_equal(vectors.to_wordkin()["expresso"], vectors["expresso"])


def test_vectors_have_the_ngram_lengths(vectors):
    assert (vectors.min_n, vectors.max_n) == (2, 4)


@pytest.mark.parametrize("added_words", [[], ["gimbal"]])
def test_sort_by_descending_frequency_reorders_word_inputs(vectors, added_words):
    vectors = copy.deepcopy(vectors)
    expected = vectors.vectors_vocab[vectors.get_index("lens")]
    vectors.add_vectors(added_words, np.ones((len(added_words), 16)))
    vectors.expandos["count"] = np.arange(len(vectors))
    vectors.sort_by_descending_frequency()
    np.testing.assert_array_equal(vectors.vectors_vocab[vectors.get_index("lens")], expected)


def test_facebook_model_from_gensim_is_saved_again_identically(tmp_path):
    content = get_recording("fasttext")["content"]
    (tmp_path / "gensim.bin").write_bytes(content)
    save_facebook_model(load_facebook_model(tmp_path / "gensim.bin"), tmp_path / "copy.bin")
    assert (tmp_path / "copy.bin").read_bytes() == content


def test_facebook_model_keeps_vectors_despite_collisions_and_can_be_trained(tmp_path):
    model = FastText(SENTENCES, bucket=3000, **SMALL_MODEL)
    save_facebook_model(model, tmp_path / "model.bin.gz")
    loaded = load_facebook_model(tmp_path / "model.bin.gz")
    assert loaded.wv.vectors_ngrams.shape == (3000, 16)
    np.testing.assert_allclose(loaded.wv.vectors, model.wv.vectors, atol=1e-5)
    np.testing.assert_array_equal(loaded.syn1neg, model.syn1neg)

    continue_training(loaded)
    assert recovers_topics(loaded.wv)
    assert loaded.wv.most_similar_to_given("expresso", ["roast", "zoom", "hose"]) == "roast"


def test_locked_rows_are_rejected():
    model = FastText(**SMALL_MODEL)
    model.build_vocab(SENTENCES)
    model.wv.vectors_ngrams_lockf = np.zeros(1)
    with pytest.raises(wordkin.WordkinError, match="vectors_ngrams_lockf"):
        continue_training(model)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"word_ngrams": 2}, "word_ngrams=2"),
        ({"bucket": 0}, "Use Word2Vec"),
        ({"sentences": [[1, 2]], "min_count": 1}, "not a string"),
    ],
)
def test_invalid_argument_is_rejected(options, message):
    with pytest.raises(wordkin.WordkinError, match=message):
        FastText(**options)
