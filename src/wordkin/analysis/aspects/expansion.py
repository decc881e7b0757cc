"""Expansion of a few seeds for each aspect into a dictionary of the corpus's words and phrases."""

import itertools
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from functools import cached_property

import numpy as np

from wordkin.analysis.aspects import lexicon
from wordkin.analysis.aspects.clauses import Clauses, tokenize_term
from wordkin.analysis.aspects.valence import get_unit_vectors
from wordkin.corpus.tokenization.stop_words import build_content_word_filter
from wordkin.embeddings.lemmas import Lemmatizer
from wordkin.embeddings.similarity import normalize_rows
from wordkin.embeddings.word_vectors import WordVectors

_MAX_CANDIDATE_COUNT = 20_000  # the most frequent words
_CATEGORY_WEIGHT = 0.7  # in a similarity, of the cosine along the main axes; the plain cosine has the rest
_MIN_SIMILARITY = 0.45  # these three maximize the F1 on the training sentences of SemEval-2014's restaurants
_FREQUENCY_PENALTY = 0.5  # at most; a wrong word that is as frequent as the seeds would double the aspect's share
# A large corpus has many close synonyms, and more loosely related words too. So the threshold follows the best words.
_MIN_RELATIVE_SIMILARITY = 0.68
_TOP_WORD_COUNT = 5
_MAX_NOISE_RATIO = 4.0  # to the median magnitude of a seed's similarities; chance rarely exceeds this
_RELIABLE_SEED_COUNT = 100  # occurrences of an aspect's seeds, at which that ratio is halved
_MIN_FORM_COSINE = 0.4
_MAX_WORD_COUNT = 150  # added to one aspect; a person should be able to check the list
_MAX_PHRASE_COUNT = 5
_MIN_PHRASE_COSINE = 0.6
_MIN_OPINION_VALENCE = 0.25
_MIN_LOOKALIKE_RATIO = 0.75  # of shared letters, as in "price" and "prize"
_COMPOUND_PENALTY = 0.1  # about what containing a seed adds to a similarity, as for "priceless"
_NEGATING_PREFIXES = "un", "non", "non-", "dis", "im"


