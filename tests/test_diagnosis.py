"""Telling overfitting from a changed world, on planted truths."""

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor
from tables import make_problem

import glasswood as gw
from glasswood.analysis.trust.diagnosis import findings
from glasswood.analysis.trust.diagnosis.smoothing import stunted

A, B, NOISE = pl.col("a"), pl.col("b"), pl.col("noise")
ROW = pl.int_range(pl.len())
LATE = 0.8 * pl.len() <= ROW
CLEAN = 3 * A + 2 * B + NOISE


def table(y, seed=0, n_rows=2000):
    values = np.random.default_rng(seed).normal(size=(n_rows, 4))
    frame = pl.DataFrame(values, ["a", "b", "idle", "noise"])
    return frame.with_columns(day=ROW // 10, y=y).drop("noise")


def study_of(frame, **options):
    return gw.Study(frame, "y", **{"n_estimators": 40} | options)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("time", [None, "day"])
@pytest.mark.parametrize("y", [CLEAN, CLEAN > 0], ids=["numbers", "classes"])
def test_a_clean_table_is_well_though_training_error_is_far_lower(y, time, seed):
    found = study_of(table(y, seed, 1000), time=time, min_samples_leaf=3).diagnose()
    assert found.table["error"][0] < 0.8 * found.table["error"][1]
    assert not found.causes
    assert found.headline.startswith("Nothing")


def test_the_figures_are_those_of_score():
    study = study_of(table(CLEAN), time="day")
    wanted = study.score().table["set", "rows", "rmse", "rmse_se"].head(3)
    assert study.diagnose().table[:, :4].rows() == wanted.rows()
    assert "validation" in study.diagnose().to_html()


@pytest.mark.parametrize("y", [NOISE, NOISE > 0], ids=["numbers", "classes"])
def test_noise_is_overfitted_only_by_tiny_leaves(y):
    causes = [study_of(table(y), min_samples_leaf=it).diagnose().causes for it in (1, 30)]
    assert causes == [("overfitting", "little-signal"), ("little-signal",)]


def test_the_remedy_for_overfitting_works():
    frame = table(A + 2 * NOISE, n_rows=4000).select("a", "y")
    study = study_of(frame, min_samples_leaf=1)
    (found,) = findings(study._case)
    size = int(found.next_step.partition("=")[2].split()[0])
    mended = study_of(frame, min_samples_leaf=size).diagnose()
    assert (found.code, mended.causes) == ("overfitting", ())
    gain = np.log(study.diagnose().table["error"][-1] / mended.table["error"][-1])
    assert found.cost == pytest.approx(gain, abs=0.05)


@pytest.mark.parametrize(
    ("y", "words"),
    [
        (pl.when(LATE).then(-3 * A + 2 * B + NOISE).otherwise(CLEAN), "learned from."),
        (CLEAN + 5 * LATE, "too low."),
        (pl.when(LATE).then(NOISE).otherwise(A + 1.5 * NOISE), "explains none"),
    ],
    ids=["relation", "level", "calm"],
)
def test_a_changed_world(y, words):
    found = study_of(table(y), time="day").diagnose()
    assert found.causes == ("changed-world",)
    assert words in found.headline
    assert "recency" in found.notes[0]


def test_values_beyond_the_range_are_blamed():
    shift = 9 * (LATE & (ROW % 3 == 0))
    frame = table(CLEAN + 3 * shift).with_columns(A + shift)
    (found,) = findings(study_of(frame, time="day")._case)
    assert (found.code, found.columns) == ("changed-world", ("a",))


def test_new_groups_are_no_changed_world():
    shop = np.arange(2000) % 20 + 20 * (np.arange(2000) >= 1600) * (np.arange(2000) % 2)
    levels = np.random.default_rng(1).normal(0, 5, 40)[shop]
    frame = table(CLEAN + pl.Series(levels)).with_columns(shop=pl.format("s{}", pl.Series(shop)))
    (found,) = findings(study_of(frame, time="day")._case)
    assert (found.code, found.columns) == ("new-groups", ("shop",))


@pytest.mark.parametrize(
    ("model", "y", "causes"),
    [
        (RandomForestRegressor(30, min_samples_leaf=5, random_state=0), CLEAN, ()),
        (DecisionTreeRegressor(random_state=0), A + NOISE, ("overfitting",)),
        (KNeighborsRegressor(1), A + NOISE, ("overfitting",)),
        (make_pipeline(StandardScaler(), Ridge()), CLEAN, ()),
        (make_pipeline(StandardScaler(), Ridge()), CLEAN - 6 * A * LATE, ("changed-world",)),
    ],
)
def test_other_models(model, y, causes):
    frame = table(y)
    X, y = frame["a", "b", "idle"].to_numpy(), frame["y"].to_numpy()
    given = model.fit(X[:1600], y[:1600]), X[1600:], y[1600:]
    assert gw.Study.from_model(*given, train=(X[:1600], y[:1600])).diagnose().causes == causes
    study = gw.Study.from_model(*given)
    assert not findings(study._case)
    with pytest.raises(gw.InputError, match=r"Study\.diagnose needs .*train="):
        study.diagnose()


def test_a_model_that_cannot_be_refitted_is_not_guessed_at():
    class Rule:
        def predict(self, X):
            return X[:, 0]

    X, y = make_problem("squared_error", 200, 2)
    found = gw.Study.from_model(Rule(), X[150:], y[150:], train=(X[:150], y[:150])).diagnose()
    assert found.table["set"].to_list() == ["training", "validation"]
    assert "cannot be told" in found.headline


def test_stunted_trees_are_those_that_stop_at_small_nodes():
    X, y = make_problem("squared_error", 500, 1)
    whole, stopped = (gw.DecisionTreeRegressor(min_samples_split=it).fit(X, y) for it in (2, 30))
    twice = stunted(whole.forest_.joined([whole.forest_] * 2), 30)
    np.testing.assert_allclose(twice.predict(X, 1)[:, 0], stopped.predict(X), rtol=1e-6)
