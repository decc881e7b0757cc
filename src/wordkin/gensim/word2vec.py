"""`Word2Vec`, with gensim's arguments, defaults and sequence of calls."""

import logging
import secrets
import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import Any, ClassVar, NoReturn, Self

import numpy as np
lazy from scipy.special import softmax

from wordkin.common.errors import WordkinError, warn
from wordkin.common.files import PathLike
from wordkin.embeddings.similarity import select_top_k_excluding
from wordkin.gensim.callbacks import CallbackAny2Vec
from wordkin.gensim.errors import InvalidLoadError, NotInitializedError, make_unsupported_error
from wordkin.gensim.keyedvectors import KeyedVectors
from wordkin.gensim.sentences import MAX_WORDS_IN_BATCH
from wordkin.gensim.sentences import LineSentence as LineSentence
from wordkin.gensim.sentences import PathLineSentences as PathLineSentences
from wordkin.gensim.sentences import Text8Corpus as Text8Corpus
from wordkin.gensim.serialization import PathOrFile, read_state, write_state
from wordkin.gensim.state import SavedState
from wordkin.gensim.vector_store import Key, find_previous_rows
from wordkin.gensim.vocabulary import TrimRule, WordCounts, compute_effective_min_count, select_words
lazy from wordkin.gensim.engine import initialize_input_rows, train_model, validate_settings
lazy from wordkin.gensim.scanning import ScanResult, Sentences, resolve_sentences, scan_sentences
lazy from wordkin.training.callbacks import EpochEnd, Word2VecMatrices

FAST_VERSION = 1  # programs assert that it is not negative, which in gensim means that the compiled code is in use

_BYTES_PER_KEY = 500  # gensim's estimate for the Python objects of a vocabulary entry
# `save` writes every other instance attribute as JSON, so their names are part of the file format.
_NON_JSON_ATTRIBUTES = ("wv", "syn1neg", "raw_vocab", "hashfxn", "load", "min_alpha_yet_reached", "_output_layout")


def _reject_load_on_instance(*_args: object, **_kwargs: object) -> NoReturn:
    raise InvalidLoadError("load returns a new model and does not modify this instance. Call it on the class.")


