"""The mapping from tokens to integer ids."""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence

import numpy as np


class TokenIndex[Token: Hashable]:
    """Assigns the ids 0, 1, 2, ... to tokens in order of first occurrence.

    Args:
        marker_ids: Fixed negative ids for tokens that mark structure, such as the end of a line. Markers are not
            part of `tokens` or of the length.
    """

    def __init__(self, marker_ids: Mapping[Token, int] = frozendict()) -> None:
        # With this default factory, no Python code runs for each token, whether or not it is new.
        self._ids: dict[Token, int] = defaultdict(itertools.count().__next__, marker_ids)
        self._marker_count = len(marker_ids)
        self._tokens: list[Token] = []

    def __len__(self) -> int:
        return len(self._ids) - self._marker_count

    def __contains__(self, token: Token) -> bool:
        return token in self._ids

    @property
    def tokens(self) -> list[Token]:
        """The distinct tokens, indexed by id. The caller must not modify the list."""
        new_count = len(self) - len(self._tokens)
        newest_first = list(itertools.islice(reversed(self._ids), new_count))
        self._tokens.extend(reversed(newest_first))
        return self._tokens

    def add(self, token: Token) -> int:
        """Return the id of `token`, assigning the next id if it is new."""
        return self._ids[token]

    def encode(self, tokens: Sequence[Token]) -> np.ndarray:
        """Return the ids of `tokens` as int32, assigning ids to the new ones."""
        return np.fromiter(map(self._ids.__getitem__, tokens), np.int32, len(tokens))
