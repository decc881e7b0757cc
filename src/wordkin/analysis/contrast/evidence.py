"""The independent pieces of evidence in a corpus, which are what a contrast permutes and counts in its tests."""

from typing import NamedTuple

import numpy as np

from wordkin.analysis.contrast.groups import MIN_GROUP_SIZE, Groups, enforce_group_limits
from wordkin.analysis.contrast.runs import has_related_runs, number_runs
from wordkin.analysis.segmented_corpus import SegmentedCorpus
from wordkin.common.errors import format_option

# Kish's effective number of runs in a group. Runs of random length have about half of their actual number.
_MIN_EFFECTIVE_RUN_COUNT = MIN_GROUP_SIZE / 2


class Evidence(NamedTuple):
    """A corpus without duplicates and boilerplate, in which related documents are merged.

    Attributes:
        segmented_corpus: Each of its documents is one observation.
        groups: The group of each observation.
        original_groups: The same groups, for the documents of the original corpus.
        original_clusters: For each original document, an id that it shares with those of its group that are not
            independent of it.
        description: The plural noun phrase for the observations.
        is_independent: False if the observations are known to be related, so that no error rate can be claimed.
    """

    segmented_corpus: SegmentedCorpus
    groups: Groups
    original_groups: Groups
    original_clusters: np.ndarray
    description: str
    is_independent: bool


def collect_evidence(segmented_corpus: SegmentedCorpus, groups: Groups, cluster_by: str | None, seed: int) -> Evidence:
    """Keep one document of each set of duplicates, and merge those of one cluster or of one run of related documents.

    Raises:
        WordkinError: Fewer than two groups have enough observations.
    """
    distinct_corpus, documents = segmented_corpus.remove_repetitions(seed)
    labels = groups.document_labels[documents]
    cluster_ids = distinct_corpus.cluster_ids
    noun = f"{segmented_corpus.unit}s"
    description = noun
    is_independent = True
    if cluster_by is not None:
        description = f"sets of {noun} with the same {cluster_by}"
    elif has_related_runs(distinct_corpus, labels):
        run_ids = number_runs(labels)
        is_independent = _has_enough_runs(run_ids, labels, len(groups.names))
        if is_independent:
            cluster_ids = run_ids
            description = f"runs of consecutive {noun}"

    # A cluster that spans groups is one observation in each. What its parts share only makes the groups more alike.
    observation_ids = _number_pairs(cluster_ids, labels)
    observation_labels = np.zeros(observation_ids.max() + 1, np.int64)
    observation_labels[observation_ids] = labels
    hint = "Duplicates count once." if cluster_by is None else f"Pass a finer column as {format_option('cluster_by')}."
    observation_groups = enforce_group_limits(
        Groups(groups.names, observation_labels, groups.excluded), f"distinct {description}", hint
    )

    duplicate_ids = segmented_corpus.duplicates.cluster_ids
    cluster_by_duplicate_id = -1 - np.arange(len(duplicate_ids))  # for the texts that are all boilerplate
    cluster_by_duplicate_id[duplicate_ids[documents]] = cluster_ids
    return Evidence(
        segmented_corpus=distinct_corpus.merge_documents(observation_ids),
        groups=observation_groups,
        original_groups=groups.select(observation_groups.names),
        original_clusters=_number_pairs(cluster_by_duplicate_id[duplicate_ids], groups.document_labels),
        description=description,
        is_independent=is_independent,
    )


def _number_pairs(cluster_ids: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return consecutive ids for the distinct combinations of a cluster and a label, which may be `NO_GROUP`."""
    return np.unique_inverse(cluster_ids.astype(np.int64) * (labels.max() + 2) + labels).inverse_indices


def _has_enough_runs(run_ids: np.ndarray, labels: np.ndarray, group_count: int) -> bool:
    """Return whether each group has enough runs to permute. A few long runs among short ones count as few."""
    for group in range(group_count):
        run_lengths = np.bincount(run_ids[labels == group])
        effective_count = int(run_lengths.sum()) ** 2 / max(int(run_lengths @ run_lengths), 1)
        if np.count_nonzero(run_lengths) < MIN_GROUP_SIZE or effective_count < _MIN_EFFECTIVE_RUN_COUNT:
            return False
    return True
