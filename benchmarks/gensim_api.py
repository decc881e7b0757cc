"""Compare `wordkin.gensim` with gensim on random walks, passed as lists of strings as PecanPy and node2vec do.

    python benchmarks/gensim_api.py DIRECTORY --peer-python PATH [cora pos digits communities] [--only skip-gram]

DIRECTORY is that of id_sequences.py. The times cover the whole `Word2Vec` call, including its vocabulary scan, after a
warm-up call has compiled the kernels. Run nothing else on the machine meanwhile.
"""

from collections import defaultdict
from pathlib import Path

import numpy as np

from graphs import GRAPH_NAMES, compute_micro_f1, generate_random_walks, load_graph
from harness import add_peer_python_option, create_parser, make_peer_job, make_wordkin_job
from id_sequences import GENSIM_PRESETS, format_scores, train_in_subprocess

JOB_FACTORIES = {"gensim": make_peer_job, "wordkin": make_wordkin_job}


def compare_libraries(graph_name, preset, arguments):
    graph = load_graph(graph_name, arguments.directory)
    wall_seconds = defaultdict(list)
    cpu_seconds = defaultdict(list)
    scores = defaultdict(list)
    for seed in range(1, arguments.seeds + 1):
        walks = generate_random_walks(graph.adjacency, seed).tolist()
        options = GENSIM_PRESETS[preset] | {"min_count": 0, "seed": seed, "workers": arguments.workers}
        for library, make_job in JOB_FACTORIES.items():
            embeddings, metrics = train_in_subprocess(make_job, walks, options, arguments.peer_python)
            wall_seconds[library].append(metrics["seconds"])
            cpu_seconds[library].append(metrics["cpu_seconds"])
            scores[library].append(compute_micro_f1(embeddings, graph))

    title = f"{graph_name}, {preset}"
    for library in JOB_FACTORIES:
        times = f"{np.mean(wall_seconds[library]):.2f} s ({np.mean(cpu_seconds[library]):.2f} s of CPU)"
        print(f"{title}, {library}: {times}, micro-F1 {format_scores(scores[library])}")
    wall_speedup = np.mean(wall_seconds["gensim"]) / np.mean(wall_seconds["wordkin"])
    cpu_speedup = np.mean(cpu_seconds["gensim"]) / np.mean(cpu_seconds["wordkin"])
    print(f"{title}: {wall_speedup:.1f}x as fast ({cpu_speedup:.1f}x by CPU)", flush=True)


def main():
    parser = create_parser(__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("graphs", nargs="*", choices=GRAPH_NAMES, default=["cora", "pos"])
    parser.add_argument("--seeds", type=int, default=3, help="the number of seeds")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--only", choices=GENSIM_PRESETS, help="run only this preset")
    add_peer_python_option(parser, required=True)
    arguments = parser.parse_args()
    presets = [arguments.only] if arguments.only else GENSIM_PRESETS
    for graph_name in arguments.graphs:
        for preset in presets:
            compare_libraries(graph_name, preset, arguments)


if __name__ == "__main__":
    main()
