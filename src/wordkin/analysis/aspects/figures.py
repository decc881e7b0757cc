"""The figures of each aspect that need a column: its effect on ratings, its trend, and the comparison of groups."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wordkin.analysis.aspects.columns import Categories, ColumnValues, divide_into_periods
from wordkin.analysis.aspects.inference import (
    FALSE_DISCOVERY_RATE,
    Association,
    estimate_share,
    run_group_test,
    run_rating_test,
    run_trend_test,
)
from wordkin.analysis.aspects.mentions import Mentions
from wordkin.analysis.aspects.results import Aspect, GroupShare
from wordkin.analysis.contrast.inference import compute_q_values


def _estimate_group_shares(is_marked: np.ndarray, categories: Categories, cluster_ids: np.ndarray) -> list[GroupShare]:
    masks = (categories.labels == label for label in range(len(categories.names)))
    return [
        GroupShare(name, int(mask.sum()), *estimate_share(is_marked[mask], cluster_ids[mask]))
        for name, mask in zip(categories.names, masks, strict=True)
    ]


def _compute_rating_difference(is_marked: np.ndarray, ratings: np.ndarray) -> float | None:
    is_rated = ~np.isnan(ratings)
    marked, others = ratings[is_rated & is_marked], ratings[is_rated & ~is_marked]
    return float(marked.mean() - others.mean()) if len(marked) and len(others) else None


def _select_findings(associations: Sequence[Association], test_kind_count: int) -> np.ndarray:
    """Return which tests of one kind are significant. The kinds divide the false discovery rate among them.

    If they were pooled, true effects on ratings would lower the bar for trends.
    """
    q_values = compute_q_values(np.array([association.p_value for association in associations]))
    return q_values <= FALSE_DISCOVERY_RATE / test_kind_count


def add_column_figures(
    aspects: list[Aspect],
    mentions: Sequence[Mentions],
    values: ColumnValues,
    cluster_ids: np.ndarray,
    is_representative: np.ndarray,
) -> list[Aspect]:
    """Return `aspects` with the figures for each column in `values`.

    Args:
        aspects: The aspects.
        mentions: The mentions of each aspect.
        values: The columns.
        cluster_ids: For each review, an id that it shares with its duplicates.
        is_representative: One review of each cluster. Estimates count all reviews, and tests only these.
    """
    aspects = list(aspects)
    kind_count = sum(column is not None for column in values)
    marks = [aspect_mentions.mark_complaints() for aspect_mentions in mentions]
    distinct_marks = [is_marked[is_representative] for is_marked in marks]
    if values.ratings is not None:
        tests = [run_rating_test(is_marked, values.ratings[is_representative]) for is_marked in distinct_marks]
        for index, is_finding in enumerate(_select_findings(tests, kind_count)):
            difference = _compute_rating_difference(marks[index], values.ratings)
            differs = bool(is_finding and difference and difference * tests[index].direction > 0)
            aspects[index] = replace(aspects[index], rating=difference, rating_differs=differs)
    if values.days is not None:
        periods = divide_into_periods(values.days)
        days = values.days[is_representative]
        tests = [
            run_trend_test(is_marked, days, aspect_mentions.count_other_tokens()[is_representative])
            for is_marked, aspect_mentions in zip(distinct_marks, mentions, strict=True)
        ]
        for index, is_finding in enumerate(_select_findings(tests, kind_count)):
            shares = _estimate_group_shares(marks[index], periods, cluster_ids)
            aspects[index] = replace(aspects[index], periods=shares, trend="none")
            if is_finding:
                aspects[index] = replace(aspects[index], trend="rising" if tests[index].direction > 0 else "falling")
    if values.groups is not None:
        tests = [run_group_test(is_marked, values.groups.labels[is_representative]) for is_marked in distinct_marks]
        for index, is_finding in enumerate(_select_findings(tests, kind_count)):
            shares = _estimate_group_shares(marks[index], values.groups, cluster_ids)
            aspects[index] = replace(aspects[index], groups=shares, groups_differ=bool(is_finding))
    return aspects
