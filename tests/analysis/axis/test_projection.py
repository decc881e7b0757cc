import numpy as np
import pytest

import wordkin

POLES = "camera:coffee,lens:mug"


def test_scores_match_numpy(model):
    unit_vectors = {word: model[word] / np.linalg.norm(model[word]) for word in model}
    direction = unit_vectors["camera"] - unit_vectors["coffee"] + unit_vectors["lens"] - unit_vectors["mug"]
    direction /= np.linalg.norm(direction)
    expected = {word: unit_vectors[word] @ direction for word in ("zoom", "hose", "kettle")}
    ranking = model.axis(POLES, "kettle,zoom,hose")
    assert [word for word, _ in ranking] == list(expected)
    assert dict(ranking) == pytest.approx(expected, abs=1e-5)


def test_pair_with_unknown_word_is_excluded(model):
    with pytest.warns(wordkin.WordkinWarning, match="'tea'"):
        ranking = model.axis(POLES + ",zoom:tea", "flash")
    assert ranking == model.axis(POLES, "flash")


def test_reversed_pair_warns(model):
    with pytest.warns(wordkin.WordkinWarning, match=r"disagree with the others: 'kettle:zoom' \(cosine -[\d.]+\)\. "):
        model.axis(POLES + ",tripod:roast,kettle:zoom", "flash")


def test_pairs_that_cancel_out_are_an_error(model):
    with pytest.raises(wordkin.WordkinError, match="cancel out"):
        model.axis("lens:mug,mug:lens", "flash")
