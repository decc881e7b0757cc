"""The execution of rounds: each worker draws a batch and trains on it, and then the workers' replicas are merged.

A worker is a logical unit with its own batch and replicas. Any thread may run its tasks, so the results do not depend
on the machine. A round has three phases, and the loop over them is compiled:

1. Merge the previous round and draw this one. Drawing reads no weights, so the two need no barrier in between.
2. Find the rows that several workers use.
3. Replicate those rows, and train.
"""

from typing import NamedTuple

import numpy as np

from wordkin.compute.bits import as_pointer
from wordkin.compute.jit import jit_kernel
from wordkin.compute.kernel_pointers import KernelPointer, call_kernel, compile_for_any_width, jit_indirect
from wordkin.compute.simd import AlignedMatrix
from wordkin.compute.task_queue import NO_TASK, TaskQueue, claim_task, create_task_queue, run_phases
from wordkin.compute.thread_pool import ThreadPool
from wordkin.training.epochs import LossSum
from wordkin.training.word2vec.background_compilation import wait_for_background_compilation
from wordkin.training.word2vec.replicas import (
    PREFETCH_DISTANCE,
    MergeBuffers,
    RowReplicas,
    allocate_merge_buffers,
    allocate_row_masks,
    find_contended_rows,
    find_slot,
    merge_partition,
    replicate_rows,
    set_row_mask,
)
from wordkin.training.word2vec.sampling import (
    Batch,
    SamplingConfig,
    allocate_batches,
    draw_batch,
    get_max_batch_entries,
)
from wordkin.training.word2vec.schedule import LoadedRounds
from wordkin.training.word2vec.update import TileBuffers, allocate_tile_buffers, train_batch

_MERGE_AND_DRAW_PHASE = 0
_CONTENTION_PHASE = 1
_PHASES_PER_ROUND = 3


class _Workspace(NamedTuple):
    """The scratch memory of one thread."""

    row_buffer: np.ndarray  # for `replicate_rows`
    tile_buffers: TileBuffers
    merge_buffers: MergeBuffers


class _Kernels(NamedTuple):
    draw: KernelPointer
    train: KernelPointer
    merge: KernelPointer


class _SharedState(NamedTuple):
    """What all threads use. Each array of `batches`, and the three after it, have one item for each worker."""

    config: SamplingConfig
    rate_factors: np.ndarray
    replicas: RowReplicas
    batches: Batch
    token_counts: np.ndarray
    losses: np.ndarray  # the loss sum and the example count
    used_masks: np.ndarray
    changed_mask: np.ndarray
    kernels: _Kernels


@jit_indirect
def _draw_and_mark_rows(
    token_ids: np.ndarray, config: SamplingConfig, seed: int, batch: Batch, used_mask: np.ndarray
) -> int:
    """Fill `batch`, set `used_mask` to the rows that it uses, and return its number of tokens."""
    token_count = draw_batch(token_ids, config, seed, batch)
    entry_count = batch.input_indptr[token_count]
    set_row_mask(batch.rows[:entry_count], used_mask)
    return token_count


@jit_indirect
def replicate_and_train(
    replicas: RowReplicas,
    rate_factors: np.ndarray,
    config: SamplingConfig,
    lr: np.float32,
    worker: int,
    batch: Batch,
    token_count: int,
    row_buffer: np.ndarray,
    tile_buffers: TileBuffers,
) -> tuple[float, int]:
    """Redirect the batch's contended rows to the worker's replicas, and train. Return the loss sum and its count."""
    replicate_rows(replicas, worker, row_buffer)
    rows = as_pointer(batch.rows)
    entry_rate_factors = as_pointer(batch.rate_factors)
    for entry in range(batch.input_indptr[token_count]):
        entry_rate_factors[entry] = rate_factors[rows[entry]]
        rows[entry] = find_slot(replicas, worker, rows[entry])
    return train_batch(replicas.storage, batch, token_count, config, lr, tile_buffers)


@jit_kernel
def _run_tasks(queue: TaskQueue, thread: int, rounds: LoadedRounds, state: _SharedState, workspace: _Workspace) -> None:
    """Run tasks of `rounds` until none is left. Merging and finding contended rows have one task for each thread."""
    config, rate_factors, replicas, batches, token_counts, losses, used_masks, changed_mask, kernels = state
    partition_count = len(queue.locks)
    task = int(np.int64(NO_TASK))  # not a literal, for which `claim_task` would be compiled again
    while True:
        task = claim_task(queue, thread, task)
        if task == NO_TASK:
            return
        round_index = queue.phases[task] // _PHASES_PER_ROUND
        phase = queue.phases[task] % _PHASES_PER_ROUND
        index = task - queue.phase_starts[task]
        if phase == _CONTENTION_PHASE:
            find_contended_rows(used_masks, index, partition_count, replicas.masks, changed_mask)
            continue
        if phase == _MERGE_AND_DRAW_PHASE and index < partition_count:
            if round_index > 0:
                merge_arguments = replicas.storage, replicas, index, partition_count, workspace.merge_buffers
                call_kernel(kernels.merge, merge_arguments)
            continue

        worker = index - partition_count if phase == _MERGE_AND_DRAW_PHASE else index
        batch = Batch(
            batches.window_starts[worker],
            batches.window_ends[worker],
            batches.rows[worker],
            batches.input_indptr[worker],
            batches.rate_factors[worker],
        )
        if phase == _MERGE_AND_DRAW_PHASE:
            shard = round_index * len(token_counts) + worker
            shard_ids = rounds.token_ids[rounds.shard_offsets[shard] : rounds.shard_offsets[shard + 1]]
            seed = rounds.seeds[round_index, worker]
            token_counts[worker] = call_kernel(kernels.draw, (shard_ids, config, seed, batch, used_masks[worker]))
        else:
            lr = rounds.learning_rates[round_index]
            buffers = workspace.row_buffer, workspace.tile_buffers
            train_arguments = (replicas, rate_factors, config, lr, worker, batch, token_counts[worker], *buffers)
            loss_sum, example_count = call_kernel(kernels.train, train_arguments)
            losses[worker, 0] += loss_sum
            losses[worker, 1] += example_count


