"""`FastText`: word2vec with character n-grams."""

import dataclasses
from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np

from wordkin.common.errors import WordkinError, format_value
from wordkin.common.files import PathLike
from wordkin.common.validation import check_number
from wordkin.embeddings.subwords import MAX_NGRAM_LENGTH, MIN_NGRAM_LENGTH, Subwords, build_ngram_table
from wordkin.gensim.callbacks import CallbackAny2Vec
from wordkin.gensim.errors import make_unsupported_error
from wordkin.gensim.keyedvectors import DEFAULT_BUCKET_COUNT, KeyedVectors
from wordkin.gensim.keyedvectors import FastTextKeyedVectors as FastTextKeyedVectors
from wordkin.gensim.sentences import MAX_WORDS_IN_BATCH
from wordkin.gensim.serialization import PathOrFile, read_state
from wordkin.gensim.state import SavedState
from wordkin.gensim.vocabulary import TrimRule
from wordkin.gensim.word2vec import FAST_VERSION as FAST_VERSION
from wordkin.gensim.word2vec import Word2Vec
lazy from wordkin.gensim.engine import initialize_input_rows
lazy from wordkin.gensim.facebook import read_facebook_state, write_facebook_model
lazy from wordkin.gensim.scanning import Sentences
lazy from wordkin.training.callbacks import Word2VecMatrices

_MAX_N_LIMIT = 100  # characters
_LOCK_ATTRIBUTES = ("vectors_lockf", "vectors_vocab_lockf", "vectors_ngrams_lockf")


def load_facebook_vectors(path: PathLike, encoding: str = "utf-8") -> KeyedVectors:
    """Read the word and n-gram vectors of a .bin model that the fastText tool wrote.

    Args:
        path: The file, which may be compressed.
        encoding: The encoding of the words.

    Returns:
        A `FastTextKeyedVectors`, or a `KeyedVectors` if the model has no n-grams.

    Raises:
        WordkinError: If the file is missing or malformed.
    """
    return KeyedVectors._from_state(read_state(path, encoding=encoding))


def load_facebook_model(path: PathLike, encoding: str = "utf-8") -> Word2Vec:
    """Read a whole .bin model that the fastText tool wrote, so that its training can continue.

    Args:
        path: The file, which may be compressed.
        encoding: The encoding of the words.

    Returns:
        A `FastText`, or a `Word2Vec` if the model has no n-grams.

    Raises:
        WordkinError: If the file is missing or malformed, or holds a supervised model.
    """
    state = read_facebook_state(path, encoding)
    return (FastText if state.word_vectors.subwords else Word2Vec)._from_state(state)


def save_facebook_model(
    model: FastText, path: PathOrFile, encoding: str = "utf-8", lr_update_rate: int = 100, word_ngrams: int = 1
) -> None:
    """Write a model in the .bin format of the fastText tool.

    The vocabulary keeps its vectors. N-grams that fall into one of the model's `bucket` rows are averaged, and
    fastText also counts unknown n-grams, so other words keep nearly the same direction but not the same length.

    Args:
        model: The model.
        path: An open binary file, or a path, which is overwritten. A suffix such as .gz compresses it.
        encoding: The encoding of the words.
        lr_update_rate: Stored in the header, for fastText.
        word_ngrams: Stored in the header, for fastText.

    Raises:
        WordkinError: If the model has no n-grams, a word contains a null character, or the file cannot be written.
    """
    if not isinstance(model, FastText):
        raise WordkinError(f"model is a {type(model).__name__}, not a FastText. Use save_word2vec_format.")
    model._check_vocabulary()
    model._extend_weights()
    write_facebook_model(model, path, encoding, lr_update_rate, word_ngrams)


