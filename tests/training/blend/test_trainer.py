import numpy as np
import pytest

import wordkin

RARE_DOCUMENTS = ["diagnosis guitar mug"] * 2
FREQUENT_DOCUMENTS = ["diagnosis the"] * 3


def get_stored_pairs(model):
    tables = model.weights.near, model.weights.far
    return {(model.words[first], model.words[second]) for table in tables for first, second, _ in table}


def test_rare_pairs_are_not_stored(texts):
    model = wordkin.train(texts + RARE_DOCUMENTS + FREQUENT_DOCUMENTS, dim=16, epochs=1)
    assert {pair for pair in get_stored_pairs(model) if "diagnosis" in pair} == {("diagnosis", "the")}

    continued_model = wordkin.train(RARE_DOCUMENTS, start_from=model, epochs=1, sample=0)
    assert ("diagnosis", "guitar") not in get_stored_pairs(continued_model)


def test_rare_pairs_are_stored_for_a_tiny_corpus(texts):
    model = wordkin.train(texts[:20] + RARE_DOCUMENTS + FREQUENT_DOCUMENTS, dim=16, epochs=1)
    assert ("diagnosis", "guitar") in get_stored_pairs(model)


@pytest.mark.parametrize("dim", [1, 2, 3, 100])
def test_any_dimension_gives_finite_nonzero_vectors(dim, texts):
    model = wordkin.train(texts[:200], dim=dim, epochs=2)
    assert model.dim == dim
    assert np.isfinite(model.vectors).all()
    assert model.vectors.any(axis=1).all()


def test_subwords_change_the_default_method_to_cbow(texts):
    assert wordkin.train(texts[:99], dim=16, subwords=True).settings["method"] == "cbow"


def test_blend_rejects_subwords(texts):
    with pytest.raises(wordkin.WordkinError, match="not with blend"):
        wordkin.train(texts[:99], "blend", subwords=True)
