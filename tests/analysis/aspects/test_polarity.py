"""The polarity of texts and of mentions."""

import numpy as np
import pytest

import wordkin

DICTIONARY = {"battery": ["battery"], "screen": ["screen"], "shipping": ["shipping"]}


def get_signs(aspects, document):
    return {
        aspect.name: np.sign(mention.polarity)
        for aspect in aspects
        for mention in aspect.mentions
        if mention.document == document
    }


@pytest.mark.parametrize(
    ("text", "expected_sign"),
    [
        ("It is great.", 1),
        ("It is not great.", -1),
        ("It isn't bad.", 1),
        ("It does not charge.", -1),
        ("You can't beat it, great.", 1),
        ("It could be better.", -1),
        ("It couldn't be better.", 1),
        ("It is too easy.", -1),
        ("It is good, but poor.", -1),
        ("It is this.", 0),
        ("", 0),
        (None, 0),
        (["not", "good"], -1),
    ],
)
def test_score_polarity_sign(review_model, text, expected_sign):
    assert np.sign(review_model.score_polarity([text])).tolist() == [expected_sign]


def test_score_polarity_ignores_other_texts(review_model):
    scores = review_model.score_polarity(["awful", "...", "The screen is not good", "great"])
    assert scores[2] == review_model.score_polarity("The screen is not good")[0]


def test_score_polarity_of_no_texts(review_model):
    assert review_model.score_polarity([]).shape == (0,)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Great screen, but the battery is poor.", {"screen": 1, "battery": -1}),
        ("The screen is awful and the battery is great.", {"screen": -1, "battery": 1}),
        ("The screen, like the rest, is awful.", {"screen": -1}),
        ("It is great, but it has a battery.", {"battery": 0}),
    ],
)
def test_mention_polarity_is_that_of_its_clause(review_model, text, expected):
    dictionary = {name: [name] for name in expected}
    assert get_signs(review_model.analyze_aspects([text], dictionary=dictionary), 0) == expected


@pytest.mark.parametrize("rating", [None, "stars"])
def test_opinion_word_is_learned_for_each_aspect(review_model, reviews, rating):
    texts = ["The battery is short.", "The shipping is short."]
    records = [*({"text": text, "stars": 3} for text in texts), *reviews]
    aspects = review_model.analyze_aspects(records, dictionary=DICTIONARY, rating=rating)
    assert get_signs(aspects, 0) | get_signs(aspects, 1) == {"battery": -1, "shipping": 1}


@pytest.fixture(scope="module")
def foreign_reviews(reviews):
    """The reviews in a language that has no word list, as each word is reversed."""
    return [review | {"text": review["text"][::-1].lower()} for review in reviews]


@pytest.fixture(scope="module")
def foreign_model(foreign_reviews):
    return wordkin.train([review["text"] for review in foreign_reviews], method="svd", dim=16)


def test_ratings_give_polarity_in_any_language(foreign_model, foreign_reviews):
    [aspect] = foreign_model.analyze_aspects(foreign_reviews, dictionary={"screen": ["neercs"]}, rating="stars")
    is_correct = [
        np.sign(mention.polarity) == np.sign(foreign_reviews[mention.document]["stars"] - 3)
        for mention in aspect.mentions
    ]
    assert np.mean(is_correct) > 0.95


def test_other_language_without_ratings_has_no_polarity(foreign_model, foreign_reviews):
    with pytest.warns(wordkin.WordkinWarning, match="seed words are English"):
        [aspect] = foreign_model.analyze_aspects(foreign_reviews, dictionary={"screen": ["neercs"]})
    assert {aspect.negative, *(mention.polarity for mention in aspect.mentions)} == {None}


def test_shuffled_ratings_teach_no_polarity(foreign_model, foreign_reviews):
    stars = np.random.default_rng(0).permutation([review["stars"] for review in foreign_reviews])
    records = [review | {"stars": int(value)} for review, value in zip(foreign_reviews, stars, strict=True)]
    with pytest.warns(wordkin.WordkinWarning, match="do not follow from the text"):
        [aspect] = foreign_model.analyze_aspects(records, dictionary={"screen": ["neercs"]}, rating="stars")
    assert aspect.rating is None


def test_score_polarity_rejects_other_language(foreign_model):
    with pytest.raises(wordkin.WordkinError, match="English"):
        foreign_model.score_polarity(["doog"])
