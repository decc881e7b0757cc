"""Text vectors, and the estimated vectors of their unknown words, compared with plain NumPy."""

import numpy as np
import pytest

import wordkin
from wordkin.embeddings import bag_of_words
from wordkin.embeddings.similarity import normalize_rows
from wordkin.embeddings.text_weighting import OOV_WEIGHT

WORDS = ["the", "battery", "life", "battery_life", "Paris", "u.s.", "cameras", "camera", "lens", "zoom", "straße"]
VECTORS = np.random.default_rng(0).normal(1, 1, (len(WORDS), 6)) * np.arange(1, len(WORDS) + 1)[:, None]
COUNTS = np.array([9000, 300, 200, 100, 50, 20, 10, 5, 3, 2, 0])


def test_embed_matches_numpy_reference():
    model = wordkin.Embeddings(WORDS, VECTORS, COUNTS, estimates_oov=True)
    weighting = model.text_weighting
    unit_vectors = normalize_rows(model.vectors)
    text = "the camera the camerra"  # "camerra" has an estimated vector
    the_row = WORDS.index("the")
    camera_row = WORDS.index("camera")
    word_vectors = np.array([unit_vectors[the_row], unit_vectors[camera_row], model.estimate_oov_vector("camerra")])

    weights = [np.sqrt(2) * weighting.weights[the_row], weighting.weights[camera_row], OOV_WEIGHT]
    expected_weighted = (weights @ (word_vectors - weighting.mean)) @ weighting.whitening
    np.testing.assert_allclose(model.embed(text), expected_weighted / np.linalg.norm(expected_weighted), atol=1e-6)
    expected_mean = np.average(word_vectors, axis=0, weights=[2, 1, 1])
    np.testing.assert_allclose(model.embed(text, weighted=False), expected_mean, atol=1e-6)


@pytest.mark.parametrize("has_counts", [True, False])
def test_embed_downweights_frequent_words_and_removes_mean(has_counts):
    rng = np.random.default_rng(1)
    words = WORDS + [f"w{index}" for index in range(5000)]
    counts = np.r_[COUNTS, [5] * 5000] if has_counts else None
    model = wordkin.Embeddings(words, rng.normal(1, 1, (len(words), 64)), counts)
    with_stop_words, word_only, other_word = model.embed(["the w900 the the", "w900", "the w901 the the"])
    assert with_stop_words @ word_only > 0.95
    assert with_stop_words @ other_word < 0.4
    random_vectors = model.embed([" ".join(rng.choice(words, 30)) for _ in range(50)])
    assert abs(np.triu(random_vectors @ random_vectors.T, 1).mean()) < 0.02


def test_embed_does_not_depend_on_batching(model, texts, monkeypatch):
    texts_with_typos = [f"{text} batteryy{index} tripot" for index, text in enumerate(texts[:200])]
    expected = np.array([model.embed(text) for text in texts_with_typos])
    np.testing.assert_allclose(np.linalg.norm(expected, axis=1), 1, atol=1e-6)
    assert (model.embed(texts_with_typos) == expected).all()
    monkeypatch.setattr(bag_of_words, "_MAX_BATCH_TEXTS", 7)
    monkeypatch.setattr(bag_of_words, "_MAX_OOV_WORDS", 20)
    assert (model.embed(reversed(texts_with_typos))[::-1] == expected).all()
