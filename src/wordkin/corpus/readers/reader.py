"""Reading of any source as a stream of documents or of blocks."""

import itertools
from collections.abc import Hashable, Iterable, Iterator
from typing import cast

from wordkin.common.options import CorpusConfig
from wordkin.compute.process_group import SINGLE_PROCESS, ProcessGroup
from wordkin.corpus.readers.blocks import TextBlock, batch_into_blocks
from wordkin.corpus.readers.documents import iter_table_documents
from wordkin.corpus.readers.events import check_event_options, group_events, make_no_columns_error
from wordkin.corpus.readers.iterables import IN_MEMORY_LOCATION, iter_item_documents
from wordkin.corpus.readers.paths import FileSource, ResolvedSource, SourceFile
from wordkin.corpus.readers.records import Document, LineChunk, Table
from wordkin.corpus.readers.sequences import IntegerBlock, IntegerSource, iter_integer_blocks
from wordkin.corpus.readers.sharding import assign_files
from wordkin.corpus.readers.statistics import ReadStatistics
from wordkin.corpus.tokenization.splitter import SENTENCE_END
lazy from wordkin.corpus.readers.contents import ContentReader

# Plain text stays in chunks of many lines, because splitting it into documents would dominate the time to read it.
type SourcePart = Document | LineChunk


class SourceReader:
    """Reads one source, once. Each `iter_` method logs what it skipped when it is exhausted.

    Attributes:
        config: The options for reading.
        process_group: The ranks among which `iter_blocks` shards the source.
        statistics: The counts of what has been read and skipped.
    """

    def __init__(self, config: CorpusConfig, process_group: ProcessGroup = SINGLE_PROCESS) -> None:
        check_event_options(config)
        self.config = config
        self.process_group = process_group
        self.statistics = ReadStatistics(config)

    def iter_documents(self, source: ResolvedSource) -> Iterator[Document]:
        """Yield each document of the whole source, with its number, its file and all the cells of its record."""
        yield from self._iter_documents(source, all_columns=True)
        self.statistics.log_summary()

    def iter_record_texts(self, source: ResolvedSource) -> Iterator[str | list[str]]:
        """Yield exactly one text for each record or line: "" if it has none, or its text columns joined."""
        text_count = 0
        documents = self._iter_documents(source, all_columns=False)
        for record_number, group in itertools.groupby(documents, lambda document: document.number):
            yield from itertools.repeat("", record_number - text_count)
            yield _join_texts([document.text for document in group])
            text_count = record_number + 1
        yield from itertools.repeat("", next(self.statistics.record_numbers) - text_count)
        self.statistics.empty_count = 0  # none was skipped
        self.statistics.log_summary()

    def _iter_documents(self, source: ResolvedSource, *, all_columns: bool) -> Iterator[Document]:
        line_fragments: list[str] = []  # the start of a line that spans chunks
        for part in self._iter_source_parts(source, all_columns=all_columns):
            if isinstance(part, Document):
                yield part
                continue
            *lines, remainder = part.text.split("\n")
            for line in lines:
                text = "".join([*line_fragments, line])
                line_fragments.clear()
                record_number = next(self.statistics.record_numbers)
                if text and not text.isspace():
                    yield Document(text, part.file, record_number, {})
            line_fragments.append(remainder)

    def iter_parts(self, source: ResolvedSource) -> Iterator[SourcePart]:
        """Yield the whole source, with plain text in chunks. This is faster than `iter_documents`.

        The lines of the chunks get no record numbers, and a document may lack the cells that are not its text.
        """
        yield from self._iter_source_parts(source, all_columns=False)
        self.statistics.log_summary()

    def iter_blocks(self, source: ResolvedSource) -> Iterator[TextBlock | IntegerBlock]:
        """Yield the blocks of this rank's shard of the source."""
        if isinstance(source, IntegerSource):
            if self.config.group_by or self.config.order_by:
                raise make_no_columns_error(IN_MEMORY_LOCATION.name)
            yield from self._select_local_blocks(iter_integer_blocks(source, self.statistics))
        else:
            yield from self._iter_text_blocks(source)
        self.statistics.log_summary()

    def _iter_source_parts(self, source: ResolvedSource, *, all_columns: bool) -> Iterator[SourcePart]:
        parts: Iterator[SourcePart]
        if isinstance(source, FileSource):
            parts = self._iter_file_parts(source.files, SINGLE_PROCESS, all_columns=all_columns)
        else:
            parts = iter_item_documents(source, self.statistics)
        return group_events(parts, self.config) if self.config.group_by else parts

    def _iter_file_parts(
        self, files: Iterable[SourceFile], process_group: ProcessGroup, *, all_columns: bool
    ) -> Iterator[SourcePart]:
        """Yield the parts of `files`, which all ranks of `process_group` open."""
        contents = ContentReader(self.statistics, process_group).iter_contents(files)
        for table_key, group in itertools.groupby(contents, _get_table_key):
            if table_key is None:
                yield from cast(Iterator[LineChunk], group)
            else:
                yield from iter_table_documents(cast(Iterator[Table], group), self.statistics, all_columns)

    def _iter_text_blocks(self, source: ResolvedSource) -> Iterator[TextBlock]:
        parts: Iterable[SourcePart]
        if isinstance(source, FileSource) and not self.config.group_by:  # a sequence's events may be in any file
            files, are_files_shared = assign_files(source.files, self.process_group)
            sharing_group = self.process_group if are_files_shared else SINGLE_PROCESS
            parts = self._iter_file_parts(files, sharing_group, all_columns=False)
        else:
            sharing_group = self.process_group
            parts = self._iter_source_parts(source, all_columns=False)
        if sharing_group.size == 1:
            return batch_into_blocks(parts, self.config.boundary)
        return self._shard_blocks(parts)

    def _shard_blocks(self, parts: Iterable[SourcePart]) -> Iterator[TextBlock]:
        """Yield all blocks of the parts that are already sharded, and this rank's blocks of the others."""
        for is_sharded, group in itertools.groupby(parts, _is_sharded):
            blocks = batch_into_blocks(group, self.config.boundary)
            if is_sharded:
                yield from blocks
                continue
            for block in self._select_local_blocks(blocks):
                yield block
                # The block's last document may continue on another rank, so it is terminated here.
                yield TextBlock(block.source, [SENTENCE_END])

    def _select_local_blocks[Block](self, blocks: Iterable[Block]) -> Iterator[Block]:
        """Assign `blocks`, which every rank reads, round-robin to the ranks, and return this rank's."""
        return itertools.islice(blocks, self.process_group.rank, None, self.process_group.size)


def _join_texts(texts: list[str | list[str]]) -> str | list[str]:
    if len(texts) == 1:
        return texts[0]
    if all(isinstance(text, list) for text in texts):
        return [token for text in texts for token in text]
    return "\n".join(text if isinstance(text, str) else " ".join(text) for text in texts)


def _get_table_key(content: Table | LineChunk) -> Hashable:
    """Return the key that groups consecutive tables whose text column is chosen together, or None for plain text."""
    return (content.schema_key, content.is_optional) if isinstance(content, Table) else None


def _is_sharded(part: SourcePart) -> bool:
    return isinstance(part, LineChunk) and part.is_sharded
