from datetime import UTC, date, datetime, time
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from tables import sales, shops

import glasswood as gw
from glasswood.data.conditions import Condition
from glasswood.data.reading.formats import Format

DAYS = [date(2013, 5, 1), date(2013, 6, 1), date(2013, 7, 1), None]
MOMENTS = pl.Series([datetime(2013, 6, day, hour) for day, hour in [(1, 0), (1, 22), (2, 3)]])
REGIONS = ["North", "South", "West", None]
COLUMNS = pl.DataFrame(
    {
        "day": DAYS,
        "moment": MOMENTS.extend_constant(None, 1),
        "zoned": MOMENTS.dt.replace_time_zone("America/New_York").extend_constant(None, 1),
        "clock": [time(8), time(9), time(10), None],
        "region": REGIONS,
        "kind": pl.Series(["North", "north ", "West", None], dtype=pl.Categorical),
        "grade": pl.Series(["low", "high", "mid", None], dtype=pl.Enum(["low", "mid", "high"])),
        "open": [True, False, True, None],
        "churn": ["Yes", "No", "No", None],
        "code": ["01", "1", "2", "x"],
        "said": ["a and n > 1", "it's", "[x] & y", 'a"b'],
        "x": [1.0, float("nan"), 3.0, None],
        "single": pl.Series([0.1, 0.2, 0.3, 0.4], dtype=pl.Float32),
        "money": [Decimal("0.10"), Decimal("2.50"), Decimal("1200.00"), None],
        "n": pl.Series([1, 2, 3, None], dtype=pl.Int8),
        "id": [2**60, 2**60 + 1, 2**60 + 2, 0],
        "nothing": pl.Series([None] * 4, dtype=pl.Float64),
        **{name: [1, 2, 3, 4] for name in ("sale price", "CO(GT)", "group", "*", 'a"b')},
        "2": [9, 9, 9, 9],
    }
).to_dict()


def rows_where(given, **formats):
    return np.flatnonzero(Condition.of(given).holds(COLUMNS, formats)).tolist()


