import pytest

import wordkin
from tests.gensim.helpers import SENTENCES, SMALL_MODEL
from wordkin.gensim import Phrases, Word2Vec

CORPUS = SENTENCES + [["bank", "of", "england", "of", "lens"], ["bank", "of", "england"]] * 20


@pytest.fixture(scope="module")
def phrases():
    return Phrases(CORPUS, connector_words={"of"})


@pytest.mark.parametrize("is_frozen", [False, True])
def test_saved_model_joins_across_connector_words(phrases, is_frozen, tmp_path):
    model = phrases.freeze() if is_frozen else phrases
    model.save(tmp_path / "phrases")
    loaded = Phrases.load(tmp_path / "phrases")
    assert loaded[["of", "bank", "of", "england", "of"]] == ["of", "bank_of_england", "of"]
    assert loaded[[]] == []
    assert loaded[CORPUS][-1] == ["bank_of_england"]
    assert list(loaded[iter(CORPUS)]) == list(loaded[CORPUS])


def test_transformed_corpus_trains_word2vec(phrases):
    assert "bank_of_england" in Word2Vec(phrases[CORPUS], epochs=1, **SMALL_MODEL).wv


def test_unknown_scoring_is_rejected():
    with pytest.raises(wordkin.WordkinError, match="scoring cannot be"):
        Phrases(scoring="pmi")


def test_custom_scorer_cannot_be_saved(tmp_path):
    with pytest.raises(wordkin.WordkinError, match="freeze"):
        Phrases(scoring=lambda **counts: 1).save(tmp_path / "phrases")
    assert not list(tmp_path.iterdir())
