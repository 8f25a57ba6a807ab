"""Actual against predicted, and ROC and precision-recall curves, against scikit-learn."""

import numpy as np
import polars as pl
import pytest
from sklearn import metrics
from tables import sales

import glasswood as gw
from glasswood.analysis.closeness import FEWEST_IN_BIN, equal_bins
from glasswood.wording import percent, rounded

SALES = sales()


def held_out(table, **options):
    study = gw.Study(table[:1100], "price", validation=table[1100:], n_estimators=15, **options)
    return study, table[1100:]


@pytest.mark.parametrize("log_target", [False, True])
def test_bins_of_actual_against_predicted_add_up_to_the_rows(log_target):
    study, rows = held_out(SALES, log_target=log_target)
    score, actual, predicted = study.score(), rows["price"].to_numpy(), study.predict(rows)
    bins, scale = score.fit.table, np.log1p if log_target else np.asarray
    groups = np.split(np.argsort(predicted), bins["rows"].cum_sum()[:-1])
    for name, values in ("actual", actual), ("predicted", predicted):
        means = [scale(values[group]).mean() for group in groups]
        assert scale(bins[name].to_numpy()) == pytest.approx(means)
    assert f"within {rounded(metrics.median_absolute_error(actual, predicted))} " in str(score.fit)
    assert score.fit.plot().get_xscale() == ("function" if log_target else "linear")
    assert score.discrimination is None


@pytest.mark.parametrize("n_values", [1, 2, 7, 10_000])
@pytest.mark.parametrize("n_rows", [1, 29, 100, 2_000])
def test_bins_are_never_small_and_never_part_equal_predictions(n_rows, n_values):
    values = np.random.default_rng(0).integers(n_values, size=n_rows).astype(float)
    bins = equal_bins(values)
    assert sorted(np.concatenate(bins)) == list(range(n_rows))
    assert min(map(len, bins)) >= min(n_rows, FEWEST_IN_BIN)
    assert sum(len(set(values[rows])) for rows in bins) == len(set(values))


@pytest.mark.parametrize(
    ("cuts", "followed", "is_rare"),
    [
        ([0.5], "b", False),
        ([0.05], "a", True),
        ([0.3, 0.6], "abc", False),
        ([0.5, 0.97], "abc", True),
    ],
)
def test_curves_equal_scikit_learns(cuts, followed, is_rare):
    noisy = SALES["price"].to_numpy() + np.random.default_rng(0).normal(0, 15, len(SALES))
    classes = np.array(list("abc"))[np.digitize(noisy, np.quantile(noisy, cuts))]
    study, rows = held_out(SALES.with_columns(price=classes))
    found, chances = study.score().discrimination, np.asarray(study.predict_proba(rows))
    assert (found.is_rare, "".join(found.areas["class"].sort())) == (is_rare, followed)
    for name, share, auc, average_precision in found.areas.iter_rows():
        actual, given = (rows["price"] == name).to_numpy(), chances[:, "abc".index(name)]
        assert share == pytest.approx(actual.mean())
        assert auc == pytest.approx(metrics.roc_auc_score(actual, given))
        assert average_precision == pytest.approx(metrics.average_precision_score(actual, given))
        points = found.table.filter(pl.col("class") == name)
        for _, chance, recall, alarms, precision in points.gather_every(9).iter_rows():
            assert recall == pytest.approx(metrics.recall_score(actual, given >= chance))
            assert precision == pytest.approx(metrics.precision_score(actual, given >= chance))
            assert alarms == pytest.approx((given >= chance)[~actual].mean())
    assert percent(found.areas["share" if is_rare else "auc"][0]) in found.headline
    assert ("flags" in found.plot().get_ylabel()) == is_rare
    assert study.score().fit is None
