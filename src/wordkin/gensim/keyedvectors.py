"""`KeyedVectors` and `FastTextKeyedVectors`.

This module has conversion and file I/O. The other methods are inherited from `vector_store`, `queries` and
`evaluation`.
"""

import dataclasses
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import IO, Any, Self

import numpy as np
from numpy.typing import DTypeLike

from wordkin.common import files
from wordkin.common.errors import UndecodableWordWarning, WordkinError, format_value
from wordkin.common.files import PathLike
from wordkin.embeddings.subwords import MAX_NGRAM_LENGTH, MIN_NGRAM_LENGTH, Subwords
from wordkin.embeddings.word_vectors import WordVectors, make_read_only_view
from wordkin.gensim.errors import make_unsupported_error
from wordkin.gensim.evaluation import EvaluableVectors
from wordkin.gensim.sentences import iter_lines
from wordkin.gensim.serialization import PathOrFile, read_state, write_state
from wordkin.gensim.state import SavedState
from wordkin.gensim.vector_store import SCALAR_KEY_TYPES, Key
lazy from wordkin.embeddings.formats import FormatName, load_vector_file, write_vectors
lazy from wordkin.model import Embeddings

REAL = np.float32  # gensim's name for the default data type
DEFAULT_BUCKET_COUNT = 2_000_000  # fastText's


def _read_word2vec_file(
    source: Any, encoding: str, unicode_errors: str, limit: int | None
) -> tuple[list[str], np.ndarray]:
    """Return the words and the read-only matrix of a file, with invalid bytes handled by `unicode_errors`."""
    with warnings.catch_warnings(action="ignore", category=UndecodableWordWarning):
        file = load_vector_file(source, limit=limit, encoding=encoding)
    if not any("\N{REPLACEMENT CHARACTER}" in word for word in file.words):
        return file.words, file.vectors
    # The reader replaces invalid bytes. Reading again as Latin-1 recovers them.
    if hasattr(source, "seek"):
        source.seek(0)
    file = load_vector_file(source, limit=limit, encoding="latin-1")
    return [word.encode("latin-1").decode(encoding, unicode_errors) for word in file.words], file.vectors


def _read_word_counts(path: PathLike, encoding: str, unicode_errors: str) -> dict[str, int]:
    """Read a file with a word, a space and a count on each line."""
    counts = {}
    for line in iter_lines(path, encoding, unicode_errors):
        if line.strip():
            word, _, count = line.rpartition(" ")
            counts[word] = int(count)
    return counts


