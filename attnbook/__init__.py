"""Attention for text classification, derived step by step."""

from ._classifier._estimator import TextClassifier
from ._classifier._explanation import Explanation
from .layers import LeakyDropout, valve
from .text import Examples, load_dataset, read_examples

__all__ = [
    "Examples",
    "Explanation",
    "LeakyDropout",
    "TextClassifier",
    "load_dataset",
    "read_examples",
    "valve",
]
