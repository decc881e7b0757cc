"""Vectors in the layouts and under the names that other tools write."""

import re

import numpy as np
import pandas as pd
import pytest

import wordkin
from tests.embeddings.formats.example_vectors import (
    GENSIM_FIXTURES_DIRECTORY,
    VECTOR_SAMPLES_DIRECTORY,
    VECTORS,
    WORDS,
    assert_vectors_equal,
)
from wordkin.embeddings.formats import fasttext
from wordkin.embeddings.formats.base import ReadRequest


def write_binary(path, words, vectors, terminator=b""):
    rows = [word.encode() + b" " + vector.tobytes() + terminator for word, vector in zip(words, vectors, strict=True)]
    path.write_bytes(b"%d %d\n" % vectors.shape + b"".join(rows))
    return path


def test_binary_sample_with_space_in_key_is_rejected(cli):
    cli("info", VECTOR_SAMPLES_DIRECTORY / "key-with-space.bin").assert_error("'whole milk'", "binary=False")


@pytest.mark.parametrize("terminator", [b"", b"\n"])
@pytest.mark.parametrize(
    "key", ["vitamin c", "windows 10", "new york", "the big one", "iso 100", "café é", "end ", " "]
)
def test_binary_key_with_space_is_rejected(key, terminator, tmp_path):
    vectors = np.random.default_rng(0).normal(size=(3, 20)).astype(np.float32)
    with pytest.raises(wordkin.WordkinError, match="contains a space"):
        wordkin.load(write_binary(tmp_path / "a.bin", ["a", key, "b"], vectors, terminator))


@pytest.mark.parametrize("scale", [1e-20, 1, 1e20])
def test_binary_values_that_contain_spaces_are_read(scale, tmp_path):
    vectors = (scale * np.random.default_rng(0).normal(size=(5000, 20))).astype(np.float32)
    words = [f"word\t{index}" for index in range(len(vectors))]
    assert_vectors_equal(wordkin.load(write_binary(tmp_path / "a.bin", words, vectors)), words, vectors)


def test_binary_values_that_are_all_printable_are_read(tmp_path):
    vectors = np.frombuffer(b"abc?def@", "<f4").reshape(1, 2)
    assert_vectors_equal(wordkin.load(write_binary(tmp_path / "a.bin", ["a"], vectors, b"\n")), ["a"], vectors)


@pytest.mark.parametrize("index_name", [None, "term"])
def test_parquet_of_data_frame_indexed_by_word_loads(index_name, tmp_path):
    pd.DataFrame(VECTORS, pd.Index(WORDS, name=index_name)).add_prefix("dim_").to_parquet(tmp_path / "a.parquet")
    assert_vectors_equal(wordkin.load(tmp_path / "a.parquet"))


@pytest.mark.parametrize(
    "table",
    [
        {"word": ["a"], "frequency": [0.5], "0": [1.0], "1": [2.0]},
        {"title": ["a"], "text": ["b"], "vector": [[1.0, 2.0]]},
        {"word": ["a"], "inputs": [[1.0]], "outputs": [[2.0]]},
        {"word": ["a"], "vector": [{"type": 0, "size": 9, "indices": [3], "values": [1.0]}]},
    ],
    ids=["other number", "two texts", "two lists", "sparse"],
)
def test_ambiguous_parquet_layout_is_rejected(table, tmp_path):
    pd.DataFrame(table).to_parquet(tmp_path / "a.parquet")
    with pytest.raises(wordkin.WordkinError, match='"word" and "vector"'):
        wordkin.load(tmp_path / "a.parquet")


@pytest.mark.parametrize("limit", [None, 2])
def test_spark_model_directory_loads_all_parts(limit, tmp_path):
    table = pd.DataFrame({"word": WORDS, "vector": list(np.float32(VECTORS))})
    (tmp_path / "data").mkdir()
    for index, rows in enumerate([table[:1], table[:0], table[1:]]):
        rows.to_parquet(tmp_path / f"data/part-0000{index}.snappy.parquet")
    assert_vectors_equal(wordkin.load(tmp_path, limit=limit), WORDS[:limit], VECTORS[:limit])


