import json

import numpy as np
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification, make_friedman1, make_regression
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from tables import sales, scores, shops

import glasswood as gw
from glasswood.analysis.trust.leaks import findings
from glasswood.errors import InputError

N = 1200
RANDOM = np.random.default_rng(3)
X = RANDOM.normal(size=(N, 4))
SHARE, NOISE = RANDOM.uniform(0.2, 0.8, N), RANDOM.normal(size=(3, N))
COUNT = RANDOM.integers(1, 9, N)
Y = np.exp(5 + 0.3 * X[:, 0] + 0.2 * np.abs(X[:, 1]) + 0.2 * X[:, 2] + 0.2 * NOISE[2])
WON = (X[:, 0] + X[:, 1] + NOISE[2] > 0.5).astype(int)
NOISY = Y + 0.2 * Y.std() * NOISE[0]


def table(y=Y, features=X, **more):
    return pl.DataFrame({f"x{at}": it for at, it in enumerate(features.T)} | more | {"y": y})


def study(frame, target="y", **options):
    return gw.Study(frame, target, **{"n_estimators": 10, "min_samples_leaf": 3} | options)


def kinds(frame, target="y", **options):
    return dict(study(frame, target, **options).leakage().table.select("column", "kind").rows())


OF_A_QUANTITY = {
    "copy": ("disguise", {"a": Y}),
    "monotone": ("disguise", {"a": 1 / Y}),
    "rounded": ("disguise", {"a": Y.round(-2)}),
    "flag": ("disguise", {"a": Y > 200}),
    "bands": ("disguise", {"a": np.array(["low", "mid", "high"])[np.digitize(Y, [150, 250])]}),
    "with gaps": ("too good", {"a": np.where(SHARE < 0.4, np.nan, Y)}),
    "text": ("disguise", {"a": [f"sale {at}: ${y:,.2f}" for at, y in enumerate(Y)]}),
    "noisy": ("disguise", {"a": 7 + NOISY / 100}),
    "same units": ("too good", {"a": NOISY}),
    "only if high": ("missing", {"a": np.where(Y > 200, SHARE, np.nan)}),
    "sum": ("parts", {"a": Y * SHARE, "b": Y * (1 - SHARE)}),
    "difference": ("parts", {"a": Y + 1e4 * SHARE, "b": 1e4 * SHARE}),
    "product": ("parts", {"a": (Y / COUNT).round(2), "b": COUNT}),
    "three factors": ("parts", {"a": Y / COUNT / SHARE, "b": COUNT, "c": SHARE}),
    "weighted": ("parts", {"a": (Y - 70 * COUNT) / 0.3, "b": 100 * COUNT}),
}
OF_A_CLASS = {
    "relabelled": ("disguise", {"a": np.where(WON, "paid", "open")}),
    "mislabelled": ("disguise", {"a": np.where(WON ^ (SHARE < 0.23), "paid", "open")}),
    "noisy": ("too good", {"a": WON + 0.2 * NOISE[0]}),
    "filled in": ("missing", {"a": np.where(WON ^ (SHARE < 0.22), NOISE[0], np.nan)}),
    "seldom filled in": ("missing", {"a": np.where((WON == 0) & (SHARE < 0.3), NOISE[0], np.nan)}),
    "cut from it": ("too good", {"a": np.exp(X[:, 0] + X[:, 1] + NOISE[2])}),
    "else zero": ("missing", {"a": WON * (SHARE < 0.6) * SHARE}),
}


@pytest.mark.parametrize("log_target", [False, True])
@pytest.mark.parametrize(("kind", "planted"), OF_A_QUANTITY.values(), ids=OF_A_QUANTITY)
def test_planted_leaks_of_a_quantity(kind, planted, log_target):
    assert kinds(table(**planted), log_target=log_target) == dict.fromkeys(planted, kind)


@pytest.mark.parametrize(("kind", "planted"), OF_A_CLASS.values(), ids=OF_A_CLASS)
def test_planted_leaks_of_a_class(kind, planted):
    assert kinds(table(WON, **planted), one_hot=3, fill_median=True) == {"a": kind}


def test_a_rare_class_is_not_lost_from_the_sample():
    random = np.random.default_rng(0)
    y = np.arange(30_000) % 500 == 0
    frame = table(y, random.normal(size=(len(y), 80)), a=np.where(y, "fraud", "fine"))
    assert kinds(frame, n_estimators=1, max_samples=100) == {"a": "disguise"}


