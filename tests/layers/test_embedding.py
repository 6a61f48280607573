import pytest
import torch
from torch.testing import assert_close

from attnbook.layers import TokenEmbedding

IDS = torch.tensor([[2, 5, 1, 0], [3, 3, 4, 2]])


@pytest.mark.parametrize(("rows", "vector_size"), [(6, 0), (0, 5), (6, 5)])
def test_equals_a_plain_loop(rows, vector_size):
    embed = TokenEmbedding(rows, 3, vector_size=vector_size, dropout=0.5, word_dropout=0.5).eval()
    for parameter in embed.parameters():
        parameter.data.normal_()
    vectors = torch.randn(2, 4, 5)
    x = embed(IDS, vectors if vector_size else None)
    for b in range(2):
        for t in range(4):
            learned = embed.table.weight[IDS[b, t]] if rows else 0
            projected = embed.project.weight @ vectors[b, t] if vector_size else 0
            assert_close(x[b, t], learned + projected)


def test_padding_and_unknown_tokens_start_at_zero():
    assert TokenEmbedding(6, 3)(IDS)[0].any(dim=1).tolist() == [True, True, False, False]


def test_a_correction_to_pretrained_vectors_starts_at_zero():
    assert not TokenEmbedding(6, 3, vector_size=5)(IDS, torch.zeros(2, 4, 5)).any()


def test_tokens_beyond_the_learned_rows_keep_their_pretrained_vector():
    embed = TokenEmbedding(4, 3, vector_size=5)
    embed.table.weight.data[2:] = 1
    assert torch.equal(embed(IDS, torch.zeros(2, 4, 5)).any(dim=2), (IDS == 2) | (IDS == 3))


def test_dropout_keeps_the_mean_of_projected_vectors():
    embed, ids = TokenEmbedding(0, 3, vector_size=5, dropout=0.5), torch.full((20_000, 1), 2)
    vectors = torch.ones(20_000, 1, 5)
    mean = embed(ids, vectors).mean(dim=0)
    assert_close(mean, embed.eval()(ids, vectors)[0], atol=0.03, rtol=0)


def test_word_dropout_drops_whole_tokens():
    is_zero = TokenEmbedding(3, 4, word_dropout=0.25)(torch.full((50, 100), 2)) == 0
    assert torch.equal(is_zero.any(dim=2), is_zero.all(dim=2))
    assert is_zero.float().mean() == pytest.approx(0.25, abs=0.03)


def test_dropout_drops_single_components():
    is_zero = TokenEmbedding(3, 40, dropout=0.25)(torch.full((200, 5), 2)) == 0
    assert not is_zero.all(dim=2).any()
    assert is_zero.float().mean() == pytest.approx(0.25, abs=0.03)


def test_missing_inputs_are_named():
    with pytest.raises(ValueError, match="vocabulary_size"):
        TokenEmbedding(0, 3)
    with pytest.raises(ValueError, match="needs pretrained vectors"):
        TokenEmbedding(0, 3, vector_size=5)(IDS)
