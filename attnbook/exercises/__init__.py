"""Checks for the book's code exercises."""

from collections.abc import Callable
from typing import Any

from . import _attention, _gating, _judging
from ._exercise import Verdict

__all__ = ["Verdict", "check"]

_EXERCISES = _attention.EXERCISES | _gating.EXERCISES | _judging.EXERCISES


def check(answer: Callable[..., Any]) -> Verdict:
    """Try your answer to the exercise of the same name. A wrong answer raises no error."""
    name = getattr(answer, "__name__", None)
    if not callable(answer) or name not in _EXERCISES:
        raise ValueError(
            "check takes an exercise's function under its given name, without calling it, as in "
            f"check(masked_mean). The names are: {', '.join(_EXERCISES)}."
        )
    return _EXERCISES[name].judge(answer)
