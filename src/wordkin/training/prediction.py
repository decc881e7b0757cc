"""Prediction of masked words: from tokens to contexts, and from a method's scores to the most probable words."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Protocol

import numpy as np

from wordkin.common.errors import WordkinError, format_list
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.token_ids import BOUNDARY_ID, OOV_ID
from wordkin.corpus.tokenization.queries import MASK_TOKEN
from wordkin.corpus.tokenization.splitter import SENTENCE_END
from wordkin.embeddings.similarity import select_top_k_per_row
from wordkin.embeddings.word_vectors import Ranking

_MAX_BATCH_SCORES = 1 << 22  # 16 MB
_MAX_BATCH_SIZE = 128  # contexts; enough for a matrix product to reach full speed
_ERROR_CONTEXT_RADIUS = 5  # tokens on each side of a mask that an error message quotes


class Predictor(Protocol):
    """A trained model that scores every word as the replacement of a mask."""

    context_radius: int  # the number of ids on each side of the mask
    skips_oov: bool  # whether out-of-vocabulary words are removed from a context, as they were in training

    def compute_scores(self, contexts: np.ndarray) -> np.ndarray:
        """Return the log-probability of each word in each context, up to a constant per context.

        Args:
            contexts: Ids of shape (context count, 2 * `context_radius`), in text order and without the mask.
        """


def extract_contexts(predictor: Predictor, tokens: list[str], word_ids: Mapping[str, int]) -> list[list[int]]:
    """Return the context of each mask in `tokens`, in the form that `Predictor.compute_scores` takes.

    Raises:
        WordkinError: If a context contains no word of the vocabulary.
    """
    contexts = []
    for mask_index, token in enumerate(tokens):
        if token != MASK_TOKEN:
            continue
        # Generators, because slicing would copy the text for each mask.
        tokens_before = (tokens[index] for index in reversed(range(mask_index)))
        tokens_after = (tokens[index] for index in range(mask_index + 1, len(tokens)))
        left_ids = _encode_context_side(predictor, tokens_before, word_ids)
        right_ids = _encode_context_side(predictor, tokens_after, word_ids)
        context = left_ids[::-1] + right_ids
        if max(context) < 0:  # only BOUNDARY_ID and OOV_ID
            raise _make_oov_context_error(tokens, mask_index)
        contexts.append(context)
    return contexts


def _encode_context_side(predictor: Predictor, tokens: Iterable[str], word_ids: Mapping[str, int]) -> list[int]:
    """Encode `tokens`, which lead away from a mask, as `context_radius` ids padded with BOUNDARY_ID."""
    ids: list[int] = []
    for token in tokens:
        if token == SENTENCE_END or len(ids) == predictor.context_radius:
            break
        word_id = word_ids.get(token, OOV_ID)
        if word_id != OOV_ID or not predictor.skips_oov:
            ids.append(word_id)
    return ids + [BOUNDARY_ID] * (predictor.context_radius - len(ids))


def _make_oov_context_error(tokens: list[str], mask_index: int) -> WordkinError:
    start = max(0, mask_index - _ERROR_CONTEXT_RADIUS)
    end = mask_index + _ERROR_CONTEXT_RADIUS + 1
    nearby_words = [token for token in tokens[start:end] if token not in (MASK_TOKEN, SENTENCE_END)]
    return WordkinError(
        f"The model knows no word next to the masked position ({format_list(nearby_words) or 'there is none'}). "
        "Use a context with words from the model's vocabulary."
    )


def predict_top_words(
    predictor: Predictor, contexts: list[list[int]], words: Sequence[str], topn: int
) -> list[Ranking]:
    """Return the `topn` most probable words for each context, with their probabilities."""
    batch_size = max(1, min(_MAX_BATCH_SIZE, _MAX_BATCH_SCORES // len(words)))
    batches = itertools.batched(contexts, batch_size, strict=False)
    score_batches = (predictor.compute_scores(np.array(batch)) for batch in batches)
    rank_words = partial(_rank_words, words=words, topn=topn)
    if 0 < len(contexts) <= batch_size:
        return rank_words(next(score_batches))
    with ThreadPool() as pool:  # rank one batch while this thread scores the next
        return list(itertools.chain.from_iterable(pool.map_bounded(rank_words, score_batches)))


def _rank_words(scores: np.ndarray, words: Sequence[str], topn: int) -> list[Ranking]:
    """Return the top words of each row of `scores` with their softmax probabilities. Overwrites `scores`."""
    context_indices = np.arange(len(scores))[:, None]
    top_ids = select_top_k_per_row(scores, topn)
    scores -= scores[context_indices, top_ids[:, :1]]  # subtract the maximum, so that exp cannot overflow
    exp_scores = np.exp(scores, out=scores)
    top_probabilities = exp_scores[context_indices, top_ids] / exp_scores.sum(axis=1, keepdims=True)
    return [
        [(words[word_id], probability) for word_id, probability in zip(ids, probabilities, strict=True)]
        for ids, probabilities in zip(top_ids.tolist(), top_probabilities.tolist(), strict=True)
    ]
