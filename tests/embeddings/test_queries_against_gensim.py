"""The queries of `Embeddings` return what gensim's return. tests/fixtures/record_gensim.py records gensim's side."""

import pytest

import wordkin
from tests.fixtures import gensim_scenarios as scenarios
from tests.fixtures.gensim_recordings import assert_matches, get_recording
from wordkin.embeddings import similarity

TOLERANCE = {"rtol": 1e-5, "atol": 1e-5}


@pytest.fixture(scope="module")
def embeddings():
    return wordkin.Embeddings(*scenarios.generate_random_vectors(scenarios.SHARED_QUERY_WORD_COUNT))


@pytest.mark.parametrize("name", scenarios.SHARED_QUERIES)
def test_query(name, embeddings):
    result = scenarios.SHARED_QUERIES[name](embeddings)
    assert_matches(result, get_recording(f"shared_query.{name}"), **TOLERANCE)


def test_analogy(embeddings):
    assert_matches(embeddings.analogy("w3", "w1", "w2"), get_recording("shared_query.analogy"), **TOLERANCE)


def test_unweighted_embed_equals_mean_vector(embeddings):
    vector = embeddings.embed("W1, w2 zzz w2!", weighted=False)
    assert_matches(vector, get_recording("mean_vector"), rtol=1e-7, atol=1e-6)


def test_contains(embeddings):
    assert "w1" in embeddings
    assert "zzz" not in embeddings


def test_cosmul_applies_restrict_vocab(embeddings):
    ranking = embeddings.most_similar_cosmul(["w1", embeddings["w4"]], [embeddings["w3"] / 50], restrict_vocab=50)
    assert_matches(ranking, get_recording("cosmul_first_50"), **TOLERANCE)


def test_neighbors_in_small_blocks(embeddings, monkeypatch):
    monkeypatch.setattr(similarity, "_QUERY_BATCH_SIZE", 7)
    monkeypatch.setattr(similarity, "_MAX_BLOCK_SCORES", 300)
    rankings = embeddings.neighbors(scenarios.NEIGHBOR_QUERY_WORDS)
    assert_matches(rankings, get_recording("shared_query.neighbors"), **TOLERANCE)
    assert embeddings.neighbors([]) == []
    assert len(embeddings.neighbors(["w1"], 10**9)[0]) == len(embeddings) - 1
