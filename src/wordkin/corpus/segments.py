"""Recording of the origin of each segment while a corpus is encoded."""

from array import array
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from wordkin.corpus.encoded import SegmentTable
from wordkin.corpus.readers.blocks import PARAGRAPH_SEPARATOR, TextBlock, batch_into_blocks
from wordkin.corpus.readers.paths import FileSource, ResolvedSource
from wordkin.corpus.readers.reader import SourcePart, SourceReader
from wordkin.corpus.readers.records import Document, LineChunk
from wordkin.corpus.token_ids import BOUNDARY_ID, TokenIdBuffer
from wordkin.corpus.token_index import TokenIndex
from wordkin.corpus.tokenization.sentences import clean_markup, split_sentences
from wordkin.corpus.tokenization.splitter import to_single_line

# Pairs each document with its label. It may omit documents.
type Labeler = Callable[[Iterator[Document]], Iterable[tuple[Document, str]]]


class SegmentRecorder:
    """Builds the `SegmentTable` of one source.

    `iter_blocks` puts each segment on a line of its own and records its origin, `record_boundaries` records which
    segments have words, and `build_table` combines the two. The blocks must be encoded with `boundary="document"`,
    so that the tokenizer adds no boundaries of its own.

    Args:
        reader: Reads the source. Its `boundary` option determines how documents are split into segments.
        labeler: Labels the documents. By default a document's label is its file.
    """

    def __init__(self, reader: SourceReader, labeler: Labeler | None = None) -> None:
        self._reader = reader
        self._labeler = labeler
        self._files = TokenIndex[str]()
        self._labels = TokenIndex[str]()
        self._origins = array("q")  # three items per segment: record number, file index and label index
        self._has_words_blocks: list[np.ndarray] = []
        self._last_id = BOUNDARY_ID

    def iter_blocks(self, source: ResolvedSource) -> Iterator[TextBlock]:
        """Yield all of `source` as blocks that have one line, or one `SENTENCE_END` token, per segment."""
        yield from batch_into_blocks(self._iter_segments(source), "document")

    def record_boundaries(self, ids: np.ndarray) -> None:
        """Record which segments that end in the next encoded block have words. `ids` still has the empty ones."""
        ids_with_last = np.r_[self._last_id, ids]
        preceding_ids = ids_with_last[:-1][ids == BOUNDARY_ID]
        self._has_words_blocks.append(preceding_ids != BOUNDARY_ID)
        self._last_id = int(ids_with_last[-1])

    def build_table(self, ids: TokenIdBuffer) -> SegmentTable:
        """Return the table for the final `ids`. Joining phrases changes the offsets, so call this afterwards."""
        has_words = np.concatenate(self._has_words_blocks)
        origins = np.frombuffer(self._origins, np.int64).reshape(-1, 3)[has_words]
        return SegmentTable(
            offsets=_find_segment_offsets(ids),
            segment_numbers=np.flatnonzero(has_words),
            record_numbers=origins[:, 0],
            file_indices=origins[:, 1],
            file_names=self._files.tokens,
            label_indices=origins[:, 2],
            label_names=self._labels.tokens,
        )

    def _iter_segments(self, source: ResolvedSource) -> Iterator[SourcePart]:
        if self._labeler:
            for document, label in self._labeler(self._reader.iter_documents(source)):
                yield from self._split_document(document, label)
            return
        # Plain text already has one segment per line, so its chunks need no splitting unless into sentences.
        keeps_chunks = isinstance(source, FileSource) and self._reader.config.boundary != "sentence"
        parts = self._reader.iter_parts(source) if keeps_chunks else self._reader.iter_documents(source)
        for part in parts:
            if isinstance(part, Document):
                yield from self._split_document(part, part.file)
            elif part.file in self._files or not part.text.isspace():  # a blank file must not become a label
                self._record_lines(part)
                yield part

    def _split_document(self, document: Document, label: str) -> Iterator[Document]:
        origin = (document.number, self._files.add(document.file), self._labels.add(label))
        for segment in _split_into_segments(document.text, self._reader.config.boundary):
            self._origins.extend(origin)
            yield document if segment is document.text else document._replace(text=segment)

    def _record_lines(self, chunk: LineChunk) -> None:
        line_count = chunk.text.count("\n")
        origins = np.empty((line_count, 3), np.int64)
        origins[:, 0] = np.fromiter(self._reader.statistics.record_numbers, np.int64, line_count)
        origins[:, 1] = self._files.add(chunk.file)
        origins[:, 2] = self._labels.add(chunk.file)
        self._origins.frombytes(origins.tobytes())


def _split_into_segments(text: str | list[str], boundary: str) -> Iterable[str | list[str]]:
    if isinstance(text, str) and boundary == "sentence":
        return split_sentences(clean_markup(to_single_line(text)))
    if isinstance(text, str) and boundary == "paragraph":
        return PARAGRAPH_SEPARATOR.split(text)
    return [text]


def _find_segment_offsets(ids: TokenIdBuffer) -> np.ndarray:
    """Return 0, followed by the index after each `BOUNDARY_ID`."""
    offset_blocks = [np.zeros(1, np.int64)]
    block_start = 0
    for block in ids.iter_blocks():
        offset_blocks.append(block_start + np.flatnonzero(block == BOUNDARY_ID) + 1)
        block_start += len(block)
    return np.concatenate(offset_blocks)
