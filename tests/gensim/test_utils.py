"""gensim's helpers. The expected values are those of gensim 4.4."""

import numpy as np
import pytest

import wordkin
from wordkin.gensim import KeyedVectors, Word2Vec, matutils, utils
from wordkin.gensim.scripts.glove2word2vec import glove2word2vec
from wordkin.gensim.test.utils import common_texts, datapath, get_tmpfile

TEXT = "Don't buy 2 Crème-brûlée MP3s, _x a_b; Größe 相机 internationalizations"


def test_tokenize_splits_at_digits_and_punctuation():
    assert list(utils.tokenize(TEXT))[:8] == ["Don", "t", "buy", "Crème", "brûlée", "MP", "s", "_x"]


def test_simple_preprocess_filters_by_length_and_leading_underscore():
    assert utils.simple_preprocess(TEXT) == ["don", "buy", "crème", "brûlée", "mp", "a_b", "größe", "相机"]


def test_simple_preprocess_skips_invalid_bytes_and_removes_accents():
    assert utils.simple_preprocess(b"Caf\xc3\xa9 l\xffens", deacc=True) == ["cafe", "lens"]


def test_deaccent_keeps_letters_that_do_not_decompose():
    assert utils.deaccent("Größe øl 한") == "Große øl 한"


@pytest.mark.parametrize(("norm", "length"), [("l2", 5), ("l1", 7), ("unique", 2)])
def test_unitvec_divides_by_the_norm(norm, length):
    vector = np.array([3, -4, 0], np.float32)
    unit_vector, actual_length = matutils.unitvec(vector, norm, return_norm=True)
    assert actual_length == length
    np.testing.assert_allclose(unit_vector, vector / length, strict=True)


def test_unitvec_keeps_zero_vector():
    assert matutils.unitvec(np.zeros(2)).tolist() == [0, 0]


def test_argsort_selects_largest_values():
    assert matutils.argsort([0.1, 0.9, 0.5], topn=2, reverse=True).tolist() == [1, 2]


def test_glove2word2vec_adds_header(tmp_path):
    (tmp_path / "glove.txt").write_text("a 1 2 3\nb 4 5 6\n")
    output_path = get_tmpfile(tmp_path / "word2vec.txt")
    assert glove2word2vec(datapath(tmp_path / "glove.txt"), output_path) == (2, 3)
    assert (tmp_path / "word2vec.txt").read_text().startswith("2 3\na 1")


def test_common_texts_have_twelve_words():
    model = Word2Vec(min_count=2)
    model.build_vocab(common_texts)
    assert len(model.wv) == 12


def test_datapath_finds_only_the_included_evaluation_sets():
    vectors = KeyedVectors(4)
    vectors.add_vectors(["boy", "girl", "king", "queen"], np.eye(4))
    assert vectors.evaluate_word_analogies(datapath("questions-words.txt"))[0] == 1
    with pytest.raises(wordkin.WordkinError, match="absolute path"):
        datapath("lee_background.cor")
