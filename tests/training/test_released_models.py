"""Model files that earlier releases wrote. Never regenerate them: they represent the files that users have."""

import pytest

import wordkin
from tests.helpers import MODELS_DIRECTORY, generate_topic_texts, recovers_topics, requires_package


def load_model(name):
    return wordkin.load(MODELS_DIRECTORY / f"{name}.wordkin")


@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("v1-cbow", "cbow"),
        ("v1-skipgram", "skipgram"),
        ("v1-subwords", "cbow"),
        ("v1-svd", "svd"),
        ("v1-neural", "neural"),
    ],
)
def test_format_version_1_loads(name, method):
    model = load_model(name)
    assert recovers_topics(model)
    assert model.info()["corpus"]["words"] == 36_000
    assert model.counts.sum() == 36_000
    assert model.settings["method"] == method
    assert "Camera" in model


def test_format_version_2_loads():
    model = load_model("v2-blend")
    assert recovers_topics(model)
    assert model.run.version == "0.2.0"


@pytest.mark.parametrize(
    "name", ["v1-cbow", "v1-subwords", pytest.param("v1-neural", marks=requires_package("torch")), "v2-blend"]
)
def test_released_model_predicts(name):
    predicted_words = {word for word, _ in load_model(name).predict("lens zoom ___ flash tripod", 8)}
    assert predicted_words >= {"camera", "shutter"}


@pytest.mark.parametrize("name", ["v1-cbow", "v1-skipgram", "v1-subwords", "v2-blend"])
def test_released_model_continues_training(name):
    model = wordkin.train(generate_topic_texts(300, seed=1), start_from=load_model(name))
    assert recovers_topics(model)


@pytest.mark.filterwarnings("ignore:.*from its spelling:wordkin.WordkinWarning")
@pytest.mark.parametrize("name", ["v1-subwords", "v2-blend"])
def test_released_model_estimates_oov_vectors(name):
    assert load_model(name).similarity("camerra", "camera") > 0.9
