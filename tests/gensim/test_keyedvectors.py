import gzip

import numpy as np
import pytest

import wordkin
from tests.gensim.helpers import SENTENCES, make_small_vectors
from wordkin.gensim import FastTextKeyedVectors, KeyedVectors


def test_queries_reflect_modified_and_added_vectors():
    vectors = make_small_vectors()
    assert vectors.most_similar("a") == [("b", pytest.approx(0.5**0.5)), ("c", 0)]

    vectors.vectors[vectors.get_index("c")] = [9, 0]
    assert vectors.most_similar("a")[0] == ("c", 1)

    vectors.add_vectors(["a", "d", "d"], [[5, 5], [-2, 0], [7, 7]])
    assert vectors.most_similar(negative="a")[0] == ("d", 1)
    assert len(vectors) == 4
    assert len(vectors.vectors) == 4
    assert vectors.wmdistance(["a", "a"], ["c", "d"]) == pytest.approx(1)


def test_resize_vectors_adds_a_row_for_each_new_key():
    vectors = make_small_vectors()
    vectors.index_to_key.append("d")
    vectors.key_to_index["d"] = 3
    vectors.resize_vectors()
    assert vectors.vectors[:3].tolist() == [[1, 0], [1, 1], [0, 3]]
    assert vectors["d"].all()


def test_word2vec_format_round_trip_with_counts(tmp_path):
    vectors = make_small_vectors()
    for key, count in {"a": 1, "b": 9, "c": 5}.items():
        vectors.set_vecattr(key, "count", count)
    vectors.save_word2vec_format(tmp_path / "vectors.gz", tmp_path / "counts", prefix="x")
    assert gzip.decompress((tmp_path / "vectors.gz").read_bytes()).startswith(b"3 2\nxb 1")

    loaded = KeyedVectors.load_word2vec_format(tmp_path / "vectors.gz", tmp_path / "counts")
    assert loaded.index_to_key == ["xb", "xc", "xa"]
    assert loaded.get_vecattr("xc", "count") == 5
    loaded["xb"] = np.ones(2)
    assert loaded["xb"].tolist() == [1, 1]


def test_load_word2vec_format_applies_unicode_errors(tmp_path):
    path = tmp_path / "vectors"
    path.write_bytes("2 2\ncafé 1 2\n".encode() + b"caf\xc3 3 4\n")
    with pytest.raises(UnicodeDecodeError):
        KeyedVectors.load_word2vec_format(path)
    assert KeyedVectors.load_word2vec_format(path, unicode_errors="ignore").index_to_key == ["café", "caf"]


def test_truncated_file_raises_eof_error(tmp_path):
    path = tmp_path / "vectors"
    path.write_text("3 2\na 1 2\nb 3 4\n")
    with pytest.raises(EOFError):
        KeyedVectors.load_word2vec_format(path)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda path: make_small_vectors().add_vectors(["d"], [[1, 2, 3]]), "2 values"),
        (lambda path: make_small_vectors().save_word2vec_format(path, append=True), "append"),
        (lambda path: make_small_vectors([(1, 2), "b", "c"]).save(path), "strings and integers"),
    ],
)
def test_invalid_call_is_rejected_and_writes_nothing(call, message, tmp_path):
    with pytest.raises(wordkin.WordkinError, match=message):
        call(tmp_path / "vectors")
    assert not list(tmp_path.iterdir())


def test_to_gensim_copies_words_vectors_and_counts(model):
    vectors = model.to_gensim()
    assert type(vectors) is KeyedVectors
    assert vectors.index_to_key == model.words
    np.testing.assert_array_equal(vectors.vectors, model.vectors)
    np.testing.assert_array_equal(vectors.expandos["count"], model.counts)

    assert vectors.index_to_key is not model.words
    assert vectors.vectors.flags.writeable
    assert not np.shares_memory(vectors.vectors, model.vectors)
    assert not np.shares_memory(vectors.expandos["count"], model.counts)


def test_to_gensim_does_not_estimate_oov_vectors(model):
    assert model.estimates_oov
    with pytest.raises(KeyError):
        model.to_gensim()["camerra"]


def test_to_gensim_keeps_subwords_through_save(tmp_path):
    model = wordkin.train(SENTENCES[:300], subwords=True, dim=16, threads=1)
    converted = model.to_gensim()
    assert not np.shares_memory(converted.vectors_ngrams, model.subwords.matrix)
    converted.save(tmp_path / "vectors")
    expected_words, expected_scores = zip(*model.most_similar("expresso"), strict=True)
    for vectors in converted, KeyedVectors.load(tmp_path / "vectors"):
        assert type(vectors) is FastTextKeyedVectors
        np.testing.assert_array_equal(vectors.vectors, model.vectors)
        words, scores = zip(*vectors.most_similar("expresso"), strict=True)
        assert words == expected_words
        assert scores == pytest.approx(expected_scores, abs=1e-5)
