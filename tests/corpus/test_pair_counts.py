import numpy as np

from wordkin.compute.process_group import SINGLE_PROCESS
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.pair_counts import PairCounts, reduce_pair_counts


def test_reduce_pair_counts_bounds_its_size_and_keeps_frequent_pairs():
    frequent_key = 7
    chunk_counts = (
        PairCounts.from_keys(np.r_[[frequent_key] * 3, np.arange(100) + 100 * index]) for index in range(1, 500)
    )
    with ThreadPool() as pool:
        total = reduce_pair_counts(chunk_counts, 1000, SINGLE_PROCESS, pool)
    assert len(total.keys) < 2200
    assert total.keys[0] == frequent_key
    assert total.counts[0] == 3 * 499
