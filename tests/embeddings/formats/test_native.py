"""wordkin's own model format."""

import numpy as np
import pytest
import safetensors.numpy

import wordkin
from tests.embeddings.formats.example_vectors import assert_vectors_equal
from tests.helpers import MODELS_DIRECTORY, recovers_topics
from wordkin.embeddings.formats import native


@pytest.mark.parametrize("limit", [None, 1, 10, 11, 999])
def test_several_chunks_load(limit, model, model_file, monkeypatch):
    monkeypatch.setattr(native, "_READ_CHUNK_SIZE", 999)
    loaded = wordkin.load(model_file, limit=limit)
    assert_vectors_equal(loaded, model.words[:limit], model.vectors[:limit])
    np.testing.assert_array_equal(loaded.counts, model.counts[:limit])


def center_and_normalize(matrix, mean):
    centered = matrix - mean
    return centered / np.linalg.norm(centered, axis=1, keepdims=True)


def test_safetensors_library_reads_documented_arrays(texts, tmp_path):
    model = wordkin.train(texts, "cbow", dim=16, output=tmp_path / "m.wordkin")
    tensors = safetensors.numpy.load_file(tmp_path / "m.wordkin")
    input_mean, output_mean = tensors["trained.means"]
    inputs = center_and_normalize(tensors["trained.inputs"], input_mean)
    outputs = center_and_normalize(tensors["trained.outputs"], output_mean)
    np.testing.assert_allclose(inputs + outputs @ tensors["trained.rotation"], model.vectors, atol=1e-6)


def test_newer_format_version_is_rejected(model, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(native, "FORMAT_VERSION", native.FORMAT_VERSION + 1)
        model.save(tmp_path / "future.wordkin")
    with pytest.raises(wordkin.WordkinError, match="Upgrade"):
        wordkin.load(tmp_path / "future.wordkin")


def load_released_model(name, expected_method):
    """Load and check a file that an earlier release wrote. Never regenerate these: they represent users' files."""
    model = wordkin.load(MODELS_DIRECTORY / name)
    assert recovers_topics(model)
    assert model.settings["method"] == expected_method
    assert model.counts.sum() == 36_000
    return model


def test_released_glove_model_loads():
    model = load_released_model("v2-glove.wordkin", "glove")
    assert model.weights.biases.shape == (2, 41)


def test_released_compact_model_loads():
    model = load_released_model("v2-compact.wordkin", "blend")
    with pytest.warns(wordkin.WordkinWarning, match="spelling"):
        assert model.similarity("camerra", "camera") > 0.9


@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.parametrize(("limit", "expected"), [(None, [0, -2, 0]), (2, [0, -2])])
def test_lemma_ids_are_stored(tmp_path, compact, limit, expected):
    embeddings = wordkin.Embeddings(["lens", "dslr", "lenses"], np.eye(3), lemma_ids=np.array([0, -2, 0], np.int32))
    embeddings.save(tmp_path / "model.wordkin", compact=compact)
    assert wordkin.load(tmp_path / "model.wordkin", limit=limit).lemma_ids.tolist() == expected
