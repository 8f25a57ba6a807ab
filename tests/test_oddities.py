import re
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from tables import sales, shops

import glasswood as gw
from glasswood.analysis.trust import oddities

N = 2000


def clean(seed=0, n_rows=N):
    """Heaps, steps, gaps and many-valued columns, all of them real."""
    random = np.random.default_rng(seed)
    table = pl.DataFrame(
        {
            "x": random.normal(size=n_rows),
            "made": random.integers(1960, 2020, n_rows),
            "income": random.integers(20_000, 60_000, n_rows),
            "gain": np.where(random.random(n_rows) < 0.9, 0, random.integers(99, 9000, n_rows)),
            "floor": random.integers(-1, 12, n_rows),
            "tag": random.choice([9, 19, 29, 49, 99, 199, 299, 499, 999], n_rows),
            "flag": random.choice([0, 999], n_rows),
            "town": random.choice([f"town {it}" for it in range(30)], n_rows),
        }
    )
    towns = random.normal(size=31)[table["town"].rank("dense").to_numpy()]
    y = 20 + 2 * table["x"] + (table["made"] - 1990) / 10 + towns + random.normal(size=n_rows)
    return table.with_columns(y=y)


def some(share, n_rows=N):
    return pl.Series(np.random.default_rng(99).random(n_rows) < share)


def planted(name, value, share=0.1, table=None):
    table = clean() if table is None else table
    return table.with_columns(pl.when(some(share)).then(value).otherwise(name).alias(name))


def study_of(table, target="y", **options):
    return gw.Study(table, target, n_estimators=20, **options)


def found_in(table, target="y", **options):
    return oddities.findings(study_of(table, target, **options)._case)


def only(code, table, target="y", **options):
    (finding,) = found_in(table, target, **options)
    assert finding.code == code
    return finding


@pytest.mark.parametrize("n_rows", [12, 60, 300, 3000])
@pytest.mark.parametrize("seed", range(4))
def test_a_clean_table_has_no_oddities(seed, n_rows):
    table = clean(seed, n_rows)
    assert found_in(table) == []
    assert n_rows < 60 or found_in(table.with_columns(pl.col("y") > 20)) == []


@pytest.mark.parametrize(
    ("name", "value"), [("made", 1000), ("made", 0), ("made", 9999), ("made", -1), ("x", -999)]
)
def test_a_placeholder_is_found_and_its_advice_ends_it(name, value):
    table = planted(name, value)
    finding = only("placeholder", table)
    assert (finding.columns, finding.cost) == ((name,), None)
    assert f'placeholders={{"{name}": {value}}} (--placeholder {name}={value})' in finding.next_step
    assert found_in(table, placeholders={name: value}) == []


@pytest.mark.parametrize(("name", "value"), [("income", 99999), ("income", -1), ("floor", 99)])
def test_a_placeholder_in_a_useless_column_has_no_cost(name, value):
    assert only("placeholder", planted(name, value)).cost == 0


@pytest.mark.parametrize("others", [[], ["x", "made", "income", "gain"]])
def test_a_placeholder_in_the_target_is_one_finding_with_its_columns(others):
    table = clean()
    for name in "y", *others:
        table = planted(name, -200, table=table)
    finding = only("placeholder-target", table)
    assert finding.columns == ("y", *others)
    option = re.search(r"placeholders=(.*?) \(", finding.next_step)[1]
    assert option == ("-200" if others else '{"y": -200}')
    assert found_in(table, placeholders=eval(option)) == []
    assert others or finding.cost > np.log(20)


def test_a_value_that_is_real_elsewhere_is_not_declared_for_every_column():
    table = clean().with_columns(a="made", b="made", c="made")
    for name in "made", "a", "b", "c":
        table = planted(name, -1, table=table)
    assert '{"made": -1, "a": -1, "b": -1, "c": -1}' in only("placeholder", table).next_step


@pytest.mark.parametrize("is_log", [False, True])
def test_a_cap(is_log):
    finding = only(
        "capped-target", clean().with_columns(pl.col("y").clip(0, 24)), log_target=is_log
    )
    assert "highest value, 24." in finding.sentence


def test_the_top_of_a_scale_is_no_cap():
    assert found_in(clean().with_columns((pl.col("y") / 3).round().clip(3, 7))) == []


def test_structural_zeros_come_with_the_score_on_the_other_rows():
    table = planted("y", 0).with_columns(open=~some(0.1))
    training, validation = table[:1500], table[1500:]
    study = study_of(training, validation=validation)
    (finding,) = oddities.findings(study._case)
    assert (finding.code, finding.columns[0]) == ("structural-zeros", "open")
    squares = (validation["y"] - study.predict(validation)) ** 2
    rest = squares.filter(validation["open"]).mean()
    assert finding.cost == pytest.approx(np.log(rest / squares.mean()) / 2)
    r2 = 1 - rest / validation.filter("open")["y"].var(ddof=0)
    assert f"R² is {r2:.3f}" in finding.sentence


def test_zeros_on_some_weekdays():
    table = sales().with_columns(pl.col("price") * (pl.col("sold").dt.weekday() < 6))
    finding = only("structural-zeros", table, "price", time="sold")
    assert "when sold is a Saturday or a Sunday" in finding.sentence


