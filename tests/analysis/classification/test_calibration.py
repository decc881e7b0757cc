import numpy as np
from scipy.special import softmax

from wordkin.analysis.classification.calibration import fit_calibration


def compute_probabilities(scores, labels):
    scores = np.array(scores, np.float32)
    return softmax(fit_calibration(scores, labels, np.ones(len(labels)), 0).compute_logits(scores), axis=1)


def test_recovers_the_true_probabilities():
    rng = np.random.default_rng(0)
    logits, noise = rng.normal(size=(2, 8000, 4))
    labels = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    probabilities = compute_probabilities([30 * logits, noise], labels)
    assert np.abs(probabilities - softmax(logits, axis=1)).mean() < 0.01


def test_useless_scores_leave_the_class_frequencies():
    labels = np.repeat([0, 1], [1600, 400])
    probabilities = compute_probabilities(np.random.default_rng(0).normal(size=(3, 2000, 2)), labels)
    assert np.abs(probabilities[:, 0] - 0.8).mean() < 0.02


def test_ten_correct_predictions_give_no_certainty():
    labels = np.arange(10) % 2
    assert compute_probabilities([np.eye(2)[labels]], labels).max() < 0.95
