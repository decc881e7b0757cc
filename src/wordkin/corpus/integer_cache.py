"""The fast path for integer ids: convert each distinct integer to a word only once."""

from collections.abc import Callable

import numpy as np

from wordkin.compute.bits import generate_random_bits
from wordkin.compute.jit import jit_kernel
from wordkin.corpus.readers.sequences import SEQUENCE_END
from wordkin.corpus.token_ids import BOUNDARY_ID

# What a slot contains instead of a word id.
_EMPTY = -2
_PENDING = -3  # the key is inserted, and its word id is not assigned yet


@jit_kernel
def _find_or_insert(
    values: np.ndarray, keys: np.ndarray, word_ids: np.ndarray, slots: np.ndarray, new_slots: np.ndarray
) -> int:
    """Write the slot of each of `values` to `slots`, in the linear-probing hash table `keys` and `word_ids`.

    The slots of newly inserted values are also written to `new_slots`. Return their number.
    """
    slot_mask = len(keys) - 1
    new_count = 0
    for i, value in enumerate(values):
        slot = generate_random_bits(value, 1) & slot_mask
        while word_ids[slot] != _EMPTY and keys[slot] != value:
            slot = (slot + 1) & slot_mask
        if word_ids[slot] == _EMPTY:
            keys[slot] = value
            word_ids[slot] = _PENDING
            new_slots[new_count] = slot
            new_count += 1
        slots[i] = slot
    return new_count


class IntegerCache:
    """Converts int64 values to word ids, with `BOUNDARY_ID` for `SEQUENCE_END`.

    Args:
        encode_words: Takes new integers as decimal strings, and returns their word ids.
    """

    def __init__(self, encode_words: Callable[[list[str]], np.ndarray]) -> None:
        self._encode_words = encode_words
        self._keys = np.array([SEQUENCE_END], np.int64)
        self._word_ids = np.array([BOUNDARY_ID], np.int32)
        self._key_count = 1

    def encode(self, values: np.ndarray) -> np.ndarray:
        """Return the word id of each of `values`."""
        min_slot_count = 2 * (self._key_count + len(values))  # a load factor of at most 0.5 keeps probing short
        if min_slot_count > len(self._keys):
            self._rehash(1 << min_slot_count.bit_length())
        slots, new_slots = self._assign_slots(values)
        new_words = list(map(str, self._keys[new_slots].tolist()))
        self._word_ids[new_slots] = self._encode_words(new_words)
        self._key_count += len(new_slots)
        return self._word_ids[slots]

    def _assign_slots(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the slot of each value, and the slots that were empty before."""
        slots = np.empty(len(values), np.int64)
        new_slots = np.empty(len(values), np.int64)
        new_count = _find_or_insert(values, self._keys, self._word_ids, slots, new_slots)
        return slots, new_slots[:new_count]

    def _rehash(self, slot_count: int) -> None:
        is_occupied = self._word_ids != _EMPTY
        keys = self._keys[is_occupied]
        word_ids = self._word_ids[is_occupied]
        self._keys = np.zeros(slot_count, np.int64)
        self._word_ids = np.full(slot_count, _EMPTY, np.int32)
        slots, _ = self._assign_slots(keys)
        self._word_ids[slots] = word_ids
