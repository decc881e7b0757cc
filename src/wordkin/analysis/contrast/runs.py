"""Detection of groups that come in runs of related documents, such as the reviews of one product after another.

Permuting such documents one by one would attribute the differences between products to the groups.
"""

from typing import Any

import numpy as np
from scipy import sparse

from wordkin.analysis.segmented_corpus import SegmentedCorpus

_Z_THRESHOLD = 3  # standard errors; independent documents exceed it in about 1 corpus of 700
_MAX_PAIR_COUNT = 4000  # of adjacent documents; this many show a similarity that is too weak to cause false findings


def number_runs(labels: np.ndarray) -> np.ndarray:
    """Return, for each label, the index of its run of consecutive equal labels."""
    return np.r_[0, np.cumsum(labels[1:] != labels[:-1])]


def has_related_runs(segmented_corpus: SegmentedCorpus, labels: np.ndarray) -> bool:
    """Return whether adjacent documents share their label, and also their words, more often than by chance."""
    pair_starts = np.flatnonzero(labels[1:] == labels[:-1])
    expected_probability = np.sum((np.unique_counts(labels).counts / len(labels)) ** 2)
    expected_count = expected_probability * (len(labels) - 1)
    if len(pair_starts) <= expected_count + _Z_THRESHOLD * np.sqrt(expected_count * (1 - expected_probability)):
        return False

    rng = np.random.default_rng(0)
    firsts = rng.permutation(pair_starts)[:_MAX_PAIR_COUNT]
    firsts = firsts[np.argsort(labels[firsts], kind="stable")]
    vectors = _compute_tfidf_vectors(segmented_corpus, np.r_[firsts, firsts + 1])
    first_vectors = vectors[: len(firsts)]
    second_vectors = vectors[len(firsts) :]
    # Row i + 1 is a random document with the same label as row i, except at the last row of each label.
    adjacent_cosines = first_vectors.multiply(second_vectors).sum(1)[:-1]
    random_cosines = first_vectors[:-1].multiply(second_vectors[1:]).sum(1)
    differences = (adjacent_cosines - random_cosines)[np.diff(labels[firsts]) == 0]
    return bool(differences.mean() > _Z_THRESHOLD * differences.std() / np.sqrt(len(differences)))


def _compute_tfidf_vectors(segmented_corpus: SegmentedCorpus, documents: np.ndarray) -> Any:
    """Return a sparse unit row for each of `documents`."""
    incidence = segmented_corpus.count_words(documents).sign()
    weights = np.log(len(documents) / np.maximum(incidence.sum(0), 1))
    vectors = incidence @ sparse.diags_array(weights)
    norms = np.sqrt(vectors.power(2).sum(1))
    return (sparse.diags_array(1 / np.maximum(norms, 1e-30)) @ vectors).tocsr()
