"""Storage for a corpus as one int32 sequence of word ids and segment boundaries.

A segment is a unit of text that context windows do not cross: a document, or a sentence or paragraph of one.
"""

import tempfile
import threading
import weakref
from collections.abc import Iterator, Sequence

import numpy as np

from wordkin.common.errors import WordkinError

BOUNDARY_ID = -1  # follows each segment
OOV_ID = -2  # a word that is not in the vocabulary
MAX_IN_MEMORY_BYTES = 8 << 20
_BYTES_PER_ID = 4
_DEFAULT_BLOCK_SIZE = 1 << 19  # ids


class TokenIdBuffer:
    """A growable int32 sequence.

    Beyond `MAX_IN_MEMORY_BYTES` it spills to an anonymous temporary file, which a killed process does not leave behind.
    Several threads may read at once, but not while one writes.
    """

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(MAX_IN_MEMORY_BYTES)  # noqa: SIM115 - closed when this object is collected
        self._lock = threading.Lock()
        self._length = 0
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return self._length

    def write(self, start: int, ids: np.ndarray) -> None:
        """Write `ids` from index `start`, extending the sequence if necessary.

        Raises:
            WordkinError: If the temporary file cannot be written.
        """
        try:
            self._file.seek(_BYTES_PER_ID * start)
            self._file.write(np.ascontiguousarray(ids, np.int32).data)
            self._file.flush()
        except OSError as error:
            raise WordkinError(
                f"Cannot store the corpus in {tempfile.gettempdir()}: {error.strerror}. "
                f"It needs {_BYTES_PER_ID} bytes per word. Free some space, or set TMPDIR to a larger disk."
            ) from error
        self._length = max(self._length, start + len(ids))

    def append(self, ids: np.ndarray) -> None:
        self.write(self._length, ids)

    def read(self, start: int, end: int) -> np.ndarray:
        """Return a copy of the ids `start:end`. Unlike a memory map, this leaves no pages resident in the process."""
        ids = np.empty(end - start, np.int32)
        with self._lock:
            self._read_into(start, ids)
        return ids

    def read_spans(self, spans: Sequence[Sequence[int]]) -> np.ndarray:
        """Return the concatenation of the `(start, end)` spans, with `BOUNDARY_ID` after each."""
        ids = np.empty(sum(end - start + 1 for start, end in spans), np.int32)
        position = 0
        with self._lock:  # held across all spans, because waking a thread takes longer than reading one
            for start, end in spans:
                boundary_position = position + end - start
                self._read_into(start, ids[position:boundary_position])
                ids[boundary_position] = BOUNDARY_ID
                position = boundary_position + 1
        return ids

    def iter_blocks(self, block_size: int = _DEFAULT_BLOCK_SIZE) -> Iterator[np.ndarray]:
        """Yield copies of consecutive slices of at most `block_size` ids."""
        for start in range(0, self._length, block_size):
            yield self.read(start, min(start + block_size, self._length))

    def as_array(self) -> np.ndarray:
        """Return the whole sequence for random access: a copy if it is in memory, and otherwise a memory map."""
        if _BYTES_PER_ID * self._length <= MAX_IN_MEMORY_BYTES:
            return self.read(0, self._length)
        return np.asarray(np.memmap(self._file, np.int32, "r", shape=(self._length,)))

    def _read_into(self, start: int, output: np.ndarray) -> None:
        self._file.seek(_BYTES_PER_ID * start)
        self._file.readinto(output.data)


def build_id_map(selected_ids: np.ndarray, id_count: int) -> np.ndarray:
    """Return the array that maps `selected_ids[i]` to i, and every other word id below `id_count` to `OOV_ID`.

    It has two extra items, so that the negative `OOV_ID` and `BOUNDARY_ID` index its end and map to themselves.
    """
    id_map = np.full(id_count + 2, OOV_ID, np.int32)
    id_map[selected_ids] = np.arange(len(selected_ids))
    id_map[BOUNDARY_ID] = BOUNDARY_ID
    return id_map


def ensure_capacity(array: np.ndarray, min_length: int) -> np.ndarray:
    """Return `array` if it has `min_length` items, and otherwise a zero-padded copy with twice that length."""
    if min_length <= len(array):
        return array
    grown_array = np.zeros(2 * min_length, array.dtype)
    grown_array[: len(array)] = array
    return grown_array