def clean_tables(seed):
    random = np.random.default_rng(seed)
    x, noise = random.normal(size=(600, 4)), random.normal(size=600)
    alike = x + x[:, 3:]
    yield table(3 * x[:, 0] + x[:, 1] + noise / 2, x)
    yield table(20 * x[:, 0] + x[:, 1] + noise / 5, x)
    yield table(x[:, 0] + 0.3 * x[:, 1] + 0.3 * noise, x)
    yield table(3 * alike[:, 0] + alike[:, 1] + noise / 2, alike)
    yield table(2 * x[:, 0] + noise / 10, x)
    yield table(2 * x[:, 0], x[:, :1])
    yield table(3 * x[:, 0] + x[:, 1] + noise / 2 > 0, x)
    yield table(x[:, 1] + 20 * (x[:, 0] > 0), x[:, 2:], switch=x[:, 0] > 0)
    yield table((x[:, 0] > -1) * np.exp(5 + x[:, 1] / 3 + noise / 3), x[:, 1:], on=x[:, 0] > -1)
    yield table((x[:150, 0] > 0).repeat(4), x, customer=np.arange(150).repeat(4).astype(str))
    for make in make_friedman1, make_classification, make_regression:
        yield table(*make(600, 10, random_state=seed)[::-1])


@pytest.mark.parametrize("seed", range(3))
def test_clean_tables_raise_no_alarm(seed):
    assert [found for frame in clean_tables(seed) if (found := kinds(frame))] == []


def test_no_suspect_leaves_an_empty_table_and_the_score_alone():
    clean = study(sales(), "price")
    found = clean.leakage()
    assert found.table.is_empty()
    assert found.table.schema == study(table(a=Y)).leakage().table.schema
    assert found.headline == "No column looks as if it gives price away."
    assert "leak" not in clean.score().headline
    assert findings(clean._case) == []
    assert "<svg" not in found.to_html()
    assert len(found.plot().patches) == 1


def test_history_features_are_not_suspects():
    frame = shops().filter(~pl.col("promotion")).drop("promotion")
    assert kinds(frame, "sales", time="day", history=["shop"], trial=False) == {}


def test_what_a_trend_runs_along_is_no_suspect():
    frame = table(2 * X[:, 0] + NOISE[0] / 1000)
    assert kinds(frame) == {"x0": "disguise"}
    assert kinds(frame, trend="x0") == {}


def test_a_close_copy_is_found_whatever_its_noise_happens_to_be():
    for noise in np.random.default_rng(0).normal(size=(12, 400)):
        frame = table().head(400).with_columns(a=3 * (Y[:400] + 0.13 * Y.std() * noise))
        assert set(kinds(frame)) == {"a"}


@pytest.mark.parametrize(("n_distinct", "n_rows"), [(1000, 1100), (300, 1500), (40, 800)])
def test_repeated_rows_neither_make_a_leak_nor_hide_one(n_distinct, n_rows):
    y, rows = 3 * X[:, 0] + X[:, 1] + NOISE[0], np.arange(n_rows) % n_distinct
    frame = table(y)[rows].with_columns(visit=np.random.default_rng(0).normal(size=n_rows))
    assert kinds(frame) == {}
    assert kinds(frame.with_columns(tax=pl.col("y") / 5)) == {"tax": "disguise"}


def test_a_fellow_outcome_is_too_good():
    random, frame = np.random.default_rng(0), shops(n_shops=20)
    customers = frame["sales"] / 10 * random.lognormal(0, 0.15, len(frame))
    basket = random.uniform(8, 12, 20)[frame["shop"]] * random.lognormal(0, 0.03, len(frame))
    frame = frame.with_columns(customers=customers, sales=customers * basket)
    assert kinds(frame, "sales", time="day") == {"customers": "too good"}


def test_proxies_come_to_light_once_a_suspect_is_set_aside():
    echo, base = NOISY + 0.6 * Y.std() * NOISE[1], 1e4 * SHARE
    assert set(kinds(table(a=NOISY, echo=echo))) == {"a", "echo"}
    found = kinds(table(a=NOISY, start=base, end=base + NOISY))
    assert found == {"a": "too good", "start": "proxy", "end": "proxy"}


def test_of_a_plan_and_what_happened_only_the_second_is_a_suspect():
    random = np.random.default_rng(0)
    line, n = random.integers(30, size=3000), 3000
    due, miles = random.uniform(300, 1300, 30)[line], random.uniform(50, 900, 30)[line]
    late, slow = random.exponential(20, n), random.normal(0, 5, n)
    frame = pl.DataFrame(
        {"line": line.astype(str), "due": due, "miles": miles, "left": due + late, "late": late}
        | {"took": miles / 3 + slow, "y": late + slow + random.normal(0, 4, n)}
    )
    assert set(kinds(frame)) == {"late", "left", "took"}


