"""A temporary limit on BLAS threads, for reproducible results and so that they leave the CPUs to a `ThreadPool`."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import LibController, OpenBLASController, ThreadpoolController

_lock = threading.Lock()
_active_limit = ExitStack()
_reference_count = 0


def _set_thread_count(library: LibController, thread_count: int) -> None:
    """Set a library's limit. threadpoolctl ignores all threads but the first that sets OpenBLAS's, until cleared."""
    OpenBLASController.clear_controlling_thread(force=True)
    library.set_num_threads(thread_count)
    OpenBLASController.clear_controlling_thread()


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """Limit BLAS to one thread inside the block.

    The last bits of a product or a decomposition depend on the number of BLAS threads, and thus on `OMP_NUM_THREADS`.
    Idle BLAS threads also busy-wait, which takes CPU time from our threads, and on a loaded machine from each other.
    The limit applies to the whole process, so it is reference-counted: the last block to exit removes it.
    """
    global _reference_count
    with _lock:
        if _reference_count == 0:
            for library in ThreadpoolController().select(user_api="blas").lib_controllers:
                _active_limit.callback(_set_thread_count, library, library.num_threads)
                _set_thread_count(library, 1)
        _reference_count += 1
    try:
        yield
    finally:
        with _lock:
            _reference_count -= 1
            if _reference_count == 0:
                _active_limit.close()
