import pytest
import torch
from torch.testing import assert_close

from attnbook.layers import CNN


@pytest.mark.parametrize("widths", [(3, 4, 5), (1, 2, 9)])
def test_equals_a_plain_loop(x, mask, lengths, widths):
    read = CNN(5, 2, widths).double()
    expected = torch.zeros(4, 7, read.size, dtype=torch.float64)
    for b, length in enumerate(lengths):
        for t in range(length):
            features = []
            for width, convolution in zip(widths, read.convolutions, strict=True):
                total, start = convolution.bias, t - (width - 1) // 2
                for place in range(max(start, 0), min(start + width, length)):
                    total = total + convolution.weight[:, :, place - start] @ x[b, place]
                features.append(total.clamp(min=0))
            expected[b, t] = torch.cat(features)
    assert_close(read(x, mask), expected)
