"""Measure how CBOW scales with more threads, with two processes, and with ten times the text.

    python benchmarks/scaling.py CORPUS.txt [--sets SIMLEX MEN]

The row with two processes requires the `torch` extra.
"""

import os
from typing import NamedTuple

from harness import (
    CBOW_OPTIONS,
    Measurement,
    add_similarity_sets_option,
    create_parser,
    make_wordkin_job,
    print_table_header,
    print_table_row,
    run_job,
    score_vectors,
    use_temporary_working_directory,
    write_scaled_corpora,
)

TORCHRUN_ARGUMENTS = ("-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2")
MODEL_PATH = "model.wordkin"


class TrainingRun(NamedTuple):
    measurement: Measurement
    score: float


def print_ratios(title, run, baseline):
    print_table_row(
        title,
        f"{run.measurement.metrics['seconds'] / baseline.measurement.metrics['seconds']:.2f}x",
        f"{run.measurement.cpu_seconds / baseline.measurement.cpu_seconds:.2f}x",
        f"{run.measurement.peak_megabytes / baseline.measurement.peak_megabytes:.2f}x",
        f"{run.score - baseline.score:+.3f}",
    )


def print_scaling_table(corpus, similarity_sets):
    def run_training(path, launcher=(), **overrides):
        job = make_wordkin_job("train_as_rank", path, CBOW_OPTIONS | overrides, MODEL_PATH)
        measurement = run_job(job, launcher=launcher)
        return TrainingRun(measurement, score_vectors(MODEL_PATH, similarity_sets))

    write_scaled_corpora(corpus, "tenth.txt", "tenfold.txt")
    run_training("tenth.txt")  # compiles the kernels
    print_table_header("Against 2 threads", "Time", "CPU time", "Peak memory", "Score")
    baselines = {}
    for path, name in {"tenth.txt": "a tenth of the text", corpus: "the text"}.items():
        baselines[path] = run_training(path)
        for threads in (16, 64):
            print_ratios(f"`--threads {threads}` on {name}", run_training(path, threads=threads), baselines[path])

    distributed_run = run_training(corpus, TORCHRUN_ARGUMENTS, threads=1)
    print_ratios("Two ranks of one thread", distributed_run, baselines[corpus])
    tenfold_run = run_training("tenfold.txt", min_count=10 * CBOW_OPTIONS["min_count"])
    print_ratios("The text ten times, with the same vocabulary", tenfold_run, baselines[corpus])


def main():
    parser = create_parser(__doc__)
    parser.add_argument("corpus", type=os.path.abspath)
    add_similarity_sets_option(parser)
    arguments = parser.parse_args()
    with use_temporary_working_directory():
        print_scaling_table(arguments.corpus, arguments.sets)


if __name__ == "__main__":
    main()
