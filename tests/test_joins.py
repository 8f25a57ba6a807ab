import copy
import pickle
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from tables import sales

import glasswood as gw
from glasswood.data.joining.fitting import fit_joins
from glasswood.data.reading.options import ReadOptions
from glasswood.errors import DataWarning, InputError

NEW_YORK = ZoneInfo("America/New_York")
SALES = sales(600)
STORES = pl.DataFrame({"store": [1, 2, 3], "region": ["North", "South", "West"]})
BY_STORE = SALES.join(STORES, "region", maintain_order="left").drop("region")
FLIGHTS = {
    "year": [2013] * 6,
    "tailnum": ["N1", "N2", "N3", "N1", "N9", "N2"],
    "origin": ["JFK", "LGA", "JFK", "LGA", "JFK", "JFK"],
    "dest": ["LAX", "SFO", "LAX", "LAX", "SFO", "XXX"],
}
AIRPORTS = pl.DataFrame({"faa": ["JFK", "LGA", "LAX", "SFO"], "alt": [13, 22, 126, 14]})


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fit(main, specs, time=None):
    frame = pl.DataFrame(main)
    if "y" not in frame:
        frame = frame.with_columns(y=pl.int_range(pl.len()) + 0.123)
    return fit_joins(frame, specs, target="y", time=time, options=ReadOptions())


def added(main, specs, name="v"):
    return fit(main, specs)[1][name].to_list()


def day(number):
    return date(2024, 1, 1) + timedelta(int(number))


def with_gaps(random, values):
    return [None if random.random() < 0.1 else value for value in values.tolist()]


def assert_batches_agree(joins, frame, random):
    """Alone or shuffled, a row gets what it got in training."""
    for rows in [random.permutation(len(frame)), [], *random.integers(len(frame), size=(5, 1))]:
        batch = frame[list(rows)] if len(rows) else frame.clear()
        assert_frame_equal(joins.apply(batch.drop(joins.added))[0], batch)


# Against independent answers


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("rule", ["first", "last", "mean"])
def test_a_join_is_a_dictionary_lookup(rule, seed):
    random = np.random.default_rng(seed)

    def keys(n):
        letters = random.choice(["a", "A", "b", "c"], n)
        return {"n": with_gaps(random, random.integers(9, size=n)), "s": with_gaps(random, letters)}

    main, side = keys(200), keys(60) | {"v": random.integers(4, size=60).tolist()}
    known = {}
    for n, s, v in zip(*side.values(), strict=True):
        if n is not None and s is not None:
            known.setdefault((n, s.lower()), []).append(v)
    settle = {"first": lambda v: v[0], "last": lambda v: v[-1], "mean": lambda v: np.mean([*{*v}])}
    answers = {key: settle[rule](values) for key, values in known.items()}
    expected = [answers.get((n, s and s.lower())) for n, s in zip(*main.values(), strict=True)]

    joins, frame, _ = fit(main, gw.Join(side, "n,s", repeats=rule))
    assert frame["v"].to_list() == pytest.approx(expected)
    assert frame.select("n", "s").to_dict(as_series=False) == main
    summary = joins.links[0].summary
    assert summary.matched == 200 - expected.count(None)
    assert summary.collapsed == sum(len({*values}) - 1 for values in known.values())
    assert_batches_agree(joins, frame, random)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("on", [None, "shop"])
@pytest.mark.parametrize("clock", [int, day, lambda n: datetime(2024, 1, 1, 1) + timedelta(n / 8)])
def test_as_of_takes_the_last_value_known(clock, on, seed):
    random = np.random.default_rng(seed)

    def keys(n, start):
        times = np.array([clock(it) for it in random.integers(start, 60, size=n).tolist()])
        shops = with_gaps(random, random.integers(3, size=n)) if on else [0] * n
        return {"shop": shops, "t": with_gaps(random, times)}

    main, side = keys(150, 0), keys(40, 10) | {"v": with_gaps(random, random.normal(size=40))}
    readings = [row for row in zip(*side.values(), strict=True) if None not in row]
    readings.sort(key=lambda row: row[1])

    def last_known(shop, time):
        known = [v for s, t, v in readings if s == shop and time is not None and t <= time]
        return known[-1] if known else None

    joins, frame, _ = fit(main, gw.Join(side, on, as_of="t", repeats="last"))
    assert frame["v"].to_list() == list(map(last_known, *main.values()))
    assert_batches_agree(joins, frame, random)


