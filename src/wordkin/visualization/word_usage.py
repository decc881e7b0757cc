"""How words and phrases are used: the words that describe them, the number of texts that have them, and quotes.

A *term* is a word or a phrase. Its *collocates* are the content words that adjoin it far more often than by chance.
"""

import itertools
import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from wordkin.analysis.quotes.extraction import Quote, Tokenize, iter_literal_quotes, iter_tokenized_quotes
from wordkin.analysis.text_store import SpooledTextStore
from wordkin.common.errors import WordkinError, warn
from wordkin.corpus.tokenization.redaction import MASKED_RUN, mask_pii
from wordkin.corpus.tokenization.sentences import clean_markup, fold_case, split_sentences
from wordkin.corpus.tokenization.stop_words import build_content_word_filter
from wordkin.embeddings.word_vectors import WordVectors
from wordkin.training.blend.settings import BlendWeights
from wordkin.training.trained_vectors import TrainedVectors

# "small camera", "camera is not small" and "camera bag"
type Relation = Literal["before", "predicate", "after"]

_MAX_COLLOCATES = 6  # for each relation
_MIN_PAIR_COUNT = 3  # a rarer pair could reveal what one person wrote
_MIN_DEVIANCE = 20  # p < 0.00001, because a frequent word has thousands of candidates
_MIN_LIFT = 2  # in a large corpus, even a slight excess over the expected count is significant
_MAX_PHRASE_LENGTH = 3
_MAX_PREDICATE_LENGTH = 3  # "is not good"
_MAX_TOKEN_COUNT = 10_000_000  # bounds the time and the memory
_QUOTE_TOKEN_COUNTS = range(7, 26)  # a sentence of this length is informative, and fits the panel
_MAX_QUOTE_CANDIDATES = 12
_ADVERB_ENDINGS = ("ly", "pretty")  # "is pretty good" must not be cut to "is pretty"
# In English, German, Dutch, French, Spanish, Portuguese and Italian.
_COPULAS = frozenset(
    """
    is are was were isn't aren't wasn't weren't ist sind war waren zijn est sont était es son está é são è sono
    """.split()  # noqa: SIM905
)


class _Pair(NamedTuple):
    term: str
    relation: Relation
    collocate: str


@dataclass
class TermUsage:
    """How one word or phrase is used.

    Attributes:
        collocates: For each relation, the collocates with their counts, most strongly associated first.
        text_count: The number of texts that contain the term, or None if no corpus was read.
        quotes: Redacted sentences that contain the term.
    """

    collocates: dict[Relation, list[tuple[str, int]]] = field(default_factory=dict)
    text_count: int | None = None
    quotes: list[Quote] = field(default_factory=list)


def _select_collocates(
    pair_counts: Iterable[tuple[_Pair, int]], term_counts: Mapping[str, int], token_count: int
) -> dict[str, TermUsage]:
    """Rank the pairs by their Poisson deviance from independence. `term_counts` also covers the collocates."""
    scored_pairs = []
    for pair, count in pair_counts:
        if count < _MIN_PAIR_COUNT or pair.term == pair.collocate:
            continue
        expected_count = term_counts[pair.term] * term_counts[pair.collocate] / token_count
        deviance = 2 * (count * math.log(count / expected_count) - count + expected_count)
        if count >= _MIN_LIFT * expected_count and deviance >= _MIN_DEVIANCE:
            scored_pairs.append((-deviance, pair, count))
    usages: dict[str, TermUsage] = defaultdict(TermUsage)
    for _, pair, count in sorted(scored_pairs):
        collocates = usages[pair.term].collocates.setdefault(pair.relation, [])
        if len(collocates) < _MAX_COLLOCATES:
            collocates.append((pair.collocate, count))
    return usages


def _build_collocate_filter(model: WordVectors) -> Callable[[str], bool]:
    is_content_word = build_content_word_filter(model.words)

    @cache
    def can_be_collocate(word: str) -> bool:
        return word in model.index and is_content_word(word) and not model.tokenizer.is_contact_word(word)

    return can_be_collocate


