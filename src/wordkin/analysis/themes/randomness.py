"""A permutation test of whether texts have any topical structure. k-means finds clusters even if they have none."""

import numpy as np
lazy from scipy import sparse

# The tokens that are tested are subsampled to these limits.
_MAX_TOKEN_COUNT = 30_000
_MAX_TOKENS_PER_TEXT = 50
_SHUFFLE_COUNT = 20
_Z_THRESHOLD = 3  # standard deviations above the mean of the shuffles


def _compute_structure_statistics(text_indices: np.ndarray, word_ids: np.ndarray) -> tuple[float, float]:
    """Measure how often a word repeats within a text, and how often a pair of words co-occurs in several texts.

    Rare words have the highest weight in both statistics. The arguments have one entry for each token.
    """
    counts = sparse.csr_array((np.ones(len(word_ids)), (text_indices, word_ids)))
    incidence = counts.sign()
    document_frequencies = incidence.sum(0)
    word_repeats = (counts.data - 1) / document_frequencies[counts.indices]

    pairs = sparse.triu(incidence.T @ incidence, 1)
    frequency_products = document_frequencies[pairs.row] * document_frequencies[pairs.col]
    pair_repeats = pairs.data * (pairs.data - 1) / frequency_products
    return word_repeats.sum(), pair_repeats.sum()


def is_random_text(word_ids: np.ndarray, text_indices: np.ndarray, rng: np.random.Generator) -> bool:
    """Return whether texts are indistinguishable from their own words shuffled among them.

    Args:
        word_ids: The tokens of texts that are in random order, and have no duplicates.
        text_indices: The text of each token.
        rng: The source of the shuffles.
    """
    text_lengths = np.bincount(text_indices)
    is_sampled = rng.random(len(word_ids)) * text_lengths[text_indices] < _MAX_TOKENS_PER_TEXT
    text_indices = text_indices[is_sampled][:_MAX_TOKEN_COUNT]
    word_ids = word_ids[is_sampled][:_MAX_TOKEN_COUNT]
    if not len(word_ids):
        return True

    _, word_ids = np.unique(word_ids, return_inverse=True)
    null_statistics = [
        _compute_structure_statistics(text_indices, rng.permutation(word_ids)) for _ in range(_SHUFFLE_COUNT)
    ]
    thresholds = np.mean(null_statistics, axis=0) + _Z_THRESHOLD * np.std(null_statistics, axis=0)
    observed_statistics = np.array(_compute_structure_statistics(text_indices, word_ids))
    return bool(np.all(observed_statistics <= thresholds))
