"""Loading vectors from a file object."""

import gzip
import io
import tempfile
import zipfile

import numpy as np
import pytest

import wordkin
from tests.embeddings.formats.example_vectors import EQUIVALENT_SAMPLE_PATHS, assert_vectors_equal

BINARY_FILE_NAMES = ["v.wordkin", "v.bin", "v.npz", "v.parquet"]
TEXT_FILE_NAMES = ["v.vec", "v.glove"]


@pytest.fixture(scope="module")
def original():
    """A model whose files are longer than `files.SNIFF_SIZE`."""
    words = [f"café{index}" for index in range(3000)]
    return wordkin.Embeddings(words, np.random.default_rng(0).normal(size=(3000, 30)))


@pytest.fixture(scope="module")
def directory(original, tmp_path_factory):
    path = tmp_path_factory.mktemp("streams")
    for name in [*BINARY_FILE_NAMES, *TEXT_FILE_NAMES, "v.vec.gz", "v.tsv"]:
        original.save(path / name)
    return path


class ShortReadFile:
    """A file that has only `read`, which returns fewer bytes than requested, as a pipe does."""

    def __init__(self, data):
        self._file = io.BytesIO(data)

    def read(self, size):
        return self._file.read(min(size, 1000))


def open_zip_archive(data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("member", data)
    return io.BytesIO(buffer.getvalue())


def open_zip_member(data):
    return zipfile.ZipFile(open_zip_archive(data)).open("member")


def open_gzip_file(data):
    return gzip.GzipFile(fileobj=io.BytesIO(gzip.compress(data, 1)))


def open_at_offset(data):
    prefix = b"other"
    file = io.BytesIO(prefix + data)
    file.seek(len(prefix))
    return file


@pytest.mark.parametrize("name", [*BINARY_FILE_NAMES, *TEXT_FILE_NAMES, "v.vec.gz"])
@pytest.mark.parametrize(
    "open_file", [io.BytesIO, ShortReadFile, open_at_offset, open_zip_archive, open_zip_member, open_gzip_file]
)
def test_binary_mode_file_loads(name, open_file, directory, original):
    file = open_file((directory / name).read_bytes())
    assert_vectors_equal(wordkin.load(file), original.words, original.vectors)


@pytest.mark.parametrize("name", TEXT_FILE_NAMES)
def test_text_mode_file_loads(name, directory, original, tmp_path):
    text = (directory / name).read_text("utf-8")
    assert_vectors_equal(wordkin.load(io.StringIO(text)), original.words, original.vectors)
    (tmp_path / name).write_text(text, "cp1252", newline="\r\n")
    with (tmp_path / name).open(encoding="cp1252") as file:
        assert wordkin.load(file, limit=2).words == original.words[:2]
        assert not file.closed


@pytest.mark.filterwarnings("ignore:.*repeated-word.vec repeats:wordkin.WordkinWarning")
@pytest.mark.parametrize(
    "path", [path for path in EQUIVALENT_SAMPLE_PATHS if path.is_file()], ids=lambda path: path.name
)
def test_open_sample_loads_and_stays_open(path):
    with path.open("rb") as file:
        assert_vectors_equal(wordkin.load(file))
        assert not file.closed


def test_file_whose_name_is_descriptor_loads(directory, original):
    with tempfile.TemporaryFile() as file:
        file.write((directory / "v.wordkin").read_bytes())
        file.seek(0)
        assert_vectors_equal(wordkin.load(file), original.words, original.vectors)


@pytest.mark.parametrize("name", BINARY_FILE_NAMES)
@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_binary_format_in_text_mode_is_rejected(name, encoding, directory):
    with (directory / name).open(encoding=encoding) as file, pytest.raises(wordkin.WordkinError, match="'rb'"):
        wordkin.load(file)


@pytest.mark.parametrize(
    ("name", "mode", "options", "expected_message"),
    [
        ("v.wordkin", "rb", {"mmap": True}, "needs a path"),
        ("v.vec", "r", {"encoding": "latin-1"}, "already decoded"),
        ("v.vec", "ab", {}, "the open file v.vec .*'rb'"),
        ("v.tsv", "rb", {}, "by its path"),
    ],
)
def test_unsupported_mode_or_option_is_rejected(name, mode, options, expected_message, directory):
    with (directory / name).open(mode) as file, pytest.raises(wordkin.WordkinError, match=expected_message):
        wordkin.load(file, **options)


def test_closed_file_is_rejected():
    file = io.BytesIO(b"a 1 2")
    file.close()
    with pytest.raises(wordkin.WordkinError, match="closed"):
        wordkin.load(file)


def test_bytes_object_is_rejected():
    with pytest.raises(wordkin.WordkinError, match="BytesIO"):
        wordkin.load(b"a 1 2")
