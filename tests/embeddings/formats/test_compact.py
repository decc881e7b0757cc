"""Quantization, and compact model files."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import wordkin
from tests.embeddings.formats.example_vectors import assert_vectors_equal
from tests.helpers import MODELS_DIRECTORY, recovers_topics
from wordkin.embeddings.formats.compact import dequantize_matrix, quantize_matrix
from wordkin.embeddings.similarity import find_row_neighbors, normalize_rows


def save_and_load_compact(model, path):
    model.save(path, compact=True)
    return wordkin.load(path)


def find_neighbor_indices(model):
    return find_row_neighbors(normalize_rows(model.vectors), 10)[0]


@given(arrays(np.float32, array_shapes(min_dims=2, max_dims=2, max_side=40), elements=st.integers(-(10**7), 10**7)))
def test_quantization_error_is_bounded_for_each_row(matrix):
    errors = np.linalg.norm(dequantize_matrix(quantize_matrix(matrix), "") - matrix, axis=1)
    assert (errors <= 0.1 * np.linalg.norm(matrix, axis=1)).all()


@pytest.mark.parametrize("mean_scale", [0, 10], ids=["centered", "uncentered"])
def test_compact_file_is_small_and_preserves_neighbors(mean_scale, tmp_path):
    word_count = 3000
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(word_count, 20)) @ rng.normal(0, 0.2, (20, 192))
    vectors += mean_scale * rng.normal(size=192)
    vectors *= rng.lognormal(0, 2, (word_count, 1))
    words = [f"word{index}" for index in range(word_count)]
    model = wordkin.Embeddings(words, vectors, np.arange(word_count, 0, -1))

    path = tmp_path / "m.wordkin"
    compact_model = save_and_load_compact(model, path)
    assert path.stat().st_size < model.vectors.nbytes / 8
    assert compact_model.words == model.words
    np.testing.assert_array_equal(compact_model.counts, model.counts)
    is_same_neighbor = find_neighbor_indices(model)[:, :, None] == find_neighbor_indices(compact_model)[:, None]
    assert is_same_neighbor.any(axis=2).mean() > 0.85

    limited_model = wordkin.load(path, limit=7, mmap=True)
    assert_vectors_equal(limited_model, words[:7], compact_model.vectors[:7])
    assert len(limited_model.counts) == 7


@pytest.fixture
def compact_file(model_file, cli, tmp_path):
    path = tmp_path / "small.wordkin"
    assert cli("convert", model_file, path, "--compact").exit_status == 0
    return path


def test_compact_model_preserves_settings_and_oov_estimates(compact_file, model):
    compact_model = wordkin.load(compact_file)
    assert recovers_topics(compact_model)
    assert compact_model.settings == model.settings
    with pytest.warns(wordkin.WordkinWarning, match="spelling"):
        assert compact_model.similarity("camerra", "camera") > 0.9


def test_commands_accept_compact_model(compact_file, corpus_file, cli, tmp_path):
    assert cli("similar", compact_file, "Camera", "--min-count", 2).exit_status == 0
    assert cli("search", compact_file, "lens", corpus_file).exit_status == 0
    assert cli("convert", compact_file, tmp_path / "small.vec").exit_status == 0


def test_info_reports_compact_model(compact_file, model, cli):
    result = cli("info", compact_file)
    assert result.exit_status == 0
    assert "compact: yes" in result.stdout
    assert "compact" not in model.info()


def test_predict_rejects_compact_model(compact_file, cli):
    cli("predict", compact_file, "lens ___").assert_error("only vectors")


def test_subword_matrix_is_quantized(tmp_path):
    model = wordkin.load(MODELS_DIRECTORY / "v1-subwords.wordkin")
    compact_model = save_and_load_compact(model, tmp_path / "m.wordkin")
    assert (tmp_path / "m.wordkin").stat().st_size < model.subwords.matrix.nbytes / 1.5
    assert normalize_rows(compact_model[["camerra"]])[0] @ normalize_rows(model[["camerra"]])[0] > 0.99


def test_compact_requires_native_format(model_file, cli, tmp_path):
    cli("convert", model_file, tmp_path / "m.vec", "--compact").assert_error("--compact", ".wordkin")
    assert list(tmp_path.iterdir()) == []


def test_compact_does_not_overwrite_its_input(model_file, cli):
    cli("convert", model_file, model_file, "--compact").assert_error("also an input")


def test_values_near_float32_maximum_are_rejected(tmp_path):
    with pytest.raises(wordkin.WordkinError, match="too large"):
        wordkin.Embeddings(["a"], [[3e38, 3e38]]).save(tmp_path / "m.wordkin", compact=True)
    assert list(tmp_path.iterdir()) == []


def test_decompressed_size_is_limited(compact_file, monkeypatch):
    monkeypatch.setattr("wordkin.common.limits.get_decompressed_size_limit", lambda compressed_size: 100)
    with pytest.raises(wordkin.WordkinError, match="decompresses to more than"):
        wordkin.load(compact_file)
