"""The records that describe an encoded corpus."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from wordkin.corpus.token_ids import TokenIdBuffer
from wordkin.corpus.tokenization.tokenizer import Tokenizer


@dataclass(frozen=True, kw_only=True)
class CorpusSummary:
    """What a model records about its corpus. The field names are keys in model files.

    Models of format version 1 have no `files`, `sources` or `sha256`.

    Attributes:
        words: The number of tokens, before phrases are joined and rare words are dropped.
        documents: The number of non-empty segments.
        unit: What `documents` counts.
        fields: The columns that text was read from.
        where: The conditions that selected records.
        without_text: The number of records that were skipped because they have no text.
        broken: The number of malformed records and words that were skipped.
        files: The number of files.
        sources: The names of the first files, without their directories, which could identify a person or a client.
        sha256: The hash of the vocabulary and the word ids, which are the only inputs of training.
    """

    words: int
    documents: int
    unit: Literal["document", "sentence"]
    fields: tuple[str, ...]
    where: tuple[str, ...]
    without_text: int
    broken: int
    files: int | None = None
    sources: tuple[str, ...] = ()
    sha256: str | None = None


@dataclass(frozen=True, kw_only=True)
class VocabularyConfig:
    """The settings that selected the vocabulary. The field names are keys in model files."""

    min_count: int
    max_vocab: int | None
    phrases: bool


@dataclass(frozen=True, kw_only=True)
class SegmentTable:
    """The position and the origin of each segment of an id sequence. Segments without words are not in it.

    Attributes:
        offsets: Segment i is `ids[offsets[i] : offsets[i + 1]]`, whose last id is `BOUNDARY_ID`. This array has one
            more item than the others.
        segment_numbers: The index among all segments that were read, including those without words.
        record_numbers: The index of the record, item or line in the whole source, including skipped ones.
        file_indices: Indices into `file_names`.
        file_names: The files, in the order in which they were read.
        label_indices: Indices into `label_names`.
        label_names: The labels, in order of first occurrence. Without a labeler they are the file names.
    """

    offsets: np.ndarray
    segment_numbers: np.ndarray
    record_numbers: np.ndarray
    file_indices: np.ndarray
    file_names: list[str]
    label_indices: np.ndarray
    label_names: list[str]


@dataclass(frozen=True)
class EncodedText:
    """A text as a sequence of indices into `words`, with the count of each word."""

    words: list[str]
    counts: np.ndarray
    ids: TokenIdBuffer

    @property
    def token_count(self) -> int:
        """The number of occurrences of all `words`."""
        return int(self.counts.sum())


@dataclass(frozen=True)
class EncodedCorpus(EncodedText):
    """An encoded text whose `words` are the vocabulary, in order of descending frequency.

    In distributed training, `ids` is this rank's shard, and the other fields describe the whole corpus.
    `segments` is set only if `read_corpus` was called with `keep_segments=True`.
    """

    tokenizer: Tokenizer
    vocabulary_config: VocabularyConfig
    summary: CorpusSummary
    segments: SegmentTable | None = None
