"""The folds of cross-validation, and the evaluation of its predictions. Duplicates are one piece of evidence."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import binomtest

from wordkin.analysis.classification.results import ClassMetrics, Evaluation

_SMALL_DATA_FOLD_COUNT = 5
_LARGE_DATA_FOLD_COUNT = 3  # half the time; with many texts, the smaller training sets cost little accuracy
_MIN_LARGE_DATA_SIZE = 5000  # distinct texts
# In standard errors. It is stricter than the usual 2, because the calibration is fitted to the same predictions.
_MIN_SIGNIFICANT_GAIN = 3.0


def get_cluster_labels(labels: np.ndarray, cluster_ids: np.ndarray) -> np.ndarray:
    """Return the label of the first text of each cluster of duplicates."""
    return labels[np.unique(cluster_ids, return_index=True)[1]]


def assign_folds(labels: np.ndarray, cluster_ids: np.ndarray, seed: int) -> np.ndarray:
    """Return the fold of each text. The clusters of each class are spread evenly, and none is divided.

    scikit-learn's `StratifiedGroupKFold` loops over the clusters in Python, which takes longer than fitting the models.
    """
    cluster_labels = get_cluster_labels(labels, cluster_ids)
    cluster_count = len(cluster_labels)
    fold_count = _LARGE_DATA_FOLD_COUNT if cluster_count >= _MIN_LARGE_DATA_SIZE else _SMALL_DATA_FOLD_COUNT
    order = np.lexsort([np.random.default_rng(seed).random(cluster_count), cluster_labels])
    return np.argsort(order)[cluster_ids] % fold_count


def compute_text_weights(cluster_ids: np.ndarray) -> np.ndarray:
    """Return weights that sum to 1 in each cluster, so that an answer that many records repeat does not dominate."""
    return 1 / np.bincount(cluster_ids)[cluster_ids]


def evaluate_predictions(
    predictions: np.ndarray, labels: np.ndarray, class_names: Sequence[str], cluster_ids: np.ndarray, fold_count: int
) -> Evaluation:
    """Compare out-of-fold `predictions` with `labels`. Both are indices into `class_names`."""
    weights = compute_text_weights(cluster_ids)
    is_correct = predictions == labels
    label_counts = np.bincount(labels)
    label_weights = np.bincount(labels, weights)
    prediction_weights = np.bincount(predictions, weights, len(class_names))
    correct_weights = np.bincount(labels, weights * is_correct)
    classes = []
    for index in np.argsort(-label_counts, kind="stable").tolist():
        precision = float(correct_weights[index] / prediction_weights[index]) if prediction_weights[index] else None
        recall = float(correct_weights[index] / label_weights[index])
        classes.append(ClassMetrics(class_names[index], int(label_counts[index]), precision, recall))

    accuracy = float(correct_weights.sum() / label_weights.sum())
    cluster_count = int(cluster_ids.max()) + 1
    interval = binomtest(round(accuracy * cluster_count), cluster_count).proportion_ci(method="wilson")
    baseline_label = int(label_weights.argmax())
    gains = np.bincount(cluster_ids, weights * is_correct - weights * (labels == baseline_label))
    return Evaluation(
        accuracy=accuracy,
        low=float(interval.low),
        high=float(interval.high),
        baseline=float(label_weights.max() / label_weights.sum()),
        baseline_label=class_names[baseline_label],
        beats_baseline=bool(gains.sum() > _MIN_SIGNIFICANT_GAIN * np.linalg.norm(gains)),  # McNemar's test
        folds=fold_count,
        duplicates=len(labels) - cluster_count,
        classes=classes,
    )
