"""The peers' side of each comparison. See job_support.py for how a job runs.

This module runs in the peer interpreter, so it must run on Python 3.12 and must not import wordkin. Each job imports
only what it needs, so that its process costs what a user's script would, and does so outside the timed block. Peers
save what they train, as the `wordkin` command does.
"""

import random
import tempfile
from collections import Counter
from contextlib import contextmanager

import numpy as np

from job_support import iter_texts, read_contexts, record_time, run_requested_job, split_texts, time_word2vec_class

THREAD_COUNT = 2


def _load_keyed_vectors(path):
    """Load the vectors from a saved gensim `KeyedVectors` or `Word2Vec`."""
    from gensim.models import KeyedVectors

    loaded = KeyedVectors.load(path)
    return getattr(loaded, "wv", loaded)


def _save_npz(vectors, output):
    np.savez(output, words=vectors.index_to_key, vectors=vectors.vectors)


# Conversions, which are not timed.


def convert_binary_to_keyed_vectors(path, output):
    from gensim.models import KeyedVectors

    KeyedVectors.load_word2vec_format(path, binary=True).save(output)


def convert_keyed_vectors_to_npz(path, output):
    _save_npz(_load_keyed_vectors(path), output)


# Reading and training.


def build_vocabulary(corpus):
    from gensim.models import Word2Vec
    from gensim.utils import simple_preprocess

    with record_time():
        Word2Vec().build_vocab(map(simple_preprocess, iter_texts(corpus)))


def count_phrases(corpus):
    from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases

    with record_time():
        documents = map(str.split, iter_texts(corpus))
        phrases = Phrases(documents, threshold=0.5, scoring="npmi", connector_words=ENGLISH_CONNECTOR_WORDS).freeze()
        Counter(token for text in iter_texts(corpus) for token in phrases[text.split()])


def train_gensim_word2vec(corpus, options, output):
    from gensim.models import Word2Vec

    with record_time():
        Word2Vec(corpus_file=corpus, **{"workers": THREAD_COUNT} | options).save(output)


def train_gensim_fasttext(corpus, output):
    from gensim.models import FastText

    with record_time():
        FastText(corpus_file=corpus, workers=THREAD_COUNT).wv.save(output)


def train_on_sequences(sequences_path, options, output):
    from gensim.models import Word2Vec

    _save_npz(time_word2vec_class(Word2Vec, sequences_path, options), output)


def train_fasttext(corpus, output):
    import fasttext

    with record_time():
        model = fasttext.train_unsupervised(
            corpus, "cbow", dim=100, ws=5, neg=5, t=1e-3, epoch=5, thread=THREAD_COUNT, verbose=0
        )
        model.save_model(output)


def train_glove(corpus, options, output):
    """Train glove-python. `options` has wordkin's names for the settings."""
    from glove import Corpus, Glove

    with record_time():
        counts = Counter(token for text in iter_texts(corpus) for token in text.split())
        words = [word for word, count in counts.most_common() if count >= options["min_count"]]
        cooccurrences = Corpus({word: row for row, word in enumerate(words)})
        cooccurrences.fit(map(str.split, iter_texts(corpus)), window=options["window"], ignore_missing=True)
        model = Glove(no_components=options["dim"], random_state=1)
        model.fit(cooccurrences.matrix, epochs=options["epochs"], no_threads=options["threads"])
        np.savez(output, words=words, vectors=model.word_vectors.astype(np.float32))


@contextmanager
def _time_hyperhyper(corpus):
    """Yield a `hyperhyper.Bunch`, and time both its construction and the block."""
    import hyperhyper

    with record_time(), tempfile.TemporaryDirectory() as directory:
        encoded_corpus = hyperhyper.Corpus.from_file(corpus, preproc_func=split_texts, no_below=5, keep_n=10**7)
        yield hyperhyper.Bunch(f"{directory}/bunch", encoded_corpus)


def train_hyperhyper(corpus, output):
    with _time_hyperhyper(corpus) as bunch:
        bunch.svd(dim=100, pair_args={"window": 5}, keyed_vectors=True, evaluate=False).save(output)


def build_pmi_matrix(corpus):
    with _time_hyperhyper(corpus) as bunch:
        bunch.pmi_matrix(pair_args={"window": 5})  # this also saves the matrix


# Files and queries.


def load_vectors(path):
    """Time the loading. The query afterwards makes the whole process comparable with `wordkin similar`."""
    from gensim.models import KeyedVectors, fasttext

    with record_time():
        if path.endswith(".kv"):
            vectors = KeyedVectors.load(path, mmap="r")
        elif "fasttext" in path:
            vectors = fasttext.load_facebook_vectors(path)
        else:
            vectors = KeyedVectors.load_word2vec_format(
                path, binary=path.endswith(".bin"), no_header=path.endswith(".glove")
            )
    vectors.most_similar(vectors.index_to_key[1])


def save_vectors(path, output):
    vectors = _load_keyed_vectors(path)
    with record_time():
        if output.endswith(".kv"):
            vectors.save(output)
        else:
            vectors.save_word2vec_format(
                output, binary=output.endswith(".bin"), write_header=not output.endswith(".glove")
            )


def find_neighbors(path, words, repeat_count=1):
    vectors = _load_keyed_vectors(path)
    vectors.fill_norms()
    with record_time(repeat_count):
        for word in words * repeat_count:
            vectors.most_similar(word)


