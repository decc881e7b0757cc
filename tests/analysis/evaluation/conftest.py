import pytest

import wordkin
from tests.fixtures.gensim_scenarios import generate_analogy_vectors


@pytest.fixture(scope="package")
def analogy_model():
    """Vectors that answer about half of the built-in analogies. Some words occur in two letter cases."""
    return wordkin.Embeddings(*generate_analogy_vectors())
