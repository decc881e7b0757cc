import numpy as np
import pytest
from scipy import sparse

import wordkin

OPENINGS = ["honestly", "sadly", "now", "so", "well"]
NOUNS = ["camera", "unit", "gadget", "device", "model"]
VERBS = ["works", "fails", "shines", "rattles", "lasts"]
ENDINGS = ["daily", "outside", "again", "sometimes", "often"]


@pytest.fixture(scope="module")
def sentences():
    """A noun always stands between "this" and a verb, so all three have the same contexts in a symmetric window."""
    rng = np.random.default_rng(0)
    return [
        f"{rng.choice(OPENINGS)} this {rng.choice(NOUNS)} {rng.choice(VERBS)} {rng.choice(ENDINGS)}"
        for _ in range(3000)
    ]


def test_predictions_follow_word_order(sentences):
    model = wordkin.train(sentences, dim=16)
    expected_words_by_query = {"now this ___ works": NOUNS, "this camera ___ daily": VERBS, "___ camera": ["this"]}
    for query, expected_words in expected_words_by_query.items():
        assert sum(probability for word, probability in model.predict(query, 30) if word in expected_words) > 0.95


def test_probabilities_match_the_formula(sentences):
    model = wordkin.train(sentences, dim=16, epochs=1)

    def convert_to_dense(table):
        return sparse.coo_array((table[:, 2], table[:, :2].T), (len(model), len(model))).toarray()

    bigrams = convert_to_dense(model.weights.near)
    skip_bigrams = convert_to_dense(model.weights.far)
    context = [
        ("now", skip_bigrams, 0.55),
        ("this", bigrams, 0.9),
        ("works", bigrams.T, 0.9),
        ("again", skip_bigrams.T, 0.55),
    ]
    unigram_probabilities = model.counts / model.counts.sum()
    expected = unigram_probabilities**0.9
    for context_word, pair_counts, power in context:
        row = model.index[context_word]
        discounted_counts = np.maximum(pair_counts[row] - 0.75, 0)
        backoff_count = model.counts[row] - discounted_counts.sum()
        conditional_probabilities = (discounted_counts + backoff_count * unigram_probabilities) / model.counts[row]
        expected *= (conditional_probabilities / unigram_probabilities) ** power

    actual = dict(model.predict("now this ___ works again", len(model)))
    np.testing.assert_allclose([actual[word] for word in model.words], expected / expected.sum(), rtol=1e-3, atol=1e-9)
