"""Splitting into clauses, against the tokenizer."""

import numpy as np

from wordkin.analysis.aspects.clauses import split_clauses, tokenize_term

PIECES = [
    *("good", "battery", " ", " ", ", ", ". ", ";", " but ", "\n", "\r", "\u2028", "\\n", "&#10;", "&amp;#10;", "\0"),
    *("@example.com", " at example dot org", "202-555-0142", "http://a.b/c", "<b>", "<", ">", "<!--", "-->", "'s"),
    *(" n't", "\ud800", "\ud801", "é", "❤️"),
]


def test_each_clause_has_its_own_tokens(review_model):
    rng = np.random.default_rng(0)
    texts = ["".join(PIECES[index] for index in rng.integers(len(PIECES), size=6)) for _ in range(2000)]
    clauses = split_clauses(review_model, texts)
    counts = clauses.sum_by_clause(clauses.mark_tokens({"battery"}))
    assert counts.tolist() == [tokenize_term(review_model, text).count("battery") for text in clauses.texts]
