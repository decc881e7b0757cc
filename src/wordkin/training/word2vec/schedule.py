"""The division of an epoch into steps, of a step into rounds, and of a round into chunks of the corpus.

After each round, the workers of one rank merge their changes. After each step, the ranks synchronize, and a
checkpoint can be saved. The chunks that one worker trains on in one round are its shard.
"""

import math
from typing import NamedTuple

import numpy as np

from wordkin.compute.process_group import ProcessGroup
from wordkin.corpus.token_ids import TokenIdBuffer
from wordkin.training.word2vec.sampling import MINIBATCH_SIZE, get_max_examples_per_token
from wordkin.training.word2vec.settings import Word2VecSettings

# Lengths are in token ids.
_MIN_ROUND_LENGTH = 1000  # in a shorter round, dispatching the threads takes longer than the work
_MAX_ROUND_LENGTH = 480_000  # more saves little time, needs more replicas, and costs 16 workers .007 of the score
_MAX_NEGATIVES_PER_SHARD = 2_000_000  # each takes 8 bytes in a worker's batch
_MIN_CHUNK_LENGTH = 200  # a shorter chunk truncates many windows
_MAX_CHUNK_LENGTH = 5000  # a longer chunk leaves few topics in a shard
_MIN_CHUNKS_PER_SHARD = 4  # so that subsampling leaves all workers about the same number of tokens
_SINGLE_PROCESS_STEP_LENGTH = 1_000_000

# More workers run more steps at once, so that a call lasts about 50 ms, and restarting the threads costs little.
_WORKERS_PER_STEP = 2
_MAX_STEPS_PER_CALL = 8  # the token ids of two calls are in memory, at 4 MB per step

# A whole run synchronizes its ranks at least _BASE_SYNC_COUNT + _SYNCS_PER_RANK * ranks times. Two ranks lose less
# than .01 of the score with 25 synchronizations, and more ranks drift further apart.
_BASE_SYNC_COUNT = 9
_SYNCS_PER_RANK = 8
_MAX_SYNC_COUNT = 200
_TOKENS_PER_SYNCED_ROW = 50  # training on this many tokens takes a thread ten times as long as exchanging one row


class Schedule(NamedTuple):
    """The division of each epoch. The counts are per epoch."""

    step_count: int
    round_count: int
    chunk_count: int
    max_shard_length: int
    steps_per_call: int  # the steps that the workers run before they return to Python


class Rounds(NamedTuple):
    """Consecutive rounds."""

    chunks: np.ndarray  # [round, worker, chunk]: a start and an end offset; a short shard ends with empty chunks
    seeds: np.ndarray  # [round, worker]
    learning_rates: np.ndarray  # [round]


class LoadedRounds(NamedTuple):
    """`Rounds` with the token ids of their chunks. The shards are numbered by round and then by worker."""

    token_ids: np.ndarray  # shard i is token_ids[shard_offsets[i] : shard_offsets[i + 1]]
    shard_offsets: np.ndarray
    seeds: np.ndarray
    learning_rates: np.ndarray


