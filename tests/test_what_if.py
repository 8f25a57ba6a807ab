import json
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from businesses import EFFECTS, planted
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import glasswood as gw

REGIONS = pl.DataFrame({"region": ["North", "South", "West"], "rent": [3.0, 1.0, 2.0]})


def shops(n_days=420, seed=0):
    """Promotions run every other week, and never at weekends."""
    random, n = np.random.default_rng(seed), 6 * n_days
    days = np.arange(n) // 6
    frame = pl.DataFrame(
        {
            "day": [date(2024, 1, 1) + timedelta(int(it)) for it in days],
            "region": np.tile(REGIONS["region"], n // 3),
            "promo": (days % 7 < 5) & (days // 7 % 2 == 0),
            "price": random.uniform(5, 15, n),
            "rival": random.uniform(5, 15, n),
            "staff": random.integers(1, 6, n),
        }
    )
    mean = 100 + 20 * pl.col("promo") - 3 * pl.col("price") + 2 * pl.col("rival")
    return frame.with_columns(
        sales=mean + 15 * (pl.col("region") == "North") + random.normal(0, 3, n)
    )


@pytest.fixture(scope="module")
def table():
    return shops()


@pytest.fixture(scope="module")
def study(table):
    return gw.Study(table, "sales", n_estimators=30)


def by_hand(model, frame, **changes):
    return model.predict(frame.with_columns(**changes)) - model.predict(frame)


@pytest.mark.parametrize(
    ("changes", "same"),
    [
        ({"promo": "true"}, {"promo": True}),
        ({"region": " north"}, {"region": pl.lit("North")}),
        ({"day": "2024-07-01"}, {"day": date(2024, 7, 1)}),
        ({"day": gw.Shift("-2w")}, {"day": pl.col("day") - timedelta(14)}),
        ({"day": gw.Shift(timedelta(3))}, {"day": pl.col("day") + timedelta(3)}),
        ({"day": gw.Shift("1mo")}, {"day": pl.col("day").dt.offset_by("1mo")}),
        ({"price": None}, {"price": pl.lit(None, pl.Float64)}),
        (
            {"price": gw.Scale(1.1), "staff": gw.Shift(-0.5), "promo": False},
            {"price": pl.col("price") * 1.1, "staff": pl.col("staff") - 0.5, "promo": False},
        ),
    ],
)
def test_the_change_is_that_of_predicting_an_altered_table(study, table, changes, same):
    answer, expected = study.what_if(changes), by_hand(study, table, **same)
    assert answer.effect == pytest.approx(expected.mean())
    assert answer.total == pytest.approx(expected.sum())
    assert answer.rows["change"].to_numpy() == pytest.approx(expected)
    assert answer.rows["row"].to_list() == list(range(len(table)))
    assert json.loads(answer.to_json())["table"][0]["change"] == pytest.approx(answer.effect)


def test_segments_and_conditions_may_use_columns_that_the_model_does_not(study, table):
    rows = table.head(600).with_columns(manager=pl.Series(["Al", "Bo"] * 300))
    expected = rows.with_columns(change=by_hand(study, rows, promo=True)).filter(
        pl.col("price") > 9
    )
    answer = study.what_if({"promo": True}, rows, where="price > 9", by="manager")
    assert answer.effect == pytest.approx(expected["change"].mean())
    lines = {it["segment"]: it for it in answer.table.iter_rows(named=True)}
    for (manager,), own in expected.group_by("manager"):
        assert lines[f"manager: {manager}"]["total"] == pytest.approx(own["change"].sum())
    assert (rows["price"].gather(answer.rows["row"]) > 9).all()
    assert "where price > 9" in answer.headline


def test_one_row_as_a_dict_and_a_change_that_changes_nothing(study, table):
    answer = study.what_if({"promo": True}, table.row(0, named=True))
    assert (answer.effect, answer.interval) == (0, (0, 0))
    assert answer.headline.startswith("Nothing changes")


def test_promotions_at_weekends_are_flagged_and_named(study, table):
    answer = study.what_if({"promo": True})
    assert (answer.rows["observed"] == (table["day"].dt.weekday() < 6)).all()
    assert "day is on a Saturday or Sunday" in answer.notes[0]
    assert "not an experiment" in answer.notes[-1]
    everything, observed, unobserved = answer.table["total"]
    assert observed + unobserved == pytest.approx(everything)
    assert answer.table["low"][2] is None


@pytest.mark.parametrize("change", [{"price": 7}, {"staff": 5}, {"price": 14, "region": "West"}])
def test_a_randomised_lever_flags_almost_nothing(study, change):
    assert study.what_if(change).rows["observed"].mean() > 0.99


@pytest.mark.parametrize("change", [{"price": 16}, {"staff": 2.5}, {"price": gw.Scale(4)}])
def test_values_that_never_occurred_flag_every_row(study, change):
    answer = study.what_if(change)
    assert not answer.rows["observed"].any()
    assert answer.interval is None
    assert "guess" in answer.headline


def test_levers_that_only_ever_went_together_are_flagged_apart(table):
    tied = table.with_columns(poster=pl.col("staff") > 2, radio=pl.col("staff") > 2).drop("staff")
    study = gw.Study(tied, "sales", n_estimators=5)
    assert study.what_if({"poster": True, "radio": True}).rows["observed"].all()
    assert not study.what_if({"poster": True, "radio": False}).rows["observed"].any()


def test_derived_and_joined_columns_follow(table):
    derive = {"gap": "price - rival", "burden": "gap * rent"}
    options = {"derive": derive, "drop": ["rival", "gap"], "one_hot": 5, "n_estimators": 10}
    study = gw.Study(table, "sales", join=REGIONS, **options)
    for changes, same in [
        ({"price": 6}, {"price": 6.0}),
        ({"region": "South"}, {"region": pl.lit("South")}),
    ]:
        answer = study.what_if(changes)
        assert answer.rows["change"].to_numpy() == pytest.approx(by_hand(study, table, **same))
        assert any("'burden' changed along" in note for note in answer.notes)


def test_history_follows_its_keys(table):
    study = gw.Study(table, "sales", time="day", history="region", trial=False, n_estimators=10)
    answer = study.what_if({"region": "North"})
    expected = by_hand(study, table, region=pl.lit("North"))
    assert answer.rows["change"].to_numpy() == pytest.approx(expected)
    assert answer.interval[0] < 10 < answer.interval[1]


def test_a_trend_under_the_forest_is_part_of_the_answer(table):
    frame = table.with_columns(pl.col("sales") * 1.005 ** (pl.int_range(pl.len()) / 6))
    study = gw.Study(frame, "sales", time="day", log_target=True, trend=True, n_estimators=10)
    rows = study.what_if({"promo": True}).rows
    assert rows["before"].sum() == pytest.approx(frame["sales"].sum(), rel=0.02)
    assert rows["change"].sum() == pytest.approx(by_hand(study, frame, promo=True).sum(), rel=0.02)
    plan = study.optimize({"price": np.arange(6, 15)}, "sales * price")
    assert plan.policy == {"price": 14}


def test_totals_from_logarithms_hold_with_zeros_and_uneven_noise():
    random, n = np.random.default_rng(0), 12_000
    size, (is_open, is_wild, on) = (
        random.normal(size=n),
        random.random((3, n)) < [[0.8], [0.5], [0.5]],
    )
    mean, noise = is_open * 200 * np.exp(0.3 * size + 0.4 * on), np.where(is_wild, 0.9, 0.1)
    frame = pl.DataFrame({"size": size, "open": is_open, "wild": is_wild, "on": on})
    frame = frame.with_columns(y=mean * np.exp(noise * random.normal(size=n) - noise**2 / 2))
    study = gw.Study(frame, "y", log_target=True, n_estimators=40)
    answer = study.what_if({"on": True})
    before = answer.rows["before"].to_numpy()
    assert study.predict(frame).sum() < 0.87 * mean.sum()
    for rows in is_wild, ~is_wild:
        assert before[rows].sum() == pytest.approx(mean[rows].sum(), rel=0.04)
    assert before[~is_open].mean() < 0.005 * mean.mean()
    assert answer.total == pytest.approx(mean[~on].sum() * np.expm1(0.4), rel=0.12)


def test_the_range_holds_planted_truths_and_noise_is_not_called_an_effect():
    held = []
    for seed, effect in enumerate(2 * list(EFFECTS.values())):
        frame, options, change, truth = effect(1_500, seed)
        answer = gw.Study(frame, "y", n_estimators=30, **options).what_if(change)
        low, high = answer.interval
        held.append(low <= truth <= high)
        assert low <= answer.effect <= high
        assert truth < 0.2 or low > 0
    assert sum(held) >= 12
    useless = gw.Study(planted(1_500, 0, lift=0)[0], "y", n_estimators=30).what_if({"on": True})
    assert "could be chance" in useless.headline


def test_classes_are_measured_by_the_chance_of_the_second_or_a_named_one(table):
    grade = np.array(["c", "b", "a"])[np.digitize(table["sales"], [90, 105])]
    frame = table.with_columns(grade=grade).drop("sales")
    study = gw.Study(frame, "grade", n_estimators=10)
    change = study.predict_proba(frame.with_columns(promo=True)) - study.predict_proba(frame)
    assert study.what_if({"promo": True}).effect == pytest.approx(change[:, 1].mean())
    answer = study.what_if({"promo": True}, label="a")
    assert answer.effect == pytest.approx(change[:, 0].mean())
    assert "the chance that grade is a to rise" in answer.headline


@pytest.mark.parametrize("has_training", [False, True])
def test_other_models_are_asked_about_every_validation_row(table, has_training):
    X, y = table.drop("sales", "day").to_pandas(), table["sales"].to_numpy()
    encoder = make_column_transformer((OneHotEncoder(), ["region"]), remainder="passthrough")
    linear = make_pipeline(encoder, LinearRegression())
    numbers = X.drop(columns="region")
    for model, rows in (linear, X), (RandomForestRegressor(5, random_state=0), numbers):
        train, valid = (rows[:1500], y[:1500]), rows[1500:]
        study = gw.Study.from_model(
            model.fit(*train), valid, y[1500:], train=train if has_training else None
        )
        answer = study.what_if({"promo": 1, "staff": gw.Scale(1.1)})
        altered = valid.assign(promo=True, staff=1.1 * valid["staff"])
        assert answer.effect == pytest.approx(
            (model.predict(altered) - model.predict(valid)).mean()
        )
        assert answer.table["rows"][0] == len(valid)
        low, high = study.what_if({"promo": True}).interval
        assert low - 0.2 < 20 * (~valid["promo"]).mean() < high + 0.2
        plan = study.optimize({"price": [6, 10, 14]}, "prediction * price")
        assert plan.policy == {"price": 14}


def test_a_tiny_table_with_a_column_of_zeros_and_ones():
    frame = pl.DataFrame({"on": [0, 1] * 6, "x": range(12), "y": np.arange(12.0) ** 2})
    study = gw.Study(frame, "y", log_target=True)
    assert study.what_if({"on": "true"}).effect == study.what_if({"on": 1}).effect
    assert "no range" in str(study.what_if({"on": True}))
    assert study.optimize({"on": [0, 1]}).headline


def test_the_chart_has_a_bar_for_each_segment(study):
    answer = study.what_if({"promo": True}, by="region")
    labels = [it.get_text() for it in answer.plot().get_yticklabels()]
    assert labels == answer.table["segment"].to_list()
    assert "<svg" in answer.to_html()


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({}, {}, "Say what is to change"),
        ({"prmo": True}, {}, "Did you mean 'promo'"),
        ({"sales": 1}, {}, "is the target"),
        ({"region": "Nort"}, {}, r"no level 'Nort'\. Did you mean 'North'"),
        ({"price": "cheap"}, {}, "holds numbers"),
        ({"price": [1, 2]}, {}, "one value"),
        ({"region": gw.Shift(1)}, {}, "cannot be shifted"),
        ({"day": gw.Scale(2)}, {}, "cannot be scaled"),
        ({"day": gw.Shift("3h")}, {}, "whole days"),
        ({"price": gw.Scale(float("nan"))}, {}, "must be a number"),
        ({"price": 6}, {"where": "price > 99"}, "Widen where"),
        ({"price": 6}, {"by": "regoin"}, "Did you mean 'region'"),
        ({"price": 6}, {"label": "a"}, "Leave out label"),
    ],
)
def test_bad_input_is_named(study, changes, options, message):
    with pytest.raises(gw.InputError, match=message):
        study.what_if(changes, **options)
