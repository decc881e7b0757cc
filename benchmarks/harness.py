"""Run commands and jobs in subprocesses, measure them, and print Markdown tables."""

import argparse
import compileall
import contextlib
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

# gensim's defaults, in wordkin's names: those that apply to every method, and those of CBOW.
COMMON_OPTIONS = {"tokenizer": "whitespace", "dim": 100, "window": 5, "min_count": 5, "threads": 2}
CBOW_OPTIONS = COMMON_OPTIONS | {"method": "cbow", "negative": 5, "sample": 1e-3, "epochs": 5}

_BENCHMARK_DIRECTORY = Path(__file__).resolve().parent
_MAXRSS_UNITS_PER_MEGABYTE = 1e6 if sys.platform == "darwin" else 1e3
_MAX_ERROR_LENGTH = 2000


@dataclass(frozen=True)
class Measurement:
    """The cost of a whole process."""

    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float
    metrics: dict = field(default_factory=dict)  # what a job reported, such as the "seconds" of its timed block


class Job(NamedTuple):
    """A call of a function in one of the job modules."""

    module: str
    function: str
    arguments_json: str


def make_wordkin_job(function, *arguments):
    return Job("wordkin_jobs", function, json.dumps(arguments))


def make_peer_job(function, *arguments):
    return Job("peer_jobs", function, json.dumps(arguments))


def make_lower_bound_job(function, *arguments):
    return Job("lower_bound_jobs", function, json.dumps(arguments))


def _measure_process(command, environment=None):
    """Run a process, and return its `Measurement` and its standard output. Exit if it fails."""
    command = [str(argument) for argument in command]
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=stdout, stderr=stderr, env=environment)
        _, wait_status, usage = os.wait4(process.pid, 0)
        wall_seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(wait_status)
        if process.returncode:
            stderr.seek(0)
            raise SystemExit(
                f"{command} exited with status {process.returncode}:\n{stderr.read()[-_MAX_ERROR_LENGTH:]}"
            )
        stdout.seek(0)
        output = stdout.read()
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Measurement(wall_seconds, cpu_seconds, usage.ru_maxrss / _MAXRSS_UNITS_PER_MEGABYTE), output


def run_command(arguments, *, kernel_cache_directory=None):
    """Measure the `wordkin` command. With an empty `kernel_cache_directory` it compiles, as after installation."""
    environment = os.environ | {"NUMBA_CACHE_DIR": kernel_cache_directory} if kernel_cache_directory else None
    measurement, _ = _measure_process([sys.executable, "-m", "wordkin", *arguments], environment)
    return measurement


def run_job(job, peer_python=None, *, launcher=()):
    """Measure a job in a new process.

    Args:
        job: The job to run.
        peer_python: The interpreter for a job of peer_jobs.py.
        launcher: Arguments of the interpreter that precede the job's script.
    """
    interpreter = peer_python if job.module == "peer_jobs" else sys.executable
    if interpreter is None:
        raise SystemExit(f"The job {job.function} requires --peer-python. See benchmarks/peer-requirements.txt.")
    script = _BENCHMARK_DIRECTORY / f"{job.module}.py"
    measurement, output = _measure_process([interpreter, *launcher, script, job.function, job.arguments_json])
    return replace(measurement, metrics=json.loads(output.splitlines()[-1]))


def score_vectors(path, similarity_sets, peer_python=None):
    """Return the mean quality score of the vectors in a file. gensim's `.kv` files require `peer_python`."""
    if path.endswith(".kv"):
        converted_path = f"{path}.npz"
        run_job(make_peer_job("convert_keyed_vectors_to_npz", path, converted_path), peer_python)
        path = converted_path
    return run_job(make_wordkin_job("score_vectors", path, similarity_sets)).metrics["score"]


def format_flags(options):
    """Convert keyword options to command-line arguments."""
    arguments = []
    for name, value in options.items():
        arguments.append(f"--{name.replace('_', '-')}")
        if value is not True:
            arguments.append(value)
    return arguments


def write_scaled_corpora(corpus, tenth_path, tenfold_path):
    """Write every tenth line of a corpus to one file, and ten copies of the corpus to another."""
    with open(corpus, "rb") as source, open(tenth_path, "wb") as tenth, open(tenfold_path, "wb") as tenfold:
        tenth.writelines(itertools.islice(source, 0, None, 10))
        for _ in range(10):
            source.seek(0)
            shutil.copyfileobj(source, tenfold)


def compile_wordkin_bytecode():
    """Compile wordkin's bytecode, as pip has done for the peers."""
    compileall.compile_dir(Path(find_spec("wordkin").origin).parent, quiet=1)


@contextlib.contextmanager
def use_temporary_working_directory():
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        yield


def create_parser(description):
    return argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)


def _find_interpreter(name):
    path = shutil.which(name)
    if path is None:
        raise argparse.ArgumentTypeError(f"{name} is not an executable file")
    return os.path.abspath(path)  # resolving symbolic links would leave the virtual environment


def add_peer_python_option(parser, *, required):
    parser.add_argument(
        "--peer-python",
        type=_find_interpreter,
        required=required,
        metavar="PATH",
        help="a Python interpreter that has the packages of benchmarks/peer-requirements.txt",
    )


def add_similarity_sets_option(parser):
    parser.add_argument(
        "--sets", nargs="*", type=os.path.abspath, default=[], help="additional similarity sets for the score"
    )


def print_table_row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def print_table_header(*titles):
    print_table_row(*titles)
    print_table_row(*["---"] * len(titles))
