"""The declarations of options agree with the classes, registries and signatures that use them."""

import dataclasses
import inspect
import typing

import numpy as np
import pytest

import wordkin
from tests.helpers import run_process
from wordkin.common.options import CheckpointConfig, CheckpointOptions, CorpusConfig, CorpusOptions, MethodOptions
from wordkin.common.validation import get_option_specs
from wordkin.embeddings import formats
from wordkin.training import registry
from wordkin.training.base import Method, MethodSettings, TrainingResult, Weights


def get_field_names(dataclass_type):
    return {field.name for field in dataclasses.fields(dataclass_type)}


@pytest.mark.parametrize(
    ("config_type", "options_type"), [(CorpusConfig, CorpusOptions), (CheckpointConfig, CheckpointOptions)]
)
def test_config_fields_match_options(config_type, options_type):
    assert get_field_names(config_type) == set(get_option_specs(options_type))


def test_method_settings_fields_match_options():
    field_names = [get_field_names(method.settings_type) for method in registry.METHODS.values()]
    assert set.union(*field_names) == set(get_option_specs(MethodOptions))


def test_method_name_literal_matches_registry():
    assert set(typing.get_args(registry.MethodName)) == set(registry.METHODS)


def test_format_name_literal_matches_registry():
    writable_names = {vector_format.name for vector_format in formats.FORMATS if vector_format.write}
    assert set(typing.get_args(formats.FormatName)) == writable_names | {"model2vec"}


def test_train_signature_lists_options():
    parameters = inspect.signature(wordkin.train).parameters
    assert parameters["dim"].annotation == int | None
    assert {"output", "min_count", "resume"} < set(parameters)


def test_signature_lists_options_when_all_imports_are_lazy():
    code = "import inspect, wordkin; print('dim' in inspect.signature(wordkin.train).parameters)"
    result = run_process(code=code, environment={"PYTHON_LAZY_IMPORTS": "all"})
    assert result.stdout == "True\n", result.stderr


@pytest.mark.parametrize("function_name", ["vocabulary", "cooccurrence", "report"])
def test_signature_lists_only_applicable_options(function_name):
    parameters = inspect.signature(getattr(wordkin, function_name)).parameters
    assert "min_count" in parameters
    assert "dim" not in parameters


@dataclasses.dataclass(frozen=True, kw_only=True)
class WordLengthWeights(Weights):
    lengths: np.ndarray


class WordLengthMethod(Method):
    """A method whose vectors are the powers of each word's length."""

    name = "lengths"
    settings_type = MethodSettings
    weights_type = WordLengthWeights

    def get_default_settings(self, user_options, token_count, runtime_settings):
        return MethodSettings(**vars(runtime_settings), dim=2)

    def train(self, context, settings):
        lengths = np.array([len(word) for word in context.corpus.words], np.float32)
        vectors = lengths[:, None] ** np.arange(settings.dim, dtype=np.float32)
        return TrainingResult(vectors=vectors, counts=context.corpus.counts, weights=WordLengthWeights(lengths=lengths))


def test_new_method_needs_only_registry_entry(texts, tmp_path, monkeypatch):
    path = tmp_path / "m.wordkin"
    with monkeypatch.context() as patch:
        patch.setitem(registry.METHODS, "lengths", WordLengthMethod())
        with pytest.warns(wordkin.WordkinWarning, match="window"):
            wordkin.train(texts, "lengths", dim=3, window=2, output=path)
        loaded = wordkin.load(path)
        assert loaded["lens"].tolist() == [1, 4, 16]
        assert loaded.weights.lengths[loaded.index["lens"]] == 4
    with pytest.raises(wordkin.WordkinError, match="Upgrade wordkin"):
        wordkin.load(path)
