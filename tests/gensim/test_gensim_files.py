"""Files from gensim's own `save`, which tests/fixtures/save_with_gensim.py wrote."""

import io
import json
import shutil

import numpy as np
import pytest

import wordkin
from tests.gensim.helpers import GENSIM_FILES_DIRECTORY, continue_training
from tests.helpers import run_process
from wordkin.gensim import Doc2Vec, FastText, FrozenPhrases, KeyedVectors, Phrases, Word2Vec

NEW_SENTENCES = [["lens", "gimbal", "zoom"]] * 9
WORD2VEC_FILES = ["word2vec.model", "word2vec-side.model", "word2vec-side.model.gz", "word2vec-handle.model"]
VECTOR_FILES = [
    *((name, "word2vec") for name in [*WORD2VEC_FILES, "vectors.kv", "vectors.kv.bz2"]),
    ("hierarchical.model", "hierarchical"),
    ("fasttext.model", "fasttext"),
    ("fasttext.kv", "fasttext"),
    ("doc2vec.model", "doc2vec"),
]


@pytest.fixture(params=["3.8", "4.4"])
def directory(request):
    return GENSIM_FILES_DIRECTORY / request.param


@pytest.fixture
def expected(directory):
    return json.loads((directory / "expected.json").read_text())


@pytest.mark.parametrize(("file_name", "model_name"), VECTOR_FILES)
def test_keyed_vectors_equal_gensim(directory, expected, file_name, model_name):
    vectors = KeyedVectors.load(directory / file_name)
    recorded = expected[model_name]
    assert vectors.index_to_key == recorded["words"]
    assert vectors.expandos["count"].tolist() == recorded["counts"]
    assert [word for word, _ in vectors.most_similar("lens", topn=4)] == recorded["neighbors"]
    np.testing.assert_allclose(vectors[list(recorded["vectors"])], list(recorded["vectors"].values()), atol=1e-6)


@pytest.mark.parametrize(("file_name", "model_name"), VECTOR_FILES)
def test_wordkin_load_equals_gensim(directory, expected, file_name, model_name):
    model = wordkin.load(directory / file_name)
    recorded = expected[model_name]
    assert model.words == recorded["words"]
    assert model.counts.tolist() == recorded["counts"]
    for word, vector in recorded["vectors"].items():
        np.testing.assert_allclose(model[word], vector, atol=1e-6)


@pytest.mark.parametrize("mmap", [None, "r"])
@pytest.mark.parametrize("file_name", [*WORD2VEC_FILES, "fasttext.model"])
def test_model_keeps_settings_and_continues_training(directory, expected, file_name, mmap):
    is_fasttext = file_name == "fasttext.model"
    model = Word2Vec.load(directory / file_name, mmap=mmap)
    assert type(model) is (FastText if is_fasttext else Word2Vec)
    assert (model.vector_size, model.window, model.min_count, model.negative, model.sample) == (4, 3, 2, 4, 0)
    assert (model.sg, model.seed, model.epochs, model.corpus_count) == (not is_fasttext, 7, 3, 200)
    assert model.syn1neg.tolist() == expected["fasttext" if is_fasttext else "word2vec"]["outputs"]

    old_vector = model.wv["lens"].copy()
    model.build_vocab(NEW_SENTENCES, update=True)
    continue_training(model, NEW_SENTENCES)
    assert model.wv.has_index_for("gimbal")
    assert 0 < np.linalg.norm(model.wv["lens"] - old_vector) < 0.3 * np.linalg.norm(old_vector)


def test_fasttext_training_changes_only_the_buckets_of_the_corpus(directory):
    model = FastText.load(directory / "fasttext.model")
    assert (model.wv.min_n, model.wv.max_n, model.wv.bucket) == (2, 4, 40)
    old_buckets = model.wv.vectors_ngrams.copy()
    continue_training(model, [["cup", "cup"]] * 9)
    changed_buckets = np.flatnonzero((model.wv.vectors_ngrams != old_buckets).any(axis=1))
    assert set(changed_buckets) == set(model.wv.subwords.find_ngram_rows(["cup"])[0])


