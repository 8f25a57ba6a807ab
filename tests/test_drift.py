"""Telling later rows from training rows, and flagging values that training never showed."""

import copy
import pickle
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tables import sales, shops

import glasswood as gw
from glasswood.analysis.trust.drift import findings

N_ROWS = 2000
LATE = pl.int_range(pl.len()) >= 0.8 * pl.len()

pytestmark = pytest.mark.filterwarnings("always::glasswood.DataWarning")


def steady(seed=0, n_rows=N_ROWS):
    """y = 3 a + 2 b + 2 in the north + noise, in order of `day`; `idle` and `name` do nothing."""
    random = np.random.default_rng(seed)
    frame = pl.DataFrame(
        {
            "day": np.datetime64("2024-01-01") + np.arange(n_rows) // 10,
            **{name: random.normal(size=n_rows) for name in ("a", "b", "idle")},
            "region": random.choice(["North", "South", "West"], n_rows),
            "name": [f"n{it}" for it in random.permutation(n_rows)],
        }
    )
    truth = 3 * pl.col("a") + 2 * pl.col("b") + 2 * (pl.col("region") == "North")
    return frame.with_columns(y=truth + pl.Series(random.normal(size=n_rows)))


def study_of(frame, **options):
    return gw.Study(frame, "y", **{"n_estimators": 30, "min_samples_leaf": 3} | options)


def lines(drift):
    return {it["column"]: it for it in drift.table.iter_rows(named=True)}


def codes(study):
    return [it.code for it in findings(study._case)]


@pytest.fixture(scope="module")
def timed():
    return study_of(steady(), time="day")


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("options", [{}, {"time": "day"}, {"one_hot": 5, "fill_median": True}])
def test_alike_rows_raise_no_alarm_though_every_name_is_new(seed, options):
    study = study_of(steady(seed, 600), seed=seed, **options)
    drift = study.drift()
    assert not drift.has_drifted
    assert "no clear difference" in drift.headline
    assert sorted(drift.table["column"]) == sorted(steady().drop("y").columns)
    assert lines(drift)["name"]["new_levels"] == 1
    assert not codes(study)


def test_the_time_drifts_by_construction(timed):
    drift = timed.drift()
    assert drift.table.row(0)[:2] == ("day", "by construction")
    assert drift.auc > 0.99
    assert drift.auc_without_time == pytest.approx(0.5, abs=0.08)
    assert "by construction" in drift.notes[0]


def test_so_do_history_features_which_cannot_be_dropped():
    study = gw.Study(shops(), "sales", time="day", history=["shop"], trial=False, n_estimators=10)
    table = study.drift().table.filter(pl.col("column").str.contains("earlier"))
    assert table["drifts", "drop"].rows() == [("by construction", None)] * 3
    assert not codes(study)


def test_what_groups_share_is_no_drift():
    random = np.random.default_rng(0)
    shop = np.arange(N_ROWS) % 100
    frame = steady().with_columns(shop=shop, floor=random.random(100)[shop])
    assert not study_of(frame, group="shop").drift().has_drifted


def test_giveaways_hide_neither_each_other_nor_a_changed_relation():
    frame = steady().with_row_index("serial")
    frame = frame.with_columns(
        ticket=pl.format("T{}", pl.col("serial") + 10**5),
        twin=pl.col("a") * pl.when(LATE).then(-1).otherwise(1) + pl.col("idle") / 3,
    )
    drift = study_of(frame.drop("idle"), time="day").drift()
    found = lines(drift)
    assert set(drift.table["column"][:3]) == {"day", "serial", "ticket"}
    assert min(found[name]["auc"] for name in ("serial", "ticket")) > 0.99
    assert set(drift.table["column"][3:5]) == {"a", "twin"}
    assert [found[name]["drifts"] for name in ("a", "twin", "b")] == ["jointly", "jointly", "no"]


def test_a_change_of_relation_alone_shows_in_the_overall_figure():
    def with_twin(frame, sign):
        return frame.with_columns(twin=sign * pl.col("a") + pl.col("idle") / 3).drop("idle")

    drift = study_of(with_twin(steady(), 1)).drift(with_twin(steady(1), -1))
    assert drift.auc > 0.85
    assert drift.table["auc"].max() < 0.56
    assert "go together" in drift.headline


