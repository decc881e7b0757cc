import gzip
import io
import pickle

import numpy as np
import pytest

import wordkin
from tests.gensim.helpers import SENTENCES, SMALL_MODEL, continue_training
from tests.helpers import MODELS_DIRECTORY
from wordkin.common.tensor_file import read_tensors
from wordkin.gensim import FastText, FrozenPhrases, KeyedVectors, Phrases, Word2Vec

NEW_SENTENCES = [["lens", "gimbal"]] * 9


@pytest.mark.parametrize("model_class", [Word2Vec, FastText])
def test_loaded_model_continues_bit_identically(model_class, tmp_path):
    path = tmp_path / "my.model"
    model = model_class(SENTENCES, epochs=1, ns_exponent=-0.5, **SMALL_MODEL)
    model.wv.set_vecattr("lens", "note", "glass")
    model.save(path)
    assert list(tmp_path.iterdir()) == [path]
    np.testing.assert_array_equal(wordkin.load(path)["lens"], KeyedVectors.load(path)["lens"])

    copies = [model_class.load(path), model_class.load(path, mmap="r"), pickle.loads(pickle.dumps(model))]
    for trainee in model, *copies:
        trainee.build_vocab(NEW_SENTENCES, update=True)
        continue_training(trainee, NEW_SENTENCES)
    for copy in copies:
        assert type(copy) is model_class
        assert copy.wv.get_vecattr("lens", "note") == "glass"
        assert copy.wv.vectors.tobytes() == model.wv.vectors.tobytes()


@pytest.mark.parametrize("saved_class", [Word2Vec, KeyedVectors, Phrases])
def test_pickle_of_other_data_is_rejected(saved_class, tmp_path):
    path = tmp_path / "pickled"
    path.write_bytes(pickle.dumps({"state": {}}))
    with pytest.raises(wordkin.WordkinError, match="pickle"):
        saved_class.load(path)


@pytest.mark.parametrize(("model_class", "name"), [(Word2Vec, "keyedvectors"), (FastText, "word2vec")])
def test_load_rejects_file_of_another_class(model_class, name):
    with pytest.raises(AttributeError, match=r"KeyedVectors\.load"):
        model_class.load(MODELS_DIRECTORY / f"v2-gensim-{name}.wordkin")


@pytest.mark.parametrize(
    "file_name", ["v2-gensim-word2vec.wordkin", "v2-gensim-keyedvectors.wordkin", "v2-gensim-phrases.json"]
)
def test_save_to_compressed_path_and_open_file(file_name, tmp_path):
    saved_class = Phrases if "phrases" in file_name else Word2Vec if "word2vec" in file_name else KeyedVectors
    saved_class.load(MODELS_DIRECTORY / file_name).save(tmp_path / "model")
    expected = (tmp_path / "model").read_bytes()
    saved_class.load(io.BytesIO(expected)).save(fname_or_handle=tmp_path / "model.gz")
    assert gzip.decompress((tmp_path / "model.gz").read_bytes()) == expected

    file = io.BytesIO()
    saved_class.load(tmp_path / "model.gz").save(file)
    assert file.getvalue() == expected


@pytest.mark.parametrize("model_class", [Word2Vec, FastText])
def test_model_whose_vocabulary_was_cut_in_place_is_saved_and_trained(model_class, tmp_path):
    model = model_class(SENTENCES, epochs=1, **SMALL_MODEL)
    words = ["zoom", "kettle", "lens"]
    rows = [model.wv.get_index(word) for word in words]
    expected_counts = model.wv.expandos["count"][rows]
    expected_outputs = model.syn1neg[rows]
    model.wv.vectors = expected_vectors = model.wv.vectors[rows]
    model.wv.key_to_index = {word: row for row, word in enumerate(words)}
    model.wv.index_to_key = words

    model.wv.save_word2vec_format(tmp_path / "vectors.txt")
    model.save(tmp_path / "model")
    loaded = Word2Vec.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.wv.expandos["count"], expected_counts)
    np.testing.assert_array_equal(loaded.syn1neg, expected_outputs)
    continue_training(loaded, start_alpha=1e-7, end_alpha=1e-7)
    np.testing.assert_allclose(loaded.wv[words], expected_vectors, atol=1e-3)


# The files below were written by a released version. They must keep opening, with all of their state.


def read_contents(path):
    """Return everything in a saved file except the version of the format."""
    if path.suffix == ".json":
        return path.read_bytes()
    arrays, metadata = read_tensors(path.read_bytes(), path.name)
    return {name: array.tobytes() for name, array in arrays.items()}, metadata | {"version": None}


@pytest.mark.parametrize(
    ("saved_class", "file_name"),
    [
        (Word2Vec, "v2-gensim-word2vec.wordkin"),
        (FastText, "v2-gensim-fasttext.wordkin"),
        (KeyedVectors, "v2-gensim-keyedvectors.wordkin"),
        (Phrases, "v2-gensim-phrases.json"),
        (FrozenPhrases, "v2-gensim-frozen-phrases.json"),
    ],
)
def test_released_file_is_saved_again_without_loss(saved_class, file_name, tmp_path):
    loaded = saved_class.load(MODELS_DIRECTORY / file_name)
    assert type(loaded) is saved_class
    loaded.save(tmp_path / file_name)
    assert read_contents(tmp_path / file_name) == read_contents(MODELS_DIRECTORY / file_name)


@pytest.mark.parametrize(("model_class", "name"), [(Word2Vec, "word2vec"), (FastText, "fasttext")])
def test_released_model_has_all_attributes_and_can_be_trained(model_class, name):
    model = Word2Vec.load(MODELS_DIRECTORY / f"v2-gensim-{name}.wordkin")
    assert type(model) is model_class
    assert vars(model).keys() - {"syn1neg"} == vars(model_class()).keys()
    assert (model.vector_size, model.sg, model.window, model.train_count) == (4, 1, 3, 1)
    assert model.wv.get_vecattr("lens", "note") == "glass"
    assert model.syn1neg.any()

    old_vector = model.wv["lens"].copy()
    model.build_vocab(NEW_SENTENCES, update=True)
    continue_training(model, NEW_SENTENCES)
    assert model.wv.has_index_for("gimbal")
    assert (model.wv["lens"] != old_vector).any()


def test_released_keyed_vectors_keep_keys_dtype_and_attributes():
    vectors = KeyedVectors.load(MODELS_DIRECTORY / "v2-gensim-keyedvectors.wordkin")
    assert vectors.index_to_key == ["lens", 7, "café"]
    assert vectors.vectors.tolist() == [[0.1, 0.2], [0.3, 0.4], [0.5, 0.6]]  # exact only in float64
    assert vectors.expandos["count"].tolist() == [9, 5, 2]
    assert vectors.get_vecattr("lens", "note") == "glass"
    assert vectors.vectors_lockf.tolist() == [1, 0, 0.5]


@pytest.mark.parametrize("file_name", ["v2-gensim-phrases.json", "v2-gensim-frozen-phrases.json"])
def test_released_phrases_join_tokens(file_name):
    phrases = Phrases.load(MODELS_DIRECTORY / file_name)
    assert phrases[["the", "bank", "of", "england"]] == ["the", "bank_of_england"]


def test_released_phrases_can_count_more_text():
    phrases = Phrases.load(MODELS_DIRECTORY / "v2-gensim-phrases.json")
    assert vars(phrases).keys() == vars(Phrases()).keys()
    phrases.add_vocab([["bank", "holiday"]])
    assert phrases.vocab["bank"] == 6
