"""Everything between a string and a batch of tensors."""

from ._batch import Batch, pad
from ._datasets import load_dataset
from ._encoder import Encoded, Encoder
from ._tcol import TCoL
from ._tokens import tokenize
from ._vocabulary import Vocabulary
from .examples import Examples
from .files import read_examples
from .vectors import Vectors, load_vectors

__all__ = [
    "Batch",
    "Encoded",
    "Encoder",
    "Examples",
    "TCoL",
    "Vectors",
    "Vocabulary",
    "load_dataset",
    "load_vectors",
    "pad",
    "read_examples",
    "tokenize",
]
