"""Models side by side."""

import json

import numpy as np
import polars as pl
import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.metrics import root_mean_squared_error
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from tables import sales, scores, shops

import glasswood as gw

FRAME = sales(500).drop("sold")
TRAINING, HELD_OUT = FRAME[:400], FRAME[400:]
MODELS = {
    "linear": LinearRegression(),
    "stiff": Ridge(300),
    "zero": DummyRegressor(quantile=0, strategy="quantile"),
}


@pytest.fixture(scope="module")
def study():
    return gw.Study(TRAINING, "price", validation=HELD_OUT, n_estimators=10)


def row(result, name):
    return result.table.row(by_predicate=pl.col("model") == name, named=True)


def test_scores_are_those_of_fitting_by_hand(study):
    result = study.compare(MODELS, scoring="neg_max_error")
    X = FRAME.drop("price").to_dummies(["region", "colour"]).to_numpy()
    predicted = Ridge(300).fit(X[:400], TRAINING["price"]).predict(X[400:])
    expected = root_mean_squared_error(HELD_OUT["price"], predicted)
    assert row(result, "stiff")["rmse"] == pytest.approx(expected)
    assert row(result, "forest")["rmse"] == scores(study)["rmse"]
    assert row(result, "baseline")["rmse"] == scores(study, "baseline")["rmse"]
    assert result.table["rmse"].is_sorted()
    assert result.table["neg_max_error"].max() < 0
    np.testing.assert_allclose(result.versus("stiff", "forest").table["first"], predicted)


def test_a_gap_has_the_error_of_paired_rows(study):
    result = study.compare(MODELS, by="mae")
    actual, first, second = result.versus("linear", "stiff").table.to_numpy().T
    differences = np.abs(second - actual) - np.abs(first - actual)
    gap = result.gaps.filter(better="linear", worse="stiff").row(0, named=True)
    assert gap["gap"] == pytest.approx(differences.mean())
    assert gap["gap_se"] == pytest.approx(differences.std(ddof=1) / 10)
    assert not gap["could_be_chance"]


def test_twins_differ_only_by_chance(study):
    result = study.compare([Ridge(0.01), Ridge(0.02)])
    assert result.table["could_be_chance"][1]
    assert "could be chance" in result.headline


def test_pipelines_may_pick_columns_by_name(study):
    def pipeline(text):
        encoder = make_column_transformer((OneHotEncoder(), text), remainder="passthrough")
        return make_pipeline(encoder, LinearRegression())

    models = {
        "plain": LinearRegression(),
        "named": pipeline(["region", "colour"]),
        "typed": pipeline(make_column_selector(dtype_exclude="number")),
        "ours": make_pipeline(gw.Encoder(one_hot=5), LinearRegression()),
        "own": make_pipeline(FunctionTransformer(lambda frame: frame[["size"]]), Ridge()),
    }
    result = study.compare(models, raw="own")
    assert not result.failed
    for name in "named", "typed", "ours":
        assert row(result, name)["rmse"] == pytest.approx(row(result, "plain")["rmse"])


def test_a_model_that_fails_is_named_and_the_others_stand(study):
    result = study.compare({"forest": Ridge(), "crowd": KNeighborsRegressor(999)})
    assert "'crowd' failed" in result.headline
    assert "n_neighbors" in result.failed["crowd"]
    assert {"forest", "study's forest"} <= set(result.table["model"])
    with pytest.raises(gw.InputError, match=r"'LogisticRegression' failed.*must be a regressor"):
        study.compare(LogisticRegression())


def test_windows_are_the_back_tests():
    study = gw.Study(shops(60), "sales", time="day", horizon=7, log_target=True, n_estimators=5)
    result, windows = study.compare(Ridge(), windows=3), study.backtest(3).table
    assert row(result, "forest")["rmsle"] == pytest.approx((windows["rmsle"] ** 2).mean() ** 0.5)
    assert row(result, "Ridge")["rows"] == 3 * 7 * 12
    assert result.versus().table["first"].min() > 20  # in the target's own units


def test_a_small_table_of_classes_is_cross_validated():
    frame = FRAME.with_columns(price=pl.col("price") > 160)
    study = gw.Study(frame, "price", n_estimators=5)
    result = study.compare([LogisticRegression(max_iter=500), RidgeClassifier()], by="accuracy")
    assert row(result, "forest")["brier"] == scores(study, "cross-validation")["brier"]
    assert result.table["accuracy"].is_sorted(descending=True)
    assert "With no predict_proba, 'RidgeClassifier'" in " ".join(result.notes)
    yes, no = (result.versus(of=label).table["first"] for label in (None, False))
    np.testing.assert_allclose(yes + no, 1)


@pytest.mark.parametrize(
    ("outside", "better", "ranks", "finding"),
    [
        ([1, 2, 3], "lower", [1, 2, 3], "rank the 3 models as the outside"),
        ([1, 2, 3], "higher", [3, 2, 1], "reverse 3 of 3 pairs of models, and not just close"),
        ({"zero": 5, "stiff": 5, "linear": 9}, "higher", [1, 2, 2], "rank the 3 models"),
        ({"zero": 5, "forest": 5}, "lower", [1, 1], "no ranking"),
    ],
)
def test_outside_scores_check_the_ranking(study, outside, better, ranks, finding):
    agreement = study.compare(MODELS, outside=outside, better=better).agreement
    assert agreement.table["outside_rank"].to_list() == ranks
    assert finding in agreement.headline
    assert agreement.is_same_order == finding.startswith("rank")


def test_every_answer_shows_itself_with_names_as_typed(study):
    name = "<b>$_$[red]"
    result = study.compare({name: Ridge()}, outside={name: 1, "forest": 2}, better="lower")
    for answer in result, result.agreement, result.versus(name):
        assert name in repr(answer)
        assert "&lt;b&gt;$_$[red]" in answer.to_html()
        assert json.loads(answer.to_json())["table"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "auc"}, "by must be"),
        ({"windows": 1}, "at least 2"),
        ({"raw": "liner"}, "raw names 'liner'"),
        ({"outside": [1, 2, 3]}, "better='lower'"),
        ({"outside": [1, 2], "better": "lower"}, "a score for each"),
        ({"outside": [1, 2, np.nan], "better": "lower"}, "score of 'zero'"),
        ({"outside": {"linear": 1, "x": 2}, "better": "lower"}, "outside names 'x'"),
    ],
)
def test_bad_options_are_named(study, options, message):
    with pytest.raises(gw.InputError, match=message):
        study.compare(MODELS, **options)
