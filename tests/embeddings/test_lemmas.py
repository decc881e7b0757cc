import pytest

from wordkin.corpus.tokenization.tokenizer import Tokenizer
from wordkin.embeddings.lemmas import Lemma, Lemmatizer

ENGLISH_WORDS = "the a and to of it is for this with in that was camera dslr".split()  # noqa: SIM905
GERMAN_WORDS = "der die und das zu den nicht sie ist von mit sich auf ein haus tag tagen".split()  # noqa: SIM905


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("Batteries", Lemma("battery", True)),
        ("lenses", Lemma("lens", True)),
        ("camera's", Lemma("camera", True)),
        ("digital_cameras", Lemma("digital_camera", True)),
        ("production", Lemma("production", True)),
        ("worse", Lemma("bad", True)),
        ("dslrs", Lemma("dslr", False)),
        ("camerra", Lemma("camerra", False)),
        ("hi-res", Lemma("hi-res", False)),
    ],
)
def test_find_lemma_in_english(word, expected):
    assert Lemmatizer(ENGLISH_WORDS, Tokenizer()).find_lemma(word) == expected


@pytest.mark.parametrize(
    ("word", "expected"), [("häuser", "haus"), ("haus", "haus"), ("tage", "tag"), ("lesen", "lesen"), ("aß", "essen")]
)
def test_find_lemma_in_lower_case_german(word, expected):
    assert Lemmatizer(GERMAN_WORDS, Tokenizer()).find_lemma(word).text == expected


def test_english_is_detected_without_stop_words():
    assert Lemmatizer(["camera", "lens", "battery"], Tokenizer()).languages == ["en"]


def test_lemma_ids_are_shared_by_forms_and_negative_if_unlisted():
    words = [*ENGLISH_WORDS, "cameras", "dslrs"]
    ids = dict(zip(words, Lemmatizer(words, Tokenizer()).compute_lemma_ids(), strict=True))
    assert ids["camera"] == ids["cameras"] >= 0
    assert ids["dslr"] == ids["dslrs"] < 0


@pytest.mark.parametrize(("words", "kind"), [(["apple", "apples"], "ids"), (["kxa", "kxas", "zzq"], "words")])
def test_ids_and_unknown_languages_have_no_lemmas(words, kind):
    ids = Lemmatizer(words, Tokenizer(kind=kind)).compute_lemma_ids()
    assert len(set(ids)) == len(words)