def find_model_usages(model: WordVectors, terms: Collection[str]) -> dict[str, TermUsage]:
    """Return the collocates of `terms` from the bigrams and the phrases that the model stores, if any."""
    weights = model.weights if isinstance(model, TrainedVectors) else None
    if not isinstance(weights, BlendWeights) or model.counts is None or model.tokenizer.kind == "ids":
        return {}
    words = model.words
    can_be_collocate = _build_collocate_filter(model)
    term_counts = dict(zip(words, model.estimated_counts.tolist(), strict=True))
    bigrams = weights.near[weights.near[:, :2].max(axis=1) < len(words)]  # a model may be loaded with a `limit`
    is_content = np.array([can_be_collocate(word) for word in words[: len(weights.inputs)]])
    bigrams = bigrams[is_content[bigrams[:, :2]].all(axis=1)]
    adjacent_counts = [(words[first], words[second], count) for first, second, count in bigrams.tolist()]
    if phrases := model.phrase_vectors:
        term_counts |= zip(phrases.words, phrases.estimated_counts.tolist(), strict=True)
        for phrase in phrases.words:
            if len(parts := phrase.split(" ")) == _MAX_PHRASE_LENGTH:
                adjacent_counts.append((parts[0], " ".join(parts[1:]), term_counts[phrase]))
                adjacent_counts.append((" ".join(parts[:-1]), parts[-1], term_counts[phrase]))

    def iter_pair_counts() -> Iterator[tuple[_Pair, int]]:
        for first, second, count in adjacent_counts:
            if second in terms and can_be_collocate(first):
                yield _Pair(second, "before", first), count
            if first in terms and can_be_collocate(second):
                yield _Pair(first, "after", second), count

    return _select_collocates(iter_pair_counts(), term_counts, int(model.counts.sum()))


