"""Continued training of an existing model."""

import numpy as np
import pytest

import wordkin
from tests.helpers import TOPICS, generate_topic_texts


def get_neighbor_words(model, word, topn):
    return {neighbor for neighbor, _ in model.most_similar(word, topn=topn)}


@pytest.fixture(scope="module", params=[("blend", False), ("cbow", False), ("cbow", True)], ids=str)
def old_model_file(request, texts, tmp_path_factory):
    method, subwords = request.param
    path = tmp_path_factory.mktemp("model") / "old.wordkin"
    wordkin.train(texts, method, dim=16, subwords=subwords, output=path)
    return path


@pytest.fixture(scope="module")
def new_corpus_file(tmp_path_factory):
    """Texts on the camera topic, in which the new word "dslr" replaces "camera"."""
    camera_texts = generate_topic_texts(seed=1)[:: len(TOPICS)]
    path = tmp_path_factory.mktemp("corpus") / "new.txt"
    path.write_text("\n".join(camera_texts).replace("camera", "dslr"))
    return path


def test_continued_training_learns_new_words_and_preserves_old_ones(old_model_file, new_corpus_file, cli, tmp_path):
    old_content = old_model_file.read_bytes()
    output = tmp_path / "new.wordkin"
    assert cli("train", new_corpus_file, "--from", old_model_file, "-o", output).exit_status == 0
    model = wordkin.load(output)
    assert set(model.words) == {*wordkin.load(old_model_file).words, "dslr"}
    assert (np.diff(model.counts) <= 0).all()
    assert model.counts.sum() == 42_000
    assert get_neighbor_words(model, "dslr", 6) == set(TOPICS["camera"])
    assert get_neighbor_words(model, "coffee", 5) == set(TOPICS["coffee"][1:])
    assert old_model_file.read_bytes() == old_content


def test_options_that_conflict_with_the_model_are_rejected(old_model_file, new_corpus_file, cli, tmp_path):
    old_content = old_model_file.read_bytes()
    old_method = wordkin.load(old_model_file).settings["method"]
    arguments = ["train", new_corpus_file, "--from", old_model_file]
    output = tmp_path / "new.wordkin"
    cli(*arguments, "-o", old_model_file).assert_error("also an input")
    cli(*arguments, "-o", output, "--dim", 8).assert_error("--dim", "16")
    cli(*arguments, "-o", output, "--method", "skipgram").assert_error("--method skipgram", old_method)
    assert old_model_file.read_bytes() == old_content


def test_cbow_cannot_start_from_vectors_alone(old_model_file, new_corpus_file, cli, tmp_path):
    vectors_file = tmp_path / "old.vec"
    wordkin.load(old_model_file).save(vectors_file)
    result = cli("train", new_corpus_file, "--from", vectors_file, "-o", tmp_path / "new.wordkin", "--method", "cbow")
    result.assert_error("only vectors", "--method blend")


def test_option_overrides_the_inherited_value_even_if_it_is_the_default(texts, corpus_file, cli, tmp_path):
    old_path = tmp_path / "old.wordkin"
    wordkin.train(texts[:99], dim=16, tokenizer="whitespace", output=old_path)
    arguments = ["train", corpus_file, "--from", old_path, "-o", tmp_path / "new.wordkin", "--json"]
    assert cli(*arguments).json["reading"]["tokenizer"] == "whitespace"
    assert cli(*arguments, "--tokenizer", "words").json["reading"]["tokenizer"] == "words"


@pytest.fixture(scope="module", params=["blend", "cbow", "skipgram"])
def subsampled_model(request, texts):
    return wordkin.train(texts, request.param, dim=16, threads=1, sample=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_update_with_two_words_is_trained(seed, subsampled_model):
    model = wordkin.train([["gimbal", "lens"]], start_from=subsampled_model, epochs=20, seed=seed, threads=1)
    assert model.losses
    assert "gimbal" in model.index


def test_corpus_without_contexts_warns_in_an_update_and_fails_from_scratch(subsampled_model):
    corpus = [["lens"], ["zoom"]]
    with pytest.warns(wordkin.WordkinWarning, match="learned nothing"):
        model = wordkin.train(corpus, start_from=subsampled_model, threads=1)
    expected_input = subsampled_model.inputs[subsampled_model.index["lens"]]
    np.testing.assert_allclose(model.inputs[model.index["lens"]], expected_input, rtol=0.01)
    with pytest.raises(wordkin.WordkinError, match="nothing to learn"):
        wordkin.train(corpus, subsampled_model.settings["method"], dim=16)
