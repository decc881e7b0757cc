"""Three of scikit-learn's linear models, whose errors differ enough that their combination beats each of them."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from wordkin.analysis.classification.features import Features

# These were tuned by cross-validation on the training sets of benchmarks/classification.py.
_SVM_C = 0.5
_SVM_VECTOR_SCALE = 0.6
_NAIVE_BAYES_SMOOTHING = 0.03
_MIN_SHRINKAGE = 0.1  # of the covariance of the vectors
_HALF_SHRINKAGE_TEXT_COUNT = 400  # few texts cannot estimate a covariance
_SVM_TOLERANCE = 1.0  # a tighter one takes longer and is no more accurate
_MAX_ONE_VS_REST_CLASSES = 8  # with more, Crammer and Singer's joint problem is solved faster
_RANDOM_STATE_COUNT = 2**32


@dataclass(frozen=True)
class LinearModel:
    """An affine map from features to a score for each class. Each array has a column for each class."""

    ngram_weights: np.ndarray
    vector_weights: np.ndarray
    intercepts: np.ndarray

    @classmethod
    def from_sum(cls, models: list[LinearModel], weights: np.ndarray, offsets: np.ndarray) -> Self:
        """Return the model whose scores are the weighted sum of those of `models`, plus `offsets`."""
        terms = list(zip(models, weights.astype(np.float32), strict=True))
        return cls(
            np.sum([weight * model.ngram_weights for model, weight in terms], axis=0),
            np.sum([weight * model.vector_weights for model, weight in terms], axis=0),
            np.sum([weight * model.intercepts for model, weight in terms], axis=0) + offsets,
        )

    def compute_scores(self, features: Features) -> np.ndarray:
        return features.ngrams @ self.ngram_weights + features.vectors @ self.vector_weights + self.intercepts


def _build_linear_model(
    ngram_weights: np.ndarray, vector_weights: np.ndarray, intercepts: np.ndarray, class_count: int
) -> LinearModel:
    """Convert scikit-learn's arrays, which have a row for each class, or a single one for the second of two classes."""
    weights = np.hstack([ngram_weights, vector_weights, intercepts[:, None]], dtype=np.float32)
    if len(weights) < class_count:
        weights = np.vstack([-weights, weights]) / np.float32(2)
    weights = np.ascontiguousarray(weights.T)
    ngram_count = ngram_weights.shape[1]
    return LinearModel(weights[:ngram_count], weights[ngram_count:-1], weights[-1])


def _fit_svm(features: Features, labels: np.ndarray, class_count: int, uses_vectors: bool, seed: int) -> LinearModel:
    ngrams, vectors = features
    inputs: Any = ngrams
    if uses_vectors:
        inputs = sparse.hstack([ngrams, sparse.csr_array(_SVM_VECTOR_SCALE * vectors)], format="csr")
    strategy = "ovr" if class_count <= _MAX_ONE_VS_REST_CLASSES else "crammer_singer"
    random_state = seed % _RANDOM_STATE_COUNT
    svm = LinearSVC(C=_SVM_C, tol=_SVM_TOLERANCE, dual=True, multi_class=strategy, random_state=random_state)
    svm.fit(inputs, labels)
    ngram_weights, vector_weights = np.hsplit(svm.coef_, [ngrams.shape[1]])
    if not uses_vectors:
        vector_weights = np.zeros((len(ngram_weights), vectors.shape[1]))
    return _build_linear_model(ngram_weights, _SVM_VECTOR_SCALE * vector_weights, svm.intercept_, class_count)


def _fit_naive_bayes(features: Features, labels: np.ndarray, class_count: int) -> LinearModel:
    log_probabilities = MultinomialNB(alpha=_NAIVE_BAYES_SMOOTHING).fit(features.ngrams, labels).feature_log_prob_
    log_probabilities -= log_probabilities.mean(axis=0)
    log_probabilities[:, features.ngrams.sum(axis=0) == 0] = 0  # an unseen n-gram would favor the smallest class
    vector_weights = np.zeros((class_count, features.vectors.shape[1]))
    return _build_linear_model(log_probabilities, vector_weights, np.zeros(class_count), class_count)


def _fit_discriminant(features: Features, labels: np.ndarray, class_count: int) -> LinearModel:
    shrinkage = max(_MIN_SHRINKAGE, _HALF_SHRINKAGE_TEXT_COUNT / (_HALF_SHRINKAGE_TEXT_COUNT + len(labels)))
    discriminant = LinearDiscriminantAnalysis("lsqr", shrinkage).fit(features.vectors, labels)
    ngram_weights = np.zeros((len(discriminant.coef_), features.ngrams.shape[1]), np.float32)
    return _build_linear_model(ngram_weights, discriminant.coef_, discriminant.intercept_, class_count)


def fit_linear_models(features: Features, labels: np.ndarray, svm_uses_vectors: bool, seed: int) -> list[LinearModel]:
    """Fit an SVM and naive Bayes to the n-grams, and a linear discriminant to the vectors.

    The models have a column for each of `np.unique(labels)`. Do not call this from several threads at once: liblinear
    has one global random generator, so the result would vary.
    """
    class_count = len(np.unique(labels))
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about classes with few texts
        return [
            _fit_svm(features, labels, class_count, svm_uses_vectors, seed),
            _fit_naive_bayes(features, labels, class_count),
            _fit_discriminant(features, labels, class_count),
        ]
