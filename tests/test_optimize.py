import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from businesses import customers, pricing, retention, shoppers
from test_what_if import REGIONS, shops

import glasswood as gw
from glasswood.analysis.decisions.choosing import Payoffs


@pytest.fixture(scope="module")
def table():
    return shops()


@pytest.fixture(scope="module")
def study(table):
    return gw.Study(table, "sales", n_estimators=30)


@pytest.mark.parametrize("business", [retention, pricing])
def test_a_known_business_gets_nine_tenths_of_the_best_gain_and_no_false_promise(business):
    trial = business(20_000, 0)
    for has_budget in False, True:
        reached, promised, _ = trial.judge(has_budget=has_budget)
        assert reached > 0.9
        assert 0.7 < promised < 1.15


def test_rows_are_ranked_by_what_the_action_changes_and_not_by_risk():
    frame = customers(8_000)
    plan = gw.Study(frame, "stays", n_estimators=40).optimize(
        {"offer": {True: 25}}, "prediction * worth", frame.with_columns(offer=False), budget=10_000
    )
    top = frame[plan.rows["row"].head(400)]
    assert plan.rows["gain"].is_sorted(descending=True)
    assert (plan.rows["offer"].sum(), plan.spend) == (400, 10_000)
    assert top["anger"].is_between(4, 7.5).mean() > 0.95
    assert plan.policy == {}


@pytest.mark.parametrize("seed", range(3))
def test_a_useless_lever_promises_next_to_nothing(seed):
    frame = customers(4_000, seed)
    frame = frame.with_columns(gift=np.random.default_rng(seed + 9).integers(0, 4, len(frame)))
    study = gw.Study(frame, "stays", n_estimators=40)
    plan = study.optimize({"gift": range(4)})
    luckiest = np.max(
        [study.predict_proba(frame.with_columns(gift=it))[:, 1] for it in range(4)], 0
    )
    by_luck = (luckiest - study.predict_proba(frame)[:, 1]).sum()
    assert plan.gain < min(0.7 * by_luck, 0.01 * frame["stays"].sum())


def test_a_cliff_is_not_smoothed_away():
    frame = shoppers(3_000).with_columns(units=10.0 * (pl.col("price") < 15) + pl.col("noise"))
    study = gw.Study(frame.drop("noise"), "units", n_estimators=30)
    plan = study.optimize({"price": np.arange(6.5, 25)}, "units * price")
    assert plan.policy == {"price": 14.5}


@pytest.mark.parametrize("seed", range(30))
def test_the_knapsack_never_overspends_and_is_within_a_row_of_the_best(seed):
    random = np.random.default_rng(seed)
    gains, costs = random.normal(1, 2, (6, 4)).round(1), random.integers(0, 6, (6, 4)) / 10
    gains[random.random(gains.shape) < 0.2], gains[:, 0] = -np.inf, 0
    payoffs = Payoffs(gains, costs, np.zeros(6))
    budget = payoffs.spend(payoffs.cheapest()) + random.integers(0, 10) / 10
    plans = np.array(list(product(range(4), repeat=6)))
    totals, spends = (it[np.arange(6), plans].sum(axis=1) for it in (gains, costs))
    choice, best = payoffs.best(budget), totals[spends <= budget + 1e-9].max()
    assert payoffs.spend(choice) <= budget + 1e-12
    assert best - np.ptp(gains[np.isfinite(gains)]) < payoffs.gain(choice) <= best + 1e-9
    assert (payoffs.best(np.inf) == gains.argmax(axis=1)).all()


def test_every_combination_is_valued_as_predicting_it_would(table):
    options = {"join": REGIONS, "derive": {"wage": "staff * rent"}, "n_estimators": 10}
    study = gw.Study(table, "sales", **options)
    levers = {"staff": [1, 2, 3, 4, gw.Shift(1)], "region": ["North", "South", "West"]}
    plan = study.optimize(levers, "sales - wage / 2", unobserved=True)

    def value(frame):
        rent = frame.join(REGIONS, "region", maintain_order="left")["rent"]
        return (study.predict(frame) - frame["staff"] * rent / 2).sum()

    gains = dict(plan.policies.select("action", "gain").iter_rows())
    for words, changes in {
        "staff = 2 and region = West": {"staff": 2, "region": pl.lit("West")},
        "staff + 1 and region = South": {"staff": pl.col("staff") + 1, "region": pl.lit("South")},
        "region = North": {"region": pl.lit("North")},
    }.items():
        assert gains[words] == pytest.approx(value(table.with_columns(**changes)) - value(table))
    acts = plan.rows.sort("row")
    altered = table.with_columns(acts["staff"], acts["region"])
    assert acts["gain"].sum() == pytest.approx(value(altered) - value(table))
    assert acts["after"].to_numpy() == pytest.approx(study.predict(altered))
    assert plan.policy_gain <= plan.gain <= acts["gain"].sum() + 1e-6


