"""Baselines, history features and recency weights, against plain versions and planted truths."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from tables import sales, scores, shops

import glasswood as gw

SHOPS, DRIFTING = shops(), shops(n_days=300, n_shops=40, drift=3)
DAY, CUTOFF = pl.col("day"), date(2024, 7, 15)


def study_of(table=SHOPS, **options):
    return gw.Study(table, "sales", **{"time": "day", "n_estimators": 10, **options})


def test_the_baselines_are_plain_means_of_the_training_rows():
    study = study_of(cutoff=CUTOFF, baseline=["shop", "promotion"], baseline_period="4w")
    training, later = SHOPS.filter(DAY < CUTOFF), SHOPS.filter(DAY >= CUTOFF)
    recent = training.filter(CUTOFF - timedelta(28) <= DAY)
    means = recent.group_by("shop", "promotion").agg(mean=pl.mean("sales"))
    expected = later.join(means, ["shop", "promotion"], maintain_order="left")["mean"]
    np.testing.assert_allclose(study.predict(later, using="group mean"), expected)
    np.testing.assert_allclose(study.predict(later, using="mean"), training["sales"].mean())
    error = ((expected - later["sales"]) ** 2).mean() ** 0.5
    assert scores(study, "group baseline")["rmse"] == pytest.approx(error)
    last_days = SHOPS.filter(date(2024, 7, 1) <= DAY, shop=0, promotion=True)
    refitted = study.refit("group mean").predict(last_days[0])
    assert refitted == pytest.approx(last_days["sales"].mean())


def test_a_new_group_falls_back_on_fewer_keys():
    study = study_of(cutoff=CUTOFF, baseline=["promotion", "shop"], baseline_period="1y")
    expected = SHOPS.filter(DAY < CUTOFF, "promotion")["sales"].mean()
    new = SHOPS[0].with_columns(shop=99, promotion=True)
    assert study.predict(new, using="group mean") == pytest.approx(expected)


def test_a_date_groups_by_its_weekday_or_by_a_named_rhythm():
    for key, part in ("day", DAY.dt.weekday()), ("day (month)", DAY.dt.month()):
        study = study_of(cutoff=CUTOFF, baseline=key, baseline_period="1y")
        training = SHOPS.filter(DAY < CUTOFF)
        expected = training.select(pl.mean("sales").over(part)).to_series()
        np.testing.assert_allclose(study.predict(training, using="group mean"), expected)


@pytest.mark.parametrize("time", ["day", None])
@pytest.mark.parametrize("seed", range(3))
def test_the_planted_keys_are_found_and_no_others(time, seed):
    study = study_of(shops(seed=seed), time=time)
    keys = study._case.fitted.baselines["group mean"].keys
    assert {key.label for key in keys} == {"shop", "promotion"}


def test_a_short_period_is_found_where_levels_drift():
    assert "over the last 2 weeks" in study_of(DRIFTING, horizon="1w").score().notes[-1]


def test_classes_get_the_commonest_class_of_their_group():
    table = sales().with_columns(price=pl.col("region").replace({"West": "North"}))
    study = gw.Study(table, "price", n_estimators=2)
    np.testing.assert_array_equal(study.predict(table, using="group mean"), table["price"])


def test_a_baseline_that_wins_is_named():
    result = study_of(max_depth=1).score()
    assert result.headline.endswith("a baseline wins.")
    assert "using='group mean'" in result.notes[0]
    assert "a baseline wins in 3" in study_of(max_depth=1).backtest().headline
    assert "wins" not in gw.Study(sales(), "price").score().headline


@pytest.mark.parametrize("seed", range(3))
def test_history_is_what_was_known_a_horizon_earlier(seed):
    table = SHOPS.sample(fraction=0.5, shuffle=True, seed=seed)
    case = study_of(table, horizon="10d", history="shop", trial=False)._case
    for part in case.training, case.validation:
        for day, shop, *_, last, recent, so_far in part.frame[:40].iter_rows():
            known = table.filter(day - timedelta(10) >= DAY, shop=shop).sort("day")["sales"]
            expected = known.last(), known.tail(8).mean(), known.mean()
            assert (last, recent, so_far) == pytest.approx(expected)


def test_history_and_its_trial_never_see_the_validation_rows():
    options = {"cutoff": CUTOFF, "history": True, "recency": True}
    spoiled = SHOPS.with_columns(sales=pl.when(DAY >= CUTOFF).then(0).otherwise("sales"))
    assert study_of(spoiled, **options).trials().to_json() == study_of(**options).trials().to_json()
    first, second = (study_of(it, **options, trial=False, drop="day") for it in (SHOPS, spoiled))
    np.testing.assert_array_equal(first.predict(SHOPS), second.predict(SHOPS))
    assert first.predict(SHOPS[-1]) == first.predict(SHOPS)[-1]


@pytest.mark.parametrize("extra", [{"history": "shop"}, {"recency": "2w"}])
def test_an_extra_that_helps_is_used(extra):
    plain, helped = (study_of(DRIFTING, horizon="1w", drop="day", **it) for it in ({}, extra))
    assert helped.trials().table["used"].to_list() == [False, True]
    assert scores(helped)["rmse"] < 0.8 * scores(plain)["rmse"]


def test_an_extra_that_harms_is_left_out():
    plain, tried = study_of(horizon="2w"), study_of(horizon="2w", recency="1d")
    assert "raised the error" in tried.notes[-1]
    np.testing.assert_array_equal(tried.predict(SHOPS), plain.predict(SHOPS))


def test_recency_weights_halve_with_each_half_life():
    table = pl.DataFrame({"day": [0, 1, 2] * 5, "x": 0, "sales": [10.0, 40.0, 0.0] * 5})
    study = study_of(table, horizon=1, recency=1, trial=False, drop="day", bootstrap=False)
    assert study.predict(table[0]) == pytest.approx(30)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baseline": "shops"}, "Did you mean 'shop'"),
        ({"baseline": "day (year)"}, "cannot be grouped by"),
        ({"baseline_period": "2w", "time": None}, "needs a time column"),
        ({"history": True, "time": None}, "needs a time column"),
        ({"recency": "often"}, "a length of time"),
        ({"history": True, "horizon": "5mo"}, "too few to back-test"),
    ],
)
def test_options_that_cannot_be_met_are_refused(options, message):
    with pytest.raises(gw.InputError, match=message):
        study_of(**options)
