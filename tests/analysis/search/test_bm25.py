import numpy as np
import pytest

from wordkin.analysis.search.bm25 import Bm25Scorer, WeightedTerm
from wordkin.analysis.search.collection import TextCollection, encode_texts
from wordkin.analysis.search.terms import TermTable


def test_scores_and_statistics_match_numpy(model, texts, monkeypatch):
    monkeypatch.setattr("wordkin.embeddings.bag_of_words._MAX_BATCH_TEXTS", 7)
    texts = [text[: 10 + index].rpartition(" ")[0] for index, text in enumerate(texts[:60])]
    table = TermTable(model)
    collection = TextCollection(encode_texts(table, zip(texts, range(60), strict=True), dict))
    mask = np.arange(60) % 4 > 0
    scorer = Bm25Scorer(table, collection, mask)
    counts = np.array([[text.split().count(token) for token in table.tokens.tokens] for text in texts])
    assert scorer.token_text_counts.tolist() == (counts[mask] > 0).sum(0).tolist()
    assert scorer.term_text_counts.tolist() == (counts[mask] @ table.token_terms > 0).sum(0).tolist()

    lens, zoom, mug = map(table.tokens.add, ["lens", "zoom", "mug"])
    frequencies = np.array([counts[:, lens] + 0.25 * counts[:, zoom], counts[:, mug]])
    lengths = counts.sum(1)
    expected = [2, 3] @ (frequencies / (frequencies + 1.2 * (0.25 + 0.75 * lengths / lengths[mask].mean())))
    terms = [WeightedTerm({lens: 1, zoom: 0.25}, 2), WeightedTerm({mug: 1}, 3)]
    assert scorer.compute_scores(terms) == pytest.approx(expected)
