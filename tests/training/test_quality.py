"""Regression tests of vector quality, on a synthetic corpus with Zipfian frequencies and known topics."""

import numpy as np
import pytest

import wordkin
from tests.helpers import requires_package
from wordkin.training.registry import DEFAULT_METHOD, METHODS

TOPIC_COUNT = 100
VOCAB_SIZE = 4000
DOCUMENT_COUNT = 10_000
DOCUMENT_LENGTH = 15
OTHER_METHODS = [
    pytest.param(name, marks=requires_package("torch") if name == "neural" else ())
    for name in METHODS
    if name != DEFAULT_METHOD
]


@pytest.fixture(scope="module")
def documents():
    """Word n has the topic n % TOPIC_COUNT. Half of a document's words have its topic, and the rest have any."""
    rng = np.random.default_rng(0)
    frequencies = 1 / (np.arange(VOCAB_SIZE) + 10)
    shape = (DOCUMENT_COUNT, DOCUMENT_LENGTH)
    background_words = rng.choice(VOCAB_SIZE, shape, p=frequencies / frequencies.sum())
    topics = rng.integers(TOPIC_COUNT, size=(DOCUMENT_COUNT, 1))
    topic_words = topics + background_words[::-1] // TOPIC_COUNT * TOPIC_COUNT
    return np.where(rng.random(shape) < 0.5, topic_words, background_words).astype(str).tolist()


@pytest.fixture(scope="module")
def default_precision(documents):
    return compute_topic_precision(wordkin.train(documents, threads=2))


def compute_topic_precision(model):
    """Return the fraction of each word's ten nearest neighbors that have its topic, averaged over all words."""
    hits = [
        int(word) % TOPIC_COUNT == int(neighbor) % TOPIC_COUNT
        for word, ranking in zip(model.words, model.neighbors(model.words), strict=True)
        for neighbor, _ in ranking
    ]
    return np.mean(hits)


@pytest.mark.parametrize(
    ("options", "min_precision"),
    [
        ({"method": "cbow", "epochs": 3}, 0.88),  # measured 0.90, and 0.79 without per-row learning rates
        ({"method": "skipgram", "epochs": 2}, 0.83),  # measured 0.86, and 0.60 without per-row learning rates
        ({"method": "cbow"}, 0.77),  # measured 0.79: a long run starts to overfit this corpus
        ({"method": "svd", "order": 0}, 0.86),  # measured 0.88
    ],
)
def test_rare_words_have_neighbors_in_their_topic(options, min_precision, documents):
    model = wordkin.train(documents, dim=64, threads=2, **options)
    assert compute_topic_precision(model) > min_precision


def test_default_method_precision(default_precision):
    assert default_precision > 0.97  # measured 0.99


@pytest.mark.parametrize("method", OTHER_METHODS)
def test_the_default_does_best(method, default_precision, documents):
    precision = compute_topic_precision(wordkin.train(documents, method, threads=2))
    assert default_precision > precision + 0.1  # measured 0.99, against 0.66 to 0.85


def test_repeated_updates_do_not_stall(documents):
    model = None
    for shard in range(5):
        model = wordkin.train(documents[shard::5], "cbow", start_from=model, dim=64, threads=2, min_count=2)
    # Measured 0.86, and 0.72 if continued training only lowers the learning rate of existing rows.
    assert compute_topic_precision(model) > 0.83
