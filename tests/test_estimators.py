"""The scikit-learn protocol, raw frames, and bad parameters."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn.ensemble
import sklearn.tree
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from tables import make_problem, sales

import glasswood as gw

NAMES = [
    family + kind
    for family in ("DecisionTree", "RandomForest", "ExtraTrees")
    for kind in ("Regressor", "Classifier")
]


def excused(estimator):
    if not getattr(estimator, "bootstrap", False):
        return {}
    checks = (f"check_sample_weight_equivalence_on_{it}_data" for it in ("dense", "sparse"))
    return dict.fromkeys(checks, "a bootstrap draws differently")


@parametrize_with_checks(
    [getattr(gw, name)(*[] if name.startswith("Decision") else [10]) for name in NAMES],
    expected_failed_checks=excused,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", NAMES)
def test_parameters_are_scikit_learns_and_so_are_all_defaults_but_one(name):
    theirs = getattr(sklearn.tree if name.startswith("Decision") else sklearn.ensemble, name)
    own = {"categorical_features": None}
    own |= {} if name.startswith("Decision") else {"shrinkage": "auto"}
    own |= {"max_features": "auto"} if name.startswith("Random") else {}
    assert getattr(gw, name)().get_params() == theirs().get_params() | own


@pytest.mark.parametrize("name", NAMES)
def test_searches_and_pipelines_take_raw_frames(name):
    table = sales(200).to_pandas()
    prices = table.pop("price")
    model = getattr(gw, name)(max_features=None, random_state=0)
    search = GridSearchCV(Pipeline([("model", model)]), {"model__max_depth": [1, 5]}, cv=2)
    search.fit(table, prices > 160 if name.endswith("Classifier") else prices)
    assert search.best_params_ == {"model__max_depth": 5}
    assert search.best_score_ > 0.8


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_estimators", 0),
        ("n_estimators", 2.5),
        ("criterion", "gini"),
        ("criterion", "absolute_error"),
        ("max_leaf_nodes", 1),
        ("min_weight_fraction_leaf", 0.6),
        ("min_impurity_decrease", -1),
        ("ccp_alpha", "much"),
        ("monotonic_cst", [1]),
        ("monotonic_cst", [1, 2]),
        ("max_depth", 0),
        ("min_samples_split", 1),
        ("min_samples_leaf", 0),
        ("min_samples_leaf", 1.5),
        ("max_features", 0.0),
        ("max_features", "most"),
        ("max_features", float("nan")),
        ("max_samples", -1),
        ("max_samples", 10**12),
        ("bootstrap", "yes"),
        ("oob_score", 2),
        ("n_jobs", 0),
        ("random_state", -1),
    ],
)
def test_a_parameter_out_of_range_is_refused_by_name(name, value):
    with pytest.raises(gw.InputError, match=name):
        gw.RandomForestRegressor(**{name: value}).fit(*make_problem("squared_error", 20, 2))


@pytest.mark.parametrize("weights", [[1, -1, 1], [0, 0, 0], [1, 1], [1, np.nan, 1]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        gw.RandomForestRegressor().fit([[1], [2], [3]], [1, 2, 3], weights)


@pytest.mark.parametrize(
    "labels", [["a", None, "b"], [1.0, np.nan, 2.0], pd.Series(["a", None, "b"])]
)
def test_a_missing_label_is_refused(labels):
    with pytest.raises(ValueError, match=r"gaps|NaN"):
        gw.RandomForestClassifier().fit([[1], [2], [3]], labels)


def test_a_failed_fit_does_not_leave_the_old_forest_with_new_classes():
    model = gw.RandomForestClassifier(2).fit([[1], [2]], ["a", "b"])
    with pytest.raises(gw.InputError):
        model.set_params(max_depth=0).fit([[1], [2]], ["x", "y"])
    with pytest.raises(NotFittedError):
        model.predict([[1]])


def test_a_constant_target_fits():
    assert gw.RandomForestRegressor(2).fit([[1], [2]], [0.1, 0.1]).predict([[5]]) == 0.1
    assert gw.RandomForestClassifier(2).fit([[1], [2]], ["a", "a"]).predict([[5]]) == "a"


@pytest.mark.parametrize(
    "convert",
    [
        pl.DataFrame.to_pandas,
        pl.DataFrame.to_arrow,
        lambda frame: frame.to_pandas().astype({"region": "category", "size": "Int64"}),
        lambda frame: frame.cast(pl.String),
    ],
)
def test_every_kind_of_raw_frame_gives_the_same_forest(convert):
    frame, price = sales(400).drop("price"), sales(400)["price"]
    model = gw.RandomForestRegressor(10, random_state=0)
    expected = model.fit(frame, price).predict(frame)
    np.testing.assert_array_equal(
        model.fit(convert(frame), price).predict(convert(frame)), expected
    )
    assert model.score(frame, price) > 0.98


def test_a_frames_columns_are_matched_by_name():
    table = sales(200)
    model = gw.RandomForestRegressor(5).fit(table.drop("price"), table["price"])
    np.testing.assert_array_equal(model.predict(table[:, ::-1]), model.predict(table.drop("price")))
    with pytest.raises(gw.InputError, match="lacks 'size' and 'colour'"):
        model.predict(table.drop("size", "colour"))
