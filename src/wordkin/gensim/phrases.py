"""`Phrases`, with gensim's scores and results. `wordkin.train(phrases=True)` uses other rules, and is faster.

A candidate phrase is two consecutive words that are not connector words, with any connector words between them.
"""

import itertools
import json
import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from wordkin.common.errors import WordkinError, translate_errors
from wordkin.common.validation import check_choice, check_number
from wordkin.gensim.serialization import PathOrFile, make_read_request, open_source, open_target
lazy from wordkin.embeddings.formats.gensim_objects import is_pickle, read_gensim_object
lazy from wordkin.gensim.pickles import convert_to_phrase_state

ENGLISH_CONNECTOR_WORDS = frozenset(
    ["a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with", "without"]
)

type Scorer = Callable[..., float]  # takes the keywords of `original_scorer`


def original_scorer(
    worda_count: int, wordb_count: int, bigram_count: int, len_vocab: int, min_count: int, corpus_word_count: int
) -> float:
    """Score a candidate by the formula of Mikolov et al. (2013). This is `scoring="default"`.

    Args:
        worda_count: The number of occurrences of the first word.
        wordb_count: The number of occurrences of the last word.
        bigram_count: The number of occurrences of the candidate.
        len_vocab: The number of distinct words and candidates, by which the score is multiplied.
        min_count: The discount that is subtracted from `bigram_count`.
        corpus_word_count: Not used.

    Returns:
        An unbounded score, which is positive if the candidate occurs more than `min_count` times.
    """
    return (bigram_count - min_count) / (worda_count * wordb_count) * len_vocab


def npmi_scorer(
    worda_count: int, wordb_count: int, bigram_count: int, len_vocab: int, min_count: int, corpus_word_count: int
) -> float:
    """Score a candidate by normalized pointwise mutual information (Bouma 2009). This is `scoring="npmi"`.

    Args:
        worda_count: The number of occurrences of the first word.
        wordb_count: The number of occurrences of the last word.
        bigram_count: The number of occurrences of the candidate.
        len_vocab: Not used.
        min_count: The lowest `bigram_count` that gets a finite score.
        corpus_word_count: The number of tokens in the corpus.

    Returns:
        A score from -1 to 1, or negative infinity for a candidate below `min_count`.
    """
    if bigram_count < min_count:
        return -math.inf
    pmi = math.log(bigram_count * corpus_word_count / (worda_count * wordb_count))
    self_information = math.log(corpus_word_count / bigram_count)
    return pmi / self_information


_SCORERS: dict[str, Scorer] = {"default": original_scorer, "npmi": npmi_scorer}


class _TransformedCorpus:
    """A view of a corpus that joins the phrases of each sentence on access."""

    def __init__(self, phrases: _PhraseModel, corpus: Any) -> None:
        self._phrases = phrases
        self._corpus = corpus

    def __iter__(self) -> Iterator[list[str]]:
        return map(self._phrases._join_phrases, self._corpus)

    def __len__(self) -> int:
        return len(self._corpus)

    def __getitem__(self, index: Any) -> Any:
        return self._phrases[self._corpus[index]]


