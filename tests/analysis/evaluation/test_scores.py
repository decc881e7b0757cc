import numpy as np
import pytest

import wordkin
from tests.fixtures.gensim_recordings import get_recording
from wordkin.analysis.evaluation.sets import read_evaluation_set


def test_similarity_score_matches_gensim(analogy_model):
    expected = get_recording("wordsim353")
    result = analogy_model.evaluate("wordsim353")["wordsim353"]
    assert result["spearman"] == pytest.approx(expected["spearman"], abs=1e-4)
    assert result["coverage"] == pytest.approx(1 - expected["oov_percentage"] / 100, abs=1e-4)
    assert result["interval"] == pytest.approx([result["spearman"] - 0.11, result["spearman"] + 0.11], abs=0.01)


def test_analogy_score_matches_gensim(analogy_model):
    expected = get_recording("google-analogies")
    result = analogy_model.evaluate("google-analogies")["google-analogies"]
    assert 0.2 < expected["accuracy"] < 0.9
    assert result["3cosadd"] == pytest.approx(expected["accuracy"], abs=3e-4)
    assert result["sections"].keys() == expected["sections"].keys()
    for name, counts in expected["sections"].items():
        section = result["sections"][name]
        assert section["covered"] == counts["correct"] + counts["incorrect"]
        assert section["3cosadd"] * section["covered"] == pytest.approx(counts["correct"], abs=2)


def test_3cosmul_matches_most_similar_cosmul(analogy_model):
    lowercase_vectors = {word.lower(): analogy_model[word] for word in reversed(analogy_model.words)}
    model = wordkin.Embeddings(lowercase_vectors, list(lowercase_vectors.values()))
    questions = read_evaluation_set("google-analogies").sections["family"]
    is_correct = [model.most_similar_cosmul([b, c], [a], 1)[0][0] == d for a, b, c, d in questions]
    result = model.evaluate("google-analogies")["google-analogies"]
    assert result["sections"]["family"]["3cosmul"] == pytest.approx(np.mean(is_correct))


def test_zero_coverage_gives_no_score(cli, tmp_path):
    path = tmp_path / "vectors.vec"
    wordkin.Embeddings(["qq", "zz"], np.eye(2)).save(path)
    results = cli("evaluate", path, "--json").json
    assert results["wordsim353"]["spearman"] is None
    assert results["wordsim353"]["coverage"] == 0
    assert results["google-analogies"]["3cosadd"] is None
    assert results["google-analogies"]["coverage"] == 0
    assert cli("evaluate", path).stdout.count("no score") == 2
