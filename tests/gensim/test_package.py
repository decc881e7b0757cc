import importlib
import inspect

import pytest

from tests.helpers import run_process
from wordkin import WordkinError, gensim


def test_import_does_not_need_gensim():
    code = "import sys; sys.modules['gensim'] = None; from wordkin.gensim import *; print(KeyedVectors(3))"
    assert run_process(code=code).stdout.strip() == "KeyedVectors<vector_size=3, 0 keys>"


def test_names_are_in_the_modules_that_gensim_has():
    assert gensim.models.Word2Vec is gensim.Word2Vec
    assert gensim.models.word2vec.LineSentence is gensim.LineSentence
    assert gensim.models.fasttext.FastTextKeyedVectors is gensim.FastTextKeyedVectors


@pytest.mark.parametrize(
    "dotted_name",
    [
        "models.FastText",
        "models.word2vec.Text8Corpus",
        "models.word2vec.FAST_VERSION",
        "models.keyedvectors.KeyedVectors",
        "models.fasttext.load_facebook_model",
        "models.phrases.Phraser",
        "models.callbacks.CallbackAny2Vec",
        "models.doc2vec.TaggedDocument",
        "utils.RULE_KEEP",
        "matutils.unitvec",
        "scripts.glove2word2vec.glove2word2vec",
        "test.utils.common_texts",
    ],
)
def test_module_path_can_be_imported(dotted_name):
    module_path, _, name = dotted_name.rpartition(".")
    assert hasattr(importlib.import_module(f"wordkin.gensim.{module_path}"), name)


@pytest.mark.parametrize(
    ("dotted_name", "alternative"),
    [
        ("downloader.load", "load_word2vec_format"),
        ("models.LdaModel", "themes"),
        ("models.ldamodel.LdaModel", "themes"),
        ("corpora.Dictionary", "CountVectorizer"),
        ("similarities.MatrixSimilarity", "search"),
        ("parsing.preprocessing.STOPWORDS", "ENGLISH_STOP_WORDS"),
    ],
)
def test_unsupported_name_raises_import_error_with_alternative(dotted_name, alternative):
    module_path, _, name = dotted_name.rpartition(".")
    module = importlib.import_module(f"wordkin.gensim.{module_path}")
    assert not hasattr(module, "unrelated_name")
    with pytest.raises(ImportError, match=alternative):
        getattr(module, name)


def test_doc2vec_training_is_rejected_with_alternative():
    with pytest.raises(WordkinError, match="embed"):
        gensim.Doc2Vec(vector_size=8)


@pytest.mark.parametrize(
    "public_class", [gensim.Word2Vec, gensim.FastTextKeyedVectors, gensim.Phrases, gensim.CallbackAny2Vec]
)
def test_public_methods_document_their_parameters(public_class):
    for name, method in inspect.getmembers(public_class, inspect.isroutine):
        if name.startswith("_"):
            continue
        assert method.__doc__, name
        for parameter in inspect.signature(method).parameters:
            if parameter != "self" and not parameter.startswith("_"):
                assert f"{parameter}: " in method.__doc__, name
