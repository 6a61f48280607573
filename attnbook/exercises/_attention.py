"""Exercises on masks, LSTM states and attention: chapters 1 to 4 and 12."""

import torch
from torch.nn.functional import scaled_dot_product_attention

from ..layers import masked_softmax
from ._exercise import LENGTHS, B, D, Exercise, K, T, noise, real_tokens

_HEADS = 2

EXERCISES = {
    "padding_mask": Exercise(
        lambda: (torch.tensor(LENGTHS)[torch.randperm(B)], T + 1),
        lambda lengths, T: [[t < n for t in range(T)] for n in lengths.tolist()],
        {
            "One position too many is True. Positions count from 0, so compare with <.": (
                lambda lengths, T: torch.arange(T) <= lengths[:, None]
            ),
            "The mask is inverted. It should be True at the real tokens.": (
                lambda lengths, T: torch.arange(T) >= lengths[:, None]
            ),
            "That is [T, B]. Texts go along the first axis.": (
                lambda lengths, T: torch.arange(T)[:, None] < lengths
            ),
        },
    ),
    "masked_mean": Exercise(
        lambda: (noise(B, T, D), real_tokens()),
        lambda x, mask: torch.stack([x[b][mask[b]].mean(0) for b in range(B)]),
        {
            "The padding is in your mean. Use the mask.": lambda x, mask: x.mean(1),
            "You divide by T. Divide each text by its own length.": (
                lambda x, mask: (x * mask[..., None]).mean(1)
            ),
            "The padded vectors are still in the sum. Multiply by the mask first.": (
                lambda x, mask: x.sum(1) / mask.sum(1, keepdim=True)
            ),
            "You divide by the tokens of the whole batch. Sum the mask over T alone.": (
                lambda x, mask: (x * mask[..., None]).sum(1) / mask.sum()
            ),
        },
    ),
    "reverse_texts": Exercise(
        lambda: (torch.randint(2, 99, (B, T)) * real_tokens(), torch.tensor(LENGTHS)),
        lambda ids, lengths: [
            row[:n][::-1] + row[n:] for row, n in zip(ids.tolist(), lengths, strict=True)
        ],
        {
            "The padding has moved to the front. Reverse only each text's real tokens.": (
                lambda ids, lengths: ids.flip(1)
            ),
            "You reversed the order of the texts. Tokens are on axis 1.": (
                lambda ids, lengths: ids.flip(0)
            ),
        },
    ),
    "final_states": Exercise(
        lambda: (noise(B, T, K), noise(B, T, K), torch.tensor(LENGTHS)),
        lambda ahead, behind, lengths: torch.stack(
            [torch.cat([ahead[b, n - 1], behind[b, 0]]) for b, n in enumerate(lengths)]
        ),
        {
            "Position -1 is padding in the short texts, and the backward LSTM ends at 0.": (
                lambda ahead, behind, lengths: torch.cat([ahead[:, -1], behind[:, -1]], 1)
            ),
            "In the short texts, position -1 is padding. Use each text's length.": (
                lambda ahead, behind, lengths: torch.cat([ahead[:, -1], behind[:, 0]], 1)
            ),
            "At the last token the backward LSTM has read one word. It ends at position 0.": (
                lambda ahead, behind, lengths: torch.cat([ahead, behind], 2)[range(B), lengths - 1]
            ),
        },
    ),
    "attention_weights": Exercise(
        lambda: (noise(B, T, D), noise(D), real_tokens()),
        lambda H, w, mask: masked_softmax(H.tanh() @ w, mask),
        {
            "Your weights sum to 1 over the batch: look at `dim`.": (
                lambda H, w, mask: (H.tanh() @ w).masked_fill(~mask, -torch.inf).softmax(0)
            ),
            "Your weights sum to 1 over the batch: look at `dim`. Then use the mask.": (
                lambda H, w, mask: (H.tanh() @ w).softmax(0)
            ),
            "The padding gets weight. Set its scores to -inf before the softmax.": (
                lambda H, w, mask: (H.tanh() @ w).softmax(1)
            ),
            "A score of 0 still gets weight, since exp(0) = 1. Padding needs -inf.": (
                lambda H, w, mask: (H.tanh() @ w * mask).softmax(1)
            ),
            "The short texts' weights sum to less than 1. Mask before the softmax, not after.": (
                lambda H, w, mask: (H.tanh() @ w).softmax(1) * mask
            ),
            "The scores come from tanh(H), not from H.": lambda H, w, mask: masked_softmax(
                H @ w, mask
            ),
            "The tanh goes on H, before the product with w.": (
                lambda H, w, mask: masked_softmax((H @ w).tanh(), mask)
            ),
        },
    ),
    "weighted_sum": Exercise(
        lambda: (noise(B, T, D), noise(B, T).softmax(1)),
        lambda H, alpha: torch.stack([alpha[b] @ H[b] for b in range(B)]),
        {
            "You summed over the features. The axis to lose is T.": (
                lambda H, alpha: (alpha[..., None] * H).sum(2)
            ),
            "The weights already sum to 1, so take the sum and not the mean.": (
                lambda H, alpha: (alpha[..., None] * H).mean(1)
            ),
            "Every text's weights met every text's H. Give alpha an axis: [B, 1, T].": (
                lambda H, alpha: alpha @ H
            ),
            "Nearly: remove the axis of size 1.": lambda H, alpha: alpha[:, None] @ H,
            "Pool H itself. tanh(H) is only for the scores.": (
                lambda H, alpha: (alpha[..., None] * H.tanh()).sum(1)
            ),
        },
    ),
    "mean_loss": Exercise(
        lambda: (noise(B, K), torch.randint(K, (B,))),
        torch.nn.functional.cross_entropy,
        {
            "The sign is wrong: the loss is minus the log-probability.": (
                lambda logits, classes: logits.log_softmax(1)[range(B), classes].mean()
            ),
            "That is the sum over the batch. Take the mean.": (
                lambda logits, classes: -logits.log_softmax(1)[range(B), classes].sum()
            ),
            "Your probabilities sum to 1 over the batch: look at `dim`.": (
                lambda logits, classes: -logits.log_softmax(0)[range(B), classes].mean()
            ),
            "`[:, classes]` takes every text's class for every text. Index the rows too.": (
                lambda logits, classes: -logits.log_softmax(1)[:, classes].mean()
            ),
        },
    ),
    "effective_tokens": Exercise(
        lambda: (masked_softmax(noise(B, T), real_tokens()),),
        lambda alpha: [1 / sum(a * a for a in row) for row in alpha.tolist()],
        {
            "That is the sum of squares. Take its reciprocal.": lambda alpha: (alpha**2).sum(1),
            "You summed over the batch: look at `dim`.": lambda alpha: 1 / (alpha**2).sum(0),
            "Square first and sum afterwards; the plain sum is always 1.": (
                lambda alpha: 1 / alpha.sum(1) ** 2
            ),
        },
    ),
    "self_attention": Exercise(
        lambda: (noise(B, T, D), noise(B, T, D), noise(B, T, K), real_tokens()),
        lambda q, k, v, mask: scaled_dot_product_attention(q, k, v, mask[:, None]),
        {
            "Divide the scores by the square root of the keys' size.": (
                lambda q, k, v, mask: scaled_dot_product_attention(q, k, v, mask[:, None], scale=1)
            ),
            "You scale by the values' size. It is the keys' size that counts.": (
                lambda q, k, v, mask: scaled_dot_product_attention(
                    q, k, v, mask[:, None], scale=K**-0.5
                )
            ),
            "Padded keys get weight. Use the mask.": (
                lambda q, k, v, mask: scaled_dot_product_attention(q, k, v)
            ),
            "You masked the queries. The keys are on the last axis: mask[:, None, :].": (
                lambda q, k, v, mask: (
                    (q @ k.mT / D**0.5).masked_fill(~mask[..., None], -torch.inf).softmax(2) @ v
                )
            ),
            "Your weights sum to 1 over the queries: look at `dim`.": (
                lambda q, k, v, mask: (
                    (q @ k.mT / D**0.5).masked_fill(~mask[:, None], -torch.inf).softmax(1) @ v
                )
            ),
        },
    ),
    "split_heads": Exercise(
        lambda: (noise(B, T, _HEADS * K), _HEADS),
        lambda x, heads: torch.stack(x.chunk(heads, dim=2), dim=1),
        {
            "A view cannot move an axis, so tokens got mixed. Split D, then transpose.": (
                lambda x, heads: x.view(B, heads, T, -1)
            ),
            "Now swap the axes, so that heads come before tokens.": (
                lambda x, heads: x.view(B, T, heads, -1)
            ),
        },
    ),
}
