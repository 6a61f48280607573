import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.svm import LinearSVC

from attnbook import load_dataset
from attnbook.baselines import nbsvm, tfidf_svm

both = pytest.mark.parametrize("baseline", [tfidf_svm, nbsvm])


@both
@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        (["dog bites man", "man bites dog"], [-1, 1]),  # only pairs tell these apart
        (["很好", "很差", "一般"], ["正面", "负面", "中性"]),
        (["I ?", "I !"], ["007", "7"]),  # scikit-learn's own tokenizer would find nothing
    ],
)
def test_it_reads_the_books_tokens_and_their_pairs(baseline, texts, labels):
    model = clone(baseline()).fit(texts * 3, labels * 3)
    assert model.predict(texts).tolist() == labels
    assert set(model.predict(["", "unknown"])) <= set(labels)


@both
def test_it_learns_real_text(baseline):
    data = load_dataset("subj")
    assert cross_val_score(baseline(), data.texts[::10], data.labels[::10], cv=2).min() > 0.75


def test_nbsvm_follows_the_paper():
    texts, y = ["a a b", "a c", "b d", "d", "c d d"], np.array([1, 1, 0, 0, 0])
    model = nbsvm().fit(texts, y)
    X = model[0].transform(texts).toarray()
    assert X.max() == 1
    p, q = 1 + X[y == 1].sum(axis=0), 1 + X[y == 0].sum(axis=0)
    r = np.log((p / p.sum()) / (q / q.sum()))
    svm = LinearSVC(random_state=0).fit(X * r, y)
    w = 0.75 * np.abs(svm.coef_[0]).mean() + 0.25 * svm.coef_[0]
    expected = (X * r) @ w + 0.25 * svm.intercept_[0]
    assert model.decision_function(texts)[:, 1] == pytest.approx(expected, abs=0.02)
