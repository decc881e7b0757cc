"""On the first run after installation, compile word2vec's kernels in a second process while this one reads the corpus.

Numba compiles under a global lock, so a thread would not help. The second process only fills the kernel cache: if it
fails, this one compiles what is missing.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from wordkin.compute.jit import has_empty_cache

_process = ContextVar[subprocess.Popen[bytes] | None]("background_compilation", default=None)


def _start_process(code: str) -> subprocess.Popen[bytes] | None:
    if not Path(sys.executable or "").name.lower().startswith("python"):  # a frozen or embedding application
        return None
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path)))}
    command = [sys.executable, "-P", "-c", code]
    devnull = subprocess.DEVNULL
    try:
        return subprocess.Popen(command, stdin=devnull, stdout=devnull, stderr=devnull, env=environment)
    except OSError:
        return None


@contextmanager
def compile_in_background(kernel: Callable[..., Any], function: Callable[[], None]) -> Iterator[None]:
    """If `kernel` has no cached code, call the module-level `function` in a process that ends with the block."""
    code = f"from {function.__module__} import {function.__name__}; {function.__name__}()"
    process = _start_process(code) if has_empty_cache(kernel) else None
    try:
        with _process.set(process):
            yield
    finally:
        if process is not None:
            process.kill()
            process.wait()


def wait_for_background_compilation(meanwhile: Callable[[], object]) -> None:
    """If a process is compiling for this run, call `meanwhile`, and then wait until the process ends."""
    if (process := _process.get()) is not None:
        meanwhile()
        process.wait()