class KeyedVectors(EvaluableVectors):
    """A mutable mapping from keys to vectors, with the methods and results of gensim's class.

    A key is normally a string or an integer, and must match exactly. `to_wordkin` gives access to wordkin's
    searches, plots and maps.

    Args:
        vector_size: The dimension of the vectors.
        count: The number of rows to preallocate for `add_vector`.
        dtype: The data type of the matrix.
        mapfile_path: Ignored, as in gensim.

    Attributes:
        index_to_key: The key of each row.
        key_to_index: The row of each key.
        expandos: An array with a value per key for each attribute, such as "count".
        vectors_lockf: The factor on the learning rate in `Word2Vec.train`: one value for all keys, or one per key.
    """

    @property
    def wv(self) -> Self:
        """This object. gensim's `KeyedVectors.load` may return a whole model, so programs read `wv` from its result."""
        return self

    def _get_subwords(self) -> Subwords | None:
        return None

    def _convert_to[V: WordVectors](self, target_class: type[V], matrix: np.ndarray) -> V:
        """Return the keys as strings, with `matrix` as their vectors. A float32 matrix is not copied."""
        self._discard_removed_rows()
        key_count = len(self.key_to_index)
        if not key_count or key_count < len(self):
            raise WordkinError(f"Only {key_count:,} of {len(self):,} rows have a key. Add the vectors first.")
        counts = self.expandos.get("count")
        if counts is not None:
            counts = counts.astype(np.int64)
        return target_class(map(str, self.index_to_key), make_read_only_view(matrix), counts, self._get_subwords())

    def to_wordkin(self) -> Embeddings:
        """Convert to wordkin's native class.

        Returns:
            An `Embeddings` with a copy of the vectors, the counts and any subwords. Keys become strings.

        Raises:
            WordkinError: If there are no keys, or a preallocated row is still unused.
        """
        return self._convert_to(Embeddings, self._vectors.copy())

    @classmethod
    def from_wordkin(cls, model: WordVectors) -> KeyedVectors:
        """Convert any wordkin model. `Embeddings.to_gensim` calls this.

        Args:
            model: An `Embeddings` or a `Model`.

        Returns:
            An independent copy of the words, vectors and counts. If the model has subwords, it is a
            `FastTextKeyedVectors` that gives an out-of-vocabulary word the same vector as the model does.
        """
        vectors = cls._from_state(SavedState(model))
        if isinstance(vectors, FastTextKeyedVectors) and model.subwords:
            vectors.subwords = dataclasses.replace(model.subwords, matrix=model.subwords.matrix.copy())
        return vectors

    def vectors_for_all(
        self, keys: Iterable[Key], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> KeyedVectors:
        """Copy the vectors of selected keys.

        Args:
            keys: The keys to copy. Duplicates and keys without a vector are skipped.
            allow_inference: Include out-of-vocabulary words whose vectors can be computed from subwords.
            copy_vecattrs: Also copy each key's attributes.

        Returns:
            A new `KeyedVectors`, in the order of `keys`.
        """
        available_keys = self if allow_inference else self.key_to_index
        selected_keys = [key for key in dict.fromkeys(keys) if key in available_keys]
        subset = KeyedVectors(self.vector_size, dtype=self._vectors.dtype)
        subset.add_vectors(selected_keys, self[selected_keys])
        subset._set_placeholder_counts()
        if copy_vecattrs:
            for key in filter(self.has_index_for, selected_keys):
                for attribute in self.expandos:
                    subset.set_vecattr(key, attribute, self.get_vecattr(key, attribute))
        return subset

    def _set_placeholder_counts(self) -> None:
        """Count down from the number of keys to 1, as gensim does when the real counts are unknown."""
        self.expandos["count"] = np.arange(len(self), 0, -1)

    def _to_state(self) -> SavedState:
        self._discard_removed_rows()
        for key in self.index_to_key:
            if not isinstance(key, SCALAR_KEY_TYPES):
                raise WordkinError(f"Cannot save the key {format_value(key)}. A file holds only strings and integers.")
        metadata: dict[str, Any] = {}
        if not all(isinstance(key, str) for key in self.index_to_key):
            metadata["keys"] = self.index_to_key
        metadata["attributes"] = {name: values.tolist() for name, values in self.expandos.items() if name != "count"}
        metadata["dtype"] = self._vectors.dtype.name

        arrays: dict[str, np.ndarray] = {"lockf": self.vectors_lockf.astype(np.float32)}
        if self._vectors.dtype == np.float64:  # `WordVectors` would round them to float32
            arrays["vectors"] = self._vectors
        return SavedState(self._convert_to(WordVectors, self._vectors), metadata, arrays)

    def _restore_state(self, state: SavedState, mmap: bool) -> None:
        source = state.word_vectors
        keys = state.metadata.get("keys") or list(source.words)
        matrix = state.arrays.get("vectors", source.vectors)
        self._set_contents(keys, matrix.astype(state.metadata.get("dtype", REAL), copy=not mmap))
        self.vectors_lockf = state.arrays.get("lockf", self.vectors_lockf)
        if source.counts is not None:
            self.expandos["count"] = source.counts.copy()
        for name, values in state.metadata.get("attributes", {}).items():
            is_numeric = all(isinstance(value, int | float) for value in values)
            self.expandos[name] = np.array(values) if is_numeric else np.fromiter(values, object)

    @staticmethod
    def _from_state(state: SavedState, mmap: bool = False) -> KeyedVectors:
        vectors_class = FastTextKeyedVectors if state.word_vectors.subwords else KeyedVectors
        vectors = vectors_class(state.word_vectors.dim)
        vectors._restore_state(state, mmap)
        return vectors

    def save(self, fname_or_handle: PathOrFile, *_pickle_arguments: Any, **_pickle_options: Any) -> None:
        """Write the keys, vectors and attributes to one .wordkin file, which `wordkin.load` also opens.

        Args:
            fname_or_handle: An open binary file, or a path, which is overwritten. A suffix such as .gz compresses it.
            **_pickle_options: gensim's options for pickling, which are ignored because the file has no pickle.

        Raises:
            WordkinError: If there are no keys, a key is not a string or an integer, an attribute value cannot be
                written as JSON, or the file cannot be written.
        """
        write_state(self._to_state(), fname_or_handle)

    @classmethod
    def load(cls, fname: PathOrFile, mmap: str | None = None) -> KeyedVectors:
        """Read a file from the `save` of wordkin or of gensim, or any other file that `wordkin.load` opens.

        Args:
            fname: The path, or an open binary file.
            mmap: A mode such as "r" memory-maps the file if possible. The vectors are then read-only in any mode.

        Returns:
            A `FastTextKeyedVectors` if the file has subwords, and otherwise a `KeyedVectors`.

        Raises:
            WordkinError: If the file is missing or corrupt, or is a pickle that names an unsupported class.
        """
        use_mmap = bool(mmap)
        return cls._from_state(read_state(fname, mmap=use_mmap), use_mmap)

    @classmethod
    def load_word2vec_format(
        cls,
        fname: PathLike | IO[Any],
        fvocab: PathLike | None = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: DTypeLike = REAL,
        no_header: bool = False,
    ) -> Self:
        """Read a file in the text or binary format of the word2vec tool, or in GloVe's format.

        Args:
            fname: A path, which may be compressed, or an open file.
            fvocab: A file with a word and its count on each line. Without it, counts descend with the row.
            binary: Ignored. The format is detected from the file.
            encoding: The encoding of the words.
            unicode_errors: The error handler for words that are invalid in `encoding`, as in `bytes.decode`.
            limit: Read only this many leading words.
            datatype: The data type of the resulting matrix.
            no_header: Ignored. A header is detected from the file.

        Returns:
            A new instance, with the keys in the order of the file.

        Raises:
            WordkinError: If the file is missing or malformed. If it is truncated, the error is also an `EOFError`.
            UnicodeDecodeError: If a word is invalid in `encoding` and `unicode_errors` is "strict".
        """
        words, matrix = _read_word2vec_file(fname, encoding, unicode_errors, limit or None)
        vectors = cls(matrix.shape[1], dtype=datatype)
        if len(set(words)) < len(words):  # some words differed only in their invalid bytes
            vectors.add_vectors(words, matrix)
        else:
            with suppress(ValueError):  # nothing else refers to the matrix, and a copy could take gigabytes
                matrix.setflags(write=True)
            vectors._set_contents(words, np.require(matrix, datatype, ["C", "W"]))

        if fvocab is None:
            vectors._set_placeholder_counts()
        else:
            counts = _read_word_counts(fvocab, encoding, unicode_errors)
            vectors.expandos["count"] = np.array([counts.get(word, 0) for word in vectors.index_to_key])
        return vectors

    def save_word2vec_format(
        self,
        fname: PathLike,
        fvocab: PathLike | None = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
    ) -> None:
        """Write the vectors in the text or binary format of the word2vec tool.

        Args:
            fname: The path. A suffix such as .gz compresses the file. An existing file is overwritten.
            fvocab: Also write each key and its `sort_attr` value to this path.
            binary: Write the binary format.
            total_vec: Must be None or the number of keys.
            write_header: Start with the shape of the matrix. False is supported only for the text format.
            prefix: A string to put before every key.
            append: Must be False.
            sort_attr: The attribute by which keys are written, highest first. If it is absent, row order is used.

        Raises:
            WordkinError: If an argument has an unsupported value, a key contains whitespace, `fvocab` is passed
                but `sort_attr` is absent, or a file cannot be written.
        """
        if append or total_vec not in (None, len(self)) or (binary and not write_header):
            raise make_unsupported_error("append, total_vec or binary without write_header", "writing a file in parts")
        self._discard_removed_rows()
        sort_values = self.expandos.get(sort_attr)
        if sort_values is None and fvocab is not None:
            raise WordkinError(f"The keys have no attribute {sort_attr!r} to write to fvocab. Omit fvocab.")
        order = np.arange(len(self)) if sort_values is None else np.argsort(-sort_values.astype(float), kind="stable")
        words = [f"{prefix}{self.index_to_key[row]}" for row in order.tolist()]
        sorted_vectors = WordVectors(words, make_read_only_view(self._vectors[order]))

        text_format: FormatName = "word2vec" if write_header else "glove"
        file_format: FormatName = "word2vec-binary" if binary else text_format
        write_vectors(sorted_vectors, files.expand_path(fname), file_format, force=True)
        if fvocab is not None and sort_values is not None:
            with files.open_output(files.expand_path(fvocab)) as file:
                for word, value in zip(words, sort_values[order], strict=True):
                    file.write(f"{word} {value}\n".encode())

    def intersect_word2vec_format(
        self,
        fname: PathLike,
        lockf: float = 0.0,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
    ) -> None:
        """Overwrite the vectors of existing keys with those in a word2vec file. No keys are added.

        Args:
            fname: A file that `load_word2vec_format` can read.
            lockf: The factor on the learning rate of the overwritten vectors. 0 freezes them, and 1 trains them fully.
            binary: Ignored. The format is detected from the file.
            encoding: The encoding of the words.
            unicode_errors: The error handler for words that are invalid in `encoding`, as in `bytes.decode`.

        Raises:
            WordkinError: If the file is missing or malformed, or its vectors have another dimension.
            UnicodeDecodeError: If a word is invalid in `encoding` and `unicode_errors` is "strict".
        """
        words, matrix = _read_word2vec_file(fname, encoding, unicode_errors, None)
        file_rows = [row for row, word in enumerate(words) if word in self.key_to_index]
        shared_keys = [words[row] for row in file_rows]
        self.add_vectors(shared_keys, matrix[file_rows], replace=True)
        self.vectors_lockf = np.resize(self.vectors_lockf, len(self))
        self.vectors_lockf[[self.key_to_index[key] for key in shared_keys]] = lockf


class FastTextKeyedVectors(KeyedVectors):
    """`KeyedVectors` in which every string has a vector, computed from its character n-grams.

    A string with no known n-gram gets a zero vector. Use `has_index_for` to test for a vocabulary word.

    Args:
        vector_size: The dimension of the vectors.
        min_n: The length of the shortest n-grams, in characters.
        max_n: The length of the longest n-grams.
        bucket: The number of hash buckets in fastText's format.
        **options: The other arguments of `KeyedVectors`.

    Attributes:
        subwords: The n-gram table. It is None until the vocabulary is built.
        vectors_vocab: The whole-word input rows, before they are averaged with the n-grams. Only training uses them.
    """

    def __init__(
        self,
        vector_size: int,
        min_n: int = MIN_NGRAM_LENGTH,
        max_n: int = MAX_NGRAM_LENGTH,
        bucket: int = DEFAULT_BUCKET_COUNT,
        **options: Any,
    ) -> None:
        super().__init__(vector_size, **options)
        self.min_n = min_n
        self.max_n = max_n
        self.bucket = bucket
        self.subwords: Subwords | None = None
        self.vectors_vocab = self._vectors[:0]

    @property
    def vectors_ngrams(self) -> np.ndarray:
        """The matrix of n-gram vectors."""
        return self.subwords.matrix if self.subwords else self._vectors[:0]

    def __contains__(self, key: Key) -> bool:
        """Return whether `get_vector` accepts the key, which it does for every string."""
        return self.has_index_for(key) or (self.subwords is not None and isinstance(key, str))

    def _lookup_vector(self, key: Key) -> np.ndarray:
        if self.subwords and isinstance(key, str) and key not in self.key_to_index:
            return self.subwords.compute_oov_vectors([key])[0]
        return super()._lookup_vector(key)

    def get_sentence_vector(self, sentence: Sequence[str]) -> np.ndarray:
        """Return the mean of the unit vectors of a sentence's tokens.

        Args:
            sentence: A list of tokens.

        Returns:
            An array of shape (vector_size,).

        Raises:
            WordkinError: If the sentence is empty.
        """
        return self.get_mean_vector(sentence)

    def _get_subwords(self) -> Subwords | None:
        return self.subwords

    def _select_attribute_rows(self, rows: Sequence[int], min_length: int) -> None:
        super()._select_attribute_rows(rows, min_length)
        old_inputs = self.vectors_vocab
        if len(old_inputs) and (len(old_inputs) != len(rows) or len(rows) >= min_length):
            old_rows = np.array(rows, int)
            has_input = old_rows < len(old_inputs)  # a key from `add_vectors` has none, and starts from its vector
            self.vectors_vocab = self._vectors.astype(np.float32)
            self.vectors_vocab[has_input] = old_inputs[old_rows[has_input]]

    def _to_state(self) -> SavedState:
        state = super()._to_state()
        state.arrays["own"] = self.vectors_vocab
        return state

    def _restore_state(self, state: SavedState, mmap: bool) -> None:
        super()._restore_state(state, mmap)
        self.subwords = subwords = state.word_vectors.subwords
        assert subwords
        self.min_n = subwords.min_length
        self.max_n = subwords.max_length
        self.bucket = len(subwords.matrix) if subwords.keys is None else self.bucket
        self.vectors_vocab = state.arrays.get("own", self.vectors_vocab)
