import math

import pytest
import torch
from torch.testing import assert_close

from attnbook.layers import AttentionPooling, masked_softmax


def test_worked_example(worked):
    attend = AttentionPooling(2)
    attend.w.data = torch.tensor([1, 0.5])
    r, alpha, scores = (part[0].tolist() for part in attend(*worked))
    assert scores == pytest.approx([0.761594, 0.482014, -0.380797], abs=1e-6)
    assert alpha == pytest.approx([0.481891, 0.364359, 0.153750], abs=1e-6)
    assert r == pytest.approx([0.328141, 0.882467], abs=1e-6)


def test_equals_a_plain_loop(x, mask, lengths):
    attend = AttentionPooling(5).double()
    attend.w.data.normal_()
    result, w = attend(x, mask), attend.w.tolist()
    for b, length in enumerate(lengths):
        H = x[b, :length].tolist()
        powers = [math.exp(sum(math.tanh(h[d]) * w[d] for d in range(5))) for h in H]
        alpha = [power / sum(powers) for power in powers]
        r = [sum(alpha[t] * H[t][d] for t in range(length)) for d in range(5)]
        assert result.weights[b].tolist() == pytest.approx(alpha + [0] * (7 - length))
        assert result.pooled[b].tolist() == pytest.approx(r)


def test_w_starts_small():
    w = AttentionPooling(1000).w
    assert -0.1 <= w.min() < -0.09 and 0.09 < w.max() <= 0.1


def test_padding_gets_no_gradient(x, mask):
    AttentionPooling(5).double()(x, mask).pooled.sum().backward()
    assert not x.grad[~mask].any() and x.grad[mask].all()


def test_each_feature_has_its_own_softmax(x, mask, lengths):
    alpha = masked_softmax(x, mask)
    for b, length in enumerate(lengths):
        assert_close(alpha[b, :length], x[b, :length].softmax(dim=0))
    assert not alpha[~mask].any()


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
def test_empty_texts_and_extreme_scores_give_no_nan(dtype):
    scores = torch.tensor([[1, 2], [-60_000, math.inf]], dtype=dtype, requires_grad=True)
    alpha = masked_softmax(scores, torch.tensor([[False, False], [True, False]]))
    assert alpha.tolist() == [[0, 0], [1, 0]]
    alpha.sum().backward()
    assert scores.grad.isfinite().all()
