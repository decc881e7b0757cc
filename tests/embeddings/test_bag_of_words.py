"""Batches of bags of words agree with the tokenization of single queries."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from wordkin.corpus.tokenization.splitter import SENTENCE_END
from wordkin.corpus.tokenization.tokenizer import Tokenizer
from wordkin.embeddings.bag_of_words import iter_bag_of_words_batches

WORDS = ["the", "battery", "life", "battery_life", "Paris", "u.s.", "cameras", "camera", "lens", "zoom", "straße"]
PHRASES = (("battery", "life"), ("zoom", "lens"))  # the second is not in the vocabulary
TOKENIZERS = [
    Tokenizer(),
    Tokenizer(phrases=PHRASES),
    Tokenizer("words"),
    Tokenizer("words", boundary="sentence", phrases=PHRASES),
    Tokenizer("whitespace", boundary="sentence"),
    Tokenizer("own", function=lambda text: text.split(",")),
]
OTHER_FRAGMENTS = ["battery life", "zoom lens", "camerra", "<b>", "<a href='x'>", "&amp;", "LENS", *" .,\n\r\xa0\ud83d"]
TEXTS = st.lists(st.sampled_from(WORDS + OTHER_FRAGMENTS), max_size=12).map(" ".join)


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@given(st.lists(TEXTS, min_size=2, max_size=5))
def test_batch_counts_match_query_tokenizer(tokenizer, texts):
    model = wordkin.Embeddings(WORDS, np.eye(len(WORDS)), tokenizer=tokenizer)
    [(_, bags)] = iter_bag_of_words_batches(model, texts, lambda text: text)
    words = model.words + bags.oov_words
    for text, (start, end) in zip(texts, pairwise(bags.indptr), strict=True):
        text_words = [words[word_id] for word_id in bags.ids[start:end]]
        expected = Counter(token for token in model.query_tokenizer.tokenize(text) if token != SENTENCE_END)
        assert dict(zip(text_words, bags.counts[start:end], strict=True)) == expected
