"""Users' names and numbers, as a plot prints them."""

import textwrap
from collections.abc import Iterable
from typing import Any
from unicodedata import east_asian_width

import numpy as np
from matplotlib.text import Text

from ._plot import Plot


def as_list(values: Iterable[Any]) -> list[Any]:
    """Plain Python values from a list, an array or a tensor, on any device."""
    items = values.tolist() if hasattr(values, "tolist") else values
    return [item.tolist() if hasattr(item, "tolist") else item for item in items]


def literal(plot: Plot) -> Plot:
    """Stop matplotlib from reading what lies between two dollar signs as mathematics."""
    for text in plot.figure.findobj(Text):
        text.set_parse_math(False)
    return plot


def span(text: str) -> int:
    """The width of the longest line, in Latin letters."""
    return max(
        sum(2 if east_asian_width(character) in {"W", "F"} else 1 for character in line)
        for line in text.split("\n")
    )


def wrap(name: Any, width: int, lines: int = 3) -> str:
    """A name on at most `lines` lines of about `width` Latin letters."""
    text = " ".join(str(name).split())
    width = max(2, width * len(text) // max(1, span(text)))
    parts = textwrap.wrap(text, width)
    if len(parts) > lines:
        parts[lines - 1 :] = [" ".join(parts[lines - 1 :])[: width - 1] + "…"]
    return "\n".join(parts)


def numbers(values: Iterable[float]) -> list[str]:
    """The values with equally many decimals: two or three digits of the largest."""
    array = np.array(list(values), dtype=float)
    finite = array[np.isfinite(array)]
    largest = np.abs(finite).max(initial=0)
    if (finite == finite.round()).all():
        form = "z,.0f"
    elif largest < 1e-3:
        form = "z.1e"
    else:
        form = f"z,.{sum(largest < limit for limit in [100, 10, 0.1, 0.01])}f"
    return [format(value, form).replace("-", "−").replace("inf", "∞") for value in array]


def listed(parts: list[str], limit: int = 30) -> str:
    """Parts of an alt text, stopping before a listener would."""
    rest = [f"and {len(parts) - limit} more"] if len(parts) > limit else []
    return "; ".join(parts[:limit] + rest)
