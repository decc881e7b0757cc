"""Prediction of a masked word by skip-gram models of text."""

import wordkin
from tests.helpers import MODELS_DIRECTORY


def test_version_1_skipgram_model_predicts():
    model = wordkin.load(MODELS_DIRECTORY / "v1-skipgram.wordkin")
    assert dict(model.predict("lens zoom ___", 8)).keys() >= {"camera", "shutter"}


def test_skipgram_model_with_subwords_predicts(texts):
    model = wordkin.train(texts, "skipgram", subwords=True, dim=16, threads=2)
    assert dict(model.predict("lens zoom ___", 8)).keys() >= {"camera", "shutter"}
