"""Train a blend: CBOW, word order, spelling and inflection. Finally merge the result with any pretrained vectors."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import reduce

import numpy as np

from wordkin.common import limits
from wordkin.common.errors import WordkinError, format_option
from wordkin.common.progress import log_info
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.tokenization.tokenizer import Tokenizer
from wordkin.embeddings.lemmas import Lemmatizer
from wordkin.embeddings.similarity import compute_inverse_norms, normalize_rows
from wordkin.embeddings.whitening import compute_sqrt_weights, compute_weighted_covariance, compute_whitening_matrix
from wordkin.embeddings.word_vectors import WordVectors
from wordkin.training.base import TrainingResult
from wordkin.training.blend.inflection import blend_inflections, separate_inflections
from wordkin.training.blend.order_component import train_order_component
from wordkin.training.blend.pretrained import add_token_words, find_pretrained_rows, merge_with_pretrained
from wordkin.training.blend.settings import BlendSettings, BlendWeights
from wordkin.training.blend.spelling import FULL_SPELLING, LIGHT_SPELLING, fit_spelling
from wordkin.training.context import TrainingContext
from wordkin.training.defaults import interpolate_by_corpus_size
from wordkin.training.warm_start import WarmStart
from wordkin.training.word2vec.parameters import split_row_blocks
from wordkin.training.word2vec.trainer import train_word2vec

# The maximum weight of spelling, by token count. A higher one fills the neighbor lists with inflections of one word.
_SPELLING_WEIGHT_BY_SIZE = {1e5: 2.5, 4e6: 1.5, 17e6: 1.2}
_WHITENING_POWER = 0.1  # full whitening, at 0.5, would give noise the same variance as signal
_VARIANCE_FLOOR = 1e-4  # as a fraction of the largest variance
_MAX_MERGED_LEMMA_COUNT = 200_000  # 3 seconds. With more pretrained words, each query lemmatizes its own candidates


def _normalize_in_place(vectors: np.ndarray) -> None:
    vectors *= compute_inverse_norms(vectors)[:, None]


def _center_in_place(vectors: np.ndarray, word_weights: np.ndarray) -> None:
    """Normalize the rows, subtract their weighted mean, and normalize them again."""
    _normalize_in_place(vectors)
    vectors -= word_weights @ vectors
    _normalize_in_place(vectors)


def _whiten_in_place(vectors: np.ndarray, word_weights: np.ndarray, pool: ThreadPool) -> None:
    """Center and normalize the vectors, and scale down their dominant directions, such as frequency and suffixes."""
    _center_in_place(vectors, word_weights)
    blocks = split_row_blocks(0, len(vectors))
    covariances = pool.map_bounded(lambda rows: compute_weighted_covariance(vectors[rows], word_weights[rows]), blocks)
    whitening = compute_whitening_matrix(
        reduce(np.add, covariances),
        power=_WHITENING_POWER,
        variance_floor=_VARIANCE_FLOOR,
        relative_to="max",
        kind="zca",
    ).astype(np.float32)

    def whiten_block(rows: slice) -> None:
        vectors[rows] = normalize_rows(vectors[rows] @ whitening)

    pool.map_eager(whiten_block, blocks)


def _split_warm_start(
    warm_start: WarmStart | None, settings: BlendSettings
) -> tuple[WarmStart | None, WordVectors | None]:
    """Return the blend whose training continues, and the pretrained vectors to merge with. Either may be None."""
    if warm_start is None:
        return None, None
    embeddings = warm_start.embeddings
    weights = warm_start.weights
    if not isinstance(weights, BlendWeights):
        return None, embeddings
    if weights.order.shape[1] != settings.order_dim:
        raise WordkinError(
            f"{format_option('order')} must be 0 in both this run and the {format_option('start_from')} model, "
            "or in neither."
        )
    if weights.prior is None:
        return warm_start, None

    # The model was itself merged with pretrained vectors. Continue with the words of its corpus, and merge again.
    corpus_rows = slice(len(weights.inputs))
    corpus_embeddings = WordVectors(
        embeddings.words[corpus_rows], embeddings.vectors[corpus_rows], np.asarray(embeddings.counts)[corpus_rows]
    )
    pretrained = WordVectors(
        embeddings.words,
        weights.prior,
        embeddings.pretrained_counts,
        estimates_oov=embeddings.estimates_oov,
        token_vectors=embeddings.token_vectors,
    )
    return WarmStart(corpus_embeddings, weights), pretrained


def _compute_lemma_ids(words: list[str], tokenizer: Tokenizer) -> np.ndarray | None:
    """Return an id for the lemma of each word, or None for ids and for a language that has no dictionary."""
    lemmatizer = Lemmatizer(words, tokenizer)
    return lemmatizer.compute_lemma_ids() if lemmatizer.languages else None


def _add_spelling_and_inflections(
    words: list[str], vectors: np.ndarray, counts: np.ndarray, lemma_ids: np.ndarray | None, pool: ThreadPool
) -> tuple[float, bool]:
    """Update the centered unit `vectors` in place. Return the weight of spelling, and whether it is uninformative."""
    config = FULL_SPELLING if lemma_ids is None else LIGHT_SPELLING
    spelling = fit_spelling(words, vectors, counts, config, pool)
    limits.release_memory()
    if lemma_ids is not None:
        blend_inflections(words, vectors, counts, lemma_ids)

    max_weight = interpolate_by_corpus_size(int(counts.sum()), _SPELLING_WEIGHT_BY_SIZE)
    weight = spelling.weight_fraction * config.weight_factor * max_weight
    log_info(f"Spelling has the weight {weight:.2f}, by how well it predicts held-out words.")
    for rows in split_row_blocks(0, len(vectors)):
        vectors[rows] += np.float32(weight) * spelling.predicted_vectors[rows]
    return weight, spelling.is_uninformative


def _train_components(context: TrainingContext, settings: BlendSettings) -> TrainingResult[BlendWeights]:
    """Train the components and combine them, for the words of the corpus only."""
    words = context.corpus.words
    with ThreadPool(settings.threads) as pool:
        order = train_order_component(context, settings, pool)  # first, so that its peak memory excludes CBOW's weights
    limits.release_memory()
    with ThreadPoolExecutor(1) as executor:  # the lemmatizer holds the GIL, which the training kernels release
        lemma_future = executor.submit(_compute_lemma_ids, words, context.corpus.tokenizer)
        cbow = train_word2vec(context, settings.to_cbow_settings(), skipgram=False)
    lemma_ids = lemma_future.result()

    _normalize_in_place(cbow.vectors)
    vectors = np.hstack([cbow.vectors, np.float32(settings.order) * order.vectors])
    counts, cbow_weights, history = cbow.counts, cbow.weights, cbow.history
    del cbow  # frees its vectors
    limits.release_memory()
    word_weights = compute_sqrt_weights(counts)
    _center_in_place(vectors, word_weights)
    with ThreadPool(settings.threads) as pool:
        spelling_weight, is_uninformative = _add_spelling_and_inflections(words, vectors, counts, lemma_ids, pool)
        _whiten_in_place(vectors, word_weights, pool)
    if lemma_ids is not None:
        separate_inflections(words, vectors, lemma_ids)
    limits.release_memory()

    weights = BlendWeights(
        **vars(cbow_weights),
        order=order.vectors,
        near=order.bigram_table,
        far=order.skip_bigram_table,
        spelling=np.array([spelling_weight], np.float32),
    )
    return TrainingResult(
        vectors=vectors,
        counts=counts,
        weights=weights,
        history=history,
        estimates_oov=lemma_ids is not None or not is_uninformative,
        lemma_ids=lemma_ids,
    )


def train_blend(context: TrainingContext, settings: BlendSettings) -> TrainingResult[BlendWeights]:
    """Train a blend. With pretrained vectors, the result also has the words that only they contain."""
    warm_start, pretrained = _split_warm_start(context.warm_start, settings)
    context = replace(context, warm_start=warm_start)
    if pretrained is None:
        return _train_components(context, settings)

    corpus = context.corpus
    pretrained = add_token_words(pretrained, corpus.words, corpus.tokenizer)
    pretrained_rows = find_pretrained_rows(corpus.words, pretrained)  # before training, so that a mismatch fails early
    result = _train_components(context, settings)
    merged = merge_with_pretrained(corpus.words, result.counts, result.vectors, pretrained, pretrained_rows)
    stores_lemmas = len(merged.words) <= _MAX_MERGED_LEMMA_COUNT
    return replace(
        result,
        words=merged.words,
        lemma_ids=_compute_lemma_ids(merged.words, corpus.tokenizer) if stores_lemmas else None,
        vectors=merged.vectors,
        counts=np.pad(result.counts, (0, len(merged.words) - len(corpus.words))),
        weights=replace(result.weights, prior=merged.pretrained_vectors),
        estimates_oov=result.estimates_oov or pretrained.estimates_oov,
        token_vectors=pretrained.token_vectors,
        pretrained_counts=merged.pretrained_counts,
    )
