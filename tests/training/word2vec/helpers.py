"""Random inputs for the word2vec kernels, and functions that decode a batch."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordkin.compute.bits import to_uint32_thresholds
from wordkin.compute.simd import AlignedMatrix
from wordkin.compute.thread_pool import ThreadPool
from wordkin.corpus.token_ids import BOUNDARY_ID, OOV_ID, TokenIdBuffer
from wordkin.training.epochs import LossSum
from wordkin.training.word2vec.sampling import Batch, SamplingConfig, build_alias_table
from wordkin.training.word2vec.schedule import Rounds, load_rounds
from wordkin.training.word2vec.workers import Workers

VOCAB_SIZE = 40
NGRAM_COUNT = 25
LR = 0.05
NOISE_WEIGHTS = np.arange(1.0, VOCAB_SIZE + 1)


@dataclass(frozen=True)
class KernelInputs:
    token_ids: np.ndarray
    config: SamplingConfig
    rate_factors: np.ndarray
    weights: np.ndarray

    def get_input_rows(self, word_id):
        """Return the row of a word, followed by the rows of its n-grams."""
        start, end = self.config.ngram_indptr[word_id : word_id + 2]
        return [word_id, *self.config.ngram_rows[start:end]]


class RoundResult(NamedTuple):
    weights: AlignedMatrix
    loss: LossSum
    batch: Batch  # of the first worker


def make_kernel_inputs(
    dim, window, *, skipgram=False, subwords=False, keep_probability=1.0, id_count=400, negative=3, plain_sgd=False
):
    """Return a random corpus and random weights. `plain_sgd` disables weight decay and the rate factors."""
    rng = np.random.default_rng(dim + window)
    id_probabilities = [0.02, 0.03, *[0.95 / VOCAB_SIZE] * VOCAB_SIZE]
    token_ids = rng.choice([BOUNDARY_ID, OOV_ID, *range(VOCAB_SIZE)], id_count, p=id_probabilities)
    ngrams_per_word = rng.integers(0, 4, VOCAB_SIZE) * subwords
    ngram_indptr = np.r_[0, np.cumsum(ngrams_per_word)]
    ngram_rows = 2 * VOCAB_SIZE + rng.integers(NGRAM_COUNT, size=ngram_indptr[-1])
    config = SamplingConfig(
        window=window,
        negative=negative,
        skipgram=skipgram,
        weight_decay=0.0 if plain_sgd else 0.1,
        keep_thresholds=to_uint32_thresholds(np.full(VOCAB_SIZE, keep_probability)),
        alias_table=build_alias_table(NOISE_WEIGHTS),
        ngram_indptr=ngram_indptr.astype(np.uint32),
        ngram_rows=ngram_rows.astype(np.uint32),
    )
    row_count = 2 * VOCAB_SIZE + NGRAM_COUNT
    weights = rng.standard_normal((row_count, dim)) * 1.5 / dim**0.5
    rate_factors = np.ones(row_count) if plain_sgd else rng.uniform(0.5, 2, row_count)
    return KernelInputs(token_ids, config, rate_factors.astype(np.float32), weights.astype(np.float32))


def train_round(inputs, shards, seeds, lr=LR):
    """Train a copy of the weights for one round, with one worker per shard."""
    weights = AlignedMatrix.from_array(inputs.weights)
    token_ids = TokenIdBuffer()
    token_ids.append(inputs.token_ids)
    chunks = np.zeros((1, len(shards), max(map(len, shards)), 2), np.int64)
    for worker, shard in enumerate(shards):
        chunks[0, worker, : len(shard)] = shard
    with ThreadPool(len(shards)) as pool:
        workers = Workers(
            weights,
            inputs.rate_factors,
            inputs.config,
            worker_count=len(shards),
            max_shard_length=len(token_ids) + 1,
            pool=pool,
        )
        rounds = Rounds(chunks, np.array([seeds]), np.array([lr], np.float32))
        loss = workers.train_rounds(load_rounds(rounds, token_ids))
    return RoundResult(weights, loss, Batch(*(array[0] for array in workers._state.batches)))


def train_single_chunk(inputs, lr=LR):
    """Train one worker on the whole corpus as one chunk."""
    shard = [(0, len(inputs.token_ids))]
    return train_round(inputs, shards=[shard], seeds=[7], lr=lr)


def count_tokens(batch):
    return int(np.count_nonzero(batch.input_indptr)) - 1


def get_word_ids(batch):
    return batch.rows[: count_tokens(batch)].astype(int) - VOCAB_SIZE


def get_negative_rows(batch):
    return batch.rows[count_tokens(batch) : batch.input_indptr[0]]
