"""Keyword matching, through the `without` option of search."""

import numpy as np
import pytest

import wordkin

pytestmark = pytest.mark.filterwarnings("ignore:Skipped 1 record:wordkin.WordkinWarning")


def test_keyword_matches_compounds_and_any_case(model, records_file):
    assert {hit.document for hit in model.search("battery", records_file, 2)} == {3, 5}
    assert [hit.document for hit in model.search("battery", records_file, without="Battery")] == [0]


def test_each_of_several_keywords_excludes(model, records_file):
    hits = model.search("battery", records_file, 0, without=["battery", "lens"])
    assert [hit.document for hit in hits] == [2, 4]


def test_keyword_of_two_words_excludes_only_texts_with_both(model):
    hits = model.search("plug", ["plug", "cable", "cables and a plug"], 0, without="plug cable")
    assert [hit.document for hit in hits] == [0, 1]


def test_unmatched_keyword_warns(model, records_file):
    with pytest.warns(wordkin.WordkinWarning, match="No text contains 'guitar'"):
        model.search("battery", records_file, without="guitar")


def test_keyword_matches_inflections_but_not_similar_spellings():
    words = ["essen", "bag", "bags", "battery", "batteries", "lesen"]
    model = wordkin.Embeddings(words, np.eye(6) + 1, np.array([900, 90, 80, 70, 60, 5]))
    hits = model.search("bag", iter(words), 0, without=["battery", "bag", "essen"])
    assert [hit.text for hit in hits] == ["lesen"]


def test_keyword_without_words_is_an_error(cli, model_file, records_file):
    cli("search", model_file, "lens", records_file, "--without", "!").assert_error("--without")
