import numpy as np

import wordkin
from wordkin.visualization.formatting import build_word_formatter

PHONE_NUMBERS = [f"202555014{digit}" for digit in range(4)]


def test_word_formatter_redacts_phone_numbers():
    format_word = build_word_formatter(wordkin.Embeddings([*"abcde", *PHONE_NUMBERS], np.eye(9)))
    assert format_word(PHONE_NUMBERS[0]) == "[number hidden]"


def test_word_formatter_does_not_redact_a_vocabulary_of_ids():
    format_word = build_word_formatter(wordkin.Embeddings(PHONE_NUMBERS, np.eye(4)))
    assert format_word(PHONE_NUMBERS[0]) == PHONE_NUMBERS[0]


def test_word_formatter_keeps_redacted_ids_distinct():
    addresses = ["a@example.org", "b@example.org"]
    format_word = build_word_formatter(wordkin.Embeddings(addresses, np.eye(2)))
    assert list(map(format_word, addresses)) == ["[e-mail hidden] (1)", "[e-mail hidden] (2)"]
