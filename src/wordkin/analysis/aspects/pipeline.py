"""Aspect analysis from end to end: clauses, the dictionary, polarity, and the figures of each aspect."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np

from wordkin.analysis.aspects.clauses import split_clauses, tokenize_term
from wordkin.analysis.aspects.columns import read_column_values
from wordkin.analysis.aspects.dictionary import Terms, read_dictionary, validate_terms
from wordkin.analysis.aspects.expansion import TermSpace, expand_seeds
from wordkin.analysis.aspects.figures import add_column_figures
from wordkin.analysis.aspects.inference import estimate_share
from wordkin.analysis.aspects.mentions import Mentions
from wordkin.analysis.aspects.polarity import PolarityLearner, PolaritySource
from wordkin.analysis.aspects.proposal import mark_subjects, mark_topic_nouns, propose_aspects
from wordkin.analysis.aspects.results import Aspect, AspectAnalysis, AspectColumns
from wordkin.analysis.aspects.valence import compute_word_valences, has_english_seeds
from wordkin.analysis.duplicates import find_duplicates
from wordkin.analysis.text_utils import join_tokens
from wordkin.common import files
from wordkin.common.errors import WordkinError, format_list, format_option, format_value, warn
from wordkin.compute.blas import limit_blas_threads
from wordkin.corpus.readers.records import Document
from wordkin.embeddings.word_vectors import WordVectors

_MAIN_TERM_COUNT = 2  # the first terms of an aspect, which its quotes should contain


@dataclass(frozen=True)
class AspectRequest:
    """The user's validated options. With neither `seeds` nor a `dictionary`, aspects are proposed."""

    seeds: dict[str, list[str]] | None = None
    dictionary: dict[str, list[str]] | None = None
    dictionary_path: Path | None = None
    columns: AspectColumns = field(default_factory=AspectColumns)

    @property
    def is_default(self) -> bool:
        """Whether the user passed none of the options."""
        return self == AspectRequest()

    @classmethod
    def from_arguments(
        cls, aspects: Terms | None, dictionary: Terms | files.PathLike | None, columns: AspectColumns
    ) -> Self:
        """Validate the arguments of `analyze_aspects`, and read the dictionary if it is a file."""
        if aspects is not None and dictionary is not None:
            raise WordkinError(f"Pass either seed words or {format_option('dictionary')}, but not both.")
        if aspects is not None:
            return cls(seeds=validate_terms(aspects, "aspects"), columns=columns)
        if dictionary is None:
            return cls(columns=columns)
        if isinstance(dictionary, Mapping):
            return cls(dictionary=validate_terms(dictionary, "dictionary"), columns=columns)
        path = files.expand_path(dictionary)
        return cls(dictionary=read_dictionary(path), dictionary_path=path, columns=columns)


def _check_terms(model: WordVectors, request: AspectRequest) -> None:
    if model.tokenizer.kind == "ids":
        raise WordkinError("Aspects need a model of text, and this one was trained on ids.")
    for name, terms in (request.seeds or request.dictionary or {}).items():
        for term in terms:
            if not tokenize_term(model, term):
                raise WordkinError(f"The term {format_value(term)} of the aspect {format_value(name)} has no word.")


def _explain_missing_polarity(rating_column: str | None) -> str:
    if rating_column is None:
        remedy = f"Pass a column of ratings as {format_option('rating')} to learn it in any language"
    else:
        remedy = f"The ratings in {format_value(rating_column)} are too few, or do not follow from the text"
    return f"Praise is not told from complaint, as the seed words are English and the text is not. {remedy}."


