"""The describing words, the counts and the quotes of the word map."""

import numpy as np
import pytest

import wordkin
from tests.visualization.browser_helpers import get_neighbors, search_word
from wordkin.visualization import word_usage
from wordkin.visualization.word_map import build_word_map

FILLER_WORDS = [f"{first}{second}word" for first in "bcdfghjk" for second in "aeiou"]
PLANTED_SENTENCES = [
    "It has a short battery life.",
    "The battery life is not good.",
    "The screen is pretty dim.",
    "I like the bright screen and the memory card.",
]
REPEAT_COUNT = 30
CONTACT_SENTENCES = [
    "Ask the seller ann . lee @ example . org about the warranty.",
    "Call the seller 202-555-0142 if 1 < 2 &amp; <3.",
]


def generate_random_texts(text_count):
    rng = np.random.default_rng(0)
    return [" ".join(rng.choice(FILLER_WORDS, 12)) + "." for _ in range(text_count)]


def find_usage(model, term, texts=None):
    word_map = build_word_map(model, 5, False, 1, texts=texts)
    return word_map.usages[word_map.words.index(term)]


@pytest.fixture(scope="module")
def reviews():
    sentences = (PLANTED_SENTENCES + CONTACT_SENTENCES) * REPEAT_COUNT
    random_texts = generate_random_texts(1000)
    planted_texts = [f"{sentence} {text}" for sentence, text in zip(sentences, random_texts, strict=False)]
    return planted_texts + random_texts[len(sentences) :]


@pytest.fixture(scope="module")
def review_model(reviews):
    return wordkin.train(reviews, dim=16, epochs=2, threads=1)


@pytest.mark.parametrize(("term", "expected"), [("screen", "bright"), ("battery life", "short")])
def test_model_provides_preceding_words(review_model, term, expected):
    assert find_usage(review_model, term).collocates["before"] == [(expected, REPEAT_COUNT)]


@pytest.mark.parametrize(("term", "expected"), [("battery life", "is not good"), ("screen", "is pretty dim")])
def test_predicate_keeps_negation_and_adverb(review_model, reviews, term, expected):
    assert find_usage(review_model, term, reviews).collocates["predicate"] == [(expected, REPEAT_COUNT)]


def test_corpus_pairs_do_not_cross_sentences(review_model):
    texts = ["The screen. Bright colors."] * 50 + generate_random_texts(200)
    assert find_usage(review_model, "screen", texts).collocates == {}


def test_text_count_ignores_repeats_within_a_text(review_model):
    assert find_usage(review_model, "screen", ["A screen. The screen!", "", "A card."]).text_count == 1


def test_random_words_have_no_collocates(review_model):
    word_map = build_word_map(review_model, 5, False, 1, texts=generate_random_texts(1000))
    assert not any(usage.collocates for usage in word_map.usages if usage)


def test_token_limit_is_reported(review_model, reviews, monkeypatch):
    monkeypatch.setattr(word_usage, "_MAX_TOKEN_COUNT", 1)
    with pytest.warns(wordkin.WordkinWarning, match="first 1 texts"):
        assert find_usage(review_model, "battery", reviews).text_count == 1


@pytest.mark.parametrize("tokenizer", ["words", "whitespace"])
def test_page_contains_no_contact_data(reviews, tokenizer, tmp_path):
    model = wordkin.train(reviews, dim=16, epochs=1, threads=1, tokenizer=tokenizer)
    for corpus in None, reviews:
        model.explore(tmp_path / "map.html", corpus=corpus, max_words=5)
        html = (tmp_path / "map.html").read_text("utf-8")
        assert [piece for piece in ["example", "555-", '"lee', " lee", '"ann'] if piece in html] == []
    assert "[e-mail hidden] about the warranty." in html


@pytest.mark.parametrize("plain", [False, True])
def test_phrase_lists_equal_those_of_similar(review_model, plain):
    word_map = build_word_map(review_model, 5, False, 1, plain=plain)
    for phrase in review_model.phrase_vectors.words:
        neighbor_ids = word_map.neighbor_ids[word_map.words.index(phrase)]
        expected = [entry.word for entry in review_model.similar(phrase, plain=plain)[0].entries]
        assert [word_map.words[word_id] for word_id in neighbor_ids] == expected


def test_page_shows_usage_of_a_phrase(review_model, reviews, open_page, device, tmp_path):
    review_model.explore(tmp_path / "map.html", corpus=reviews, max_words=20)
    page = open_page(tmp_path / "map.html", device)
    search_word(page, "Battery life.")
    assert "Seen about 60 times. It is in 60 of 1,000 texts (6%)." in page.inner_text("#description")
    assert page.locator("#collocates bdi").all_text_contents() == ["short", "is not good"]
    assert set(page.locator("#result blockquote").all_text_contents()) == set(PLANTED_SENTENCES[:2])
    assert page.locator("#result mark").first.text_content() == "battery life"
    assert len(get_neighbors(page)) == 10
    assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")

    search_word(page, "call")
    assert page.inner_text("#quote-list").startswith("Call the seller [number hidden] if 1 < 2 & <3.")

    search_word(page, "unicorn")
    assert page.locator("#result section:visible").count() == 0


@pytest.fixture
def model_path(review_model, tmp_path):
    review_model.save(tmp_path / "model.wordkin")
    return tmp_path / "model.wordkin"


def test_command_quotes_only_the_selected_records(cli, model_path, tmp_path):
    (tmp_path / "reviews.csv").write_text("text,stars\nThe screen broke at once.,1\nThe screen is a delight.,5\n")
    arguments = ["--field", "text", "--where", "stars=1", "--max-words", 5, "-o", tmp_path / "map.html"]
    assert cli("explore", model_path, tmp_path / "reviews.csv", *arguments).exit_status == 0
    html = (tmp_path / "map.html").read_text("utf-8")
    assert "broke at once" in html
    assert "delight" not in html


def test_output_may_not_replace_the_corpus(review_model, tmp_path):
    (tmp_path / "reviews.html").write_text("<p>The screen broke.</p>")
    with pytest.raises(wordkin.WordkinError):
        review_model.explore(tmp_path / "reviews.html", corpus=tmp_path / "reviews.html")
    assert (tmp_path / "reviews.html").read_text() == "<p>The screen broke.</p>"


@pytest.mark.parametrize(
    ("options", "expected"), [({"where": "stars=1"}, "applies to a corpus"), ({"corpus": ["qq zz"]}, "No text")]
)
def test_unusable_corpus_is_an_error(review_model, options, expected, tmp_path):
    with pytest.raises(wordkin.WordkinError, match=expected):
        review_model.explore(tmp_path / "map.html", max_words=5, **options)
