"""Time every feature and its peer in the same run, and print the speedups as a Markdown table.

    python benchmarks/peer_comparison.py SMALL.txt LARGE.txt --raw REVIEWS.jsonl --peer-python PATH
        [--sets SIMLEX MEN] [--only REGEX] [--startup FEW_REVIEWS.jsonl] [--headline] [--repeats N]

The text files must be tokenized, with one document per line. The `neural` row requires the `torch` extra. Run nothing
else on the machine meanwhile.

`--headline` runs only the command of CBOW and of the defaults, on each text file. `--startup` adds rows that divide
the time of a run that has to compile by that of the second run, so in them a lower ratio is better.
"""

import functools
import os
import re
import tempfile
from pathlib import Path

from comparisons import (
    RANDOM_VOCAB_SIZES,
    iter_random_vector_comparisons,
    iter_raw_corpus_comparisons,
    iter_tokenized_corpus_comparisons,
)
from harness import (
    add_peer_python_option,
    add_similarity_sets_option,
    compile_wordkin_bytecode,
    create_parser,
    print_table_header,
    print_table_row,
    run_command,
    run_job,
    score_vectors,
    use_temporary_working_directory,
)

# A process that takes less than this many seconds runs at least this many times.
_MAX_SHORT_RUN_SECONDS = 3.0
_MIN_SHORT_RUN_COUNT = 3
_HEADLINE_TITLE_PATTERN = "^(CBOW|defaults), "
_NEW_DIMS = 100, 300  # the most common choices: one below the default, and one above


@functools.cache
def run_shared_job(job, peer_python, repeat_index):
    """Run a job once for each `repeat_index`, however many comparisons use it."""
    return run_job(job, peer_python)


@functools.cache
def score_shared_vectors(path, similarity_sets, peer_python):
    return score_vectors(path, similarity_sets, peer_python)


def warm_kernel_cache(command):
    """Run a command once, or for one epoch if it trains iteratively."""
    if command[0] == "train" and "svd" not in command:
        index = command.index("--epochs") if "--epochs" in command else len(command)
        command = [*command[:index], "--epochs", 1, *command[index + 2 :]]
    run_command(command)


def select_median(measurements):
    """Return the measurement with the median time of the timed block, or else of the process. None if it is empty."""
    if not measurements:
        return None
    ordered = sorted(measurements, key=lambda measurement: measurement.metrics.get("seconds", measurement.wall_seconds))
    return ordered[len(ordered) // 2]


def measure_comparison(comparison, arguments):
    """Return the median measurements of the command, the library call and the peer, whose runs are interleaved."""
    for job in comparison.setup_jobs:
        run_shared_job(job, arguments.peer_python, 0)
    if comparison.command and not comparison.empty_kernel_cache:
        warm_kernel_cache(comparison.command)

    def needs_another_run(measurements):
        return len(measurements) < arguments.repeats or measurements[0].wall_seconds < _MAX_SHORT_RUN_SECONDS

    skips_library = (arguments.no_library or arguments.headline) and comparison.command
    command_runs = []
    library_runs = []
    peer_runs = []
    for repeat_index in range(max(_MIN_SHORT_RUN_COUNT, arguments.repeats)):
        if comparison.command and needs_another_run(command_runs):
            with tempfile.TemporaryDirectory() as empty_directory:
                cache_directory = empty_directory if comparison.empty_kernel_cache else None
                command_runs.append(run_command(comparison.command, kernel_cache_directory=cache_directory))
        if comparison.library_job and not skips_library and needs_another_run(library_runs):
            library_runs.append(run_job(comparison.library_job))
        if needs_another_run(peer_runs):
            peer_runs.append(run_shared_job(comparison.peer_job, arguments.peer_python, repeat_index))
    return select_median(command_runs), select_median(library_runs), select_median(peer_runs)


def print_comparison(comparison, arguments):
    command, library, peer = measure_comparison(comparison, arguments)
    scores = [
        score_shared_vectors(path, tuple(arguments.sets), arguments.peer_python) for path in comparison.scored_paths
    ]
    print_table_row(
        comparison.title,
        comparison.peer_name,
        f"{peer.wall_seconds / command.wall_seconds:.1f}x ({command.wall_seconds:.1f} s)" if command else "",
        f"{peer.metrics['seconds'] / library.metrics['seconds']:.1f}x" if library else "",
        f"{(command or library).peak_megabytes:,.0f} / {peer.peak_megabytes:,.0f}",
        " / ".join(f"{score:.3f}" for score in scores),
    )


def print_startup_comparisons(corpus, repeat_count):
    """Train at the defaults with an empty kernel cache, then again, and then with each of `_NEW_DIMS`."""
    options_by_title = {"first run": [], "second run": []} | {f"new --dim {dim}": ["--dim", dim] for dim in _NEW_DIMS}
    runs = {title: [] for title in options_by_title}
    for _ in range(repeat_count):
        with tempfile.TemporaryDirectory() as cache_directory:
            for title, options in options_by_title.items():
                command = ["train", corpus, "-o", "startup.wordkin", "--threads", 2, *options]
                runs[title].append(run_command(command, kernel_cache_directory=cache_directory))

    second_run = select_median(runs.pop("second run"))
    for title, measurements in runs.items():
        run = select_median(measurements)
        print_table_row(
            f"{title}, {Path(corpus).stem}",
            "the second run",
            f"{run.wall_seconds / second_run.wall_seconds:.1f} times as long ({run.wall_seconds:.1f} s)",
            "",
            f"{run.peak_megabytes:,.0f} / {second_run.peak_megabytes:,.0f}",
            "",
        )


def iter_comparisons(arguments):
    for corpus in arguments.corpora:
        yield from iter_tokenized_corpus_comparisons(corpus)
    for corpus in arguments.raw:
        yield from iter_raw_corpus_comparisons(corpus)
    for vocab_size in RANDOM_VOCAB_SIZES:
        yield from iter_random_vector_comparisons(vocab_size)


def main():
    parser = create_parser(__doc__)
    parser.add_argument("corpora", nargs="*", type=os.path.abspath, help="tokenized text files")
    parser.add_argument("--raw", nargs="*", type=os.path.abspath, default=[], help="JSON Lines with a reviewText key")
    parser.add_argument("--only", default="", help="a regular expression for the titles of the rows to run")
    parser.add_argument("--headline", action="store_true", help="run only CBOW and the defaults, as commands")
    parser.add_argument("--startup", type=os.path.abspath, help="a small corpus on which to time compilation")
    parser.add_argument("--repeats", type=int, default=1, help="the number of runs of each long job")
    parser.add_argument("--no-library", action="store_true", help="skip the library call of a row that has a command")
    add_similarity_sets_option(parser)
    add_peer_python_option(parser, required=True)
    arguments = parser.parse_args()

    compile_wordkin_bytecode()
    print_table_header("Job", "Peer", "Command", "Library", "Peak MB, ours / peer", "Score, ours / peer")
    with use_temporary_working_directory():
        if arguments.startup:
            print_startup_comparisons(arguments.startup, arguments.repeats)
        for comparison in iter_comparisons(arguments):
            is_selected = not arguments.headline or re.search(_HEADLINE_TITLE_PATTERN, comparison.title)
            if is_selected and re.search(arguments.only, comparison.title):
                print_comparison(comparison, arguments)


if __name__ == "__main__":
    main()
