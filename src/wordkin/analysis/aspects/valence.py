"""Polarity from seed words: the valence of each word according to the vectors, and its reversal by negation."""

from collections.abc import Iterable, Sequence

import numpy as np

from wordkin.analysis.aspects import lexicon
from wordkin.analysis.aspects.clauses import Clauses, split_clauses
from wordkin.common.errors import WordkinError
from wordkin.compute.blas import limit_blas_threads
from wordkin.corpus.tokenization.queries import Text
from wordkin.corpus.tokenization.stop_words import ENGLISH_STOP_WORDS, detect_languages, is_content_word
from wordkin.embeddings.similarity import normalize_rows
from wordkin.embeddings.word_vectors import WordVectors

_MIN_SEED_COUNT = 3  # of each polarity, in the vocabulary
_NEUTRAL_WORD_COUNT = 400  # the most frequent words, which are mostly the domain's nouns and verbs
_RIDGE_PENALTY = 8.0  # many seeds are rare, and a close fit would follow their noise
_VECTOR_SCALE = 2.5  # undoes the shrinkage of the ridge regression
# Small valences are shrunk, so that many neutral words do not add up to an opinion. Negative ones are shrunk more,
# because the nouns of complaints, such as "driver" and "manufacturer", lie near the negative seeds.
_POSITIVE_NOISE = 0.2  # a valence of this size is halved
_NEGATIVE_NOISE = 0.2  # subtracted from the magnitude
_COMPARATIVE_VALENCE = 0.6  # what is "better" may be another product
_NEGATION_SCOPE = 4  # tokens
_CANCELER_SCOPE = 3  # tokens
_CONDITION_SCOPE = 8  # tokens
_CONDITION_WEIGHT = 0.4  # "if it broke" does not say that it did
_MIN_FAULT_VALENCE = 0.4  # in magnitude; negating a fault, as in "no hiss", is praise
_NEGATION_VALENCE = -0.5  # "does not charge" is a complaint although it has no opinion word
_CONTRAST_WEIGHT = 1.5  # what follows "but" is the writer's verdict on the sentence


def has_english_seeds(*vocabularies: Sequence[str]) -> bool:
    """Return whether the seeds apply, by the first vocabulary that shows a language. Frequent words come first."""
    for words in vocabularies:
        if languages := detect_languages(words):
            return languages[0] == "en"
    seeds = lexicon.POSITIVE_SEEDS | lexicon.NEGATIVE_SEEDS
    return any(not seeds.isdisjoint(words) and not ENGLISH_STOP_WORDS.isdisjoint(words) for words in vocabularies)


def get_unit_vectors(model: WordVectors, words: Sequence[str]) -> np.ndarray:
    """Return a unit vector for each word, which is zero if the model has none."""
    rows = np.array([model.index.get(word, -1) for word in words], np.int64)
    vectors = normalize_rows(model.vectors[rows])
    vectors[rows < 0] = 0
    if model.token_vectors:
        vectors[rows < 0] = model.estimate_oov_unit_vectors([word for word in words if word not in model.index])
    return vectors


def _fit_valence_axis(model: WordVectors) -> np.ndarray:
    """Return the direction whose product with a unit vector is 1 for positive, -1 for negative, 0 for neutral seeds."""
    neutral_words = lexicon.NEUTRAL_SEEDS.union(ENGLISH_STOP_WORDS, model.words[:_NEUTRAL_WORD_COUNT])
    neutral_words -= lexicon.POSITIVE_SEEDS | lexicon.NEGATIVE_SEEDS
    classes = lexicon.POSITIVE_SEEDS, lexicon.NEGATIVE_SEEDS, neutral_words
    word_lists = [sorted(filter(model.index.__contains__, seeds)) for seeds in classes]
    if min(map(len, word_lists[:2])) < _MIN_SEED_COUNT:
        return np.zeros(model.dim, np.float32)
    vectors = get_unit_vectors(model, [word for words in word_lists for word in words])
    targets = np.repeat([1.0, -1.0, 0.0], list(map(len, word_lists)))
    coefficients = np.linalg.solve(vectors @ vectors.T + _RIDGE_PENALTY * np.eye(len(targets)), targets)
    return np.asarray(coefficients @ vectors, np.float32)


