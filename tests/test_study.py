"""Studies of tables whose truth is known."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from sklearn import metrics
from tables import sales

import glasswood as gw
from glasswood.analysis import score

SALES = sales()
LATEST = SALES.filter(pl.col("sold") >= pl.col("sold").sort().get(1200))
BANDS = SALES.with_columns(
    price=np.array(["low", "mid", "high"])[np.digitize(SALES["price"], [140, 185])]
)


@pytest.fixture(scope="module")
def study():
    return gw.Study(SALES, "price", time="sold")


def scores(study, name):
    return study.score().table.row(by_predicate=pl.col("set") == name, named=True)


def test_regression_scores_equal_scikit_learns_metrics(study):
    actual, predicted = LATEST["price"], study.predict(LATEST)
    assert scores(study, "validation") == {
        "set": "validation",
        "rows": len(LATEST),
        "rmse": pytest.approx(metrics.root_mean_squared_error(actual, predicted)),
        "mae": pytest.approx(metrics.mean_absolute_error(actual, predicted)),
        "r2": pytest.approx(metrics.r2_score(actual, predicted)),
    }
    training, out_of_bag, _, baseline = study.score().table["rmse"]
    assert training < out_of_bag < 6
    assert baseline == pytest.approx(actual.std(), rel=0.02)


def test_a_log_target_is_scored_as_rmsle_and_predicted_in_its_own_units():
    study = gw.Study(SALES, "price", time="sold", log_target=True)
    expected = metrics.root_mean_squared_log_error(LATEST["price"], study.predict(LATEST))
    assert scores(study, "validation")["rmsle"] == pytest.approx(expected)
    assert expected < 0.05


def test_classes_are_scored_and_predicted_by_name():
    study = gw.Study(BANDS, "price", time="sold")
    latest = BANDS.filter(pl.col("sold") >= LATEST["sold"].min())
    accuracy = metrics.accuracy_score(latest["price"].to_numpy(), study.predict(latest))
    assert scores(study, "validation")["accuracy"] == pytest.approx(accuracy)
    assert accuracy > 0.9


def test_a_class_seen_only_in_the_latest_rows_counts_as_missed():
    table = pl.DataFrame({"day": range(100), "x": [0, 1] * 50, "y": ["b", "c"] * 45 + ["a"] * 10})
    study = gw.Study(table, "y", time="day", max_features=1.0)
    assert scores(study, "validation") == {
        "set": "validation",
        "rows": 20,
        "accuracy": 0.5,
        "brier": 1,
    }


def test_the_validation_rows_teach_the_forest_nothing(study):
    is_latest = pl.col("sold") >= LATEST["sold"].min()
    spoiled = SALES.with_columns(
        price=pl.when(is_latest).then(-1).otherwise("price"),
        region=pl.when(is_latest).then(pl.lit("East")).otherwise("region"),
    )
    np.testing.assert_array_equal(
        gw.Study(spoiled, "price", time="sold").predict(SALES), study.predict(SALES)
    )


def test_scores_use_a_bounded_sample(study, monkeypatch):
    monkeypatch.setattr(score, "MOST_ROWS", 200)
    assert study.score().table["rows"].to_list() == [200] * 4
    assert scores(study, "out-of-bag")["rmse"] > scores(study, "training")["rmse"]
    assert "at most 200 rows" in study.score().notes[-1]


def test_there_is_no_out_of_bag_score_when_every_tree_saw_every_row():
    result = gw.Study(SALES, "price", bootstrap=False, n_estimators=3).score()
    assert result.table.row(1) == ("out-of-bag", 0, None, None, None)
    assert "n/a" in result.to_html()


def test_a_forest_that_learned_nothing_says_so():
    noise = SALES.with_columns(price=pl.col("price").shuffle(seed=1))
    assert "Do not rely on it" in gw.Study(noise, "price").score().notes[0]


def test_importance_recovers_the_planted_order_in_the_users_columns(study):
    result = study.importance(repeats=5)
    assert result.table.columns == ["column", "importance", "std"]
    assert result.table["column"].to_list() == ["size", "region", "sold", "colour"]
    assert abs(result.table["importance"][-1]) < 0.3
    # Shuffling adds twice the variance of the column's own effect to the squared error.
    error = scores(study, "validation")["rmse"]
    expected = np.sqrt(error**2 + 2 * (2 * LATEST["size"]).var()) - error
    assert result.table["importance"][0] == pytest.approx(expected, rel=0.1)
    assert result.headline.startswith("size matters most")


def test_dependence_recovers_the_planted_effects():
    study = gw.Study(SALES, "price", max_features=1.0)
    size = study.dependence("size", points=8).table
    assert size["value"].dtype == pl.Int64
    assert np.polyfit(size["value"], size["mean"], 1)[0] == pytest.approx(2, rel=0.07)
    region = dict(study.dependence("region").table.iter_rows())
    assert region["North"] - region["West"] == pytest.approx(40, rel=0.07)


@pytest.mark.parametrize("column", ["size", "region", "sold"])
def test_dependence_is_the_mean_prediction_with_the_column_set(column):
    gappy = SALES.with_columns(
        pl.when(pl.int_range(pl.len()) % 9 > 0).then(pl.col("size", "region"))
    )
    study = gw.Study(gappy, "price", time="sold", log_target=True, n_estimators=10)
    training = gappy.filter(pl.col("sold") < LATEST["sold"].min())
    table = study.dependence(column, rows=5000, points=5).table
    assert table["value"].has_nulls() == (column != "sold")
    for value, mean in table.iter_rows():
        changed = training.with_columns(pl.lit(value, gappy[column].dtype).alias(column))
        assert mean == pytest.approx(study.predict(changed).mean())


def test_a_weekly_rhythm_does_not_pass_for_a_change_over_time(study):
    result = study.dependence("sold")
    assert np.ptp(result.table["mean"].to_numpy()) < 5  # weekends add 15
    assert "one weekday" in result.notes[0]


def test_a_word_among_numbered_classes_is_a_class_when_classes_are_asked_for():
    table = SALES.with_columns(rooms=(pl.col("size") // 12).cast(pl.String).replace("4", "4+"))
    study = gw.Study(table, "rooms", task="classification", n_estimators=10)
    assert set(study.predict(table)) == {"0", "1", "2", "3", "4+"}


def test_dependence_gives_each_classes_chance():
    table = gw.Study(BANDS, "price").dependence("size", points=4).table
    np.testing.assert_allclose(table.group_by("value").agg(pl.sum("mean"))["mean"], 1)
    assert table.filter(pl.col("class") == "high")["mean"].is_sorted()


def test_rows_without_a_target_or_a_time_are_counted():
    row = pl.int_range(pl.len())
    gappy = SALES.with_columns(
        price=pl.when(row < 3).then(np.nan).otherwise("price"), sold=pl.when(row != 9).then("sold")
    )
    notes = gw.Study(gappy, "price", time="sold", n_estimators=2).notes
    assert notes == ["Left out 3 rows with no price.", "Left out 1 row with no sold."]


def test_the_task_is_inferred_stated_and_can_be_overridden():
    table = SALES.with_columns(grade=pl.col("size") // 10, large=pl.col("size") // 25)
    assert "--task" in gw.Study(table, "grade", n_estimators=2).notes[0]
    for study in gw.Study(table, "grade", task="classification"), gw.Study(table, "large"):
        assert "accuracy" in study.score().table.columns


def test_a_dropped_time_column_still_splits():
    study = gw.Study(SALES, "price", time="sold", drop=["sold", "colour"], n_estimators=2)
    assert sorted(study.importance().table["column"]) == ["region", "size"]
    assert scores(study, "validation")["rows"] == len(LATEST)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (SALES, {"target": "Price"}, "no column 'Price'. Did you mean 'price'"),
        (SALES, {"time": "when"}, "no column 'when'. The columns are 'sold'"),
        (SALES, {"drop": "color"}, "Did you mean 'colour'"),
        (SALES, {"time": "price"}, "is the target"),
        (SALES, {"time": "region"}, "neither dates nor numbers"),
        (SALES, {"target": "sold"}, "holds Date"),
        (SALES, {"target": "region", "log_target": True}, "holds classes"),
        (SALES, {"task": "classification"}, "1,500 different values"),
        (SALES, {"task": "ranking"}, "task must be"),
        (SALES, {"trees": 3}, "no option 'trees'"),
        (SALES[:0], {}, "no rows"),
        (SALES[:5], {}, "at least 10"),
        (SALES.select("price"), {}, "no column to predict"),
        (SALES.with_columns(price=7), {}, "is always 7"),
        (SALES.with_columns(price=None), {}, "has no values"),
        (SALES.with_columns(price=1 / (pl.int_range(1500) - 4)), {}, "is inf in row 5"),
        (SALES.with_columns(-pl.col("price")), {"log_target": True}, "in row 1. It has no log"),
        (SALES.with_columns(sold=date(2024, 1, 1)), {"time": "sold"}, "is always 2024-01-01"),
        (SALES.with_columns(tags=[1, 2]), {}, "'tags' holds List"),
    ],
)
def test_bad_input_is_refused_with_its_cause(table, options, message):
    with pytest.raises(gw.InputError, match=message):
        gw.Study(table, **{"target": "price", **options})


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda study: study.dependence("Size"), "Did you mean 'size'"),
        (lambda study: study.dependence("price"), "is the target"),
        (lambda study: study.dependence("size", points=1), "points must be"),
        (lambda study: study.importance(repeats=0), "repeats must be"),
        (lambda study: study.importance(method="magic"), "method must be"),
    ],
)
def test_bad_questions_are_refused(study, ask, message):
    with pytest.raises(gw.InputError, match=message):
        ask(study)