class FastText(Word2Vec):
    """A `Word2Vec` in which a word's input is the mean of its whole-word row and the rows of its character n-grams.

    Every n-gram of the vocabulary has a separate row, whereas gensim hashes n-grams into shared buckets. A model
    that gensim or fastText trained keeps its buckets. Tokens must be strings. The arguments that are not listed here
    are those of `Word2Vec`.

    Args:
        word_ngrams: Must be 1.
        min_n: The length of the shortest n-grams, in characters.
        max_n: The length of the longest n-grams, from `min_n` to 100.
        bucket: Must not be 0. It is used only by `save_facebook_model`.

    Attributes:
        wv: The trained `FastTextKeyedVectors`.

    Raises:
        WordkinError: If an argument is out of range or unsupported, a token is not a string, or the vocabulary is
            empty.
        TypeError: If both `sentences` and `corpus_file` are passed, or `sentences` is a path.
    """

    wv: FastTextKeyedVectors
    _has_subwords = True

    def __init__(
        self,
        sentences: Sentences | None = None,
        corpus_file: PathLike | None = None,
        sg: int = 0,
        hs: int = 0,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        word_ngrams: int = 1,
        sample: float = 1e-3,
        seed: int | None = 1,
        workers: int = 3,
        min_alpha: float = 0.0001,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        min_n: int = MIN_NGRAM_LENGTH,
        max_n: int = MAX_NGRAM_LENGTH,
        sorted_vocab: int = 1,
        bucket: int = DEFAULT_BUCKET_COUNT,
        trim_rule: TrimRule | None = None,
        batch_words: int = MAX_WORDS_IN_BATCH,
        callbacks: Iterable[CallbackAny2Vec] = (),
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
    ) -> None:
        if word_ngrams != 1:
            raise make_unsupported_error(f"word_ngrams={word_ngrams}", "n-grams of words")
        if not bucket or max_n < min_n:
            raise make_unsupported_error("bucket=0 or max_n < min_n", "a FastText without n-grams", "Use Word2Vec.")
        self.min_n = check_number("min_n", min_n, int, 1)
        self.max_n = check_number("max_n", max_n, int, 1, _MAX_N_LIMIT)
        self.bucket = bucket
        self.word_ngrams = word_ngrams
        super().__init__(
            sentences=sentences,
            corpus_file=corpus_file,
            vector_size=vector_size,
            alpha=alpha,
            window=window,
            min_count=min_count,
            max_vocab_size=max_vocab_size,
            sample=sample,
            seed=seed,
            workers=workers,
            min_alpha=min_alpha,
            sg=sg,
            hs=hs,
            negative=negative,
            ns_exponent=ns_exponent,
            cbow_mean=cbow_mean,
            hashfxn=hashfxn,
            epochs=epochs,
            null_word=null_word,
            trim_rule=trim_rule,
            sorted_vocab=sorted_vocab,
            batch_words=batch_words,
            callbacks=callbacks,
            max_final_vocab=max_final_vocab,
            shrink_windows=shrink_windows,
        )

    def _create_empty_vectors(self) -> FastTextKeyedVectors:
        return FastTextKeyedVectors(self.vector_size, self.min_n, self.max_n, self.bucket)

    @classmethod
    def _from_state(cls, state: SavedState, mmap: bool = False) -> Self:
        model = super()._from_state(state, mmap)
        model.wv.bucket = model.bucket
        return model

    def _count_matrix_rows(self, word_count: int) -> dict[str, int]:
        ngram_rows = {"syn0_vocab": word_count, "syn0_ngrams": len(self.wv.vectors_ngrams)}
        return super()._count_matrix_rows(word_count) | ngram_rows

    def _extend_weights(self) -> None:
        """Also use each new word's vector as its whole-word row, and initialize rows for new n-grams."""
        super()._extend_weights()
        words = self.wv.index_to_key
        old_word_count = len(self.wv.vectors_vocab)
        if old_word_count == len(words):
            return
        for word in words[old_word_count:]:
            if not isinstance(word, str):
                raise WordkinError(
                    f"The token {format_value(word)} is not a string, so it has no character n-grams. Use Word2Vec."
                )
        self.wv.subwords = self._extend_subwords(words)
        self.wv.vectors_vocab = np.vstack([self.wv.vectors_vocab, self.wv.vectors[old_word_count:]])
        self.wv.vectors = self.wv.subwords.compose_vectors(words, self.wv.vectors_vocab)

    def _extend_subwords(self, words: list[str]) -> Subwords:
        old_subwords = self.wv.subwords
        if old_subwords and old_subwords.keys is None:  # hash buckets already cover every n-gram
            return old_subwords
        ngram_hashes, _, _ = build_ngram_table(words, self.min_n, self.max_n)
        if old_subwords and old_subwords.keys is not None:  # the words of some old n-grams may have been removed
            ngram_hashes = np.union1d(ngram_hashes, old_subwords.keys)
        if not len(ngram_hashes):
            raise WordkinError(f"No word is long enough for an n-gram of {self.min_n} characters. Lower min_n.")

        ngram_matrix = initialize_input_rows(len(ngram_hashes), self.vector_size, self._derive_seed())
        if old_subwords and old_subwords.keys is not None:
            ngram_matrix[np.searchsorted(ngram_hashes, old_subwords.keys)] = old_subwords.matrix
        return Subwords(self.min_n, self.max_n, ngram_matrix, ngram_hashes)

    def _get_matrices(self) -> Word2VecMatrices:
        for name in _LOCK_ATTRIBUTES:
            if np.any(getattr(self.wv, name, 1) != 1):
                raise make_unsupported_error(name, "locked rows in a FastText", "Use Word2Vec, or set all values to 1.")
        return Word2VecMatrices(self.wv.index_to_key, self.wv.vectors_vocab, self.syn1neg, self.wv.subwords)

    def _set_matrices(self, matrices: Word2VecMatrices) -> None:
        super()._set_matrices(matrices)
        assert matrices.subwords
        self.wv.vectors_vocab = matrices.word_inputs.copy()
        self.wv.subwords = dataclasses.replace(matrices.subwords, matrix=matrices.subwords.matrix.copy())
