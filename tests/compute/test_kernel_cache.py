"""The on-disk kernel cache. Each test compiles a small kernel in subprocesses that have their own cache directory."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import wordkin
from tests.helpers import run_process

INLINE_MODULE = """
from wordkin.compute.jit import jit_inline

@jit_inline
def double_row(row):
    return row * 2
"""

KERNEL_MODULE = """
from example_inline import double_row
from wordkin.compute.jit import jit_kernel

@jit_kernel
def double_first_row(matrix):
    matrix[0] = double_row(matrix[0])
"""

# Doubles a row of ones, whose width is part of the kernel's signature, and prints its sum and the cache's outcome.
RUN_KERNEL = """
import sys
import numpy as np
from example_kernel import double_first_row
from wordkin.compute.simd import AlignedMatrix

matrix = AlignedMatrix.from_array(np.ones((1, int(sys.argv[1]))))
double_first_row(matrix)
print(int(matrix.values.sum()), "compiled" if double_first_row.stats.cache_misses else "loaded")
"""

# Blocks the rename of a file into the cache until two processes have reached it.
INSTALL_BARRIER = """
import os, sys, time
from pathlib import Path

def wait_at_barrier(event, arguments):
    if event == "os.rename" and os.environ["NUMBA_CACHE_DIR"] in str(arguments[1]):
        barrier_directory = Path(os.environ["BARRIER_DIRECTORY"])
        (barrier_directory / str(os.getpid())).touch()
        deadline = time.monotonic() + 100
        while len(list(barrier_directory.iterdir())) < 2:
            assert time.monotonic() < deadline
            time.sleep(0.001)

sys.addaudithook(wait_at_barrier)
"""

COUNT_COMPILATIONS = """
import sys
from numba.core import event
from wordkin.cli import run

with event.install_recorder("numba:compile") as recorder:
    assert run(sys.argv[1:]) == 0
print(len(recorder.buffer))
"""


@pytest.fixture
def source_directory(tmp_path):
    """A directory with the example modules and a copy of wordkin, which a test may edit."""
    directory = tmp_path / "source"
    shutil.copytree(Path(wordkin.__file__).parent, directory / "wordkin", ignore=shutil.ignore_patterns("__pycache__"))
    (directory / "example_inline.py").write_text(INLINE_MODULE)
    (directory / "example_kernel.py").write_text(KERNEL_MODULE)
    return directory


@pytest.fixture
def environment(source_directory, tmp_path):
    return {"NUMBA_CACHE_DIR": str(tmp_path / "kernels"), "PYTHONPATH": str(source_directory)}


def run_kernel(environment, width=16, setup_code=""):
    result = run_process(width, code=setup_code + RUN_KERNEL, environment=environment)
    assert result.exit_status == 0, result.stderr
    return result.stdout.strip()


def replace_in_file(path, old, new):
    source = path.read_text()
    assert old in source
    path.write_text(source.replace(old, new))


@pytest.mark.parametrize(
    ("file_name", "old", "new"),
    [
        ("example_inline.py", "row * 2", "row * 3.0"),
        ("wordkin/compute/simd.py", "IRBuilder.fmul,", "IRBuilder.fadd ,"),  # a new size invalidates the bytecode
    ],
)
def test_edit_to_dependency_recompiles_kernel(file_name, old, new, environment, source_directory, tmp_path):
    assert run_kernel(environment) == "32 compiled"
    assert run_kernel(environment) == "32 loaded"
    replace_in_file(source_directory / file_name, old, new)
    assert run_kernel(environment) == "48 compiled"
    assert len(list(tmp_path.glob("kernels/*/*.kernel"))) == 1


def test_edit_to_unrelated_module_keeps_kernel(environment, source_directory):
    assert run_kernel(environment) == "32 compiled"
    with (source_directory / "wordkin/model.py").open("a") as file:
        file.write("# edited\n")
    assert run_kernel(environment) == "32 loaded"


def test_code_generation_settings_are_part_of_cache_key(environment):
    assert run_kernel(environment | {"NUMBA_OPT": "1"}) == "32 compiled"
    assert run_kernel(environment) == "32 compiled"
    assert run_kernel(environment | {"NUMBA_OPT": "1"}) == "32 loaded"


def test_lazily_imported_dependency_compiles_and_is_tracked(environment, source_directory):
    replace_in_file(source_directory / "example_kernel.py", "from example_inline", "lazy from example_inline")
    assert run_kernel(environment) == "32 compiled"
    assert run_kernel(environment) == "32 loaded"
    replace_in_file(source_directory / "example_inline.py", "row * 2", "row * 3.0")
    assert run_kernel(environment) == "48 compiled"


def test_kernels_compile_when_all_imports_are_lazy(environment):
    code = "import wordkin; print(*wordkin.vocabulary(['a b a'] * 100_000, min_count=1))"
    result = run_process(code=code, environment=environment | {"PYTHON_LAZY_IMPORTS": "all"})
    assert result.stdout == "a b\n", result.stderr
    assert run_kernel(environment | {"PYTHON_LAZY_IMPORTS": "all"}) == "32 compiled"
    assert run_kernel(environment) == "32 loaded"


def test_concurrent_compilations_store_separate_files(environment, tmp_path):
    barrier_directory = tmp_path / "barrier"
    barrier_directory.mkdir()
    process_environment = os.environ | environment | {"BARRIER_DIRECTORY": str(barrier_directory)}
    processes = [
        subprocess.Popen([sys.executable, "-c", INSTALL_BARRIER + RUN_KERNEL, width], env=process_environment)
        for width in ("16", "48")
    ]
    assert [process.wait(200) for process in processes] == [0, 0]
    assert len(list(barrier_directory.iterdir())) == 2
    assert run_kernel(environment, width=16) == "32 loaded"
    assert run_kernel(environment, width=48) == "96 loaded"


def test_corrupt_file_is_recompiled(environment, tmp_path):
    assert run_kernel(environment) == "32 compiled"
    (path,) = tmp_path.glob("kernels/*/*.kernel")
    contents = path.read_bytes()
    truncated = contents[:1000]
    bit_flipped = contents[:1000] + bytes([contents[1000] ^ 1]) + contents[1001:]
    for corrupt_contents in truncated, bit_flipped:
        path.write_bytes(corrupt_contents)
        assert run_kernel(environment) == "32 compiled"
    assert run_kernel(environment) == "32 loaded"


def test_kernel_runs_without_writable_cache_directory(environment):
    remove_cache_locators = "import numba.core.caching as caching; caching.CacheImpl._locator_classes = []"
    for _ in range(2):
        assert run_kernel(environment, setup_code=remove_cache_locators) == "32 compiled"


@pytest.mark.parametrize("method", ["cbow", "svd"])
def test_second_training_run_compiles_nothing(method, corpus_file, tmp_path):
    arguments = "train", corpus_file, "-o", tmp_path / "m.wordkin", "--dim", 16, "--method", method
    assert run_process(*arguments).exit_status == 0
    assert run_process(*arguments, code=COUNT_COMPILATIONS).stdout == "0\n"


def test_only_a_run_that_compiles_reports_it(environment):
    code = "import logging; logging.basicConfig(level='INFO')" + RUN_KERNEL
    assert run_process(16, code=code, environment=environment).stderr.count("Compiling") == 1
    assert "Compiling" not in run_process(16, code=code, environment=environment).stderr