@pytest.mark.parametrize("shift", [0.5, 1, 2])
def test_a_columns_figure_is_near_the_best_possible(timed, shift):
    new = steady(1).with_columns(pl.col("b") + shift)
    best = roc_auc_score(np.arange(2 * N_ROWS) >= N_ROWS, [*steady()["b"], *new["b"]])
    found = lines(timed.drift(new))
    assert found["b"]["auc"] == pytest.approx(best, abs=0.035)
    assert [name for name in found if found[name]["drifts"] == "alone"] == ["b"]


@pytest.mark.parametrize("options", [{}, {"one_hot": 5, "fill_median": True}])
def test_shares_outside_training_are_counted_and_weighted(options, tmp_path):
    frame, row = steady(), pl.int_range(pl.len())
    study = study_of(frame[:1500], validation=frame[1500:], **options)
    new = steady(1, 200).select(
        pl.exclude("a", "idle", "region"),
        a=pl.when(row < 20).then(99).when(row >= 30).then("a"),
        idle=pl.col("idle") * 3,
        region=pl.when(row % 4 == 0)
        .then(pl.lit("Mars"))
        .otherwise(pl.col("region").str.to_lowercase()),
    )
    new.write_csv(tmp_path / "new.csv")
    drift = study.drift(tmp_path / "new.csv")
    assert drift.table.equals(study.drift(new.drop("y")).table)
    found, outside = lines(drift), {}
    for name in "a", "b", "idle":
        outside[name] = ~new[name].is_between(frame[name][:1500].min(), frame[name][:1500].max())
        assert found[name]["outside_range"] == pytest.approx(outside[name].sum() / 200)
    assert (found["a"]["new_gaps"], found["region"]["new_levels"]) == (0.05, 0.25)
    assert found["region"]["weighted"] == pytest.approx(0.25 * found["region"]["importance"])
    assert found["idle"]["importance"] < 0.01 < found["region"]["importance"]
    wanted = outside["a"].fill_null(True) | outside["b"] | (new["region"] == "Mars")
    assert drift.rows["row"].to_list() == wanted.arg_true().to_list()
    assert drift.rows.row(0)[1] == "a, region"


def test_validation_rows_are_numbered_as_in_the_table():
    frame = steady().with_columns(a=pl.when(pl.int_range(pl.len()) == 1900).then(99).otherwise("a"))
    rows = study_of(frame.reverse(), time="day").drift().rows
    assert rows.filter(a=99)["row"].to_list() == [99]


def test_advice_to_drop_comes_from_the_training_rows_alone():
    """The sensor reads y, but creeps upwards ever faster."""
    creep = 2 ** (pl.int_range(pl.len()) / 300) / 2
    frame = steady().with_columns(sensor=pl.col("y") + creep).drop("idle", "name")
    study = study_of(frame, time="day")
    found = lines(study.drift())["sensor"]
    errors = [
        it.diagnose().table["error"][-1]
        for it in (study, study_of(frame, time="day", drop="sensor"))
    ]
    assert found["drop"]
    assert found["if_dropped"] == pytest.approx(errors[1] / errors[0] - 1, abs=0.1)
    assert found["if_dropped"] < -3 * found["if_dropped_se"]
    assert "drift-harmful" in codes(study)

    sudden = frame.with_columns(sensor=pl.col("y") + 9 * LATE)
    found = lines(study_of(sudden, time="day").drift())["sensor"]
    assert found["if_dropped"] < -0.5
    assert not found["drop"]


def test_findings_name_only_the_drift_that_matters():
    frame = steady().with_columns(pl.col("a", "idle") + LATE, y=pl.col("y") + 3 * LATE)
    found = {it.code: it.columns for it in findings(study_of(frame, time="day")._case)}
    assert found["drift"] == ("a",)
    strange = LATE & (pl.int_range(pl.len()) % 5 == 0)
    frame = steady().with_columns(
        region=pl.when(strange).then(pl.lit("Mars")).otherwise("region"),
        y=pl.col("y") + 9 * strange,
    )
    assert "unfamiliar-rows" in codes(study_of(frame, time="day"))