def predict_masked_words(path, corpus, context_count, repeat_count=1):
    from gensim.models import Word2Vec

    model = Word2Vec.load(path)
    contexts = read_contexts(corpus, context_count)
    with record_time(repeat_count):
        for left, right in contexts * repeat_count:
            model.predict_output_word(left + right)


def evaluate_vectors(path):
    from gensim.test.utils import datapath

    vectors = _load_keyed_vectors(path)
    with record_time():
        vectors.evaluate_word_pairs(datapath("wordsim353.tsv"))
        vectors.evaluate_word_analogies(datapath("questions-words.txt"))


def compare_models(first_path, second_path, max_word_count):
    """Rank the shared words by the overlap of their neighbors in both models (Gonen et al. 2020)."""
    first = _load_keyed_vectors(first_path)
    second = _load_keyed_vectors(second_path)

    def count_shared_neighbors(word):
        first_neighbors = dict(first.most_similar(word, restrict_vocab=max_word_count))
        second_neighbors = dict(second.most_similar(word, restrict_vocab=max_word_count))
        return len(first_neighbors.keys() & second_neighbors.keys())

    with record_time():
        shared_words = [word for word in first.index_to_key if word in second]
        sorted(shared_words[:max_word_count], key=count_shared_neighbors)


# Texts and analyses.


def embed_texts(path, corpus):
    from gensim.utils import simple_preprocess

    vectors = _load_keyed_vectors(path)
    texts = list(iter_texts(corpus))
    with record_time():
        for text in texts:
            vectors.get_mean_vector(simple_preprocess(text) or ["the"])


def _compute_mean_vectors(vectors, corpus):
    documents = (text.split() or ["the"] for text in iter_texts(corpus))
    return np.array([vectors.get_mean_vector(tokens, post_normalize=True) for tokens in documents])


def search_texts(path, query, corpus):
    vectors = _load_keyed_vectors(path)
    with record_time():
        scores = _compute_mean_vectors(vectors, corpus) @ vectors.get_mean_vector(query.split())
        scores.argsort()


def cluster_texts(path, corpus):
    """Compute only the clusters, without the labels and quotes of `wordkin themes`."""
    from sklearn.cluster import KMeans

    vectors = _load_keyed_vectors(path)
    with record_time():
        KMeans(12, random_state=1).fit(_compute_mean_vectors(vectors, corpus))


def contrast_groups(directories):
    """Train a model for each of two groups and align them. This common method has no significance test."""
    from gensim.models import Word2Vec
    from scipy.linalg import orthogonal_procrustes

    with record_time():
        first, second = (Word2Vec(corpus_file=f"{name}/text.txt", workers=THREAD_COUNT).wv for name in directories)
        words = [word for word in first.index_to_key if word in second]
        rotation, _ = orthogonal_procrustes(first[words], second[words])
        similarities = (first[words] @ rotation * second[words]).sum(axis=1)
        similarities.argsort()


def project_onto_axis(corpus, poles, words, resample_count):
    """Train a model on the whole corpus and on each of `resample_count` random halves, and project `words`."""
    from gensim.models import Word2Vec

    with record_time():
        documents = split_texts(iter_texts(corpus))
        halves = [random.Random(seed).sample(documents, len(documents) // 2) for seed in range(resample_count)]
        for sample in [documents, *halves]:
            vectors = Word2Vec(sample, workers=THREAD_COUNT).wv
            vectors[words] @ (vectors[poles[0]] - vectors[poles[1]])


# Plots. As on wordkin's side, the plotting libraries are imported inside the timed block.


def _save_neighbor_plot(vectors, words, output):
    from matplotlib.figure import Figure
    from sklearn.manifold import TSNE

    neighbors = [neighbor for word in words for neighbor, _ in vectors.most_similar(word)]
    labels = list(dict.fromkeys(words + neighbors))
    points = TSNE(perplexity=10, metric="cosine").fit_transform(vectors[labels])
    figure = Figure(figsize=(9, 7))
    axes = figure.add_subplot()
    axes.scatter(*points.T)
    for label, point in zip(labels, points, strict=True):
        axes.annotate(label, point)
    figure.savefig(output, dpi=160)


def _compute_map_data(vectors, word_count):
    from sklearn.manifold import TSNE

    TSNE(n_jobs=THREAD_COUNT).fit_transform(vectors.get_normed_vectors()[:word_count])
    for word in vectors.index_to_key[:word_count]:
        vectors.most_similar(word)


def plot_neighbors(path, words):
    vectors = _load_keyed_vectors(path)
    with record_time():
        _save_neighbor_plot(vectors, words, "peer.png")


def build_word_map(path, word_count):
    vectors = _load_keyed_vectors(path)
    with record_time():
        _compute_map_data(vectors, word_count)


def build_report(corpus, words, map_word_count):
    """Do less than `wordkin report`: one model with gensim's cheaper defaults, one plot, and the data of the map."""
    from gensim.models import Word2Vec
    from gensim.utils import simple_preprocess

    with record_time():
        documents = [simple_preprocess(text) for text in iter_texts(corpus)]
        vectors = Word2Vec(documents, workers=THREAD_COUNT).wv
        _save_neighbor_plot(vectors, words, "peer.svg")
        _compute_map_data(vectors, map_word_count)


if __name__ == "__main__":
    run_requested_job(globals())
