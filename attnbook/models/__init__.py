"""Whole networks, assembled from layers. Each maps a `Batch` to an `Output`."""

from ._aga import AGA
from ._bilstm_attention import BiLSTMAttention
from ._output import Output
from ._plain import BiLSTMClassifier, CNNClassifier
from ._tcol_bilstm import TCoLBiLSTM

__all__ = ["AGA", "BiLSTMAttention", "BiLSTMClassifier", "CNNClassifier", "Output", "TCoLBiLSTM"]
