"""`wordkin.gensim` returns what gensim returns. tests/fixtures/record_gensim.py records gensim's side."""

from contextlib import nullcontext

import numpy as np
import pytest

import wordkin
from tests.fixtures import gensim_scenarios as scenarios
from tests.fixtures.gensim_recordings import assert_matches, get_recording
from wordkin.gensim import models

TOLERANCE = {"rtol": 2e-4, "atol": 1e-5}
EXPECTED_QUERY_WARNINGS = {"cosmul_restrict_vocab": "restrict_vocab is ignored", "doesnt_match": r"Skipped .*'\?'"}


@pytest.mark.parametrize("name", scenarios.SIGNATURE_NAMES)
def test_parameters_and_defaults(name):
    assert scenarios.describe_signature(models, name) == get_recording(f"signature.{name}")


@pytest.mark.parametrize("name", scenarios.QUERIES)
@pytest.mark.parametrize("word_count", scenarios.QUERY_WORD_COUNTS)
def test_query(name, word_count):
    warning = EXPECTED_QUERY_WARNINGS.get(name)
    with pytest.warns(wordkin.WordkinWarning, match=warning) if warning else nullcontext():
        result = scenarios.run_query(models, name, word_count)
    assert_matches(result, get_recording(f"query.{name}.{word_count}"), **TOLERANCE)


@pytest.mark.parametrize("name", scenarios.EVALUATION_OPTIONS)
def test_evaluation(name, tmp_path):
    expected = get_recording(f"evaluation.{name}")
    assert expected["accuracy"] > 0
    assert_matches(scenarios.run_evaluation(models, name, tmp_path), expected, **TOLERANCE)


@pytest.mark.parametrize("binary", [False, True])
def test_load_word2vec_format_reads_file_from_gensim(binary, tmp_path):
    recording = get_recording(f"word2vec_file.binary={binary}")
    loaded = scenarios.read_word2vec_file(models, recording["content"], binary, tmp_path)
    assert_matches(loaded, recording["loaded"], rtol=0, atol=0)
    assert loaded["keys"] == scenarios.FILE_KEYS
    assert loaded["counts"] == [3, 2, 1]
    np.testing.assert_array_equal(loaded["vectors"], scenarios.FILE_MATRIX)


@pytest.mark.parametrize(("binary", "name"), [(False, "binary=False"), (True, "newline_terminated")])
def test_save_word2vec_format_writes_bytes_that_gensim_reads(binary, name, tmp_path):
    recording = get_recording(f"word2vec_file.{name}")
    assert scenarios.write_word2vec_file(models, binary, tmp_path) == recording["content"]
    expected = {"keys": scenarios.FILE_KEYS, "vectors": scenarios.FILE_MATRIX, "counts": [3, 2, 1]}
    assert_matches(recording["loaded"], expected, rtol=0, atol=0)


@pytest.mark.parametrize("name", scenarios.VOCABULARY_OPTIONS)
def test_vocabulary_after_update(name):
    assert scenarios.update_vocabulary(models, name) == get_recording(f"vocabulary.{name}")


@pytest.mark.parametrize("sample", scenarios.SAMPLE_VALUES)
def test_subsampling_and_prediction(sample):
    expected = get_recording(f"training.sample={sample}")
    model, token_counts = scenarios.train_with_subsampling(models, sample)
    assert list(token_counts) == pytest.approx(expected["token_counts"], rel=0.03)

    model.wv.vectors = expected["inputs"]
    model.syn1neg = expected["outputs"]
    assert_matches(model.predict_output_word(scenarios.PREDICTION_CONTEXT), expected["prediction"], **TOLERANCE)


@pytest.mark.parametrize("name", scenarios.PHRASE_OPTIONS)
@pytest.mark.parametrize("seed", scenarios.PHRASE_SEEDS)
def test_phrases(name, seed):
    result = scenarios.detect_phrases(models, name, seed)
    assert_matches(result, get_recording(f"phrases.{name}.{seed}"), rtol=1e-6, atol=1e-12)
    assert result["frozen_joined_corpus"] == result["joined_corpus"]
    assert result["joined_corpus"] != result["corpus"]


def test_english_connector_words():
    assert sorted(models.ENGLISH_CONNECTOR_WORDS) == get_recording("connector_words")


@pytest.mark.parametrize(
    "load_vectors",
    [models.load_facebook_vectors, lambda path: wordkin.load(path).to_gensim()],
    ids=["load_facebook_vectors", "to_gensim"],
)
def test_fasttext_file_gives_same_oov_vectors(load_vectors, tmp_path):
    recording = get_recording("fasttext")
    path = tmp_path / "fasttext.bin"
    path.write_bytes(recording["content"])
    assert_matches(load_vectors(path)[scenarios.FASTTEXT_QUERY_WORDS], recording["vectors"], **TOLERANCE)
