"""Word vectors together with the record of their training run and the method's other weights."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from wordkin.common.errors import WordkinError
from wordkin.corpus.tokenization.tokenizer import Tokenizer
from wordkin.embeddings.formats.base import VectorFile
from wordkin.embeddings.subwords import Subwords
from wordkin.embeddings.token_vectors import TokenVectors
from wordkin.embeddings.word_vectors import WordVectors
from wordkin.training.base import Weights
from wordkin.training.registry import METHODS
from wordkin.training.run_record import RunRecord


def _parse_run_record(file: VectorFile) -> RunRecord | None:
    """Return the file's run record, or None if it holds only vectors."""
    if "settings" not in file.metadata:
        return None
    try:
        return RunRecord.from_json(file.metadata)
    except (KeyError, TypeError) as error:
        raise WordkinError(
            f"{file.name} uses a method or a setting that this version does not know ({error}). Upgrade wordkin."
        ) from error


class TrainedVectors(WordVectors):
    """The base class of the public `Model`.

    Args:
        words: The word of each row.
        vectors: A matrix with one row per word.
        counts: The number of occurrences of each word in the training text, if known.
        subwords: The n-gram vectors from which out-of-vocabulary words are composed, if any.
        tokenizer: The tokenizer of the training text, which is also applied to queries.
        run: The record of the training run. None for a file that holds only vectors.
        weights: What the method learned besides the vectors. None for a file that holds only vectors.
        estimates_oov: Whether to estimate the vectors of out-of-vocabulary words from their spelling.
        lemma_ids: The lemma group of each word, if the language has a dictionary.
        token_vectors: The model2vec model that training started from, if any.
        pretrained_counts: The occurrences of each word in the text of any other vectors that training started from.
        phrase_vectors: The frequent phrases of the training text, if the method learns them.
        compact: Whether the vectors come from a compact file, and so are quantized.
    """

    def __init__(
        self,
        words: Iterable[str],
        vectors: ArrayLike,
        counts: np.ndarray | None = None,
        subwords: Subwords | None = None,
        tokenizer: Tokenizer | None = None,
        run: RunRecord | None = None,
        weights: Weights | None = None,
        *,
        estimates_oov: bool = False,
        lemma_ids: np.ndarray | None = None,
        token_vectors: TokenVectors | None = None,
        pretrained_counts: np.ndarray | None = None,
        phrase_vectors: WordVectors | None = None,
        compact: bool = False,
    ) -> None:
        super().__init__(
            words,
            vectors,
            counts,
            subwords,
            tokenizer,
            estimates_oov=estimates_oov,
            lemma_ids=lemma_ids,
            token_vectors=token_vectors,
            pretrained_counts=pretrained_counts,
            phrase_vectors=phrase_vectors,
        )
        self.run = run
        self.weights = weights
        self.compact = compact

    def get_metadata(self) -> dict[str, Any]:
        """Return the JSON values that a model file stores: the run record, the tokenizer and any pretrained source."""
        if self.run is None:
            return super().get_metadata()
        run_json = self.run.to_json()
        if self.token_vectors:
            run_json["pretrained"] = self.token_vectors.describe_source()
        tokenizer_json = self.tokenizer.to_json()
        return {**run_json, **tokenizer_json, "reading": tokenizer_json["reading"] | run_json["reading"]}

    @classmethod
    def from_file(cls, file: VectorFile) -> Self:
        """Build a model from the contents of a file.

        Raises:
            WordkinError: If the file names a method or a setting that this version does not know.
        """
        run = _parse_run_record(file)
        weights = None
        if run is not None and file.weight_arrays:
            weights = METHODS[run.method].weights_type.from_arrays(file.weight_arrays)
        tokenizer = Tokenizer.from_json(file.metadata)
        return cls(
            file.words,
            file.vectors,
            file.counts,
            file.subwords,
            tokenizer,
            run,
            weights,
            estimates_oov=file.estimates_oov,
            lemma_ids=file.lemma_ids,
            token_vectors=file.token_vectors,
            pretrained_counts=file.pretrained_counts,
            phrase_vectors=file.phrase_vectors,
            compact=file.compact,
        )

    def get_weight_arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays that a model file stores besides the vectors, by name."""
        return self.weights.to_arrays() if self.weights else {}

    @property
    def settings(self) -> dict[str, Any]:
        """The settings for reading the corpus and for training, including the defaults that were applied."""
        metadata = self.get_metadata()
        return {**metadata.get("reading", {}), **metadata.get("settings", {})}

    @property
    def history(self) -> list[dict[str, float]]:
        """One dict per epoch, with `epoch`, `loss` and, for a neural model, `holdout_loss`, `top1` and `top5`."""
        return [metrics.to_dict() for metrics in self.run.history] if self.run else []