def compute_schedule(
    id_count: int, row_count: int, settings: Word2VecSettings, skipgram: bool, process_group: ProcessGroup
) -> Schedule:
    """Return the schedule for this rank's `id_count` token ids and a weight matrix of `row_count` rows."""
    round_count = max(1, math.ceil(id_count / _compute_round_length(id_count, settings, skipgram)))
    if process_group.size > 1:
        step_count = _compute_syncs_per_epoch(id_count, row_count, settings, process_group)
        round_count = step_count * math.ceil(round_count / step_count)
        steps_per_call = 1
    else:
        step_count = min(round_count, math.ceil(id_count / _SINGLE_PROCESS_STEP_LENGTH))
        steps_per_call = min(math.ceil(settings.threads / _WORKERS_PER_STEP), _MAX_STEPS_PER_CALL)

    shard_count = round_count * settings.threads
    chunk_count = _compute_chunk_count(id_count, shard_count, settings.window)
    # One extra chunk, because shifting the boundaries lengthens the first or the last chunk of the corpus.
    max_chunks_per_shard = math.ceil(chunk_count / shard_count) + 1
    max_shard_length = max_chunks_per_shard * (id_count // chunk_count + 2)
    return Schedule(step_count, round_count, chunk_count, max_shard_length, steps_per_call)


def _compute_round_length(id_count: int, settings: Word2VecSettings, skipgram: bool) -> int:
    """Return the number of token ids that all workers of a rank together train on between two merges.

    Longer rounds copy and merge fewer rows per token, but the replicas drift further apart, especially with many
    workers. docs/benchmarks.md has the effect of these lengths on quality.
    """
    worker_count = settings.threads
    # In the whole run. 130 rounds for two workers and 280 for 16 lose less than .005 of the score.
    min_round_count = 100 * worker_count**0.37
    target_length = id_count * settings.epochs / min_round_count
    negatives_per_token = get_max_examples_per_token(settings.window, skipgram) * settings.negative / MINIBATCH_SIZE
    max_length = min(worker_count * _MAX_NEGATIVES_PER_SHARD / negatives_per_token, _MAX_ROUND_LENGTH)
    return int(min(max(target_length, _MIN_ROUND_LENGTH), max_length))


def _compute_syncs_per_epoch(
    id_count: int, row_count: int, settings: Word2VecSettings, process_group: ProcessGroup
) -> int:
    """Return the minimum that quality requires, or more if the run is long enough to make them cheap."""
    # Use the means over the ranks, because all ranks must compute the same result.
    mean_id_count, mean_threads = process_group.all_reduce_sum(id_count, settings.threads) / process_group.size
    affordable_count = mean_id_count * settings.epochs / mean_threads / (_TOKENS_PER_SYNCED_ROW * row_count)
    required_count = _BASE_SYNC_COUNT + _SYNCS_PER_RANK * process_group.size
    syncs_per_run = min(max(affordable_count, required_count), _MAX_SYNC_COUNT)
    max_syncs_per_epoch = int(mean_id_count) // _MIN_ROUND_LENGTH
    return max(1, min(round(syncs_per_run / settings.epochs), max_syncs_per_epoch))


def _compute_chunk_count(id_count: int, shard_count: int, window: int) -> int:
    min_chunk_length = max(_MIN_CHUNK_LENGTH, 10 * window)
    chunks_per_shard = max(_MIN_CHUNKS_PER_SHARD, math.ceil(id_count / shard_count / _MAX_CHUNK_LENGTH))
    chunk_count = min(chunks_per_shard * shard_count, id_count // min_chunk_length)
    if chunk_count > shard_count:
        chunk_count -= chunk_count % shard_count  # the same number for each shard
    return max(chunk_count, 1)


def build_epoch_rounds(id_count: int, schedule: Schedule, epoch: int, settings: Word2VecSettings, rank: int) -> Rounds:
    """Shuffle the chunks of an epoch, and distribute them over its rounds and workers."""
    rng = np.random.default_rng([settings.seed, epoch + 1, rank])
    boundaries = np.linspace(0, id_count, schedule.chunk_count + 1).astype(np.int64)
    # A boundary truncates the windows around it, so the boundaries shift in every epoch.
    boundaries[1:-1] += int((rng.random() - 0.5) * id_count / schedule.chunk_count)
    chunks = np.column_stack([boundaries[:-1], boundaries[1:]])[rng.permutation(schedule.chunk_count)]
    seeds = rng.integers(2**62, size=(schedule.round_count, settings.threads))

    padded_chunks = np.pad(chunks, [(0, -len(chunks) % seeds.size), (0, 0)])
    shards = padded_chunks.reshape(-1, settings.threads, schedule.round_count, 2).transpose(2, 1, 0, 3)
    progress_values = (epoch + np.arange(schedule.round_count) / schedule.round_count) / settings.epochs
    learning_rates = [settings.get_learning_rate(progress) for progress in progress_values.tolist()]
    return Rounds(np.ascontiguousarray(shards), seeds, np.array(learning_rates, np.float32))


def select_steps(epoch_rounds: Rounds, schedule: Schedule, steps: range) -> Rounds:
    """Return the rounds of consecutive steps of an epoch."""
    step_boundaries = np.linspace(0, schedule.round_count, schedule.step_count + 1).astype(int)
    selection = slice(step_boundaries[steps.start], step_boundaries[steps.stop])
    return Rounds(*(array[selection] for array in epoch_rounds))


def load_rounds(rounds: Rounds, token_ids: TokenIdBuffer) -> LoadedRounds:
    """Read the chunks of `rounds`, with a boundary after each."""
    shard_lengths = (np.diff(rounds.chunks) + 1).sum(axis=2)
    shard_offsets = np.append(0, shard_lengths.cumsum())
    shard_ids = token_ids.read_spans(rounds.chunks.reshape(-1, 2).tolist())
    return LoadedRounds(shard_ids, shard_offsets, rounds.seeds, rounds.learning_rates)
