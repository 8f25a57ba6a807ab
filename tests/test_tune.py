"""Choosing the forest's settings."""

import json

import numpy as np
import polars as pl
import pytest
from tables import make_problem, scores, shops

import glasswood as gw
from glasswood.analysis.tuning import race
from glasswood.analysis.tuning.benches import Bench
from glasswood.analysis.tuning.misses import Misses
from glasswood.analysis.tuning.space import Settings
from glasswood.forest.loss import squared_errors


def noisy(n_rows, criterion="squared_error", noise=2.0):
    features, y = make_problem(criterion, n_rows, 4)
    if criterion == "squared_error":
        y = y + np.random.default_rng(1).normal(0, noise, n_rows)
    return pl.DataFrame(features).with_columns(y=pl.Series(y))


@pytest.mark.parametrize("criterion", ["squared_error", "gini"])
@pytest.mark.parametrize("n_trees", [1, 4, 60])
def test_a_few_trees_foretell_the_error_of_any_number(criterion, n_trees):
    task = "classification" if criterion == "gini" else None
    frame = noisy(4000, criterion)
    case = gw.Study(
        frame, "y", task=task, validation=0.8, min_samples_leaf=1, n_estimators=60
    )._case
    misses = Bench.held_out(case.fitted, case.validation.rows).misses(
        Settings(1, "auto", None, None), n_trees=12, batch=1
    )
    each = case.forest.predict_each_tree(case.validation.features, 1)
    forests = np.split(each, 60 // n_trees, axis=1)
    real = np.mean([squared_errors(case.validation.targets, it.mean(axis=1)) for it in forests])
    expected = real if task else real**0.5
    assert misses.loss(n_trees, misses.is_known).value == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize("share_voting", [1, 0.37])
def test_the_luck_of_the_trees_is_the_spread_between_seeds(share_voting):
    """Each tree errs on all rows alike, which the scatter between rows cannot show."""
    random, found = np.random.default_rng(0), []
    for _ in range(150):
        votes = random.random((300, 40)) < share_voting
        each = 1 + random.normal(0, 0.3, 40) + random.normal(0, 0.3, votes.shape)
        first, second = (
            Misses.of((each * votes)[:, trees, None], votes[:, trees])
            for trees in (slice(16), slice(16, None))
        )
        misses = first.plus(second)
        loss = misses.loss(100, misses.is_known).value
        found.append((loss, misses.luck(40, loss)))
    losses, lucks = np.transpose(found)
    assert lucks.mean() == pytest.approx(losses.std(), rel=0.15)


def test_noise_calls_for_larger_leaves_and_the_gain_holds_on_other_rows():
    frame, settings = noisy(2000), {"n_estimators": 30, "validation": 0.5}
    study = gw.Study(frame, "y", min_samples_leaf=1, **settings)
    result = study.tune(candidates=8)
    assert result.method == "out-of-bag"
    assert result.is_gain_real
    assert result.table.select(list(result.best)).n_unique() == 8
    assert result.table["trees"][0] > result.table["trees"][-1]
    tuned = scores(gw.Study(frame, "y", **settings, **result.best))["rmse"]
    assert tuned < 0.98 * scores(study)["rmse"]
    assert result.table["rmse"][0] == pytest.approx(tuned, rel=0.06)
    assert result.trees.table["rmse"].is_sorted(descending=True)
    assert not gw.Study(frame, "y", **settings, **result.best).tune(candidates=8).is_gain_real
    for answer in result, result.trees:
        assert "<svg" in answer.to_html()
        assert json.loads(answer.to_json())["headline"][:50] in repr(answer)


@pytest.mark.parametrize("by", ["out-of-bag", "cross-validation"])
def test_a_run_repeats_whatever_the_validation_rows_hold(by):
    frame = noisy(300)
    first, second = (
        gw.Study(frame[:200], "y", validation=held_out, n_estimators=5).tune(candidates=3, by=by)
        for held_out in (frame[200:], frame[200:].with_columns(-pl.col("y")))
    )
    assert first.table.equals(second.table)


@pytest.mark.parametrize(
    ("options", "method"),
    [
        ({"time": "day"}, "back-test"),
        ({"group": "shop"}, "cross-validation"),
        ({"bootstrap": False}, "cross-validation"),
        ({"bootstrap": False, "max_samples": 200, "max_features": 1}, "out-of-bag"),
    ],
)
def test_the_default_method_is_an_honest_one(options, method):
    study = gw.Study(shops(30), "sales", n_estimators=5, **options)
    assert study.tune(candidates=2).method == method
    if options.keys() & {"time", "group"}:
        is_flattered = "flatters" in study.tune(candidates=2, by="out-of-bag").notes[0]
        assert is_flattered == ("time" in options)  # bags are drawn by group


@pytest.mark.parametrize(
    ("n_rows", "seconds", "is_thinned"), [(2000, 0.6, False), (2000, 2, False), (40_000, 3, True)]
)
def test_the_time_is_kept(monkeypatch, n_rows, seconds, is_thinned):
    """On a clock that only the growing of trees moves, and small leaves faster."""
    now, real = [0.0], Bench.misses

    def timed(bench, settings, n_trees, batch):
        rows = bench.fitted.training.rows.size
        now[0] += 1e-6 * rows * n_trees * (1 + 1 / settings.min_samples_leaf)
        return real(bench, settings, n_trees, batch)

    monkeypatch.setattr(race, "monotonic", lambda: now[0])
    monkeypatch.setattr(Bench, "misses", timed)
    result = gw.Study(noisy(n_rows), "y", n_estimators=2, min_samples_leaf=3).tune(seconds)
    assert seconds / 2 < now[0] <= seconds
    assert len(result.table) > 2
    assert result.notes[0].startswith("To keep to the time") == is_thinned


def test_with_no_time_the_present_settings_stand():
    result = gw.Study(noisy(100), "y", n_estimators=2, max_depth=4).tune(1e-9)
    assert "Allow more seconds" in result.headline
    assert result.best["max_depth"] == 4
    assert not result.is_gain_real


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seconds": 0}, "seconds must be"),
        ({"seconds": "1m"}, "seconds must be"),
        ({"candidates": 1}, "at least 2"),
        ({"by": "oob"}, "by must be"),
        ({"by": "back-test"}, "needs a time column"),
        ({"by": "out-of-bag", "windows": 3}, "no windows"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(gw.InputError, match=message):
        gw.Study(noisy(50), "y", n_estimators=2).tune(**options)
