import numpy as np
import pytest

import wordkin
from tests.helpers import recovers_topics
from tests.training.glove.helpers import COUNTING_OPTIONS, compute_entry_weights
from wordkin.training.checkpoints import CheckpointStore


def test_training_minimizes_and_reports_the_papers_loss(texts, count_matrix):
    model = wordkin.train(texts[:200], "glove", dim=2, epochs=600, lr=0.1, **COUNTING_OPTIONS)
    weights = model.weights
    counts = count_matrix.toarray()
    predictions = weights.inputs @ weights.outputs.T + weights.biases[0, :, None] + weights.biases[1]
    errors = predictions - np.log(counts, out=np.zeros_like(counts), where=counts > 0)
    weighted_errors = compute_entry_weights(counts) * errors
    assert model.losses[-1] == pytest.approx((weighted_errors * errors).sum() / count_matrix.nnz, rel=0.01)

    gradients = [
        weighted_errors @ weights.outputs,
        weighted_errors.T @ weights.inputs,
        weighted_errors.sum(axis=0),
        weighted_errors.sum(axis=1),
    ]
    tolerance = 0.02 * np.abs(weighted_errors).sum(axis=1).mean()
    for gradient in gradients:
        assert np.abs(gradient).max() < tolerance


def test_vectors_are_bit_identical_for_any_thread_count(texts):
    expected = wordkin.train(texts, "glove", dim=16, threads=1)
    assert recovers_topics(expected)
    for threads in (2, 7):
        assert wordkin.train(texts, "glove", dim=16, threads=threads).vectors.tobytes() == expected.vectors.tobytes()


def test_resuming_within_an_epoch_is_bit_identical(corpus_file, cli, tmp_path, monkeypatch):
    expected_path = tmp_path / "uninterrupted.wordkin"
    resumed_path = tmp_path / "resumed.wordkin"
    arguments = "train", corpus_file, "--method", "glove", "--dim", 16
    assert cli(*arguments, "-o", expected_path).exit_status == 0

    original_save = CheckpointStore.save

    def save_and_interrupt(checkpoints, arrays, state):
        if state["steps"] == 9:
            original_save(checkpoints, arrays, state)
            raise KeyboardInterrupt

    monkeypatch.setattr(CheckpointStore, "save", save_and_interrupt)
    assert cli(*arguments, "-o", resumed_path, "--checkpoint-every", 1e-9).exit_status == 130
    assert "Resuming at" in cli(*arguments, "-o", resumed_path, "--resume").stderr
    assert resumed_path.read_bytes() == expected_path.read_bytes()


def test_word_without_context_gets_a_zero_vector(texts):
    model = wordkin.train(texts + ["alone"] * 9, "glove", dim=16)
    assert not model["alone"].any()
    assert recovers_topics(model)


@pytest.mark.parametrize("corpus", [["a b"], ["a b"] * 20_000, ["a a a b", "c c"]], ids=len)
@pytest.mark.parametrize("dim", [1, 16])
def test_degenerate_corpora_give_finite_vectors(corpus, dim):
    assert np.isfinite(wordkin.train(corpus, "glove", dim=dim).vectors).all()


def test_insufficient_memory_is_an_error(texts, monkeypatch):
    monkeypatch.setattr("wordkin.common.limits.get_available_memory", lambda: 1000)
    with pytest.raises(wordkin.WordkinError, match="of memory"):
        wordkin.train(texts, "glove")
