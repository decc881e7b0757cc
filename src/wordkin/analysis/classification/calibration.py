"""Stacking: the weights with which a softmax turns the scores of several models into calibrated probabilities."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

# The weights apply to scores with a standard deviation of 1.
_MIN_WEIGHT = 0.01  # so that the models still break ties between equally frequent classes
_WEIGHT_PENALTY = 4.0  # on unequal weights, in texts. A few dozen texts cannot tell which model is the best
_PRIOR_PENALTY = 1.0  # on any change of the class frequencies, in texts
_MAX_SCORE_COUNT = 250_000  # per model; a sample of this size determines the four parameters well enough
_MIN_SAMPLE_SIZE = 2000  # texts, however many classes there are
_TOLERANCE = 1e-5  # the relative change of the loss; float32 resolves little less


class Calibration(NamedTuple):
    """The logits of a text are `offsets` plus the sum of the models' scores times `weights`."""

    weights: np.ndarray
    offsets: np.ndarray

    def compute_logits(self, scores: np.ndarray) -> np.ndarray:
        return np.tensordot(self.weights.astype(np.float32), scores, 1) + self.offsets


def fit_calibration(scores: np.ndarray, labels: np.ndarray, text_weights: np.ndarray, seed: int) -> Calibration:
    """Minimize the cross-entropy of out-of-fold scores. Useless scores leave about the frequencies of the classes.

    Args:
        scores: An array of models by texts by classes.
        labels: The class of each text.
        text_weights: The evidence that each text adds, which is 1 unless it has duplicates.
        seed: Selects the sample of a large input.
    """
    model_count, text_count, class_count = scores.shape
    priors = np.bincount(labels, text_weights) / text_weights.sum()
    log_priors = np.log(priors, dtype=np.float32)
    sample_size = max(_MAX_SCORE_COUNT // class_count, _MIN_SAMPLE_SIZE)
    rows = np.random.default_rng(seed).permutation(text_count)[:sample_size]
    scores = scores[:, rows] - scores[:, rows].mean(axis=2, keepdims=True)
    scales = np.maximum(scores.std(axis=(1, 2)), 1e-6)
    inputs = np.concatenate([scores / scales[:, None, None], np.broadcast_to(log_priors, scores[:1].shape)])
    sample_weights = text_weights[rows, None].astype(np.float32)

    # Platt's smoothing of the targets: n correct predictions out of n do not make the next one certain.
    smoothing = 2 / (sample_weights.sum() + 2)
    targets = np.tile(smoothing * priors.astype(np.float32), (len(rows), 1))
    targets[np.arange(len(rows)), labels[rows]] += 1 - smoothing
    penalties = np.r_[np.full(model_count, _WEIGHT_PENALTY), _PRIOR_PENALTY]

    def compute_loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        log_probabilities = log_softmax(np.tensordot(parameters.astype(np.float32), inputs, 1), axis=1)
        deviations = parameters - np.r_[np.full(model_count, parameters[:-1].mean()), 1]
        loss = penalties @ deviations**2 - np.sum(sample_weights * targets * log_probabilities, dtype=np.float64)
        residuals = sample_weights * (np.exp(log_probabilities) - targets)
        return loss, np.tensordot(inputs, residuals, 2) + 2 * penalties * deviations

    bounds = [(_MIN_WEIGHT, None)] * model_count + [(None, None)]
    initial_parameters = np.r_[np.full(model_count, 0.5), 1]
    parameters = minimize(compute_loss_and_gradient, initial_parameters, jac=True, bounds=bounds, tol=_TOLERANCE).x
    return Calibration(parameters[:-1] / scales, np.float32(parameters[-1]) * log_priors)
