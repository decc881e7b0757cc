"""Rebuild a trained network from a model's weights, and score words with it."""

from collections.abc import Mapping

import numpy as np
import torch

from wordkin.training.neural.batches import convert_to_network_ids
from wordkin.training.neural.network import TRAINING_NARROWING, NeuralCBOW, convert_to_tensors
from wordkin.training.neural.runtime import use_torch_defaults
from wordkin.training.neural.settings import NeuralSettings, NeuralWeights

_LEGACY_NARROWING = 3.0  # of older model files


def _get_tail_weights(state: Mapping[str, np.ndarray]) -> list[np.ndarray]:
    """Return the output matrix of each tail cluster of an adaptive softmax, with a row for each of its words."""
    tail_weights: list[np.ndarray] = []
    while (key := f"output.tail.{len(tail_weights)}.1.weight") in state:
        tail_weights.append(state[key])
    return tail_weights


def _load_network(vocab_size: int, settings: NeuralSettings, state: Mapping[str, np.ndarray]) -> NeuralCBOW:
    """Rebuild a network. Model files do not store `cutoffs` and `narrowing`, so they are inferred from the shapes."""
    tail_weights = _get_tail_weights(state)
    tail_sizes = [weight.shape[0] for weight in tail_weights]
    cutoffs = [vocab_size - sum(tail_sizes[index:]) for index in range(len(tail_sizes))]

    tail_widths = [weight.shape[1] for weight in tail_weights]
    current_widths = [settings.hidden // TRAINING_NARROWING**depth for depth in range(1, len(tail_weights) + 1)]
    narrowing = TRAINING_NARROWING if tail_widths == current_widths else _LEGACY_NARROWING

    with use_torch_defaults():  # the constructor draws random weights
        network = NeuralCBOW(vocab_size, settings.dim, settings.window, settings.hidden, cutoffs, narrowing)
        network.load_state_dict(convert_to_tensors(state))
    return network


class NeuralPredictor:
    """The `Predictor` of a neural model."""

    skips_oov = False

    def __init__(self, vocab_size: int, settings: NeuralSettings, weights: NeuralWeights) -> None:
        self.network = _load_network(vocab_size, settings, weights.network).eval()
        self.context_radius = settings.window
        self._vocab_size = vocab_size

    def compute_scores(self, contexts: np.ndarray) -> np.ndarray:
        inputs = torch.from_numpy(convert_to_network_ids(contexts, self._vocab_size))
        device = self.network.embeddings.weight.device  # the user may have moved `model.network`
        with torch.no_grad():
            scores = self.network(inputs.to(device))
        return scores.cpu().numpy()