def test_zeros_with_no_cause_matter_only_far_from_the_rest():
    assert only("unexplained-zeros", planted("y", 0, table=clean().with_columns(pl.col("y") + 50)))
    assert found_in(clean().with_columns((pl.col("y") - 19).clip(0))) == []


@pytest.mark.parametrize("kind", [pl.Int64, pl.String, pl.Float64])
def test_an_idle_id(kind):
    ids = pl.Series(np.random.default_rng(0).permutation(N) + 10**6).cast(kind)
    finding = only("id-column", clean().with_columns(ids.alias("row no")))
    assert finding.cost == 0
    assert """drop="row no" (--drop 'row no')""" in finding.next_step


def test_an_id_that_predicts():
    table = clean().sort("y").with_row_index("key").sample(fraction=1, shuffle=True, seed=0)
    assert only("id-column", table).cost > 1


def test_the_time_column_is_no_id():
    assert found_in(clean().with_row_index("step"), time="step") == []


def test_a_sorted_table_is_no_leak():
    assert "no leak" in only("row-order", clean().sort("y")).sentence
    assert only("row-order", clean().with_columns(pl.col("y") > 20).sort("y"))
    assert found_in(clean().with_columns(y=pl.col("y") + 9 * pl.col("x")).sort("x")) == []


def test_an_order_of_time_is_named_until_it_is_declared():
    days = pl.Series([date(2020, 1, 1) + timedelta(it // 2) for it in range(N)])
    table = clean().with_columns(day=days, y=pl.col("y") + 8 * np.sin(np.arange(N) / 30))
    assert 'time="day"' in only("undeclared-time", table).next_step
    assert only("undeclared-time", table.sample(fraction=1, shuffle=True, seed=0)).cost > 0.5
    assert found_in(table, time="day") == []
    assert found_in(clean().with_columns(day=days)) == []


def test_duplicates_are_counted_and_scored():
    table = clean()
    training, validation = table[:1500], table[1400:]
    study = study_of(training, validation=validation)
    (finding,) = oddities.findings(study._case)
    assert finding.sentence.startswith("100 rows")
    squares = (validation["y"] - study.predict(validation)) ** 2
    assert finding.cost == pytest.approx(np.log(squares[100:].mean() / squares.mean()) / 2)


def test_duplicates_under_new_ids():
    table = pl.concat([clean(), clean()[:400]]).with_row_index("key")
    by_code = {finding.code: finding for finding in found_in(table)}
    assert set(by_code) == {"duplicate-rows", "id-column"}
    assert (
        "400 rows (17%) are exact copies of others, apart from key"
        in by_code["duplicate-rows"].sentence
    )


@pytest.mark.parametrize(("n_columns", "n_levels"), [(2, 3), (4, 5), (12, 2), (5, 8)])
@pytest.mark.parametrize("noise", [0, 2])
def test_discrete_rows_repeat_by_chance(n_columns, n_levels, noise):
    random = np.random.default_rng(0)
    values = random.integers(n_levels, size=(N, n_columns))
    y = values[:, 0] + values[:, 1] + noise * random.normal(size=N) > n_levels - 1
    assert found_in(pl.DataFrame(values).with_columns(twin="column_0", y=y)) == []


def visits(effect, n_people=200):
    random = np.random.default_rng(1)
    person = random.integers(n_people, size=N)
    weight, own = random.normal(size=(2, n_people))
    return clean().with_columns(
        person=person, weight=weight[person], y=pl.col("y") + effect * own[person]
    )


@pytest.mark.parametrize("kind", [pl.Int64, pl.String])
def test_entities_on_both_sides(kind):
    table = visits(4).cast({"person": kind})
    finding = only("shared-entities", table)
    assert 'group="person" (--group person)' in finding.next_step
    grouped = study_of(table, group="person")
    assert oddities.findings(grouped._case) == []
    errors = [
        it.score().table.filter(set="validation")["rmse"][0] for it in (grouped, study_of(table))
    ]
    assert finding.cost == pytest.approx(np.log(errors[0] / errors[1]), abs=0.25)


def test_an_entity_is_known_by_its_attributes_too():
    table = visits(6).select("weight", "made", "y")
    assert only("shared-entities", table).columns == ("weight",)


def test_what_recurs_harmlessly_is_no_entity():
    assert found_in(visits(0)) == []
    assert found_in(visits(4, n_people=12)) == []
    assert found_in(visits(0).with_columns(y=pl.col("y") + 2 * pl.col("weight"))) == []
    assert found_in(shops(30, 80), "sales", time="day") == []


def test_rare_new_and_imbalanced_classes():
    labels = pl.when(pl.col("y") > 20).then(pl.lit("high")).otherwise(pl.lit("low"))
    table = clean().with_columns(y=labels)
    odd = table[:4].with_columns(pl.col("x") + 1, y=pl.lit("odd"))
    assert "y class odd" in only("rare-class", pl.concat([table, odd])).sentence
    new = only("new-class", table[:1500], validation=pl.concat([table[1500:], odd]))
    assert "4 held-out rows" in new.sentence
    assert "y class True" in only("imbalanced-classes", clean().with_columns(y=some(0.02))).sentence
    assert found_in(clean().with_columns(y=pl.col("made") == 2000)) == []
