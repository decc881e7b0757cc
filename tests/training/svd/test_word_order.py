from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg

import wordkin
from wordkin.compute.process_group import SINGLE_PROCESS
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.token_ids import BOUNDARY_ID, OOV_ID, TokenIdBuffer
from wordkin.embeddings.similarity import normalize_rows
from wordkin.training.svd import word_order


def count_pairs(ids):
    buffer = TokenIdBuffer()
    buffer.append(np.array(ids))
    with ThreadPool() as pool:
        return list(word_order.count_ordered_pairs(buffer, SINGLE_PROCESS, pool))


@given(
    ids=st.lists(st.sampled_from([BOUNDARY_ID, OOV_ID, 0, 1, 2, 0, 1, 2]), min_size=1, max_size=60),
    chunk_size=st.integers(1, 9),
)
def test_pair_counts_match_a_loop(ids, chunk_size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(word_order, "_CHUNK_TOKEN_COUNT", chunk_size)
        pair_counts = count_pairs(ids)

    for distance, pairs in enumerate(pair_counts, start=1):
        expected = Counter()
        for start in range(len(ids) - distance):
            span = ids[start : start + distance + 1]
            if BOUNDARY_ID not in span and span[0] >= 0 and span[-1] >= 0:
                expected[span[0], span[-1]] += 1
        id_pairs = zip(*pairs.unpack_word_ids(), strict=True)
        assert dict(zip(id_pairs, pairs.counts, strict=True)) == expected


def compute_dense_ppmi(ids, vocab_size, distance):
    following = np.zeros((vocab_size, vocab_size))
    np.add.at(following, (ids[:-distance], ids[distance:]), 1)
    counts = np.hstack([following, following.T])
    smoothed_sums = counts.sum(axis=0) ** 0.75
    ratios = counts / counts.sum(axis=1, keepdims=True) / (smoothed_sums / smoothed_sums.sum())
    return np.log(np.maximum(ratios, 1))


@pytest.mark.parametrize(("vocab_size", "seed"), [(60, 0), (300, 1), (700, 2)])
def test_order_vectors_match_the_dense_svd(vocab_size, seed):
    class_count = 5  # the corpus cycles through this many word classes
    token_count = 40_000
    class_members = np.random.default_rng(seed).integers(vocab_size // class_count, size=token_count)
    ids = (np.arange(token_count) % class_count + class_count * class_members).astype(np.int32)

    matrix = np.hstack([compute_dense_ppmi(ids, vocab_size, 1), 0.6 * compute_dense_ppmi(ids, vocab_size, 2)])
    left_vectors, values, _ = linalg.svd(matrix, full_matrices=False)
    expected = normalize_rows(left_vectors[:, :class_count] * values[:class_count])
    expected = normalize_rows(expected - expected.mean(axis=0))

    with ThreadPool() as pool:
        actual = word_order.compute_order_vectors(count_pairs(ids), np.bincount(ids), class_count, seed=1, pool=pool)
    np.testing.assert_allclose(actual @ actual.T, expected @ expected.T, atol=1e-3)


@pytest.mark.filterwarnings("ignore:The dimension is lowered")  # the vocabulary is tiny
@pytest.mark.parametrize("method", ["blend", "svd"])
def test_order_distinguishes_left_from_right_context(method):
    """Each topic has four words that occur in "the ___ is" and four in "is ___ the", which a window cannot separate."""
    rng = np.random.default_rng(0)
    word_ids = 8 * rng.integers(10, size=(1000, 1)) + rng.integers(8, size=(1000, 5))

    def build_phrase(word_id):
        return ["the", str(word_id), "is"] if word_id % 8 < 4 else ["is", str(word_id), "the"]

    documents = [[token for word_id in row for token in build_phrase(word_id)] for row in word_ids]

    def measure_same_class_fraction(**options):
        model = wordkin.train(documents, method, dim=48, window=10, **options)
        is_same_class = [
            neighbor.isdigit() and int(neighbor) // 4 == word_id // 4
            for word_id, ranking in enumerate(model.neighbors(map(str, range(80)), 3))
            for neighbor, _ in ranking
        ]
        return np.mean(is_same_class)

    assert measure_same_class_fraction() > 0.95
    assert measure_same_class_fraction(order=0) < 0.6