def test_known_columns_end_the_question():
    frame = table(price=Y / COUNT, sold=COUNT)
    assert kinds(frame, known="price") == {"sold": "parts"}
    assert "leak" not in study(frame, known=["price", "sold"]).score().headline
    with pytest.raises(InputError, match="Did you mean 'price'"):
        study(frame, known=["prices"])


def test_the_errors_are_those_of_studies_with_and_without():
    frame = table(WON, a=np.where(WON, 1, np.nan), b=np.where(WON * COUNT > 6, 1, np.nan))
    leaky = study(frame)
    found, clean = leaky.leakage(), scores(study(frame, drop=["a", "b"]))["brier"]
    row = found.table.row(by_predicate=pl.col("column") == "b", named=True)
    assert row["question"] == "Is b known before the outcome?"
    assert row["error_without"] == pytest.approx(clean, rel=0.1)
    assert row["error_with"] == pytest.approx(scores(study(frame, drop="a"))["brier"], rel=0.1)
    assert [round(bar.get_width(), 6) for bar in found.plot().patches][:2] == [
        round(row[name], 6) for name in ("error_without", "error_with")
    ]
    first, second = findings(leaky._case)
    assert (first.code, first.columns, second.columns) == ("leak-missing", ("a",), ("b",))
    assert "--drop b" in second.next_step
    assert first.cost > 1
    assert "a" in leaky.importance().table["column"]


@pytest.mark.parametrize("n_rows", [500, N])
def test_every_score_says_what_it_rests_on(n_rows):
    frame = table(**{"paid out": Y}).head(n_rows)
    leaky, clean = study(frame, test=0.1), study(frame, test=0.1, drop="paid out")
    for ask in lambda it: it.score(), lambda it: it.unseal():
        said, honest = ask(leaky), ask(clean)
        figure = float(said.headline.partition("by about ")[2].split()[0])
        lead = honest.table.row(by_predicate=pl.col("set") == honest.lead, named=True)
        assert figure == pytest.approx(lead["mae"], rel=0.1)
        assert "--drop 'paid out'" in json.loads(said.to_json())["headline"]
    for said in leaky.backtest(), leaky.compare(Ridge()):
        figure = said.headline.partition("paid out: without it, the forest's RMSE is about ")[2]
        assert float(figure.split(". ")[0]) == pytest.approx(
            clean.backtest().table["rmse"].mean(), rel=0.2
        )


def test_the_command_line_warns_until_it_is_answered(glasswood, tmp_path):
    table(a=Y).write_csv(tmp_path / "t.csv")
    assert "--drop" in glasswood("report t.csv --target y --trees 5")[1]
    assert "a leak in a" in (tmp_path / "report.html").read_text()
    for answer, warns in ("", True), ("--known a", False), ("--drop a", False):
        status, out, _ = glasswood(f"fit t.csv --target y --trees 5 {answer}")
        assert not status
        assert ("leak" in out) == warns


@pytest.mark.parametrize("has_training", [False, True])
@pytest.mark.parametrize(
    "model", [RandomForestRegressor(5, random_state=0), make_pipeline(Ridge())]
)
def test_other_models(model, has_training):
    features = table(a=Y).drop("y").to_pandas()
    train = features[:800], Y[:800]
    given = model.fit(*train), features[800:], Y[800:]
    adopted = gw.Study.from_model(*given, train=train if has_training else None)
    found = adopted.leakage().table
    assert found["column"].to_list() == ["a"]
    assert found["error_without"].count() == has_training
    assert "a leak in a" in adopted.score().headline
    assert (findings(adopted._case)[0].cost is not None) == has_training
    assert gw.Study.from_model(*given, known="a").leakage().table.is_empty()


def test_a_score_does_not_rest_on_a_column_that_the_model_ignores():
    features = table(a=Y).drop("y").to_pandas()
    model = make_pipeline(make_column_transformer(("passthrough", ["x0"])), Ridge())
    assert "leak" not in gw.Study.from_model(model.fit(features, Y), features, Y).score().headline


@pytest.mark.parametrize("n_rows", [10, 30, 200])
@pytest.mark.parametrize("y", [Y, WON], ids=["quantity", "class"])
def test_awkward_columns_are_no_trouble(y, n_rows):
    awkward = {
        "empty": np.full(N, np.nan),
        "constant": np.ones(N),
        "huge": 1e307 * SHARE,
        "infinite": np.where(SHARE < 0.3, np.inf, NOISE[0]),
        "twin": X[:, 3],
        "day": np.datetime64("2020-01-01") + COUNT,
    }
    found = kinds(table(y, **awkward, **{"*": y}).head(n_rows))
    assert set(found) <= {"*"}
    assert found or n_rows < 200