@pytest.mark.parametrize(
    ("given", "rows"),
    [
        ("day > '2013-06-01'", [2]),
        ("day >= 2013-06-01", [1, 2]),
        ("'2013-06-01' < day", [2]),
        ("day = DATE '2013-06-01'", [1]),
        ("day < '25/06/2013'", [0, 1]),
        ("day >= 'June 2013'", [1, 2]),
        ("day BETWEEN '2013-05-01' AND '2013-06-01' AND n > 1", [1]),
        ("day not between '2013-05-01' and '2013-06-01'", [2]),
        ("day in ('2013-05-01', '2013-07-01')", [0, 2]),
        ("extract(month from day) = 6", [1]),
        ("moment = '2013-06-01'", [0, 1]),
        ("moment = '2013-06-01 00:00'", [0]),
        ("moment > '2013-06-01 21:30'", [1, 2]),
        ("zoned = '2013-06-01'", [0, 1]),
        ("zoned >= '2013-06-02'", [2]),
        ("zoned >= '2013-06-02T00:00Z'", [1, 2]),
        ("clock > '8:30'", [1, 2]),
        ("region == 'North'", [0]),
        ("region = ' NORTH'", [0]),
        ("region != 'north'", [1, 2]),
        ("not region = 'North'", [1, 2]),
        ("region in ['north', 'West',]", [0, 2]),
        ("region not in ('North')", [1, 2]),
        ("region in ('North', 'Atlantis')", [0]),
        ("region in ('North', null)", [0, 3]),
        ("region is null", [3]),
        ("region == None", [3]),
        ("region is not None", [0, 1, 2]),
        ("region > 'S'", [1, 2]),
        ("kind = 'North'", [0, 1]),
        ("kind like 'W%'", [2]),
        ("grade = 'HIGH'", [1]),
        ("grade > 'low'", [1, 2]),
        ("open", [0, 2]),
        ("~open", [1]),
        ("open == True", [0, 2]),
        ("open = 0", [1]),
        ("open = 'yes'", [0, 2]),
        ("open is not true", [1, 3]),
        ("churn = true", [0]),
        ("code = '01'", [0]),
        ("code in (1, 2)", [1, 2]),
        ("said = 'a and n > 1'", [0]),
        ("said like '%and n > 1'", [0]),
        ("said in ('it''s', '[x] & y')", [1, 2]),
        ("x > 0", [0, 2]),
        ("x + 1 > 0", [0, 2]),
        ("x != 1", [2]),
        ("x is null", [1, 3]),
        ("x = NaN", [1, 3]),
        ("single = 0.1", [0]),
        ("single <= 0.3", [0, 1, 2]),
        ("money in (0.1, 1200)", [0, 2]),
        ("money > '$2.50'", [2]),
        ("n < 1_000", [0, 1, 2]),
        ("n > 1.5", [1, 2]),
        ("n in (1, 2.5)", [0]),
        ("n = '2'", [1]),
        ("n ≥ 2", [1, 2]),
        ("n > 4-2", [2]),
        ("n - 1 > 1", [2]),
        ("1 < n < 3", [1]),
        ("n > 1 & id > n", [1, 2]),
        ("(n < 2) | (x > 2)", [0, 2]),
        ("n > avg(n)", [2]),
        (f"id = {2**60 + 1}", [1]),
        ("nothing = 'North' or n = 1", [0]),
        ("sale price > 2", [2, 3]),
        ("`sale price` > 2", [2, 3]),
        ('"sale price" > 2', [2, 3]),
        ("2 * sale price > CO(GT) + 2", [2, 3]),
        ("group = 2", [1]),
        ('"*" = 2 or "a""b" = 4', [1, 3]),
        (pl.col("x") > 0, [0, 2]),
        ({"region": "north"}, [0]),
        ({"region": ["North", None]}, [0, 3]),
        ({"region": {"North", "South"}, "open": False}, [1]),
        ({"x": None}, [1, 3]),
        ({"x": np.nan}, [1, 3]),
        ({"day": pd.NaT}, [3]),
        ({"day": "1 June 2013"}, [1]),
        ({"day": pd.Timestamp("2013-06-01")}, [1]),
        ({"day": np.datetime64("2013-06-01")}, [1]),
        ({"moment": date(2013, 6, 1)}, [0, 1]),
        ({"zoned": datetime(2013, 6, 2, 2, tzinfo=UTC)}, [1]),
        ({"n": range(2, 5000)}, [1, 2]),
        ({"n": np.array([1, 3])}, [0, 2]),
        ({"n": pl.Series([1.0, 3.0])}, [0, 2]),
        ({"open": np.True_}, [0, 2]),
        ({"churn": False}, [1, 2]),
        ({"grade": "mid"}, [2]),
        ({"*": 1}, [0]),
        ({2: 9}, [0, 1, 2, 3]),
    ],
)
def test_conditions_mean_what_was_meant(given, rows):
    assert rows_where(given) == rows


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ('region = "North"', "single quotes: 'North'"),
        ("region in (North)", "single quotes: 'North'"),
        ("region = 'Nroth'", "has region 'Nroth'. Did you mean 'North'"),
        ({"region": "Atlantis"}, "They have 'North', 'South' and 'West'"),
        ("grade > 'midd'", "Did you mean 'mid'"),
        ("regoin = 'North'", "Did you mean 'region'"),
        ({"regoin": "North"}, "Did you mean 'region'"),
        (pl.col("regoin") == "North", "Did you mean 'region'"),
        ("day > 2013", "holds dates.*like '2024-01-31'"),
        ("day > '01/06/2013'", "holds dates.*like '2024-01-31'"),
        ({"n": "many"}, "holds numbers"),
        ({"n": [[1, 2]]}, "holds numbers"),
        ("open = 'maybe'", "true or false"),
        ("region > 3", "holds text"),
        ("1 < n + 1 < 3", "AND"),
        ("n > 2k", "'k' is out of place"),
        ("'sale price' > 2", "double quotes"),
        ("n + 1", "true or false"),
        ("n >", "Correct its expression"),
        ("", "Correct its expression"),
        ("n in (select 1)", "subquery"),
        ({}, "leave it out"),
        ({"n": []}, "lists no value"),
        (np.array([True, False]), "SQL text"),
    ],
    ids=str,
)
def test_a_slip_is_refused_with_its_remedy(given, message):
    with pytest.raises(gw.InputError, match=message) as refusal:
        rows_where(given)
    assert str(refusal.value).count("where") == 1


