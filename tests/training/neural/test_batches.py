import numpy as np

from wordkin.corpus.token_ids import BOUNDARY_ID, OOV_ID, TokenIdBuffer
from wordkin.training.neural import batches
from wordkin.training.neural.batches import split_dataset


def collect_targets(dataset, skip_count=0):
    all_batches = dataset.iter_batches(64, np.random.default_rng(0), skip_count)
    return np.concatenate([batch.targets for batch in all_batches]).tolist()


def test_contexts_mark_padding_and_oov_words():
    ids = np.array([0, OOV_ID, 1, BOUNDARY_ID, 2, 3, BOUNDARY_ID], np.int32)
    training_set, holdout_set = split_dataset(ids, holdout_fraction=0, window=2, vocab_size=4, seed=0)
    contexts_by_target = {}
    for batch in training_set.iter_batches(3, np.random.default_rng(0)):
        contexts_by_target.update(zip(batch.targets.tolist(), batch.contexts.tolist(), strict=True))

    oov = 4
    padding = 5
    assert contexts_by_target == {
        0: [padding, padding, oov, 1],
        1: [0, oov, padding, padding],
        2: [padding, padding, 3, padding],
        3: [padding, 2, padding, padding],
    }
    assert holdout_set.example_count == 0


def test_training_and_holdout_sets_partition_the_corpus(monkeypatch):
    monkeypatch.setattr(batches, "_SHUFFLE_BUFFER_SIZE", 100)
    ids = np.r_[np.arange(2000), BOUNDARY_ID]
    training_set, holdout_set = split_dataset(ids, holdout_fraction=0.1, window=1, vocab_size=2000, seed=0)
    assert sorted(collect_targets(training_set) + collect_targets(holdout_set)) == list(range(2000))
    assert 190 < holdout_set.example_count < 210


def test_skipping_batches_preserves_the_order(monkeypatch):
    monkeypatch.setattr(batches, "_SHUFFLE_BUFFER_SIZE", 100)
    ids = np.r_[np.arange(2000), BOUNDARY_ID]
    training_set, _ = split_dataset(ids, holdout_fraction=0.1, window=1, vocab_size=2000, seed=0)
    assert collect_targets(training_set, skip_count=5) == collect_targets(training_set)[5 * 64 :]


def test_masking_the_holdout_spans_leaves_the_training_targets():
    ids = TokenIdBuffer()
    ids.append(np.r_[np.arange(2001), BOUNDARY_ID])
    training_set, holdout_set = split_dataset(ids.as_array(), holdout_fraction=0.5, window=1, vocab_size=2001, seed=0)
    masked_ids = holdout_set.mask_spans(ids).as_array()
    assert len(masked_ids) == len(ids)
    assert masked_ids[masked_ids != BOUNDARY_ID].tolist() == sorted(collect_targets(training_set))
