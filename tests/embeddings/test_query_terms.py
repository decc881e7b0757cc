import numpy as np
import pytest

import wordkin
from wordkin.embeddings.query_terms import parse_query_terms


def test_default_and_explicit_weights():
    keys, weights = parse_query_terms(["a", ("b", 0.5)], "c")
    assert keys == ["a", "b", "c"]
    assert weights.tolist() == [1, 0.5, -1]


@pytest.mark.parametrize(("positive", "term_count"), [(np.ones(3), 1), (np.ones((2, 3)), 2), (np.array(["a", "b"]), 2)])
def test_array_is_one_term_only_if_it_is_a_vector(positive, term_count):
    assert len(parse_query_terms(positive, None).keys) == term_count


def test_integer_is_a_key_only_on_request():
    assert parse_query_terms("a", 5, allow_integer_keys=True).keys == ["a", 5]
    with pytest.raises(wordkin.WordkinError, match="topn=5"):
        parse_query_terms("a", 5)


def test_list_is_a_pair_only_on_request():
    assert parse_query_terms([["a", 2]], None, pair_types=(tuple, list)).keys == ["a"]
    assert parse_query_terms([["a", 2]], None).keys == [["a", 2]]


def test_empty_query_is_rejected():
    with pytest.raises(wordkin.WordkinError, match="both empty"):
        parse_query_terms([], None)