def test_text_an_expression_and_a_function_are_one_objective(study):
    objectives = [
        "prediction * staff / 2 - 30 * promo",
        pl.col("prediction") * pl.col("staff") / 2 - 30 * pl.col("promo"),
        lambda rows: (
            rows["sales"].to_numpy() * rows["staff"].to_numpy() / 2 - 30 * rows["promo"].to_numpy()
        ),
    ]
    first, *others = (study.optimize({"promo": [False, True]}, it).gain for it in objectives)
    assert first > 0
    assert others == pytest.approx([first, first])


def test_unobserved_situations_are_avoided_unless_allowed(study, table):
    is_weekend = table["day"].dt.weekday() > 5
    plan = study.optimize({"promo": [True], "staff": [9]})
    assert (plan.rows.sort("row")["promo"] == ~is_weekend).all()
    assert plan.rows["staff"].max() == 5
    assert "Saturday or Sunday" in " ".join(plan.notes)
    assert "Ruled out staff = 9" in " ".join(plan.notes)
    assert study.optimize({"promo": [True]}, unobserved=True).rows["promo"].mean() > 0.99


def test_costs_are_for_having_a_value_unless_they_are_one_off(study, table):
    running = study.optimize({"promo": {False: 0, True: 50}})
    assert (running.rows["promo"].sum(), running.spend, running.policy) == (0, 0, {"promo": False})
    assert study.optimize({"promo": [False, True]}, cost="50 * promo").gain == running.gain
    capped = study.optimize({"promo": {False: 0, True: 1}}, budget=100)
    assert (capped.rows["promo"].sum(), capped.spend) == (100, 100)
    assert capped.gain < 0
    for once in (
        {"levers": {"promo": {True: 2}}, "one_off": True},
        {"levers": {"promo": [True]}, "cost": 2},
    ):
        plan = study.optimize(**once, budget=101)
        assert (plan.rows["promo"].sum(), plan.spend) == (table["promo"].sum() + 50, 100)


def test_minimizing_and_rows_whose_objective_is_missing(study, table):
    rows = table.with_columns(weight=pl.when(pl.int_range(pl.len()) >= 10).then(1.0))
    plan = study.optimize({"promo": [False, True]}, "weight * sales", rows, minimize=True)
    assert plan.rows.filter("promo")["row"].sort().to_list()[:10] == list(range(10))
    assert "should lower" in plan.headline
    assert "Left alone 10 rows" in " ".join(plan.notes)


def test_the_objective_combines_models():
    random, n = np.random.default_rng(0), 4_000
    risk, premium = random.random(n), random.choice([100, 200], n)
    frame = pl.DataFrame({"risk": risk, "premium": premium})
    buys = frame.with_columns(buys=random.random(n) < np.where(premium == 100, 0.9, 0.2))
    claims = frame.select(
        "risk", fate=np.where(random.random(n) < 0.8 * (risk > 0.5), "claim", "safe")
    )
    models = {"claim": (gw.Study(claims, "fate", n_estimators=20), "claim")}
    plan = gw.Study(buys, "buys", n_estimators=20).optimize(
        {"premium": [100, 200]}, "buys * (premium - 200 * claim)", models=models
    )
    assert ((plan.rows.sort("row")["premium"] == 200) == pl.Series(risk > 0.5)).mean() > 0.97
    assert len(plan.plot().lines) > 1


