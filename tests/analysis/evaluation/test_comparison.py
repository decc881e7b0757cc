import numpy as np
import pytest

import wordkin
from tests.helpers import TOPICS, generate_topic_texts


@pytest.fixture(scope="module")
def reseeded_model_file(texts, tmp_path_factory):
    path = tmp_path_factory.mktemp("reseeded") / "model.wordkin"
    wordkin.train(texts, dim=16, seed=2, output=path)
    return path


def test_stability_is_high_across_seeds(model, reseeded_model_file):
    assert wordkin.stability([model, wordkin.load(reseeded_model_file)], topn=5)["camera"] == 1


def test_stability_is_low_for_shuffled_vectors(model):
    shuffled = wordkin.Embeddings(model.words, np.random.default_rng(0).permutation(model.vectors))
    overlaps = wordkin.stability([model, shuffled], topn=5)
    assert np.mean(list(overlaps.values())) < 0.3


def test_evaluate_command_reports_stability(cli, model_file, reseeded_model_file):
    results = cli("evaluate", model_file, reseeded_model_file, "--json").json
    assert 0.5 < results["stability"]["mean"] < 1
    output = cli("evaluate", model_file, reseeded_model_file).stdout
    assert "Stability" in output
    assert "Another sample of text" in output


def generate_corpus_with_rare_words(seed, replacements):
    rng = np.random.default_rng(seed)
    corpus = []
    for text in generate_topic_texts(seed=seed):
        tokens = [replacements.get(word, word) for word in text.split()]
        corpus.append([*tokens, f"rare{rng.integers(600)}"])
    return corpus


@pytest.fixture(scope="module")
def swapped_model_files(tmp_path_factory):
    """Two models with many noisy rare words. In the corpus of the second, "lens" and "mug" are swapped."""
    directory = tmp_path_factory.mktemp("swapped")
    first_path = directory / "a.wordkin"
    second_path = directory / "b.wordkin"
    swapped_corpus = generate_corpus_with_rare_words(1, {"lens": "mug", "mug": "lens"})
    wordkin.train(generate_corpus_with_rare_words(0, {}), dim=16, output=first_path)
    wordkin.train(swapped_corpus, dim=10, seed=2, output=second_path)
    return first_path, second_path


def test_compare_ranks_swapped_words_above_rare_words(cli, swapped_model_files):
    changes = {change["word"]: change for change in cli("compare", *swapped_model_files, "-n", 2, "--json").json}
    assert changes.keys() == {"lens", "mug"}
    assert changes["lens"].keys() == {"word", "score", "cosine", "first", "second", "rank", "among"}
    assert {entry["word"] for entry in changes["lens"]["second"]} & set(TOPICS["coffee"])


def test_compare_prints_ranks_but_no_scores(cli, swapped_model_files):
    output = cli("compare", *swapped_model_files).stdout
    assert "(rank 1 of" in output
    assert "score" not in output
    assert "wordkin contrast" in output


def test_compare_selects_requested_words(cli, swapped_model_files):
    top_changes = cli("compare", *swapped_model_files, "-n", 2, "--json").json
    result = cli("compare", *swapped_model_files, "--words", "fret,lens,tea", "--json", allow_warnings=True)
    assert [change["word"] for change in result.json] == ["lens", "fret"]
    assert "'tea'" in result.stderr
    assert result.json[0] in top_changes
    assert result.json[1]["rank"] > 2


def test_compare_ignores_rotation(analogy_model):
    rotation, _ = np.linalg.qr(np.random.default_rng(0).standard_normal((analogy_model.dim, analogy_model.dim)))
    rotated = wordkin.Embeddings(analogy_model.words, analogy_model.vectors @ rotation)
    largest_change = analogy_model.compare(rotated)[0]
    assert largest_change.cosine == pytest.approx(1, abs=1e-4)
    assert largest_change.score < 1e-4