def compute_word_valences(model: WordVectors, clauses: Clauses) -> np.ndarray:
    """Return the valence of each of `clauses.words`, from -1 to 1."""
    projections = _VECTOR_SCALE * (get_unit_vectors(model, clauses.words) @ _fit_valence_axis(model))
    positive_parts = projections.clip(0, 1)
    valences = positive_parts**2 / (positive_parts + _POSITIVE_NOISE) + (projections + _NEGATIVE_NOISE).clip(-1, 0)
    valences *= np.array(list(map(is_content_word, clauses.words)), bool)
    valences[clauses.mark_words(lexicon.NEUTRAL_SEEDS | lexicon.NEGATIONS)] = 0
    valences[clauses.mark_words({"better"})] = _COMPARATIVE_VALENCE
    valences[clauses.mark_words(lexicon.POSITIVE_SEEDS)] = 1
    valences[clauses.mark_words(lexicon.NEGATIVE_SEEDS)] = -1
    return np.asarray(valences)


def mark_negations(clauses: Clauses) -> np.ndarray:
    """Return whether each token is a negation."""
    contractions = {word.lower() for word in clauses.words if word.endswith("n't")}
    is_negation = clauses.mark_tokens(lexicon.NEGATIONS | lexicon.COUNTERFACTUALS | contractions)
    is_canceled = clauses.mark_preceding(clauses.mark_tokens(lexicon.NEGATION_CANCELERS), _CANCELER_SCOPE)
    return np.asarray(is_negation & ~is_canceled)


def mark_negated_tokens(clauses: Clauses, is_negation: np.ndarray) -> np.ndarray:
    return clauses.mark_following(is_negation, _NEGATION_SCOPE)


def compute_token_valences(clauses: Clauses, word_valences: np.ndarray, is_negation: np.ndarray) -> np.ndarray:
    """Return the valence of each token in its context. A plain opinion word has 1 or -1."""
    valences = word_valences[clauses.token_ids]
    follows_too = clauses.mark_following(clauses.mark_tokens({"too"}), 1)  # "too easy" and "too small" are faults
    valences[follows_too & ~clauses.mark_tokens(ENGLISH_STOP_WORDS - {"much", "many", "few"})] = -1
    follows_modal = clauses.mark_following(clauses.mark_tokens(lexicon.MODAL_VERBS), _CANCELER_SCOPE)
    follows_not = clauses.mark_following(clauses.mark_tokens(lexicon.NEGATIONS), _CANCELER_SCOPE)
    is_negated = mark_negated_tokens(clauses, is_negation)
    is_negated |= clauses.mark_tokens({"better"}) & follows_modal & ~follows_not
    negates_fault = clauses.mark_preceding(valences <= -_MIN_FAULT_VALENCE, _NEGATION_SCOPE)
    valences[is_negated] *= -1
    valences[is_negation & ~negates_fault & ~clauses.mark_tokens(lexicon.NEUTRAL_NEGATIONS)] = _NEGATION_VALENCE
    is_conditional = clauses.mark_following(clauses.mark_tokens(lexicon.CONDITIONAL_WORDS), _CONDITION_SCOPE)
    valences[is_conditional] *= _CONDITION_WEIGHT
    return np.asarray(valences)


@limit_blas_threads()
def score_texts(model: WordVectors, texts: Iterable[Text]) -> np.ndarray:
    """Return the polarity of each text from -1 to 1. It does not depend on the other texts.

    Raises:
        WordkinError: The model is not English, or an item is not text.
    """
    if not has_english_seeds(model.words):
        raise WordkinError(
            "The seed words of polarity are English, and this model is not. "
            "To learn polarity from a column of ratings in any language, use analyze_aspects(corpus, rating=...)."
        )
    tokenize = model.query_tokenizer.tokenize
    clauses = split_clauses(model, [text if isinstance(text, str) else " ".join(tokenize(text)) for text in texts])
    scores = clauses.sum_by_clause(
        compute_token_valences(clauses, compute_word_valences(model, clauses), mark_negations(clauses))
    )
    weights = np.where(clauses.is_contrast, _CONTRAST_WEIGHT, 1)
    totals = np.bincount(clauses.documents, weights * scores, clauses.document_count)
    clause_counts = np.bincount(clauses.documents, minlength=clauses.document_count)
    return np.asarray(np.tanh(totals / np.sqrt(np.maximum(clause_counts, 1))), np.float32)