def test_pandas_tables_join_as_merge_asof_does():
    random, start = np.random.default_rng(0), pd.Timestamp("2024-03-01", tz=NEW_YORK)
    hours = np.sort(random.integers(600, size=300)), np.sort(random.choice(600, 80, replace=False))
    main, side = (pd.DataFrame({"t": start + pd.to_timedelta(it, "h")}) for it in hours)
    side["v"] = random.normal(size=80)
    expected = pd.merge_asof(main, side, on="t")["v"]
    side["t"] = side["t"].dt.tz_convert("Asia/Tokyo")
    np.testing.assert_array_equal(fit(gw.read(main), gw.Join(side, as_of=True))[1]["v"], expected)


# What counts as the same key


@pytest.mark.parametrize(
    ("main", "side"),
    [
        (pl.Series([7, 8], dtype=pl.Int8), pl.Series([7, 2**63 + 8], dtype=pl.UInt64)),
        ([2**53 + 1, 2**53], [2**53 + 1, 5]),
        ([7.0, 9.5], [7, 9]),
        ([7.0, float("nan")], [7.0, float("nan")]),
        ([7, None], [7, None]),
        (["a", None], ["a", None]),
        (pl.Series([0.1, 0.2], dtype=pl.Float32), [0.1, 0.3]),
        ([Decimal("7.00"), Decimal("9.50")], [7, 9]),
        ([True, False], [1, 2]),
        (["007", "x"], [7, 9]),
        ([7, 8], ["007", "x"]),
        (["Été ", "b"], ["éTÉ", "c"]),
        (
            pl.Series(["a", "b"], dtype=pl.Categorical),
            pl.Series(["A", "c"], dtype=pl.Enum([*"cA"])),
        ),
        ([day(0), day(1)], [datetime(2024, 1, 1), datetime(2024, 1, 3)]),
        ([datetime(2024, 1, 1, 23), datetime(2024, 1, 2, 1)], [day(0), date(9999, 12, 31)]),
        ([datetime(2024, 1, d, 23, tzinfo=NEW_YORK) for d in (1, 2)], [day(0), day(2)]),
        (
            [datetime(2024, 1, 1, hour, tzinfo=NEW_YORK) for hour in (7, 13)],
            pl.Series([datetime(2024, 1, 1, h, tzinfo=UTC) for h in (12, 13)]).dt.cast_time_unit(
                "ns"
            ),
        ),
    ],
)
def test_only_the_first_keys_are_the_same(main, side):
    assert added({"k": main}, gw.Join(pl.DataFrame({"k": side, "v": [10, 20]}), "k")) == [10, None]


@pytest.mark.parametrize(
    ("main", "side", "message"),
    [
        ([day(0)], [5], "holds dates .* holds numbers"),
        ([datetime(2024, 1, 1, 9)], [datetime(2024, 1, 1, 9, tzinfo=UTC)], "Give both a time zone"),
        (["a"], ["b"], "No row finds a partner"),
    ],
)
def test_keys_that_cannot_match_are_refused(main, side, message):
    with pytest.raises(InputError, match=f"Cannot join side table 1.*{message}"):
        fit({"k": main}, gw.Join({"k": side, "v": [1]}, "k"))


def test_a_later_table_with_no_keys_at_all_matches_nothing():
    side = {"k": ["a"], "t": [day(0)], "v": [5]}
    joins, _, _ = fit({"k": ["a"], "t": [day(1)]}, gw.Join(side, "k", as_of="t"))
    frame, notes = joins.apply(pl.DataFrame({"k": [None], "t": [None]}))
    assert frame["v"].to_list() == [None]
    assert "1 row with no partner" in notes[0]


def test_as_of_never_looks_later_into_the_day():
    readings = {"t": [datetime(2024, 1, 1, 15), datetime(2024, 1, 2, 15)], "v": [1, 2]}
    assert added({"t": [day(1)]}, gw.Join(readings, as_of=True)) == [1]
    morning = pl.DataFrame({"t": [datetime(2024, 1, 2, 9)]})
    joins, frame, _ = fit(morning, gw.Join({"t": [day(0), day(1)], "v": [3, 4]}, as_of=True))
    assert frame["v"].to_list() == [4]
    assert joins.refreshed({"t": readings}, ReadOptions()).apply(morning)[0]["v"].to_list() == [1]


def test_as_of_keeps_a_day_that_has_no_midnight():
    noon = datetime(2018, 11, 4, 12, tzinfo=ZoneInfo("America/Sao_Paulo"))
    side = {"t": [date(2018, 11, 3), date(2018, 11, 4)], "v": [1, 2]}
    assert added({"t": [noon]}, gw.Join(side, as_of=True)) == [2]


# Repeated keys


