import pickle
from datetime import date

import numpy as np
import onnxruntime
import polars as pl
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import glasswood as gw
from glasswood.analysis.trust.extrapolation import findings
from glasswood.forest.altering import Block, Grid
from glasswood.models.probes import Probe

QUICK = {"n_estimators": 20}
DAY = (pl.col("t") + 19_000).cast(pl.Int32).cast(pl.Date)


def table_of(signal, n_rows=500, seed=0):
    """y is a signal plus noise of 1. x runs from 0 to 10, and t counts the rows."""
    random, t = np.random.default_rng(seed), np.arange(n_rows)
    x, a = 10 * t / n_rows, random.integers(2, size=n_rows)
    y = signal(x, a, random) + random.normal(size=n_rows)
    return pl.DataFrame({"t": t, "x": x, "a": a, "y": y})


def line(x, a, random):
    return 2 * x + 5 * a


def walk(x, a, random):
    return random.normal(size=len(x)).cumsum()


def parts_of(table):
    cut = len(table) * 4 // 5
    return table[:cut], table[cut:]


def error(model, later):
    return np.sqrt(np.mean((model.predict(later) - later["y"].to_numpy()) ** 2))


def lines_of(study):
    return study._case.forest.trend


LINE = table_of(line).drop("t")
EARLIER, LATER = parts_of(LINE)
DATED = table_of(line).select(DAY, "a", "y")


@pytest.fixture(scope="module")
def study():
    return gw.Study(LINE, "y", time="x", n_estimators=30)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("time", [pl.col("x"), DAY])
def test_a_line_is_followed_by_default_to_near_the_noise(time, seed):
    table = table_of(line, 300, seed).select(time.alias("when"), "a", "y")
    trended, plain = (
        gw.Study(table, "y", time="when", **QUICK, trend=it) for it in ("auto", False)
    )
    assert error(trended, parts_of(table)[1]) < 1.35
    assert error(plain, parts_of(table)[1]) > 2


def test_the_choice_is_told(study):
    assert study.trials().table["used"].to_list() == [False, True]
    assert "won in 3, so it is used" in study.notes[-1]
    assert f"y rises by {lines_of(study)[0].slope:.2f} for each unit of x" in study.notes[-2]


def test_the_validation_rows_do_not_choose(study):
    spoiled = pl.concat([EARLIER, LATER.with_columns(y=0.0)])
    other = gw.Study(spoiled, "y", time="x", n_estimators=30)
    assert other.trials().to_json() == study.trials().to_json()
    np.testing.assert_array_equal(other.predict(LATER), study.predict(LATER))


def test_a_long_validation_period_still_leaves_room_for_a_back_test():
    assert lines_of(gw.Study(LINE, "y", time="x", validation=0.6, **QUICK))


def test_growth_is_followed_on_the_log_scale():
    table = DATED.with_columns(y=(3 + pl.col("y") / 10).exp() - 1)
    grown = gw.Study(table, "y", time="t", log_target=True, **QUICK)
    assert grown.score().table.filter(set="validation")["rmsle"][0] < 0.125
    assert "% a day" in grown.notes[-2]


def test_a_falling_target_that_was_never_negative_stops_at_zero(tmp_path):
    fallen = gw.Study(LINE.with_columns(y=30 - pl.col("y")), "y", time="x", **QUICK)
    far = pl.DataFrame({"x": [11.0, 14.0, 14.0, 1e6], "a": [1, 0, 1, 0]})
    predicted = fallen.predict(far)
    assert predicted[:2] == pytest.approx([3, 2], abs=1)
    assert predicted[2:].tolist() == [0, 0]
    assert fallen.predict_interval(far).min() == 0
    for method in "path", "shap":
        found = fallen.explain(far, method=method)
        assert found.baseline + found.values.sum(axis=1) == pytest.approx(predicted, abs=1e-9)
    assert fallen.dependence("x", values=[1e6]).table["mean"].to_list() == [0]
    np.testing.assert_array_equal(gw.load(fallen.save(tmp_path / "m.gw")).predict(far), predicted)
    session = onnxruntime.InferenceSession(fallen.to_onnx().SerializeToString())
    np.testing.assert_allclose(session.run(None, gw.onnx_inputs(fallen.model, far))[0], predicted)


