from collections import Counter

import numpy as np
import pytest

from wordkin.common.options import CorpusConfig
from wordkin.compute.process_group import SINGLE_PROCESS
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.loader import read_corpus
from wordkin.training.phrases import detection
from wordkin.training.phrases.contexts import CONTEXT_RADIUS, sample_contexts

FILLER_WORDS = [f"word{index}" for index in range(300)]


def generate_documents(phrases, count=40):
    rng = np.random.default_rng(0)
    return [
        " ".join([*rng.choice(FILLER_WORDS, rng.integers(7)), phrase, *rng.choice(FILLER_WORDS, rng.integers(7))])
        for phrase in phrases * count
    ]


def find_phrases(documents):
    corpus = read_corpus(documents, CorpusConfig(min_count=1))
    with ThreadPool() as pool:
        phrases = detection.find_frequent_phrases(corpus, SINGLE_PROCESS, pool)
    return corpus, phrases, detection.format_phrases(phrases.keys, corpus.words)


def test_phrases_start_and_end_with_content_words():
    *_, texts = find_phrases(generate_documents(["the battery life is", "ease of use", "of the"]))
    assert set(texts) == {"battery life", "ease of use"}


def test_fragments_of_a_longer_phrase_are_omitted():
    *_, texts = find_phrases(generate_documents(["world war ii", "world war"]))
    assert set(texts) == {"world war", "world war ii"}


def test_phrases_do_not_cross_documents():
    *_, texts = find_phrases([f"life {document} battery" for document in generate_documents(["and"])])
    assert texts == []


def test_random_text_has_no_phrases():
    *_, texts = find_phrases(np.random.default_rng(0).choice(FILLER_WORDS, (5000, 20)).tolist())
    assert texts == []


def test_german_stop_words_form_no_phrases():
    sentence = "und in der das ist nicht ein von dem zu sich mit auf die den aber auch rote rose"
    *_, texts = find_phrases(generate_documents([sentence]))
    assert texts == ["rote rose"]


def test_encoding_inverts_formatting_and_skips_unknown_words():
    corpus, phrases, texts = find_phrases(generate_documents(["battery life", "ease of use"]))
    np.testing.assert_array_equal(detection.encode_phrases([*texts, "no such"], corpus.words), phrases.keys)


@pytest.mark.parametrize("max_positions", [10**6, 500])
def test_counts_and_contexts_are_exact_across_blocks(max_positions, monkeypatch):
    monkeypatch.setattr(detection, "_BLOCK_SIZE", 37)
    monkeypatch.setattr(detection, "_MAX_SEARCHED_POSITIONS", max_positions)
    documents = generate_documents(["ease of use"], count=70)
    corpus, phrases, _ = find_phrases(documents)
    with ThreadPool() as pool:
        sample = sample_contexts(corpus, phrases, np.zeros(0, int), 1, SINGLE_PROCESS, pool)

    expected = Counter()
    for document in documents:
        before, after = map(str.split, document.split("ease of use"))
        expected[*before[-CONTEXT_RADIUS:], *after[:CONTEXT_RADIUS]] += 1
    actual = Counter(tuple(corpus.words[word_id] for word_id in row if word_id >= 0) for row in sample.context_ids)
    assert sample.item_counts.tolist() == [70]
    assert actual == expected
