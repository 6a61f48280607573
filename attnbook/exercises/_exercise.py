"""Judging an answer: by a reference, then by the mistakes that people tend to make."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import torch
from jaxtyping import Bool, Float
from torch import Tensor

# Every axis has its own size, so that no two can be swapped unnoticed.
B, T, D, K, V = 3, 5, 6, 4, 9
LENGTHS = [4, 5, 2]
TRIALS = 3

Function = Callable[..., Any]


def noise(*shape: int) -> Float[Tensor, "..."]:
    return torch.randn(shape)


def real_tokens() -> Bool[Tensor, "B T"]:
    return torch.arange(T) < torch.tensor(LENGTHS)[:, None]


@dataclass(frozen=True, repr=False)
class Verdict:
    """The outcome of `check`. It is true if the answer passed."""

    passed: bool
    message: str

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.message


@dataclass(frozen=True)
class Exercise:
    """`inputs` draws random arguments. `mistakes` maps advice to the wrong answer that earns it."""

    inputs: Callable[[], tuple[Any, ...]]
    reference: Function
    mistakes: dict[str, Function]

    def judge(self, answer: Function) -> Verdict:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            for arguments in [self.inputs() for _ in range(TRIALS)]:
                if problem := self._problem(answer, arguments):
                    return Verdict(False, problem)
        return Verdict(True, "✓ Correct.")

    def _problem(self, answer: Function, arguments: tuple[Any, ...]) -> str | None:
        shapes = ", ".join(str(list(a.shape)) if torch.is_tensor(a) else repr(a) for a in arguments)
        try:
            result = answer(*deepcopy(arguments))
        except NotImplementedError:
            result = None
        except Exception as error:
            return f"✗ Called with ({shapes}), it raised {type(error).__name__}: {error}"
        if result is None or result is ...:
            return "Not solved yet: the function returns nothing."
        try:
            given = torch.as_tensor(result).detach().cpu()
        except (TypeError, ValueError, RuntimeError):
            return f"✗ Return one tensor or number, not this {type(result).__name__}."

        expected = torch.as_tensor(self.reference(*arguments))
        if _agree(given, expected):
            return None
        for advice, mistake in self.mistakes.items():
            if _agree(given, torch.as_tensor(mistake(*arguments))):
                return f"✗ {advice}"
        if given.shape != expected.shape:
            return (
                f"✗ Called with ({shapes}), it should give shape {list(expected.shape)}, "
                f"not {list(given.shape)}. Which axis was kept or lost?"
            )
        if given.isnan().any():
            return "✗ The result holds NaN. Look for 0/0, or for 0 times infinity."
        wrong = ~torch.isclose(given.double(), expected.double(), atol=1e-5, rtol=1e-4)
        place = tuple(wrong.nonzero()[0].tolist())
        where = f" at {list(place)}" if place else ""
        return (
            f"✗ The shape is right, but the value{where} is {given[place].item():.4g} and should "
            f"be {expected[place].item():.4g}. Try one small case by hand."
        )


def _agree(a: Tensor, b: Tensor) -> bool:
    return a.shape == b.shape and torch.allclose(a.double(), b.double(), 1e-4, 1e-5, equal_nan=True)
