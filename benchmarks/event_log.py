"""Measure the CPU time and the peak memory of grouping a synthetic event log, under a limit on allocated memory.

Usage: python benchmarks/event_log.py OUTPUT_DIRECTORY [--events 10000000] [--memory-limit 1000000000]
"""

import argparse
import os
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

EVENTS_PER_SESSION = 5
ITEM_COUNT = 50_000
START_TIME = 1_700_000_000
DURATION = 30_000_000  # seconds


def write_log(path, event_count):
    """Write events in random order, so that each session is spread over the whole file."""
    rng = np.random.default_rng(0)
    columns = {
        "session": rng.integers(event_count // EVENTS_PER_SESSION, size=event_count),
        "time": START_TIME + rng.integers(DURATION, size=event_count),
        "item": rng.integers(ITEM_COUNT, size=event_count),
    }
    pyarrow.csv.write_csv(pa.table(columns), path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--events", type=int, default=10_000_000)
    parser.add_argument("--memory-limit", type=int, default=10**9, help="bytes, applied as RLIMIT_DATA")
    arguments = parser.parse_args()
    path = arguments.output_directory / "events.csv"
    write_log(path, arguments.events)

    # Linux counts the memory that a child has before `exec` toward its peak, so the child reports its own.
    code = (
        "import atexit, wordkin.cli; "
        "atexit.register(lambda: print(*(line for line in open('/proc/self/status') if 'VmHWM' in line))); "
        "wordkin.cli.main()"
    )
    options = ["--ids", "--field", "item", "--group-by", "session", "--order-by", "time", "--max-vocab", "3"]
    limits = (arguments.memory_limit, arguments.memory_limit)
    subprocess.run(
        [sys.executable, "-c", code, "vocab", path, *options],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, limits),
        check=True,
    )
    times = os.times()
    print(f"CPU time: {times.children_user + times.children_system:.0f} s")


if __name__ == "__main__":
    main()