class Word2Vec:
    """Train CBOW or skip-gram vectors with negative sampling.

    With a corpus, the constructor builds the vocabulary and trains. Without one, call `build_vocab` and then
    `train`. Each `train` continues from the current weights. Results are reproducible with any number of workers.

    Args:
        sentences: An iterable of token lists. It is read once, so it may be a generator.
        corpus_file: Instead of `sentences`, a file in the format of `LineSentence`.
        vector_size: The dimension of the vectors.
        alpha: The initial learning rate.
        window: The maximum distance between a word and a context word.
        min_count: Words with fewer occurrences are dropped.
        max_vocab_size: After counting, keep at most this many of the most frequent words, and warn if any are dropped.
        sample: The threshold for subsampling frequent words: a frequency if below 1, and otherwise a count.
            0 disables subsampling.
        seed: The random seed. None gives a different result on each run.
        workers: The number of threads, or -1 for one per core. At most one per core is used.
        min_alpha: The final learning rate, which is reached linearly.
        sg: 1 for skip-gram, 0 for CBOW.
        hs: Must be 0. Hierarchical softmax is not supported.
        negative: The number of negative samples per example, at least 1.
        ns_exponent: Negative samples are drawn in proportion to their count raised to this power.
        cbow_mean: Must be 1 for CBOW, which always averages the context.
        hashfxn: Ignored.
        epochs: The number of passes over the corpus.
        null_word: Must be 0.
        trim_rule: Called with a word, its count and the minimum count. It returns `RULE_KEEP`, `RULE_DISCARD` or
            `RULE_DEFAULT`. It applies to this call only.
        sorted_vocab: Sort the initial vocabulary by descending count.
        batch_words: Ignored.
        compute_loss: Ignored. The loss is always computed.
        callbacks: `CallbackAny2Vec` instances, for this call only.
        comment: Any text, which is saved with the model.
        max_final_vocab: Raise the minimum count until at most this many words remain.
        shrink_windows: Draw each word's window radius uniformly from 1 to `window`, instead of always using `window`.

    Attributes:
        wv: The `KeyedVectors`, whose `vectors` are the input weights.
        syn1neg: The output weights. The attribute exists once the vocabulary is built.
        corpus_count: The number of sentences in the corpus that was last counted.
        corpus_total_words: The number of tokens in that corpus.
        effective_min_count: `min_count`, as raised by `max_final_vocab` and `max_vocab_size`.
        min_alpha_yet_reached: The learning rate at the end of the latest epoch.

    Raises:
        WordkinError: If an argument is out of range or unsupported, or the vocabulary is empty.
        TypeError: If both `sentences` and `corpus_file` are passed, or `sentences` is a path.
    """

    syn1neg: np.ndarray
    _has_subwords: ClassVar[bool] = False
    _fasttext_class: ClassVar[type[Word2Vec]]  # assigned in the package's __init__

    def __init__(
        self,
        sentences: Sentences | None = None,
        corpus_file: PathLike | None = None,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float = 1e-3,
        seed: int | None = 1,
        workers: int = 3,
        min_alpha: float = 0.0001,
        sg: int = 0,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        trim_rule: TrimRule | None = None,
        sorted_vocab: int = 1,
        batch_words: int = MAX_WORDS_IN_BATCH,
        compute_loss: bool = False,
        callbacks: Iterable[CallbackAny2Vec] = (),
        comment: str | None = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
    ) -> None:
        self.vector_size = int(vector_size)
        self.layer1_size = self.vector_size
        self.sg = int(sg)
        self.hs = int(hs)
        self.negative = int(negative)
        self.ns_exponent = ns_exponent
        self.window = int(window)
        self.shrink_windows = shrink_windows
        self.cbow_mean = cbow_mean
        self.alpha = alpha
        self.min_alpha = min_alpha
        self.epochs = epochs
        self.sample = sample
        self.min_count = min_count
        self.max_vocab_size = max_vocab_size
        self.max_final_vocab = max_final_vocab
        self.sorted_vocab = sorted_vocab
        self.null_word = null_word
        self.seed = seed
        self.workers = int(workers)
        self.hashfxn = hashfxn
        self.batch_words = batch_words
        self.compute_loss = compute_loss
        self.comment = comment
        validate_settings(self)

        self.wv = self._create_empty_vectors()
        self.raw_vocab: WordCounts = {}
        self.effective_min_count = min_count
        self.corpus_count = 0
        self.corpus_total_words = 0
        self.train_count = 0
        self.running_training_loss = 0.0
        self.total_train_time = 0.0
        self._last_alpha = alpha
        self.min_alpha_yet_reached = alpha
        self._output_layout: tuple[list[Key], np.ndarray] | None = None  # the keys of the rows of `syn1neg`, and it
        vars(self)["load"] = _reject_load_on_instance

        if sentences is not None or corpus_file is not None:
            scan = self._count_words(sentences, corpus_file)
            self.prepare_vocab(trim_rule=trim_rule)
            self._run_training(scan, list(callbacks))
        elif trim_rule or callbacks:
            warn("trim_rule and callbacks are ignored without a corpus. Pass them to build_vocab and train.")

    def _create_empty_vectors(self) -> KeyedVectors:
        return KeyedVectors(self.vector_size)

    def _create_empty_outputs(self) -> np.ndarray:
        return np.zeros((0, self.vector_size), np.float32)

    def _derive_seed(self) -> int:
        """Return a seed that follows from `seed`, and changes with every `train` call and vocabulary update."""
        base_seed = secrets.randbits(63) if self.seed is None else self.seed
        seed_sequence = np.random.SeedSequence([base_seed, self.train_count, len(self.wv.vectors)])
        return int(seed_sequence.generate_state(1)[0])

    def _count_words(self, corpus_iterable: Sentences | None, corpus_file: PathLike | None) -> ScanResult:
        scan = scan_sentences(resolve_sentences(corpus_iterable, corpus_file))
        self.raw_vocab = dict(zip(scan.tokens, scan.counts.tolist(), strict=True))
        self.corpus_count = scan.sentence_count
        self.corpus_total_words = scan.token_count
        return scan

    def scan_vocab(
        self, corpus_iterable: Sentences | None = None, corpus_file: PathLike | None = None, **_kwargs: object
    ) -> tuple[int, int]:
        """Count the tokens of a corpus into `raw_vocab`. This is the first half of `build_vocab`.

        Args:
            corpus_iterable: An iterable of token lists.
            corpus_file: Instead of `corpus_iterable`, a file in the format of `LineSentence`.
            **_kwargs: gensim's other options, which are ignored.

        Returns:
            The number of tokens and the number of sentences.

        Raises:
            TypeError: Unless exactly one of `corpus_iterable` and `corpus_file` is passed.
        """
        scan = self._count_words(corpus_iterable, corpus_file)
        return scan.token_count, scan.sentence_count

    def _update_effective_min_count(self) -> None:
        final_min_count = compute_effective_min_count(self.raw_vocab, self.min_count, self.max_final_vocab)
        self.effective_min_count = compute_effective_min_count(self.raw_vocab, final_min_count, self.max_vocab_size)
        if self.effective_min_count > final_min_count:
            warn(
                f"max_vocab_size={self.max_vocab_size} was applied after counting all words, and dropped those "
                f"with fewer than {self.effective_min_count:,} occurrences."
            )

    def prepare_vocab(
        self,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        min_count: int | None = None,
        sample: float | None = None,
    ) -> dict[str, int]:
        """Select the vocabulary from `raw_vocab` and initialize its weights. This is the second half of `build_vocab`.

        Args:
            update: Extend the existing vocabulary and keep its weights. By default the model is reset.
            keep_raw_vocab: Keep `raw_vocab` instead of clearing it.
            trim_rule: As in the constructor.
            min_count: A new value for the model's `min_count`.
            sample: A new value for the model's `sample`.

        Returns:
            The numbers of distinct words that were dropped ("drop_unique") and selected ("num_retained_words"), and
            the total count of the selected words ("retain_total").

        Raises:
            RuntimeError: If `update` is set but there is no vocabulary yet.
        """
        if update and not len(self.wv):
            raise NotInitializedError("There is no vocabulary to update. Call build_vocab without update=True first.")
        if min_count is not None:
            self.min_count = min_count
        if sample is not None:
            self.sample = sample
        self._update_effective_min_count()
        counts = self.raw_vocab
        selected_words = select_words(counts, self.effective_min_count, trim_rule)

        if not update:
            self._reset_weights()
        self._add_words([word for word in selected_words if word not in self.wv.key_to_index])
        self.wv.allocate_vecattrs(["count"], [int])
        self.wv.expandos["count"] += np.array([counts.get(word, 0) for word in self.wv.index_to_key], int)
        if self.sorted_vocab and not update:
            self.wv.sort_by_descending_frequency()
        self._extend_weights()

        if not keep_raw_vocab:
            self.raw_vocab = {}
        return {
            "drop_unique": len(counts) - len(selected_words),
            "retain_total": sum(counts[word] for word in selected_words),
            "num_retained_words": len(selected_words),
        }

    def _reset_weights(self) -> None:
        """Remove all words. `wv` is cleared in place, because the caller may hold a reference to it."""
        vars(self.wv).update(vars(self._create_empty_vectors()))
        self._set_outputs(self._create_empty_outputs())

    def _set_outputs(self, outputs: np.ndarray) -> None:
        self.syn1neg = outputs
        self._output_layout = (self.wv.index_to_key, outputs)

    def _align_outputs(self) -> np.ndarray:
        """Return the output rows in the order of `wv`, whose keys the caller may have sorted or removed."""
        outputs = getattr(self, "syn1neg", self._create_empty_outputs())
        if self._output_layout is None:
            return outputs
        previous_keys, previous_outputs = self._output_layout
        if outputs is not previous_outputs or previous_keys is self.wv.index_to_key:
            return outputs
        rows = find_previous_rows(self.wv.index_to_key, previous_keys)
        return np.pad(outputs, [(0, 1), (0, 0)]).take(rows, axis=0, mode="clip")  # an added key gets the row of zeros

    def _add_words(self, words: list[Hashable]) -> None:
        self.wv.add_vectors(words, initialize_input_rows(len(words), self.vector_size, self._derive_seed()))

    def _extend_weights(self) -> None:
        """Give every key an output row and a count. The caller may have added keys to `wv`, or replaced it."""
        outputs = self._align_outputs()
        if len(outputs) > len(self.wv) or self.wv.vector_size != self.vector_size:
            raise WordkinError(
                f"wv is {self.wv}, which does not match syn1neg of shape {outputs.shape}. Create a new model for it."
            )
        self._set_outputs(np.pad(outputs, [(0, len(self.wv) - len(outputs)), (0, 0)]))
        self.wv.allocate_vecattrs(["count"], [int])

    def build_vocab(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: PathLike | None = None,
        update: bool = False,
        progress_per: int = 10_000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        **kwargs: Any,
    ) -> None:
        """Count a corpus, select the vocabulary and initialize its weights.

        Args:
            corpus_iterable: An iterable of token lists.
            corpus_file: Instead of `corpus_iterable`, a file in the format of `LineSentence`.
            update: Extend the existing vocabulary and keep its weights. By default the model is reset.
            progress_per: Ignored.
            keep_raw_vocab: Keep the counts of all words in `raw_vocab`.
            trim_rule: As in the constructor.
            **kwargs: `min_count` and `sample`, which are passed to `prepare_vocab`.

        Raises:
            TypeError: Unless exactly one of `corpus_iterable` and `corpus_file` is passed.
            RuntimeError: If `update` is set but there is no vocabulary yet.
        """
        self._count_words(corpus_iterable, corpus_file)
        self.prepare_vocab(update, keep_raw_vocab, trim_rule, **kwargs)

    def build_vocab_from_freq(
        self,
        word_freq: WordCounts,
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
    ) -> None:
        """Select the vocabulary from existing counts, and initialize its weights.

        Args:
            word_freq: The number of occurrences of each word.
            keep_raw_vocab: Keep `word_freq` as `raw_vocab`.
            corpus_count: The number of sentences, which is stored as the model's `corpus_count`.
            trim_rule: As in the constructor.
            update: Extend the existing vocabulary and keep its weights. By default the model is reset.

        Raises:
            RuntimeError: If `update` is set but there is no vocabulary yet.
        """
        self.raw_vocab = word_freq
        self.corpus_count = corpus_count or 0
        self.prepare_vocab(update, keep_raw_vocab, trim_rule)

    def reset_from(self, other_model: Word2Vec) -> None:
        """Copy the vocabulary of another model, and initialize new weights for it.

        Args:
            other_model: The source of the keys, their attributes and `corpus_count`. Its weights are not copied.
        """
        words = list(other_model.wv.index_to_key)
        attributes = {name: values.copy() for name, values in other_model.wv.expandos.items()}
        self._reset_weights()
        self._add_words(words)
        self.wv.expandos = attributes
        self.corpus_count = other_model.corpus_count
        self._extend_weights()

    def train(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: PathLike | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool = False,
        callbacks: Iterable[CallbackAny2Vec] = (),
    ) -> tuple[int, int]:
        """Continue training on a corpus. Tokens that are not in the vocabulary are skipped.

        Args:
            corpus_iterable: An iterable of token lists. It is read once for all epochs, so it may be a generator.
            corpus_file: Instead of `corpus_iterable`, a file in the format of `LineSentence`.
            total_examples: As in gensim, this or `total_words` is required. The value is not used.
            total_words: See `total_examples`.
            epochs: The number of passes over the corpus. It is required, and replaces the model's `epochs`.
            start_alpha: A new value for the model's `alpha`.
            end_alpha: A new value for the model's `min_alpha`.
            word_count: Ignored.
            queue_factor: Ignored.
            report_delay: Ignored.
            compute_loss: Ignored. The loss is always computed.
            callbacks: `CallbackAny2Vec` instances, for this call only.

        Returns:
            The expected number of tokens that remain after subsampling, and the number of all tokens. Both are
            summed over the epochs.

        Raises:
            RuntimeError: If the vocabulary is empty.
            WordkinError: If a required argument is missing, a setting is invalid, or a callback changes the learning
                rate or the vectors between epochs.
            TypeError: Unless exactly one of `corpus_iterable` and `corpus_file` is passed.
        """
        self._check_vocabulary()
        if epochs is None or (total_examples is None and total_words is None):
            raise WordkinError("As in gensim, pass both total_examples=model.corpus_count and epochs=model.epochs.")
        self.alpha = start_alpha or self.alpha
        self.min_alpha = end_alpha or self.min_alpha
        self.epochs = epochs
        self.compute_loss = compute_loss
        if self.train_count and self.alpha > self._last_alpha:
            logging.getLogger("wordkin").warning("Effective 'alpha' higher than previous training cycles.")
        scan = scan_sentences(resolve_sentences(corpus_iterable, corpus_file))
        return self._run_training(scan, list(callbacks))

    def _check_vocabulary(self) -> None:
        if not self.wv.key_to_index:
            raise NotInitializedError(
                "The vocabulary is empty: you must first build it, from a corpus in which some words occur at least "
                f"min_count={self.min_count} times."
            )

    def _get_matrices(self) -> Word2VecMatrices:
        return Word2VecMatrices(list(map(str, self.wv.index_to_key)), self.wv.vectors, self.syn1neg, None)

    def _set_matrices(self, matrices: Word2VecMatrices) -> None:
        self.wv.vectors = matrices.inputs.copy()
        self._set_outputs(matrices.outputs.copy())

    def _run_training(self, scan: ScanResult, callbacks: Sequence[CallbackAny2Vec]) -> tuple[int, int]:
        self._check_vocabulary()
        self.running_training_loss = 0.0
        self.min_alpha_yet_reached = self.alpha
        for callback in callbacks:
            callback.on_train_begin(self)
        for callback in callbacks:
            callback.on_epoch_begin(self)
        self._extend_weights()
        self._last_alpha = self.alpha

        start_time = time.perf_counter()
        example_counts: list[int] = []  # a callback may reset the loss, so that does not show whether anything trained
        on_epoch = partial(self._handle_epoch_end, callbacks, example_counts)
        sampled_token_count = train_model(self, scan, self._get_matrices(), self._derive_seed(), on_epoch)
        if not any(example_counts):
            warn(
                "No vocabulary word had another within its window, so nothing was learned. "
                "If the corpus is a generator, it may be exhausted."
            )
        self.train_count += 1
        self.total_train_time += time.perf_counter() - start_time

        for callback in callbacks:
            callback.on_train_end(self)
        return sampled_token_count * self.epochs, scan.token_count * self.epochs

    def _handle_epoch_end(
        self, callbacks: Sequence[CallbackAny2Vec], example_counts: list[int], event: EpochEnd
    ) -> None:
        example_counts.append(event.examples)
        self.min_alpha_yet_reached = self.min_alpha + (self.alpha - self.min_alpha) * (1 - event.epoch / event.epochs)
        is_last_epoch = event.epoch == event.epochs
        if event.examples:
            self.running_training_loss += event.loss * event.examples
        if callbacks or is_last_epoch:
            self._set_matrices(event.matrices)
        learning_rates = (self.alpha, self.min_alpha)
        for callback in callbacks:
            callback.on_epoch_end(self)
        if is_last_epoch or not callbacks:
            return

        for callback in callbacks:
            callback.on_epoch_begin(self)
        # The trainer has its own copy of the weights and of the schedule, so it would silently ignore a change.
        if learning_rates != (self.alpha, self.min_alpha) or not np.array_equal(self.wv.vectors, event.matrices.inputs):
            raise make_unsupported_error(
                "A callback that changes alpha or the vectors",
                "modifying a run between epochs",
                "Call train once for each epoch, and make the change between the calls.",
            )

    def get_latest_training_loss(self) -> float:
        """Return the loss of the current or latest `train` call.

        Returns:
            The sum over all examples of the epochs that the call has completed.
        """
        return self.running_training_loss

    def predict_output_word(
        self, context_words_list: Iterable[Hashable], topn: int = 10
    ) -> list[tuple[Key, float]] | None:
        """Predict the center word of a context, by the softmax of the outputs times the mean input vector.

        Args:
            context_words_list: The surrounding words. Those that are not in the vocabulary are skipped.
            topn: The number of results.

        Returns:
            (word, probability) pairs in descending order. If no context word is in the vocabulary, it warns and
            returns None.

        Raises:
            RuntimeError: If the vocabulary has not been built.
        """
        if not hasattr(self, "syn1neg"):
            raise NotInitializedError("This model has no output weights (syn1neg) to predict with. Train it first.")
        context = [word for word in context_words_list if self.wv.has_index_for(word)]
        if not context:
            warn("No word of context_words_list is in the vocabulary.")
            return None
        probabilities = softmax(self._align_outputs() @ self.wv.get_mean_vector(context, pre_normalize=False))
        best_entries = select_top_k_excluding(probabilities, topn, ())
        return [(self.wv.index_to_key[row], probability) for row, probability in best_entries]

    def score(self, *_args: object, **_kwargs: object) -> NoReturn:
        """Raise an error: scoring sentences requires hierarchical softmax.

        Raises:
            WordkinError: Always.
        """
        raise make_unsupported_error("score", "hierarchical softmax", "predict_output_word gives word probabilities.")

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """Estimate the memory that the model takes between `train` calls. Training needs a second copy of the weights.

        Args:
            vocab_size: The number of words. The default is that of the current vocabulary.
            report: Further entries to include.

        Returns:
            The number of bytes of each part, and their "total".
        """
        word_count = vocab_size or len(self.wv)
        sizes = {**(report or {}), "vocab": word_count * _BYTES_PER_KEY}
        for name, row_count in self._count_matrix_rows(word_count).items():
            sizes[name] = row_count * self.vector_size * np.dtype(np.float32).itemsize
        return sizes | {"total": sum(sizes.values())}

    def _count_matrix_rows(self, word_count: int) -> dict[str, int]:
        return {"vectors": word_count, "syn1neg": word_count}

    def init_sims(self, replace: bool = False) -> None:
        """Support code that was written for gensim 3. Queries need no preparation.

        Args:
            replace: Scale every vector of `wv` to length 1. Otherwise nothing happens.
        """
        self.wv.init_sims(replace)

    def save(self, fname_or_handle: PathOrFile, *_pickle_arguments: Any, **_pickle_options: Any) -> None:
        """Write the whole model to one .wordkin file. `wordkin.load` and `KeyedVectors.load` open its vectors.

        Args:
            fname_or_handle: An open binary file, or a path, which is overwritten. A suffix such as .gz compresses it.
            **_pickle_options: gensim's options for pickling, which are ignored because the file has no pickle.

        Raises:
            WordkinError: If the vocabulary is empty, a key is not a string or an integer, an attribute cannot be
                written as JSON, or the file cannot be written.
        """
        state = self.wv._to_state()
        self._extend_weights()
        state.arrays["outputs"] = self.syn1neg.astype(np.float32, copy=False)
        state.metadata["model"] = {
            name: value for name, value in vars(self).items() if name not in _NON_JSON_ATTRIBUTES
        }
        write_state(state, fname_or_handle)

    @classmethod
    def load(cls, fname: PathOrFile, mmap: str | None = None) -> Self:
        """Read a model that the `save` of wordkin, or of gensim 3.8 or 4, wrote.

        Args:
            fname: The path, or an open binary file.
            mmap: A mode such as "r" memory-maps the vectors, which are then read-only in any mode.

        Returns:
            A model that can be trained further. It is a `FastText` if the file has subwords.

        Raises:
            WordkinError: If the file is missing or corrupt, or is a pickle that names an unsupported class.
            AttributeError: If the file has only vectors, `FastText.load` is given a model without subwords, or the
                method is called on an instance.
        """
        use_mmap = bool(mmap)
        state = read_state(fname, mmap=use_mmap)
        if state.documents is not None:
            raise InvalidLoadError(f"{fname} contains a Doc2Vec. Use Doc2Vec.load.")
        file_has_subwords = state.word_vectors.subwords is not None
        if "model" not in state.metadata or (cls._has_subwords and not file_has_subwords):
            raise InvalidLoadError(
                f"{fname} does not contain a complete {cls.__name__}. Use KeyedVectors.load to open its vectors."
            )
        model_class: Any = cls._fasttext_class if file_has_subwords and not cls._has_subwords else cls
        return model_class._from_state(state, use_mmap)

    @classmethod
    def _from_state(cls, state: SavedState, mmap: bool = False) -> Self:
        settings = state.metadata["model"]
        defaults = cls._fasttext_class() if cls._has_subwords else Word2Vec()  # a subclass may require arguments
        model = cls.__new__(cls)
        vars(model).update(vars(defaults), **settings)
        model._last_alpha = settings.get("_last_alpha", model.alpha)
        model.min_alpha_yet_reached = model.min_alpha if model.train_count else model.alpha
        model.wv = KeyedVectors._from_state(state, mmap)
        if "outputs" in state.arrays:  # a model with hierarchical softmax has none
            model._set_outputs(state.arrays["outputs"])
        return model

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vocab={len(self.wv)}, vector_size={self.vector_size}, alpha={self.alpha}>"
