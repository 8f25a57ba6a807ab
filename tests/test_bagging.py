"""Bagging and pasting of any estimator."""

import pickle

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from sklearn import ensemble
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.metrics import mean_absolute_error, r2_score
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from tables import make_problem, sales

import glasswood as gw

EXCUSED = {
    f"check_sample_weight_equivalence_on_{kind}_data": "a bootstrap draws differently"
    for kind in ("dense", "sparse")
}
X, Y = make_problem("squared_error", 80, 4)
LABELS = np.array(["low", "mid", "high"])[make_problem("gini", 80, 4, n_classes=3)[1]]


@parametrize_with_checks(
    [gw.BaggingRegressor(n_estimators=3), gw.BaggingClassifier(n_estimators=3)],
    expected_failed_checks=lambda _: EXCUSED,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("settings", [{}, {"bootstrap": False, "max_samples": 0.5}])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_on_numbers_it_is_scikit_learns(settings, form):
    ours, theirs = (
        module.BaggingClassifier(LogisticRegression(), max_features=3, random_state=0, **settings)
        for module in (gw, ensemble)
    )
    ours.fit(form(X), LABELS), theirs.fit(form(X), LABELS)
    assert ours.get_params(deep=False).keys() == {*theirs.get_params(False), "categorical_features"}
    for method in "predict_proba", "predict_log_proba", "decision_function":
        np.testing.assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X))
    np.testing.assert_array_equal(ours.predict(sparse.csr_array(X)), theirs.predict(X))
    np.testing.assert_array_equal(ours.estimators_samples_, theirs.estimators_samples_)


def test_out_of_bag_is_scikit_learns_where_every_row_has_a_vote():
    ours, theirs = (
        module.BaggingClassifier(KNeighborsClassifier(), 30, oob_score=True, random_state=0)
        for module in (gw, ensemble)
    )
    assert ours.fit(X, LABELS).oob_score_ == theirs.fit(X, LABELS).oob_score_
    np.testing.assert_allclose(ours.oob_decision_function_, theirs.oob_decision_function_)


@pytest.mark.parametrize("settings", [{}, {"bootstrap": False, "max_samples": 0.7}])
def test_a_row_that_every_member_saw_is_left_out(settings):
    bag = gw.BaggingRegressor(KNeighborsRegressor(), 3, oob_score=True, random_state=0, **settings)
    with pytest.warns(UserWarning, match="every member's bag"):
        bag.fit(X, Y)
    votes = np.ma.masked_array([member.predict(X) for member in bag.estimators_])
    for number, seen in enumerate(bag.estimators_samples_):
        votes[number, seen] = np.ma.masked
    expected = votes.mean(axis=0)
    np.testing.assert_allclose(bag.oob_prediction_, expected.filled(np.nan))
    assert bag.oob_score_ == pytest.approx(r2_score(Y[~expected.mask], expected.compressed()))


def test_rows_of_no_weight_are_neither_drawn_nor_scored():
    weights = np.arange(80) >= 10
    bag = gw.BaggingRegressor(Ridge(), 30, oob_score=mean_absolute_error, random_state=0)
    assert bag.fit(X, np.where(weights, Y, 1e9), weights).oob_score_ < 1


@pytest.mark.parametrize("member", [KNeighborsClassifier(1), RidgeClassifier()])
def test_members_may_miss_a_class_or_only_vote(member):
    labels = np.array(["a", *LABELS[1:]])
    bag = gw.BaggingClassifier(member, 30, oob_score=True, random_state=0).fit(X, labels)
    assert bag.oob_decision_function_[0, 0] == 0
    np.testing.assert_allclose(bag.oob_decision_function_.sum(axis=1), 1)
    shares = bag.predict_proba(X)
    np.testing.assert_allclose(bag.predict_std(X), np.sqrt(shares * (1 - shares)), atol=1e-12)


def test_the_spread_is_that_of_the_members_however_large_the_target():
    bag = gw.BaggingRegressor(Ridge(), max_features=2, random_state=0).fit(X, Y + 1e9)
    pairs = zip(bag.estimators_, bag.estimators_features_, strict=True)
    each = [member.predict(X[:, columns]) for member, columns in pairs]
    np.testing.assert_allclose(bag.predict_std(X), np.std(each, axis=0), atol=1e-5)


@pytest.mark.parametrize("convert", [lambda frame: frame, pl.DataFrame.to_pandas])
def test_a_linear_member_learns_levels_and_gaps_from_a_raw_frame(convert):
    frame = sales(300).drop("price").with_columns(pl.col("size").replace(range(5), None))
    y = frame.select(pl.col("size").fill_null(900) + 40 * (pl.col("region") == "South"))["size"]
    bag = gw.BaggingRegressor(LinearRegression(), 3, random_state=0).fit(convert(frame), y)
    reordered = convert(frame.select(frame.columns[::-1]))
    np.testing.assert_allclose(pickle.loads(pickle.dumps(bag)).predict(reordered), y, atol=1e-6)
    assert bag.feature_names_in_.tolist() == frame.columns
    with pytest.warns(gw.DataWarning, match="not seen"):
        assert np.isfinite(bag.predict(convert(frame.with_columns(region=pl.lit("East"))))).all()


def test_a_search_reaches_the_members_parameters():
    frame = sales(150).to_pandas()
    pipeline = make_pipeline(gw.BaggingRegressor(Ridge(), 2, random_state=0))
    search = GridSearchCV(pipeline, {"baggingregressor__estimator__alpha": [1e9, 1]}, cv=2)
    assert search.fit(frame[["size", "region"]], frame["price"]).best_index_ == 1


def test_a_warm_start_adds_the_members_that_one_fit_would_have():
    warm = gw.BaggingRegressor(Ridge(), 2, warm_start=True, random_state=0).fit(X, Y)
    first = warm.estimators_[0]
    assert warm.set_params(n_estimators=5).fit(X, Y).estimators_[0] is first
    cold = gw.BaggingRegressor(Ridge(), 5, random_state=0).fit(X, Y)
    np.testing.assert_allclose(warm.predict(X), cold.predict(X))


def test_refusals_give_the_reason(tmp_path):
    with pytest.raises(gw.InputError, match="max_samples below"):
        gw.BaggingRegressor(Ridge(), bootstrap=False, oob_score=True).fit(X, Y)
    with pytest.raises(gw.InputError, match="warm_start"):
        gw.BaggingRegressor(Ridge(), warm_start=True, oob_score=True).fit(X, Y)
    with pytest.raises(gw.InputError, match="data only"):
        gw.BaggingRegressor(Ridge()).fit(X, Y).save(tmp_path / "bag.gw")
    assert not any(tmp_path.iterdir())
