"""The model behind the `classify` command and the scikit-learn estimator."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from wordkin.analysis.classification.calibration import fit_calibration
from wordkin.analysis.classification.features import FeatureExtractor, Features, encode_texts
from wordkin.analysis.classification.linear_models import LinearModel, fit_linear_models
from wordkin.analysis.classification.results import Evaluation
from wordkin.analysis.classification.validation import (
    assign_folds,
    compute_text_weights,
    evaluate_predictions,
    get_cluster_labels,
)
from wordkin.analysis.duplicates import find_duplicates
from wordkin.common import limits
from wordkin.common.errors import WordkinError, format_value
from wordkin.common.progress import show_progress
from wordkin.compute.blas import limit_blas_threads
from wordkin.corpus.tokenization.queries import Text
from wordkin.embeddings.bag_of_words import batch_by_text_size
from wordkin.embeddings.word_vectors import WordVectors

MIN_CLASS_SIZE = 5  # distinct texts, which is one for each fold
_MAX_CLASS_COUNT = 1000
_LISTED_CLASS_COUNT = 3  # in an error message
_MAX_WEIGHT_COUNT = 4_000_000  # for each kind of n-gram: the number of features times the number of classes
_BYTES_PER_TOKEN = 300  # the measured peak, for a token's n-grams and their copies in a fold and in liblinear
_BYTES_PER_SCORE = 40  # for each text and class


@dataclass(frozen=True)
class TextClassifier:
    """A linear model whose scores are calibrated logits."""

    extractor: FeatureExtractor
    linear_model: LinearModel
    log_priors: np.ndarray  # the logits of a text with no known feature

    def iter_probabilities(self, texts: Iterable[Text]) -> Iterator[np.ndarray]:
        """Yield a matrix of texts by classes for each batch of `texts`."""
        for batch in batch_by_text_size(texts, lambda text: text):
            with limit_blas_threads():
                features = self.extractor.transform(batch)
                logits = self.linear_model.compute_scores(features)
            logits[(features.ngrams.sum(axis=1) == 0) & ~features.vectors.any(axis=1)] = self.log_priors
            yield softmax(logits.astype(np.float64), axis=1)


class FitResult(NamedTuple):
    classifier: TextClassifier
    evaluation: Evaluation
    probabilities: np.ndarray  # out of fold, texts by classes


def _check_label_counts(labels: np.ndarray, class_names: Sequence[str], text_noun: str) -> None:
    """Raise `WordkinError` unless there are two classes to learn. The error calls the texts `text_noun`."""
    if len(class_names) > _MAX_CLASS_COUNT:
        raise WordkinError(
            f"There are {len(class_names):,} different labels, and the limit is {_MAX_CLASS_COUNT:,}. "
            "Use a column of categories, and not of ids or measurements."
        )
    counts = np.bincount(labels, minlength=len(class_names))
    if np.count_nonzero(counts >= MIN_CLASS_SIZE) >= 2:
        return
    largest_classes = np.argsort(-counts, kind="stable")[:_LISTED_CLASS_COUNT]
    sizes = ", ".join(f"{format_value(class_names[index])} has {counts[index]:,}" for index in largest_classes)
    raise WordkinError(
        f"There are too few labels: at least two classes need {MIN_CLASS_SIZE} {text_noun} each, "
        f"but {sizes or 'no text has a label'}. Label more texts."
    )


def _score_held_out_texts(
    models: list[LinearModel], features: Features, known_classes: np.ndarray, class_count: int
) -> np.ndarray:
    """Return an array of models by texts by classes. A class that the models never saw gets a text's lowest score."""
    known_scores = np.stack([model.compute_scores(features) for model in models])
    scores = known_scores.min(axis=2, keepdims=True).repeat(class_count, axis=2)
    scores[:, :, known_classes] = known_scores
    return scores


def fit_classifier(
    texts: Sequence[Text],
    labels: np.ndarray,
    class_names: Sequence[str],
    train_vectors: Callable[[], WordVectors],
    seed: int,
) -> FitResult:
    """Cross-validate the linear models, calibrate their combination, and fit them to all texts.

    Args:
        texts: The labeled texts.
        labels: An index into `class_names` for each text.
        class_names: The classes, each of which must occur.
        train_vectors: Returns the word vectors. It is not called if there are obviously too few labels.
        seed: Determines the folds.

    Raises:
        WordkinError: There are too few labels or too many classes, or the texts do not fit in memory.
    """
    _check_label_counts(labels, class_names, "texts")
    model = train_vectors()
    encoded_texts = encode_texts(model, texts)
    cluster_ids = find_duplicates(encoded_texts.token_ids, encoded_texts.indptr).cluster_ids
    _check_label_counts(get_cluster_labels(labels, cluster_ids), class_names, "distinct texts")
    class_count = len(class_names)
    required_size = _BYTES_PER_TOKEN * len(encoded_texts.token_ids) + _BYTES_PER_SCORE * len(texts) * class_count
    limits.check_memory(required_size, f"Learning from {len(texts):,} labeled texts", "Use a sample of the labels.")

    folds = assign_folds(labels, cluster_ids, seed)
    fold_count = int(folds.max()) + 1
    # The SVM is three times as slow with vectors, and gains only from those that bring knowledge of their own.
    svm_uses_vectors = model.token_vectors is not None
    extractor = FeatureExtractor(model)
    with limit_blas_threads(), show_progress("Learning the labels", fold_count + 1) as update_progress:
        features = extractor.fit_transform(texts, encoded_texts, _MAX_WEIGHT_COUNT // class_count)
        final_models = fit_linear_models(features, labels, svm_uses_vectors, seed)
        scores = np.empty((len(final_models), len(texts), class_count), np.float32)
        for fold in range(fold_count):
            update_progress(fold + 1)
            is_held_out = folds == fold
            training_labels = labels[~is_held_out]
            models = fit_linear_models(features.select_rows(~is_held_out), training_labels, svm_uses_vectors, seed)
            held_out_features = features.select_rows(is_held_out)
            known_classes = np.unique(training_labels)
            scores[:, is_held_out] = _score_held_out_texts(models, held_out_features, known_classes, class_count)
        calibration = fit_calibration(scores, labels, compute_text_weights(cluster_ids), seed)
        probabilities = softmax(calibration.compute_logits(scores), axis=1)

    classifier = TextClassifier(extractor, LinearModel.from_sum(final_models, *calibration), calibration.offsets)
    evaluation = evaluate_predictions(probabilities.argmax(axis=1), labels, class_names, cluster_ids, fold_count)
    return FitResult(classifier, evaluation, probabilities)