@pytest.mark.parametrize("file_name", ["word2vec.model", "fasttext.model"])
def test_model_is_saved_again_without_a_pickle(directory, file_name, tmp_path):
    model = Word2Vec.load(directory / file_name)
    model.save(tmp_path / "copy.model")
    assert b"gensim.models" not in (tmp_path / "copy.model").read_bytes()
    copy = Word2Vec.load(tmp_path / "copy.model")
    for trainee in model, copy:
        continue_training(trainee, NEW_SENTENCES)
    np.testing.assert_array_equal(copy.wv.vectors, model.wv.vectors)


def test_hierarchical_softmax_model_trains_only_with_negative_sampling(directory):
    model = Word2Vec.load(directory / "hierarchical.model")
    with pytest.raises(wordkin.WordkinError, match="hs=0 and negative=5"):
        continue_training(model, NEW_SENTENCES)
    model.hs = 0
    model.negative = 5
    continue_training(model, NEW_SENTENCES)
    assert model.syn1neg.any()


def test_doc2vec_has_document_vectors(directory, expected):
    model = Doc2Vec.load(directory / "doc2vec.model")
    assert [[tag, model.dv[tag].tolist()] for tag in model.dv.index_to_key] == expected["doc2vec"]["tags"]
    assert model.wv.index_to_key == expected["doc2vec"]["words"]
    assert model.syn1neg.tolist() == expected["doc2vec"]["outputs"]
    assert (model.sg, model.dbow_words, model.dm_concat, model.min_count) == (0, 0, 0, 2)


def test_phrases_equal_gensim_and_can_count_more_text(directory, expected):
    phrases = Phrases.load(directory / "phrases.model")
    assert vars(phrases).keys() == vars(Phrases()).keys()
    assert phrases[expected["phrases"]["sentence"]] == expected["phrases"]["joined"]
    phrases.add_vocab([["café", "noir"]])
    assert phrases.vocab["café_noir"] == 7


def test_frozen_phrases_equal_gensim(directory, expected):
    phrases = FrozenPhrases.load(directory / "frozen-phrases.model")
    assert type(phrases) is FrozenPhrases
    assert phrases[expected["phrases"]["sentence"]] == expected["phrases"]["joined"]


@pytest.mark.parametrize(
    ("load", "file_name", "message"),
    [
        (Phrases.load, "custom-scorer.model", r"names '__main__\.score_by_count'"),
        (Phrases.load, "word2vec.model", "not a phrase model"),
        (wordkin.load, "phrases.model", r"Phrases\.load"),
        (Word2Vec.load, "vectors.kv", r"KeyedVectors\.load"),
        (Word2Vec.load, "doc2vec.model", r"Doc2Vec\.load"),
        (Doc2Vec.load, "word2vec.model", "does not contain a Doc2Vec"),
    ],
)
def test_file_of_another_class_is_rejected(directory, load, file_name, message):
    with pytest.raises(wordkin.WordkinError, match=message):
        load(directory / file_name)


def test_open_file_is_loaded_unless_it_has_side_files(directory):
    assert Word2Vec.load(io.BytesIO((directory / "word2vec.model").read_bytes())).syn1neg.any()
    with pytest.raises(wordkin.WordkinError, match="pass the path"):
        Word2Vec.load(io.BytesIO((directory / "word2vec-side.model").read_bytes()))


def test_command_opens_gensim_file(directory, expected):
    result = run_process("similar", directory / "word2vec-side.model.gz", "lens")
    assert expected["word2vec"]["neighbors"][0] in result.stdout


def test_missing_side_file_is_named(directory, tmp_path):
    shutil.copy(directory / "word2vec-side.model", tmp_path)
    with pytest.raises(wordkin.WordkinError, match=r"word2vec-side\.model\.wv\.vectors\.npy is missing"):
        wordkin.load(tmp_path / "word2vec-side.model")
