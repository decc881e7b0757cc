"""Confidence intervals for statistics of word vectors, by retraining on random halves of the documents.

A half deviates from the whole corpus by as much as the corpus deviates from its population (the delete-d jackknife of
Shao and Wu 1989). The bootstrap would take twice as long, and training would treat its copies of a document as
repeated evidence.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import stdtrit

from wordkin.analysis.segmented_corpus import SegmentedCorpus
from wordkin.common.progress import show_progress, suppress_logging
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.encoded import EncodedCorpus


def estimate_margins(
    segmented_corpus: SegmentedCorpus,
    compute_scores: Callable[[EncodedCorpus], np.ndarray],
    resample_count: int,
    seed: int,
    concurrency: int,
) -> np.ndarray:
    """Return the half-width of the 95% interval of each score.

    Args:
        segmented_corpus: The whole corpus.
        compute_scores: Trains on one half and returns its scores.
        resample_count: The number of halves.
        seed: The seed for drawing them.
        concurrency: The number of halves that are processed at the same time.
    """
    cluster_ids = segmented_corpus.cluster_ids  # related documents are in a half together or not at all
    cluster_count = cluster_ids.max() + 1
    rng = np.random.default_rng(seed)
    masks = (rng.permutation(cluster_count)[cluster_ids] < cluster_count // 2 for _ in range(resample_count))

    def score_half(is_selected: np.ndarray) -> np.ndarray:
        return compute_scores(segmented_corpus.select_documents(is_selected))

    resampled_scores = []
    with (
        show_progress("Training on halves", resample_count) as update_progress,
        suppress_logging(),
        ThreadPool(concurrency) as pool,
    ):
        # Sequential runs may be long, so they stay on the calling thread, where Ctrl-C can interrupt them.
        results = pool.map_bounded(score_half, masks) if concurrency > 1 else map(score_half, masks)
        for scores in results:
            resampled_scores.append(scores)
            update_progress(len(resampled_scores))
    t_quantile = stdtrit(resample_count - 1, 0.975)
    return t_quantile * np.std(resampled_scores, axis=0, ddof=1)
