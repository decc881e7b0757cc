import numpy as np
import pytest

import wordkin
from wordkin.embeddings.word_forms import are_word_forms

STOP_WORDS = {
    "en": "the a and to of it is for this with in that was",
    "de": "der die und das zu den nicht sie ist von mit sich auf ein",
    "unknown": "kxa kxb kxc kxd kxe kxf",
}


def build_model(language, counts, vectors=None):
    """Return a model in which all words are used alike, unless `vectors` has a row for each of `counts`."""
    all_counts = dict.fromkeys(STOP_WORDS[language].split(), 9000) | counts
    matrix = np.ones((len(all_counts), 2))
    if vectors:
        matrix[-len(counts) :] = vectors
    return wordkin.Embeddings(all_counts, matrix, np.array(list(all_counts.values())), estimates_oov=True)


@pytest.mark.parametrize(
    ("language", "frequent_word", "rare_word", "expected"),
    [
        ("en", "battery", "batteries", True),
        ("en", "battery", "batery", True),
        ("en", "mouse", "mice", True),
        ("en", "hotshoe", "hot-shoe", True),
        ("en", "dslr", "dslrs", True),
        ("en", "battery", "batter", False),
        ("en", "tripod", "trip", False),
        ("en", "table", "tablet", False),
        ("en", "mount", "mountain", False),
        ("en", "signal", "sign", False),
        ("en", "product", "production", False),
        ("en", "ipod", "ipad", False),
        ("en", "d7000", "d7100", False),
        ("en", "23", "2-3", False),
        ("de", "haus", "häusern", True),
        ("de", "lesen", "gelesen", True),
        ("de", "essen", "lesen", False),
        ("de", "leben", "lesen", False),
        ("unknown", "kamerq", "kamerx", False),
    ],
)
def test_are_word_forms(language, frequent_word, rare_word, expected):
    model = build_model(language, {frequent_word: 500, rare_word: 5})
    assert are_word_forms(model, frequent_word, rare_word) == expected


def test_frequent_unlisted_word_is_no_typo():
    assert not are_word_forms(build_model("en", {"lumix": 500, "lumia": 100}), "lumix", "lumia")


def test_word_that_is_used_differently_is_no_typo():
    model = build_model("en", {"lumix": 500, "lumia": 5}, vectors=[[1, 0], [0, 1]])
    assert not are_word_forms(model, "lumix", "lumia")


@pytest.mark.parametrize("word", ["cameras", "camerra", "camrea", "camra", "camwra"])
def test_oov_inflection_or_typo_gets_the_vector_of_its_word(word):
    model = build_model("en", {"camera": 500}, vectors=[[0, 1]])
    assert model.estimate_oov_vector(word).tolist() == [0, 1]


@pytest.mark.parametrize("word", ["camel", "cameroon", "camerawork", "cmrea", "xamera"])
def test_other_oov_word_is_unknown(word):
    with pytest.raises(wordkin.UnknownWordError):
        build_model("en", {"camera": 500}).similar(word)


def test_find_forms_of_an_oov_word():
    model = build_model("en", {"batteries": 500, "batter": 9, "bateries": 5})
    assert model.word_forms.find_forms("battery") == ["batteries", "bateries"]
