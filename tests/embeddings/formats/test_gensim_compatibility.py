"""Comparisons with gensim's results, which tests/fixtures/record_gensim_formats.py recorded."""

import gzip
import json

import numpy as np
import pytest

import wordkin
from tests.embeddings.formats.example_vectors import GENSIM_FIXTURES_DIRECTORY
from wordkin.embeddings.subwords import hash_ngrams

HASH_CASES = [json.loads(line) for line in (GENSIM_FIXTURES_DIRECTORY / "ngram-hashes.jsonl").read_text().splitlines()]


def load_expected_arrays(name):
    with np.load(GENSIM_FIXTURES_DIRECTORY / f"{name}.expected.npz") as archive:
        return dict(archive)


def read_decompressed(path):
    data = path.read_bytes()
    return gzip.decompress(data) if path.suffix == ".gz" else data


@pytest.mark.parametrize("name", ["wordkin.vec", "wordkin.vec.gz", "wordkin.bin", "wordkin.glove"])
def test_saved_file_equals_file_that_gensim_read(name, tmp_path):
    """Saving the vectors that gensim read from a file reproduces that file, so gensim reads back what we save."""
    expected = load_expected_arrays(name)
    wordkin.Embeddings(expected["words"].tolist(), expected["vectors"]).save(tmp_path / name)
    assert read_decompressed(tmp_path / name) == read_decompressed(GENSIM_FIXTURES_DIRECTORY / name)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("fasttext-legacy.bin", "utf-8"),
        ("fasttext-v11.bin", "utf-8"),
        ("fasttext-v12.bin", "utf-8"),
        ("fasttext-cp852.bin", "cp852"),
    ],
)
def test_fasttext_vectors_match_gensim(name, encoding, tmp_path):
    expected = load_expected_arrays(name)
    wordkin.load(GENSIM_FIXTURES_DIRECTORY / name, encoding=encoding).save(tmp_path / "m.wordkin")
    model = wordkin.load(tmp_path / "m.wordkin")
    assert model.words == expected["words"].tolist()
    # Unlike fastText, gensim takes n-grams from a word's UTF-8 even if the file has another encoding.
    rows = [row for row, word in enumerate(model.words) if word.encode(encoding) == word.encode()]
    np.testing.assert_allclose(model.vectors[rows], expected["vectors"][rows], atol=1e-6)
    np.testing.assert_allclose(model[expected["oov_words"].tolist()], expected["oov_vectors"], atol=1e-6)


@pytest.mark.parametrize("case", HASH_CASES, ids=lambda case: f"{case['min_length']}-{case['max_length']}")
def test_ngram_hashes_match_gensim(case):
    words = list(case["hashes"])
    hashes, word_indices = hash_ngrams(words, case["min_length"], case["max_length"])
    actual = {word: sorted(hashes[word_indices == index].tolist()) for index, word in enumerate(words)}
    assert actual == case["hashes"]


def test_ngram_hashes_of_no_words_are_empty():
    hashes, word_indices = hash_ngrams([], 3, 6)
    assert len(hashes) == 0
    assert len(word_indices) == 0
