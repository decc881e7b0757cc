import pytest
import stopwordsiso

from wordkin.corpus.tokenization import stop_words as stop_word_lists
from wordkin.corpus.tokenization.stop_words import build_content_word_filter

RARE_WORDS = [f"longword{index}" for index in range(1000)]


@pytest.mark.parametrize(
    ("language", "content_word"),
    [("de", "kamera"), ("ru", "камера"), ("tr", "kamera"), ("hi", "कैमरा"), ("ja", "カメラ")],
)
def test_stop_words_of_other_languages_are_filtered(language, content_word):
    stop_words = sorted(stop_word_lists._get_stop_words(language))[-60:]
    is_content_word = build_content_word_filter([*stop_words, content_word, "1998", *RARE_WORDS])
    assert list(filter(is_content_word, [*stop_words, content_word, "1998", "the"])) == [content_word]


def test_english_vocabulary_retains_stop_words_of_other_languages():
    stop_words = ["the", "a", "and", "to", "of", "it", "is", "for", "this", "with", "in", "that"]
    content_words = ["die", "war", "car", "man", "hat", "computer", "problem"]
    vocabulary = stop_words + content_words
    assert list(filter(build_content_word_filter(vocabulary), vocabulary)) == content_words


def test_short_frequent_words_of_an_unlisted_language_are_filtered():
    short_words = [first + second for first in "qxz" for second in "qwxzjkv"]
    is_content_word = build_content_word_filter([*short_words, "kamera", *RARE_WORDS])
    assert list(filter(is_content_word, [*short_words, "kamera"])) == ["kamera"]


def test_short_word_is_retained_if_the_corpus_has_no_stop_words():
    is_content_word = build_content_word_filter(["camera", "car", *RARE_WORDS])
    assert is_content_word("car")


@pytest.mark.parametrize(("language", "word"), [("ru", "город"), ("ru", "вода"), ("de", "zeit"), ("fr", "❤")])
def test_listed_content_words_and_emoji_are_retained(language, word):
    stop_words = sorted(stopwordsiso.stopwords(language), key=lambda word: (len(word), word))[:40]
    assert build_content_word_filter([*stop_words, word, *RARE_WORDS])(word)


def test_elided_word_is_a_stop_word():
    assert not build_content_word_filter(["eau", "dell'"])("dell'")