class _PhraseModel(ABC):
    """The methods that `Phrases` and `FrozenPhrases` share.

    `save` writes the instance attributes as JSON, so their names are part of the file format.
    """

    delimiter: str
    connector_words: frozenset[str]
    scoring: Scorer

    @abstractmethod
    def _score_phrase(self, tokens: Sequence[str]) -> float | None:
        """Return the score of a candidate, or None if it is not above the threshold."""

    def _find_non_connectors(self, tokens: Sequence[str]) -> Sequence[int]:
        """Return the indices of the tokens that are not connector words."""
        if not self.connector_words:
            return range(len(tokens))
        return [index for index, token in enumerate(tokens) if token not in self.connector_words]

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        """Join the phrases of a sentence, and report their scores. If two phrases overlap, the first is joined.

        Args:
            sentence: The tokens.

        Yields:
            In order, each joined phrase with its score, and each remaining token with None.
        """
        tokens = list(sentence)
        next_index = 0  # the first token that has not been yielded
        for first, last in itertools.pairwise(self._find_non_connectors(tokens)):
            if first < next_index:
                continue
            candidate = tokens[first : last + 1]
            score = self._score_phrase(candidate)
            if score is not None:
                yield from zip(tokens[next_index:first], itertools.repeat(None))
                yield self.delimiter.join(candidate), score
                next_index = last + 1
        yield from zip(tokens[next_index:], itertools.repeat(None))

    def _join_phrases(self, sentence: Iterable[str]) -> list[str]:
        return [token for token, _ in self.analyze_sentence(sentence)]

    def __getitem__(self, sentence: Iterable[Any]) -> Any:
        """Join the phrases of a sentence or of a corpus.

        Args:
            sentence: An iterable of tokens, or an iterable of such iterables.

        Returns:
            For a sentence, a list of tokens. For a corpus, a lazy view that supports iteration, and also `len` and
            indexing if the corpus does.
        """
        iterator = iter(sentence)
        head = list(itertools.islice(iterator, 1))
        all_items = itertools.chain(head, iterator)
        if not head or isinstance(head[0], str):
            return self._join_phrases(all_items)
        is_single_pass = iterator is sentence
        return _TransformedCorpus(self, all_items if is_single_pass else sentence)

    def find_phrases(self, sentences: Iterable[Iterable[str]]) -> dict[str, float]:
        """Return the phrases that would be joined in a corpus.

        Args:
            sentences: An iterable of token lists.

        Returns:
            The score of each joined phrase, in order of first occurrence.
        """
        scored_tokens = itertools.chain.from_iterable(map(self.analyze_sentence, sentences))
        return {phrase: score for phrase, score in scored_tokens if score is not None}

    def save(self, fname_or_handle: PathOrFile, *_pickle_arguments: Any, **_pickle_options: Any) -> None:
        """Write the model as JSON.

        Args:
            fname_or_handle: An open binary file, or a path, which is overwritten. A suffix such as .gz compresses it.
            **_pickle_options: gensim's options for pickling, which are ignored because the file has no pickle.

        Raises:
            WordkinError: If a `Phrases` has a custom `scoring` function, or the file cannot be written.
        """
        scorer_name = next((name for name, scorer in _SCORERS.items() if scorer is self.scoring), None)
        if scorer_name is None and isinstance(self, Phrases):
            raise WordkinError("A custom scoring function cannot be saved. Save freeze(), which does not need it.")
        state = vars(self) | {"scoring": scorer_name, "connector_words": sorted(self.connector_words)}
        with open_target(fname_or_handle) as file:
            file.write(json.dumps({"wordkin": type(self).__name__, "state": state}).encode())

    @classmethod
    def load(cls, fname: PathOrFile, mmap: str | None = None) -> Any:
        """Read a model that the `save` of wordkin or of gensim wrote.

        Args:
            fname: The path, or an open binary file.
            mmap: Ignored. A phrase model has no arrays.

        Returns:
            A `Phrases` or a `FrozenPhrases`, whichever was saved.

        Raises:
            WordkinError: If the file is missing or corrupt, or is a `Phrases` with a custom `scoring` function.
        """
        request = make_read_request(fname)
        error_types = (ValueError, LookupError, TypeError, RecursionError)
        problem = f"{request.name} is not a phrase model"
        with open_source(fname) as stream, translate_errors(error_types, problem, "Pass a file that save wrote."):
            if is_pickle(stream.peek(), request.path):
                state = convert_to_phrase_state(read_gensim_object(stream, request))
            else:
                state = json.load(stream)["state"]
            model: _PhraseModel = object.__new__(Phrases if "vocab" in state else FrozenPhrases)
            scorer = _SCORERS.get(state["scoring"])
            vars(model).update(state, scoring=scorer, connector_words=frozenset(state["connector_words"]))
        if isinstance(model, Phrases):
            model.vocab = Counter(model.vocab)
        return model