def test_identical_rows_count_once():
    side = {"k": [1, 1, 1, 2], "v": [5, 5, 5, 6]}
    assert added({"k": [2, 1]}, gw.Join(side, repeats="refuse")) == [6, 5]


def test_a_few_repeats_are_collapsed_and_counted_unless_refused():
    main, side = {"k": [1, 2, 3]}, {"k": [1, 1, 2, 3], "v": [5, 6, 7, 8]}
    _, frame, notes = fit(main, side)
    assert frame["v"].to_list() == [5, 7, 8]
    assert "the first was kept, which leaves 1 row fewer" in notes[0]
    with pytest.raises(InputError, match="4 different rows for 3 values of k"):
        fit(main, gw.Join(side, repeats="refuse"))


def test_half_a_key_is_refused_with_text_that_works():
    pl.DataFrame({"k": [1, 1, 2, 2], "v": [5, 6, 7, 9]}).write_csv("side.csv")
    with pytest.raises(InputError, match=r"--join side\.csv:k:repeats=mean"):
        fit({"k": [1, 2]}, "side.csv:k")
    assert added({"k": [1, 2]}, "side.csv:k:repeats=mean") == [5.5, 8]


# Inferring the key


def test_planes_are_never_joined_on_year():
    planes = pl.DataFrame({"tailnum": ["N1", "N2", "N3", "N4"], "year": [2013, 1999, 1999, 2004]})
    assert added(FLIGHTS, planes, "tailnum_year") == [2013, 1999, 1999, 2013, None, 1999]
    with pytest.raises(InputError, match="More than one key"):
        fit(FLIGHTS, planes.with_columns(year=pl.Series([2013, 1999, 2000, 2004])))


def test_a_choice_of_keys_is_refused_with_text_that_works():
    AIRPORTS.write_csv("airports.csv")
    with pytest.raises(
        InputError, match=r"airports\.csv:origin=faa or --join airports\.csv:dest=faa"
    ):
        fit(FLIGHTS, "airports.csv")
    assert added(FLIGHTS, "airports.csv:dest=faa", "alt") == [126, 14, 126, 126, 14, None]


@pytest.mark.parametrize(
    ("main", "side", "keys"),
    [
        ({"Store ID": [1, 2]}, {"store_id": [1, 2]}, ("Store ID=store_id",)),
        ({"store_id": [2, 1, 2]}, {"id": [1, 2]}, ("store_id=id",)),
        ({"sold": [day(0), day(1)]}, {"date": [day(0), day(5)]}, ("sold=date",)),
        ({"a": [1, 2], "b": [1, 2]}, {"a": [1, 1, 2, 2], "b": [1, 2, 1, 2]}, ("a", "b")),
        (
            {"year": [20, 20], "month": [1, 2]},
            {"year": [20, 20], "month": [1, 2]},
            ("year", "month"),
        ),
    ],
)
def test_a_clear_key_is_inferred(main, side, keys):
    joins, _, _ = fit(main, pl.DataFrame(side).with_columns(v=pl.int_range(pl.len()) + 50))
    assert joins.links[0].summary.keys == keys


@pytest.mark.parametrize(
    ("main", "side"),
    [
        ({"rooms": [1, 2, 2]}, {"store": [1, 2]}),
        ({"id": [1, 2], "store_id": [2, 1]}, {"id": [1, 2]}),
        ({"date": [day(0), day(1)], "shop": [1, 1]}, {"date": [day(0), day(1)], "shop": [1, 2]}),
        ({"weight": [1.5, 2.5]}, {"weight": [1.5, 2.5]}),
    ],
)
def test_a_key_that_may_match_by_chance_is_not(main, side):
    with pytest.raises(InputError, match=r"gw\.Join\(table, on="):
        fit(main, pl.DataFrame(side).with_columns(v=pl.Series([50, 60])))


# The added columns


def test_a_join_can_use_what_an_earlier_one_added():
    regions = {"region": ["north", "south"], "v": [10, 20]}
    joins, frame, _ = fit({"store": [2, 1, 3, 9, 1]}, [STORES, regions])
    assert frame["v"].to_list() == [20, 10, None, None, 10]
    assert joins.needs == ["store"]
    for kept in pickle.loads(pickle.dumps(joins)), copy.deepcopy(joins):
        assert_batches_agree(kept, frame, np.random.default_rng(0))


