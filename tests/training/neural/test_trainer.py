import numpy as np
import pytest
lazy import torch

import wordkin
from tests.helpers import requires_package
from wordkin.training.checkpoints import CheckpointStore

pytestmark = requires_package("torch")

PARAGRAPH = (
    "My old camera travels everywhere in a canvas bag. Each morning I clean the lens, charge one spare battery "
    "and walk down to our harbour before sunrise. Fishermen unload their boats while gulls argue over scraps. "
    "When light finally touches the water, I take three careful pictures, then buy hot coffee and hurry home "
    "to see what came out."
)
SHORT_RUN_OPTIONS = {"dim": 16, "epochs": 1, "batch_size": 512, "min_count": 1, "device": "cpu"}


@pytest.fixture(scope="module")
def large_vocab_corpus():
    """Each of 2,400 rare words occurs between the two frequent words of its class. There are six classes."""
    return [[f"left{index % 6}", f"w{index % 2400}", f"right{index % 6}"] for index in range(4800)]


def test_large_vocabulary_uses_an_adaptive_softmax(tmp_path):
    vocab_size = 2500
    documents = [[f"w{(7 * index + offset) % vocab_size}" for offset in range(8)] for index in range(1500)]
    path = tmp_path / "model.wordkin"
    model = wordkin.train(documents, "neural", epochs=1, min_count=1, output=path)
    assert isinstance(model.network.output, torch.nn.AdaptiveLogSoftmaxWithLoss)

    ranking = wordkin.load(path).predict("w1 w2 ___", topn=vocab_size)
    assert ranking == model.predict("w1 w2 ___", topn=vocab_size)
    assert sum(probability for _, probability in ranking) == pytest.approx(1)

    contexts = torch.randint(vocab_size + 2, (9, 4))
    targets = torch.arange(9) * 300
    expected_loss = torch.nn.functional.nll_loss(model.network(contexts), targets)
    assert model.network.loss(contexts, targets).item() == pytest.approx(expected_loss.item(), rel=1e-5)


def test_large_vocabulary_is_initialized_from_counts(large_vocab_corpus):
    model = wordkin.train(large_vocab_corpus, "neural", **SHORT_RUN_OPTIONS, lr=1e-6, holdout=0)
    assert all(int(word[1:]) % 6 == 1 for word, _ in model.most_similar("w7"))
    assert model.losses[0] < 6  # uniform distributions in the head and in each tail would have a loss above 7


@pytest.mark.parametrize(("optimizer", "expects_full_softmax"), [("adamw", False), ("sgd", True)])
def test_large_corpus_with_small_vocabulary_uses_a_full_softmax_only_with_sgd(optimizer, expects_full_softmax):
    """Adam's default number of epochs relies on the initialization from counts, which needs an adaptive softmax."""
    documents = [[f"w{(index + offset) % 400}" for offset in range(10)] for index in range(4100)]
    model = wordkin.train(documents, "neural", **SHORT_RUN_OPTIONS, optimizer=optimizer, hidden=8)
    assert isinstance(model.network.output, torch.nn.Linear) == expects_full_softmax


def test_resuming_with_an_adaptive_softmax_is_bit_identical(large_vocab_corpus, tmp_path, monkeypatch):
    expected = wordkin.train(large_vocab_corpus, "neural", **SHORT_RUN_OPTIONS)

    path = tmp_path / "model.wordkin"
    is_due_results = iter([False] * 9 + [True])  # saves one checkpoint, and then raises StopIteration
    with monkeypatch.context() as patch:
        patch.setattr(CheckpointStore, "is_due", lambda _: next(is_due_results))
        with pytest.raises(StopIteration):
            wordkin.train(large_vocab_corpus, "neural", **SHORT_RUN_OPTIONS, output=path)

    resumed = wordkin.train(large_vocab_corpus, "neural", **SHORT_RUN_OPTIONS, output=path, resume=True)
    assert resumed.vectors.tobytes() == expected.vectors.tobytes()
    assert resumed.history == expected.history


def test_textbook_settings_memorize_a_paragraph():
    model = wordkin.train(
        [PARAGRAPH],
        "neural",
        dim=10,
        window=2,
        hidden=128,
        optimizer="sgd",
        lr=0.001,
        batch_size=1,
        epochs=100,
        min_count=1,
        holdout=0,
    )
    assert (np.diff(model.losses) < 0).all()
    words = PARAGRAPH.lower().replace(",", "").replace(".", "").split()
    queries = [[*words[:index], "___", *words[index + 1 :]] for index in range(len(words))]
    predicted_words = [word for [(word, _)] in model.predict(queries, topn=1)]
    assert np.mean(np.array(predicted_words) == words) >= 0.9


def test_history_has_holdout_metrics(neural_model):
    assert [set(epoch) for epoch in neural_model.history] == [{"epoch", "loss", "holdout_loss", "top1", "top5"}] * 2
    last_epoch = neural_model.history[-1]
    assert 0 < last_epoch["top1"] < last_epoch["top5"] < 1


def test_training_and_prediction_preserve_the_callers_torch_state(texts):
    rng_state = torch.get_rng_state()
    thread_count = torch.get_num_threads()
    wordkin.train(texts[:50], "neural", epochs=1, threads=1).predict("lens ___")
    assert torch.equal(torch.get_rng_state(), rng_state)
    assert torch.get_num_threads() == thread_count
