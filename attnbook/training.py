"""The training loop."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from .text import Encoded

__all__ = ["History", "predict_logits", "train"]

# The running average of the weights is updated this often, and so remembers about one epoch.
_AVERAGES_PER_EPOCH = 8
_AVERAGE_DECAY = 0.9
_LABEL_SMOOTHING = 0.1
_PREDICTION_BATCH = 256


@dataclass
class History:
    """One entry for each finished epoch. `best_epoch` counts from 1."""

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
    average, best = deepcopy(model), None
    interval = math.ceil(len(data) / batch_size / _AVERAGES_PER_EPOCH)
    device, step, best_score = next(model.parameters()).device, 0, (-1.0, 0.0)
    bar = tqdm(total=len(data), unit=" texts", leave=False, **{} if verbose else {"disable": True})
    with _optimizers(model, learning_rate) as optimizers, bar:
        try:
            for epoch in range(1, epochs + 1):
                bar.set_description(f"Epoch {epoch}", refresh=False)
                bar.reset()
                model.train()
                total = torch.zeros((), device=device)
                for batch, indices in data.batches(batch_size, rng):
                    logits, classes = model(batch.to(device)).logits, data.classes[indices]
                    loss = functional.cross_entropy(
                        logits,
                        classes.to(device),
                        reduction="sum",
                        label_smoothing=_LABEL_SMOOTHING,
                    )
                    model.zero_grad()
                    (loss / batch_size).backward()  # a text counts the same in a short batch
                    for optimizer in optimizers:
                        optimizer.step()
                    total += loss.detach()
                    if step % interval == 0:
                        _update_average(average, model, updates=step // interval)
                    step += 1
                    bar.update(len(indices))
                if not total.isfinite():
                    raise FloatingPointError("The loss is not finite. Lower the learning_rate.")

                score = (float(epoch), 0.0)
                if validation is not None:
                    logits = predict_logits(average, validation)
                    accuracy = (logits.argmax(dim=1) == validation.classes).double().mean().item()
                    score = (accuracy, -functional.cross_entropy(logits, validation.classes).item())
                    history.validation_accuracy.append(accuracy)
                    history.validation_loss.append(-score[1])
                    bar.set_postfix_str(f"validation accuracy {accuracy:.1%}", refresh=False)
                history.loss.append(total.item() / len(data))
                if score > best_score:
                    best, best_score, history.best_epoch = (
                        deepcopy(average.state_dict()),
                        score,
                        epoch,
                    )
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


@torch.no_grad()
def predict_logits(model: nn.Module, data: Encoded) -> Float[Tensor, "N K"]:
    """The logits of one or more texts, in their order, on the CPU. Puts the model in eval mode."""
    model.eval()
    device = next(model.parameters()).device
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


@torch.no_grad()
def _update_average(average: nn.Module, model: nn.Module, updates: int) -> None:
    # A shorter memory at first, so that the random starting weights are soon forgotten.
    decay = min(_AVERAGE_DECAY, updates / (updates + 4))
    for mean, current in zip(average.parameters(), model.parameters(), strict=True):
        mean.lerp_(current, 1 - decay)
