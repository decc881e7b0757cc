"""The storage layer of `KeyedVectors`: mutable keys, vectors and per-key attributes."""

import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from wordkin.common.errors import UnknownWordError, WordkinError, format_value
from wordkin.embeddings.similarity import compute_inverse_norms, normalize_rows
from wordkin.embeddings.word_vectors import make_read_only_view
lazy from wordkin.gensim.engine import initialize_input_rows

type Key = Any  # any hashable value, normally a string or an integer

SCALAR_KEY_TYPES = (str, numbers.Integral)  # an argument of another type is taken for a collection of keys
_RENAMED_IN_GENSIM_4 = {
    "vocab": "key_to_index",
    "index2word": "index_to_key",
    "index2entity": "index_to_key",
    "syn0": "vectors",
    "vectors_norm": "get_normed_vectors()",
}


def normalize_vector(vector: np.ndarray) -> np.ndarray:
    """Return a float32 copy of length 1. A zero vector stays zero."""
    return normalize_rows(np.asarray(vector, np.float32)[None])[0]


def find_previous_rows(keys: Sequence[Key], previous_keys: Sequence[Key]) -> list[int]:
    """Return the row that each key had before the caller replaced the list of keys.

    A key that was not in `previous_keys` is taken for a renamed key, and keeps its row.
    """
    previous_rows = {key: row for row, key in enumerate(previous_keys)}
    return [previous_rows.get(key, row) for row, key in enumerate(keys)]


