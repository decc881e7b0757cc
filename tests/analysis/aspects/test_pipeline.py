"""Dictionaries, figures and output files of `analyze_aspects`."""

import csv
import json
import tomllib

import numpy as np
import pytest

import wordkin
from tests.analysis.aspects.reviews import COMPLAINTS, PRAISE

BATTERY = {"battery": ["battery"]}


@pytest.fixture(scope="module")
def proposed_aspects(review_model, reviews):
    aspects = review_model.analyze_aspects(reviews, rating="stars", date="day", by="shop")
    return {aspect.name: aspect for aspect in aspects}


def test_proposal_has_aspects_but_no_products(proposed_aspects):
    assert proposed_aspects.keys() - {"screen", "display"} == {"battery", "shipping"}


def test_quotes_have_the_stated_polarity(proposed_aspects):
    aspect = proposed_aspects["battery"]
    assert {quote.split()[3] for quote in aspect.complaints} <= {*COMPLAINTS, "short"}
    assert {quote.split()[3] for quote in aspect.praise} <= {*PRAISE, "long"}
    assert aspect.complaints


def test_only_true_differences_are_claimed(proposed_aspects):
    claims = {(aspect.rating_differs, aspect.trend, aspect.groups_differ) for aspect in proposed_aspects.values()}
    assert claims == {(True, "none", False)}


def test_rating_is_the_difference_of_means(proposed_aspects, reviews):
    aspect = proposed_aspects["battery"]
    stars = np.array([review["stars"] for review in reviews])
    complaining = sorted({mention.document for mention in aspect.mentions if mention.polarity < 0})
    assert aspect.rating == pytest.approx(stars[complaining].mean() - np.delete(stars, complaining).mean())


def test_planted_rise_and_group_difference_are_found(review_model, reviews):
    records = [
        review | {"text": f"{review['text']} The strap {'broke' if index > 600 and index % 4 == 0 else 'is there'}."}
        for index, review in enumerate(reviews)
    ]
    [aspect] = review_model.analyze_aspects(records, dictionary={"strap": ["strap"]}, date="day", by="shop")
    assert (aspect.trend, aspect.groups_differ) == ("rising", True)


def test_one_review_repeated_is_no_trend(review_model, reviews):
    repost = reviews[-1] | {"text": "The strap broke on the very first day that we took it to the beach."}
    [aspect] = review_model.analyze_aspects([*reviews, *[repost] * 60], dictionary={"strap": ["strap"]}, date="day")
    assert aspect.negative == 60 / 960
    assert aspect.trend == "none"


def test_expansion_adds_synonyms_but_no_lookalikes_or_opposites():
    words = ["the", "price", "cost", "prize", "polite", "impolite", "courteous", "rude", *"abcdefgh"]
    words += [f"other{letter}" for letter in "abcdefgh"]
    vectors = np.eye(len(words))
    vectors[1:4, 1] = vectors[4:8, 4] = 4
    model = wordkin.Embeddings(words, vectors, np.full(len(words), 1000))
    texts = [" ".join(words), "the price, polite " * 20]
    aspects = model.analyze_aspects([*texts, "good"], {"price": "price", "manners": ["polite"]})
    assert [aspect.words for aspect in aspects] == [["price", "cost"], ["polite", "courteous"]]


def test_rare_seed_gets_no_spurious_neighbors():
    words = ["the", "good", "battery", *(f"other{index}" for index in range(200))]
    model = wordkin.Embeddings(words, np.random.default_rng(0).normal(size=(len(words), 8)), np.full(len(words), 5))
    [aspect] = model.analyze_aspects([" ".join(words), "good battery. " * 50], BATTERY)
    assert aspect.words == ["battery"]


def test_dictionary_is_matched_as_written(review_model):
    texts = ["The Battery Life is good.", "A battery, life is good.", "The batteries' life is good."]
    [aspect] = review_model.analyze_aspects(texts, dictionary={"endurance": ["battery life"]})
    assert aspect.words == ["battery life"]
    assert [(mention.document, mention.text) for mention in aspect.mentions] == [(0, texts[0])]


