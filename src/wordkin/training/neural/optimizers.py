"""The optimizer of the network, and Adam's learning-rate schedule."""

import torch
from torch import nn

from wordkin.training.neural.network import NeuralCBOW
from wordkin.training.neural.settings import NeuralSettings

_WEIGHT_DECAY = 0.05  # of AdamW; it prevents overfitting on rare words
_WARMUP_SLOPE = 50  # the learning rate rises during about the first 1/50 of a run

# The remaining constants apply to an adaptive softmax, whose loss is summed over the batch. They were tuned on product
# reviews.
_BETAS = (0.8, 0.999)  # a short run benefits from less momentum
# Factors of the learning rate. The parameters of a single word occur in few batches, so they need larger steps.
_SHARED_LR_FACTOR = 1.4
_TAIL_LR_FACTOR = 4
_EMBEDDING_LR_FACTOR = 10
# At the embeddings' learning rate, the full weight decay would erase their initialization from counts.
_EMBEDDING_DECAY_FACTOR = 0.1
# About the gradient of the 1,000th word, so rarer words take smaller steps and keep more of their initial values. A
# higher value gives better neighbor lists, and a lower one better predictions.
_EMBEDDING_EPS = 0.2


def build_optimizer(network: NeuralCBOW, settings: NeuralSettings) -> torch.optim.Optimizer:
    """Return SGD, or AdamW with an `lr_factor` in each parameter group for `update_learning_rates`."""
    if settings.optimizer == "sgd":
        return torch.optim.SGD(network.parameters(), settings.lr)

    weight_decay = _WEIGHT_DECAY if settings.optimizer == "adamw" else 0
    if isinstance(network.output, nn.Linear):
        group = {"params": network.parameters(), "lr_factor": 1}
        return torch.optim.AdamW([group], settings.lr, weight_decay=weight_decay, fused=True)

    tail_projections, tail_outputs = zip(*(tail.parameters() for tail in network.output.tail), strict=True)
    shared_parameters = [*network.hidden.parameters(), *network.output.head.parameters(), *tail_projections]
    groups: list[dict[str, object]] = [
        {"params": shared_parameters, "lr_factor": _SHARED_LR_FACTOR},
        {"params": tail_outputs, "lr_factor": _TAIL_LR_FACTOR},
        {
            "params": network.embeddings.weight,
            "lr_factor": _EMBEDDING_LR_FACTOR,
            "weight_decay": weight_decay * _EMBEDDING_DECAY_FACTOR,
            "eps": _EMBEDDING_EPS,
        },
    ]
    return torch.optim.AdamW(groups, settings.lr, _BETAS, weight_decay=weight_decay, fused=True)


def update_learning_rates(optimizer: torch.optim.Optimizer, settings: NeuralSettings, progress: float) -> None:
    """Apply a linear warmup and a linear decay to 0 as `progress` goes from 0 to 1. SGD keeps a constant rate."""
    if settings.optimizer == "sgd":
        return
    schedule_factor = min(_WARMUP_SLOPE * progress, 1 - progress)
    for group in optimizer.param_groups:
        group["lr"] = group["lr_factor"] * settings.lr * schedule_factor
