"""Embedding of whole texts, as weighted sums of the unit vectors of their words."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from wordkin.compute.blas import limit_blas_threads
from wordkin.compute.jit import jit_kernel
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.tokenization.queries import Text
from wordkin.embeddings.bag_of_words import BagOfWordsBatch, iter_bag_of_words_batches
from wordkin.embeddings.similarity import compute_inverse_norms, normalize_rows
from wordkin.embeddings.text_weighting import OOV_WEIGHT
from wordkin.embeddings.unknown_words import sum_unknown_word_vectors
from wordkin.embeddings.word_vectors import WordVectors

_THREAD_COUNT = 2  # for summing vectors; more threads would only wait for the one that tokenizes


class EmbeddedBatch[Item](NamedTuple):
    """A batch of items, with the bag of words and the vector of each. A text with no known word has a zero vector."""

    items: list[Item]
    bags: BagOfWordsBatch
    vectors: np.ndarray


@jit_kernel
def _accumulate_unit_vectors(
    ids: np.ndarray,
    weights: np.ndarray,
    indptr: np.ndarray,
    vectors: np.ndarray,
    inverse_norms: np.ndarray,
    oov_vectors: np.ndarray,
    oov_inverse_norms: np.ndarray,
    vector_sums: np.ndarray,
    weight_sums: np.ndarray,
) -> None:
    """Add each text's weighted unit vectors to `vector_sums`, and their weights to `weight_sums`.

    Words whose vector is zero are skipped. `ids` and `indptr` are as in `BagOfWordsBatch`.
    """
    for text_index in range(len(vector_sums)):
        vector_sum = vector_sums[text_index]
        for position in range(indptr[text_index], indptr[text_index + 1]):
            word_id = ids[position]
            if word_id < len(vectors):
                vector = vectors[word_id]
                inverse_norm = inverse_norms[word_id]
            else:
                vector = oov_vectors[word_id - len(vectors)]
                inverse_norm = oov_inverse_norms[word_id - len(vectors)]
            if inverse_norm:
                weight_sums[text_index] += weights[position]
                scale = weights[position] * inverse_norm
                for column in range(len(vector_sum)):
                    vector_sum[column] += scale * vector[column]


def _sum_unit_vectors(model: WordVectors, bags: BagOfWordsBatch, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the weighted sum of each text's unit vectors, and the sums of the weights as a column."""
    oov_vectors = model.estimate_oov_unit_vectors(bags.oov_words)
    oov_vectors.flags.writeable = False  # like the model's vectors, so that rows of both have one Numba type
    vector_sums = np.zeros((bags.text_count, model.dim), np.float32)
    weight_sums = np.zeros(bags.text_count, np.float32)
    _accumulate_unit_vectors(
        bags.ids,
        weights,
        bags.indptr,
        model.vectors,
        model.inverse_norms,
        oov_vectors,
        compute_inverse_norms(oov_vectors),
        vector_sums,
        weight_sums,
    )
    return vector_sums, weight_sums[:, None]


def compute_mean_vectors(model: WordVectors, bags: BagOfWordsBatch) -> np.ndarray:
    """Return the unweighted mean of the unit vectors of each text's tokens."""
    vector_sums, token_counts = _sum_unit_vectors(model, bags, bags.counts)
    return vector_sums / np.maximum(token_counts, 1)


def compute_weighted_vectors(model: WordVectors, bags: BagOfWordsBatch) -> np.ndarray:
    """Return a unit vector for each text: a sum that favors rare words, centered and whitened by `text_weighting`."""
    weighting = model.text_weighting
    weights = weighting.weights.take(bags.ids, mode="clip")
    is_oov = bags.ids >= len(model)
    if model.token_vectors:
        weights[is_oov] = model.token_vectors.compute_weights(bags.oov_words)[bags.ids[is_oov] - len(model)]
    else:
        weights[is_oov] = OOV_WEIGHT
    weights *= np.sqrt(bags.counts)  # sublinear, because a repeated word adds less information
    vector_sums, weight_sums = _sum_unit_vectors(model, bags, weights)
    vector_sums -= weight_sums * weighting.mean
    vector_sums += sum_unknown_word_vectors(model, bags) * (weight_sums > 0)  # a text with no known word stays zero
    # `whitening` is float64. In float32 the last bits of the product would depend on the size of the batch.
    whitened_vectors = (vector_sums @ weighting.whitening).astype(np.float32)
    return normalize_rows(whitened_vectors)


def iter_embedded_batches[Item](
    model: WordVectors,
    items: Iterable[Item],
    get_text: Callable[[Item], Text],
    compute_vectors: Callable[[WordVectors, BagOfWordsBatch], np.ndarray] = compute_weighted_vectors,
) -> Iterator[EmbeddedBatch[Item]]:
    """Yield `items` in batches, with the vectors of their texts. A batch is embedded while the next is tokenized."""

    def embed_batch(batch: tuple[list[Item], BagOfWordsBatch]) -> EmbeddedBatch[Item]:
        batch_items, bags = batch
        return EmbeddedBatch(batch_items, bags, compute_vectors(model, bags))

    batches = iter_bag_of_words_batches(model, items, get_text)
    # The first batch runs on the calling thread, because it fills the model's lazily computed attributes.
    yield from map(embed_batch, itertools.islice(batches, 1))
    second_batch = next(batches, None)
    if second_batch is None:
        return
    with ThreadPool(_THREAD_COUNT) as thread_pool, limit_blas_threads():
        yield from thread_pool.map_bounded(embed_batch, itertools.chain([second_batch], batches))


def embed_texts(model: WordVectors, texts: Iterable[Text], weighted: bool = True) -> np.ndarray:
    """Return a float32 row for each text, from `compute_weighted_vectors` or else `compute_mean_vectors`."""
    compute_vectors = compute_weighted_vectors if weighted else compute_mean_vectors
    vector_blocks = [np.zeros((0, model.dim), np.float32)]  # gives the result its shape if there are no texts
    for batch in iter_embedded_batches(model, texts, lambda text: text, compute_vectors):
        vector_blocks.append(batch.vectors)
    return np.concatenate(vector_blocks)
