"""`stability`: how far several models of one corpus agree."""

from collections.abc import Sequence

from wordkin.common.options import DEFAULT_COMPARISON_LIMIT
from wordkin.model import Embeddings
lazy from wordkin.analysis.evaluation.comparison import compute_stability


def stability(models: Sequence[Embeddings], topn: int = 10, limit: int = DEFAULT_COMPARISON_LIMIT) -> dict[str, float]:
    """Measure how much the neighbors of each word depend on the training run.

    Args:
        models: Two or more models of one corpus, usually trained with different seeds.
        topn: The number of neighbors to compare.
        limit: Use only this many of the most frequent words that all models have.

    Returns:
        For each word, the fraction of its neighbors that two models share, averaged over all pairs of models.

    Raises:
        WordkinError: There are fewer than two models, or they share too few words.
    """
    return compute_stability(models, topn, limit)
