"""Proposal of aspects: the nouns on which many reviews pass a judgment, other than the names of the products."""

import numpy as np

from wordkin.analysis.aspects import lexicon
from wordkin.analysis.aspects.clauses import Clauses
from wordkin.analysis.aspects.expansion import TermSpace, expand_seeds, is_lookalike
from wordkin.corpus.tokenization.stop_words import ENGLISH_STOP_WORDS

_MAX_ASPECT_COUNT = 12
_MIN_JUDGMENT_COUNT = 3
_MIN_MARKER_FRACTION = 0.005  # of the tokens; with fewer predicate markers, the lexicon lacks the language
# The following are fractions of a word's occurrences.
_MAX_PRODUCT_FRACTION = 0.14  # after "this" or "my": "camera" has 0.3, and "battery" 0.1
_MIN_SUBJECT_FRACTION = 0.035  # adjectives and verbs have less
_MIN_HEAD_FRACTION = 0.2  # alone after a determiner, as in "my guitar is"
_MIN_JUDGED_FRACTION = 0.08
_MAX_MEAN_SCORE = 0.75  # of a word's clauses, in standard deviations; an opinion word has more
_MIN_SYNONYM_COSINE = 0.55  # "screen" and "display" are one aspect
_SYNONYM_MARGIN = 0.3  # above the median cosine of the top candidates, which is high in a repetitive corpus
_BACKGROUND_WORD_COUNT = 30
_MAX_SEED_COUNT = 3
# Nobody has checked a proposed aspect, so it gets near synonyms only, and hardly any that are not nouns.
_NOUN_PENALTY = 0.13
_OTHER_WORD_PENALTY = 0.27
_MIN_TERM_COUNT = 10  # occurrences; the vector of a rarer word is unreliable


def mark_subjects(clauses: Clauses) -> np.ndarray:
    """Return whether each token is likely to be the subject of a judgment, as in "the battery is weak"."""
    is_marker = clauses.mark_tokens(lexicon.PREDICATE_MARKERS)
    if is_marker.mean() < _MIN_MARKER_FRACTION:  # most languages put the subject first
        return np.asarray(clauses.token_offsets <= 1)
    is_definite = clauses.mark_following(clauses.mark_tokens(lexicon.ASPECT_DETERMINERS), 2)
    return np.asarray(clauses.mark_preceding(is_marker, 1) & (is_definite | (clauses.token_offsets <= 2)))


def mark_topic_nouns(clauses: Clauses, is_subject: np.ndarray) -> np.ndarray:
    """Return whether each English word is often a subject or the noun after a determiner, and no seed of polarity."""
    is_determiner = clauses.mark_tokens(lexicon.ASPECT_DETERMINERS | lexicon.PRODUCT_DETERMINERS)
    is_modifier = clauses.mark_preceding(~clauses.mark_tokens(ENGLISH_STOP_WORDS), 1)
    is_head = clauses.mark_following(is_determiner, 1) & ~is_modifier
    is_noun = np.zeros(len(clauses.words), bool)
    for is_marked, min_fraction in (is_subject, _MIN_SUBJECT_FRACTION), (is_head, _MIN_HEAD_FRACTION):
        marked_counts = np.bincount(clauses.token_ids[is_marked], minlength=len(clauses.words))
        is_noun |= marked_counts >= np.maximum(2, min_fraction * clauses.counts)
    return np.asarray(is_noun & ~clauses.mark_words(lexicon.POSITIVE_SEEDS | lexicon.NEGATIVE_SEEDS))


