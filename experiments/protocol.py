"""One run: the folds of a corpus, a fit, and its score on texts that chose nothing."""

import re
import time
import warnings
from dataclasses import dataclass
from functools import cache
from typing import Any

import torch
from sklearn.metrics import accuracy_score
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits

from attnbook import Examples, TextClassifier, load_dataset
from attnbook.baselines import nbsvm, tfidf_svm
from attnbook.metrics import semeval_f1

CROSS_VALIDATED = ("mr", "subj", "cr", "mpqa")
FOLDS, SEEDS = 10, 5
BASELINES = {"tfidf-svm": tfidf_svm, "nbsvm": nbsvm}


@dataclass(frozen=True)
class Run:
    """`settings` holds `TextClassifier`'s arguments, and "markers": False to hide SemEval's."""

    method: str
    corpus: str
    fold: int
    seed: int
    settings: dict[str, Any]


def repeats(corpus: str) -> list[tuple[int, int]]:
    """The (fold, seed) pairs that all methods share on a corpus."""
    if corpus in CROSS_VALIDATED:
        return [(fold, fold) for fold in range(FOLDS)]
    return [(0, seed) for seed in range(SEEDS)]


@cache
def split(corpus: str, fold: int) -> tuple[Examples, Examples]:
    """The training and test parts."""
    if corpus not in CROSS_VALIDATED:
        return load_dataset(corpus, "train"), load_dataset(corpus, "test")
    data = load_dataset(corpus)
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(data.texts, data.labels)
    train, test = (
        Examples([data.texts[i] for i in rows], [data.labels[i] for i in rows])
        for rows in list(folds)[fold]
    )
    return train, test


def perform(run: Run) -> dict[str, Any]:
    """The score in per cent, and the processor time that fitting and predicting took."""
    train, test = split(run.corpus, run.fold)
    settings = dict(run.settings)
    train_texts, test_texts = train.texts, test.texts
    if not settings.pop("markers", True):
        train_texts, test_texts = (
            [re.sub(r"</?e[12]>", " ", text) for text in part.texts] for part in (train, test)
        )
    if settings["model"] in BASELINES:
        model = BASELINES[settings["model"]]()
    else:
        model = TextClassifier(**settings, random_state=run.seed, device="cpu", verbose=False)

    # One thread makes the arithmetic, and so the score, the same however many runs go at once.
    torch.set_num_threads(1)
    start = time.process_time()
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.filterwarnings("error", "Interrupted")  # a shortened run must not be recorded
        predicted = list(model.fit(train_texts, train.labels).predict(test_texts))
    seconds = time.process_time() - start
    score = (semeval_f1 if run.corpus == "semeval" else accuracy_score)(test.labels, predicted)
    epoch = model.report_.best_epoch if isinstance(model, TextClassifier) else ""
    return {"score": f"{100 * score:.3f}", "seconds": f"{seconds:.1f}", "best_epoch": epoch}
