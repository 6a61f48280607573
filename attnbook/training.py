"""The training loop."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from .text import Batch, Encoded

__all__ = ["History", "predict_logits", "train"]

# The running average of the weights is updated this often, and so remembers about one epoch.
_AVERAGES_PER_EPOCH = 8
_AVERAGE_DECAY = 0.9
_LABEL_SMOOTHING = 0.1
_PREDICTION_BATCH = 256


@dataclass
class History:
    """One entry for each finished epoch. `best_epoch` counts from 1; only `loss` is smoothed."""

    loss: list[float] = field(default_factory=list)
    validation_loss: list[float] = field(default_factory=list)
    validation_accuracy: list[float] = field(default_factory=list)
    best_epoch: int = 0
    interrupted: bool = False


def train(
    model: nn.Module,
    data: Encoded,
    validation: Encoded | None = None,
    *,
    epochs: int,
    patience: int | None = None,
    batch_size: int = 64,
    learning_rate: float = 3e-3,
    seed: int = 0,
    verbose: bool = True,
) -> History:
    """Train with Adam, and leave the model in eval mode with its best epoch's weights.

    The training loss uses label smoothing of 0.1. What is validated and kept is a running average
    of the weights, which is steadier than the weights themselves. Without `validation`, the last
    epoch counts as the best. An interrupt after the first epoch ends training early and keeps the
    best epoch so far.

    Args:
        patience: Stop after this many epochs without a better validation accuracy.
        seed: Orders the batches. Dropout follows `torch.manual_seed`.
    """
    rng, history = np.random.default_rng(seed), History()
    average = _Average(model, every=math.ceil(len(data) / batch_size / _AVERAGES_PER_EPOCH))
    best, best_score = None, (-1.0, 0.0)
    quiet = {} if verbose else {"disable": True}  # passing False would override TQDM_DISABLE
    bar = tqdm(total=len(data), unit=" texts", leave=False, **quiet)
    with _optimizers(model, learning_rate) as optimizers, bar:
        try:
            for epoch in range(1, epochs + 1):
                bar.set_description(f"Epoch {epoch}", refresh=False)
                bar.reset()
                loss = 0.0
                for batch, indices in data.batches(batch_size, rng):
                    loss += _step(model, optimizers, batch, data.classes[indices], batch_size)
                    average.follow(model)
                    bar.update(len(indices))

                score = (float(epoch), 0.0)
                if validation is not None:
                    accuracy, validation_loss = _evaluate(average.model, validation)
                    score = (accuracy, -validation_loss)
                    history.validation_accuracy.append(accuracy)
                    history.validation_loss.append(validation_loss)
                    bar.set_postfix_str(f"validation accuracy {accuracy:.1%}", refresh=False)
                history.loss.append(loss / len(data))
                if score > best_score:
                    best, history.best_epoch = deepcopy(average.model.state_dict()), epoch
                    best_score = score
                if patience is not None and epoch - history.best_epoch >= patience:
                    break
        except KeyboardInterrupt:
            if best is None:
                raise
            history.interrupted = True
    model.zero_grad()
    if best is not None:
        model.load_state_dict(best)
    model.eval()
    return history


def _step(
    model: nn.Module,
    optimizers: list[torch.optim.Optimizer],
    batch: Batch,
    classes: Int[Tensor, " B"],
    batch_size: int,
) -> float:
    """Learn from one batch, and return its summed loss."""
    device = _device(model)
    logits = model.train()(batch.to(device)).logits
    loss = functional.cross_entropy(
        logits, classes.to(device), reduction="sum", label_smoothing=_LABEL_SMOOTHING
    )
    if not loss.isfinite():
        raise FloatingPointError("The loss is not finite. Lower the learning_rate.")
    model.zero_grad()
    (loss / batch_size).backward()  # a text counts the same in a short batch
    for optimizer in optimizers:
        optimizer.step()
    return loss.item()


def _evaluate(model: nn.Module, data: Encoded) -> tuple[float, float]:
    """The accuracy and the plain cross-entropy."""
    logits = predict_logits(model, data)
    accuracy = (logits.argmax(dim=1) == data.classes).double().mean()
    return accuracy.item(), functional.cross_entropy(logits, data.classes).item()


@torch.no_grad()
def predict_logits(model: nn.Module, data: Encoded) -> Float[Tensor, "N K"]:
    """The logits of one or more texts, in their order, on the CPU. Puts the model in eval mode."""
    device = _device(model.eval())
    parts = [
        (model(batch.to(device)).logits.cpu(), indices)
        for batch, indices in data.batches(_PREDICTION_BATCH)
    ]
    logits, order = (torch.cat(column) for column in zip(*parts, strict=True))
    return logits[order.argsort()]


@contextmanager
def _optimizers(model: nn.Module, learning_rate: float) -> Iterator[list[torch.optim.Optimizer]]:
    """Adam, touching only the embedding rows in the batch, so a step's cost is independent of V."""
    tables = [m for m in model.modules() if isinstance(m, nn.Embedding) and m.weight.requires_grad]
    dense = [p for p in model.parameters() if not any(p is table.weight for table in tables)]
    optimizers: list[torch.optim.Optimizer] = [torch.optim.Adam(dense, learning_rate, fused=True)]
    were_sparse = [table.sparse for table in tables]
    for table in tables:
        table.sparse = True
        optimizers.append(torch.optim.SparseAdam([table.weight], learning_rate))
    try:
        yield optimizers
    finally:
        for table, was_sparse in zip(tables, were_sparse, strict=True):
            table.sparse = was_sparse


class _Average:
    """A copy of a model whose parameters are a running average of that model's."""

    def __init__(self, model: nn.Module, every: int) -> None:
        # On a GPU, `to` puts the copy's LSTM weights back into the single block that cuDNN wants.
        self.model = deepcopy(model).to(_device(model))
        self._every, self._steps = every, 0

    @torch.no_grad()
    def follow(self, model: nn.Module) -> None:
        updates, skipped = divmod(self._steps, self._every)
        self._steps += 1
        if skipped:
            return
        # A shorter memory at first, so that the random starting values are soon forgotten.
        decay = min(_AVERAGE_DECAY, updates / (updates + 4))
        for mean, current in zip(self.model.parameters(), model.parameters(), strict=True):
            mean.lerp_(current, 1 - decay)
        for copy, buffer in zip(self.model.buffers(), model.buffers(), strict=True):
            copy.copy_(buffer)


def _device(model: nn.Module) -> torch.device:
    return next(model.parameters()).device