def _group_synonyms(space: TermSpace, word_ids: np.ndarray) -> dict[str, list[str]]:
    """Return the first `_MAX_ASPECT_COUNT` groups of `word_ids`, each under its first word."""
    top_vectors = space.vectors[word_ids[:_BACKGROUND_WORD_COUNT]]
    pair_cosines = (top_vectors @ top_vectors.T)[np.triu_indices(len(top_vectors), 1)]
    min_cosine = max(_MIN_SYNONYM_COSINE, np.median(pair_cosines) + _SYNONYM_MARGIN if len(pair_cosines) else 0)
    groups: list[list[int]] = []
    for word_id in word_ids:
        if space.find_lemma(space.words[word_id]) in lexicon.GENERIC_WORDS | lexicon.DEPENDENT_NOUNS:
            continue
        cosines = space.vectors[[group[0] for group in groups]] @ space.vectors[word_id]
        if cosines.max(initial=0) >= min_cosine:
            group = groups[cosines.argmax()]
            if not is_lookalike(space.words[word_id], space.words[group[0]]):
                group.append(word_id)
        elif len(groups) < _MAX_ASPECT_COUNT:
            groups.append([word_id])
    return {space.words[group[0]]: [space.words[word_id] for word_id in group[:_MAX_SEED_COUNT]] for group in groups}


def propose_aspects(
    space: TermSpace, is_subject: np.ndarray, clause_scores: np.ndarray | None, is_representative: np.ndarray
) -> dict[str, list[str]]:
    """Return the name and the terms of each aspect, the most often judged first.

    Args:
        space: The candidate words.
        is_subject: The result of `mark_subjects`.
        clause_scores: The polarity of each clause, by which opinion words are known in a language without seeds.
        is_representative: A mask of the documents, with one of each set of duplicates.
    """
    clauses = space.clauses
    word_count = len(space.words)
    is_counted = is_representative[clauses.documents][clauses.token_clauses]
    lemma_ids = np.arange(len(clauses.words))  # the id of the most frequent form
    for forms in space.forms_by_lemma.values():
        lemma_ids[[clauses.index[form] for form in forms]] = clauses.index[forms[0]]

    def sum_by_lemma(token_values: np.ndarray) -> np.ndarray:
        word_sums = np.bincount(clauses.token_ids, token_values * is_counted, len(lemma_ids))
        return np.bincount(lemma_ids, word_sums)[lemma_ids[:word_count]]

    opinion_words = lexicon.POSITIVE_SEEDS | lexicon.NEGATIVE_SEEDS
    counts = sum_by_lemma(is_counted)
    subject_counts = sum_by_lemma(is_subject)
    is_modifier = clauses.mark_preceding(is_subject, 1)  # "the battery life is short" judges the battery
    evaluated_counts = sum_by_lemma(
        is_subject | is_modifier | clauses.mark_following(clauses.mark_tokens(opinion_words), 1)
    )
    product_counts = sum_by_lemma(clauses.mark_following(clauses.mark_tokens(lexicon.PRODUCT_DETERMINERS), 1))
    excluded_words = opinion_words | lexicon.CONTRAST_WORDS | lexicon.NEGATIONS | lexicon.PRODUCT_DETERMINERS
    is_product = product_counts > _MAX_PRODUCT_FRACTION * counts
    is_noun = space.is_candidate & ~clauses.mark_words(excluded_words)[:word_count]
    is_noun &= subject_counts >= _MIN_SUBJECT_FRACTION * counts
    if clause_scores is not None:
        score_sums = sum_by_lemma(clause_scores[clauses.token_clauses])
        is_noun &= np.abs(score_sums) <= _MAX_MEAN_SCORE * clause_scores.std() * counts
    is_aspect = is_noun & ~is_product & (lemma_ids[:word_count] == np.arange(word_count))
    is_aspect &= evaluated_counts >= np.maximum(_MIN_JUDGMENT_COUNT, _MIN_JUDGED_FRACTION * counts)
    # Of the forms of a word, the most frequent subject names the aspect: "build", and not "built".
    form_subject_counts = np.bincount(clauses.token_ids[is_subject & is_counted], minlength=len(lemma_ids))
    form_lists = (np.flatnonzero(lemma_ids[:word_count] == lemma_id) for lemma_id in np.flatnonzero(is_aspect))
    word_ids = np.array([forms[form_subject_counts[forms].argmax()] for forms in form_lists], np.int64)
    seeds = _group_synonyms(space, word_ids[np.argsort(-evaluated_counts[word_ids], kind="stable")])
    penalties = np.where(is_noun & ~is_product, _NOUN_PENALTY, _OTHER_WORD_PENALTY) + (counts < _MIN_TERM_COUNT)
    return expand_seeds(space, seeds, penalties)
