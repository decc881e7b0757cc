"""Measure the fraction of a single-threaded run that more cores cannot shorten, excluding imports.

    python benchmarks/serial_fraction.py CORPUS.txt

Serial time is the time outside the tasks of a `ThreadPool`. It includes BLAS calls, although BLAS has its own threads.
It excludes the time for which a task holds the GIL, and background tasks that overlap a serial step.
"""

import tempfile
import time
from contextlib import contextmanager
from unittest import mock

import wordkin
from harness import CBOW_OPTIONS, create_parser
from wordkin.compute.thread_pool import ThreadPool


@contextmanager
def record_task_times():
    """Yield a list that receives the duration in seconds of each task of any `ThreadPool`."""
    durations = []
    original_run_on_all_threads = ThreadPool.run_on_all_threads
    original_submit = ThreadPool.submit

    def add_timer(task):
        def run_timed_task(*arguments):
            start = time.perf_counter()
            result = task(*arguments)
            durations.append(time.perf_counter() - start)
            return result

        return run_timed_task

    def run_on_all_threads(pool, task):
        return original_run_on_all_threads(pool, add_timer(task))

    def submit(pool, task, *arguments):
        return original_submit(pool, add_timer(task), *arguments)

    def map_bounded(pool, task, items):
        return map(add_timer(task), items)  # on the calling thread, so that nothing overlaps a task

    with mock.patch.multiple(ThreadPool, run_on_all_threads=run_on_all_threads, submit=submit, map_bounded=map_bounded):
        yield durations


def main():
    parser = create_parser(__doc__)
    parser.add_argument("corpus")
    corpus = parser.parse_args().corpus
    for title, options in {"CBOW at the equal settings": CBOW_OPTIONS, "The defaults": {}}.items():
        wordkin.train(corpus, **options | {"epochs": 1})  # imports the modules and compiles the kernels
        with tempfile.TemporaryDirectory() as directory, record_task_times() as task_durations:
            start = time.perf_counter()
            wordkin.train(corpus, output=f"{directory}/model.wordkin", **options | {"threads": 1})
            total_seconds = time.perf_counter() - start
        serial_seconds = total_seconds - sum(task_durations)
        fraction = serial_seconds / total_seconds
        print(f"{title}: {serial_seconds:.2f} s of {total_seconds:.1f} s are serial, which is {fraction:.1%}")


if __name__ == "__main__":
    main()
