"""Compare GloVe with glove-python as whole processes, at equal settings and with wordkin's defaults.

    python benchmarks/glove_comparison.py CORPUS.txt --peer-python PATH [--sets SIMLEX MEN]

The corpus must be tokenized, with one document per line. Each side keeps its own learning rate and its own cap on the
weight of a count. The peer shares one matrix between words and contexts, so it trains on half as many entries.
It has no build for Python 3.13, so PATH must be a Python 3.12 interpreter.
"""

import os

from harness import (
    add_peer_python_option,
    add_similarity_sets_option,
    create_parser,
    format_flags,
    make_peer_job,
    print_table_header,
    print_table_row,
    run_command,
    run_job,
    score_vectors,
    use_temporary_working_directory,
)

DEFAULT_OPTIONS = {"method": "glove", "tokenizer": "whitespace", "min_count": 5, "threads": 2}
EQUAL_OPTIONS = DEFAULT_OPTIONS | {"dim": 100, "window": 10, "epochs": 10, "distance": "harmonic", "sample": 0}
MODEL_PATH = "model.wordkin"
PEER_PATH = "peer.npz"


def run_training(corpus, options):
    return run_command(["train", corpus, "-o", MODEL_PATH, *format_flags(options)])


def print_result(title, run, peer_run, score):
    print_table_row(
        title,
        f"{run.wall_seconds:.1f} s ({peer_run.wall_seconds / run.wall_seconds:.1f}x)",
        f"{run.cpu_seconds:.1f} s ({peer_run.cpu_seconds / run.cpu_seconds:.1f}x)",
        f"{run.peak_megabytes:,.0f}",
        f"{score:.3f}",
    )


def main():
    parser = create_parser(__doc__)
    parser.add_argument("corpus", type=os.path.abspath)
    add_similarity_sets_option(parser)
    add_peer_python_option(parser, required=True)
    arguments = parser.parse_args()
    corpus = arguments.corpus

    print_table_header("Run", "Time", "CPU time", "Peak MB", "Score")
    with use_temporary_working_directory():
        peer_run = run_job(make_peer_job("train_glove", corpus, EQUAL_OPTIONS, PEER_PATH), arguments.peer_python)
        print_result("glove-python", peer_run, peer_run, score_vectors(PEER_PATH, arguments.sets))
        for title, options in {"Ours, equal settings": EQUAL_OPTIONS, "Ours, defaults": DEFAULT_OPTIONS}.items():
            run_training(corpus, options | {"epochs": 1, "window": 1})  # compiles the kernels
            run = run_training(corpus, options)
            print_result(title, run, peer_run, score_vectors(MODEL_PATH, arguments.sets))


if __name__ == "__main__":
    main()