def test_quote_hides_an_address_that_spans_sentences(review_model):
    [aspect] = review_model.analyze_aspects(["The battery is awful says ann.lee@example.de"], dictionary=BATTERY)
    assert aspect.complaints == ["The battery is awful says [e-mail hidden]"]


def test_dictionary_file_round_trip(review_model, tmp_path):
    dictionary = {'a "b".c\x7f': ["battery", "größe \\ x"]}
    path = tmp_path / "aspects.toml"
    for _ in range(2):  # an unedited file may be replaced
        review_model.analyze_aspects(["The battery is good."], dictionary=dictionary, output=path)
    assert tomllib.loads(path.read_text("utf-8")) == dictionary
    [aspect] = review_model.analyze_aspects(["The battery is good."], dictionary=path)
    assert {aspect.name: aspect.words} == dictionary


def test_edited_dictionary_is_not_overwritten(review_model, tmp_path):
    path = tmp_path / "aspects.toml"
    review_model.analyze_aspects(["The battery is good."], BATTERY, output=path)
    path.write_text(path.read_text() + 'fit = ["fit"]\n')
    with pytest.raises(wordkin.WordkinError, match="unedited"):
        review_model.analyze_aspects(["The battery is good."], BATTERY, output=path)


def test_table_has_a_row_for_each_review(review_model, tmp_path):
    texts = ["The battery is good.", "Bad battery.", "Good battery. Bad battery.", "It has a battery.", "=1+1 no"]
    path = tmp_path / "aspects.csv"
    for name in "battery", "text":  # a table of other aspects may be replaced
        records = [{"text": text, "id": 7} for text in texts]
        review_model.analyze_aspects(records, dictionary={name: ["battery"]}, output=path)
    header, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
    assert header == ["text_2", "document", "text", "id"]
    assert [row[0] for row in rows] == ["positive", "negative", "mixed", "neutral", ""]
    assert rows[-1][2] == "'=1+1 no"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"aspects": BATTERY, "dictionary": BATTERY}, "not both"),
        ({"aspects": ["battery"]}, "must map"),
        ({"aspects": {"battery": []}}, "list of words"),
        ({"dictionary": {"battery": [1]}}, "list of words"),
        ({"dictionary": {"battery": ["..."]}}, "has no word"),
        ({"rating": "absent"}, "absent"),
        ({"rating": "day"}, "expected numbers"),
        ({"date": "shop"}, "expected dates"),
        ({"by": "day"}, "two groups"),
        ({"output": "aspects.docx"}, "extensions"),
    ],
)
def test_invalid_option_is_rejected(review_model, reviews, options, message):
    with pytest.raises(wordkin.WordkinError, match=message):
        review_model.analyze_aspects(reviews[:40], **options)


def test_corpus_without_aspects_is_rejected(review_model):
    with pytest.raises(wordkin.WordkinError, match="No aspect"):
        review_model.analyze_aspects(["This camera is great."] * 30)


def test_command_prints_a_table_and_json(cli, review_model, reviews, tmp_path):
    corpus_path = tmp_path / "reviews.jsonl"
    corpus_path.write_text("\n".join(map(json.dumps, reviews[:200])))
    review_model.save(tmp_path / "model.wordkin")
    arguments = "aspects", tmp_path / "model.wordkin", corpus_path, "--aspect", "power=battery", "--rating", "stars"
    table = cli(*arguments, "-o", tmp_path / "chart.png").stdout
    [result] = json.loads(cli(*arguments, "--json").stdout)
    assert table.splitlines()[1].split()[:2] == ["power", f"{result['share']:.0%}"]
    assert result.keys() >= {"name", "words", "share", "low", "high", "positive", "negative", "rating", "mentions"}
    assert result["mentions"][0].keys() == {"document", "text", "polarity"}
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")
