"""Every experiment: a method's name, its settings, and the corpora that it runs on."""

import math
from typing import Any

from .protocol import Run, repeats

EVERY = ("mr", "subj", "trec", "cr", "mpqa", "sst2", "sst1", "semeval", "thucnews")
ABLATED = ("mr", "trec")

# From random embeddings: the size that the chapters train.
SMALL = {"embedding_size": 64, "hidden_size": 32}
AGA = {"model": "aga-lstm", **SMALL}
LOG_RATIO = {**AGA, "tcol_scale": "log-ratio", "epsilon": 0.25}
TCOL = {"model": "tcol-bilstm", **SMALL}
# With a pretrained token table: TextClassifier's default size.
VECTORS = {"vectors": "hf:sentence-transformers/all-MiniLM-L6-v2"}
CHINESE = {"vectors": "hf:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"}
ATTENTION = {"model": "bilstm-attention", **VECTORS}
DEFAULTS = {"model": "tcol-bilstm", **VECTORS}
# Like the linear models, the best model trains on the whole training part. Its epochs were fixed
# beforehand, from validation curves on the training parts of SST-2, TREC, SemEval and THUCNews.
BEST = {**DEFAULTS, "validation_fraction": 0}

PLAN: list[tuple[str, dict[str, Any], tuple[str, ...]]] = [
    ("best", BEST, ("mr", "subj", "cr", "mpqa", "sst2", "sst1")),
    ("best", {**BEST, "epochs": 16}, ("trec", "semeval")),
    ("best", {**BEST, **CHINESE}, ("thucnews",)),
    ("tfidf-svm", {"model": "tfidf-svm"}, EVERY),
    ("nbsvm", {"model": "nbsvm"}, EVERY),
    ("attention", {"model": "bilstm-attention", **SMALL}, EVERY),
    ("aga-lstm", AGA, EVERY),
    # Pooling and merging
    ("last-state", {"model": "bilstm", "pooling": "last", **SMALL}, ABLATED),
    ("mean", {"model": "bilstm", "pooling": "mean", **SMALL}, ABLATED),
    ("attention sum", {"model": "bilstm-attention", "merge": "sum", **SMALL}, ABLATED),
    # AdaGate
    ("cnn", {"model": "cnn", **SMALL}, ABLATED),
    ("aga-cnn", {"model": "aga-cnn", **SMALL}, ABLATED),
    *[(f"aga-lstm epsilon={e}", {**AGA, "epsilon": e}, ABLATED) for e in (0, 0.25, 0.5)],
    ("aga-lstm log-ratio", LOG_RATIO, ABLATED),
    ("aga-lstm log-ratio own counts", {**LOG_RATIO, "leave_one_out": False}, ABLATED),
    # Leaky Dropout; aga-lstm has c = 10
    *[(f"aga-lstm c={c}", {**AGA, "c": c}, ABLATED) for c in (1, 2, math.inf)],
    # TCoL at the input, and pretrained vectors
    ("tcol-bilstm", TCOL, ABLATED),
    ("tcol-bilstm own counts", {**TCOL, "leave_one_out": False}, ABLATED),
    ("attention small vectors", {**ATTENTION, **SMALL}, ABLATED),
    ("tcol-bilstm small vectors", {**DEFAULTS, **SMALL}, ABLATED),
    # SemEval's entity markers
    ("best no markers", {**BEST, "epochs": 16, "markers": False}, ("semeval",)),
    # What a user gets by giving only vectors=
    ("defaults", DEFAULTS, ("cr", "mpqa", "subj")),
    ("defaults", {**DEFAULTS, **CHINESE}, ("thucnews",)),
]


def planned_runs() -> list[Run]:
    return [
        Run(method, corpus, fold, seed, settings)
        for method, settings, corpora in PLAN
        for corpus in corpora
        for fold, seed in repeats(corpus)
    ]
