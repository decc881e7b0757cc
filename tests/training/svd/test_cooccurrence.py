import csv
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import wordkin
from tests.training.svd.corpora import TEXTBOOK_OPTIONS, THREE_SENTENCES, generate_zipf_documents
from wordkin.training.svd import counting


def read_csv(path):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))


def test_cooccur_command_writes_the_textbook_counts(cli, tmp_path):
    corpus_path = tmp_path / "three.txt"
    corpus_path.write_text(THREE_SENTENCES)
    options = ["--window", "1", "--min-count", "1", "--sample", "0", "--weighting", "count", "--boundary", "sentence"]
    for name in ("matrix.csv", "matrix.npz"):
        assert cli("cooccur", corpus_path, "-o", tmp_path / name, *options).exit_status == 0

    header, *rows = read_csv(tmp_path / "matrix.csv")
    words = header[1:]
    counts = {
        (row[0], word): int(cell) for row in rows for word, cell in zip(words, row[1:], strict=True) if cell != "0"
    }
    expected = {
        ("i", "like"): 2,
        ("i", "enjoy"): 1,
        ("enjoy", "flying"): 1,
        ("like", "nlp"): 1,
        ("like", "deep"): 1,
        ("deep", "learning"): 1,
    }
    expected |= {(second, first): count for (first, second), count in expected.items()}
    assert counts == expected
    assert np.load(tmp_path / "matrix.npz")["words"].tolist() == words
    assert sparse.load_npz(tmp_path / "matrix.npz").toarray().tolist() == [list(map(int, row[1:])) for row in rows]


@given(
    documents=st.lists(st.lists(st.sampled_from("abcdefgh"), max_size=25), min_size=1, max_size=6),
    window=st.integers(1, 7),
    scheme=st.sampled_from(["flat", "linear", "harmonic"]),
    threads=st.integers(1, 9),
    chunk_size=st.sampled_from([2, 11, 1000]),
    min_count=st.integers(1, 3),
)
def test_counts_match_a_double_loop(documents, window, scheme, threads, chunk_size, min_count):
    documents = [*documents, ["a"] * 3]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(counting, "_CHUNK_TOKEN_COUNT", chunk_size)
        patch.setattr("wordkin.compute.thread_pool.get_cpu_count", lambda: 9)
        matrix, words = wordkin.cooccurrence(
            documents, weighting="count", window=window, distance=scheme, threads=threads, min_count=min_count
        )

    expected = np.zeros(matrix.shape)
    for document in documents:
        ids = [words.index(word) for word in document if word in words]
        for (position, word_id), (context_position, context_id) in product(enumerate(ids), repeat=2):
            distance = abs(position - context_position)
            if 0 < distance <= window:
                weights = {"flat": 1, "linear": (window + 1 - distance) / window, "harmonic": 1 / distance}
                expected[word_id, context_id] += weights[scheme]
    np.testing.assert_allclose(matrix.toarray(), expected, rtol=1e-12)
    np.testing.assert_allclose(matrix.toarray(), matrix.T.toarray(), rtol=1e-12)
    assert matrix.has_canonical_format


def test_counts_are_exact_beyond_float32_precision():
    token_count = 100_001
    window = 171
    expected = 2 * sum(token_count - distance for distance in range(1, window + 1))
    assert expected > 2**25
    matrix, _ = wordkin.cooccurrence([["a"] * token_count], weighting="count", window=window)
    assert matrix.dtype == np.int64
    assert matrix[0, 0] == expected


def test_counts_with_a_vocabulary_that_spans_several_summary_masks():
    words = [f"w{index}" for index in range(9000)]
    matrix, _ = wordkin.cooccurrence([words], **TEXTBOOK_OPTIONS)
    assert matrix.nnz == 2 * 8999
    assert matrix.sum() == 2 * 8999


def test_subsampling_is_symmetric_and_independent_of_the_chunk_size(monkeypatch):
    documents = generate_zipf_documents()
    full = wordkin.cooccurrence(documents, weighting="count").matrix
    subsampled = wordkin.cooccurrence(documents, weighting="count", sample=1e-3).matrix
    assert subsampled[0, 0] < full[0, 0] / 10
    assert (subsampled != subsampled.T).nnz == 0

    monkeypatch.setattr(counting, "_CHUNK_TOKEN_COUNT", 1000)
    chunked = wordkin.cooccurrence(documents, weighting="count", sample=1e-3).matrix
    assert (subsampled != chunked).nnz == 0


def test_weightings_match_numpy():
    documents = generate_zipf_documents()

    def build_matrix(weighting):
        return wordkin.cooccurrence(documents, weighting=weighting, distance="flat", sample=0).matrix.toarray()

    counts = build_matrix("count")
    smoothed_sums = counts.sum(axis=0) ** 0.75
    ratios = counts / counts.sum(axis=1, keepdims=True) / (smoothed_sums / smoothed_sums.sum())
    expected_ppmi = np.log(np.maximum(ratios, 1))
    assert np.abs(expected_ppmi - expected_ppmi.T).max() > 0.5  # so a transposed result would fail
    np.testing.assert_allclose(build_matrix("ppmi"), expected_ppmi, atol=1e-5)
    np.testing.assert_allclose(build_matrix("log"), np.log1p(counts), rtol=1e-6)


def test_csv_escapes_words_that_a_spreadsheet_would_evaluate(tmp_path):
    result = wordkin.cooccurrence([["=1+1", "@x", "-2", "zoom, lens", "+a"]], **TEXTBOOK_OPTIONS)
    result.save(tmp_path / "matrix.csv")
    header, *rows = read_csv(tmp_path / "matrix.csv")
    expected = ["'+a", "'-2", "'=1+1", "'@x", "zoom, lens"]
    assert header[1:] == expected
    assert [row[0] for row in rows] == expected


def test_csv_rejects_a_large_vocabulary(tmp_path):
    result = wordkin.cooccurrence([[f"w{index}" for index in range(5001)]], **TEXTBOOK_OPTIONS)
    with pytest.raises(wordkin.WordkinError, match="too many"):
        result.save(tmp_path / "matrix.csv")
