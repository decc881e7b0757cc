"""The sample that a word is tested on: its usage vectors in a bounded number of distinct documents of each group."""

from typing import NamedTuple, Self

import numpy as np

from wordkin.analysis.contrast.context_embeddings import embed_posting
from wordkin.analysis.contrast.groups import NO_GROUP
from wordkin.analysis.contrast.positional_index import PositionalIndex, allocate_window
from wordkin.analysis.word_lookup import MIN_DOCUMENT_FREQUENCY
from wordkin.compute.bits import LOW_32_BITS, generate_random_bits, reduce_to_range
from wordkin.compute.jit import compile_for_arguments, jit_inline, jit_kernel
from wordkin.compute.simd import AlignedMatrix, prefetch

MAX_DOCUMENTS_PER_GROUP = 1000  # for one word; a larger sample would only detect negligible changes
_PREFETCH_DISTANCE = 8  # postings
_EMPTY_SLOT = -1


class Population(NamedTuple):
    """Everything that samples are drawn from. A word's sample depends on the seed, and not on other words' samples."""

    positional_index: PositionalIndex
    context_vectors: AlignedMatrix
    document_labels: np.ndarray  # the group of each document, or `NO_GROUP`
    document_frequencies: np.ndarray  # words by groups
    seed: int


class SampleBuffers(NamedTuple):
    """Preallocated outputs and scratch arrays for `fill_sample`."""

    postings: np.ndarray  # output: the sampled postings
    vectors: AlignedMatrix  # output: their distinct usage vectors, in the groups that have enough of them
    labels: np.ndarray  # output: the group of each vector
    fingerprints: np.ndarray  # of each vector
    duplicate_counts: np.ndarray  # the number of postings with each fingerprint
    hash_table: np.ndarray  # from fingerprints to rows of `vectors`, with linear probing
    group_counters: np.ndarray  # two for each group
    window: np.ndarray

    @classmethod
    def allocate(cls, group_count: int, dim: int) -> Self:
        capacity = group_count * MAX_DOCUMENTS_PER_GROUP
        return cls(
            postings=np.zeros(capacity + _PREFETCH_DISTANCE, np.int64),
            vectors=AlignedMatrix(capacity, dim),
            labels=np.empty(capacity, np.int64),
            fingerprints=np.empty(capacity, np.int64),
            duplicate_counts=np.empty(capacity, np.int64),
            hash_table=np.empty(2 * capacity, np.int64),
            group_counters=np.empty((2, group_count), np.int64),
            window=allocate_window(),
        )


@jit_inline
def _sample_postings(population: Population, word_id: int, buffers: SampleBuffers) -> int:
    """Draw up to `MAX_DOCUMENTS_PER_GROUP` postings from each group (Knuth's Algorithm S). Return their number."""
    index = population.positional_index
    unvisited_counts = buffers.group_counters[0]
    quotas = buffers.group_counters[1]
    for group in range(len(quotas)):
        unvisited_counts[group] = population.document_frequencies[word_id, group]
        quotas[group] = MAX_DOCUMENTS_PER_GROUP
    posting_count = 0
    for posting in range(index.word_indptr[word_id], index.word_indptr[word_id + 1]):
        group = population.document_labels[index.posting_documents[posting]]
        if group != NO_GROUP:
            random_bits = generate_random_bits(population.seed, posting)
            is_selected = reduce_to_range(random_bits, unvisited_counts[group]) < quotas[group]
            buffers.postings[posting_count] = posting
            posting_count += is_selected
            quotas[group] -= is_selected
            unvisited_counts[group] -= 1
    return posting_count


