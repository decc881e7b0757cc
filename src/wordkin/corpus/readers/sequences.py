"""Reading in-memory sequences of integer ids, such as random walks or baskets, as arrays instead of strings."""

import itertools
from array import array
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wordkin.common.validation import is_missing
from wordkin.corpus.readers.blocks import BLOCK_SIZE, CHARACTERS_PER_TOKEN, TextBlock, batch_into_blocks
from wordkin.corpus.readers.cells import is_list
from wordkin.corpus.readers.iterables import IN_MEMORY_LOCATION, is_blank, iter_items, iter_sequence_documents
from wordkin.corpus.readers.paths import FileSource, ResolvedSource
from wordkin.corpus.readers.statistics import ReadStatistics
from wordkin.corpus.tokenization.identifiers import PADDING_ID, get_exact_integer_limit, is_number
from wordkin.corpus.tokenization.splitter import SENTENCE_END

SEQUENCE_END = PADDING_ID  # a block contains no padding, so this value is free to terminate each sequence
_IDS_PER_BLOCK = BLOCK_SIZE // CHARACTERS_PER_TOKEN


@dataclass(frozen=True)
class IntegerSource:
    """A source whose first token is a number. Each item is a sequence, or a 2-D array with one sequence per row."""

    items: Iterable[Any]

    def __iter__(self) -> Iterator[Any]:
        for item in self.items:
            if _is_matrix(item):
                yield from item
            else:
                yield item


@dataclass(frozen=True)
class IntegerBlock:
    """Complete sequences in one int64 array, each followed by `SEQUENCE_END`."""

    source: str
    content: np.ndarray

    def to_text_block(self) -> TextBlock:
        tokens = [SENTENCE_END if value == SEQUENCE_END else str(value) for value in self.content.tolist()]
        return TextBlock(self.source, tokens)


class _SequenceBatch(NamedTuple):
    position: int  # one-based, of the first sequence
    sequences: Iterable[Any]
    matrix: np.ndarray | None  # the same sequences as int64 rows, or None if they need conversion one id at a time


def _is_matrix(value: Any) -> bool:
    """Return whether `value` is a 2-D array or tensor, but not a data frame."""
    return getattr(value, "ndim", None) == 2 and hasattr(value, "__array__") and not hasattr(value, "columns")


def _get_first_token(item: Any) -> Any:
    """Return the first token that is not missing, or None. A text, a record or a scalar counts as a string token."""
    if not is_list(item):
        return None if is_blank(item) else ""
    tokens = np.asarray(item).flat if hasattr(item, "__array__") else item
    return next(itertools.filterfalse(is_missing, tokens), None)


def detect_integer_source(source: ResolvedSource) -> tuple[ResolvedSource, bool]:
    """Check whether the first token of an in-memory source is a number.

    Returns:
        A replacement for `source`, which may have been partly consumed, and the result of the check. If the result is
        true, the replacement is an `IntegerSource`.
    """
    if isinstance(source, IntegerSource | FileSource):
        return source, isinstance(source, IntegerSource)
    remaining = iter([source]) if _is_matrix(source) else iter_items(source)
    consumed = []
    first_token = None
    for item in remaining:
        consumed.append(list(item) if isinstance(item, Iterator) else item)
        first_token = _get_first_token(consumed[-1])
        if first_token is not None:
            break
    items = itertools.chain(consumed, remaining)
    if is_number(first_token):
        return IntegerSource(items), True
    return items, False


def _cast_to_int64(values: np.ndarray) -> np.ndarray | None:
    """Cast to int64 with `PADDING_ID` for NaN and masked values, or return None if the cast would not be exact."""
    numbers = np.asarray(values)
    is_padding = np.ma.getmask(values)
    if numbers.dtype.kind == "f":
        is_padding = is_padding | np.isnan(numbers)
        is_exact = (numbers == np.floor(numbers)) & (np.abs(numbers) < get_exact_integer_limit(numbers.dtype))
        if not (is_exact | is_padding).all():
            return None
        numbers = np.where(is_padding, 0, numbers)
    elif numbers.dtype.kind not in "iu" or numbers.max(initial=0) > np.iinfo(np.int64).max:
        return None
    return np.where(is_padding, PADDING_ID, numbers.astype(np.int64))


def _convert_to_matrix(item: Any) -> np.ndarray | None:
    """Return one or more sequences as the rows of an int64 matrix, or None if there is no vectorized conversion."""
    if hasattr(item, "__array__"):
        values = np.asanyarray(item)
        return _cast_to_int64(np.atleast_2d(values)) if values.ndim in (1, 2) else None
    if isinstance(item, list | tuple | range):
        with suppress(TypeError, OverflowError):
            return np.frombuffer(array("q", item), np.int64)[np.newaxis]
    return None


def _iter_batches(items: Iterable[Any]) -> Iterator[_SequenceBatch]:
    """Yield each sequence as a batch of one, and each 2-D array in slices, so that it is never copied entirely."""
    position = 1
    for item in items:
        if not _is_matrix(item):
            yield _SequenceBatch(position, [item], _convert_to_matrix(item))
            position += 1
            continue
        matrix = item if isinstance(item, np.ma.MaskedArray) else np.asarray(item)
        rows_per_batch = max(1, _IDS_PER_BLOCK // max(1, matrix.shape[1]))
        for start in range(0, len(matrix), rows_per_batch):
            rows = matrix[start : start + rows_per_batch]
            yield _SequenceBatch(position + start, rows, _convert_to_matrix(rows))
        position += len(matrix)


def _build_block(matrices: list[np.ndarray]) -> IntegerBlock:
    """Concatenate all rows, without their padding and with `SEQUENCE_END` after each."""
    values = np.concatenate(matrices, axis=None)
    row_counts, row_lengths = zip(*(matrix.shape for matrix in matrices), strict=True)
    row_end_offsets = np.cumsum(np.repeat(row_lengths, row_counts))
    terminated_values = np.insert(values, row_end_offsets, SEQUENCE_END)
    keep_mask = np.insert(values != PADDING_ID, row_end_offsets, True)
    return IntegerBlock(IN_MEMORY_LOCATION.name, terminated_values[keep_mask])


def _batch_matrices_into_blocks(matrices: Iterable[np.ndarray]) -> Iterator[IntegerBlock]:
    pending = []
    pending_size = 0
    for matrix in matrices:
        pending.append(matrix)
        pending_size += matrix.size + len(matrix)
        if pending_size >= _IDS_PER_BLOCK:
            yield _build_block(pending)
            pending = []
            pending_size = 0
    if pending:
        yield _build_block(pending)


def iter_integer_blocks(source: IntegerSource, statistics: ReadStatistics) -> Iterator[TextBlock | IntegerBlock]:
    """Yield integer blocks. A sequence that does not fit int64 is validated per id, and goes into a text block."""
    statistics.check_no_where(IN_MEMORY_LOCATION.name)
    for is_vectorized, batches in itertools.groupby(
        _iter_batches(source.items), lambda batch: batch.matrix is not None
    ):
        if is_vectorized:
            yield from _batch_matrices_into_blocks(batch.matrix for batch in batches if batch.matrix is not None)
        else:
            numbered_items = itertools.chain.from_iterable(
                enumerate(batch.sequences, batch.position) for batch in batches
            )
            yield from batch_into_blocks(iter_sequence_documents(numbered_items, statistics), "document")
