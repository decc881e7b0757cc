"""Neural training does not depend on the caller's PyTorch state, and leaves it unchanged."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
lazy import torch

import wordkin
from tests.helpers import requires_package, run_process

pytestmark = requires_package("torch")


def train_model(texts):
    return wordkin.train(texts[:100], "neural", dim=8, hidden=8, epochs=2, batch_size=128, device="cpu", threads=1)


@pytest.fixture(scope="module")
def reference_model(texts):
    return train_model(texts)


@contextmanager
def use_float64_default():
    torch.set_default_dtype(torch.float64)
    try:
        yield
        assert torch.get_default_dtype() == torch.float64
    finally:
        torch.set_default_dtype(torch.float32)


@pytest.mark.parametrize(
    "make_context",
    [
        lambda: torch.no_grad(),
        lambda: torch.inference_mode(),
        lambda: torch.autocast("cpu"),
        use_float64_default,
    ],
    ids=["no_grad", "inference_mode", "autocast", "float64"],
)
def test_training_ignores_callers_mode(make_context, reference_model, texts):
    with make_context():
        model = train_model(texts)
    np.testing.assert_array_equal(model.vectors, reference_model.vectors)


def test_concurrent_runs_match_a_single_run(reference_model, texts):
    with ThreadPoolExecutor(2) as executor:
        for model in executor.map(train_model, [texts, texts]):
            np.testing.assert_array_equal(model.vectors, reference_model.vectors)


def test_loss_is_the_same_if_it_is_read_less_often(reference_model, texts, monkeypatch):
    monkeypatch.setattr("wordkin.training.neural.trainer._get_loss_read_interval", lambda device: 4)
    np.testing.assert_allclose(train_model(texts).losses, reference_model.losses, rtol=1e-5)


def test_torch_imports_if_all_imports_are_lazy():
    code = "import wordkin; print(wordkin.Embeddings(['a'], [[1.0, 2.0]]).to_torch().weight.sum().item())"
    assert run_process(code=code, environment={"PYTHON_LAZY_IMPORTS": "all"}).stdout == "3.0\n"
