"""Options and reference functions that the tests of GloVe share."""

import numpy as np

COUNTING_OPTIONS = {"window": 3, "distance": "harmonic", "sample": 0, "min_count": 1}


def compute_entry_weights(counts):
    return np.minimum(counts / 10, 1) ** 0.75