class TermSpace:
    """The words of a corpus that may name an aspect, with their vectors and lemmas.

    Args:
        model: The vectors.
        clauses: The corpus.
        word_valences: The valence of each of `clauses.words`, or None if it is unknown.
    """

    def __init__(self, model: WordVectors, clauses: Clauses, word_valences: np.ndarray | None) -> None:
        self.model = model
        self.clauses = clauses
        self.words = clauses.words[:_MAX_CANDIDATE_COUNT]
        self.valences = np.zeros(len(self.words)) if word_valences is None else word_valences[: len(self.words)]
        is_content = build_content_word_filter(model.words)
        is_candidate = [is_content(word) and not model.tokenizer.is_contact_word(word) for word in self.words]
        vectors = get_unit_vectors(model, self.words)
        self.is_candidate = np.array(is_candidate, bool) & vectors.any(axis=1)
        self.is_candidate &= ~clauses.mark_words(lexicon.GENERIC_WORDS | lexicon.PREDICATE_MARKERS)[: len(self.words)]
        self.vectors = vectors
        self._lemmatizer = Lemmatizer(model.words, model.tokenizer)

    def is_topic_word(self, word: str) -> bool:
        """Return whether `word` is a candidate that states no opinion."""
        word_id = self.clauses.index.get(word, len(self.words))
        is_candidate = word_id < len(self.words) and self.is_candidate[word_id]
        return bool(is_candidate and abs(self.valences[word_id]) < _MIN_OPINION_VALENCE)

    def find_lemma(self, word: str) -> str:
        return self._lemmatizer.find_lemma(word).text

    @cached_property
    def forms_by_lemma(self) -> dict[str, list[str]]:
        forms: dict[str, list[str]] = {}
        for word in self.words:
            forms.setdefault(self.find_lemma(word), []).append(word)
        return forms

    def find_forms(self, word: str) -> list[str]:
        """Return `word` and its inflections, except those with a meaning of their own, as "setting" has for "set"."""
        forms = self.forms_by_lemma.get(self.find_lemma(word), [])
        if not forms:
            return [word]
        cosines = get_unit_vectors(self.model, forms) @ get_unit_vectors(self.model, [word])[0]
        is_alike = (cosines >= _MIN_FORM_COSINE) | (cosines == 0)  # 0 if either has no vector
        plurals = {f"{word}s", word.removesuffix("s")}
        return [word, *(form for form, alike in zip(forms, is_alike, strict=True) if alike or form in plurals)]

    def embed_clause(self, clause: int) -> np.ndarray:
        word_ids = self.clauses.token_ids[self.clauses.indptr[clause] : self.clauses.indptr[clause + 1]]
        word_ids = word_ids[word_ids < len(self.words)]
        return np.asarray(self.is_candidate[word_ids] @ self.vectors[word_ids])

    def embed_terms(self, terms: Sequence[str]) -> np.ndarray:
        """Return a unit vector for each word or phrase, which is zero if the model knows no word of it."""
        vectors = np.zeros((len(terms), self.model.dim), np.float32)
        for row, term in enumerate(terms):
            if self.model.phrase_vectors and term in self.model.phrase_vectors.index:
                vectors[row] = self.model.phrase_vectors[term]
            else:
                vectors[row] = get_unit_vectors(self.model, term.split()).sum(axis=0)
        return normalize_rows(vectors)

    def compute_similarities(self, seed_vectors: Sequence[np.ndarray]) -> np.ndarray:
        """Return the similarity of each word (column) to the mean of each matrix of `seed_vectors` (row).

        Whitened vectors tell "pizza" from "pasta" as sharply as from "waiter". Multiplying them by their covariance
        stresses the main axes of the corpus, along which the members of a category are close.
        """
        weights = (np.sqrt(self.clauses.counts[: len(self.words)]) * self.is_candidate).astype(np.float32)
        mean = weights @ self.vectors / max(weights.sum(), 1)
        centered = self.vectors - mean
        covariance = (centered.T * weights) @ centered
        similarities = np.zeros((len(seed_vectors), len(self.words)))
        for weight, transform in (1 - _CATEGORY_WEIGHT, np.eye(len(mean), dtype="f")), (_CATEGORY_WEIGHT, covariance):
            seeds = [normalize_rows((vectors[vectors.any(axis=1)] - mean) @ transform) for vectors in seed_vectors]
            centers = normalize_rows(np.array([vectors.sum(axis=0) for vectors in seeds]))
            similarities += weight * (centers @ normalize_rows(centered @ transform).T)
        return similarities


def is_lookalike(word: str, seed: str) -> bool:
    """Return whether `word` is spelled like `seed` without containing it, or is its negation."""
    if seed in word:
        return word.removesuffix(seed) in _NEGATING_PREFIXES
    return SequenceMatcher(None, word, seed).ratio() >= _MIN_LOOKALIKE_RATIO


def _mark_opposites(space: TermSpace, seeds: Sequence[str]) -> np.ndarray:
    """Mark the words of the other polarity, if all seeds are opinion words of one: "rude" for "polite"."""
    signs = np.sign(space.valences) * (np.abs(space.valences) >= _MIN_OPINION_VALENCE)
    seed_signs = {signs[space.clauses.index[seed]] for seed in seeds if seed in space.words}
    return np.asarray(np.sign(space.valences) * seed_signs.pop() < 0 if len(seed_signs) == 1 else False)


