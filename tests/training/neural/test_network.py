"""The network's forward pass, its manual gradients, and its reconstruction from stored weights."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import log_softmax
lazy import torch

import wordkin
from tests.helpers import requires_package
lazy from wordkin.training.neural.gradients import backpropagate_batch
lazy from wordkin.training.neural.network import TRAINING_NARROWING, convert_to_arrays, predict_top_k
lazy from wordkin.training.neural.predictor import NeuralPredictor

pytestmark = requires_package("torch")


def test_forward_and_loss_match_numpy():
    network = wordkin.NeuralCBOW(30, dim=4, window=2, hidden=8)
    contexts = torch.randint(32, (5, 4))
    parameters = convert_to_arrays(network.state_dict())
    inputs = parameters["embeddings.weight"][contexts].reshape(5, 16)
    features = np.maximum(inputs @ parameters["hidden.weight"].T + parameters["hidden.bias"], 0)
    expected = log_softmax(features @ parameters["output.weight"].T + parameters["output.bias"], axis=1)
    np.testing.assert_allclose(network(contexts).detach(), expected, atol=1e-5)
    assert network.loss(contexts, torch.arange(5)).item() == pytest.approx(-expected.diagonal().mean(), rel=1e-5)


@pytest.mark.parametrize(("batch_size", "window", "target_limit"), [(1, 1, 60), (7, 2, 5), (300, 3, 60), (300, 2, 20)])
def test_manual_gradients_match_autograd(batch_size, window, target_limit):
    """The batches include duplicate words, and tail clusters without a target."""
    torch.manual_seed(batch_size)
    network = wordkin.NeuralCBOW(60, dim=4, window=window, hidden=16, cutoffs=[5, 20, 40], narrowing=2).double()
    contexts = torch.randint(62, (batch_size, 2 * window))
    targets = torch.randint(target_limit, (batch_size,))
    expected_loss = batch_size * network.loss(contexts, targets)
    expected_gradients = torch.autograd.grad(expected_loss, list(network.parameters()), materialize_grads=True)
    for _ in range(2):  # the second call shows that gradients do not accumulate
        assert backpropagate_batch(network, contexts.numpy(), targets.numpy()) == pytest.approx(expected_loss.item())
        torch.testing.assert_close([parameter.grad for parameter in network.parameters()], list(expected_gradients))


@pytest.mark.parametrize("cutoffs", [[], [10, 20, 40]])
@pytest.mark.parametrize("batch_size", [1, 200])
def test_predict_top_k_matches_scoring_every_word(cutoffs, batch_size):
    torch.manual_seed(0)
    network = wordkin.NeuralCBOW(60, dim=4, window=2, hidden=32, cutoffs=cutoffs).double()
    network.embeddings.weight.data *= 20  # sharpens the distribution, so that a tail word can rank highest
    contexts = torch.randint(62, (batch_size, 4))
    expected = network(contexts).topk(5).indices
    assert torch.equal(predict_top_k(network, contexts, 5), expected)
    if batch_size > 1:
        assert expected.max() >= 40


@pytest.mark.parametrize("is_legacy", [True, False])
@pytest.mark.parametrize("hidden", [9, 256])
def test_predictor_infers_the_shape_of_an_adaptive_softmax(neural_model, is_legacy, hidden):
    settings = replace(neural_model.run.settings, hidden=hidden)
    narrowing = 3.0 if is_legacy else TRAINING_NARROWING
    network = wordkin.NeuralCBOW(60, settings.dim, settings.window, hidden, [5, 20], narrowing)
    weights = replace(neural_model.weights, network=convert_to_arrays(network.state_dict()))
    contexts = torch.randint(60, (3, 2 * settings.window))
    scores = NeuralPredictor(60, settings, weights).compute_scores(contexts.numpy())
    np.testing.assert_array_equal(scores, network(contexts).detach())