def test_named_columns_are_fitted_together():
    random = np.random.default_rng(0)
    u = random.uniform(0, 10, 600)
    v = u / 2 + random.uniform(0, 5, 600)
    table = pl.DataFrame({"u": u, "v": v, "y": 2 * u - 3 * v + random.normal(size=600)})
    earlier, later = parts_of(table.sort("u"))
    both = gw.Study(earlier, "y", validation=later, trend=["u", "v"], **QUICK)
    assert [it.slope for it in lines_of(both)] == pytest.approx([2, -3], abs=0.1)
    assert error(both, later) < 1.2


def with_outliers(x, a, random):
    return 2 * x + 500 * (random.random(len(x)) < x / 100)


def test_the_slope_resists_outliers_placeholders_and_a_changing_mix():
    table = table_of(with_outliers).drop("t")
    is_large = np.random.default_rng(1).random(len(LINE)) < LINE["x"].to_numpy() / 10
    mixed = LINE.with_columns(is_large=is_large, y=LINE["y"] + 40 * is_large, id=pl.row_index())
    holed = LINE.with_columns(x=pl.when(pl.row_index() % 10 == 0).then(-9999).otherwise("x"))
    for rows in table, mixed, holed:
        (found,) = lines_of(gw.Study(rows, "y", trend="x", n_estimators=2))
        assert found.slope == pytest.approx(2, abs=0.12)


@pytest.mark.parametrize(
    "signal",
    [
        lambda x, a, random: 5 * a,
        lambda x, a, random: 8 * (x > random.uniform(1, 7)),
        lambda x, a, random: 8 * np.sin(x / 2.5 - 1.6),  # it rises through all the training rows
        lambda x, a, random: 500 * (random.random(len(x)) < x / 100),
        walk,
    ],
)
def test_what_is_no_trend_gets_none(signal):
    for seed in range(8):
        table = table_of(signal, 700, seed).select(DAY, "a", "y")
        assert not lines_of(gw.Study(table, "y", time="t", n_estimators=5))


def test_a_changing_mix_is_no_trend():
    table = table_of(lambda x, a, random: 0, 3_000)
    is_large = np.random.default_rng(1).random(len(table)) < table["x"].to_numpy() / 10
    table = table.select("x", is_large=is_large, y=table["y"] + 40 * is_large)
    assert not lines_of(gw.Study(table, "y", time="x", n_estimators=5))


def test_a_trend_is_found_under_the_seasons():
    table = table_of(lambda x, a, random: x + 4 * np.sin(x * 2 * np.pi * 150 / 365.25), 1_500)
    table = table.select(DAY, "y")
    assert error(gw.Study(table, "y", time="t", **QUICK), parts_of(table)[1]) < 1.25


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trend": True}, "needs a time column"),
        ({"trend": "xx"}, "Did you mean 'x'"),
        ({"trend": "y"}, "is the target"),
        ({"trend": True, "time": "x", "drop": "x"}, "dropped"),
        ({"trend": "word"}, "neither plain numbers nor dates"),
        ({"trend": "one"}, "varies in too few"),
        ({"trend": "x", "monotonic_cst": {"x": -1}}, "against monotonic_cst"),
        ({"trend": "x", "criterion": "poisson"}, "poisson"),
        ({"trend": "x", "target": "word"}, "holds classes"),
    ],
)
def test_a_trend_that_cannot_be_is_refused(options, message):
    table = LINE.with_columns(word=pl.format("w{}", "a"), one=1)
    with pytest.raises(gw.InputError, match=message):
        gw.Study(table, **{"target": "y", "n_estimators": 2} | options)


@pytest.mark.parametrize(
    "options", [{"drop": "x"}, {"categories": "x"}, {"monotonic_cst": {"x": -1}}, {"target": "a"}]
)
def test_the_default_stands_aside_where_a_trend_cannot_be(options):
    assert not lines_of(gw.Study(LINE, **{"target": "y", "time": "x", **QUICK} | options))


ODD = pl.DataFrame({"x": [4.0, 20.0, -5.0, 1e300, None, np.inf, -np.inf], "a": 1})


