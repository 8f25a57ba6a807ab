"""Metrics equal scikit-learn's, and their standard errors equal the spread that they describe."""

import numpy as np
import polars as pl
import pytest
from sklearn import metrics
from tables import sales, scores

import glasswood as gw
from glasswood.analysis import judging, score
from glasswood.analysis.metrics import measures
from glasswood.data.target import Target

SALES = sales()
IS_LATEST = pl.col("sold") >= pl.col("sold").sort().get(1200)
LATEST = SALES.filter(IS_LATEST)


def in_bands(names):
    noisy = SALES["price"].to_numpy() + np.random.default_rng(0).normal(0, 15, len(SALES))
    return SALES.with_columns(
        price=np.array(names)[np.digitize(noisy, [140, 185][: len(names) - 1])]
    )


@pytest.mark.parametrize("log_target", [False, True])
def test_regression_scores_equal_scikit_learns(log_target):
    study = gw.Study(SALES, "price", time="sold", log_target=log_target, n_estimators=30)
    actual, predicted = LATEST["price"].to_numpy(), study.predict(LATEST)
    scale = np.log1p if log_target else np.asarray
    expected = {
        "rows": len(LATEST),
        "rmse": metrics.root_mean_squared_error(actual, predicted),
        "rmsle": metrics.root_mean_squared_log_error(actual, predicted),
        "mae": metrics.mean_absolute_error(actual, predicted),
        "r2": metrics.r2_score(scale(actual), scale(predicted)),
        "neg_median_absolute_error": -metrics.median_absolute_error(actual, predicted),
    }
    found = scores(study, scoring="neg_median_absolute_error")
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    training, out_of_bag, *_ = study.score().table["rmse"]
    assert training < out_of_bag < 7


@pytest.mark.parametrize("names", [["low", "high"], ["low", "mid", "high"]])
def test_class_scores_equal_scikit_learns(names):
    table = in_bands(names)
    study, latest = gw.Study(table, "price", time="sold", n_estimators=30), table.filter(IS_LATEST)
    actual, predicted = latest["price"].to_numpy(), study.predict(latest)
    shares = study.predict_proba(latest)
    expected = {
        "accuracy": metrics.accuracy_score(actual, predicted),
        "log_loss": metrics.log_loss(actual, shares),
        "auc": metrics.roc_auc_score(
            actual, shares if len(names) > 2 else shares[:, 1], multi_class="ovr"
        ),
        "brier": metrics.brier_score_loss(actual, shares, scale_by_half=False, pos_label="low"),
        "f1": metrics.f1_score(actual, predicted, average="macro"),
        "high": metrics.recall_score(actual == "high", predicted == "high"),
    }
    of_high = metrics.make_scorer(lambda y, guess: np.mean(guess[y == "high"] == "high"))
    found = scores(study, scoring={"f1": "f1_macro", "high": of_high, "same": "accuracy"})
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert found["same_se"] == pytest.approx(found["accuracy_se"], rel=0.4)
    counts = study.score().confusion.table["rows"].to_numpy().reshape(len(names), -1)
    np.testing.assert_array_equal(counts, metrics.confusion_matrix(actual, predicted))


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("cluster_size", [1, 8])
def test_standard_errors_equal_the_spread_over_fresh_samples(n_classes, cluster_size):
    random, clusters = np.random.default_rng(0), np.arange(800) // cluster_size
    target = Target("y", pl.Series(range(n_classes)) if n_classes else None, is_log=False)
    found = []
    for _ in range(300):
        truth, shock = random.normal(size=(2, 800))
        if n_classes:
            actual = random.integers(n_classes, size=800)[clusters]
            odds = np.exp(
                np.eye(n_classes)[actual] + random.normal(size=(800, n_classes))[clusters]
            )
            predicted = odds / odds.sum(axis=1, keepdims=True)
        else:
            actual, predicted = 10 + truth, (10 + truth + 0.5 * shock[clusters])[:, None]
        each = measures(target, actual, predicted).values()
        found.append([(it.value, it.standard_error(clusters)) for it in each])
    values, errors = np.array(found).T
    np.testing.assert_allclose(errors.mean(axis=1), values.std(axis=1), rtol=0.15)


def test_whether_the_validation_set_is_large_enough_is_said():
    large, small = (gw.Study(SALES, "price", validation=it).score() for it in (0.5, 0.01))
    assert (large.is_large_enough, small.is_large_enough) == (True, False)
    assert any("of 15 rows, is too small" in note for note in small.notes)


def test_a_class_seen_only_in_the_latest_rows_counts_as_missed():
    table = pl.DataFrame({"day": range(100), "x": [0, 1] * 50, "y": ["b", "c"] * 45 + ["a"] * 10})
    found = scores(gw.Study(table, "y", time="day", max_features=1.0))
    assert (found["rows"], found["accuracy"], found["brier"]) == (20, 0.5, 1)


def test_scores_use_a_bounded_sample(monkeypatch):
    monkeypatch.setattr(score, "MOST_TRAINING_ROWS", 200)
    monkeypatch.setattr(judging, "MOST_JUDGED", 200)
    result = gw.Study(SALES, "price", n_estimators=30).score()
    assert set(result.table["rows"]) == {200}
    assert sum("use 200 rows" in note for note in result.notes) == 2


def test_there_is_no_out_of_bag_score_when_every_tree_saw_every_row():
    result = gw.Study(SALES, "price", bootstrap=False, n_estimators=3).score()
    assert set(result.table.row(1)) == {"out-of-bag", 0, None}
    assert "n/a" in result.to_html()


def test_a_forest_that_learned_nothing_says_so():
    noise = SALES.with_columns(price=pl.col("price").shuffle(seed=1))
    assert "Do not rely on it" in gw.Study(noise, "price").score().notes[0]


@pytest.mark.parametrize(
    ("scoring", "message"),
    [("acuracy", "Did you mean 'accuracy'"), ("roc_auc", "cannot score 'price'")],
)
def test_a_scorer_that_does_not_apply_is_refused(scoring, message):
    with pytest.raises(gw.InputError, match=message):
        gw.Study(SALES, "price", n_estimators=2).score(scoring)
