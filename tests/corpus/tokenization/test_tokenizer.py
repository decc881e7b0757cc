"""The tokenization settings that a model stores."""

import pytest

import wordkin
from wordkin.corpus.tokenization.queries import QueryTokenizer
from wordkin.corpus.tokenization.tokenizer import Tokenizer


def test_boundary_is_saved_with_model(corpus_file, tmp_path):
    wordkin.train(corpus_file, "svd", dim=2, boundary="file", output=tmp_path / "m.wordkin")
    info = wordkin.load(tmp_path / "m.wordkin").info()
    assert info["reading"]["boundary"] == "file"
    assert info["corpus"]["documents"] == 1


def test_custom_tokenizer_also_splits_queries(texts):
    corpus = [text.replace(" ", "/") for text in texts]
    model = wordkin.train(corpus, dim=16, tokenizer=lambda text: text.upper().split("/"))
    assert (model.embed("camera/lens") == model.embed([["CAMERA", "LENS"]])[0]).all()


def test_custom_tokenizer_that_returns_string_raises(texts):
    with pytest.raises(wordkin.WordkinError, match="list of strings"):
        wordkin.vocabulary(texts, tokenizer=str.lower)


def test_saved_model_splits_elision_in_queries(model_file):
    assert wordkin.load(model_file).query_tokenizer.tokenize("L’eau") == ["l'", "eau"]


def test_model_without_rules_version_keeps_elision_in_queries():
    metadata = {"reading": {"tokenizer": "words", "keep_case": False, "boundary": "document"}, "phrases": []}
    tokenizer = QueryTokenizer(Tokenizer.from_json(metadata), {"l'eau"})
    assert tokenizer.tokenize("L’eau, col·legi") == ["l'eau", "col", "legi"]
    assert tokenizer.normalize_word("L’eau") == "l'eau"