def _select_words(space: TermSpace, seeds: Sequence[str], similarities: np.ndarray, penalties: np.ndarray) -> list[str]:
    top_similarity = np.sort(similarities)[-_TOP_WORD_COUNT:].mean()
    min_similarity = max(_MIN_SIMILARITY, _MIN_RELATIVE_SIMILARITY * top_similarity)
    word_ids = np.flatnonzero((similarities - penalties >= min_similarity) & ~_mark_opposites(space, seeds))
    words = []
    for word_id in word_ids[np.argsort(-similarities[word_ids])][:_MAX_WORD_COUNT]:
        word = space.words[word_id]
        penalty = penalties[word_id] + _COMPOUND_PENALTY * any(seed in word for seed in seeds)
        if similarities[word_id] - penalty >= min_similarity and not any(is_lookalike(word, seed) for seed in seeds):
            words.append(word)
    return sorted(words, key=space.clauses.index.__getitem__)


def _estimate_noise_levels(space: TermSpace, similarities: np.ndarray, form_lists: list[list[str]]) -> np.ndarray:
    """Return for each aspect the similarity that unrelated words reach by chance. It is high if its seeds are rare."""
    model = space.model
    row_sets = [{model.index[form] for form in forms if form in model.index} for forms in form_lists]
    seed_counts = np.array([model.total_counts[list(rows)].sum() for rows in row_sets])
    ratios = _MAX_NOISE_RATIO * _RELIABLE_SEED_COUNT / (_RELIABLE_SEED_COUNT + seed_counts)
    return np.asarray(ratios * np.median(np.abs(similarities), axis=1))


def _select_phrases(space: TermSpace, seed_vectors: np.ndarray) -> list[str]:
    phrases = space.model.phrase_vectors
    if phrases is None:
        return []
    cosines = (phrases.vectors @ normalize_rows(seed_vectors.sum(axis=0, keepdims=True))[0]) * phrases.inverse_norms
    rows = np.flatnonzero(cosines >= _MIN_PHRASE_COSINE)
    nearest = (phrases.words[row] for row in rows[np.argsort(-cosines[rows])])
    topic_phrases = (phrase for phrase in nearest if all(map(space.is_topic_word, phrase.split())))
    return list(itertools.islice(topic_phrases, _MAX_PHRASE_COUNT))


def expand_seeds(
    space: TermSpace, seeds_by_aspect: Mapping[str, Sequence[str]], penalties: np.ndarray | float = 0
) -> dict[str, list[str]]:
    """Return each aspect's seeds, followed by their inflections and the terms that are nearest to their mean.

    A word is added to one aspect at most. General opinion words, such as "great", are added to none.
    `penalties` is subtracted from the similarity of each of `space.words`.
    """
    if not seeds_by_aspect:
        return {}
    seed_lists = [[" ".join(tokenize_term(space.model, seed)) for seed in seeds] for seeds in seeds_by_aspect.values()]
    form_lists = [[form for seed in seeds for form in space.find_forms(seed)] for seeds in seed_lists]
    seed_vectors = list(map(space.embed_terms, seed_lists))
    similarities = space.compute_similarities(seed_vectors)
    excluded_words = lexicon.POSITIVE_SEEDS.union(lexicon.NEGATIVE_SEEDS, *form_lists)
    is_available = space.is_candidate & ~space.clauses.mark_words(excluded_words)[: len(space.words)]
    similarities *= similarities >= _estimate_noise_levels(space, similarities, form_lists)[:, None]
    similarities *= is_available & (similarities == similarities.max(axis=0))
    counts = space.clauses.counts[: len(space.words)].clip(1)
    dictionary = {}
    for aspect, (name, seeds) in enumerate(zip(seeds_by_aspect, seed_lists, strict=True)):
        seed_count = sum(
            counts[space.clauses.index[form]] for form in set(form_lists[aspect]).intersection(space.words)
        )
        frequency_penalties = _FREQUENCY_PENALTY * counts / (counts + seed_count)
        words = _select_words(space, seeds, similarities[aspect], frequency_penalties + penalties)
        phrases = _select_phrases(space, seed_vectors[aspect])
        dictionary[name] = list(dict.fromkeys([*seeds, *form_lists[aspect], *words, *phrases]))
    return dictionary
