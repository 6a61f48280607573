"""Exercises on judging models and explanations: chapters 9 to 11."""

import torch

from ._exercise import B, Exercise, K, T, V, noise

EXERCISES = {
    "paired_error": Exercise(
        lambda: (78 + noise(V), 77 + noise(V)),
        lambda a, b: ((a - b).var() / len(a)).sqrt(),
        {
            "That treats the two lists as unrelated. Subtract fold by fold first.": (
                lambda a, b: ((a.var() + b.var()) / len(a)).sqrt()
            ),
            "That is the spread of one difference. Divide by the square root of n.": (
                lambda a, b: (a - b).std()
            ),
            "Divide by the square root of n, not by n.": lambda a, b: (a - b).std() / len(a),
            "The sample's variance divides by n - 1. NumPy's default is n; PyTorch's is right.": (
                lambda a, b: (a - b).std(correction=0) / len(a) ** 0.5
            ),
        },
    ),
    "honest_score": Exercise(
        lambda: (torch.randperm(B * T).view(B, T) / 20, torch.randperm(B * T).view(B, T) / 20),
        lambda validation, test: torch.stack(
            [test[b, validation[b].argmax()] for b in range(B)]
        ).mean(),
        {
            "The test scores chose the epoch. Choose it on validation.": (
                lambda validation, test: test.amax(1).mean()
            ),
            "That is the validation score, which flatters the epoch that it chose.": (
                lambda validation, test: validation.amax(1).mean()
            ),
            "`test[:, best]` takes every run's epoch for every run. Index the rows too.": (
                lambda validation, test: test[:, validation.argmax(1)].mean()
            ),
        },
    ),
    "delete_each": Exercise(
        lambda: (torch.randperm(99)[:T] + 2,),
        lambda ids: [ids[:t].tolist() + ids[t + 1 :].tolist() for t in range(T)],
        {
            "You put padding in the token's place. Remove it, so that the text closes up.": (
                lambda ids: ids * (1 - torch.eye(T))
            ),
            "Row t should lack token t; yours are the columns.": (
                lambda ids: ids.expand(T, T)[torch.eye(T) == 0].view(T, T - 1).T
            ),
        },
    ),
    "top_agreement": Exercise(
        lambda: (noise(V, K).softmax(1), noise(V, K)),
        lambda alpha, effect: (alpha.argmax(1) == effect.abs().argmax(1)).double().mean(),
        {
            "A large negative effect is a large effect too. Take absolute values.": (
                lambda alpha, effect: (alpha.argmax(1) == effect.argmax(1)).double().mean()
            ),
            "That is a count. Divide by the number of texts.": (
                lambda alpha, effect: (alpha.argmax(1) == effect.abs().argmax(1)).sum()
            ),
        },
    ),
    "recall_per_class": Exercise(
        lambda: (torch.randint(1, 30, (K, K)),),
        lambda counts: [row[k] / sum(row) for k, row in enumerate(counts.tolist())],
        {
            "That is precision. Recall divides by the row, the texts that truly have the class.": (
                lambda counts: counts.diag() / counts.sum(0)
            ),
            "Divide each class by its own total, not by all the texts.": (
                lambda counts: counts.diag() / counts.sum()
            ),
        },
    ),
    "least_sure": Exercise(
        lambda: (noise(V, K).softmax(1), B),
        lambda p, n: sorted(range(len(p)), key=lambda row: max(p[row].tolist()))[:n],
        {
            "Those are the surest texts. Sort the other way.": (
                lambda p, n: p.amax(1).argsort(descending=True)[:n]
            ),
            "Return the texts' indices, not their probabilities.": (
                lambda p, n: p.amax(1).sort().values[:n]
            ),
            "A text's confidence is its largest probability, not its smallest.": (
                lambda p, n: p.amin(1).argsort()[:n]
            ),
        },
    ),
}
