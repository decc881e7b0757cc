"""The `on_epoch` callback."""

import numpy as np
import pytest

import wordkin
from tests.helpers import requires_package
from wordkin.training.registry import METHODS

METHODS_WITH_EPOCHS = [
    pytest.param(name, marks=requires_package("torch") if name == "neural" else ())
    for name, method in METHODS.items()
    if method.accepts_option("epochs")
]
SMALL_RUN = {"dim": 16, "threads": 1, "epochs": 4}


@pytest.mark.parametrize("method", METHODS_WITH_EPOCHS)
def test_callback_receives_each_epoch_and_can_stop_the_run(method, texts, tmp_path):
    calls = []

    def stop_after_second_epoch(epoch_end):
        calls.append((epoch_end.epoch, epoch_end.epochs, epoch_end.loss))
        if epoch_end.epoch == 2:
            epoch_end.stop()
        return True  # the return value is ignored

    output = tmp_path / "m.wordkin"
    wordkin.train(texts[:600], method, on_epoch=stop_after_second_epoch, output=output, **SMALL_RUN)
    first_loss, second_loss = wordkin.load(output).losses
    assert calls == [(1, 4, first_loss), (2, 4, second_loss)]


@pytest.mark.parametrize("subwords", [False, True])
def test_matrices_are_copies_and_do_not_affect_training(subwords, texts):
    snapshots = []
    options = SMALL_RUN | {"subwords": subwords}
    model = wordkin.train(texts, "cbow", on_epoch=lambda epoch_end: snapshots.append(epoch_end.matrices), **options)
    assert model.vectors.tobytes() == wordkin.train(texts, "cbow", **options).vectors.tobytes()
    assert not np.allclose(snapshots[0].inputs, snapshots[-1].inputs)
    assert snapshots[-1].words == model.words
    np.testing.assert_allclose(snapshots[-1].inputs, model.inputs, atol=1e-6)
    np.testing.assert_array_equal(snapshots[-1].outputs, model.outputs)


def test_matrices_are_unavailable_after_the_callback(texts):
    epoch_ends = []
    wordkin.train(texts, "cbow", on_epoch=epoch_ends.append, **SMALL_RUN)
    with pytest.raises(wordkin.WordkinError, match="only while on_epoch runs"):
        _ = epoch_ends[0].matrices


def test_resumed_run_repeats_the_callback_that_raised(texts, tmp_path):
    def interrupt_third_epoch(epoch_end):
        if epoch_end.epoch == 3:
            raise KeyboardInterrupt

    options = SMALL_RUN | {"output": tmp_path / "m.wordkin", "checkpoint_every": 1e-9}
    with pytest.raises(KeyboardInterrupt):
        wordkin.train(texts[:300], "cbow", on_epoch=interrupt_third_epoch, **options)
    epoch_ends = []
    resumed = wordkin.train(texts[:300], "cbow", on_epoch=epoch_ends.append, resume=True, **options)
    assert [epoch_end.epoch for epoch_end in epoch_ends] == [3, 4]
    assert resumed.vectors.tobytes() == wordkin.train(texts[:300], "cbow", **SMALL_RUN).vectors.tobytes()


@pytest.mark.parametrize(
    ("method", "callback", "message"), [("svd", print, "no epochs"), ("cbow", [print], "a function")]
)
def test_unusable_callback_is_rejected(method, callback, message, texts):
    with pytest.raises(wordkin.WordkinError, match=message):
        wordkin.train(texts, method, on_epoch=callback)
