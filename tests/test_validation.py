"""The choice of the rows that judge a model."""

from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from sklearn import metrics
from tables import sales, scores, shops

import glasswood as gw
from glasswood.data.rows import Rows
from glasswood.data.splitting.chance import deal_folds, hold_out
from glasswood.data.splitting.inner import inner_split

SHOPS = shops()  # from Monday 1 January to Sunday 28 July 2024
DAY = pl.col("day")


def study_of(table=SHOPS, **options):
    return gw.Study(table, "sales", **{"time": "day", "n_estimators": 3, **options})


def sides(study):
    return [rows.frame for rows in study._design.holdout[:2]]


def period(study, name="validation"):
    return study.splits().table.row(by_predicate=pl.col("set") == name)[1:3]


@pytest.mark.parametrize("seed", range(5))
def test_the_latest_rows_are_held_out_with_no_day_on_both_sides(seed):
    hours = np.random.default_rng(seed).integers(24 * 40, size=500)
    times = np.datetime64("2024-01-01", "ms") + hours * np.timedelta64(1, "h")
    training, validation = sides(study_of(pl.DataFrame({"day": times, "sales": hours})))
    assert training["day"].max().date() < validation["day"].min().date()
    assert len(training) + len(validation) == 500
    assert len(validation) == pytest.approx(100, abs=15)


@pytest.mark.parametrize(
    ("options", "first"),
    [
        ({"horizon": 16}, date(2024, 7, 13)),
        ({"horizon": "16"}, date(2024, 7, 13)),
        ({"horizon": "2w"}, date(2024, 7, 15)),
        ({"horizon": "2 Weeks"}, date(2024, 7, 15)),
        ({"horizon": timedelta(3)}, date(2024, 7, 26)),
        ({"horizon": "2mo"}, date(2024, 5, 29)),
        ({"cutoff": "2024-06-20"}, date(2024, 6, 20)),
        ({"cutoff": date(2024, 6, 20)}, date(2024, 6, 20)),
        ({"validation": 0.1}, date(2024, 7, 8)),
        ({"future": pl.DataFrame({"day": ["29 Jul 2024", "7 Aug 2024"]})}, date(2024, 7, 19)),
    ],
)
def test_the_period_can_be_set(options, first):
    assert period(study_of(**options)) == (first, date(2024, 7, 28))


def test_months_follow_the_calendar_and_numbers_keep_their_units():
    ends = pl.date_range(date(2020, 1, 1), date(2024, 4, 1), "1mo", eager=True).dt.month_end()
    table = pl.DataFrame({"day": ends, "sales": range(len(ends))})
    found = study_of(table, horizon="1 month").backtest(5).table
    assert found["from"].to_list() == found["to"].to_list() == ends[-5:].to_list()
    years = pl.DataFrame({"day": range(1980, 2020), "sales": range(40)})
    assert period(study_of(years, horizon=5)) == (2015, 2019)


def test_a_cutoff_within_a_day_is_on_the_columns_own_clock():
    hours = pl.datetime_range(
        datetime(2024, 3, 1), datetime(2024, 3, 20), "1h", time_zone="America/New_York", eager=True
    )
    table = pl.DataFrame({"day": hours, "sales": range(len(hours))})
    first, _ = period(study_of(table, cutoff="2024-03-15 14:00"))
    assert first.isoformat() == "2024-03-15T14:00:00-04:00"
    assert scores(study_of(table, horizon="6h"))["rows"] == 6


@pytest.mark.parametrize("time", [None, "day"])
@pytest.mark.parametrize("seed", range(3))
def test_no_group_is_on_both_sides(time, seed):
    table = SHOPS.with_columns(shop=pl.format("Shop {}", "shop"))
    shouted = pl.when(pl.col("promotion")).then(pl.col("shop").str.to_uppercase())
    table = table.with_columns(shop=shouted.otherwise("shop"))
    study = study_of(table, time=time, group="shop", seed=seed)
    splits = list(study._design.repeats(study._design.open_rows, 3))
    assert len(splits) == 3
    for training, validation, _ in study._design.holdout, *splits:
        seen, held = (set(rows.frame["shop"].str.to_lowercase()) for rows in (training, validation))
        assert seen.isdisjoint(held)
        assert len(seen | held) == 12
        assert not time or training.frame["day"].max() < validation.frame["day"].min()
    assert "shop" not in study.importance().table["column"]


