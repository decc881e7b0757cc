"""The textbook CBOW network, which predicts a word from the words on both sides of it."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

# The `narrowing` of the networks that wordkin trains. At 3, a fourth tail cluster is too narrow to separate its words.
TRAINING_NARROWING = 2.3


class NeuralCBOW(nn.Module):
    """A network that embeds and concatenates the context words, then applies Linear, ReLU, Linear and log-softmax.

    A context is `2 * window` ids: the words on the left, then those on the right. Two special ids follow the
    vocabulary: `vocab_size` is an out-of-vocabulary word, and `vocab_size + 1` is padding beyond the document's edge.

    Args:
        vocab_size: The number of words.
        dim: The dimension of the embeddings.
        window: The number of context words on each side.
        hidden: The width of the hidden layer.
        cutoffs: If not empty, the softmax is adaptive (Grave et al. 2017). Word ids must then be in descending order of
            frequency. Each cutoff starts a tail cluster, whose words are scored only when they are needed.
        narrowing: The factor by which each tail cluster's projection is narrower than the previous one.

    Raises:
        ValueError: `cutoffs` is not strictly increasing, or has a value outside the range 1 to `vocab_size - 1`.
    """

    def __init__(
        self,
        vocab_size: int,
        dim: int = 10,
        window: int = 2,
        hidden: int = 128,
        cutoffs: Sequence[int] = (),
        narrowing: float = 3.0,
    ) -> None:
        super().__init__()
        # The names of the three layers are keys in model files.
        self.embeddings = nn.Embedding(vocab_size + 2, dim)
        self.hidden = nn.Linear(2 * window * dim, hidden)
        self.output = (
            nn.AdaptiveLogSoftmaxWithLoss(hidden, vocab_size, list(cutoffs), div_value=narrowing, head_bias=True)
            if cutoffs
            else nn.Linear(hidden, vocab_size)
        )

    def features(self, contexts: Tensor) -> Tensor:
        """Compute the activations of the hidden layer.

        Args:
            contexts: Ids of shape (batch size, 2 * window).

        Returns:
            A tensor of shape (batch size, hidden).
        """
        concatenated_embeddings = self.embeddings(contexts).flatten(-2)
        return torch.relu(self.hidden(concatenated_embeddings))

    def forward(self, contexts: Tensor) -> Tensor:
        """Compute the log-probability of every word.

        Args:
            contexts: Ids of shape (batch size, 2 * window).

        Returns:
            A tensor of shape (batch size, vocab_size).
        """
        features = self.features(contexts)
        if isinstance(self.output, nn.Linear):
            return torch.log_softmax(self.output(features), dim=-1)
        return self.output.log_prob(features)

    def loss(self, contexts: Tensor, targets: Tensor) -> Tensor:
        """Compute the mean negative log-likelihood. An adaptive softmax scores only the clusters of the targets.

        Args:
            contexts: Ids of shape (batch size, 2 * window).
            targets: The id of the word in the middle of each context, of shape (batch size,).

        Returns:
            A scalar tensor.
        """
        if isinstance(self.output, nn.Linear):
            return nn.functional.nll_loss(self(contexts), targets)
        return self.output(self.features(contexts), targets).loss


@torch.no_grad()
def predict_top_k(network: NeuralCBOW, contexts: Tensor, k: int) -> Tensor:
    """Return the ids of the `k` most probable words for each context, in descending order of probability.

    A tail cluster is scored only for the contexts in which its total probability exceeds that of the k-th word so far.
    """
    softmax = network.output
    if isinstance(softmax, nn.Linear):
        return network(contexts).topk(k).indices

    features = network.features(contexts)
    head_scores = softmax.head(features).log_softmax(dim=1)
    top_scores, top_words = head_scores[:, : softmax.shortlist_size].topk(k)
    scores_by_cluster = head_scores.T[softmax.shortlist_size :]
    for tail, first_word_id, cluster_scores in zip(softmax.tail, softmax.cutoffs[:-1], scores_by_cluster, strict=True):
        rows = cluster_scores > top_scores[:, -1]
        tail_top = tail(features[rows]).log_softmax(dim=1).topk(k)
        candidate_scores = torch.cat([top_scores[rows], tail_top.values + cluster_scores[rows, None]], dim=1)
        candidate_words = torch.cat([top_words[rows], tail_top.indices + first_word_id], dim=1)
        merged_top = candidate_scores.topk(k)
        top_scores[rows] = merged_top.values
        top_words[rows] = candidate_words.gather(1, merged_top.indices)
    return top_words


def convert_to_arrays(tensors: Mapping[str, Tensor]) -> dict[str, np.ndarray]:
    return {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}


def convert_to_tensors(arrays: Mapping[str, np.ndarray]) -> dict[str, Tensor]:
    return {name: torch.tensor(array) for name, array in arrays.items()}
