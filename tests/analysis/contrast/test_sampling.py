"""The positional index, the sampler and the neighbor finder, against plain Python."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

from tests.helpers import generate_topic_texts
from wordkin.analysis.contrast.context_embeddings import ContextEmbeddings
from wordkin.analysis.contrast.groups import NO_GROUP, Groups
from wordkin.analysis.contrast.neighbors import NeighborFinder
from wordkin.analysis.contrast.positional_index import WINDOW_RADIUS, count_context_words, gather_positions
from wordkin.analysis.contrast.rates import WordRates
from wordkin.analysis.contrast.sampling import MAX_DOCUMENTS_PER_GROUP, Population, WordSampler
from wordkin.analysis.segmented_corpus import read_segmented_corpus
from wordkin.common.options import CorpusConfig

TEXTS = ["lens", *generate_topic_texts(200), "zoom once lens"]  # "once" is out of vocabulary
LABELS = np.arange(len(TEXTS)) % 3 - 1  # a third of the texts have NO_GROUP


def build_random_embeddings(texts):
    segmented_corpus = read_segmented_corpus(texts, CorpusConfig(min_count=2), None)
    vocab_size = len(segmented_corpus.corpus.words)
    word_vectors = np.random.default_rng(0).standard_normal((vocab_size, 3)).astype(np.float32)
    return ContextEmbeddings(segmented_corpus, word_vectors)


def build_sampler(embeddings, labels, seed=1):
    document_lengths = embeddings.segmented_corpus.document_lengths
    rates = WordRates(embeddings.term_document_counts, document_lengths, Groups(["a", "b"], labels))
    frequencies = rates.document_frequencies.astype(np.int64)
    return WordSampler(
        Population(embeddings.index, embeddings.context_vectors, labels.astype(np.int8), frequencies, seed)
    )


@pytest.fixture(scope="module")
def embeddings():
    return build_random_embeddings(TEXTS)


@pytest.fixture(scope="module")
def words(embeddings):
    return embeddings.segmented_corpus.corpus.words


@pytest.fixture(scope="module")
def sample(embeddings, words):
    return build_sampler(embeddings, LABELS).sample_word(words.index("lens"))


@pytest.fixture(scope="module")
def expected_contexts(words):
    """The ids around "lens" in each document that has a group and any such ids."""
    contexts = {}
    for document, text in enumerate(TEXTS):
        tokens = text.split()
        context_ids = []
        for position, token in enumerate(tokens):
            if token == "lens":
                window = tokens[max(0, position - WINDOW_RADIUS) : position + WINDOW_RADIUS + 1]
                context_ids += [words.index(word) for word in window if word not in ("lens", "once")]
        if context_ids and LABELS[document] != NO_GROUP:
            contexts[document] = context_ids
    return contexts


def test_term_document_counts(embeddings, words):
    expected = [[text.split().count(word) for text in TEXTS] for word in words]
    np.testing.assert_array_equal(embeddings.term_document_counts.toarray(), expected)


def test_sample_vectors_are_context_means(embeddings, sample, expected_contexts):
    assert sample.vector_labels.tolist() == LABELS[list(expected_contexts)].tolist()
    expected = [embeddings.context_vectors.values[context_ids].mean(0) for context_ids in expected_contexts.values()]
    np.testing.assert_allclose(sample.vectors, expected, atol=1e-6)


def test_gather_positions_returns_every_occurrence(embeddings, sample):
    counts = np.array([text.split().count("lens") for text in TEXTS])
    assert len(gather_positions(embeddings.index, sample.postings)) == counts[LABELS != NO_GROUP].sum()


def test_count_context_words(embeddings, words, sample, expected_contexts):
    zoom_id = words.index("zoom")
    expected = sum(context_ids.count(zoom_id) for context_ids in expected_contexts.values())
    assert expected > 0
    positions = gather_positions(embeddings.index, sample.postings)
    assert count_context_words(embeddings.index, positions, [zoom_id]).sum() == expected


def test_neighbors_are_ranked_by_contribution(embeddings, words, sample, expected_contexts):
    is_eligible = np.array([word != "zoom" for word in words])
    mean_usage = sample.vectors.mean(0)
    frequencies = Counter(word_id for context_ids in expected_contexts.values() for word_id in set(context_ids))
    scores = Counter()
    for word_id, frequency in frequencies.items():
        score = frequency * (embeddings.context_vectors.values[word_id] @ mean_usage)
        if is_eligible[word_id] and score > 0:
            scores[word_id] = score
    finder = NeighborFinder(embeddings.index, embeddings.context_vectors, is_eligible)
    assert finder.find_neighbors(sample.postings, mean_usage) == [word_id for word_id, _ in scores.most_common(8)]


def test_frequent_word_is_sampled_uniformly():
    embeddings = build_random_embeddings([f"lens w{index % 50} v{index // 50}" for index in range(3000)])
    lens_id = embeddings.segmented_corpus.corpus.words.index("lens")
    labels = np.repeat([0, 1], [2600, 400])
    sampled_documents = []
    for seed in range(100):
        sample = build_sampler(embeddings, labels, seed).sample_word(lens_id)
        assert np.bincount(sample.vector_labels).tolist() == [MAX_DOCUMENTS_PER_GROUP, 400]
        sampled_documents += embeddings.index.posting_documents[sample.get_group_postings(0)].tolist()
    assert stats.chisquare(np.bincount(np.array(sampled_documents) // 200)).pvalue > 0.01


def test_duplicated_context_gets_the_group_of_a_random_copy():
    distinct_texts = [f"mug w{index} w{index}" for index in range(10)]
    embeddings = build_random_embeddings(distinct_texts + ["mug lid"] * 4)
    mug_id = embeddings.segmented_corpus.corpus.words.index("mug")
    labels = np.array([0, 1] * 5 + [0, 0, 0, 1])
    duplicate_labels = []
    for seed in range(100):
        vector_labels = build_sampler(embeddings, labels, seed).sample_word(mug_id).vector_labels
        assert len(vector_labels) == 11
        duplicate_labels.append(vector_labels[-1])
    assert stats.binomtest(sum(duplicate_labels), 100, 1 / 4).pvalue > 0.01
