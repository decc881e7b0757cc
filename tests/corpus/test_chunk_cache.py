"""The chunk cache gives the same tokens as the tokenizer on each document."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordkin
from tests.corpus.helpers import decode_corpus, read_tokens
from wordkin.common.options import CorpusConfig
from wordkin.corpus import chunk_cache
from wordkin.corpus.loader import read_corpus
from wordkin.corpus.readers import plain
from wordkin.corpus.readers.paths import resolve_source
from wordkin.corpus.tokenization.splitter import SENTENCE_END, WordSplitter

TEXT_FRAGMENTS = [*" \t\u00a0.'éAbΣ3-\0+", "e\u0301", "abcdefgh", "<br />", "&amp;", "\\n", "www."]
DOCUMENTS = st.lists(st.sampled_from(TEXT_FRAGMENTS), max_size=30).map("".join)


@pytest.mark.filterwarnings("ignore:Skipped .* with no text:wordkin.WordkinWarning")
@given(st.lists(DOCUMENTS, max_size=8), st.booleans(), st.booleans())
def test_cached_tokens_match_splitter(documents, whitespace_only, mark_sentences):
    documents = ["start", *documents]
    splitter = WordSplitter(whitespace_only=whitespace_only, mark_sentences=mark_sentences)
    expected = []
    for document in documents:
        for token in [*splitter(document), SENTENCE_END]:
            if token != SENTENCE_END:
                expected.append(token)
            elif expected[-1] != "|":
                expected.append("|")
    tokenizer = "whitespace" if whitespace_only else "words"
    boundary = "sentence" if mark_sentences else "document"
    assert read_tokens(documents, tokenizer=tokenizer, boundary=boundary) == expected


def test_full_cache_and_small_blocks_do_not_change_tokens(monkeypatch, tmp_path):
    monkeypatch.setattr(chunk_cache, "_MIN_SLOT_COUNT", 16)
    monkeypatch.setattr(chunk_cache, "_MAX_SLOT_COUNT", 64)
    monkeypatch.setattr(plain, "BLOCK_SIZE", 100)
    words = [f"word{index * index % 701}" + "long" * (index % 7) for index in range(5000)]
    path = tmp_path / "one-line.txt"
    path.write_text(' <a href="x y z"> '.join(words))
    assert wordkin.vocabulary(path, min_count=1) == Counter(words)
    assert read_tokens(path) == [*words, "|"]


@pytest.mark.parametrize("threads", [1, 3, 8])
def test_tokens_do_not_depend_on_thread_count(threads, monkeypatch, tmp_path):
    monkeypatch.setattr("wordkin.compute.thread_pool.get_cpu_count", lambda: 8)
    monkeypatch.setattr(chunk_cache, "_MIN_SLOT_COUNT", 256)
    monkeypatch.setattr(plain, "BLOCK_SIZE", 100)
    # Every ninth line is empty.
    lines = [" ".join(f"w{(row * column) ** 2 % 1009}" for column in range(row % 9)) for row in range(2000)]
    path = tmp_path / "text.txt"
    path.write_text("\n".join(lines))
    corpus = read_corpus(resolve_source(path), CorpusConfig(min_count=1), threads=threads)
    assert decode_corpus(corpus) == [token for line in lines if line for token in [*line.split(), "|"]]
    assert dict(zip(corpus.words, corpus.counts, strict=True)) == Counter(" ".join(lines).split())