@pytest.mark.parametrize(
    ("values_name", "labels_name"),
    [
        ("vectors.tsv", "metadata.tsv"),
        ("tensors.tsv", "metadata.tsv"),
        ("vecs.tsv", "meta.tsv"),
        ("shop_tensor.tsv", "shop_metadata.tsv"),
    ],
)
def test_projector_files_with_common_names_load(values_name, labels_name, tmp_path):
    np.savetxt(tmp_path / values_name, VECTORS, delimiter="\t")
    (tmp_path / labels_name).write_text("\n".join(WORDS), "utf-8")
    assert_vectors_equal(wordkin.load(tmp_path / values_name))


def test_projector_does_not_take_labels_of_another_file(tmp_path):
    np.savetxt(tmp_path / "shop_tensor.tsv", VECTORS, delimiter="\t")
    (tmp_path / "metadata.tsv").write_text("\n".join(WORDS), "utf-8")
    with pytest.raises(wordkin.WordkinError, match="no words"):
        wordkin.load(tmp_path / "shop_tensor.tsv")


def read_fasttext_arrays(path):
    with path.open("rb") as stream:
        reader = fasttext.Reader(stream, ReadRequest(path))
        header = reader.read_header()
        encoded_words, _ = reader.read_dictionary(header)
        return header, encoded_words, reader.read_input_matrix(header)


def test_fasttext_end_of_sentence_has_no_ngrams(tmp_path):
    original_path = GENSIM_FIXTURES_DIRECTORY / "fasttext-v12.bin"
    _, encoded_words, matrix = read_fasttext_arrays(original_path)
    path = tmp_path / "a.bin"
    data = original_path.read_bytes()
    path.write_bytes(data if b"</s>" in encoded_words else data.replace(encoded_words[1] + b"\0", b"</s>\0", 1))
    model = wordkin.load(path)
    np.testing.assert_array_equal(model["</s>"], matrix[model.index["</s>"]])


def compute_fasttext_vector(word, own_row, bucket_rows, arguments):
    characters = re.findall(rb"[^\x80-\xbf][\x80-\xbf]*", b"<" + word + b">")
    rows = [own_row]
    for length in range(arguments.min_ngram_length, arguments.max_ngram_length + 1):
        for start in range(len(characters) - length + 1):
            if length == 1 and start in (0, len(characters) - 1):  # a bracket alone is no n-gram
                continue
            state = 2166136261
            for byte in np.frombuffer(b"".join(characters[start : start + length]), np.int8).tolist():
                state = (state ^ byte) * 16777619 % 2**32
            rows.append(bucket_rows[state % len(bucket_rows)])
    return np.mean(rows, axis=0)


@pytest.mark.filterwarnings("ignore::wordkin.WordkinWarning")
@pytest.mark.parametrize("encoding", [None, "cp852"])
def test_fasttext_ngrams_come_from_the_stored_bytes(encoding):
    path = GENSIM_FIXTURES_DIRECTORY / "fasttext-cp852.bin"
    header, encoded_words, matrix = read_fasttext_arrays(path)
    row = next(row for row, word in enumerate(encoded_words) if not word.isascii())
    expected = compute_fasttext_vector(encoded_words[row], matrix[row], matrix[header.word_count :], header.arguments)
    np.testing.assert_allclose(wordkin.load(path, encoding=encoding).vectors[row], expected, atol=1e-6)


@pytest.mark.parametrize("name", ["m.onnx", "m.H5", "m.pt", "m.docx", "m.json", "m.png", "m.sqlite.gz"])
def test_suffix_of_another_format_is_rejected(name, cli, tmp_path):
    cli("convert", VECTOR_SAMPLES_DIRECTORY / "same/clean.vec", tmp_path / name).assert_error(".wordkin", ".vec")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["m", "m.model", "m.v2", "m.300d", "m.safetensors"])
def test_suffix_of_no_format_selects_native_format(name, tmp_path):
    wordkin.Embeddings(WORDS, VECTORS).save(tmp_path / name)
    assert_vectors_equal(wordkin.load(tmp_path / name))
