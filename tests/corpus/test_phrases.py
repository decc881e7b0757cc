"""Detection and joining of phrases."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from tests.corpus.helpers import decode_corpus
from wordkin.common.options import CorpusConfig
from wordkin.corpus.loader import read_corpus
from wordkin.corpus.phrases import join_phrases
from wordkin.corpus.tokenization.phrases import join_phrase_tokens


@pytest.fixture(scope="module")
def phrase_model(texts):
    phrase_texts = [f"{text} battery life {text}" for text in texts[1::6]] + ["hong kong"] * 30
    return wordkin.train(texts + phrase_texts, dim=16, phrases=True, phrase_threshold=0.45)


def test_phrases_replace_their_words_in_vocabulary(phrase_model):
    counts = dict(zip(phrase_model.words, phrase_model.counts, strict=True))
    assert counts["battery_life"] == 500
    assert counts["hong_kong"] == 30
    assert "life" not in counts
    assert "hong" not in counts


def test_loaded_model_joins_phrases_in_queries(phrase_model, tmp_path):
    phrase_model.save(tmp_path / "m.wordkin")
    model = wordkin.load(tmp_path / "m.wordkin")
    assert model.most_similar("Battery Life") == model.most_similar("battery_life")
    assert (model.embed("battery life") == model.embed([["battery_life"]])[0]).all()
    assert model.predict("battery life ___") == model.predict(["battery_life", "___"])


@given(st.lists(st.sampled_from("abc"), min_size=1, max_size=30), st.integers(2, 7))
def test_corpus_and_query_join_phrases_identically(tokens, block_size):
    phrases = {("a", "b"), ("b", "c"), ("c", "a")}
    corpus = read_corpus([tokens], CorpusConfig(min_count=1))
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr("wordkin.corpus.phrases._BLOCK_SIZE", block_size)
        joined_text = join_phrases(corpus, phrases)
    joined_tokens = decode_corpus(joined_text)[:-1]
    assert joined_tokens == join_phrase_tokens(tokens, phrases)
    assert "_".join(joined_tokens) == "_".join(tokens)
    nonzero_counts = {word: count for word, count in zip(joined_text.words, joined_text.counts, strict=True) if count}
    assert nonzero_counts == Counter(joined_tokens)
