"""A queue from which threads claim tasks inside a kernel, so that no Python runs between barriers.

Tasks are numbered consecutively and grouped into phases. A task is ready when all tasks of the earlier phases are
complete. Any thread may run any task, and a waiting thread holds none. The run therefore completes with any number of
threads, and a thread that the operating system preempts while it waits delays no other.

A waiting thread spins briefly and then blocks on a lock of CPython's C API, which is portable and needs no GIL.
"""

import ctypes
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, wait
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from wordkin.compute.jit import jit_inline
from wordkin.compute.thread_pool import ThreadPool

NO_TASK = -1

_MAX_SPIN_COUNT = 50_000  # about 50 microseconds, which is what blocking and waking would take
_WAKE_COUNT = 2  # each woken thread wakes this many more, so that no thread makes all the system calls

# The indices of `TaskQueue.state`.
_NEXT_TASK = 0
_COMPLETED_COUNT = 1
_FIRST_BLOCKED_FLAG = 2  # one for each thread: 1 from before it blocks until a thread commits to releasing its lock

_allocate_lock = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_allocate_lock", ctypes.pythonapi))
_free_lock = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("PyThread_free_lock", ctypes.pythonapi))
_acquire_lock = types.ExternalFunction("PyThread_acquire_lock", types.intc(types.uintp, types.intc))
_release_lock = types.ExternalFunction("PyThread_release_lock", types.void(types.uintp))


class TaskQueue(NamedTuple):
    """The argument of `claim_task`."""

    phases: np.ndarray  # the phase of each task
    phase_starts: np.ndarray  # for each task, the first task of its phase; then 0, so that the end counts as ready
    state: np.ndarray
    locks: np.ndarray  # the address of each thread's lock, which is held unless the thread is being woken


def _get_item_pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.gep(data, [args[1]])


@intrinsic
def _load_atomic(_: Any, array: Any, index: Any) -> Any:
    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(_get_item_pointer(context, builder, signature, args), "seq_cst", align=8)

    return types.int64(array, types.int64), codegen


@intrinsic
def _increment_atomic(_: Any, array: Any, index: Any) -> Any:
    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = _get_item_pointer(context, builder, signature, args)
        builder.atomic_rmw("add", pointer, context.get_constant(types.int64, 1), "seq_cst")

    return types.void(array, types.int64), codegen


@intrinsic
def _compare_and_swap(_: Any, array: Any, index: Any, expected: Any, value: Any) -> Any:
    """Atomically set `array[index]` to `value` if it equals `expected`, and return whether it did."""

    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = _get_item_pointer(context, builder, signature, args)
        return builder.extract_value(builder.cmpxchg(pointer, args[2], args[3], "seq_cst"), 1)

    return types.boolean(array, types.int64, types.int64, types.int64), codegen


@jit_inline
def claim_task(queue: TaskQueue, thread: int, previous_task: int) -> int:
    """Mark `previous_task` as complete, wait until a task is ready, and return it. Return `NO_TASK` at the end.

    A thread passes `NO_TASK` as `previous_task` in its first call, and must call again until it receives `NO_TASK`.
    """
    phases, phase_starts, state, locks = queue
    blocked_flag = _FIRST_BLOCKED_FLAG + thread
    if previous_task == NO_TASK:
        _acquire_lock(locks[thread], 0)
    else:
        _increment_atomic(state, _COMPLETED_COUNT)

    spin_count = 0
    while True:
        task = _load_atomic(state, _NEXT_TASK)
        if _load_atomic(state, _COMPLETED_COUNT) >= phase_starts[task]:
            if task == len(phases) or _compare_and_swap(state, _NEXT_TASK, task, task + 1):
                break
        elif spin_count < _MAX_SPIN_COUNT:
            spin_count += 1
        else:
            # Check again after setting the flag, because a thread that made progress before it would wake nobody.
            _increment_atomic(state, blocked_flag)
            is_ready = _load_atomic(state, _COMPLETED_COUNT) >= phase_starts[task]
            has_progress = is_ready or _load_atomic(state, _NEXT_TASK) != task
            if not (has_progress and _compare_and_swap(state, blocked_flag, 1, 0)):
                _acquire_lock(locks[thread], 1)
            spin_count = 0

    next_task = _load_atomic(state, _NEXT_TASK)
    if _load_atomic(state, _COMPLETED_COUNT) >= phase_starts[next_task]:
        wake_count = 0
        for other_thread in range(len(locks)):
            flag = _FIRST_BLOCKED_FLAG + other_thread
            if wake_count < _WAKE_COUNT and _load_atomic(state, flag) and _compare_and_swap(state, flag, 1, 0):
                _release_lock(locks[other_thread])
                wake_count += 1
    return task if task < len(phases) else NO_TASK


def create_task_queue(phase_sizes: Sequence[int], thread_count: int) -> TaskQueue:
    """Return a queue for a single run, in which phase i has `phase_sizes[i]` tasks."""
    phases = np.arange(len(phase_sizes)).repeat(phase_sizes)
    phase_starts = np.append(np.searchsorted(phases, phases), 0)
    locks = np.array([_allocate_lock() for _ in range(thread_count)], np.uintp)
    for lock in locks.tolist():
        weakref.finalize(locks, _free_lock, lock).atexit = False  # a thread may still use it during shutdown
    return TaskQueue(phases, phase_starts, np.zeros(_FIRST_BLOCKED_FLAG + thread_count, np.int64), locks)


def run_phases(run_thread: Callable[[TaskQueue, int], object], phase_sizes: Sequence[int], pool: ThreadPool) -> None:
    """Call `run_thread(queue, thread)` on each thread of `pool`, and return when all tasks are complete.

    The calling thread only waits, so it receives Ctrl-C at once. After that or a failure, no further task starts.

    Args:
        run_thread: Calls a kernel that runs the tasks from `claim_task`. It must not raise while it holds a task.
        phase_sizes: The number of tasks in each phase.
        pool: The threads.
    """
    queue = create_task_queue(phase_sizes, pool.thread_count)
    try:
        futures = [pool.submit(run_thread, queue, thread) for thread in range(pool.thread_count)]
        finished_futures, _ = wait(futures, return_when=FIRST_EXCEPTION)
        for future in finished_futures:
            future.result()
    finally:
        queue.state[_NEXT_TASK] = len(queue.phases)
