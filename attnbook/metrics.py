"""Scores, and how sure to be of them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

__all__ = ["Interval", "mean_interval", "semeval_f1"]


class Interval(NamedTuple):
    """A mean and the ends of its 95% confidence interval."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        half = (self.high - self.low) / 2
        margin = f" ± {half:.{1 if half >= 0.05 else 2}f}" if half > 1e-9 else ""
        return f"{self.mean:z.1f}{margin}"


def mean_interval(values: ArrayLike) -> Interval:
    """The mean with Student's 95% interval. For a paired comparison, pass the differences."""
    array = np.asarray(values, dtype=float)
    if array.ndim != 1 or len(array) < 2 or not np.isfinite(array).all():
        raise ValueError("An interval needs a flat list of two or more finite values.")
    half = stats.t.ppf(0.975, len(array) - 1) * array.std(ddof=1) / np.sqrt(len(array))
    return Interval(float(array.mean()), float(array.mean() - half), float(array.mean() + half))


def semeval_f1(gold: Sequence[str], predicted: Sequence[str | None]) -> float:
    """The official score of SemEval-2010 Task 8, from 0 to 1.

    It is the mean F1 of the relations in `gold`, "Other" excluded. A relation's two directions
    are pooled, but a hit needs the right direction. A prediction of None counts as missed.
    """
    if len(gold) != len(predicted):
        raise ValueError(f"There are {len(gold)} gold labels but {len(predicted)} predictions.")

    def relation(label: str) -> str:
        return label.split("(")[0]

    in_gold = Counter(map(relation, gold))
    proposed = Counter(relation(label) for label in predicted if label is not None)
    hits = Counter(relation(a) for a, b in zip(gold, predicted, strict=True) if a == b)
    scores = [2 * hits[r] / (proposed[r] + in_gold[r]) for r in in_gold if r != "Other"]
    if not scores:
        raise ValueError("The gold labels need at least one relation besides 'Other'.")
    return sum(scores) / len(scores)