def test_levers_set_importance_against_what_can_be_changed(study):
    answer = study.levers({"staff": None, "price": [6, gw.Shift(50)], "promo": None})
    lines = {it["column"]: it for it in answer.table.iter_rows(named=True)}
    assert [name for name in lines if lines[name]["changeable"]] == ["promo", "price", "staff"]
    assert lines["price"]["up"] == pytest.approx(12, rel=0.2)
    assert (lines["price"]["up_at"], lines["price"]["down"]) == ("6", 0)
    assert lines["promo"]["up"] == pytest.approx(20 * 5 / 14, rel=0.25)  # not at weekends
    assert lines["rival"]["importance"] > lines["staff"]["importance"]
    assert "promo moves sales most" in str(answer)
    assert len(answer.plot().patches) == 6


@pytest.mark.parametrize(
    ("levers", "options", "message"),
    [
        (["promo"], {}, "levers must give"),
        ({"promo": []}, {}, "has no values"),
        ({"price": range(10**9)}, {}, "combinations"),
        ({"price": range(50), "rival": range(50)}, {}, "2,601 combinations"),
        ({"promo": {True: "dear"}}, {}, "must be a number"),
        ({"promo": [True]}, {"budget": 5}, "nothing costs"),
        ({"promo": {True: 1}}, {"budget": 5}, "cheapest plan costs"),
        ({"promo": [True]}, {"objective": "prediction * prise"}, "Did you mean 'price'"),
        ({"promo": [True]}, {"objective": "prediction price"}, "out of place"),
        ({"promo": [True]}, {"objective": "prediction - AVG(price)"}, "that row alone"),
        ({"promo": [True]}, {"objective": "region"}, "one number for each row"),
        ({"promo": [True]}, {"objective": lambda rows: [1, 2]}, "one number for each row"),
        ({"promo": [True]}, {"objective": "prediction / 0.0"}, "missing for every row"),
        ({"promo": [True]}, {"models": {"claim": 3}}, "must name Studies"),
    ],
)
def test_bad_input_is_named(study, levers, options, message):
    with pytest.raises(gw.InputError, match=message):
        study.optimize(levers, **options)


def test_the_what_if_command(glasswood, table):
    table.with_columns(code=pl.format("00{}", pl.int_range(pl.len()))).write_csv("shops.csv")
    options = "--set promo=true --scale price=0.9 --shift day=1w --where staff>2 --by region"
    status, printed, _ = glasswood(
        f"what-if shops.csv --target sales --trees 9 --drop code {options} --id code -o out.csv"
    )
    changes = {"promo": True, "price": gw.Scale(0.9), "day": gw.Shift(7)}
    expected = gw.Study(table, "sales", n_estimators=9).what_if(changes, where="staff > 2").rows
    written = pl.read_csv("out.csv", schema_overrides={"code": pl.String})
    assert status == 0
    assert "region: North" in printed
    assert written["change"].to_numpy() == pytest.approx(expected["change"].to_numpy())
    assert written["code"].to_list() == [f"00{it}" for it in expected["row"]]


def test_the_optimize_command(glasswood, table):
    table.write_csv("shops.csv")
    options = "--lever promo=true,false --lever price=6..14/5 --objective sales*price --budget 900"
    status, printed, _ = glasswood(
        f"optimize shops.csv --target sales --trees 9 {options} --cost 9*promo -o a.csv"
    )
    written = pl.read_csv("a.csv")
    assert status == 0
    paid = 9 * table["promo"].sum()
    assert f"after costs, which go from {paid:,} to 900" in " ".join(printed.split())
    assert (written["promo"].sum(), written["price"].median()) == (100, 14)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("what-if", "--set COLUMN=VALUE"),
        ("what-if --set promo", "--set takes"),
        ("what-if --set price=1 --shift price=2", "changed twice"),
        ("what-if --set price=1 -o shops.csv", "shops.csv"),
        ("what-if --set price=1 --join regions.csv -o regions.csv", "regions.csv"),
        ("optimize --lever price=6 --id region", "-o"),
    ],
)
def test_the_commands_refuse_mistakes(glasswood, arguments, message):
    shops(20).write_csv("shops.csv")
    REGIONS.write_csv("regions.csv")
    before = [it.read_bytes() for it in Path().iterdir()]
    status, _, errors = glasswood(f"{arguments} shops.csv --target sales --trees 2")
    assert (status, message in errors) == (2, True)
    assert [it.read_bytes() for it in Path().iterdir()] == before


def test_help_waits_for_no_heavy_import():
    command = [sys.executable, "-X", "importtime", "-m", "glasswood", "optimize", "--help"]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "budget" in ran.stdout
    assert "numba" not in ran.stderr
