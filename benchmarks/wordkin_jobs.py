"""wordkin's side of each comparison, and the jobs that prepare and score files. See job_support.py."""

import importlib
import os
import sys
from pathlib import Path

import numpy as np
lazy import torch

import wordkin
from job_support import METRICS, iter_texts, read_contexts, record_time, run_requested_job, time_word2vec_class
lazy from wordkin.gensim import Word2Vec

_BASELINE_EXAMPLE_COUNT = 2000

# Preparation and scoring, which are not timed.


def write_random_vectors(vocab_size, dim, suffixes):
    """Write the same random vectors to `{vocab_size}.{suffix}` for each suffix."""
    words = [f"word{index}" for index in range(vocab_size)]
    vectors = np.random.default_rng(0).normal(0, 0.3, (vocab_size, dim)).round(5)
    embeddings = wordkin.Embeddings(words, vectors)
    for suffix in suffixes:
        embeddings.save(f"{vocab_size}.{suffix}")


def convert_vectors(path, output):
    wordkin.load(path).save(output)


def split_into_groups(corpus, directories):
    """Write the first and the second half of a corpus to `text.txt` in two new directories."""
    lines = list(iter_texts(corpus))
    middle = len(lines) // 2
    for directory, half in zip(directories, (lines[:middle], lines[middle:]), strict=True):
        Path(directory).mkdir()
        Path(directory, "text.txt").write_text("".join(half), "utf-8")


def compute_quality_scores(embeddings, similarity_sets):
    """Return Spearman's rho on each similarity set, and the analogy accuracy among the first 30,000 words.

    A score is NaN if the vocabulary covers too little of its set.
    """
    results = embeddings.evaluate("wordsim353", *similarity_sets)
    scores = {name: result["spearman"] for name, result in results.items()}
    scores["analogies"] = embeddings.evaluate("google-analogies", limit=30_000)["google-analogies"]["3cosadd"]
    return {name: np.nan if score is None else score for name, score in scores.items()}


def score_vectors(path, similarity_sets):
    scores = compute_quality_scores(wordkin.load(path), similarity_sets)
    METRICS["score"] = sum(scores.values()) / len(scores)


# Timed jobs.


def call_function(name, corpus, options):
    """Time a top-level function of wordkin that takes a corpus."""
    with record_time():
        getattr(wordkin, name)(corpus, **options)


def save_cooccurrence_matrix(corpus, options, output):
    with record_time():
        wordkin.cooccurrence(corpus, **options).save(output)


def train_as_rank(corpus, options, output):
    """Time training, alone or under torchrun, without the startup of Python, PyTorch and the launcher."""
    rank = os.environ.get("RANK")
    if rank is not None:
        importlib.import_module("torch.distributed")
    with record_time():
        wordkin.train(corpus, output=output, distributed=True, **options)
    if rank not in (None, "0"):
        sys.exit()  # only rank 0 reports its time, because it also saves the model


def train_on_sequences(sequences_path, options, output):
    vectors = time_word2vec_class(Word2Vec, sequences_path, options)
    np.savez(output, words=vectors.index_to_key, vectors=vectors.vectors)


def load_vectors(path):
    with record_time():
        wordkin.load(path)


def _time_calls(method, arguments, repeat_count=1):
    with record_time(repeat_count):
        for _ in range(repeat_count):
            method(*arguments)


def call_method(path, name, arguments):
    """Time a method of a model that has just been loaded."""
    _time_calls(getattr(wordkin.load(path), name), arguments)


def call_method_after_warmup(path, name, arguments, repeat_count=1):
    """Time a method of a model whose vectors have been paged in and whose norms are cached."""
    model = wordkin.load(path)
    model.most_similar(model.words[0])
    _time_calls(getattr(model, name), arguments, repeat_count)


def embed_texts(path, corpus):
    _time_calls(wordkin.load(path).embed, [list(iter_texts(corpus))])


def compare_models(first_path, second_path):
    _time_calls(wordkin.load(first_path).compare, [wordkin.load(second_path)])


def predict_masked_words(path, corpus, context_count, repeat_count=1):
    queries = [[*left, "___", *right] for left, right in read_contexts(corpus, context_count)]
    _time_calls(wordkin.load(path).predict, [queries], repeat_count)


def train_neural(corpus, output):
    """Report the seconds per training example of a one-epoch run, including reading and holdout evaluation."""
    with record_time():
        model = wordkin.train(corpus, "neural", epochs=1, device="cpu", output=output)
    example_count = int(model.counts.sum()) * (1 - model.settings["holdout"])
    METRICS["seconds"] /= example_count
    METRICS["cpu_seconds"] /= example_count


def train_neural_baseline(path):
    """Time the textbook loop, with a full softmax, SGD and one example per step, at the sizes of a saved model."""
    model = wordkin.load(path)
    window = model.settings["window"]
    network = wordkin.NeuralCBOW(len(model), model.settings["dim"], window, model.settings["hidden"])
    optimizer = torch.optim.SGD(network.parameters(), 0.001)
    examples = torch.randint(len(model), (_BASELINE_EXAMPLE_COUNT, 2 * window + 1))
    with record_time(len(examples)):
        for example in examples:
            optimizer.zero_grad()
            network.loss(example[None, 1:], example[:1]).backward()
            optimizer.step()


if __name__ == "__main__":
    run_requested_job(globals())
