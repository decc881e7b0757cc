"""Selection of the part of a hit's text that matches the query."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator

from wordkin.analysis.search.query import QueryTerms
from wordkin.analysis.search.results import MAX_PASSAGE_LENGTH
from wordkin.analysis.search.terms import TermTable
from wordkin.analysis.text_utils import split_text_into_sentences


def _iter_passages(text: str) -> Iterator[str]:
    """Yield the sentences of `text`, with each long one in several parts."""
    for sentence in split_text_into_sentences(text):
        if len(sentence) <= MAX_PASSAGE_LENGTH:
            yield sentence
        else:
            yield from textwrap.wrap(sentence, MAX_PASSAGE_LENGTH, break_on_hyphens=False)


class PassageSelector:
    """Scores a passage by the weights of the distinct query terms that it has."""

    def __init__(self, table: TermTable, terms: QueryTerms) -> None:
        self._tokenizer = table.model.query_tokenizer
        # For each token: the query terms that it counts for, with the weight that it gives to each.
        self._matches: dict[str, list[tuple[int, float]]] = defaultdict(list)
        tokens = table.tokens.tokens
        for term_index, term in enumerate(terms.expanded + terms.exact):
            for token_id, weight in term.token_weights.items():
                self._matches[tokens[token_id]].append((term_index, weight * term.weight))

    def select_passage(self, text: str) -> str:
        """Return a short `text` whole, and otherwise the first of its passages with the highest score."""
        if len(text) <= MAX_PASSAGE_LENGTH:
            return text
        return max(_iter_passages(text), key=self._score_passage, default="")

    def _score_passage(self, passage: str) -> float:
        weights: dict[int, float] = {}
        for token in self._matches.keys() & self._tokenizer.tokenize(passage):
            for term, weight in self._matches[token]:
                weights[term] = max(weight, weights.get(term, 0))
        return sum(sorted(weights.values()))  # sorted, as the order of a set differs between processes