class CorpusUsageIndex(SpooledTextStore):
    """The sentences of a corpus, indexed by the terms in them. Call `add_texts`, then `find_usages`.

    Attributes:
        text_count: The number of texts that were read.
    """

    def __init__(self, model: WordVectors, terms: Collection[str]) -> None:
        super().__init__()
        self.text_count = 0
        self._terms = terms
        self._phrase_starts = {term.partition(" ")[0] for term in terms if " " in term}
        self._tokenize: Tokenize = model.query_tokenizer.tokenize
        self._can_be_collocate = _build_collocate_filter(model)
        self._token_count = 0
        self._occurrence_counts = Counter[str]()  # of tokens, phrases and predicates
        self._text_counts = Counter[str]()
        self._sentence_lengths = array("i")
        self._sentences_by_term: dict[str, array[int]] = defaultdict(lambda: array("i"))
        self._sentences_by_pair: dict[tuple[str, Relation, str], list[int]] = defaultdict(list)

    def add_texts(self, texts: Iterable[str]) -> None:
        """Index the first `_MAX_TOKEN_COUNT` tokens of `texts`.

        Raises:
            WordkinError: The texts contain none of the terms.
        """
        for text in filter(None, texts):
            if self._token_count >= _MAX_TOKEN_COUNT:
                warn(f"The map's quotes and describing words come from the first {self.text_count:,} texts only.")
                break
            # Masking comes first, because an address or a number may span a sentence boundary.
            lines = mask_pii(clean_markup(text)).splitlines()
            sentences = itertools.chain.from_iterable(map(split_sentences, lines))
            self._text_counts.update({term for sentence in sentences for term in self._add_sentence(sentence)})
            self.text_count += 1
        if not self._text_counts:
            raise WordkinError("No text of the corpus has a word of the model. Check the file and the options.")

    def _add_sentence(self, sentence: str) -> list[str]:
        """Store and index one masked sentence, and return its terms."""
        tokens = self._tokenize(MASKED_RUN.sub(" ", sentence))
        sentence_index = len(self._sentence_lengths)
        self.add_text(sentence)
        self._sentence_lengths.append(len(tokens))
        self._token_count += len(tokens)
        is_collocate = [*map(self._can_be_collocate, tokens), False]  # the last item is beyond both ends
        predicates = dict(_iter_predicates(tokens, is_collocate))
        spans = list(self._iter_term_spans(tokens))
        self._occurrence_counts.update([*tokens, *predicates.values()])
        for term, start, stop in spans:
            self._sentences_by_term[term].append(sentence_index)
            if stop - start > 1:
                self._occurrence_counts[term] += 1
            if not is_collocate[start]:
                continue
            if is_collocate[start - 1]:
                self._sentences_by_pair[term, "before", tokens[start - 1]].append(sentence_index)
            if is_collocate[stop]:
                self._sentences_by_pair[term, "after", tokens[stop]].append(sentence_index)
            elif stop in predicates:
                self._sentences_by_pair[term, "predicate", predicates[stop]].append(sentence_index)
        return [term for term, _, _ in spans]

    def _iter_term_spans(self, tokens: list[str]) -> Iterator[tuple[str, int, int]]:
        for start, token in enumerate(tokens):
            if token in self._terms:
                yield token, start, start + 1
            if token in self._phrase_starts:
                for stop in range(start + 2, min(start + _MAX_PHRASE_LENGTH, len(tokens)) + 1):
                    if (phrase := " ".join(tokens[start:stop])) in self._terms:
                        yield phrase, start, stop

    def find_usages(self, quote_counts: Mapping[str, int]) -> dict[str, TermUsage]:
        """Return the usage of each term of `quote_counts`, with up to that many quotes."""
        pair_counts = (
            (_Pair(*key), len(indices))
            for key, indices in self._sentences_by_pair.items()
            if len(indices) >= _MIN_PAIR_COUNT
        )
        usages = _select_collocates(pair_counts, self._occurrence_counts, self._token_count)
        for term, quote_count in quote_counts.items():
            usage = usages[term]
            usage.text_count = self._text_counts[term]
            usage.quotes = list(itertools.islice(self._iter_quotes(term, usage), quote_count))
        return usages

    def _iter_quotes(self, term: str, usage: TermUsage) -> Iterator[Quote]:
        """Yield distinct quotes: first one for the best collocate of each relation, then any."""
        index_lists: list[Sequence[int]] = [
            self._sentences_by_pair[term, relation, collocates[0][0]]
            for relation, collocates in sorted(usage.collocates.items(), reverse=True)
        ]
        typical_indices = [self._rank_sentences(indices)[0] for indices in index_lists]
        seen_sentences = set()
        for index in [*typical_indices, *self._rank_sentences(self._sentences_by_term[term])]:
            sentence = self.get_text(index)
            folded_sentence = fold_case(sentence)
            if folded_sentence in seen_sentences:
                continue
            seen_sentences.add(folded_sentence)
            quotes = itertools.chain(
                iter_literal_quotes(term, sentence, folded_sentence, self._tokenize),
                iter_tokenized_quotes(term, sentence, self._tokenize),
            )
            yield from itertools.islice(quotes, 1)

    def _rank_sentences(self, indices: Sequence[int]) -> list[int]:
        """Return evenly spaced items of `indices`, those of sentences of a suitable length first."""
        stride = max(1, len(indices) // _MAX_QUOTE_CANDIDATES)
        candidates = indices[stride // 2 :: stride]
        return sorted(candidates, key=lambda index: self._sentence_lengths[index] not in _QUOTE_TOKEN_COUNTS)


def _iter_predicates(tokens: list[str], is_collocate: list[bool]) -> Iterator[tuple[int, str]]:
    """Yield the position and the text of each span from a copula to the next content word, so it keeps a negation."""
    for start, token in enumerate(tokens):
        if token not in _COPULAS or is_collocate[start]:  # "war" and "son" are nouns in English
            continue
        for end in range(start + 1, min(start + _MAX_PREDICATE_LENGTH, len(tokens))):
            is_adverb = tokens[end].endswith(_ADVERB_ENDINGS) and is_collocate[end + 1]
            if is_collocate[end] and not is_adverb:
                yield start, " ".join(tokens[start : end + 1])
                break
            if not tokens[end].replace("'", "").isalpha():  # a number may be a piece of contact data
                break
