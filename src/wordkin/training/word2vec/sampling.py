"""The random part of training: subsampling, window radii and negative samples. It handles only integers.

Each token has a window of tokens around it. In CBOW, the mean input vector of the window's other tokens predicts the
token. In skip-gram, the token's input vector predicts each of the others. A token's input vector is the mean of its
word's row and, with subwords, its n-grams' rows.

Tokens are processed in tiles of consecutive tokens. A window's radius is random, as in the original word2vec. CBOW
draws one radius per tile, so that within a tile its windows only slide forward.

The examples of a minibatch share their negative samples, so each of those rows is loaded and stored once per
minibatch. Adjacent tokens have similar contexts and would learn less from shared negative samples, so a minibatch
takes its examples from across the tile.
"""

from typing import NamedTuple

import numpy as np

from wordkin.compute.bits import LOW_32_BITS, as_pointer, generate_random_bits, reduce_to_range, to_uint32_thresholds
from wordkin.compute.jit import jit_inline
from wordkin.compute.simd_types import CACHE_LINE_FLOATS
from wordkin.corpus.token_ids import BOUNDARY_ID

MINIBATCH_SIZE = CACHE_LINE_FLOATS  # examples
TILE_SIZE = 96  # tokens
PADDING_INDEX = TILE_SIZE  # the index within a tile of the dummy examples that pad a minibatch
PREFETCH_PADDING = 4 * TILE_SIZE  # spare entries at the end of an index array, which prefetching may read


class SamplingConfig(NamedTuple):
    """The constants and lookup tables of the kernels. `parameters` describes the order of the rows."""

    window: int
    negative: int
    skipgram: bool
    weight_decay: float
    keep_thresholds: np.ndarray  # for each word, the probability that subsampling keeps it, scaled to uint32
    alias_table: np.ndarray  # the distribution of negative samples, from `build_alias_table`
    ngram_indptr: np.ndarray  # word w has the rows ngram_rows[ngram_indptr[w] : ngram_indptr[w + 1]]
    ngram_rows: np.ndarray
    min_window_radius: int = 1


class Batch(NamedTuple):
    """The examples of one worker in one round. Tokens are indexed by their position after subsampling."""

    window_starts: np.ndarray  # token i has the window window_starts[i] : window_ends[i], which includes i
    window_ends: np.ndarray
    rows: np.ndarray  # each token's output row, then each minibatch's negative samples, then each token's input rows
    input_indptr: np.ndarray  # token i has the input rows rows[input_indptr[i] : input_indptr[i + 1]]
    rate_factors: np.ndarray  # the factor of the learning rate for each entry of `rows`


class Tile(NamedTuple):
    """The tokens `start:end` produce the examples, which read the inputs of the tokens `input_start:input_end`."""

    start: int
    end: int
    input_start: int
    input_end: int


def get_max_examples_per_token(window: int, skipgram: bool) -> int:
    return 2 * window if skipgram else 1


def get_max_batch_entries(config: SamplingConfig, id_count: int) -> int:
    """Return the maximum number of entries in `Batch.rows` for a shard of `id_count` token ids."""
    max_ngrams_per_word = int(np.diff(config.ngram_indptr).max(initial=0))
    tile_count = (id_count + TILE_SIZE - 1) // TILE_SIZE
    examples_per_token = get_max_examples_per_token(config.window, config.skipgram)
    minibatch_count = tile_count * TILE_SIZE // MINIBATCH_SIZE * examples_per_token
    return id_count * (2 + max_ngrams_per_word) + minibatch_count * config.negative


def allocate_batches(config: SamplingConfig, id_count: int, worker_count: int) -> Batch:
    """Return empty batches for shards of `id_count` token ids, stacked so that each array has a row per worker."""
    token_shape = worker_count, id_count + PREFETCH_PADDING
    entry_shape = worker_count, get_max_batch_entries(config, id_count) + config.negative + PREFETCH_PADDING
    return Batch(
        window_starts=np.zeros(token_shape, np.uint32),
        window_ends=np.zeros(token_shape, np.uint32),
        rows=np.zeros(entry_shape, np.uint32),
        input_indptr=np.zeros(token_shape, np.uint32),
        rate_factors=np.zeros(entry_shape, np.float32),
    )


def build_alias_table(weights: np.ndarray) -> np.ndarray:
    """Return the table of Walker's alias method, with a (threshold, alias) row for each weight.

    To sample in proportion to `weights`, draw an index uniformly. Accept it if a random uint32 is below its threshold,
    and otherwise take its alias.
    """
    probabilities = weights * (len(weights) / weights.sum())
    aliases = np.arange(len(weights))
    underfull = np.flatnonzero(probabilities < 1)
    overfull = np.flatnonzero(probabilities >= 1)
    if len(underfull) and len(overfull):
        # Lay the deficits and the surpluses end to end on one axis. An underfull entry takes its whole deficit from
        # the overfull entry at which that deficit starts.
        deficit_offsets = np.r_[0, np.cumsum(1 - probabilities[underfull])]
        surplus_ends = np.cumsum(probabilities[overfull] - 1)
        donors = np.searchsorted(surplus_ends, deficit_offsets[:-1], side="right")
        aliases[underfull] = overfull[np.minimum(donors, len(overfull) - 1)]
        # An overfull entry may thus donate more than its surplus. It takes the excess from the next overfull entry.
        recipient_ends = np.minimum(np.searchsorted(deficit_offsets, surplus_ends), len(underfull))
        excess = deficit_offsets[recipient_ends] - surplus_ends
        probabilities[overfull] = 1 - excess
        aliases[overfull[:-1]] = overfull[1:]
    return np.column_stack([to_uint32_thresholds(probabilities), aliases.astype(np.uint32)])


