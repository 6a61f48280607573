import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks
from sklearn.utils.validation import check_is_fitted

from attnbook import TextClassifier


# The rest of scikit-learn's checks feed an estimator numbers.
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_set_params,
    ],
)
def test_conventions(check):
    check("TextClassifier", TextClassifier())


def test_a_clone_has_the_parameters_but_is_not_fitted(fitted):
    twin = clone(fitted)
    assert is_classifier(twin) and twin.get_params() == fitted.get_params()
    check_is_fitted(fitted)
    with pytest.raises(NotFittedError):
        check_is_fitted(twin)


def test_a_second_fit_starts_afresh_and_changes_no_parameter(make, reviews):
    clf = make().fit(["x", "y", "z"], [1, 2, 3])
    assert clf.fit(reviews.texts, reviews.labels) is clf
    assert clf.get_params() == make().get_params()
    assert clf.history_ == make().fit(reviews.texts, reviews.labels).history_


def test_parameters_set_after_a_fit_wait_for_the_next(make, reviews):
    clf = make().fit(reviews.texts, reviews.labels)
    before = clf.predict_proba(reviews.texts)
    clf.set_params(model="cnn", max_tokens=1)
    assert (clf.predict_proba(reviews.texts) == before).all()


@pytest.mark.parametrize("scoring", [None, "f1_macro", "roc_auc"])
def test_cross_val_score(learner, reviews, scoring):
    # The texts are sorted by class, so this passes only if the folds are stratified.
    scores = cross_val_score(learner(), reviews.texts, reviews.labels, cv=2, scoring=scoring)
    assert scores.min() > 0.7


def test_cross_val_predict_in_a_pipeline(learner, reviews):
    pipeline = make_pipeline(FunctionTransformer(lambda table: table["text"]), learner())
    table = pd.DataFrame({"text": reviews.texts, "label": reviews.labels})
    probabilities = cross_val_predict(pipeline, table, table["label"], cv=2, method="predict_proba")
    assert np.mean(probabilities.argmax(axis=1) == (table["label"] == "pos")) > 0.7


def test_grid_search_in_two_processes(learner, reviews):
    grid = {"learning_rate": np.array([1e-9, 0.03]), "hidden_size": np.arange(4, 5)}
    search = GridSearchCV(learner(), grid, scoring="neg_log_loss", cv=2, n_jobs=2)
    search.fit(reviews.texts, reviews.labels)
    assert search.best_params_["learning_rate"] == 0.03
    assert search.predict(["good film"]).tolist() == ["pos"]


def test_a_fitted_model_can_be_sent_between_processes(fitted, reviews):
    twin = pickle.loads(pickle.dumps(fitted))
    assert (twin.predict_proba(reviews.texts) == fitted.predict_proba(reviews.texts)).all()


def test_a_notebook_can_show_it(fitted):
    assert "TextClassifier" in fitted._repr_mimebundle_()["text/html"]