def test_groups_that_are_new_in_the_period_waste_no_rows():
    table = SHOPS.with_columns(shop=pl.col("shop") + 100 * DAY.dt.week().cast(int))
    assert sum(map(len, sides(study_of(table, group="shop", horizon="4w")))) == len(table)
    assert "neither side" in study_of(group="shop").splits().notes[0]


def test_holding_out_groups_shows_what_memorising_them_hides():
    table = SHOPS.with_columns(area=pl.col("shop") * 7 % 12).drop("day")
    at_random, by_shop = (
        study_of(table, time=None, group=it, n_estimators=20) for it in (None, "shop")
    )
    assert scores(by_shop)["rmse"] > 3 * scores(at_random)["rmse"]
    assert scores(by_shop, "out-of-bag")["rmse"] > 3 * scores(at_random)["rmse"]


def test_a_backtest_equals_studies_of_the_earlier_rows():
    found = study_of(horizon="3w").backtest(3).table
    assert found["to"].to_list() == [date(2024, 6, 16), date(2024, 7, 7), date(2024, 7, 28)]
    for window in found.iter_rows(named=True):
        earlier = study_of(SHOPS.filter(window["to"] >= DAY), cutoff=window["from"])
        assert window["rmse"] == scores(earlier)["rmse"]
        assert window["baseline"] == scores(earlier, "baseline")["rmse"]


@pytest.mark.parametrize(
    ("align", "starts"),
    [("weekday", [(6, 19), (7, 3), (7, 17)]), ("day of month", [(5, 14), (6, 14), (7, 14)])],
)
def test_windows_can_start_as_the_coming_period_does(align, starts):
    future = pl.DataFrame({"day": [date(2024, 8, 14), date(2024, 8, 23)]})  # from a Wednesday
    found = study_of(future=future).backtest(3, align=align).table
    assert found["from"].to_list() == [date(2024, *start) for start in starts]
    assert found["rows"].to_list() == [120] * 3


def test_a_backtest_says_when_it_runs_out_of_room():
    assert "only 3 of the 9 windows" in study_of(horizon="8w").backtest(9).notes[0]


@pytest.mark.parametrize(("time", "test"), [("day", True), ("day", 0.1), (None, 0.1)])
def test_sealed_rows_reach_nothing_until_they_are_asked_for(time, test):
    table = SHOPS.with_row_index()
    study = study_of(table, time=time, test=test, drop="index", derive={"even": "index % 2"})
    sealed = study._design.test.validation.frame["index"]
    is_sealed = pl.col("index").is_in(sealed.implode())
    spoiled = table.with_columns(sales=pl.when(is_sealed).then(1e6).otherwise("sales"))
    other = study_of(spoiled, time=time, test=test, drop="index", derive={"even": "index % 2"})
    for ask in gw.Study.score, gw.Study.backtest, gw.Study.splits, gw.Study.importance:
        assert ask(other).to_html() == ask(study).to_html()
    assert study.unseal().table.row(0)[:2] == ("test", len(sealed))
    assert study.unseal().table["rmse"][0] < 40 < other.unseal().table["rmse"][0]


def test_ones_own_tables_are_read_like_the_first(tmp_path):
    first, second, third = SHOPS[:1800], SHOPS[1800:2160], SHOPS[2160:]
    second.with_columns(DAY.dt.strftime("%d/%m/%Y")).write_csv(tmp_path / "validation.csv")
    study = study_of(first, validation=tmp_path / "validation.csv", test=third.to_pandas())
    for found, rows in (scores(study), second), (study.unseal().table.row(0, named=True), third):
        expected = metrics.root_mean_squared_error(rows["sales"], study.predict(rows))
        assert (found["rows"], found["rmse"]) == (len(rows), pytest.approx(expected))
    assert study.backtest(2).table["rows"].to_list() == [len(second)] * 2


def test_ones_own_table_is_checked_for_overlap_and_may_bring_a_new_class():
    notes = " ".join(study_of(group="shop", validation=SHOPS[-24:]).score().notes)
    assert "24 rows no later than" in notes
    assert "24 rows from shop values" in notes
    other = sales(50).with_columns(region=pl.lit("East"))
    assert scores(gw.Study(sales(), "region", validation=other, n_estimators=2))["accuracy"] == 0


