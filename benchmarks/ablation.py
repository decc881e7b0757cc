"""Measure the effect of each default of the blend method: change one, train, and evaluate the vectors.

    python benchmarks/ablation.py CORPUS [--sets SIMLEX MEN] [--wordnet DIRECTORY] [--only REGEX]

The defaults are the settings at which no such change improved both the score and the neighbor lists. DIRECTORY
contains WordNet's data.noun and related files. Debian's wordnet-base installs them in /usr/share/wordnet.
"""

import re
import time
from functools import partial
from unittest import mock

import numpy as np

import wordkin
from harness import add_similarity_sets_option, create_parser, print_table_header, print_table_row
from job_support import iter_texts
from wordkin.training.blend import inflection, spelling, trainer
from wordkin.training.svd import word_order
from wordkin_jobs import compute_quality_scores
from wordnet import WordNet, evaluate_neighbors

# For each option, the factors by which its default is multiplied.
OPTION_FACTORS = {"order": [0, 1.5], "window": [0.5], "epochs": [2], "lr": [2 / 3], "sample": [0.3], "dim": [0.5]}
CONSTANT_PATCHES = {
    "no spelling": mock.patch.object(trainer, "_SPELLING_WEIGHT_BY_SIZE", {1: 1e-9}),
    "twice the spelling weight": mock.patch.object(trainer, "_SPELLING_WEIGHT_BY_SIZE", {1e5: 5, 4e6: 3, 17e6: 2.4}),
    "spelling as without a lemmatizer": mock.patch.object(trainer, "LIGHT_SPELLING", spelling.FULL_SPELLING),
    "no inflections": mock.patch.object(inflection, "_PREDICTION_WEIGHT", 0),
    "full n-gram weight from cosine 0.01": mock.patch.object(spelling, "_FULL_WEIGHT_COSINE", 0.01),
    "no whitening": mock.patch.object(trainer, "_WHITENING_POWER", 0),
    "20,000 word-order contexts": mock.patch.object(word_order, "_MAX_CONTEXT_COUNT", 20_000),
    "skip-bigrams at full weight": mock.patch.object(word_order, "_SKIP_BIGRAM_WEIGHT", 1),
}


def train_with_patch(corpus, patch):
    with patch:
        return wordkin.train(corpus)


def train_incrementally(corpus, update_count):
    texts = list(iter_texts(corpus))
    model = None
    for index in range(update_count):
        start = len(texts) * index // update_count
        stop = len(texts) * (index + 1) // update_count
        model = wordkin.train(texts[start:stop], start_from=model)
    return model


def iter_variants(corpus, default_settings):
    """Yield the title of each variant, and a function that trains it."""
    for method in ("cbow", "svd"):
        yield f"--method {method}", partial(wordkin.train, corpus, method)
    for name, factors in OPTION_FACTORS.items():
        default = default_settings[name]
        for factor in factors:
            value = type(default)(default * factor)
            yield f"--{name} {value:.3g}", partial(wordkin.train, corpus, **{name: value})
    for title, patch in CONSTANT_PATCHES.items():
        yield title, partial(train_with_patch, corpus, patch)
    yield "a chain of ten updates", partial(train_incrementally, corpus, 10)


def train_and_evaluate(train_model, similarity_sets, wordnet):
    """Return the trained model and its metrics."""
    start = time.process_time()
    model = train_model()
    cpu_seconds = time.process_time() - start
    scores = compute_quality_scores(model, similarity_sets)
    mean_score = np.mean(list(scores.values()))
    return model, {"CPU s": cpu_seconds, **scores, "mean": mean_score, **evaluate_neighbors(model, wordnet)}


def print_metrics(title, metrics):
    print_table_row(title, *(f"{value:.3f}" for value in metrics.values()))


def main():
    parser = create_parser(__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--wordnet", default="/usr/share/wordnet", metavar="DIRECTORY")
    parser.add_argument("--only", default="", help="a regular expression for the rows to run besides the defaults")
    add_similarity_sets_option(parser)
    arguments = parser.parse_args()
    wordnet = WordNet(arguments.wordnet)

    default_model, metrics = train_and_evaluate(partial(wordkin.train, arguments.corpus), arguments.sets, wordnet)
    print_table_header("Run", *metrics)
    print_metrics("defaults", metrics)
    for title, train_model in iter_variants(arguments.corpus, default_model.settings):
        if re.search(arguments.only, title):
            _, metrics = train_and_evaluate(train_model, arguments.sets, wordnet)
            print_metrics(title, metrics)


if __name__ == "__main__":
    main()
