"""The queue of tasks that kernels claim."""

import signal
import threading

import numpy as np
import pytest

from wordkin.compute.bits import generate_random_bits
from wordkin.compute.jit import jit_kernel
from wordkin.compute.task_queue import NO_TASK, claim_task, run_phases
from wordkin.compute.thread_pool import ThreadPool

LONG_TASK_ITERATIONS = 200_000  # long enough that the waiting threads block


@jit_kernel
def run_counting_tasks(queue, thread, run_counts, preceding_counts, sink):
    """Count the runs of each task, and record how many tasks of earlier phases had completed when it started."""
    task = np.int64(NO_TASK)
    while True:
        task = claim_task(queue, thread, task)
        if task == NO_TASK:
            return
        for earlier_task in range(queue.phase_starts[task]):
            preceding_counts[task] += run_counts[earlier_task]
        for iteration in range(LONG_TASK_ITERATIONS * (task % 7 == 0)):
            sink[thread] = generate_random_bits(sink[thread], iteration)
        run_counts[task] += 1


class CountingRun:
    def __init__(self, phase_sizes):
        self.run_counts = np.zeros(sum(phase_sizes), np.int64)
        self.preceding_counts = np.zeros_like(self.run_counts)

    def run_thread(self, queue, thread):
        run_counting_tasks(queue, thread, self.run_counts, self.preceding_counts, np.zeros(len(queue.locks), np.int64))


@pytest.fixture(autouse=True)
def many_cpus(monkeypatch):
    monkeypatch.setattr("wordkin.compute.thread_pool.get_cpu_count", lambda: 16)


@pytest.mark.parametrize("thread_count", [1, 2, 16])
def test_each_task_runs_once_and_after_all_earlier_phases(thread_count):
    phase_sizes = np.random.default_rng(0).integers(0, 20, 200)
    run = CountingRun(phase_sizes)
    with ThreadPool(thread_count) as pool:
        run_phases(run.run_thread, phase_sizes, pool)
    assert (run.run_counts == 1).all()
    np.testing.assert_array_equal(run.preceding_counts, (phase_sizes.cumsum() - phase_sizes).repeat(phase_sizes))


def test_one_thread_completes_the_tasks_if_the_others_never_claim_any():
    phase_sizes = [4] * 10
    run = CountingRun(phase_sizes)
    with ThreadPool(4) as pool:
        run_phases(lambda queue, thread: thread == 2 and run.run_thread(queue, thread), phase_sizes, pool)
    assert (run.run_counts == 1).all()


def raise_error():
    raise ZeroDivisionError


def interrupt_main_thread():
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)


@pytest.mark.parametrize(
    ("fail", "error_type"), [(raise_error, ZeroDivisionError), (interrupt_main_thread, KeyboardInterrupt)]
)
def test_failure_cancels_the_remaining_tasks_and_wakes_all_threads(fail, error_type):
    phase_sizes = [1] * 100_000  # far more than can complete before the cancellation
    run = CountingRun(phase_sizes)

    def run_thread(queue, thread):
        if thread < 7:
            run.run_thread(queue, thread)
            return
        while not run.run_counts[100]:
            pass
        fail()

    with pytest.raises(error_type), ThreadPool(8) as pool:
        run_phases(run_thread, phase_sizes, pool)
    assert run.run_counts[-1] == 0
