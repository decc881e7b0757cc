"""The division of an epoch into steps, rounds and shards."""

from dataclasses import replace

import numpy as np
import pytest

from wordkin.compute.process_group import SINGLE_PROCESS
from wordkin.training.base import RuntimeSettings
from wordkin.training.word2vec.schedule import build_epoch_rounds, compute_schedule, select_steps
from wordkin.training.word2vec.settings import get_word2vec_defaults


@pytest.mark.parametrize("id_count", [1, 150, 999, 40_000, 3_000_000])
@pytest.mark.parametrize("threads", [1, 3, 64])
def test_epoch_covers_the_corpus_once_within_the_shard_limit(id_count, threads):
    defaults = get_word2vec_defaults(id_count, RuntimeSettings(seed=1, threads=threads), lr=0.05)
    settings = replace(defaults, epochs=3)
    schedule = compute_schedule(id_count, 100, settings, skipgram=False, process_group=SINGLE_PROCESS)
    for epoch in range(settings.epochs):
        rounds = build_epoch_rounds(id_count, schedule, epoch, settings, rank=0)
        steps = [select_steps(rounds, schedule, range(step, step + 1)) for step in range(schedule.step_count)]
        assert all(len(step.seeds) for step in steps)

        shards = np.concatenate([step.chunks for step in steps])
        chunks = sorted((start, end) for start, end in shards.reshape(-1, 2).tolist() if end)
        starts, ends = zip(*chunks, strict=True)
        assert starts == (0, *ends[:-1])
        assert ends[-1] == id_count

        shard_lengths = (shards[..., 1] - shards[..., 0] + 1).sum(axis=2)
        assert shard_lengths.max() <= schedule.max_shard_length
