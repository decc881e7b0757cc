"""Results do not depend on the caller's BLAS thread count, which training leaves unchanged."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

import wordkin
from tests.compute.test_blas import get_blas_thread_counts


def test_model_and_text_vectors_do_not_depend_on_blas_threads():
    # The vocabulary must be large enough for BLAS to divide its work among threads.
    word_ids = np.random.default_rng(0).integers(1500, size=(1000, 20))
    texts = [[f"w{word_id}" for word_id in row] for row in word_ids]

    def train_and_embed(_=None):
        model = wordkin.train(texts, epochs=1, threads=1)
        return np.concatenate([model.vectors, model.embed(texts[:200])])

    with threadpool_limits(1, "blas"):
        expected = train_and_embed()
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(2) as executor:
        original_counts = get_blas_thread_counts()
        for vectors in executor.map(train_and_embed, range(2)):
            np.testing.assert_array_equal(vectors, expected)
        assert get_blas_thread_counts() == original_counts