@pytest.mark.parametrize(
    "model",
    [RandomForestRegressor(10, random_state=0), make_pipeline(StandardScaler(), Ridge())],
    ids=["forest", "pipeline"],
)
def test_another_model_needs_its_training_rows(model):
    frame = steady(n_rows=800).with_columns(pl.col("b") + 2 * LATE)
    X, y = frame["a", "b", "idle"].to_pandas(), frame["y"].to_numpy()
    model.fit(X[:640], y[:640])
    study = gw.Study.from_model(model, X[640:], y[640:], train=(X[:640], y[:640]))
    assert study.drift().table.row(0)[:2] == ("b", "alone")
    assert "drift" in codes(study)
    study = gw.Study.from_model(model, X[640:], y[640:])
    assert not codes(study)
    with pytest.raises(gw.InputError, match=r"Study\.drift needs .*train="):
        study.drift()


def test_few_rows_and_odd_names(timed):
    row = steady().row(0, named=True) | {"a": 99}
    drift = timed.drift(row)
    assert (drift.auc, drift.table["column"][0], len(drift.rows)) == (None, "a", 1)
    assert "takes 10 new rows" in drift.to_html()
    with pytest.raises(gw.InputError, match="lacks 'a'"):
        timed.drift(steady().drop("a"))
    with pytest.raises(gw.InputError, match="no rows"):
        timed.drift(steady().clear())
    for frame in steady(n_rows=30), steady().select("day", "y"):
        study = study_of(frame, time="day")
        assert not study.drift().has_drifted
        assert not codes(study)

    odd = steady().rename({"a": "*", "b": "[red]$_$", "region": "row"})
    drift = study_of(odd).drift(odd.with_columns(pl.col("[red]$_$") + 9, row=pl.lit("Mars")))
    assert "[red]$_$" in repr(drift)
    assert "[red]$_$" in drift.to_html()
    assert drift.rows.columns == ["row", "unfamiliar", "[red]$_$", "row'"]


@pytest.mark.parametrize("n_classes", [2, 4])
def test_classes(n_classes):
    frame = steady().with_columns(
        y=pl.format("c{}", pl.col("y").rank("ordinal") * n_classes // (N_ROWS + 1)),
        a=pl.col("a") + 2 * LATE,
    )
    found = lines(study_of(frame, time="day").drift())["a"]
    assert found["drifts"] == "alone"
    assert found["importance"] > 0.3
    assert found["if_dropped"] is not None


def test_predict_flags_only_what_is_news_and_matters(glasswood):
    frame = steady().with_row_index("serial").rename({"a": "=a"})
    frame = frame.with_columns(y=pl.col("y") + pl.col("serial") / 200)
    study_of(frame, time="day").save("model.gw", refit=True)
    usual = frame.row(0, named=True) | {"day": date(2030, 1, 1), "serial": 10**6, "name": "new"}
    changes = [
        {},
        {"idle": 99.0},
        {"b": -99.0},
        {"region": "Mars", "=a": None},
        {"region": "north"},
    ]
    pl.DataFrame([usual | it for it in changes]).write_csv("new.csv")
    status, _, notes = glasswood("predict model.gw new.csv --id idle --interval 0.9 -o out.csv")
    found = pl.read_csv("out.csv")
    assert (status, found.columns) == (0, ["idle", "prediction", "lower", "upper", "unfamiliar"])
    assert found["unfamiliar"].to_list() == [None, None, "b", "'=a, region", None]
    assert "Flagged 2 rows" in notes
    assert "day is above its training range in 5 rows" in notes
    glasswood("predict model.gw new.csv --no-flags -o out.csv")
    assert Path("out.csv").read_text().startswith("prediction\n")


def test_a_rows_flag_survives_copying_and_does_not_depend_on_its_company(tmp_path):
    study = gw.Study(
        sales(400), "price", n_estimators=10, order={"region": ["West", "Mid", "South", "North"]}
    )
    new = sales(300).with_columns(pl.col("size") + 20, pl.col("region").replace("West", "Mid"))
    wanted = [
        ", ".join(["size"] * (size > 49) + ["region"] * (region == "Mid")) or None
        for size, region in new["size", "region"].iter_rows()
    ]
    model = study.model
    loaded = gw.load(model.save(tmp_path / "model.gw"))
    for it in model, loaded, copy.deepcopy(model), pickle.loads(pickle.dumps(model)):
        assert it.predict_table(new, flags=True).frame["unfamiliar"].to_list() == wanted
    alone = [model.predict_table(new[at], flags=True).frame["unfamiliar"][0] for at in range(10)]
    assert alone == wanted[:10]
