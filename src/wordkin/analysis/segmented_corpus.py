"""A view of an encoded corpus by document, so that whole documents can be permuted or resampled."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
lazy from scipy import sparse

from wordkin.analysis.column_values import ClusterRecorder
from wordkin.analysis.duplicates import Duplicates, find_duplicates
from wordkin.common.errors import WordkinError, format_option
from wordkin.common.options import Boundary, CorpusConfig
from wordkin.common.progress import log_info
from wordkin.corpus.encoded import EncodedCorpus, SegmentTable
from wordkin.corpus.loader import read_corpus
from wordkin.corpus.readers.blocks import BlockCallback
from wordkin.corpus.readers.paths import ResolvedSource
from wordkin.corpus.segments import Labeler
from wordkin.corpus.token_ids import BOUNDARY_ID, TokenIdBuffer, build_id_map

type DocumentUnit = Literal["document", "line", "paragraph", "file"]


@dataclass(frozen=True)
class SegmentedCorpus:
    """Groups the segments of a corpus into documents, which statistical tests treat as independent observations.

    Attributes:
        corpus: The vocabulary and the word ids.
        segments: The offset and the origin of each segment in `corpus.ids`.
        unit: What counts as one document. With "file" it is a file, and otherwise a record of the source.
        segment_clusters: For each segment, an id that those of related records share, or None if that is unknown.
    """

    corpus: EncodedCorpus
    segments: SegmentTable
    unit: DocumentUnit
    segment_clusters: np.ndarray | None = None

    @cached_property
    def ids(self) -> np.ndarray:
        """The word ids, with `BOUNDARY_ID` after each segment."""
        return self.corpus.ids.as_array()

    @cached_property
    def segment_ends(self) -> np.ndarray:
        """The index in `ids` of each segment's `BOUNDARY_ID`."""
        return self.segments.offsets[1:] - 1

    @property
    def segment_numbers(self) -> np.ndarray:
        """The index of each segment among all that were read, including those without words."""
        return self.segments.segment_numbers

    @property
    def label_indices(self) -> np.ndarray:
        """The index in `label_names` of each segment's label."""
        return self.segments.label_indices

    @property
    def label_names(self) -> list[str]:
        return self.segments.label_names

    @cached_property
    def document_indices(self) -> np.ndarray:
        """The document of each segment. The indices are consecutive and start at 0."""
        keys = self.segments.file_indices if self.unit == "file" else self.segments.record_numbers
        return np.unique_inverse(keys).inverse_indices

    @property
    def document_count(self) -> int:
        return int(self.document_indices[-1]) + 1

    @cached_property
    def document_lengths(self) -> np.ndarray:
        """The number of tokens in each document, as floats."""
        segment_lengths = np.diff(self.segments.offsets) - 1
        return np.bincount(self.document_indices, segment_lengths)

    @cached_property
    def cluster_ids(self) -> np.ndarray:
        """The cluster of each document, consecutive from 0. Without `segment_clusters`, each is its own cluster."""
        cluster_ids = np.arange(self.document_count)
        if self.segment_clusters is not None:
            cluster_ids[self.document_indices] = self.segment_clusters
        return np.unique_inverse(cluster_ids).inverse_indices

    @cached_property
    def duplicates(self) -> Duplicates:
        """The duplicate documents. Its `is_boilerplate` has no entries for the boundaries in `ids`."""
        indptr = np.r_[0, np.cumsum(self.document_lengths, dtype=np.int64)]
        return find_duplicates(self.ids[self.ids != BOUNDARY_ID], indptr)

    def count_words(self, documents: np.ndarray | slice = slice(None)) -> Any:
        """Return a sparse matrix of counts, `documents` by words."""
        is_word = self.ids >= 0
        segment_word_counts = np.add.reduceat(is_word, self.segments.offsets[:-1], dtype=np.int64)
        indptr = np.r_[0, np.cumsum(np.bincount(self.document_indices, segment_word_counts), dtype=np.int64)]
        shape = self.document_count, len(self.corpus.words)
        counts = sparse.csr_array((np.ones(indptr[-1]), self.ids[is_word], indptr), shape)[documents]
        counts.sum_duplicates()
        return counts

    def count_clusters_containing(self, word_id: int) -> int:
        segment_indices = np.searchsorted(self.segment_ends, np.flatnonzero(self.ids == word_id))
        return len(np.unique(self.cluster_ids[self.document_indices[segment_indices]]))

    def choose_document_unit(self, group_count: int, boundary: Boundary | None) -> SegmentedCorpus:
        """Return a view with files as documents if that is the better unit, and otherwise this view.

        The lines of one letter or speech are not independent observations. So if there are more plain-text files
        than groups, each file is one document.

        Args:
            group_count: The number of groups that are compared.
            boundary: The `boundary` option if the user passed it. "file" and "document" override the choice.
        """
        file_count = len(np.unique(self.segments.file_indices))
        has_many_files = self.unit == "line" and file_count > group_count
        if boundary == "file" or (has_many_files and boundary != "document"):
            log_info(f"Each of the {file_count:,} files counts as one document.")
            return replace(self, unit="file")
        return self

    def get_more_documents_hint(self) -> str:
        """Return the last sentence of an error message that reports too few documents."""
        if self.unit == "file":
            option = format_option("boundary", "document")
            return f"Each file counts as one document. If each line is a separate text, pass {option}."
        return "Use more text."

    def remove_repetitions(self, seed: int) -> tuple[SegmentedCorpus, np.ndarray]:
        """Keep one random document of each set of duplicates, without its boilerplate. The word ids do not change.

        Returns:
            The new corpus, and for each of its documents the index in this one.

        Raises:
            WordkinError: There is nothing but boilerplate.
        """
        is_representative = self.duplicates.select_representatives(np.random.default_rng(seed))
        is_retained = np.ones(len(self.ids), bool)
        is_retained[self.ids != BOUNDARY_ID] = ~self.duplicates.is_boilerplate
        lengths = np.add.reduceat(is_retained, self.segments.offsets[:-1], dtype=np.int64)  # with the boundary
        is_retained_segment = is_representative[self.document_indices] & (lengths > 1)
        if not is_retained_segment.any():
            raise WordkinError("The texts consist of passages that many of them repeat. Check the text column.")
        is_retained &= is_retained_segment.repeat(np.diff(self.segments.offsets))
        segments = np.flatnonzero(is_retained_segment)
        distinct_corpus = self._rebuild(self.ids[is_retained], segments, lengths[segments])
        return distinct_corpus, np.unique(self.document_indices[segments])

    def merge_documents(self, new_indices: np.ndarray) -> SegmentedCorpus:
        """Return the corpus in which document i is a part of document `new_indices[i]`, which has no gaps."""
        segment_documents = new_indices[self.document_indices]
        if np.array_equal(segment_documents, self.document_indices):
            return self
        segments = np.argsort(segment_documents, kind="stable")
        lengths = np.diff(self.segments.offsets)[segments]
        shifts = self.segments.offsets[segments] - (np.cumsum(lengths) - lengths)
        merged = self._rebuild(self.ids[shifts.repeat(lengths) + np.arange(len(self.ids))], segments, lengths)
        table = replace(merged.segments, record_numbers=segment_documents[segments])
        return SegmentedCorpus(merged.corpus, table, "document")

    def _rebuild(self, ids: np.ndarray, segments: np.ndarray, lengths: np.ndarray) -> SegmentedCorpus:
        """Return a corpus of `ids`, which hold `lengths` ids for each of the `segments` of this one."""
        table = replace(
            self.segments,
            offsets=np.r_[0, np.cumsum(lengths)],
            segment_numbers=self.segments.segment_numbers[segments],
            record_numbers=self.segments.record_numbers[segments],
            file_indices=self.segments.file_indices[segments],
            label_indices=self.segments.label_indices[segments],
        )
        id_buffer = TokenIdBuffer()
        id_buffer.append(ids)
        counts = np.bincount(ids[ids >= 0], minlength=len(self.corpus.words))
        summary = replace(self.corpus.summary, words=len(ids) - len(segments), documents=len(segments))
        corpus = replace(self.corpus, counts=counts, ids=id_buffer, summary=summary, segments=None)
        clusters = None if self.segment_clusters is None else self.segment_clusters[segments]
        return SegmentedCorpus(corpus, table, self.unit, clusters)

    def select_documents(self, is_selected: np.ndarray) -> EncodedCorpus:
        """Return the corpus of the documents in the mask `is_selected`, with the vocabulary words that occur in it.

        It keeps the summary of the whole corpus, so that training chooses the same default settings.
        """
        is_selected_id = np.repeat(is_selected[self.document_indices], np.diff(self.segments.offsets))
        selected_ids = self.ids[is_selected_id]
        counts = np.bincount(selected_ids[selected_ids >= 0], minlength=len(self.corpus.words))
        counts[self.corpus.counts < self.corpus.vocabulary_config.min_count] = 0  # frequent only through duplicates
        word_ids = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        ids = TokenIdBuffer()
        ids.append(build_id_map(word_ids, len(counts))[selected_ids])
        words = [self.corpus.words[word_id] for word_id in word_ids]
        return replace(self.corpus, words=words, counts=counts[word_ids], ids=ids, segments=None)


def read_segmented_corpus(
    source: ResolvedSource,
    config: CorpusConfig,
    threads: int | None,
    labeler: Labeler | None = None,
    on_block: BlockCallback | None = None,
    cluster_by: str | None = None,
) -> SegmentedCorpus:
    """Read `source` as `read_corpus` does with `keep_segments=True`, with each record as one document.

    Line i of the blocks that `on_block` receives is the segment whose item in `segment_numbers` is i. Records with the
    same value in the column `cluster_by` form a cluster.
    """
    cluster_recorder = None if cluster_by is None else ClusterRecorder(str(cluster_by), labeler)
    labeler = cluster_recorder or labeler
    corpus = read_corpus(source, config, threads=threads, on_block=on_block, keep_segments=True, labeler=labeler)
    assert corpus.segments is not None
    is_plain_text = bool(corpus.summary.files) and not corpus.summary.fields
    unit: DocumentUnit = "document"
    if is_plain_text:
        unit = "paragraph" if config.boundary == "paragraph" else "line"
    clusters = cluster_recorder.get_cluster_ids(corpus.segments.record_numbers) if cluster_recorder else None
    return SegmentedCorpus(corpus, corpus.segments, unit, clusters)
