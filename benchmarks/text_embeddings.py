"""Measure the quality and the speed of text embeddings, search and themes, against TF-IDF and gensim.

    python benchmarks/text_embeddings.py similarity MODEL PAIRS.csv
    python benchmarks/text_embeddings.py classification ITEMS.csv
    python benchmarks/text_embeddings.py speed MODEL REVIEWS.jsonl --peer-python PATH
    python benchmarks/text_embeddings.py scaling MODEL REVIEWS.jsonl

A row of PAIRS.csv has two sentences and a rating, as in the STS Benchmark. A row of ITEMS.csv has a class and then
text, as in AG News. A record of REVIEWS.jsonl has its text in `reviewText`. All times are CPU times.
"""

import csv
import os
import re
import time

import numpy as np
lazy from scipy.stats import spearmanr
lazy from sklearn.cluster import KMeans
lazy from sklearn.feature_extraction.text import TfidfVectorizer
lazy from sklearn.linear_model import LogisticRegression
lazy from sklearn.metrics import normalized_mutual_info_score
lazy from sklearn.model_selection import StratifiedKFold, cross_val_score
lazy from sklearn.pipeline import make_pipeline

import wordkin
from harness import (
    add_peer_python_option,
    create_parser,
    make_peer_job,
    run_command,
    run_job,
    use_temporary_working_directory,
    write_scaled_corpora,
)
from job_support import iter_texts
lazy from wordkin.sklearn import Vectorizer

SEARCH_QUERY = "the battery dies too fast"
DIGIT_NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
SEED_COUNT = 5
FOLD_COUNT = 5


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def normalize_text(text):
    """Normalize as in the text8 corpus: spell out digits, and keep only the letters a to z."""
    text = re.sub("[0-9]", lambda digit: f" {DIGIT_NAMES[int(digit[0])]} ", text.lower())
    return re.sub("[^a-z]+", " ", text)


def measure_similarity(arguments):
    model = wordkin.load(arguments.model)
    first_texts, second_texts, ratings = zip(*read_csv(arguments.pairs), strict=True)
    for weighted in (True, False):
        first_vectors = model.embed(map(normalize_text, first_texts), weighted=weighted)
        second_vectors = model.embed(map(normalize_text, second_texts), weighted=weighted)
        norm_products = np.linalg.norm(first_vectors, axis=1) * np.linalg.norm(second_vectors, axis=1)
        cosines = (first_vectors * second_vectors).sum(axis=1) / np.maximum(norm_products, 1e-9)
        correlation = spearmanr(cosines, list(map(float, ratings))).statistic
        print(f"weighted={weighted}: Spearman {correlation:.3f}")


def measure_classification(arguments):
    """Print how well the themes match the classes, and the accuracy of a linear classifier."""
    rows = read_csv(arguments.items)
    labels = [row[0] for row in rows]
    texts = [" ".join(row[1:]) for row in rows]
    class_count = len(set(labels))
    model = wordkin.train(texts, threads=2)
    tfidf = TfidfVectorizer(sublinear_tf=True, stop_words="english")
    tfidf_matrix = tfidf.fit_transform(texts)

    for seed in range(1, SEED_COUNT + 1):
        theme_ids = np.zeros(len(texts), int)  # 0 for a text in no theme
        for theme_id, theme in enumerate(model.themes(texts, class_count, seed=seed), start=1):
            theme_ids[theme.documents] = theme_id
        cluster_ids = KMeans(class_count, n_init=10, random_state=seed).fit_predict(tfidf_matrix)
        theme_nmi = normalized_mutual_info_score(labels, theme_ids)
        tfidf_nmi = normalized_mutual_info_score(labels, cluster_ids)
        print(f"seed {seed}: NMI {theme_nmi:.3f}, with TF-IDF and k-means {tfidf_nmi:.3f}")

    folds = StratifiedKFold(FOLD_COUNT, shuffle=True, random_state=1)
    for vectorizer in (Vectorizer(threads=2), tfidf):
        pipeline = make_pipeline(vectorizer, LogisticRegression(max_iter=1000))
        accuracy = cross_val_score(pipeline, texts, labels, cv=folds).mean()
        print(f"{type(vectorizer).__name__}: accuracy {accuracy:.3f} over {FOLD_COUNT} folds")


def measure_best_cpu_seconds(command):
    return min(run_command(command).cpu_seconds for _ in range(2))


def measure_speed(arguments):
    texts = list(iter_texts(arguments.reviews))
    wordkin.load(arguments.model).embed(texts[:2])  # loads the kernels
    model = wordkin.load(arguments.model)
    start = time.process_time()
    model.embed(texts)
    embed_seconds = time.process_time() - start

    with use_temporary_working_directory():
        model.save("vectors.bin")
        run_job(make_peer_job("convert_binary_to_keyed_vectors", "vectors.bin", "vectors.kv"), arguments.peer_python)
        peer_run = run_job(make_peer_job("embed_texts", "vectors.kv", arguments.reviews), arguments.peer_python)
    peer_seconds = peer_run.metrics["cpu_seconds"]
    print(f"embed {embed_seconds:.2f} s, gensim's loop {peer_seconds:.2f} s: {peer_seconds / embed_seconds:.1f}x")

    vocab_seconds = measure_best_cpu_seconds(["vocab", arguments.reviews])
    search_seconds = measure_best_cpu_seconds(["search", arguments.model, SEARCH_QUERY, arguments.reviews])
    ratio = search_seconds / vocab_seconds
    print(f"wordkin search {search_seconds:.2f} s, wordkin vocab {vocab_seconds:.2f} s: {ratio:.2f}x")


def measure_scaling(arguments):
    """Print the cost of each command on a tenth of the reviews, on all of them, and on ten copies."""
    commands = {
        "search": ["search", arguments.model, SEARCH_QUERY],
        "search -n 0 -o": ["search", "-n", "0", "-o", "scores.csv", arguments.model, SEARCH_QUERY],
        "themes": ["themes", arguments.model],
    }
    with use_temporary_working_directory():
        write_scaled_corpora(arguments.reviews, "tenth.jsonl", "tenfold.jsonl")
        for title, command in commands.items():
            runs = [run_command([*command, path]) for path in ("tenth.jsonl", arguments.reviews, "tenfold.jsonl")]
            cells = [f"{run.cpu_seconds:.1f} CPU s, {run.peak_megabytes:.0f} MB" for run in runs]
            print(title, *cells, sep=" | ", flush=True)


def main():
    parser = create_parser(__doc__)
    subparsers = parser.add_subparsers(required=True)

    def add_benchmark(name, function, *path_arguments):
        subparser = subparsers.add_parser(name)
        subparser.set_defaults(run_benchmark=function)
        for argument in path_arguments:
            subparser.add_argument(argument, type=os.path.abspath)
        return subparser

    add_benchmark("similarity", measure_similarity, "model", "pairs")
    add_benchmark("classification", measure_classification, "items")
    speed_parser = add_benchmark("speed", measure_speed, "model", "reviews")
    add_peer_python_option(speed_parser, required=True)
    add_benchmark("scaling", measure_scaling, "model", "reviews")
    arguments = parser.parse_args()
    arguments.run_benchmark(arguments)


if __name__ == "__main__":
    main()
