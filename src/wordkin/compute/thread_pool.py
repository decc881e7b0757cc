"""A thread pool for kernels and other functions that release the GIL, sized by the CPUs that the process may use."""

import contextvars
import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self, override

lazy from threadpoolctl import threadpool_limits

from wordkin.common.cgroups import get_cpu_quota


def _get_visible_cpu_count() -> int:
    return os.process_cpu_count() or 1


def get_cpu_count() -> int:
    """Return the number of CPUs that this process can keep busy, given its affinity mask and its cgroup's quota."""
    return math.ceil(min(_get_visible_cpu_count(), get_cpu_quota()))


def limit_library_threads() -> None:
    """Limit BLAS and Arrow, which start one thread per visible CPU, to the CPU quota, unless the user has set a limit.

    The limit is permanent and applies to the whole process, so only the command calls this function.
    """
    cpu_count = get_cpu_count()
    has_user_limit = "OMP_NUM_THREADS" in os.environ or "OPENBLAS_NUM_THREADS" in os.environ
    if has_user_limit or cpu_count == _get_visible_cpu_count():
        return
    threadpool_limits(cpu_count)  # for libraries that are already loaded
    os.environ["OMP_NUM_THREADS"] = str(cpu_count)  # for libraries that are loaded later


class _ContextExecutor(ThreadPoolExecutor):
    """An executor whose tasks inherit the caller's context variables, which control logging and message wording."""

    @override
    def submit[**P, R](self, task: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> Future[R]:
        context = contextvars.copy_context()
        return super().submit(lambda: context.run(task, *args, **kwargs))


class ThreadPool:
    """A pool of threads, used as a context manager.

    Args:
        threads: The maximum number of threads. The pool has at most one per CPU, which is also the default.
    """

    def __init__(self, threads: int | None = None) -> None:
        cpu_count = get_cpu_count()
        self.thread_count = min(threads or cpu_count, cpu_count)
        self._executor = _ContextExecutor(self.thread_count)

    def submit[**P, R](self, task: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> Future[R]:
        """Start `task` on a thread of the pool, and return without waiting for it."""
        return self._executor.submit(task, *args, **kwargs)

    def run_on_all_threads[R](self, task: Callable[[int], R]) -> list[R]:
        """Call `task(0)` to `task(thread_count - 1)` concurrently. The calling thread runs `task(0)`."""
        futures = [self._executor.submit(task, thread_index) for thread_index in range(1, self.thread_count)]
        first_result = task(0)
        return [first_result, *(future.result() for future in futures)]

    def map_bounded[T, R](self, task: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Yield `task(item)` for each item in order, reading only about `thread_count` items ahead.

        The calling thread produces the next items while the pool processes the previous ones.
        """
        yield from self._executor.map(task, items, buffersize=self.thread_count)

    def map_eager[T, R](self, task: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Return `task(item)` for each item in order. All threads, including the caller, share one queue."""
        pending_indices = iter(range(len(items)))
        results = {}

        def process_pending_items(_thread_index: int) -> None:
            for index in pending_indices:
                results[index] = task(items[index])

        self.run_on_all_threads(process_pending_items)
        return [results[index] for index in range(len(items))]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.shutdown(cancel_futures=True)


def consume_in_background[T](task: Callable[[T], object], items: Iterable[T]) -> None:
    """Call `task` on each item in order on a second thread, while the calling thread produces the next item."""
    with ThreadPool(1) as pool:
        for _ in pool.map_bounded(task, items):
            pass
