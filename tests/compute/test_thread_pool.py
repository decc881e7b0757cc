"""The thread pool, and the limit on the threads of BLAS and Arrow."""

from contextvars import ContextVar

from tests.helpers import run_process
from wordkin.compute.thread_pool import ThreadPool

PRINT_LIBRARY_THREAD_COUNTS = """
import atexit, os, threadpoolctl
from wordkin.cli import main
from wordkin.compute import thread_pool

@atexit.register
def print_thread_counts():
    import pyarrow, scipy.linalg
    print({pyarrow.cpu_count(), *(library["num_threads"] for library in threadpoolctl.threadpool_info())})

thread_pool.get_cpu_quota = lambda: 0.5
os.process_cpu_count = lambda: 64
main()
"""


def test_map_bounded_keeps_order_and_limits_read_ahead():
    items = iter(range(100))
    with ThreadPool(2) as pool:
        results = pool.map_bounded(str, items)
        assert next(results) == "0"
        skipped_item = next(items)
        assert skipped_item == pool.thread_count + 1
        assert list(results) == [str(item) for item in range(1, 100) if item != skipped_item]


def test_tasks_inherit_context_variables():
    variable = ContextVar("variable", default="default")
    with variable.set("caller"), ThreadPool(2) as pool:
        assert set(pool.run_on_all_threads(lambda _: variable.get())) == {"caller"}
        assert set(pool.map_bounded(lambda _: variable.get(), range(10))) == {"caller"}


def test_command_limits_blas_and_arrow_to_cpu_quota(monkeypatch):
    for name in "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS":
        monkeypatch.delenv(name, raising=False)
    assert run_process("--version", code=PRINT_LIBRARY_THREAD_COUNTS).stdout.split()[-1] == "{1}"
