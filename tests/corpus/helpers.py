"""Functions and data that several tests of the corpus package share."""

from collections import Counter

import numpy as np

from wordkin.common.options import CorpusConfig
from wordkin.corpus.loader import read_corpus
from wordkin.corpus.readers.paths import resolve_source
from wordkin.corpus.token_ids import BOUNDARY_ID

WALKS = [[3, 0, 7], [7, 3], [0, 3, 7], [3]]
PADDED_WALKS = np.array([[3, 0, 7], [7, 3, -1], [0, 3, 7], [-1, -1, 3], [-1, -1, -1]])


def generate_ring_walks(walk_count=300, seed=0):
    """Return walks of five nodes in one direction around three rings: 0 to 9, 10 to 19, and 20 to 29."""
    start_nodes = np.random.default_rng(seed).integers(30, size=(walk_count, 1))
    return start_nodes // 10 * 10 + (start_nodes + np.arange(5)) % 10


def stringify_walks(walks):
    return [list(map(str, walk)) for walk in walks]


def decode_corpus(corpus):
    """Return the tokens of an encoded text, with "|" for each boundary."""
    return ["|" if word_id == BOUNDARY_ID else corpus.words[word_id] for word_id in corpus.ids.as_array()]


def read_tokens(source, **options):
    """Return every token that is read from `source`, with "|" after each segment."""
    return decode_corpus(read_corpus(resolve_source(source), CorpusConfig(min_count=1, **options)))


def read_sequences(source, **options):
    """Return the segments that training would see, and assert that the corpus's counts match them."""
    corpus = read_corpus(resolve_source(source), CorpusConfig(**options))
    sequences = [[]]
    for word_id in corpus.ids.as_array():
        if word_id == BOUNDARY_ID:
            sequences.append([])
        else:
            sequences[-1].append(corpus.words[word_id])
    expected_counts = Counter(word for sequence in sequences for word in sequence)
    assert dict(zip(corpus.words, corpus.counts, strict=True)) == expected_counts
    return sequences[:-1]
