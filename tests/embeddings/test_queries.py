"""The queries of `Embeddings`."""

import pickle

import numpy as np
import pytest

import wordkin
from tests.helpers import requires_package

RANDOM_VECTORS = wordkin.Embeddings(
    [f"w{index}" for index in range(500)], np.random.default_rng(0).standard_normal((500, 20))
)


def get_words(ranking):
    return [word for word, _ in ranking]


def test_neighbors_include_identical_vectors_but_not_the_query():
    embeddings = wordkin.Embeddings("abc", np.ones((3, 2)))
    assert get_words(embeddings.most_similar("c", topn=2)) == ["a", "b"]
    assert get_words(embeddings.neighbors("c")[0]) == ["a", "b"]


def test_neighbors_of_no_words():
    assert RANDOM_VECTORS.neighbors([]) == []


def test_neighbors_with_topn_above_vocabulary_size():
    assert len(RANDOM_VECTORS.neighbors(["w1"], 10**9)[0]) == 499


def test_query_words_are_normalized(model):
    assert model.most_similar("Camera") == model.most_similar("camera")
    assert "CAMERA" in model
    assert "camera++" not in model


def test_unknown_word_error_suggests_spellings_and_pickles(model):
    with pytest.raises(KeyError, match="Did you mean 'camera'") as error_info:
        wordkin.Embeddings(model.words, model.vectors).most_similar("camra")
    assert str(pickle.loads(pickle.dumps(error_info.value))) == str(error_info.value)


def test_embed_gives_zeros_for_texts_without_known_words(model):
    with pytest.warns(wordkin.WordkinWarning, match="2 of 4 texts"):
        vectors = model.embed(["The <b>lens</b>", ["the", "lens"], "zzz", None])
    assert vectors.shape == (4, 16)
    assert vectors[0].any()
    np.testing.assert_array_equal(vectors[0], vectors[1])
    assert not vectors[2:].any()


def test_embed_of_no_texts(model):
    assert model.embed([]).shape == (0, 16)


@requires_package("torch")
def test_to_torch_gives_a_frozen_layer():
    layer = RANDOM_VECTORS.to_torch()
    np.testing.assert_array_equal(layer.weight[RANDOM_VECTORS.index["w7"]].numpy(), RANDOM_VECTORS["w7"])
    assert not layer.weight.requires_grad


def test_constructor_copies_a_writable_matrix():
    matrix = np.eye(2, dtype=np.float32)
    embeddings = wordkin.Embeddings("ab", matrix)
    matrix[:] = 9
    assert embeddings.similarity("a", "b") == 0
    assert not embeddings.vectors.flags.writeable


@pytest.mark.parametrize(
    ("call", "expected_message"),
    [
        (lambda: wordkin.Embeddings("aa", np.eye(2)), "repeated"),
        (lambda: wordkin.Embeddings("abc", np.eye(2)), "3 words"),
        (lambda: wordkin.Embeddings("ab", [[1], [np.nan]]), "Row 2"),
        (lambda: wordkin.Embeddings([1, 2], np.eye(2)), "not a string"),
        (lambda: RANDOM_VECTORS.most_similar("w1", 5), "topn=5"),
        (lambda: RANDOM_VECTORS.most_similar("w1", topn=0), "topn"),
        (lambda: RANDOM_VECTORS.most_similar("w1", "w1"), "sum to zero"),
        (lambda: RANDOM_VECTORS.most_similar(np.ones(3)), "20 finite"),
        (lambda: RANDOM_VECTORS.doesnt_match("w1 w2 w3"), "list"),
    ],
)
def test_invalid_arguments(call, expected_message):
    with pytest.raises(wordkin.WordkinError, match=expected_message):
        call()
