"""Extract batches of contexts and targets from the token ids, with no Python loop over examples."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wordkin.corpus.token_ids import BOUNDARY_ID, OOV_ID, TokenIdBuffer

_SHUFFLE_BUFFER_SIZE = 1 << 21  # in examples
# The corpus is divided into spans of consecutive positions, each of which is trained on or held out as a whole.
_TARGET_SPAN_COUNT = 400
_MAX_SPAN_LENGTH = 1024


class Batch(NamedTuple):
    contexts: np.ndarray  # network ids, of shape (batch size, 2 * window)
    targets: np.ndarray  # word ids, of shape (batch size,)


def convert_to_network_ids(contexts: np.ndarray, vocab_size: int) -> np.ndarray:
    """Map contexts of corpus ids to the ids of `NeuralCBOW`. Everything beyond a boundary becomes padding."""
    window = contexts.shape[1] // 2
    is_padding = contexts == BOUNDARY_ID
    left_outward = is_padding[:, window - 1 :: -1]
    right_outward = is_padding[:, window:]
    for side in (left_outward, right_outward):
        np.logical_or.accumulate(side, axis=1, out=side)

    network_ids = np.where(contexts == OOV_ID, vocab_size, contexts)
    return np.where(is_padding, vocab_size + 1, network_ids).astype(np.int64)


class SpanDataset:
    """One example for each in-vocabulary token in some spans of a corpus."""

    def __init__(
        self, ids: np.ndarray, span_starts: np.ndarray, span_length: int, window: int, vocab_size: int
    ) -> None:
        self._ids = ids
        self._span_starts = span_starts
        self._span_length = span_length
        self._vocab_size = vocab_size
        self._context_offsets = np.r_[-window:0, 1 : window + 1]
        self.example_count = sum(map(len, self._iter_target_positions(span_starts)))

    def _iter_target_positions(self, span_starts: np.ndarray) -> Iterator[np.ndarray]:
        """Yield the positions of the examples in the spans, one shuffle buffer at a time."""
        spans_per_buffer = _SHUFFLE_BUFFER_SIZE // self._span_length
        for first_span in range(0, len(span_starts), spans_per_buffer):
            starts = span_starts[first_span : first_span + spans_per_buffer]
            positions = (starts[:, None] + np.arange(self._span_length)).ravel()
            positions = positions[positions < len(self._ids)]
            yield positions[self._ids[positions] >= 0]

    def _extract_batch(self, positions: np.ndarray) -> Batch:
        # The last id of the corpus is a boundary, and both limits of the clipping index it.
        context_positions = np.clip(positions[:, None] + self._context_offsets, -1, len(self._ids) - 1)
        contexts = convert_to_network_ids(self._ids[context_positions], self._vocab_size)
        return Batch(contexts, self._ids[positions].astype(np.int64))

    def iter_batches(self, batch_size: int, rng: np.random.Generator, skip_count: int = 0) -> Iterator[Batch]:
        """Yield shuffled batches, except for the first `skip_count`. Only the last batch can be incomplete."""
        remainder = np.zeros(0, np.int64)
        for new_positions in self._iter_target_positions(rng.permutation(self._span_starts)):
            positions = np.r_[remainder, rng.permutation(new_positions)]
            batch_count = len(positions) // batch_size
            for index in range(skip_count, batch_count):
                yield self._extract_batch(positions[index * batch_size : (index + 1) * batch_size])
            remainder = positions[batch_count * batch_size :]
            skip_count = max(0, skip_count - batch_count)
        if len(remainder) and not skip_count:
            yield self._extract_batch(remainder)

    def mask_spans(self, ids: TokenIdBuffer) -> TokenIdBuffer:
        """Return a copy of `ids` in which the spans of this dataset are replaced by boundaries."""
        masked_ids = TokenIdBuffer()
        for block in ids.iter_blocks():
            masked_ids.append(block)
        for start in self._span_starts.tolist():
            length = min(self._span_length, len(ids) - start)
            masked_ids.write(start, np.full(length, BOUNDARY_ID))
        return masked_ids


def split_dataset(
    ids: np.ndarray, holdout_fraction: float, window: int, vocab_size: int, seed: int
) -> tuple[SpanDataset, SpanDataset]:
    """Return the training set and the holdout set, which consists of random spans from the whole corpus."""
    span_length = min(max(len(ids) // _TARGET_SPAN_COUNT, 1), _MAX_SPAN_LENGTH)
    span_starts = np.random.default_rng(seed).permutation(np.arange(0, len(ids), span_length))
    holdout_span_count = int(np.ceil(holdout_fraction * len(span_starts)))
    training_set = SpanDataset(ids, span_starts[holdout_span_count:], span_length, window, vocab_size)
    holdout_set = SpanDataset(ids, span_starts[:holdout_span_count], span_length, window, vocab_size)
    return training_set, holdout_set
