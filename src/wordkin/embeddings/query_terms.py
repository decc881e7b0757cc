"""Parse the `positive` and `negative` arguments of a similarity query into weighted terms."""

import numbers
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from wordkin.common.errors import WordkinError


class QueryTerms(NamedTuple):
    """The terms of a query, positive ones first."""

    keys: list[Any]  # each is a word, an integer key or a vector
    weights: np.ndarray  # float32, one per key


def _is_vector(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind in "fiu"


def _as_iterable(terms: Any, allow_integer_keys: bool) -> Iterable[Any]:
    """Return the terms of one argument, which may be None, a single term or an iterable of terms."""
    if terms is None:
        return []
    if isinstance(terms, str) or _is_vector(terms):
        return [terms]
    if allow_integer_keys and isinstance(terms, numbers.Integral):
        return [terms]
    if isinstance(terms, numbers.Number):
        raise WordkinError(f"{terms} is not a word or a list of words. To set the result count, pass topn={terms}.")
    return terms


def parse_query_terms(
    positive: Any,
    negative: Any,
    *,
    allow_integer_keys: bool = False,
    pair_types: tuple[type[Sequence[Any]], ...] = (tuple,),
) -> QueryTerms:
    """Return the keys of a query and their weights. Keys are not looked up or validated.

    Args:
        positive: None, one word or vector, or an iterable of words, vectors and (key, weight) pairs. A term
            without an explicit weight gets 1.
        negative: Like `positive`, but a term without an explicit weight gets -1.
        allow_integer_keys: Accept a single integer as a key. By default it is taken for a misplaced `topn`.
        pair_types: The types that are accepted for a (key, weight) pair.

    Raises:
        WordkinError: If there are no terms, or an argument is a number that cannot be a key.
    """
    keys = []
    weights = []
    for terms, default_weight in (positive, 1.0), (negative, -1.0):
        for term in _as_iterable(terms, allow_integer_keys):
            is_pair = isinstance(term, pair_types) and len(term) == 2
            key, weight = term if is_pair else (term, default_weight)
            keys.append(key)
            weights.append(weight)
    if not keys:
        raise WordkinError("positive and negative are both empty. Pass at least one word or vector.")
    return QueryTerms(keys, np.array(weights, np.float32))
