"""Compare vectors of ids with gensim's, on node classification and on next-item prediction in a shop.

    python benchmarks/id_sequences.py DIRECTORY --peer-python PATH [cora pos digits communities shop]

DIRECTORY contains cora-edges.txt, cora-labels.txt, wikipedia-pos.mat and shop-visits.txt.xz. `digits` and
`communities` need no file, and `communities` requires networkx. docs/sequences.md has the sources and the results.
"""

import functools
import itertools
import lzma
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

import wordkin
from graphs import GRAPH_NAMES, compute_micro_f1, generate_random_walks, load_graph
from harness import add_peer_python_option, create_parser, make_peer_job, run_job

# "skip-gram" is the call that PecanPy makes.
GENSIM_PRESETS = {"defaults": {}, "skip-gram": {"sg": 1, "vector_size": 128, "window": 10, "epochs": 1}}
TASK_NAMES = (*GRAPH_NAMES, "shop")


def train_in_subprocess(make_job, sequences, options, peer_python):
    """Train through the gensim API of one side, and return the vectors and the job's metrics.

    Args:
        make_job: `make_peer_job` or `make_wordkin_job`.
        sequences: Lists of ids.
        options: The keywords of `Word2Vec`.
        peer_python: The interpreter for `make_peer_job`.
    """
    with tempfile.TemporaryDirectory() as directory:
        sequences_path = f"{directory}/sequences.txt"
        output = f"{directory}/vectors.npz"
        with open(sequences_path, "w", encoding="utf-8") as file:
            file.writelines(" ".join(map(str, sequence)) + "\n" for sequence in sequences)
        measurement = run_job(make_job("train_on_sequences", sequences_path, options, output), peer_python)
        with np.load(output) as arrays:
            return wordkin.Embeddings(arrays["words"].tolist(), arrays["vectors"]), measurement.metrics


def train_gensim(sequences, preset, seed, arguments):
    options = GENSIM_PRESETS[preset] | {"min_count": 1, "seed": seed, "workers": arguments.threads}
    embeddings, _ = train_in_subprocess(make_peer_job, sequences, options, arguments.peer_python)
    return embeddings


def make_graph_scorers(graph, seed, arguments):
    """Return, for each row of the output, a function that computes its micro-F1."""
    walks = generate_random_walks(graph.adjacency, seed)

    def score_wordkin():
        return compute_micro_f1(wordkin.train(walks, seed=seed, threads=arguments.threads), graph)

    def score_gensim(preset):
        return compute_micro_f1(train_gensim(walks.tolist(), preset, seed, arguments), graph)

    gensim_scorers = {f"gensim, {preset}": functools.partial(score_gensim, preset) for preset in GENSIM_PRESETS}
    return {"wordkin": score_wordkin, **gensim_scorers}


def make_shop_scorers(seed, arguments):
    """Return, for each row of the output, a function that computes its top-10 hit rate on each visit's last item."""
    with lzma.open(arguments.directory / "shop-visits.txt.xz", "rt") as file:
        visits = [items for items in map(str.split, file) if len(items) > 1]
    histories = [visit[:-1] for visit in visits]
    previous_items = [visit[-2] for visit in visits]
    targets = [visit[-1] for visit in visits]

    def compute_hit_rate(rankings):
        return np.mean([target in dict(ranking) for target, ranking in zip(targets, rankings, strict=True)])

    @functools.cache
    def train_wordkin():
        return wordkin.train(histories, ids=True, seed=seed, threads=arguments.threads)

    def score_wordkin(queries):
        return compute_hit_rate(train_wordkin().predict(queries))

    def score_gensim(preset):
        return compute_hit_rate(train_gensim(histories, preset, seed, arguments).neighbors(previous_items))

    def score_bigram_counts():
        successor_counts = defaultdict(Counter)
        for history in histories:
            for item, successor in itertools.pairwise(history):
                successor_counts[item][successor] += 1
        return compute_hit_rate(successor_counts[item].most_common(10) for item in previous_items)

    return {
        "wordkin, from the visit so far": functools.partial(score_wordkin, histories),
        "wordkin, from one item": functools.partial(score_wordkin, [[item] for item in previous_items]),
        **{f"gensim, {preset}": functools.partial(score_gensim, preset) for preset in GENSIM_PRESETS},
        "counts of pairs": score_bigram_counts,
    }


def format_scores(scores):
    """Format the mean of the scores, followed by each of them."""
    individual_scores = " ".join(f"{score:.3f}" for score in scores)
    return f"{np.mean(scores):.3f} ({individual_scores})"


def print_task_scores(task, arguments):
    scores_by_title = defaultdict(list)
    for seed in range(1, arguments.seeds + 1):
        if task == "shop":
            scorers = make_shop_scorers(seed, arguments)
        else:
            scorers = make_graph_scorers(load_graph(task, arguments.directory), seed, arguments)
        for title, compute_score in scorers.items():
            if title.startswith(arguments.only):
                scores_by_title[title].append(compute_score())
    for title, scores in scores_by_title.items():
        print(f"{task}, {title}: {format_scores(scores)}", flush=True)


def main():
    parser = create_parser(__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("tasks", nargs="*", choices=TASK_NAMES, default=TASK_NAMES)
    parser.add_argument("--seeds", type=int, default=2, help="the number of seeds")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--only", default="", help="run only the rows whose titles have this prefix")
    add_peer_python_option(parser, required=False)
    arguments = parser.parse_args()
    for task in arguments.tasks:
        print_task_scores(task, arguments)


if __name__ == "__main__":
    main()
