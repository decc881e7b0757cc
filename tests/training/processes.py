"""Functions for tests that interrupt the command while it trains."""

import os
import subprocess
import time

from tests.helpers import COMMAND

_POLL_INTERVAL = 0.002  # seconds


def start_command(*arguments, environment=None):
    """Start the command in a subprocess whose standard error is a pipe."""
    return subprocess.Popen(
        [*COMMAND, *map(str, arguments)], env=os.environ | (environment or {}), stderr=subprocess.PIPE, text=True
    )


def wait_until_modified(path, process):
    """Wait until `process` creates or replaces the file at `path`. Fail if it exits first."""

    def get_modification_time():
        return path.stat().st_mtime_ns if path.exists() else None

    initial_time = get_modification_time()
    while get_modification_time() == initial_time:
        assert process.poll() is None, process.stderr.read()
        time.sleep(_POLL_INTERVAL)
