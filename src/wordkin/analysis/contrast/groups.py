"""The division of a corpus into groups of documents, and the limits on their number and size."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from wordkin.analysis.contrast.labeling import Bins, ColumnLabeler, label_files_by_directory
from wordkin.analysis.segmented_corpus import SegmentedCorpus, read_segmented_corpus
from wordkin.common.errors import WordkinError, format_option, format_value, warn
from wordkin.common.options import AnalysisOptions, CorpusConfig
from wordkin.common.validation import apply_overrides
from wordkin.corpus.readers.blocks import BlockCallback
from wordkin.corpus.readers.cells import parse_number_candidates
from wordkin.corpus.readers.paths import ResolvedSource, Source, get_source_paths
from wordkin.corpus.tokenization.redaction import redact_labels

NO_GROUP = -1
MIN_GROUP_SIZE = 10  # documents. Two groups of ten have 92,378 distinct splits, and two groups of five only 126
_MAX_GROUP_COUNT = 30  # the running time grows with the number of groups, and a figure cannot show more
_MAX_LISTED_GROUPS = 4  # in one message


@dataclass(frozen=True)
class Groups:
    names: list[str]
    document_labels: np.ndarray  # for each document, an index into `names`, or `NO_GROUP`
    excluded: list[str] = field(default_factory=list)  # the names of the groups that are too small

    def select(self, names: list[str]) -> Groups:
        """Return only the groups in `names`, which are in the same order as here."""
        is_selected = np.array([name in names for name in self.names])
        new_labels = np.where(is_selected, np.cumsum(is_selected) - 1, NO_GROUP)
        excluded = [*self.excluded, *itertools.compress(self.names, ~is_selected)]
        return Groups(names, np.r_[new_labels, NO_GROUP][self.document_labels], excluded)


class GroupedCorpus(NamedTuple):
    segmented_corpus: SegmentedCorpus
    groups: Groups
    unlabeled_count: int  # texts that were skipped because they have no value in the column


def read_grouped_corpus(
    source: ResolvedSource,
    unresolved_source: Source,
    by: str | None,
    bins: Bins | None,
    cluster_by: str | None,
    user_options: AnalysisOptions,
    on_block: BlockCallback | None,
) -> GroupedCorpus:
    """Read a corpus, and assign its documents to groups. Groups that are too small are excluded with a warning.

    Args:
        source: The corpus, with its directories expanded to files.
        unresolved_source: The corpus as the user passed it.
        by: The column that defines the groups, or None to group by directory or file.
        bins: The ranges that divide that column, if any.
        cluster_by: The column whose equal values mark related records, if any.
        user_options: The options for reading.
        on_block: Called with each block of text that is read.
    """
    if by is None and bins:
        raise WordkinError(f"{format_option('cuts')} divides a column. Name it with {format_option('by')}.")
    if by is None and not get_source_paths(source):
        raise _make_no_groups_error()
    labeler = None if by is None else ColumnLabeler(str(by), bins)
    config = apply_overrides(CorpusConfig(), user_options)
    segmented_corpus = read_segmented_corpus(source, config, user_options.get("threads"), labeler, on_block, cluster_by)

    group_name_by_label = segmented_corpus.label_names
    if by is None:  # the labels are file names
        if len(segmented_corpus.label_names) < 2:
            raise _make_no_groups_error()
        group_name_by_label = label_files_by_directory(segmented_corpus.label_names, unresolved_source)
    distinct_names = set(group_name_by_label)
    segmented_corpus = segmented_corpus.choose_document_unit(len(distinct_names), user_options.get("boundary"))

    names = bins.names if bins else sorted(distinct_names, key=_get_natural_sort_key)
    groups = Groups(
        names if bins else redact_labels(names), _label_documents(segmented_corpus, group_name_by_label, names)
    )
    if by is None or segmented_corpus.unit == "file":
        hint = segmented_corpus.get_more_documents_hint()
    else:
        hint = f"Use more text, or make larger groups with {format_option('cuts')} or another {format_option('by')}."
    groups = enforce_group_limits(groups, "documents", hint)
    return GroupedCorpus(segmented_corpus, groups, labeler.unlabeled_count if labeler else 0)


def _make_no_groups_error() -> WordkinError:
    return WordkinError(
        f"Name the column of groups with {format_option('by')}, or pass a directory or a file for each group."
    )


def _get_natural_sort_key(name: str) -> tuple[Decimal, str, str]:
    """Order numbers by value, and other names alphabetically after them."""
    number = min(parse_number_candidates(name), default=Decimal("Infinity"))
    return number, name.casefold(), name


def _label_documents(
    segmented_corpus: SegmentedCorpus, group_name_by_label: Sequence[str], names: Sequence[str]
) -> np.ndarray:
    """Return, for each document, the index of its group in `names`."""
    index_by_name = {name: index for index, name in enumerate(names)}
    group_by_label = np.array([index_by_name[name] for name in group_name_by_label])
    segment_groups = group_by_label[segmented_corpus.label_indices]
    document_groups = np.zeros(segmented_corpus.document_count, np.int64)
    document_groups[segmented_corpus.document_indices] = segment_groups
    if (document_groups[segmented_corpus.document_indices] != segment_groups).any():
        raise WordkinError(
            f"A file contains several groups, so it cannot be one document. Omit {format_option('boundary')}."
        )
    return document_groups


def enforce_group_limits(groups: Groups, noun: str, hint: str) -> Groups:
    """Return `groups` without those that are too small.

    `noun` is what the groups consist of, and `hint` ends the error message if fewer than two remain.
    """
    sizes = np.bincount(groups.document_labels[groups.document_labels != NO_GROUP], minlength=len(groups.names))
    is_large = sizes >= MIN_GROUP_SIZE
    large_count = is_large.sum()
    if large_count < 2:
        largest_first = np.argsort(-sizes, kind="stable")
        raise WordkinError(
            f"A contrast needs two groups of at least {MIN_GROUP_SIZE} {noun} each, "
            f"and {_format_group_sizes(groups.names, sizes, largest_first)}. {hint}"
        )
    if large_count > _MAX_GROUP_COUNT:
        raise WordkinError(
            f"There are {large_count:,} groups, and the limit is {_MAX_GROUP_COUNT}. "
            f"Merge them with {format_option('cuts')}, or select some with {format_option('where')}."
        )
    if not is_large.all():
        small_groups = _format_group_sizes(groups.names, sizes, np.flatnonzero(~is_large))
        warn(f"A group needs {MIN_GROUP_SIZE} {noun}, so these are excluded: {small_groups}.")
    return groups.select(list(itertools.compress(groups.names, is_large)))


def _format_group_sizes(names: Sequence[str], sizes: np.ndarray, indices: np.ndarray) -> str:
    if len(names) == 1:
        return f"the only group, {format_value(names[0])}, has {sizes[0]:,}"
    clauses = [f"{format_value(names[index])} has {sizes[index]:,}" for index in indices[:_MAX_LISTED_GROUPS]]
    if len(indices) > _MAX_LISTED_GROUPS:
        clauses.append(f"and {len(indices) - _MAX_LISTED_GROUPS:,} more have too few")
    return ", ".join(clauses)
