import pytest
import torch


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def lengths():
    return [7, 1, 3, 6]


@pytest.fixture
def mask(lengths):
    return torch.arange(7) < torch.tensor(lengths)[:, None]


@pytest.fixture
def x(seeded):
    """Noise at the padding too, so that a layer that reads it gives itself away."""
    return torch.randn(4, 7, 5, dtype=torch.float64, requires_grad=True)


@pytest.fixture
def worked():
    """The H of the book's worked examples, and its mask."""
    return torch.tensor([[[1.0, 0], [0, 2], [-1, 1]]]), torch.ones(1, 3, dtype=torch.bool)