def test_every_way_of_predicting_agrees(study, tmp_path):
    predicted = study.predict(ODD)
    assert predicted[:3] == pytest.approx([13, 45, -5], abs=1.5)
    assert predicted[3] < 200
    assert predicted[4:] == pytest.approx([13, 13, 13], abs=1.5)
    np.testing.assert_array_equal([study.predict(row)[0] for row in ODD.to_dicts()], predicted)
    for copy in gw.load(study.save(tmp_path / "m.gw")), pickle.loads(pickle.dumps(study.model)):
        np.testing.assert_array_equal(copy.predict(ODD), predicted)
        np.testing.assert_array_equal(copy.predict_interval(ODD), study.predict_interval(ODD))
    session = onnxruntime.InferenceSession(study.to_onnx().SerializeToString())
    np.testing.assert_allclose(session.run(None, gw.onnx_inputs(study.model, ODD))[0], predicted)


def test_scores_and_uncertainty_are_those_of_the_whole_model(study):
    errors = dict(study.score().table.select("set", "rmse").rows())
    assert errors["validation"] == pytest.approx(error(study, LATER))
    assert 0.9 < errors["out-of-bag"] < 1.25
    assert study.backtest().table["rmse"].max() < 1.3
    assert study.tune(candidates=2).table["rmse"].max() < 1.3
    assert study.compare(LinearRegression()).table.filter(model="forest")["rmse"][0] < 1.2
    assert study.predict_std(LATER).max() < 1
    assert abs(study.confidence(by="a").table["bias"].to_numpy()).max() < 0.6

    far = table_of(lambda x, a, random: line(x + 20, a, random), seed=1)
    far = far.with_columns(pl.col("x") + 20)
    for model in study, study.refit():
        low, high = model.predict_interval(far).T
        assert 0.8 < far["y"].is_between(pl.Series(low), pl.Series(high)).mean() < 0.98
        assert model.predict_quantiles(far, 0.5)[:, 0] == pytest.approx(model.predict(far), abs=0.5)


def test_intervals_of_whole_numbers_leave_the_values_that_were_seen():
    table = LINE.with_columns(pl.col("y").round())
    whole = gw.Study(table, "y", time="x", **QUICK)
    low, high = whole.predict_interval({"x": 30, "a": 0})[0]
    assert 56 < low < 59.5 < 60.5 < high < 64


def test_the_fast_probes_equal_the_plain_ones():
    table = DATED.with_columns(b=np.random.default_rng(0).normal(size=len(DATED)))
    table = table.with_columns(
        b=pl.when(pl.row_index() % 7 > 0).then("b"), y=pl.col("y") + pl.col("b")
    )
    case = gw.Study(table, "y", time="t", trend=["t", "b"], n_estimators=8)._case
    fast, plain, rows = case.probe, Probe(case.probe.predictor), case.validation.features[:30]
    groups = [np.arange(rows.shape[1])[span] for span in case.schema.features_of.values()]
    when, a, b = (Grid(it, case.training.features[::50, it]) for it in groups)
    for grids in [when], [a], [when, b], [a, when]:
        np.testing.assert_allclose(fast.swept(rows, *grids), plain.swept(rows, *grids))
    blocks = [
        Block(np.ascontiguousarray(rows), np.random.default_rng(0).integers(30, size=(3, 30)))
    ]
    for some in groups, groups[1:]:
        np.testing.assert_allclose(*(next(it.shuffled(blocks, some)) for it in (fast, plain)))


@pytest.mark.parametrize("method", ["path", "shap"])
def test_contributions_add_up_and_credit_the_trends_column(study, method):
    found = study.explain(ODD, method=method)
    np.testing.assert_allclose(found.baseline + found.values.sum(axis=1), study.predict(ODD))
    assert found.values[1] == pytest.approx([2 * (20 - 4), 2.5], abs=1)


def test_the_explanations_see_the_trend(study):
    curve = study.dependence("x").table
    assert np.polyfit(curve["value"], curve["mean"], 1)[0] == pytest.approx(2, abs=0.1)
    assert study.importance(on="out-of-bag").table["column"][0] == "x"
    dropped = dict(study.importance(method="drop").table.select("column", "importance").rows())
    assert dropped["x"] > dropped["a"] > 0
    joint = study.interactions(method="path")
    np.testing.assert_allclose(joint.baseline + joint.values.sum(axis=1), joint.prediction)
    assert joint.table["columns"][0].to_list() == ["x"]
    cells = study.boundary("x", "a", points=5).table
    expected = study.predict(cells.select("x", a="y"))
    np.testing.assert_allclose(cells["prediction"], expected)
    assert lines_of(study.simplify())


def test_views_of_the_trees_alone_say_so(study):
    views = study.tree(member=0), study.similar(LATER[0]), study.importance(method="impurity")
    assert all("what the trend leaves" in " ".join(view.notes) for view in views)
    assert "x" in study.tree().table["column"][1]