@jit_inline
def _embed_distinct_postings(population: Population, posting_count: int, buffers: SampleBuffers) -> int:
    """Compute one vector for each distinct context among the sampled postings. Return the number of vectors.

    Copies of a text or of a signature are one observation. It gets the group of a uniformly random copy.
    """
    index = population.positional_index
    hash_table = buffers.hash_table[: 2 * posting_count]
    for slot in range(len(hash_table)):
        hash_table[slot] = _EMPTY_SLOT
    vector_count = 0
    for sample_index in range(posting_count):
        upcoming_posting = buffers.postings[sample_index + _PREFETCH_DISTANCE]
        prefetch(index.token_ids, index.positions[index.posting_indptr[upcoming_posting]])
        posting = buffers.postings[sample_index]
        fingerprint = embed_posting(
            index, posting, population.context_vectors, buffers.window, buffers.vectors, vector_count
        )
        if fingerprint < 0:  # the posting has no context word
            continue

        slot = reduce_to_range(generate_random_bits(0, fingerprint), len(hash_table))
        while hash_table[slot] != _EMPTY_SLOT and buffers.fingerprints[hash_table[slot]] != fingerprint:
            slot = (slot + 1) % len(hash_table)
        if hash_table[slot] == _EMPTY_SLOT:
            hash_table[slot] = vector_count
            buffers.fingerprints[vector_count] = fingerprint
            buffers.duplicate_counts[vector_count] = 0
            vector_count += 1

        # Reservoir sampling: the nth copy replaces the label with probability 1 / n.
        row = hash_table[slot]
        buffers.duplicate_counts[row] += 1
        random_bits = generate_random_bits(population.seed, posting) & LOW_32_BITS
        if random_bits * buffers.duplicate_counts[row] <= LOW_32_BITS:
            buffers.labels[row] = population.document_labels[index.posting_documents[posting]]
    return vector_count


@jit_inline
def _drop_small_groups(buffers: SampleBuffers, vector_count: int) -> int:
    """Remove the vectors of groups that have fewer than `MIN_DOCUMENT_FREQUENCY`. Return the remaining number."""
    group_sizes = buffers.group_counters[0]
    for group in range(len(group_sizes)):
        group_sizes[group] = 0
    for row in range(vector_count):
        group_sizes[buffers.labels[row]] += 1
    retained_count = 0
    for row in range(vector_count):
        if group_sizes[buffers.labels[row]] >= MIN_DOCUMENT_FREQUENCY:
            buffers.labels[retained_count] = buffers.labels[row]
            buffers.vectors[retained_count] = buffers.vectors[row]
            retained_count += 1
    return retained_count


@jit_kernel
def fill_sample(population: Population, word_id: int, buffers: SampleBuffers) -> tuple[int, int]:
    """Write the sample of a word to `buffers`. Return the number of its postings and the number of its vectors."""
    posting_count = _sample_postings(population, word_id, buffers)
    vector_count = _embed_distinct_postings(population, posting_count, buffers)
    return posting_count, _drop_small_groups(buffers, vector_count)


class WordSample(NamedTuple):
    """The sample of one word. Its arrays are views that the sampler's next call overwrites."""

    postings: np.ndarray
    posting_labels: np.ndarray
    vectors: np.ndarray
    vector_labels: np.ndarray

    def get_group_postings(self, group: int) -> np.ndarray:
        return self.postings[self.posting_labels == group]


class WordSampler:
    """The Python interface to `fill_sample`, for one word at a time."""

    def __init__(self, population: Population) -> None:
        self._population = population
        group_count = population.document_frequencies.shape[1]
        dim = population.context_vectors.values.shape[1]
        self._buffers = SampleBuffers.allocate(group_count, dim)
        self._fill_sample = compile_for_arguments(fill_sample, population, 0, self._buffers)

    def sample_word(self, word_id: int) -> WordSample:
        posting_count, vector_count = self._fill_sample(self._population, word_id, self._buffers)
        postings = self._buffers.postings[:posting_count]
        documents = self._population.positional_index.posting_documents[postings]
        return WordSample(
            postings=postings,
            posting_labels=self._population.document_labels[documents],
            vectors=self._buffers.vectors.values[:vector_count],
            vector_labels=self._buffers.labels[:vector_count],
        )
