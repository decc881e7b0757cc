"""Corpora and options that the tests of the count model share."""

import numpy as np

THREE_SENTENCES = "I enjoy flying. I like NLP. I like deep learning."
TEXTBOOK_OPTIONS = {"weighting": "count", "window": 1, "sample": 0, "min_count": 1}


def generate_zipf_documents(vocab_size=400, document_count=600):
    """Return documents of seven topics, which share the nine most frequent words."""
    rng = np.random.default_rng(0)
    documents = []
    for index in range(document_count):
        ranks = rng.zipf(1.3, 30)
        topic_offset = index % 7 * 13
        word_ids = (ranks + topic_offset * (ranks > 9)) % vocab_size
        documents.append([f"w{word_id}" for word_id in word_ids])
    return documents
