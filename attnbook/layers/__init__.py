"""The building blocks. Each takes a mask, and no result depends on the padding."""

from ._adagate import AdaGate, Gated, valve
from ._attention import Attended, AttentionPooling, masked_softmax
from ._bilstm import BiLSTM
from ._cnn import CNN
from ._dropout import LeakyDropout
from ._embedding import TokenEmbedding

__all__ = [
    "CNN",
    "AdaGate",
    "Attended",
    "AttentionPooling",
    "BiLSTM",
    "Gated",
    "LeakyDropout",
    "TokenEmbedding",
    "masked_softmax",
    "valve",
]
