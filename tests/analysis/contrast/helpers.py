"""Corpora with a known difference between groups, and with none."""

import numpy as np

from tests.helpers import generate_topic_texts

_SWAPPED_PAIRS = {"lens": "mug", "cable": "hose", "pocket": "chord"}
SWAPPED_WORDS = _SWAPPED_PAIRS | {second: first for first, second in _SWAPPED_PAIRS.items()}


def swap_words(text):
    return " ".join(SWAPPED_WORDS.get(word, word) for word in text.split())


def generate_dated_records(count=1200):
    """Return records from 2000 to 2019. From 2010 on, the words of `SWAPPED_WORDS` are swapped."""
    years = np.random.default_rng(0).integers(2000, 2020, count).tolist()
    return [
        {"text": swap_words(text) if year >= 2010 else text, "year": year}
        for text, year in zip(generate_topic_texts(count), years, strict=True)
    ]


def generate_null_records():
    """Return records whose column "side" is independent of their topic."""
    return [{"text": text, "side": index % 5 % 2} for index, text in enumerate(generate_topic_texts(600))]
