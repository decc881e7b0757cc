import pytest

import wordkin


@pytest.fixture(scope="package")
def neural_model(texts):
    return wordkin.train(texts, "neural", dim=16, epochs=2)