class Phrases(_PhraseModel):
    """Count words and candidate phrases. `phrases[sentence]` joins the candidates that score above `threshold`.

    Args:
        sentences: An iterable of token lists to count. `add_vocab` counts more.
        min_count: Passed to the scorer. The built-in scorers reject candidates with fewer occurrences.
        threshold: The score that a phrase must exceed: above 0 for "default", and from -1 to 1 for "npmi".
        max_vocab_size: Whenever more words and candidates than this have been counted, the rarest are pruned.
        delimiter: The string between the words of a joined phrase.
        progress_per: Ignored.
        scoring: "default", "npmi", or a function with the parameters of `original_scorer`.
        connector_words: Words that may occur inside a phrase but not at its ends, such as `ENGLISH_CONNECTOR_WORDS`.

    Attributes:
        vocab: The count of each word and of each joined candidate.
        corpus_word_count: The number of tokens that have been counted.
        min_reduce: The lowest count that the next pruning keeps.

    Raises:
        WordkinError: If `min_count`, `threshold` or `scoring` is invalid.
    """

    def __init__(
        self,
        sentences: Iterable[Sequence[str]] | None = None,
        min_count: int = 5,
        threshold: float = 10.0,
        max_vocab_size: int = 40_000_000,
        delimiter: str = "_",
        progress_per: int = 10_000,
        scoring: str | Scorer = "default",
        connector_words: Iterable[str] = frozenset(),
    ) -> None:
        if not callable(scoring):
            check_choice("scoring", scoring, _SCORERS)
        check_number("min_count", min_count, float, 1)
        if scoring == "default":
            check_number("threshold", threshold, float, 0, exclude_low=True)
        if scoring == "npmi":
            check_number("threshold", threshold, float, -1, 1)
        self.scoring = scoring if callable(scoring) else _SCORERS[scoring]
        self.min_count = min_count
        self.threshold = threshold
        self.max_vocab_size = max_vocab_size
        self.delimiter = delimiter
        self.connector_words = frozenset(connector_words)
        self.vocab: Counter[str] = Counter()
        self.corpus_word_count = 0
        self.min_reduce = 1
        if sentences is not None:
            self.add_vocab(sentences)

    def add_vocab(self, sentences: Iterable[Iterable[str]]) -> None:
        """Add the words and candidates of a corpus to the counts.

        Args:
            sentences: An iterable of token lists.
        """
        for tokens in map(list, sentences):
            indices = self._find_non_connectors(tokens)
            words = [tokens[index] for index in indices]
            candidates = [self.delimiter.join(tokens[first : last + 1]) for first, last in itertools.pairwise(indices)]
            self.vocab.update(words)
            self.vocab.update(candidates)
            self.corpus_word_count += len(tokens)
            if len(self.vocab) > self.max_vocab_size:
                self._prune_vocab()

    def _prune_vocab(self) -> None:
        self.vocab = Counter({item: count for item, count in self.vocab.items() if count >= self.min_reduce})
        self.min_reduce += 1

    def _score_phrase(self, tokens: Sequence[str]) -> float | None:
        first_count = self.vocab.get(tokens[0])
        last_count = self.vocab.get(tokens[-1])
        phrase_count = self.vocab.get(self.delimiter.join(tokens))
        if not (first_count and last_count and phrase_count):
            return None
        score = self.scoring(
            worda_count=first_count,
            wordb_count=last_count,
            bigram_count=phrase_count,
            len_vocab=len(self.vocab),
            min_count=self.min_count,
            corpus_word_count=self.corpus_word_count,
        )
        return score if score > self.threshold else None

    def export_phrases(self) -> dict[str, float]:
        """Return all counted candidates that score above `threshold`.

        Returns:
            The score of each joined phrase.
        """
        phrases = {}
        for item in self.vocab:
            if self.delimiter in item:
                score = self._score_phrase(item.split(self.delimiter))
                if score is not None:
                    phrases[item] = score
        return phrases

    def freeze(self) -> FrozenPhrases:
        """Return a smaller and faster model that cannot count further text.

        Returns:
            A `FrozenPhrases` with the result of `export_phrases`.
        """
        return FrozenPhrases(self)


class FrozenPhrases(_PhraseModel):
    """The phrases of a `Phrases` model, without its counts. `Phraser` is an older name for this class.

    Args:
        phrases_model: The model to take the phrases and settings from.

    Attributes:
        phrasegrams: The score of each joined phrase.
    """

    def __init__(self, phrases_model: Phrases) -> None:
        self.threshold = phrases_model.threshold
        self.min_count = phrases_model.min_count
        self.delimiter = phrases_model.delimiter
        self.connector_words = phrases_model.connector_words
        self.scoring = phrases_model.scoring
        self.phrasegrams = phrases_model.export_phrases()

    def _score_phrase(self, tokens: Sequence[str]) -> float | None:
        score = self.phrasegrams.get(self.delimiter.join(tokens), -math.inf)
        return score if score > self.threshold else None


Phraser = FrozenPhrases