def test_a_refit_keeps_the_trend_unless_its_column_goes(study):
    adopted = gw.Study.from_model(study.model, LATER, "y", train=EARLIER)
    for case in study._case, adopted._case:
        features, actual = case.validation.features, case.validation.targets
        assert (
            np.abs(case.refit(np.arange(0, 400, 2)).predict(features)[:, 0] - actual).mean() < 1.2
        )
        blind = case.refit(without=["x"])
        np.testing.assert_array_equal(blind.predict(features), blind.predict(features * [9, 1]))


@pytest.mark.parametrize(("option", "is_used"), [("", True), ("false", False), ("t", True)])
def test_the_command_line(glasswood, option, is_used):
    DATED.write_csv("rows.csv")
    trend = f"--trend {option}" * bool(option)
    status, _, _ = glasswood(f"fit rows.csv --target y --time t --trees 10 {trend} -o m.gw")
    predicted = gw.load("m.gw").predict({"t": date(2024, 10, 4), "a": 0})  # day 1,000
    assert (status, abs(predicted[0] - 40) < 2) == (0, is_used)


def adopting(model, earlier, later, *, has_training):
    X, y = earlier.drop("y").to_numpy(), earlier["y"].to_numpy()
    train = (X, y) if has_training else None
    later_X, later_y = later.drop("y").to_numpy(), later["y"].to_numpy()
    return gw.Study.from_model(model.fit(X, y), later_X, later_y, train=train)._case


def test_a_flat_forest_is_found_and_the_remedy_works():
    plain = gw.Study(EARLIER, "y", validation=LATER, **QUICK)
    (found,) = findings(plain._case)
    assert (found.code, found.columns) == ("extrapolation", ("x",))
    assert "In 100% of the validation rows, x is above 7.98" in found.sentence
    assert "--trend x" in found.next_step
    mended = gw.Study(EARLIER, "y", validation=LATER, trend="x", **QUICK)
    assert found.cost == pytest.approx(np.log(error(plain, LATER) / error(mended, LATER)), abs=0.2)
    assert findings(mended._case) == []


def test_the_time_is_named_and_not_its_echoes():
    table = table_of(line).with_columns(day=DAY)
    (found,) = findings(gw.Study(table, "y", time="day", trend=False, **QUICK)._case)
    assert found.columns == ("day",)


def test_a_trend_at_one_edge_is_found():
    table = table_of(lambda x, a, random: 4 * abs(x - 6)).drop("t")
    earlier, later = parts_of(table.reverse())
    (found,) = findings(gw.Study(earlier, "y", validation=later, **QUICK)._case)
    assert "x is below 2," in found.sentence
    assert "nearer half" in found.next_step


@pytest.mark.parametrize(
    ("model", "has_training", "n_found"),
    [
        (RandomForestRegressor(10, random_state=0), True, 1),
        (RandomForestRegressor(10, random_state=0), False, 1),
        (HistGradientBoostingRegressor(max_iter=40, min_samples_leaf=5), True, 1),
        (make_pipeline(StandardScaler(), LinearRegression()), True, 0),
        (make_pipeline(StandardScaler(), LinearRegression()), False, 0),
    ],
)
def test_other_models_are_examined(model, has_training, n_found):
    assert len(findings(adopting(model, EARLIER, LATER, has_training=has_training))) == n_found


@pytest.mark.parametrize(
    "signal", [lambda x, a, random: 5 * a, lambda x, a, random: 2 * x.clip(max=7.5), walk]
)
def test_being_beyond_the_rows_is_no_finding_in_itself(signal):
    for seed in range(6):
        table = table_of(signal, seed=seed).drop("t")
        assert findings(gw.Study(table, "y", time="x", trend=False, **QUICK)._case) == []


@pytest.mark.parametrize("n_rows", [10, 13, 30])
def test_tiny_and_exact_tables_raise_nothing(n_rows):
    table = pl.DataFrame({"x": range(n_rows), "y": range(0, 2 * n_rows, 2)})
    for trend in "auto", False:
        found = findings(gw.Study(table, "y", time="x", trend=trend, **QUICK)._case)
        assert len(found) == (n_rows == 30 and not trend)
    exact = gw.Study(table, "y", time="x", trend=True, **QUICK)
    assert exact.predict({"x": 50}) == pytest.approx(100)