def test_a_misspelt_level_among_others_is_pointed_out():
    with pytest.warns(gw.DataWarning, match="Did you mean 'South'"):
        assert rows_where("region in ('North', 'Suoth')") == [0]


def test_a_date_is_read_in_the_order_of_its_column():
    assert rows_where({"day": "01/06/2013"}, day=Format("dates", day_first=True)) == [1]
    assert rows_where("day < '07/01/2013'", day=Format("dates", day_first=False)) == [0, 1]


def test_random_conditions_agree_with_sql_alone():
    random = np.random.default_rng(0)
    frame = pl.DataFrame({name: random.choice([0, 1, 2, 3, np.nan], 60) for name in "ab"})
    frame = frame.fill_nan(None).cast(pl.Int64)
    clauses = "a > 1", "b <= 2", "a <> 3", "a in (0, 2)", "b not in (1)", "a is null", "a + b > 3"
    clauses += "2 > b", "a between 1 and 2", "b not between a and 2", "a = b", "a > -1 + b"

    def condition(depth):
        if not depth:
            return random.choice(clauses)
        shape = random.choice(["{} and {}", "{} OR {}", "not {} and {}", "not ({} or {})"])
        return shape.format(condition(depth - 1), condition(random.integers(depth)))

    for sql in (condition(2) for _ in range(100)):
        expected = frame.select(pl.sql_expr(sql).fill_null(False)).to_series()
        assert Condition.of(sql).holds(frame.to_dict()).tolist() == expected.to_list(), sql


def test_a_mapping_is_put_in_words():
    given = {"region": ["North", None], "day": date(2013, 6, 1), "n": range(9)}
    assert Condition.of(given).words == (
        "region is North or missing and day is 2013-06-01 and n is 0 or 1 or 2 or 6 more"
    )


@pytest.fixture(scope="module")
def case():
    options = {"log_target": True, "derive": {"twice": "2 * size"}, "n_estimators": 3}
    frame = sales(500).with_columns(pl.col("price").round())
    return gw.Study(frame, target="price", **options)._case


def test_rows_are_picked_by_columns_derived_columns_and_the_target(case):
    part = case.training
    frame = part.rows.frame.with_columns(price=np.expm1(part.targets).round()).to_pandas()
    query = "region == 'North' and sold >= '2023-06-01' and price >= 170"
    expected = frame.query(f"{query} and size < 40").index.to_list()
    narrowed = case.where(f"{query} and twice < 80")
    assert narrowed.pick(part, 1000).tolist() == expected
    sample = narrowed.pick(part, 5).tolist()
    assert len(sample) == 5 < len(expected)
    assert sample == sorted(set(sample) & set(expected)) == narrowed.pick(part, 5).tolist()


def test_too_few_rows_are_refused_with_their_count(case):
    with pytest.raises(gw.InputError, match=r"100 validation rows.* none where size > 99"):
        case.where("size > 99").pick(case.validation, 10)
    with pytest.raises(gw.InputError, match=r"where size is 7.* at least 50"):
        case.where({"size": 7}).pick(case.training, 100, fewest=50)


def test_the_group_and_a_target_of_classes_can_be_named():
    case = gw.Study(shops(20), target="promotion", group="shop", n_estimators=3)._case
    part = case.training
    shop = part.rows.frame["shop"].to_numpy()
    picked = case.where({"shop": shop[0], "promotion": "yes"}).pick(part, 1000)
    assert picked.tolist() == np.flatnonzero((shop == shop[0]) & (part.targets == 1)).tolist()