class VectorStore:
    """A mutable mapping from keys to vectors. `KeyedVectors` documents the arguments and attributes."""

    def __init__(
        self, vector_size: int, count: int = 0, dtype: DTypeLike = np.float32, mapfile_path: None = None
    ) -> None:
        self.vector_size = vector_size
        self.index_to_key: list[Key] = [None] * count
        self._attribute_keys = self.index_to_key  # differs only after the caller assigns to `index_to_key`
        self.key_to_index: dict[Key, int] = {}
        self.expandos: dict[str, np.ndarray] = {}
        self.vectors_lockf = np.ones(1, np.float32)
        self._vectors = np.zeros((count, vector_size), dtype)
        self._cached_inverse_norms: np.ndarray | None = None

    @property
    def vectors(self) -> np.ndarray:
        """The matrix, with a row per key. It may be modified in place, so each access clears the cached norms."""
        self._cached_inverse_norms = None
        return self._vectors

    @vectors.setter
    def vectors(self, matrix: np.ndarray) -> None:
        self._vectors = np.asarray(matrix)
        self._cached_inverse_norms = None

    @property
    def _inverse_norms(self) -> np.ndarray:
        if self._cached_inverse_norms is None:
            self._cached_inverse_norms = compute_inverse_norms(self._vectors.astype(np.float32, copy=False))
        return self._cached_inverse_norms

    @property
    def norms(self) -> np.ndarray:
        """The Euclidean length of each vector. Assigning any value only clears the cache."""
        inverse_norms = self._inverse_norms
        return np.divide(1, inverse_norms, out=np.zeros_like(inverse_norms), where=inverse_norms > 0)

    @norms.setter
    def norms(self, _value: object) -> None:
        self._cached_inverse_norms = None

    @property
    def next_index(self) -> int:
        """The row that the next new key will get."""
        return len(self.key_to_index)

    def fill_norms(self, force: bool = False) -> None:
        """Optionally clear the cached norms. They are computed on demand, so this call is never required first.

        Args:
            force: Clear the cache. Use it after modifying the matrix through a reference that predates a query.
        """
        if force:
            self._cached_inverse_norms = None

    def get_normed_vectors(self) -> np.ndarray:
        """Return a copy of the matrix with every nonzero row scaled to length 1.

        Returns:
            An array of shape (len(self), vector_size).

        Raises:
            WordkinError: If a vector contains NaN or infinity.
        """
        return self._vectors * self._inverse_norms[:, None]

    def unit_normalize_all(self) -> None:
        """Replace every nonzero vector by its unit vector. The original lengths are lost.

        Raises:
            WordkinError: If a vector contains NaN or infinity.
        """
        self.vectors = self.get_normed_vectors().astype(self._vectors.dtype, copy=False)

    def init_sims(self, replace: bool = False) -> None:
        """Support code that was written for gensim 3. Queries need no preparation.

        Args:
            replace: Call `unit_normalize_all`. Otherwise nothing happens.
        """
        if replace:
            self.unit_normalize_all()

    def __len__(self) -> int:
        """Return the number of rows, including preallocated ones."""
        return len(self.index_to_key)

    def _find_row(self, key: Key) -> int | None:
        row = self.key_to_index.get(key)
        if row is not None:
            return row
        is_valid_index = isinstance(key, int | np.integer) and 0 <= key < len(self)
        # Among integer keys, falling back to the index would give a missing ID the vector of another ID.
        if is_valid_index and not isinstance(self.index_to_key[key], numbers.Integral):
            return int(key)
        return None

    def get_index(self, key: Key, default: int | None = None) -> int:
        """Return the row of a key.

        Args:
            key: A key. If the keys are not integers, an integer is accepted as a row index.
            default: The result for a missing key. None raises an error instead.

        Returns:
            An index into `vectors` and `index_to_key`, or `default`.

        Raises:
            KeyError: If the key is missing and `default` is None.
        """
        row = self._find_row(key)
        if row is not None:
            return row
        if default is None:
            raise UnknownWordError(f"Key {format_value(key)} not present")
        return default

    def has_index_for(self, key: Key) -> bool:
        """Return whether a key has a stored vector.

        Args:
            key: A key, or a row index as in `get_index`.

        Returns:
            True if `get_index` finds a row. Unlike `in`, it is False for a word that only subwords can represent.
        """
        return self._find_row(key) is not None

    def __contains__(self, key: Key) -> bool:
        """Return whether `get_vector` accepts the key."""
        return self.has_index_for(key)

    def _lookup_vector(self, key: Key) -> np.ndarray:
        return self._vectors[self.get_index(key)]

    def get_vector(self, key: Key, norm: bool = False) -> np.ndarray:
        """Return the vector of a key.

        Args:
            key: A key, or a row index as in `get_index`.
            norm: Scale the result to length 1.

        Returns:
            A read-only array of shape (vector_size,).

        Raises:
            KeyError: If the key is missing.
        """
        vector = self._lookup_vector(key)
        return make_read_only_view(normalize_vector(vector) if norm else vector)

    word_vec = get_vector

    def __getitem__(self, key_or_keys: Key | Iterable[Key]) -> np.ndarray:
        """Return the vector of one key, or a matrix with a row for each of several keys."""
        if isinstance(key_or_keys, SCALAR_KEY_TYPES):
            return self.get_vector(key_or_keys)
        return np.array([self._lookup_vector(key) for key in key_or_keys]).reshape(-1, self.vector_size)

    def __setitem__(self, keys: Key | list[Key], weights: ArrayLike) -> None:
        """Add or overwrite the vector of one key, or the vectors of a list of keys."""
        self.add_vectors(keys if isinstance(keys, list) else [keys], weights, replace=True)

    def add_vectors(
        self,
        keys: Key | Iterable[Key],
        weights: ArrayLike,
        extras: Mapping[str, np.ndarray] | None = None,
        replace: bool = False,
    ) -> None:
        """Add keys with their vectors. New keys are appended in order.

        Args:
            keys: One key or an iterable of keys.
            weights: A vector for each key.
            extras: Attribute values by attribute name, with one value for each key.
            replace: Overwrite the vectors of existing keys. By default a key keeps its first vector.

        Raises:
            WordkinError: If `weights` does not have one row of `vector_size` values per key.
        """
        keys = [keys] if isinstance(keys, SCALAR_KEY_TYPES) else list(keys)
        matrix = np.atleast_2d(np.asarray(weights, self._vectors.dtype)) if keys else self._vectors[:0]
        if matrix.shape != (len(keys), self.vector_size):
            raise WordkinError(
                f"Got {len(keys):,} keys and weights of shape {matrix.shape}. "
                f"Pass one row of {self.vector_size} values per key."
            )
        source_row_by_key: dict[Key, int] = {}
        for source_row, key in enumerate(keys):
            is_new = key not in self.key_to_index and key not in source_row_by_key
            if is_new or replace:
                source_row_by_key[key] = source_row
        self._append_keys([key for key in source_row_by_key if key not in self.key_to_index])

        source_rows = list(source_row_by_key.values())
        target_rows = [self.key_to_index[key] for key in source_row_by_key]
        self.vectors[target_rows] = matrix[source_rows]
        for attribute, values in (extras or {}).items():
            values = np.asarray(values)
            self._ensure_attribute(attribute, values.dtype)[target_rows] = values[source_rows]

    def add_vector(self, key: Key, vector: ArrayLike) -> int:
        """Add one key. This copies the whole matrix unless a row was preallocated with `count`.

        Args:
            key: The key. If it exists, it keeps its vector.
            vector: `vector_size` values.

        Returns:
            The row of the key.

        Raises:
            WordkinError: If the vector has the wrong length.
        """
        self.add_vectors([key], vector)
        return self.key_to_index[key]

    def _set_contents(self, keys: list[Key], matrix: np.ndarray) -> None:
        """Replace all keys and vectors, without copying either."""
        self.index_to_key = self._attribute_keys = keys
        self.key_to_index = {key: row for row, key in enumerate(keys)}
        self.vectors = matrix

    def _append_keys(self, keys: list[Key]) -> None:
        """Assign preallocated rows to new keys, and grow all arrays if there are too few."""
        self._discard_removed_rows()
        start = self.next_index
        end = start + len(keys)
        self.key_to_index.update(zip(keys, range(start, end), strict=True))
        self.index_to_key[start:end] = keys
        if missing_row_count := len(self) - len(self._vectors):
            self.vectors = np.pad(self._vectors, [(0, missing_row_count), (0, 0)])
            self.allocate_vecattrs()
            if len(self.vectors_lockf) > 1:
                self.vectors_lockf = np.pad(self.vectors_lockf, (0, missing_row_count), constant_values=1)

    def _select_attribute_rows(self, rows: Sequence[int], min_length: int) -> None:
        """Replace each per-key array that has `min_length` values, other than `vectors`, with its `rows`."""
        for attribute, values in self.expandos.items():
            if len(values) >= min_length:
                self.expandos[attribute] = values[rows]
        if len(self.vectors_lockf) >= max(min_length, 2):
            self.vectors_lockf = self.vectors_lockf[rows]

    def _discard_removed_rows(self) -> None:
        """Shorten the attribute arrays if the caller has assigned fewer keys and vectors, as alignment scripts do."""
        if not len(self.key_to_index) <= len(self) == len(self._vectors):  # the caller has not assigned all three yet
            return
        if len(self) < len(self._attribute_keys):
            rows = find_previous_rows(self.index_to_key, self._attribute_keys)
            self._select_attribute_rows(rows, len(self._attribute_keys))
        self._attribute_keys = self.index_to_key

    def _ensure_attribute(self, attribute: str, dtype: DTypeLike) -> np.ndarray:
        """Return the array of an attribute, after giving it one value per key and a type that can hold `dtype`."""
        self._discard_removed_rows()
        is_numeric = np.dtype(dtype).kind in "biuf"
        required_dtype = np.dtype(dtype if is_numeric else object)
        values = self.expandos.get(attribute, np.zeros(0, required_dtype))
        values = values.astype(np.promote_types(values.dtype, required_dtype), copy=False)
        if len(values) < len(self):
            values = np.concatenate([values, np.zeros(len(self) - len(values), values.dtype)])
        self.expandos[attribute] = values
        return values

    def allocate_vecattrs(self, attrs: Sequence[str] | None = None, types: Sequence[DTypeLike] = ()) -> None:
        """Create attribute arrays, or pad existing ones with zeros to one value per key.

        Args:
            attrs: The attribute names. None selects all existing attributes.
            types: The data type of each name in `attrs`.

        Raises:
            ValueError: If `attrs` and `types` differ in length.
        """
        if attrs is None:
            attrs = list(self.expandos)
            types = [values.dtype for values in self.expandos.values()]
        for attribute, dtype in zip(attrs, types, strict=True):
            self._ensure_attribute(attribute, dtype)

    def set_vecattr(self, key: Key, attr: str, val: Any) -> None:
        """Set an attribute of one key. A new attribute is 0 for all other keys.

        Args:
            key: An existing key.
            attr: The attribute name, such as "count".
            val: The value. `save` supports only values that JSON can represent.

        Raises:
            KeyError: If the key is missing.
        """
        self._ensure_attribute(attr, type(val))[self.get_index(key)] = val

    def get_vecattr(self, key: Key, attr: str) -> Any:
        """Return an attribute of one key.

        Args:
            key: An existing key.
            attr: The attribute name, such as "count".

        Returns:
            The stored value.

        Raises:
            KeyError: If the key or the attribute is missing.
        """
        self._discard_removed_rows()
        return self.expandos[attr][self.get_index(key)]

    def sort_by_descending_frequency(self) -> None:
        """Reorder the keys by their "count" attribute, highest first. As in gensim, ties are reversed.

        Raises:
            KeyError: If there is no "count" attribute.
        """
        if not len(self):
            return
        self._discard_removed_rows()
        order = np.argsort(self.expandos["count"], kind="stable")[::-1].tolist()
        self._set_contents([self.index_to_key[row] for row in order], self._vectors[order])
        self._select_attribute_rows(order, len(self))

    def resize_vectors(self, seed: int = 0) -> None:
        """Give the matrix one row per key, after the caller has changed the length of `index_to_key`.

        Args:
            seed: The random seed for the values of new rows.
        """
        new_rows = initialize_input_rows(max(len(self) - len(self._vectors), 0), self.vector_size, seed)
        self.vectors = np.vstack([self._vectors[: len(self)], new_rows], dtype=self._vectors.dtype)
        self.allocate_vecattrs()

    def __getattr__(self, name: str) -> Any:
        message = f"{type(self).__name__} has no attribute {name!r}."
        if name in _RENAMED_IN_GENSIM_4:
            message += f" Since gensim 4, use {_RENAMED_IN_GENSIM_4[name]}."
        raise AttributeError(message)

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"
