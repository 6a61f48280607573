"""Exercises on TCoL, the valve and Leaky Dropout: chapters 5 to 8."""

import torch
from jaxtyping import Bool, Float
from torch import Tensor

from ..layers import masked_softmax, valve
from ._exercise import B, D, Exercise, K, T, V, noise, real_tokens


def _leak(
    x: Float[Tensor, "B T"], kept: Bool[Tensor, "B T"], beta: float, c: float
) -> Float[Tensor, "B T"]:
    return x * torch.where(kept, 1 / (1 - beta), (1 - beta) / c**2)


EXERCISES = {
    "count_labels": Exercise(
        lambda: (torch.randint(2, V, (B, T)) * real_tokens(), torch.tensor([3, 0, 3]), V, K),
        lambda ids, classes, V, K: [
            [int((ids[classes == k] == word).sum()) if word else 0 for k in range(K)]
            for word in range(V)
        ],
        {
            "Row 0 is padding, and should stay zero.": lambda ids, classes, V, K: [
                [int((ids[classes == k] == word).sum()) for k in range(K)] for word in range(V)
            ],
            "A word twice in a text counts once: `zeta[ids] += 1` adds once for each index.": (
                lambda ids, classes, V, K: [
                    [int((ids[classes == k] == w).any(1).sum()) if w else 0 for k in range(K)]
                    for w in range(V)
                ]
            ),
        },
    ),
    "log_ratio": Exercise(
        lambda: (torch.randint(4, (T, K)).float(), noise(K).softmax(0)),
        lambda zeta, prior: torch.stack(
            [((z + 2 * prior) / (z.sum() + 2) / prior) for z in zeta]
        ).log(),
        {
            "A count of 0 gives -inf. Add the imaginary occurrences first.": (
                lambda zeta, prior: (zeta / zeta.sum(1, keepdim=True) / prior).log()
            ),
            "That is log P(k | word). Divide by the prior inside the log.": (
                lambda zeta, prior: ((zeta + 2 * prior) / (zeta.sum(1, keepdim=True) + 2)).log()
            ),
            "You summed over the words. A word's total is over the classes.": (
                lambda zeta, prior: ((zeta + 2 * prior) / (zeta.sum(0) + 2) / prior).log()
            ),
        },
    ),
    "my_valve": Exercise(
        lambda: (torch.cat([torch.rand(B, T - 2), torch.tensor([[0.25, 0.75]] * B)], 1), 0.25),
        valve,
        {
            "Both ends belong to the band: use <=.": lambda a, eps: a * ((a - 0.5).abs() < eps),
            "Inside the band the valve passes a itself, not 1.": lambda a, eps: (
                (a - 0.5).abs() <= eps
            ),
            "You keep the confident values. The valve keeps the undecided ones.": (
                lambda a, eps: a * ((a - 0.5).abs() > eps)
            ),
            "Outside the band the result is 0, not the band's edge.": (
                lambda a, eps: a.clamp(0.5 - eps, 0.5 + eps)
            ),
            "ε is the band's half-width, not its width.": lambda a, eps: valve(a, eps / 2),
        },
    ),
    "pool_per_feature": Exercise(
        lambda: (noise(B, T, D), noise(B, T, D), real_tokens()),
        lambda H_O, C, mask: torch.stack(
            [(H_O[b, mask[b]].softmax(0) * C[b, mask[b]]).sum(0) for b in range(B)]
        ),
        {
            "The padding gets weight. Set its scores to -inf before the softmax.": (
                lambda H_O, C, mask: (H_O.softmax(1) * C).sum(1)
            ),
            "Your weights sum to 1 over the features: look at `dim`.": (
                lambda H_O, C, mask: (
                    H_O.masked_fill(~mask[..., None], -torch.inf).softmax(2) * C
                ).sum(1)
            ),
            "H_O only makes the weights. The values to pool are C.": (
                lambda H_O, C, mask: (masked_softmax(H_O, mask) * H_O).sum(1)
            ),
        },
    ),
    "leaky_mask": Exercise(
        lambda: (torch.rand(B, T) < 0.6, 0.3, 3.0),
        lambda kept, beta, c: torch.where(kept, 1 / (1 - beta), (1 - beta) / c**2),
        {
            "That is ordinary dropout. Dropped features get γ, not 0.": (
                lambda kept, beta, c: kept / (1 - beta)
            ),
            "γ has c squared below the line.": (
                lambda kept, beta, c: torch.where(kept, 1 / (1 - beta), (1 - beta) / c)
            ),
            "β is the drop rate, so the kept features are divided by 1 - β.": (
                lambda kept, beta, c: torch.where(kept, 1 / beta, beta / c**2)
            ),
            "The kept features must be scaled up by 1/(1 - β).": (
                lambda kept, beta, c: torch.where(kept, 1.0, (1 - beta) / c**2)
            ),
        },
    ),
    "unbiased_dropout": Exercise(
        lambda: (noise(B, T), torch.rand(B, T) < 0.6, 0.3, 1.5),
        lambda x, kept, beta, c: _leak(x, kept, beta, c) / (1 + beta * (1 - beta) / c**2),
        {
            "The mask's mean is still above 1. Divide by it.": _leak,
            "You multiplied by the mean. Divide.": (
                lambda x, kept, beta, c: _leak(x, kept, beta, c) * (1 + beta * (1 - beta) / c**2)
            ),
            "Divide by the mask's expected value, not by this sample's mean.": (
                lambda x, kept, beta, c: _leak(x, kept, beta, c) / _leak(x**0, kept, beta, c).mean()
            ),
        },
    ),
    "open_share": Exercise(
        lambda: (noise(B, T, D), real_tokens(), 0.2),
        lambda H_C, mask, eps: (valve(H_C[mask].sigmoid(), eps) > 0).double().mean(),
        {
            "The padding is counted too. Select the real tokens first.": (
                lambda H_C, mask, eps: (valve(H_C.sigmoid(), eps) > 0).double().mean()
            ),
            "The band applies to σ(H_C), not to H_C.": (
                lambda H_C, mask, eps: (valve(H_C[mask], eps) > 0).double().mean()
            ),
            "That is the valve's mean value. Count where it is above 0.": (
                lambda H_C, mask, eps: valve(H_C[mask].sigmoid(), eps).mean()
            ),
            "Each real token has D gates, so divide by D as well.": (
                lambda H_C, mask, eps: (valve(H_C[mask].sigmoid(), eps) > 0).sum() / mask.sum()
            ),
        },
    ),
}
