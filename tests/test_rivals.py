"""Other models on a study's rows."""

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tables import sales

import glasswood as gw
from glasswood.estimators.adapter import Adapter, takes_gaps
from glasswood.models.rivals import fit_rival, name_models


def test_models_are_named_by_class_and_told_apart():
    models = [make_pipeline(StandardScaler(), LinearRegression()), Ridge(2), Ridge(), Ridge()]
    names = ["LinearRegression", "Ridge(alpha=2)", "Ridge() (3)", "Ridge() (4)"]
    assert list(name_models(models)) == names
    assert list(name_models(models[0])) == names[:1]
    assert name_models({"mine": models[1]}) == {"mine": models[1]}


@pytest.mark.parametrize(
    ("models", "message"), [([], "empty"), (Ridge, r"Pass Ridge\(\)"), ([Ridge(), "x"], "Model 2")]
)
def test_what_is_not_a_model_is_refused(models, message):
    with pytest.raises(gw.InputError, match=message):
        name_models(models)


def test_levels_become_indicators_and_gaps_are_filled_and_flagged():
    nan, inf = np.nan, np.inf
    features = np.array([[1, 0, nan], [nan, 2, nan], [5, nan, nan], [inf, 2, nan], [2, 0, nan]])
    adapter = Adapter.fit(features, {1: 3}, Ridge())
    assert adapter.apply(features).tolist() == [
        [1, 0, 1, 0, 0, 0],
        [2, 0, 0, 1, 1, 0],
        [5, 0, 0, 0, 0, 1],
        [5, 0, 0, 1, 0, 0],
        [2, 0, 1, 0, 0, 0],
    ]
    kept = Adapter.fit(features, {1: 3}, HistGradientBoostingRegressor()).apply(features)
    np.testing.assert_array_equal(kept[:, 0], [1, nan, 5, 5, 2])


def test_only_the_commonest_levels_get_indicators():
    codes = np.concatenate([np.arange(500.0), [499] * 5])[:, None]
    adapted = Adapter.fit(codes, {0: 500}, Ridge()).apply(codes)
    assert adapted.shape[1] == 100
    assert adapted[:, -1].sum() == 6
    wide = codes.repeat(20, axis=1)
    assert Adapter.fit(wide, dict.fromkeys(range(20), 500), Ridge()).apply(wide).shape[1] == 1000


def test_a_pipeline_keeps_its_gaps_only_if_it_can_deal_with_them():
    assert takes_gaps(make_pipeline(StandardScaler(), SimpleImputer(), Ridge()))
    assert takes_gaps(make_pipeline("passthrough", HistGradientBoostingRegressor()))
    assert not takes_gaps(make_pipeline(StandardScaler(), Ridge()))


def test_a_linear_model_finds_a_level_that_sorts_in_the_middle():
    frame = sales(400).drop("sold").with_columns(price=1.0 * (pl.col("region") == "South"))
    case = gw.Study(frame, "price", task="regression", n_estimators=2)._case
    model = LinearRegression()
    predicted = fit_rival(model, case.fitted).predict(case.validation.features)
    np.testing.assert_allclose(predicted[:, 0], case.validation.targets, atol=1e-9)
    assert not hasattr(model, "coef_")


def test_our_own_forest_is_grown_as_the_studys_is():
    settings = {"n_estimators": 5, "min_samples_leaf": 3, "max_features": "auto"}
    case = gw.Study(sales(400), "price", **settings)._case
    rival = fit_rival(gw.RandomForestRegressor(**settings), case.fitted)
    features = case.validation.features
    np.testing.assert_array_equal(rival.predict(features), case.predict(features))


@pytest.mark.parametrize(
    "model",
    [LogisticRegression(class_weight={"b": 2}), RidgeClassifier(), gw.RandomForestClassifier(5)],
)
@pytest.mark.parametrize("later", [["b", "Z", "a"], ["b", "Z", "b"]])
def test_chances_line_up_with_the_studys_classes(model, later):
    frame = pl.DataFrame({"x": [0.0, 1.0] * 20, "y": ["b", "Z"] * 20})
    held_out = pl.DataFrame({"x": [0.0, 1.0, 0.0], "y": later})
    case = gw.Study(frame, "y", validation=held_out, n_estimators=2)._case
    shares = fit_rival(model, case.fitted).predict(case.validation.features)
    assert case.target.decode(shares).tolist() == ["b", "Z", "b"]
    np.testing.assert_allclose(shares.sum(axis=1), 1)


def test_a_model_for_the_other_task_is_refused():
    with pytest.raises(gw.InputError, match="must be a regressor"):
        fit_rival(LogisticRegression(), gw.Study(sales(50), "price", n_estimators=2)._case.fitted)


def test_our_own_trees_keep_the_users_names_for_classes_and_columns():
    frame = pl.DataFrame({"x": [0.0, 1.0] * 20, "y": ["b", "Z"] * 20})
    fitted = gw.Study(frame, "y", n_estimators=2)._case.fitted
    tree = gw.DecisionTreeClassifier(monotonic_cst={"x": -1}, class_weight={"Z": 3})
    shares = fit_rival(tree, fitted).predict(np.array([[0.0], [1.0]]))
    np.testing.assert_allclose(shares, [[0.25, 0.75]] * 2)  # the only cut is forbidden