def test_one_table_joins_twice_and_is_refreshed_once():
    AIRPORTS.write_csv("airports.csv")
    joins, frame, _ = fit(FLIGHTS, ["airports.csv:origin=faa", "airports.csv:dest=faa"])
    assert joins.added == ["airports_origin_alt", "airports_dest_alt"]
    assert frame.select(joins.added).row(0) == (13, 126)
    higher = AIRPORTS.with_columns(pl.col("alt") + 1)
    for name, expected in ("airports", (14, 127)), ("airports_dest", (13, 127)):
        fresh = joins.refreshed({name: higher}, ReadOptions())
        assert fresh.apply(frame)[0].select(joins.added).row(0) == expected


def test_files_of_one_name_are_refreshed_apart(tmp_path):
    for folder, value in ("old", 1), ("new", 2):
        (tmp_path / folder).mkdir()
        pl.DataFrame({"k": [1], "v": [value]}).write_csv(f"{folder}/prices.csv")
    joins, frame, _ = fit({"k": [1]}, ["old/prices.csv:k", "new/prices.csv:k"])
    fresh = joins.refreshed({"prices": {"k": [1], "v": [9]}}, ReadOptions())
    assert fresh.apply(frame)[0].select(joins.added).row(0) == (9, 2)


def test_copies_of_the_target_and_of_main_columns_are_left_out():
    main = {"k": [1, 2, 3], "kind": ["a", "b", "a"], "y": [4, 5, 6]}
    side = {"k": [1, 2, 3], "Kind": ["A", "B", "A"], "answer": [4.0, 5, 6], "y": [0, 1, 2]}
    joins, _, notes = fit(main, gw.Join(side | {"v": [7, 8, 9]}, "k"))
    assert joins.added == ["v"]
    assert "'answer' (a copy of the target)" in notes[0]
    with pytest.raises(InputError, match="'y' is the target"):
        fit(main, gw.Join(side, "y"))


@pytest.mark.parametrize("name", ["*", 'a"b', "a,b", "a=b", "[red]"])
def test_names_are_only_text(name):
    assert added({name: [2, 1]}, gw.Join({name: [1, 2], "v": [5, 6]}, name)) == [6, 5]
    assert added({"k": [2, 1]}, gw.Join({"k": [1, 2], name: [5, 6]}, columns=name), name) == [6, 5]


@pytest.mark.parametrize("columns", [{}, {"note": [None, "x"]}, {"is_holiday": [1, 1]}])
def test_events_mark_their_rows(columns):
    days = pl.DataFrame({"t": [day(n) for n in range(10)]})
    joins, frame, notes = fit(days, gw.Join({"t": [day(2), day(9)]} | columns, name="holidays"))
    assert frame["in_holidays"].to_list() == [n in (2, 9) for n in range(10)]
    assert "last values known" not in notes[0]
    fresh = joins.refreshed({"holidays": {"t": [day(0), day(8)]} | columns}, ReadOptions())
    assert fresh.apply(days)[0]["in_holidays"].arg_true().to_list() == [0, 8]
    assert joins.apply(pl.DataFrame({"t": [day(4)] * 500}))[1] == []
    assert "holidays ends well before" in joins.apply(pl.DataFrame({"t": [day(99)]}))[1][0]


# Writing a join


def test_every_part_of_the_text_form():
    side = {"shop": [1, 1], "day": [day(0)] * 2, "v": [2, 4], "w": [0, 1]}
    pl.DataFrame(side).write_csv("a b.csv")
    main = {"store": [1], "sold": [day(0)], "v": [0]}
    _, frame, _ = fit(main, "a b.csv:store=shop:asof=sold=day:repeats=mean:columns=v:as=past")
    assert frame.drop(*main, "y").to_dicts() == [{"past_v": 3}]


def test_sheets_of_one_workbook_are_different_tables():
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame({"k": [1, 2], "v": [5, 6]}).to_excel(book, sheet_name="items", index=False)
        pd.DataFrame({"k": [1, 2], "v": [7, 8]}).to_excel(book, sheet_name="costs", index=False)
    specs = ["book.xlsx:sheet=items", gw.Join("book.xlsx", "k", options={"sheet": "costs"})]
    assert fit({"k": [2, 1]}, specs)[1].select("v", "costs_v").rows() == [(6, 8), (5, 7)]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (lambda: "absent.csv:store", "There is no file absent.csv"),
        (lambda: "stores.csv:store:region", "Put commas between several keys"),
        (lambda: "stores.csv:stor", "Did you mean 'store'"),
        (lambda: "stores.csv:repeats=sum", "repeats must be 'first'"),
        (lambda: "stores.csv:asof", "which columns hold the time"),
        (lambda: ["stores.csv:as=a", "stores.csv:as=a"], "Two joins are named 'a'"),
        (lambda: gw.Join(STORES, 3), "on must be column names"),
        (lambda: gw.Join(STORES, as_of=["store"]), "as_of must be"),
        (lambda: gw.Join(STORES, options={"shet": 1}), "Did you mean 'sheet'"),
    ],
)
def test_a_wrong_join_is_explained(spec, message):
    STORES.write_csv("stores.csv")
    with pytest.raises(InputError, match=message):
        fit({"store": [1, 2]}, spec())


