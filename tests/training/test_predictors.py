"""`Model.predict` with the predictor of each method."""

import numpy as np
import pytest

import wordkin
from tests.helpers import TOPICS, generate_topic_texts, requires_package


@pytest.fixture(scope="module", params=["blend", "cbow", pytest.param("neural", marks=requires_package("torch"))])
def predicting_model(request, texts):
    if request.param == "blend":
        return request.getfixturevalue("model")
    options = {"epochs": 2} if request.param == "neural" else {}
    return wordkin.train(texts, request.param, dim=16, **options)


def test_probabilities_sum_to_one_and_favor_the_topic(predicting_model):
    probabilities = dict(predicting_model.predict("Lens, zoom ___ flash tripod", topn=1000))
    assert sum(probabilities.values()) == pytest.approx(1)
    assert sum(probabilities[word] for word in TOPICS["camera"]) > 0.5


def test_token_list_is_masked_in_the_middle(predicting_model):
    expected = predicting_model.predict("Lens, zoom ___ flash tripod", topn=1000)
    assert predicting_model.predict(["lens", "zoom", "flash", "tripod"], 1000) == expected


def test_each_query_gets_a_ranking(predicting_model):
    first_ranking, second_ranking = predicting_model.predict(["___ mug kettle", "qqq hose ___"], 12)
    assert "coffee" in dict(first_ranking)
    assert "garden" in dict(second_ranking)


def test_each_mask_gets_a_ranking(predicting_model):
    assert len(predicting_model.predict("mug ___ kettle ___", 3)) == 2


@pytest.mark.parametrize(
    ("query", "message"),
    [("lens zoom", "no gap"), (["lens zoom", "a mug"], "no gap"), ("qqq ___ zzz", "knows no word")],
)
def test_invalid_query_is_an_error(predicting_model, query, message):
    with pytest.raises(wordkin.WordkinError, match=message):
        predicting_model.predict(query)


def test_cbow_probabilities_are_calibrated_on_held_out_text():
    """Subsampling makes "the" much rarer in training than in the text, and the output bias must correct for that."""

    def generate_documents(seed):
        return [text.replace("very", "the").replace("and", "the").split() for text in generate_topic_texts(seed=seed)]

    model = wordkin.train(generate_documents(0), "cbow", dim=16, sample=1e-2)
    test_documents = generate_documents(1)[:1000]
    rankings = model.predict([[*words[:6], "___", *words[7:]] for words in test_documents], topn=50)
    mean_probability = np.mean([dict(ranking)["the"] for ranking in rankings])
    frequency = np.mean([words.count("the") / len(words) for words in test_documents])
    assert mean_probability == pytest.approx(frequency, rel=0.25)
