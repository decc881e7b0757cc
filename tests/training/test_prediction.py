"""The ranking of words by a predictor's scores."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import softmax

from wordkin.training import prediction


@pytest.mark.parametrize("topn", [1, 7, 999])
@pytest.mark.parametrize("context_count", [0, 1, 4, 23])
def test_batched_rankings_match_a_stable_sort(context_count, topn, monkeypatch):
    words = [f"w{word_id}" for word_id in range(200)]
    monkeypatch.setattr(prediction, "_MAX_BATCH_SCORES", 4 * len(words))
    rng = np.random.default_rng(context_count)
    all_scores = rng.integers(100, 130, (context_count, len(words))).astype(np.float32)  # with many ties
    predictor = SimpleNamespace(compute_scores=lambda contexts: all_scores[contexts[:, 0]])
    contexts = [[index] for index in range(context_count)]

    rankings = prediction.predict_top_words(predictor, contexts, words, topn)
    for scores, ranking in zip(all_scores, rankings, strict=True):
        expected_ids = np.argsort(-scores, kind="stable")[:topn]
        assert [word for word, _ in ranking] == [words[word_id] for word_id in expected_ids]
        assert [probability for _, probability in ranking] == pytest.approx(softmax(scores)[expected_ids], rel=1e-5)