# In a study


def study_of(table, join, **options):
    return gw.Study(table, "price", join=join, n_estimators=10, **options)


def test_predictions_depend_on_the_key_alone():
    study = study_of(BY_STORE, gw.Join(STORES, name="stores"), drop=["store"])
    later = BY_STORE[:30]
    predicted = study.predict(later)
    np.testing.assert_allclose(predicted, later["price"], atol=25)
    np.testing.assert_array_equal(study.predict(later[7]), predicted[7:8])
    np.testing.assert_array_equal(
        study.predict(later.with_columns(region=pl.lit("West"))), predicted
    )
    with pytest.raises(InputError, match="lacks 'store'"):
        study.predict(later.drop("store"))
    with pytest.warns(DataWarning, match="30 rows with no partner in stores"):
        study.predict(later.with_columns(store=9))


def test_a_fresh_table_serves_one_prediction():
    STORES.write_csv("stores.csv")
    study = study_of(BY_STORE, "stores.csv", drop=["store"])
    later = BY_STORE.filter(store=1)[:30]
    predicted = study.predict(later)
    pl.DataFrame({"region": ["north"], "store": [4]}).write_csv("stores.csv")
    moved = study.predict(later.with_columns(store=4), side_tables={"stores": "stores.csv"})
    np.testing.assert_array_equal(moved, predicted)
    np.testing.assert_array_equal(study.predict(later), predicted)
    with pytest.raises(InputError, match="The model has 'stores'"):
        study.predict(later, side_tables={"shops": STORES})
    with pytest.raises(InputError, match=r"fresh stores.*no column 'region'"):
        study.predict(later, side_tables={"stores": STORES.drop("region")})


def test_a_dropped_side_column_still_leads_to_the_next_table():
    bonuses = {"region": ["North", "South", "West"], "bonus": [40, 0, 1]}
    study = study_of(BY_STORE, [STORES, bonuses], drop=["store", "region", "colour", "sold"])
    assert sorted(study.importance().table["column"]) == ["bonus", "size"]
    assert len(study.predict(BY_STORE.select("store", "size"))) == len(BY_STORE)


@pytest.mark.parametrize("role", [{"time": "sold"}, {"group": "customer"}])
def test_the_time_or_the_group_can_come_from_a_side_table(role):
    whole = SALES.with_row_index("order").with_columns(customer=pl.col("order") % 40)
    main, orders = whole.drop("sold", "customer"), whole.select("order", "sold", "customer")
    whole = main.hstack(orders.drop("order"))
    joined = study_of(main, orders.reverse(), drop=["order"], **role)
    by_hand = study_of(whole, None, drop=["order"], **role)
    np.testing.assert_array_equal(joined.predict(main), by_hand.predict(whole))


def test_a_holiday_with_a_new_name_is_still_a_holiday():
    holidays = SALES.select(pl.col("sold").unique().sort().gather_every(6))
    holidays = holidays.with_columns(feast=pl.format("Feast of {}", "sold"))
    is_holiday = pl.col("sold").is_in(holidays["sold"].implode())
    table = SALES.with_columns(pl.col("price") + 500 * is_holiday)
    study = study_of(table, holidays, time="sold")
    last = table.filter(is_holiday).sort("sold")[-10:]
    np.testing.assert_allclose(study.predict(last), last["price"], atol=50)
    assert "feast" in fit(table, gw.Join(holidays, columns="feast"))[0].added


def test_two_tables_own_row_numbers_are_not_taken_for_a_key():
    main = {"id": range(1, 301), "store": np.arange(300) % 40 + 1}
    with pytest.raises(InputError, match=r"More than one key.*store=id"):
        fit(main, pl.DataFrame({"id": range(1, 501), "area": np.arange(500) / 7}))


def test_ids_that_differ_only_in_case_are_not_merged_quietly():
    ids = ["aB", "Ab", *(f"id{number}" for number in range(200))]
    side = pl.DataFrame({"account": ids, "area": np.arange(202) / 7})
    with pytest.raises(InputError, match="differ only in letter case"):
        fit({"account": ids}, gw.Join(side, "account"))
