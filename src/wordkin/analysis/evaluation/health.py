"""Measure whether vectors have collapsed onto one direction, and how much text they were trained on."""

from typing import Any

import numpy as np

from wordkin.embeddings.similarity import normalize_rows
from wordkin.embeddings.word_vectors import WordVectors

_MAX_HEALTHY_MEDIAN_COSINE = 0.8
_SAMPLE_SIZE = 1000  # words, evenly spaced over the vocabulary


def _compute_median_cosine(vectors: np.ndarray) -> float | None:
    """Return the median cosine between all pairs of sampled rows, or None if there is only one row."""
    rows = np.unique(np.linspace(0, len(vectors) - 1, _SAMPLE_SIZE).astype(int))
    unit_vectors = normalize_rows(vectors[rows])
    cosines = (unit_vectors @ unit_vectors.T)[np.triu_indices(len(rows), 1)]
    return float(np.median(cosines)) if len(cosines) else None


def compute_health_metrics(model: WordVectors) -> dict[str, Any]:
    """Return the "health" section of `Embeddings.info`. Metrics of counts are omitted if the model has none."""
    median_cosine = _compute_median_cosine(model.vectors)
    is_collapsed = median_cosine is not None and median_cosine > _MAX_HEALTHY_MEDIAN_COSINE
    metrics: dict[str, Any] = {"median_cosine": median_cosine, "collapsed": is_collapsed}
    if model.counts is not None:
        metrics["occurrences"] = int(model.counts.sum())
        metrics["median_count"] = float(np.median(model.counts))
        metrics["words_seen_100_times"] = int((model.counts >= 100).sum())
    return metrics
