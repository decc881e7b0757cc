"""Format detection, archives, and the errors and warnings that all readers share."""

import gzip
import pickle
import shutil
import tarfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordkin
from tests.embeddings.formats.example_vectors import (
    EQUIVALENT_SAMPLE_PATHS,
    FILE_NAMES,
    GENSIM_FIXTURES_DIRECTORY,
    VECTOR_SAMPLES_DIRECTORY,
    WORDS,
    assert_vectors_equal,
)
from tests.helpers import SAMPLES_DIRECTORY
from wordkin.common.errors import UndecodableWordWarning


@pytest.mark.parametrize("path", EQUIVALENT_SAMPLE_PATHS, ids=lambda path: path.name)
def test_sample_loads(path, recwarn):
    assert_vectors_equal(wordkin.load(path))
    assert len(recwarn) == (1 if path.name == "repeated-word.vec" else 0)
    assert wordkin.load(path, limit=2).words == WORDS[:2]


@pytest.mark.parametrize(
    ("name", "expected_fragments"),
    [
        ("billion-words.bin", ["1,000,000,000", "0 complete rows"]),
        ("cut-short.bin", ["3 words", "2 complete rows"]),
        ("empty.vec", ["empty"]),
        ("header-too-high.vec", ["4 words", "3 complete rows"]),
        ("header-too-low.vec", ["2 words", "3 complete rows"]),
        ("nan.vec", ["row 2", "'lens'", "NaN"]),
        ("short-row.vec", ["row 2", "1 values", "have 3"]),
    ],
)
def test_invalid_sample_is_rejected(name, expected_fragments, cli):
    cli("similar", VECTOR_SAMPLES_DIRECTORY / "refused" / name, "camera").assert_error(name, *expected_fragments)


@pytest.mark.parametrize(
    ("content", "expected_fragment"),
    [
        (b"a 1 2\nb 1 2\nc 1 2 3\n", "row 3, 'c', has 3 values"),
        (b"2 2\na 1 2 3\nb 1 2 3\n", "row 1, 'a', has 3 values"),
        (b"2 2\na 1 2\nb 0.125 2 3\n", "row 2, 'b', has 3 values"),
        (b",0,1\na,1,2\nb,1\n", "line 3 has 1 values"),
        (b"2 2\na 1 2\nb 1,5 2\n", "'1,5'"),
        (b"2 3\na 1,0 0,0 0,5\nb 0,5 0,2 1,0\n", "'1,0'"),
        (b"1 999999999\na 1 2\n", "100,000"),
        (b"just some text\nand more\n", "no word vectors"),
        (pickle.dumps({"a": 1}), "save_word2vec_format"),
        (gzip.compress(pickle.dumps({"a": 1}), mtime=0), "pickle"),
    ],
)
def test_invalid_content_is_rejected(content, expected_fragment, cli, tmp_path):
    (tmp_path / "v").write_bytes(content)
    cli("info", tmp_path / "v").assert_error(expected_fragment)


def test_archive_with_several_vector_files_requires_member_path(cli, tmp_path):
    path = tmp_path / "all.tar.gz"
    with tarfile.open(path, "w:gz") as archive:
        for name in "clean.vec", "binary.bin":
            archive.add(VECTOR_SAMPLES_DIRECTORY / "same" / name, f"sets/{name}")
    cli("info", path).assert_error("'sets/clean.vec', 'sets/binary.bin'", "all.tar.gz/sets/clean.vec")
    assert_vectors_equal(wordkin.load(path / "sets/binary.bin"))


def test_archive_without_vector_file_is_rejected(cli):
    cli("info", SAMPLES_DIRECTORY / "kitchen/same/archive.zip").assert_error("no word vectors")


def test_words_truncated_inside_character_keep_their_rows(tmp_path):
    path = tmp_path / "v.vec"
    path.write_bytes(b"3 2\nzee\xc3 1 0\nzee\xc4 0 1\nok 1 1\n")
    with pytest.warns(UndecodableWordWarning, match=r"U\+FFFD"):
        assert wordkin.load(path).words == ["zee\ufffd", "zee\ufffd\ufffd", "ok"]
    assert wordkin.load(path, encoding="latin-1").words[0] == "zeeÃ"


@pytest.fixture(scope="module")
def valid_files_directory(tmp_path_factory, texts):
    directory = tmp_path_factory.mktemp("formats")
    model = wordkin.train(texts[:60], dim=3, epochs=1, max_vocab=4, subwords=True)
    for name in FILE_NAMES:
        model.save(directory / name)
    shutil.copy(GENSIM_FIXTURES_DIRECTORY / "fasttext-v12.bin", directory / "fasttext.bin")
    shutil.copy(directory / "v.metadata.tsv", directory / "corrupt-v.metadata.tsv")
    return directory


@pytest.mark.filterwarnings("ignore:.*(bytes that do not decode|repeated word):wordkin.WordkinWarning")
@pytest.mark.parametrize("name", [*FILE_NAMES, "fasttext.bin"])
@settings(max_examples=150)
@given(rng=st.randoms(use_true_random=False), truncate=st.booleans())
def test_corrupt_file_loads_or_raises_wordkin_error(name, valid_files_directory, rng, truncate):
    data = bytearray((valid_files_directory / name).read_bytes())
    offset = rng.randrange(len(data))
    if truncate:
        del data[offset:]
    else:
        data[offset] = rng.randrange(256)
    path = valid_files_directory / f"corrupt-{name}"
    path.unlink(missing_ok=True)
    path.write_bytes(data)
    try:
        model = wordkin.load(path)
        assert model.info()["words"] == len(model.vectors)
    except wordkin.WordkinError as error:
        assert str(error).endswith((".", ")"))