def test_a_small_table_is_judged_on_every_row():
    result = gw.Study(sales(120), "price", n_estimators=10).score()
    assert dict(result.table["set", "rows"].iter_rows())["cross-validation"] == 120
    assert result.headline.startswith("In 5-fold cross-validation")
    assert "cross-validation" not in gw.Study(sales(), "price", n_estimators=2).score().table["set"]


def test_a_random_split_of_dated_rows_is_pointed_out():
    def is_told(study):
        return any("--time day" in note for note in study.score().notes)

    assert is_told(study_of(time=None))
    assert not is_told(study_of())
    assert not is_told(study_of(SHOPS.drop("day"), time=None))


@pytest.mark.parametrize("seed", range(10))
def test_a_random_holdout_takes_a_fifth_of_each_class_and_leaves_it_a_row(seed):
    random = np.random.default_rng(seed)
    sizes = np.append(random.integers(1, 6, size=8), random.integers(50, 300, size=3))
    classes = random.permutation(np.repeat(np.arange(11), sizes))
    held = np.bincount(classes[hold_out(classes, 0.2, random)], minlength=11)
    assert (held < sizes).all()
    np.testing.assert_allclose(held, sizes / 5, atol=1)
    in_first = np.bincount(classes[deal_folds(classes, 3, random) == 0], minlength=11)
    np.testing.assert_allclose(in_first, sizes / 3, atol=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"horizon": "6m"}, "a length of time"),
        ({"horizon": -1}, "a length of time"),
        ({"horizon": "2y"}, "nothing earlier to learn from"),
        ({"horizon": "2w", "time": "shop"}, "must be a plain number"),
        ({"horizon": "2w", "time": None}, "needs a time column"),
        ({"horizon": "2w", "cutoff": "2024-06-01"}, "Give only one"),
        ({"cutoff": "2031-01-01"}, "by 2024-07-28"),
        ({"cutoff": "soon"}, "must be a date"),
        ({"validation": 20}, "a share below 1"),
        ({"validation": SHOPS.drop("shop")}, "validation table: .* lacks 'shop'"),
        ({"test": SHOPS.with_columns(sales=None)}, "test table: No row has a sales"),
        ({"future": SHOPS.drop("day")}, "future table: .* no values of 'day'"),
        ({"group": "day"}, "is the time"),
        ({"group": "sales"}, "is the target"),
        ({"group": "one", "time": None}, "the same 'one'"),
    ],
)
def test_a_split_that_cannot_be_made_is_refused_with_its_cause(options, message):
    with pytest.raises(gw.InputError, match=message):
        study_of(SHOPS.with_columns(one=1) if "group" in options else SHOPS, **options)


def test_a_sealed_test_takes_the_share_of_the_validation():
    sizes = study_of(time=None, validation=0.4, test=True).splits().table["rows"]
    assert sizes[-1] == pytest.approx(0.4 * len(SHOPS), abs=1)


def test_a_sealed_test_takes_the_later_half_of_what_a_cutoff_holds_out():
    study = study_of(cutoff="2024-07-15", test=True)
    assert period(study) == (date(2024, 7, 15), date(2024, 7, 21))
    assert period(study, "sealed test") == (date(2024, 7, 22), date(2024, 7, 28))


@pytest.mark.parametrize("horizon", ["0.5mo", np.timedelta64(15, "D")])
def test_other_ways_to_give_fifteen_days(horizon):
    assert period(study_of(horizon=horizon))[0] == date(2024, 7, 14)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cutoff": "2024-07-15", "test": 0.3}, "Later rows are sealed"),
        ({"cutoff": "03/04/2024"}, "cutoff must be a date, such as"),
        ({"validation": False}, "always holds rows out"),
        ({"group": SHOPS["shop"]}, "group must be the name of one column, not a Series"),
        ({"group": "shop", "history": ["shop"]}, "'shop' is the target, the group or dropped"),
        ({"drop": "shop", "baseline": "shop"}, "'shop' is the target, the group or dropped"),
    ],
)
def test_options_that_do_not_go_together_say_why(options, message):
    with pytest.raises(gw.InputError, match=message):
        study_of(**options)


def test_history_is_refused_where_a_row_would_see_its_own_period():
    first, second = SHOPS[:12], SHOPS[12:24]
    with pytest.raises(gw.InputError, match="more than one day"):
        study_of(first, validation=second, history=["shop"], trial=False)


