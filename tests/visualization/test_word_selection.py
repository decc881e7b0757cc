import numpy as np

import wordkin
from wordkin.visualization.word_selection import select_keywords


def test_select_keywords_prefers_bursty_words():
    words = ["uniform", "bursty", *(f"longword{index}" for index in range(10))]
    ids = np.random.default_rng(0).choice(12, 20_000, p=[0.03, 0, *[0.097] * 10])
    for start in range(0, 20_000, 1000):
        ids[start : start + 60 : 6] = words.index("bursty")
    embeddings = wordkin.Embeddings(words, np.eye(12))
    assert select_keywords(embeddings, [ids], count=1) == ["bursty"]