class _Analyzer:
    """The state that the steps of one analysis share."""

    def __init__(self, model: WordVectors, documents: list[Document], ratings: np.ndarray | None) -> None:
        self._model = model
        self._ratings = ratings
        self._record_numbers = np.array([document.number for document in documents])
        self._clauses = clauses = split_clauses(model, [join_tokens(document.text) for document in documents])
        if not len(clauses.token_ids):
            raise WordkinError("There are no words in the corpus. Check the file and the options.")
        document_indptr = clauses.indptr[np.searchsorted(clauses.documents, np.arange(len(documents) + 1))]
        self.duplicates = find_duplicates(clauses.token_ids, document_indptr)
        self.is_representative = self.duplicates.select_representatives(np.random.default_rng(0))

        self._is_subject = mark_subjects(clauses)
        self._is_english = has_english_seeds(clauses.words, model.words)
        word_valences = None
        if self._is_english:
            word_valences = compute_word_valences(model, clauses) * ~mark_topic_nouns(clauses, self._is_subject)
        self._space = TermSpace(model, clauses, word_valences)
        self._learner = PolarityLearner(clauses, word_valences, ratings, self.duplicates.cluster_ids)

    def build_dictionary(self, seeds: dict[str, list[str]] | None) -> dict[str, list[str]]:
        if seeds:
            return expand_seeds(self._space, seeds)
        token_scores = None if self._is_english else self._learner.score_tokens([]).scores
        clause_scores = None if token_scores is None else self._clauses.sum_by_clause(token_scores)
        return propose_aspects(self._space, self._is_subject, clause_scores, self.is_representative)

    def describe_aspects(
        self, dictionary: dict[str, list[str]]
    ) -> tuple[list[Aspect], list[Mentions], PolaritySource | None]:
        """Return the aspects, the mentions of each, and what their polarity was learned from."""
        term_positions = list(map(self._find_terms, dictionary.values()))
        scores, polarity_source = self._learner.score_tokens(term_positions)
        verdicts = None if scores is None else self._compute_verdicts(scores)
        aspects = []
        mention_sets = []
        for (name, terms), positions in zip(dictionary.items(), term_positions, strict=True):
            mentions = Mentions(self._clauses, positions, scores)
            share, low, high = estimate_share(mentions.mark_documents(), self.duplicates.cluster_ids)
            records = mentions.build_records(self._record_numbers)
            aspect = Aspect(name=name, words=terms, share=share, low=low, high=high, mentions=records)
            aspects.append(aspect if verdicts is None else self._add_opinions(aspect, mentions, verdicts))
            mention_sets.append(mentions)
        return aspects, mention_sets, polarity_source

    def _find_terms(self, terms: list[str]) -> np.ndarray:
        return self._clauses.find_terms(tokenize_term(self._model, term) for term in terms)

    def _compute_verdicts(self, token_scores: np.ndarray) -> np.ndarray:
        """Return how favorable each review is, by its rating or else by its text, and NaN for a duplicate."""
        if self._ratings is None:
            clause_scores = np.tanh(self._clauses.sum_by_clause(token_scores))
            verdicts = np.bincount(self._clauses.documents, clause_scores, self._clauses.document_count)
        else:
            verdicts = np.nan_to_num(self._ratings - np.nanmean(self._ratings))
        return np.where(self.is_representative, verdicts, np.nan)

    def _add_opinions(self, aspect: Aspect, mentions: Mentions, verdicts: np.ndarray) -> Aspect:
        main_positions = self._find_terms(aspect.words[:_MAIN_TERM_COUNT])
        evaluated_clauses = self._clauses.token_clauses[main_positions[self._is_subject[main_positions]]]
        return replace(
            aspect,
            positive=float(mentions.mark_documents(1).mean()),
            negative=float(mentions.mark_documents(-1).mean()),
            praise=mentions.select_quotes(self._space, 1, verdicts, evaluated_clauses),
            complaints=mentions.select_quotes(self._space, -1, verdicts, evaluated_clauses),
        )


@limit_blas_threads()
def analyze_documents(model: WordVectors, documents: list[Document], request: AspectRequest) -> AspectAnalysis:
    """Find the aspects of reviews, with their mentions and figures. Proposed aspects are ordered by share.

    Raises:
        WordkinError: The model is not one of text, a term or a column is invalid, or the documents have no words.
    """
    _check_terms(model, request)
    values = read_column_values(documents, request.columns)
    analyzer = _Analyzer(model, documents, values.ratings)
    dictionary = request.dictionary or analyzer.build_dictionary(request.seeds)
    aspects, mention_sets, polarity_source = analyzer.describe_aspects(dictionary)
    if absent_names := [aspect.name for aspect in aspects if not aspect.mentions]:
        warn(f"No review mentions {format_list(absent_names)}.")
    no_polarity_reason = None
    if aspects and polarity_source is None:
        no_polarity_reason = _explain_missing_polarity(request.columns.rating)
        warn(no_polarity_reason)
        values = values._replace(ratings=None)
    duplicates = analyzer.duplicates
    aspects = add_column_figures(aspects, mention_sets, values, duplicates.cluster_ids, analyzer.is_representative)
    if not request.seeds and not request.dictionary:
        aspects.sort(key=lambda aspect: -aspect.share)
    return AspectAnalysis(
        aspects, documents, request.columns, duplicates.duplicate_count, polarity_source, no_polarity_reason
    )
