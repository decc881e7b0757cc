"""Time the `wordkin train` command and gensim with 1, 2, 4, ... threads, up to the number of CPUs.

    python benchmarks/thread_scaling.py CORPUS.txt --peer-python PATH [--repeats 3]

Each time is that of the whole process, and the median of alternating runs. gensim has its defaults, in `corpus_file`
mode. Each ratio divides gensim's time at its best worker count by ours.
"""

import os
from collections import defaultdict
from statistics import median

from harness import (
    CBOW_OPTIONS,
    add_peer_python_option,
    compile_wordkin_bytecode,
    create_parser,
    format_flags,
    make_peer_job,
    print_table_header,
    print_table_row,
    run_command,
    run_job,
    use_temporary_working_directory,
)
from wordkin.compute.thread_pool import get_cpu_count

OPTIONS_BY_TITLE = {"CBOW at equal settings": CBOW_OPTIONS, "Defaults": {"tokenizer": "whitespace"}}
PEER_TITLE = "gensim"


def time_training(corpus, options):
    return run_command(["train", corpus, "-o", "model.wordkin", "--force", *format_flags(options)]).wall_seconds


def measure_medians(corpus, thread_counts, peer_python, repeat_count):
    """Return the median time in seconds for each pair of a title and a thread count."""
    for options in OPTIONS_BY_TITLE.values():
        time_training(corpus, options | {"epochs": 1})  # compiles the kernels
    times = defaultdict(list)
    for _ in range(repeat_count):
        for threads in thread_counts:
            for title, options in OPTIONS_BY_TITLE.items():
                times[title, threads].append(time_training(corpus, options | {"threads": threads}))
            peer_job = make_peer_job("train_gensim_word2vec", corpus, {"workers": threads}, "model.gensim")
            times[PEER_TITLE, threads].append(run_job(peer_job, peer_python).wall_seconds)
    return {key: median(seconds) for key, seconds in times.items()}


def main():
    parser = create_parser(__doc__)
    parser.add_argument("corpus", type=os.path.abspath)
    parser.add_argument("--repeats", type=int, default=3)
    add_peer_python_option(parser, required=True)
    arguments = parser.parse_args()

    cpu_count = get_cpu_count()
    thread_counts = sorted({cpu_count, *(2**power for power in range(cpu_count.bit_length()))})
    compile_wordkin_bytecode()
    with use_temporary_working_directory():
        medians = measure_medians(arguments.corpus, thread_counts, arguments.peer_python, arguments.repeats)

    best_peer_seconds = min(medians[PEER_TITLE, threads] for threads in thread_counts)
    print_table_header("Threads", PEER_TITLE, *OPTIONS_BY_TITLE)
    for threads in thread_counts:
        times = [medians[title, threads] for title in OPTIONS_BY_TITLE]
        cells = [f"{seconds:.1f} s ({best_peer_seconds / seconds:.1f}x)" for seconds in times]
        print_table_row(str(threads), f"{medians[PEER_TITLE, threads]:.1f} s", *cells)


if __name__ == "__main__":
    main()
