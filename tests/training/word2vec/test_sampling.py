"""The distributions of subsampling, window radii and negative samples."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.training.word2vec.helpers import (
    NOISE_WEIGHTS,
    VOCAB_SIZE,
    count_tokens,
    get_negative_rows,
    get_word_ids,
    make_kernel_inputs,
    train_single_chunk,
)
from wordkin.corpus.token_ids import BOUNDARY_ID
from wordkin.training.word2vec.sampling import build_alias_table


@pytest.mark.parametrize("skipgram", [False, True])
def test_windows_have_uniform_radii_and_stay_in_their_document(skipgram):
    window = 4
    inputs = make_kernel_inputs(10, window, skipgram=skipgram, id_count=100_000)
    batch = train_single_chunk(inputs).batch
    is_word = inputs.token_ids >= 0
    assert get_word_ids(batch).tolist() == inputs.token_ids[is_word].tolist()

    positions = np.arange(count_tokens(batch))
    window_starts = batch.window_starts[positions].astype(int)
    window_ends = batch.window_ends[positions].astype(int)
    radii = np.maximum(positions - window_starts, window_ends - 1 - positions)
    documents = np.cumsum(inputs.token_ids == BOUNDARY_ID)[is_word]
    document_starts = np.searchsorted(documents, documents)
    document_ends = np.searchsorted(documents, documents, side="right")
    np.testing.assert_array_equal(window_starts, np.maximum(positions - radii, document_starts))
    np.testing.assert_array_equal(window_ends, np.minimum(positions + radii + 1, document_ends))

    untruncated_radii = radii[document_ends - document_starts > 2 * window]
    expected_count = len(untruncated_radii) / window
    np.testing.assert_allclose(np.bincount(untruncated_radii), [0, *[expected_count] * window], rtol=0.15)


def test_subsampling_and_negative_samples_follow_their_distributions():
    inputs = make_kernel_inputs(10, 5, skipgram=True, keep_probability=0.3, id_count=100_000)
    batch = train_single_chunk(inputs).batch
    assert count_tokens(batch) / (inputs.token_ids >= 0).sum() == pytest.approx(0.3, abs=0.01)
    negative_ids = get_negative_rows(batch) - VOCAB_SIZE
    frequencies = np.bincount(negative_ids) / len(negative_ids)
    np.testing.assert_allclose(frequencies, NOISE_WEIGHTS / NOISE_WEIGHTS.sum(), atol=0.005)


@given(st.lists(st.integers(0, 4) | st.integers(0, 10**9), min_size=1, max_size=40).filter(any))
def test_alias_table_encodes_the_weights(weights):
    weights = np.array(weights, float)
    thresholds, aliases = build_alias_table(weights).T
    accept_probabilities = thresholds / 2**32
    alias_probabilities = np.bincount(aliases, 1 - accept_probabilities, len(weights))
    probabilities = (accept_probabilities + alias_probabilities) / len(weights)
    np.testing.assert_allclose(probabilities, weights / weights.sum(), atol=1e-8)
