"""Time file operations, queries and plots in the library, against a lower bound for this machine and the peer.

    python benchmarks/lower_bounds.py --peer-python PATH [--repeats 5]

A lower bound is the time of the unavoidable part of a job. Where the peer takes less than twice as long as that, no
program with the same guarantees can be twice as fast as the peer.
"""

import statistics
from typing import NamedTuple

from comparisons import (
    RANDOM_VOCAB_SIZES,
    SINGLE_QUERY_REPEAT_COUNT,
    iter_random_vector_comparisons,
    make_random_vector_jobs,
)
from harness import (
    Job,
    add_peer_python_option,
    compile_wordkin_bytecode,
    create_parser,
    make_lower_bound_job,
    print_table_header,
    print_table_row,
    run_job,
    use_temporary_working_directory,
)

_PLOT_LABEL_COUNT = 55  # five words with ten neighbors each


class LowerBound(NamedTuple):
    description: str
    job: Job


def make_lower_bounds(vocab_size):
    """Return the lower bounds, keyed by the part of a comparison's title before the first comma."""
    model_path = f"{vocab_size}.wordkin"
    lower_bounds = {
        "load .wordkin": LowerBound(
            "read the bytes, index the words",
            make_lower_bound_job("read_bytes_and_index_words", model_path, vocab_size),
        ),
        "save .parquet": LowerBound(
            "import PyArrow, encode without writing", make_lower_bound_job("encode_parquet", model_path)
        ),
        "load .parquet": LowerBound(
            "import PyArrow, decode", make_lower_bound_job("decode_parquet", f"{vocab_size}.parquet")
        ),
        "one query": LowerBound(
            "matrix times vector",
            make_lower_bound_job("multiply_matrix_by_vector", model_path, SINGLE_QUERY_REPEAT_COUNT),
        ),
        "plot": LowerBound(
            f"import Matplotlib, save {_PLOT_LABEL_COUNT} labels",
            make_lower_bound_job("draw_labels", _PLOT_LABEL_COUNT),
        ),
    }
    for suffix in ("wordkin", "bin", "npz"):
        job = make_lower_bound_job("write_bytes_atomically", f"{vocab_size}.{suffix}")
        lower_bounds[f"save .{suffix}"] = LowerBound("write the bytes, `fsync`, replace", job)
    return lower_bounds


def measure_median_milliseconds(jobs, repeat_count, peer_python):
    """Return the median time of each job over interleaved runs."""
    for job in jobs:  # an untimed run creates the files that the timed runs replace
        run_job(job, peer_python)
    rounds = [[run_job(job, peer_python).metrics["seconds"] for job in jobs] for _ in range(repeat_count)]
    return [1000 * statistics.median(seconds) for seconds in zip(*rounds, strict=True)]


def print_rows(vocab_size, repeat_count, peer_python):
    for job in make_random_vector_jobs(vocab_size):
        run_job(job, peer_python)
    lower_bounds = make_lower_bounds(vocab_size)
    for comparison in iter_random_vector_comparisons(vocab_size):
        feature = comparison.title.partition(",")[0]
        if lower_bound := lower_bounds.get(feature):
            jobs = [comparison.library_job, lower_bound.job, comparison.peer_job]
            medians = measure_median_milliseconds(jobs, repeat_count, peer_python)
            print_table_row(comparison.title, lower_bound.description, *(f"{median:.3g}" for median in medians))


def main():
    parser = create_parser(__doc__)
    parser.add_argument("--repeats", type=int, default=5, help="the number of timed runs of each job")
    add_peer_python_option(parser, required=True)
    arguments = parser.parse_args()

    compile_wordkin_bytecode()
    print_table_header("Job", "Lower bound", "Ours, ms", "Lower bound, ms", "Peer, ms")
    with use_temporary_working_directory():
        for vocab_size in RANDOM_VOCAB_SIZES:
            print_rows(vocab_size, arguments.repeats, arguments.peer_python)


if __name__ == "__main__":
    main()