class Workers:
    """The workers of one rank, with the buffers that they reuse in every round.

    Args:
        shared_weights: The matrix to train in place. It is extended with spare rows for the replicas.
        rate_factors: The factor of the learning rate for each row.
        config: How examples are drawn.
        worker_count: The number of shards in each round.
        max_shard_length: The maximum number of token ids in a shard, including a boundary after each chunk.
        pool: The threads that run the workers.

    Attributes:
        changed_mask: A bit mask of the rows that were trained since the caller last cleared it.
    """

    def __init__(
        self,
        shared_weights: AlignedMatrix,
        rate_factors: np.ndarray,
        config: SamplingConfig,
        *,
        worker_count: int,
        max_shard_length: int,
        pool: ThreadPool,
    ) -> None:
        self._pool = pool

        row_count = len(shared_weights.values)
        dim = shared_weights.kernel_dim
        slots_per_worker = 0
        if worker_count > 1:
            slots_per_worker = min(row_count, get_max_batch_entries(config, max_shard_length))
            shared_weights.reserve_rows(worker_count * slots_per_worker)
        used_masks = allocate_row_masks(worker_count, row_count)
        replicas = RowReplicas(shared_weights, np.zeros_like(used_masks), np.zeros(used_masks.shape, np.uint32))
        replicas.first_slots[:, 0] = row_count + slots_per_worker * np.arange(worker_count)
        batches = allocate_batches(config, max_shard_length, worker_count)
        self.changed_mask = np.zeros_like(used_masks[0])

        self._workspaces = [
            _Workspace(
                row_buffer=np.zeros(slots_per_worker + PREFETCH_DISTANCE, np.uint32),
                tile_buffers=allocate_tile_buffers(dim, config, row_count + worker_count * slots_per_worker),
                merge_buffers=allocate_merge_buffers(worker_count),
            )
            for _ in range(pool.thread_count)
        ]

        # Only the types of these arguments matter.
        workspace = self._workspaces[0]
        row_buffer, tile_buffers, merge_buffers = workspace
        batch = Batch(*(array[0] for array in batches))
        rounds = LoadedRounds(
            np.zeros(1, np.int32), np.zeros(1, np.int64), np.zeros((1, 1), np.int64), np.zeros(1, np.float32)
        )
        draw_arguments = rounds.token_ids, config, 0, batch, self.changed_mask
        train_arguments = replicas, rate_factors, config, np.float32(0), 0, batch, 0, row_buffer, tile_buffers
        # A background process compiles these kernels in the order below, so this one starts with the last.
        wait_for_background_compilation(meanwhile=lambda: KernelPointer(_draw_and_mark_rows, *draw_arguments))
        kernels = _Kernels(
            train=KernelPointer(replicate_and_train, *train_arguments),
            merge=KernelPointer(merge_partition, shared_weights, replicas, 0, 0, merge_buffers),
            draw=KernelPointer(_draw_and_mark_rows, *draw_arguments),
        )
        self._state = _SharedState(
            config=config,
            rate_factors=rate_factors,
            replicas=replicas,
            batches=batches,
            token_counts=np.zeros(worker_count, np.int64),
            losses=np.zeros((worker_count, 2)),
            used_masks=used_masks,
            changed_mask=self.changed_mask,
            kernels=kernels,
        )
        queue = create_task_queue([1], thread_count=1)
        self._run_tasks = compile_for_any_width(_run_tasks, queue, 0, rounds, self._state, workspace)

    def train_rounds(self, rounds: LoadedRounds) -> LossSum:
        """Run the rounds in order. All changes are merged into the shared weights when this returns."""

        def run_thread(queue: TaskQueue, thread: int) -> None:
            self._run_tasks(queue, thread, rounds, self._state, self._workspaces[thread])

        round_count, worker_count = rounds.seeds.shape
        partition_count = self._pool.thread_count
        round_phase_sizes = [partition_count + worker_count, partition_count, worker_count]
        self._state.losses[:] = 0
        run_phases(run_thread, [*round_phase_sizes * round_count, partition_count], self._pool)
        return LossSum(*self._state.losses.sum(axis=0).tolist())
