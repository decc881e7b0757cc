import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordkin.corpus.tokenization.sentences import clean_markup, fold_case, iter_sentence_spans, split_sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Lee paid 3.50 at shop.com, e.g. for film.", "It broke!", "Why?"],
        ["Am 31. Mai kam es an.", "Es war 1998.", "Gut."],
        ['He said "no."', "Then (really!)", "Wait...", "Gone"],
        ["यह अच्छा है।", "वह नहीं।"],
    ],
)
def test_split_sentences(expected):
    assert split_sentences(" ".join(expected)) == expected


def test_split_sentences_without_spaces():
    assert split_sentences("他說「很好。」我同意！好") == ["他說「很好。」", "我同意！", "好"]
    assert split_sentences("It broke.Then it worked") == ["It broke.", "Then it worked"]


@given(st.text("aİß1.!\"' \n’ﬁｶﾞＡ\u00ad&;。"))
def test_case_folding_and_sentence_spans_preserve_offsets(text):
    cleaned = clean_markup(text)
    assert len(fold_case(cleaned)) == len(cleaned)
    assert "".join(cleaned[start:stop] for start, stop in iter_sentence_spans(cleaned)) == cleaned


def test_clean_markup_removes_bidirectional_controls():
    assert clean_markup("a \u202egood \u2067lens") == "a good lens"


def test_clean_markup_repairs_entities_without_ampersand():
    assert clean_markup("In  quot;it quot; he isn #39;t") == 'In "it" he isn\'t'


def test_clean_markup_does_not_remove_decoded_text():
    assert "a note" in clean_markup(clean_markup("&lt;!-- a note --&gt;"))
