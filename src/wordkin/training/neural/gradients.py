"""A manual backward pass for `NeuralCBOW` with an adaptive softmax, which is faster than autograd on a CPU."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from wordkin.training.neural.network import NeuralCBOW


class _DeduplicatedHiddenLayer:
    """The embedding and hidden layers for one batch, computed as a sum of one term per context position.

    A term depends only on the position and on the word there. By Zipf's law most terms of a large batch are
    duplicates, so each distinct one is computed once. The distinct terms are numbered by position and then by word.
    """

    def __init__(self, network: NeuralCBOW, contexts: np.ndarray) -> None:
        self._embeddings = network.embeddings.weight
        self._hidden = network.hidden
        batch_size, position_count = contexts.shape

        # Sort each position's examples by word. Sorting combined keys is faster than a stable argsort.
        sort_keys = (contexts * batch_size + np.arange(batch_size)[:, None]).T
        sorted_words, sorted_examples = np.divmod(np.sort(sort_keys), batch_size)
        starts_term = np.diff(sorted_words, prepend=-1) != 0
        sorted_term_ids = starts_term.cumsum().reshape(position_count, batch_size) - 1
        term_ids = np.empty_like(contexts)
        term_ids[sorted_examples, np.arange(position_count)[:, None]] = sorted_term_ids

        self._term_ids = torch.from_numpy(term_ids)  # for each example and position
        self._term_words = torch.from_numpy(sorted_words[starts_term])
        self._term_embeddings = self._embeddings.index_select(0, self._term_words)
        # The examples that use each term, as the indices and offsets of `embedding_bag`.
        self._example_indices = torch.from_numpy(sorted_examples.ravel())
        self._example_offsets = torch.from_numpy(np.flatnonzero(starts_term))
        # For each position, its range of terms and its columns of the hidden layer's weight matrix.
        term_bounds = [0, *starts_term.sum(axis=1).cumsum()]
        self._term_slices = [slice(start, stop) for start, stop in pairwise(term_bounds)]
        self._position_weights = self._hidden.weight.chunk(position_count, dim=1)

    def forward(self) -> Tensor:
        """Return the input of the ReLU."""
        terms = self._term_embeddings.new_empty(len(self._term_embeddings), self._hidden.out_features)
        for term_slice, weight in zip(self._term_slices, self._position_weights, strict=True):
            torch.mm(self._term_embeddings[term_slice], weight.T, out=terms[term_slice])
        return nn.functional.embedding_bag(self._term_ids, terms, mode="sum").add_(self._hidden.bias)

    def backward(self, output_gradient: Tensor) -> None:
        """Set `grad` of the parameters of both layers, from the gradient with respect to the result of `forward`."""
        term_gradients = nn.functional.embedding_bag(
            self._example_indices, output_gradient, self._example_offsets, mode="sum"
        )
        embedding_gradients = []
        weight_gradients = []
        for term_slice, weight in zip(self._term_slices, self._position_weights, strict=True):
            embedding_gradients.append(term_gradients[term_slice] @ weight)
            weight_gradients.append(term_gradients[term_slice].T @ self._term_embeddings[term_slice])

        self._hidden.bias.grad = output_gradient.sum(dim=0)
        self._hidden.weight.grad = torch.cat(weight_gradients, dim=1)
        self._embeddings.grad = torch.zeros_like(self._embeddings)
        self._embeddings.grad.index_add_(0, self._term_words, torch.cat(embedding_gradients))


def _backpropagate_softmax(softmax: nn.AdaptiveLogSoftmaxWithLoss, features: Tensor, targets: np.ndarray) -> Tensor:
    """Backpropagate the summed loss to `features`, and return it.

    `targets` must be in ascending order, so that the examples of each tail cluster are contiguous.
    """
    clusters = np.searchsorted(softmax.cutoffs, targets, side="right")  # 0 is the head
    cluster_sizes = np.bincount(clusters, minlength=len(softmax.cutoffs))
    head_labels = np.where(clusters == 0, targets, softmax.shortlist_size + clusters - 1)
    labels_within_cluster = targets - np.array([0, *softmax.cutoffs])[clusters]
    tail_labels = np.split(labels_within_cluster, cluster_sizes.cumsum()[:-1])[1:]
    tail_features = torch.split(features, cluster_sizes.tolist())[1:]

    all_logits = [softmax.head(features)]
    all_logits += [tail(inputs) for tail, inputs in zip(softmax.tail, tail_features, strict=True)]
    label_probabilities = []
    logit_gradients = []
    for logits, labels in zip(all_logits, [head_labels, *tail_labels], strict=True):
        label_indices = torch.from_numpy(labels[:, None])
        probabilities = logits.detach().softmax(dim=1)
        label_probability = probabilities.gather(1, label_indices)
        label_probabilities.append(label_probability)
        # The gradient of the cross-entropy is the probabilities minus the one-hot labels.
        logit_gradients.append(probabilities.scatter_(1, label_indices, label_probability - 1))
    torch.autograd.backward(all_logits, logit_gradients)

    min_probability = torch.finfo(features.dtype).tiny
    return -torch.cat(label_probabilities).clamp(min=min_probability).log().sum()


def backpropagate_batch(network: NeuralCBOW, contexts: np.ndarray, targets: np.ndarray) -> float:
    """Return the summed loss of a batch, and set `grad` of each parameter. The softmax must be adaptive."""
    assert isinstance(network.output, nn.AdaptiveLogSoftmaxWithLoss)
    network.zero_grad()
    sort_order = np.argsort(targets, kind="stable")
    with torch.no_grad():
        hidden_layer = _DeduplicatedHiddenLayer(network, contexts[sort_order])
        features = hidden_layer.forward().relu_().requires_grad_()
    loss = _backpropagate_softmax(network.output, features, targets[sort_order])
    assert features.grad is not None
    with torch.no_grad():
        relu_derivative = features.sign()
        hidden_layer.backward(features.grad.mul_(relu_derivative))
    return loss.item()
