import pytest
import torch
from jaxtyping import TypeCheckError

from attnbook import valve


def test_an_int_stands_for_a_float():
    assert valve(torch.tensor([0.5, 0.6]), 0).tolist() == [0.5, 0]


def test_a_wrong_dtype_is_caught():
    with pytest.raises(TypeCheckError):
        valve(torch.tensor([1, 2]), 0.1)