@pytest.mark.parametrize("name", ["validation", "test"])
def test_a_table_of_ones_own_that_repeats_training_rows_is_pointed_out(name):
    def notes(training, table):
        study = study_of(training, time=None, **{name: table})
        return " ".join((study.score() if name == "validation" else study.unseal()).notes)

    assert f"The {name} table shares 500 rows" in notes(SHOPS, SHOPS[-500:])
    coarse = SHOPS.select("promotion", pl.col("sales") // 20)  # whose rows repeat by nature
    assert "shares" not in notes(coarse[:-500], coarse[-500:])


def test_a_test_table_that_overlaps_in_time_is_pointed_out():
    notes = study_of(SHOPS[::2], test=SHOPS[1::2]).unseal().notes
    assert any("test table has 1,260 rows no later than" in note for note in notes)


def test_a_validation_file_has_the_encoding_of_the_table(tmp_path):
    table = SHOPS.with_columns(shop="Магазин " + pl.col("shop").cast(pl.String))
    for name, part in ("first", table[:-120]), ("then", table[-120:]):
        (tmp_path / name).write_bytes(part.write_csv().encode("cp1251"))
    study = study_of(tmp_path / "first", validation=tmp_path / "then", encoding="cp1251")
    assert sides(study)[1]["shop"].equals(table["shop"][-120:])


@pytest.mark.parametrize(("n_shops", "size"), [(5, "1 group"), (12, "2 groups")])
def test_a_few_groups_are_never_large_enough(n_shops, size):
    table = shops(n_shops=n_shops).with_columns(
        sales=np.random.default_rng(0).random(210 * n_shops)
    )
    found = study_of(table, time=None, group="shop").score()
    assert not found.is_large_enough
    assert any(f"set, of {size}, is too small" in note for note in found.notes)
    assert "too small" in found.to_html()


@pytest.mark.parametrize(("n_periods", "rows_each"), [(1, 3000), (1500, 2)])
def test_choices_within_the_training_rows_rest_on_enough_of_them(n_periods, rows_each):
    ticks = np.arange(n_periods, dtype=float).repeat(rows_each)
    learnt, checked = inner_split(Rows(pl.DataFrame(), ticks, ticks, None), 1, 10_000, seed=0)
    assert 500 <= len(checked) <= 600
    assert n_periods == 1 or ticks[learnt].max() < ticks[checked].min()


def test_a_time_column_of_numbers_that_may_be_dates_is_pointed_out():
    table = SHOPS.with_columns(DAY.dt.strftime("%Y%m%d").cast(pl.Int64))
    assert "--type day=date" in study_of(table).notes[0]
    assert period(study_of(table, types={"day": "date"}, horizon="2w"))[0] == date(2024, 7, 15)


def test_a_blank_category_is_no_class():
    labels = pl.Series(["a", "b", " "] * 840, dtype=pl.Categorical)
    study = study_of(SHOPS.with_columns(sales=labels))
    assert (study.classes, study.notes[0]) == (["a", "b"], "Left out 840 rows with no sales.")


def test_a_scorer_does_not_replace_a_measure_of_the_same_name():
    study = study_of(log_target=True)
    found = scores(study, scoring="r2")
    assert found["r2"] == scores(study)["r2"] != found["r2_scorer"]
    with pytest.raises(gw.InputError, match="make_scorer"):
        study.score(metrics.mean_absolute_error)


def test_a_category_of_whole_numbers_is_predicted_as_numbers():
    table = SHOPS.to_pandas().assign(sales=[1, 2, 10] * 840)
    study = study_of(table[:-120].astype({"sales": "category"}), validation=table[-120:])
    assert study.classes == [1, 2, 10]


def test_held_out_classes_that_training_lacks_are_named():
    table = SHOPS.with_columns(sales=pl.Series(["low", "high"] * 1260))
    study = study_of(table[:-120], validation=table[-120:].with_columns(pl.col("sales") + "."))
    assert "'high.' or 'low.', so the forest cannot be right on 120" in study.score().notes[0]


def test_columns_with_no_names_do_not_shift_when_the_target_is_left_out():
    rows = SHOPS.select("sales", "shop", "promotion", "noise").to_numpy()
    study = gw.Study(rows, "column_1", drop="column_4", n_estimators=3)
    with pytest.raises(gw.InputError, match="matched by position"):
        study.predict(rows[:, 1:])
    named = gw.read(rows).select("column_2", "column_3")
    assert np.array_equal(study.predict(named), study.predict(rows))
    assert len(gw.Study(rows, "column_4", n_estimators=3).predict(rows[:, :3])) == len(rows)
