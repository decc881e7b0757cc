"""Joining of known phrases in a list of tokens. `wordkin.corpus.phrases` detects them in a corpus."""

from collections.abc import Collection
from itertools import pairwise

import numpy as np

type WordPair = tuple[str, str]

PHRASE_DELIMITER = "_"


def select_non_overlapping(positions: np.ndarray) -> np.ndarray:
    """Return a mask of the pairs to join, chosen greedily from the left so that no two share a token.

    Args:
        positions: The ascending positions of the first tokens of the candidate pairs. In each run of consecutive
            positions, every other one is selected.
    """
    starts_run = np.diff(positions, prepend=-2) > 1
    run_starts = np.maximum.accumulate(np.where(starts_run, positions, 0))
    return np.asarray((positions - run_starts) % 2 == 0)


def join_phrase_tokens(tokens: list[str], phrases: Collection[WordPair]) -> list[str]:
    """Return `tokens` with each occurrence of a phrase replaced by a single token."""
    if not phrases:
        return tokens
    positions = np.array([position for position, pair in enumerate(pairwise(tokens)) if pair in phrases], int)
    positions = positions[select_non_overlapping(positions)]
    joined_tokens = list(tokens)
    for position in reversed(positions):
        joined_tokens[position : position + 2] = [PHRASE_DELIMITER.join(tokens[position : position + 2])]
    return joined_tokens
