"""The word weights, mean and whitening matrix for embedding texts. They depend on the model and not on the texts."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wordkin.compute.blas import limit_blas_threads
from wordkin.embeddings.similarity import normalize_rows, select_top_k
lazy from wordkin.embeddings.whitening import compute_whitening_matrix
lazy from wordkin.embeddings.word_vectors import WordVectors

# These three were tuned on the development set of the STS Benchmark. The weight is the smooth inverse frequency (SIF)
# of Arora et al. (2017), with an exponent below 1 so that the frequent topic words of a corpus still contribute.
_SIF_SMOOTHING = 2e-4  # the relative frequency above which a word's weight falls
_SIF_POWER = 0.7
_WHITENING_POWER = 0.5

_HALF_WEIGHT_COUNT = 5  # a word with this many occurrences has half its weight, because its vector is still noisy
_MAX_SAMPLE_WORD_COUNT = 20_000  # the statistics use the most frequent words, which make up nearly all of any text
OOV_WEIGHT = 0.5  # the weight of an out-of-vocabulary word


@dataclass(frozen=True)
class TextWeighting:
    weights: np.ndarray  # for each word
    mean: np.ndarray  # the expected weighted unit vector of a token
    whitening: np.ndarray  # a matrix that scales down the directions in which texts vary most

    @classmethod
    def from_model(cls, model: WordVectors) -> Self:
        """Return the weighting of a model's pretrained tokens, or else compute one from its counts."""
        if model.token_vectors:  # they were trained for plain sums, which centering makes worse
            weights = model.token_vectors.compute_weights(model.words)
            return cls(weights, np.zeros(model.dim, np.float32), np.eye(model.dim))
        total_counts = model.total_counts
        counts = model.counts if model.pretrained_counts is None else total_counts
        return cls.from_vectors(model.vectors, total_counts / total_counts.sum(), counts)

    @classmethod
    @limit_blas_threads()
    def from_vectors(cls, vectors: np.ndarray, frequencies: np.ndarray, counts: np.ndarray | None) -> Self:
        """Compute the weighting of a model.

        Args:
            vectors: A row for each word.
            frequencies: The relative frequency of each word, measured or estimated.
            counts: The occurrences of each word in the training corpus, if they are available.
        """
        weights = (_SIF_SMOOTHING / (_SIF_SMOOTHING + frequencies)) ** _SIF_POWER
        if counts is not None:
            # A count of 0 marks a pretrained vector, which keeps its full weight.
            weights *= np.where(counts, counts / (counts + _HALF_WEIGHT_COUNT), 1)

        rows = select_top_k(frequencies, _MAX_SAMPLE_WORD_COUNT)
        samples = normalize_rows(vectors[rows])
        sample_weights = frequencies[rows] * weights[rows] * samples.any(axis=1)
        sample_weights = (sample_weights / max(sample_weights.sum(), 1e-30)).astype(np.float32)
        mean = sample_weights @ samples
        samples -= mean
        samples *= np.sqrt(sample_weights)[:, None]
        covariance = (samples.T @ samples).astype(np.float64)

        # Directions of less than average variance are mostly noise, so they are not scaled up.
        whitening = compute_whitening_matrix(
            covariance, power=_WHITENING_POWER, variance_floor=1, relative_to="mean", kind="zca"
        )
        return cls(weights.astype(np.float32), mean, whitening)
