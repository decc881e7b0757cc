import pytest

import wordkin
from tests.training.glove.helpers import COUNTING_OPTIONS
from wordkin.training.glove import tiles


@pytest.fixture(autouse=True)
def use_small_tiles(monkeypatch):
    """Give a small corpus several tiles."""
    monkeypatch.setattr(tiles, "_MIN_TILE_ENTRY_COUNT", 30)


@pytest.fixture(scope="package")
def count_matrix(texts):
    """Counts of which some exceed the cap of the weighting function, and some are zero."""
    return wordkin.cooccurrence(texts[:200], weighting="count", **COUNTING_OPTIONS).matrix
