"""Prediction of a masked word from a CBOW or skip-gram model.

Negative sampling learns the score log p(word | context) - log p_noise(word), on subsampled text. The model's `bias`
corrects for both: it adds log p_noise(word), and subtracts the log of the probability that subsampling keeps the word.
"""

import numpy as np

from wordkin.embeddings.word_vectors import WordVectors
from wordkin.training.word2vec.settings import Word2VecSettings, Word2VecWeights

_RADIUS_PER_WINDOW = 3  # the window counts the tokens that subsampling keeps, which are a third of them or more


class CbowPredictor:
    """Scores each word's output against the weighted mean of the context's inputs."""

    skips_oov = True

    def __init__(self, embeddings: WordVectors, settings: Word2VecSettings, weights: Word2VecWeights) -> None:
        self.context_radius = _RADIUS_PER_WINDOW * settings.window
        self._embeddings = embeddings
        self._window = settings.window
        self._weights = weights

    def compute_scores(self, contexts: np.ndarray) -> np.ndarray:
        word_ids = np.maximum(contexts, 0)  # padding gets the weight 0, so any row will do
        if self._embeddings.subwords is None:
            inputs = self._weights.inputs[word_ids]
        else:  # the word vectors are the composed inputs, minus their mean
            inputs = self._embeddings.vectors[word_ids] + self._weights.means[0]
        scores = self._average_context(contexts, inputs) @ self._weights.outputs.T
        scores += self._weights.bias
        return scores

    def _average_context(self, contexts: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """Return the weighted mean over the positions of `vectors`, whose axes are context, position and dimension."""
        position_weights = self._compute_position_weights(contexts)
        position_weights = position_weights / position_weights.sum(axis=1, keepdims=True)
        return np.einsum("cp,cpd->cd", position_weights, vectors)

    def _compute_position_weights(self, contexts: np.ndarray) -> np.ndarray:
        """Return the probability that training would keep each token, and draw a window that includes it."""
        radius = self.context_radius
        keep_probabilities = self._weights.keep[np.maximum(contexts, 0)] * (contexts >= 0)
        # Both sides, each ordered by distance from the mask.
        sides = np.stack([keep_probabilities[:, radius - 1 :: -1], keep_probabilities[:, radius:]])
        expected_tokens_between = sides.cumsum(axis=2) - sides
        left, right = np.maximum(1 - expected_tokens_between / self._window, 0)
        window_probabilities = np.concatenate([left[:, ::-1], right], axis=1)
        return keep_probabilities * window_probabilities


class SkipgramPredictor(CbowPredictor):
    """Averages the scores in both directions: from the context to the word, and from the word to the context.

    Skip-gram trains each pair in both directions. The two scores estimate the same value, so their mean is less noisy.
    """

    def compute_scores(self, contexts: np.ndarray) -> np.ndarray:
        weights = self._weights
        # The centering of the word vectors adds the same constant to all scores of a context.
        inputs = weights.inputs if self._embeddings.subwords is None else self._embeddings.vectors
        mean_outputs = self._average_context(contexts, weights.outputs[np.maximum(contexts, 0)])
        backward_scores = mean_outputs @ inputs.T + weights.bias
        forward_scores = super().compute_scores(contexts)
        return (forward_scores + backward_scores) / 2

    def _compute_position_weights(self, contexts: np.ndarray) -> np.ndarray:
        """Return inverse-square weights, because the adjacent tokens are the most informative.

        On sequences of ids, CBOW's linear weights predict a fifth fewer next items.
        """
        side_weights = 1 / np.arange(1, self.context_radius + 1, dtype=np.float32) ** 2
        return np.concatenate([side_weights[::-1], side_weights]) * (contexts >= 0)
