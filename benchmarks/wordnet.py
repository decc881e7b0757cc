"""Evaluate a model's neighbor lists against WordNet."""

import math
import re
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from pathlib import Path

_FILE_SUFFIXES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}  # by part of speech
_SYNSET_PATTERN = re.compile(r"(?P<offset>\d{8}) \d\d \w \w\w (?P<lemmas>.*?) \d{3} (?P<pointers>.*?)\|")
_POINTER_PATTERN = re.compile(r"(\S+) (\d{8}) ([nvasr])")
_INFLECTION_PATTERN = re.compile(r"(ies|es|s|ed|ing|er|est)$")
_MIN_BASE_FORM_LENGTH = 3
# A word looks like the query if it contains the query's first letters, or if difflib's ratio reaches the minimum.
_PREFIX_LENGTH = 4
_MIN_SPELLING_RATIO = 0.8

# The query words are a sample of those between two frequency ranks.
_MIN_QUERY_RANK = 50
_MAX_QUERY_RANK = 2000
_MAX_QUERY_COUNT = 1000


def _collect_union(sets_by_key, keys):
    return set().union(*(sets_by_key[key] for key in keys))


class WordNet:
    """The synsets and pointers in a directory of WordNet's files, such as data.noun."""

    def __init__(self, directory):
        self._synsets_by_lemma = defaultdict(set)
        self._linked_synsets = defaultdict(set)
        self._hypernyms = defaultdict(set)
        self._irregular_base_forms = defaultdict(set)
        for part_of_speech, suffix in _FILE_SUFFIXES.items():
            for word, *base_forms in map(str.split, Path(directory, f"{suffix}.exc").read_text().splitlines()):
                self._irregular_base_forms[word].update(base_forms)
            for line in Path(directory, f"data.{suffix}").read_text().splitlines():
                if match := _SYNSET_PATTERN.match(line):
                    self._add_synset(part_of_speech + match["offset"], match["lemmas"], match["pointers"])

    def _add_synset(self, synset, lemmas, pointers):
        for lemma in lemmas.split()[::2]:  # each is followed by a lexical id, and may end in a marker such as "(p)"
            self._synsets_by_lemma[lemma.partition("(")[0].lower()].add(synset)
        for symbol, offset, part_of_speech in _POINTER_PATTERN.findall(pointers):
            target = part_of_speech.replace("s", "a") + offset  # satellite adjectives are in data.adj
            self._linked_synsets[synset].add(target)
            if symbol.startswith("@") or symbol == "&":  # "similar to" groups adjectives, which have no hypernyms
                self._hypernyms[synset].add(target)

    def find_base_forms(self, word):
        """Return the word, without a possessive ending, and the WordNet lemmas of which it may be an inflection."""
        word = word.removesuffix("'s")
        candidates = {_INFLECTION_PATTERN.sub(ending, word) for ending in ("", "e", "y")}
        lemmas = {form for form in candidates if len(form) >= _MIN_BASE_FORM_LENGTH and self._synsets_by_lemma[form]}
        return {word} | lemmas | self._irregular_base_forms[word]

    def find_synsets(self, word):
        """Return the synsets of a word and of its possible base forms."""
        return _collect_union(self._synsets_by_lemma, self.find_base_forms(word))

    def are_related(self, first_word, second_word):
        """Return whether two words share a synset or a hypernym, or a pointer links their synsets."""
        first_synsets = self.find_synsets(first_word)
        second_synsets = self.find_synsets(second_word)
        reachable_synsets = first_synsets | _collect_union(self._linked_synsets, first_synsets)
        first_hypernyms = _collect_union(self._hypernyms, first_synsets)
        second_hypernyms = _collect_union(self._hypernyms, second_synsets)
        return bool(reachable_synsets & second_synsets or first_hypernyms & second_hypernyms)


def _looks_like(query, word):
    return query[:_PREFIX_LENGTH] in word or SequenceMatcher(None, query, word).ratio() >= _MIN_SPELLING_RATIO


def _classify_neighbors(query, neighbors, wordnet):
    """Yield "inflected", "related", "junk" or "other" for each neighbor."""
    seen_base_forms = wordnet.find_base_forms(query)
    for neighbor in neighbors:
        base_forms = wordnet.find_base_forms(neighbor)
        if not seen_base_forms.isdisjoint(base_forms):
            yield "inflected"
        elif wordnet.are_related(query, neighbor):
            yield "related"
        else:
            yield "junk" if _looks_like(query, neighbor) else "other"
        seen_base_forms |= base_forms


def _compute_fractions(model, queries, wordnet, plain):
    counts = Counter()
    for query, neighbor_list in zip(queries, model.similar(queries, plain=plain), strict=True):
        counts.update(_classify_neighbors(query, [entry.word for entry in neighbor_list.entries], wordnet))
    return {name: counts[name] / counts.total() for name in ("related", "inflected", "junk")}


def evaluate_neighbors(model, wordnet):
    """Return the fractions of the ten neighbors that `similar` lists for frequent words, by category.

    "inflected" entries are forms of the query or of an earlier entry. "related" ones are the other WordNet relatives.
    "junk" is spelled like the query and not related to it. "plain junk" is that fraction in a ranking by cosine alone.
    """
    frequent_words = model.words[_MIN_QUERY_RANK : min(_MAX_QUERY_RANK, len(model) // 3)]
    candidates = [word for word in frequent_words if len(word) >= _PREFIX_LENGTH and wordnet.find_synsets(word)]
    queries = candidates[:: math.ceil(len(candidates) / _MAX_QUERY_COUNT)]
    plain_fractions = _compute_fractions(model, queries, wordnet, plain=True)
    return _compute_fractions(model, queries, wordnet, plain=False) | {"plain junk": plain_fractions["junk"]}
