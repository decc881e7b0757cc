"""Round trips through every writable format."""

import gzip
import re
import stat

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import wordkin
from tests.embeddings.formats.example_vectors import FILE_NAMES, VECTOR_SAMPLES_DIRECTORY, assert_vectors_equal

SPECIAL_WORDS_PATH = VECTOR_SAMPLES_DIRECTORY / "odd-words.txt"
SPECIAL_WORDS = ["camera", "zoom lens", ".\u00a0.\u00a0.", "$5_$10", "</script><b>x", "=1+1", "2019"]


@st.composite
def draw_embeddings(draw):
    word_strategy = (
        st.text(max_size=6)
        | st.sampled_from(["1", "2.5", "nan", "</s>", "a\u00a0b", "\x85", "\ud800"])
        | st.text("abé1", min_size=1, max_size=4)
    )
    words = draw(st.lists(word_strategy, min_size=1, max_size=5, unique=True))
    dim = draw(st.integers(1, 4))
    value_strategy = st.floats(width=32, allow_nan=False, allow_infinity=False)
    return wordkin.Embeddings(words, draw(arrays(np.float32, (len(words), dim), elements=value_strategy)))


@pytest.mark.parametrize("name", FILE_NAMES)
@given(original=draw_embeddings())
def test_round_trip_is_exact_or_save_is_rejected(name, tmp_path_factory, original):
    directory = tmp_path_factory.mktemp("round_trip")
    try:
        original.save(directory / name)
    except wordkin.WordkinError as error:
        assert name != "v.wordkin"
        assert re.search("word ['\"]", str(error))
        assert not all(word.isalpha() for word in original.words)
        assert list(directory.iterdir()) == []
        return
    loaded = wordkin.load(directory / name)
    assert loaded.words == original.words
    assert loaded.vectors.tobytes() == original.vectors.tobytes()


@pytest.mark.parametrize("name", ["v.wordkin", "v.npz", "v.parquet"])
def test_structured_format_stores_special_words(name, cli, tmp_path):
    assert cli("convert", SPECIAL_WORDS_PATH, tmp_path / name).exit_status == 0
    assert wordkin.load(tmp_path / name).words == SPECIAL_WORDS
    assert list(tmp_path.iterdir()) == [tmp_path / name]


@pytest.mark.parametrize("name", ["v.vec", "v.bin", "v.glove"])
def test_whitespace_delimited_format_rejects_word_with_space(name, cli, tmp_path):
    cli("convert", SPECIAL_WORDS_PATH, tmp_path / name).assert_error("'zoom lens'")
    assert list(tmp_path.iterdir()) == []


def test_uppercase_compression_suffix_compresses(model, tmp_path):
    model.save(tmp_path / "x.vec.GZ")
    assert gzip.decompress((tmp_path / "x.vec.GZ").read_bytes()).startswith(b"41 16\n")


def test_saving_over_mapped_file_preserves_mode_and_symlink(model, tmp_path):
    path = tmp_path / "m.wordkin"
    model.save(path)
    path.chmod(0o640)
    link = tmp_path / "link.wordkin"
    link.symlink_to(path)
    loaded = wordkin.load(link, mmap=True)
    loaded.save(link)
    assert link.is_symlink()
    assert stat.S_IMODE(path.stat().st_mode) == 0o640
    assert_vectors_equal(loaded, model.words, model.vectors)