@jit_inline
def draw_batch(token_ids: np.ndarray, config: SamplingConfig, seed: int, batch: Batch) -> int:
    """Fill `batch` from a shard's token ids, and return the number of tokens that subsampling kept."""
    token_count = _subsample_tokens(token_ids, config, seed, batch)
    minibatch_count = _draw_windows(token_count, config, seed + 1, batch)
    negatives_end = token_count + minibatch_count * config.negative
    _draw_negatives(token_count, negatives_end, config, seed + 2, batch)
    _store_token_rows(token_count, negatives_end, config, batch)
    return token_count


@jit_inline
def _subsample_tokens(token_ids: np.ndarray, config: SamplingConfig, seed: int, batch: Batch) -> int:
    """Store the word ids of the kept tokens in `batch.rows`, and return their number.

    Each token's window is set to its whole document.
    """
    word_ids = as_pointer(batch.rows)
    window_starts = as_pointer(batch.window_starts)
    window_ends = as_pointer(batch.window_ends)
    keep_thresholds = as_pointer(config.keep_thresholds)
    token_count = 0
    document_start = 0
    for position in range(len(token_ids) + 1):
        word_id = token_ids[position] if position < len(token_ids) else BOUNDARY_ID
        if word_id == BOUNDARY_ID:
            for token in range(document_start, token_count):
                window_starts[token] = document_start
                window_ends[token] = token_count
            document_start = token_count
        # Branchless: every id is stored, and the next one overwrites it unless it is kept.
        word_ids[token_count] = word_id
        random_value = generate_random_bits(seed, position) & LOW_32_BITS
        token_count += (word_id >= 0) & (random_value <= keep_thresholds[max(word_id, 0)])
    return token_count


@jit_inline
def _draw_radius(config: SamplingConfig, seed: int, token: int) -> int:
    choice_count = config.window + 1 - config.min_window_radius
    return config.min_window_radius + reduce_to_range(generate_random_bits(seed, token), choice_count)


@jit_inline
def _count_examples(window_start: int, window_end: int, skipgram: bool) -> int:
    """Return the number of examples that a token with this window produces."""
    context_size = window_end - window_start - 1
    return context_size if skipgram else min(context_size, 1)


@jit_inline
def _draw_windows(token_count: int, config: SamplingConfig, seed: int, batch: Batch) -> int:
    """Narrow each window to a random radius, and return the number of minibatches that the examples fill."""
    window_starts = as_pointer(batch.window_starts)
    window_ends = as_pointer(batch.window_ends)
    minibatch_count = 0
    for tile_start in range(0, token_count, TILE_SIZE):
        radius = _draw_radius(config, seed, tile_start)
        example_count = 0
        for token in range(tile_start, min(token_count, tile_start + TILE_SIZE)):
            if config.skipgram:
                radius = _draw_radius(config, seed, token)
            window_starts[token] = max(window_starts[token], token - radius)
            window_ends[token] = min(window_ends[token], token + radius + 1)
            example_count += _count_examples(window_starts[token], window_ends[token], config.skipgram)
        minibatch_count += (example_count + MINIBATCH_SIZE - 1) // MINIBATCH_SIZE
    return minibatch_count


@jit_inline
def _draw_negatives(start: int, end: int, config: SamplingConfig, seed: int, batch: Batch) -> None:
    """Fill `batch.rows[start:end]` with the output rows of negative samples."""
    rows = as_pointer(batch.rows)
    alias_table = as_pointer(config.alias_table)
    vocab_size = len(config.keep_thresholds)
    for entry in range(start, end):
        random_bits = generate_random_bits(seed, entry)
        word_id = reduce_to_range(random_bits, vocab_size)  # uses the upper 32 bits
        takes_alias = (random_bits & LOW_32_BITS) >= alias_table[2 * word_id]
        alias = alias_table[2 * word_id + 1]
        rows[entry] = vocab_size + word_id + takes_alias * (alias - word_id)  # branchless selection


@jit_inline
def _store_token_rows(token_count: int, first_entry: int, config: SamplingConfig, batch: Batch) -> None:
    """Replace each token's word id with its output row, and append its input rows from `first_entry`."""
    rows = as_pointer(batch.rows)
    input_indptr = as_pointer(batch.input_indptr)
    vocab_size = len(config.keep_thresholds)
    entry = first_entry
    for token in range(token_count):
        word_id = rows[token]
        rows[token] = vocab_size + word_id
        rows[entry] = word_id
        input_indptr[token] = entry
        entry += 1
        if len(config.ngram_rows):
            for index in range(config.ngram_indptr[word_id], config.ngram_indptr[word_id + 1]):
                rows[entry] = config.ngram_rows[index]
                entry += 1
    input_indptr[token_count] = entry
