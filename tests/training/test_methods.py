"""The contract that every training method satisfies."""

import pickle

import numpy as np
import pytest

import wordkin
from tests.helpers import recovers_topics, requires_package
from wordkin.training.registry import METHODS

METHOD_OPTIONS = [
    pytest.param({"method": "blend"}, id="blend"),
    pytest.param({"method": "cbow"}, id="cbow"),
    pytest.param({"method": "skipgram"}, id="skipgram"),
    pytest.param({"method": "cbow", "subwords": True}, id="subwords"),
    pytest.param({"method": "svd", "dim": 10}, id="svd"),
    pytest.param({"method": "glove"}, id="glove"),
    pytest.param({"method": "neural", "device": "cpu", "threads": 1}, id="neural", marks=requires_package("torch")),
]
MASKED_TEXT = "lens zoom ___ flash"


@pytest.fixture(scope="module", params=METHOD_OPTIONS)
def options(request):
    return {"dim": 16, "threads": 2} | request.param


@pytest.fixture(scope="module")
def trained_model(options, texts):
    return wordkin.train(texts, **options)


def test_method_recovers_topics(trained_model, options):
    assert recovers_topics(trained_model)
    assert trained_model.vectors.dtype == np.float32
    assert (np.diff(trained_model.counts) <= 0).all()
    assert trained_model.info()["health"]["median_cosine"] < 0.3
    if options["method"] != "svd":
        assert trained_model.losses[-1] < trained_model.losses[0]


def test_vectors_depend_on_the_seed_but_not_on_the_source_type(trained_model, options, texts, corpus_file):
    expected = trained_model.vectors.tobytes()
    assert wordkin.train(map(str.split, texts), **options).vectors.tobytes() == expected
    assert wordkin.train(corpus_file, **options).vectors.tobytes() == expected
    assert wordkin.train(texts, **options, seed=2).vectors.tobytes() != expected


def test_save_and_load_round_trip(trained_model, options, tmp_path):
    first_path = tmp_path / "first.wordkin"
    second_path = tmp_path / "second.wordkin"
    trained_model.save(first_path)
    loaded_model = wordkin.load(first_path)
    loaded_model.save(second_path)
    assert first_path.read_bytes() == second_path.read_bytes()
    assert loaded_model.words == trained_model.words
    assert loaded_model.info() == trained_model.info()
    assert not loaded_model.vectors.flags.owndata
    np.testing.assert_array_equal(loaded_model.vectors, trained_model.vectors)
    if options["method"] in ("blend", "cbow", "neural", "skipgram"):
        assert loaded_model.predict(MASKED_TEXT) == trained_model.predict(MASKED_TEXT)
    else:
        with pytest.raises(wordkin.WordkinError, match="method='cbow' or method='neural'"):
            loaded_model.predict(MASKED_TEXT)


def test_pickle_round_trip_with_filled_caches(trained_model, options):
    supports_prediction = METHODS[options["method"]].supports_prediction
    expected_embedding = trained_model.embed("the lens")
    expected_prediction = trained_model.predict(MASKED_TEXT) if supports_prediction else None

    copy = pickle.loads(pickle.dumps(trained_model))
    assert copy.info() == trained_model.info()
    assert copy.most_similar("Lens") == trained_model.most_similar("Lens")
    np.testing.assert_array_equal(copy.embed("the lens"), expected_embedding)
    assert not copy.vectors.flags.writeable
    if supports_prediction:
        assert copy.predict(MASKED_TEXT) == expected_prediction


@pytest.mark.parametrize("corpus", [["word"] * 9, ["one", "two", "three"] * 9], ids=["one word", "no contexts"])
def test_corpus_without_examples_is_rejected(options, corpus):
    with pytest.raises(wordkin.WordkinError, match=r"only one word|nothing to learn"):
        wordkin.train(corpus, **options)


@pytest.mark.filterwarnings("ignore:.*dimension.*rank:wordkin.WordkinWarning")  # the SVD of six words has a low rank
def test_tiny_corpus_trains_with_defaults(options):
    model = wordkin.train(["the lens is sharp", "the zoom is slow"], **options)
    assert len(model) == 6
    assert len(model.most_similar("lens")) == 5
