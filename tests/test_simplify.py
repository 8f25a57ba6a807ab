import copy
import json
import pickle

import numpy as np
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import root_mean_squared_error as rmse
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from tables import sales, scores, shops

import glasswood as gw

QUICK = {"n_estimators": 30, "n_jobs": 1}


def noise(n_rows, n_columns, seed=0):
    values = np.random.default_rng(seed).random((n_rows, n_columns))
    return pl.DataFrame(values, [f"x{at}" for at in range(n_columns)])


def with_target(frame, truth, spread=0.3):
    misses = np.random.default_rng(99).normal(0, spread, len(frame))
    return frame.with_columns(y=truth + pl.Series(misses))


def planted(n_rows):
    """x0 is strong and has a copy, x1 is weak, and x2 and x3 act only together."""
    x0, x1, x2, x3 = (pl.col(f"x{at}") for at in range(4))
    frame = noise(n_rows, 12).with_columns(copy=x0.exp())
    return with_target(frame, 3 * x0 + 0.6 * x1 + 1.5 * ((x2 > 0.5) ^ (x3 > 0.5)))


@pytest.fixture(scope="module")
def pair():
    study = gw.Study(planted(2500), "y", **QUICK)
    assert study.model  # what is cached must not pass to the new Study
    assert study.contents
    return study, study.simplify()


def test_noise_and_one_copy_go_and_weak_or_joint_effects_stay(pair):
    result = pair[1].simplification
    (twin,) = {"x0", "copy"} & set(result.kept)
    assert set(result.kept) == {twin, "x1", "x2", "x3"}
    reasons = result.table.filter(kept=False)["reason"].to_list()
    assert sorted(reasons) == ["adds little"] * 8 + [f"repeats {twin}"]


def test_it_is_the_study_that_drop_would_make(pair):
    study, simpler = pair
    frame, result = planted(2500), simpler.simplification
    by_hand = gw.Study(frame, "y", drop=result.dropped, **result.settings, **QUICK)
    np.testing.assert_array_equal(simpler.predict(frame[result.kept]), by_hand.predict(frame))
    assert result.before == pytest.approx(scores(study)["rmse"])
    assert result.after == pytest.approx(scores(by_hand)["rmse"])
    assert len(study.importance().table) > len(simpler.importance().table)
    with pytest.raises(gw.InputError, match="simplify"):
        study.simplification  # noqa: B018


def test_the_new_study_ships(pair, tmp_path):
    simpler = pair[1]
    result = simpler.simplification
    rows = planted(50)[result.kept]
    loaded = gw.load(simpler.save(tmp_path / "simpler.gw"))
    for model in loaded, pickle.loads(pickle.dumps(simpler.model)), copy.deepcopy(simpler):
        np.testing.assert_array_equal(model.predict(rows), simpler.predict(rows.to_pandas()))
    np.testing.assert_array_equal(loaded.predict_interval(rows), simpler.predict_interval(rows))
    assert simpler.refit().predict_interval(rows).shape == (50, 2)
    assert "With 4 of the 13 columns" in simpler.report(tmp_path / "report.html").read_text("utf-8")
    assert "repeats" in repr(result)
    assert "<svg" in result.to_html()
    assert len(json.loads(result.to_json())["table"]) == 13


def test_the_validation_rows_choose_nothing():
    frame = planted(900)
    honest, flipped = frame[700:], frame[700:].with_columns(y=5 * pl.col("x9"))
    first, second = (
        gw.Study(frame[:700], "y", validation=it, **QUICK).simplify().simplification
        for it in (honest, flipped)
    )
    assert first.steps.equals(second.steps)
    assert first.after != second.after


def test_a_target_of_pure_noise_is_not_flattered():
    explained = []
    for seed in range(3):
        study = gw.Study(noise(150, 41, seed), "x40", **QUICK)
        simpler = study.simplify()
        lead = simpler.score().lead
        assert lead == "validation" or not simpler.simplification.dropped
        assert simpler.simplification.after == pytest.approx(scores(simpler)["rmse"])
        explained.append(scores(simpler, lead)["r2"])
    assert np.mean(explained) < 0.02


def test_attempts_grow_with_the_logarithm_of_the_columns():
    frame = with_target(noise(200, 256), 4 * pl.col("x7") + 3 * pl.col("x200"))
    result = gw.Study(frame, "y", **QUICK).simplify().simplification
    assert set(result.kept[:2]) == {"x7", "x200"}
    assert len(result.kept) <= 5
    assert len(result.steps) <= 30


def test_luck_among_many_columns_does_not_cost_the_many_weak_ones():
    frame = noise(120, 200)
    shared = pl.Series(np.random.default_rng(1).normal(size=120))
    frame = frame.with_columns(pl.all() + 0.08 * shared).with_columns(y=shared)
    result = gw.Study(frame, "y", **QUICK).simplify().simplification
    assert len(result.kept) >= 45
    assert any("by luck" in note for note in result.notes)


def test_small_losses_do_not_pile_up():
    frame = with_target(noise(2500, 16), pl.sum_horizontal(pl.all()), spread=1.5)
    study = gw.Study(frame, "y", min_samples_leaf=20, **QUICK)
    strict, loose = (study.simplify(tolerance=it).simplification for it in (0.01, 0.1))
    for result in strict, loose:
        made = result.steps.filter("holds")
        assert (made["change"] + made["change_se"] <= result.tolerance).all()
        assert result.after / result.before < 1.02 + result.tolerance
    assert len(loose.kept) < len(strict.kept)


def test_near_duplicates_stay_if_their_difference_matters():
    frame = noise(1200, 4).with_columns(late=pl.col("x0") + 0.3 * pl.col("x1")).drop("x1")
    study = gw.Study(with_target(frame, 10 * (pl.col("late") - pl.col("x0"))), "y", **QUICK)
    assert study.redundancy().groups == [("x0", "late")]
    assert set(study.simplify().simplification.kept) == {"x0", "late"}


def test_noise_is_not_kept_to_make_up_the_features_tried():
    frame = with_target(noise(1000, 6), pl.sum_horizontal("x0", "x1", "x2"), 0.02)
    assert set(gw.Study(frame, "y", **QUICK).simplify().simplification.kept) == {"x0", "x1", "x2"}
    own = gw.Study(frame, "y", max_features=0.5, **QUICK).simplify().simplification
    assert own.settings == {}


def test_a_copy_is_not_kept_to_give_its_twin_more_draws():
    study = gw.Study(sales(800).with_columns(double=2 * pl.col("size")), "price", **QUICK)
    assert len({"size", "double"} & set(study.simplify().simplification.kept)) == 1


def test_parts_give_way_to_their_total():
    frame = noise(1000, 2).with_columns(total=pl.col("x0") + pl.col("x1"))
    study = gw.Study(with_target(frame, 3 * pl.col("total"), 0.02), "y", **QUICK)
    assert study.simplify().simplification.kept == ["total"]


def test_a_date_that_carries_a_trend_stays_and_blocks_nothing():
    frame = shops(120, 8).hstack(noise(960, 6))
    frame = frame.with_columns(pl.col("sales") + pl.int_range(960) / 4)
    result = gw.Study(frame, "sales", time="day", **QUICK).simplify().simplification
    assert {"day", "shop", "promotion"} <= set(result.kept)
    assert len(result.dropped) >= 5
    assert "windows" in result.notes[-1]


def test_a_column_that_only_names_the_group_goes():
    random = np.random.default_rng(0)
    person = random.integers(400, size=4000)
    frame = noise(4000, 2).with_columns(person=person, badge=random.random(400)[person])
    frame = with_target(frame, 4 * pl.col("x0") + pl.Series(random.normal(size=400)[person]))
    result = gw.Study(frame, "y", group="person", **QUICK).simplify().simplification
    assert "badge" in result.dropped
    assert "x0" in result.kept


@pytest.mark.parametrize("n_classes", [2, 4])
def test_classes(n_classes):
    label = (pl.col("x0") * n_classes).cast(pl.Int64).cast(pl.String).str.pad_start(2, "c")
    simpler = gw.Study(noise(500, 5).with_columns(y=label), "y", **QUICK).simplify()
    assert simpler.simplification.kept == ["x0"]
    assert simpler.predict({"x0": 0.1}) == ["c0"]
    again = simpler.simplify()
    assert again.simplification.headline.startswith("No column")
    assert again.simplification.plot()
    assert set(simpler.notes) < set(again.notes)


def test_keep_and_options_that_name_columns():
    options = {"baseline": "x1", "monotonic_cst": {"x0": 1, "x3": 1}, "fill": {"x3": 0}}
    study = gw.Study(with_target(noise(600, 6), 4 * pl.col("x0")), "y", **options, **QUICK)
    table = study.simplify(keep="x2").simplification.table
    reasons = dict(table.select("column", "reason").rows())
    assert (reasons["x1"], reasons["x2"]) == ("a key of the baseline", "named in keep")
    assert reasons["x3"] == "adds little"
    with pytest.raises(gw.InputError, match="Did you mean 'x2'"):
        study.simplify(keep=["xx2"])
    with pytest.raises(gw.InputError, match="tolerance"):
        study.simplify(tolerance=5)


def test_derived_and_joined_columns_ask_only_for_what_they_need(tmp_path):
    frame = noise(800, 4).with_columns(shop=pl.int_range(800) % 20, van=pl.int_range(800) % 7)
    sides = [
        pl.DataFrame({"shop": range(20), "rent": np.random.default_rng(0).random(20)}),
        pl.DataFrame({"van": range(7), "seats": [2] * 7}),
    ]
    truth = 4 * (pl.col("x0") - pl.col("x1") + pl.Series(sides[0]["rent"][frame["shop"]]))
    derive = {"gap": "x0 - x1", "idle": "x2 * x3", "idler": "idle + 1"}
    study = gw.Study(with_target(frame, truth), "y", join=sides, derive=derive, **QUICK)
    simpler = study.simplify()
    assert set(simpler.simplification.kept) == {"gap", "rent"}
    rows = frame["x0", "x1", "shop"]
    loaded = gw.load(simpler.save(tmp_path / "simpler.gw"))
    np.testing.assert_array_equal(loaded.predict(rows), simpler.predict(frame))


def test_history_keeps_its_keys():
    frame = shops(120, 8, drift=2)
    simpler = gw.Study(frame, "sales", time="day", history="shop", trial=False, **QUICK).simplify()
    assert "noise" in simpler.simplification.dropped
    assert "shop" in simpler.simplification.kept
    assert len(simpler.predict(frame["day", "shop", "promotion"])) == len(frame)


def test_where_says_which_rows_must_hold():
    frame = sales(1200)
    simpler = gw.Study(frame, "price", **QUICK).simplify(where="region = 'North'")
    assert "colour" in simpler.simplification.dropped
    assert "North" in simpler.simplification.headline
    assert "North" not in simpler.importance().headline
    x0, x1, x2 = (pl.col(f"x{at}") for at in range(3))
    study = gw.Study(with_target(noise(1200, 3), 4 * x0 + 2 * x1 * (x2 > 0.5)), "y", **QUICK)
    assert "x1" in study.simplify(tolerance=0.05).simplification.kept
    assert "x1" in study.simplify(tolerance=0.05, where="x2 < 0.4").simplification.dropped


def test_too_few_rows_are_refused():
    with pytest.raises(gw.InputError, match="Add rows"):
        gw.Study(noise(10, 3), "x0", **QUICK).simplify()


@pytest.mark.parametrize(
    ("model", "form"),
    [
        (RandomForestRegressor(10, min_samples_leaf=3), pl.DataFrame.to_numpy),
        (gw.RandomForestRegressor(20, min_samples_leaf=3), pl.DataFrame.clone),
        (Ridge(), pl.DataFrame.to_numpy),
        (
            make_pipeline(
                make_column_transformer((StandardScaler(), ["x0", "x1", "x2", "x3"])), Ridge()
            ),
            lambda frame: frame.to_pandas().set_axis(range(len(frame), 0, -1)),
        ),
    ],
)
def test_a_model_from_elsewhere_is_fitted_again_on_the_columns_that_matter(model, form):
    table = with_target(noise(600, 4), 3 * pl.col("x1") + 2 * pl.col("x3"))
    (X, y), (X_valid, y_valid) = ((it.drop("y"), it["y"]) for it in (table[:500], table[500:]))
    train = form(X), y.scatter(0, None)
    model.fit(form(X[1:]), y[1:])
    study = gw.Study.from_model(model, form(X_valid), y_valid, train=train, known=["x0", "x1"])
    simpler = study.simplify(tolerance=0.05)
    result, predicted = simpler.simplification, simpler.predict(X_valid["x1", "x3"])
    assert sorted(result.kept) == sorted(simpler.importance().table["column"]) == ["x1", "x3"]
    assert result.before == pytest.approx(rmse(y_valid, model.predict(form(X_valid))))
    assert result.after == pytest.approx(rmse(y_valid, predicted))
    assert result.after < 0.4
    assert simpler._case.known == ("x1",)
    assert ("SHAP" in simpler.explain(rows=2).notes[0]) != hasattr(model, "n_estimators")


def test_a_classifier_from_elsewhere_keeps_its_classes():
    table = sales(500).drop("sold").with_columns(price=pl.col("price") > 170).to_pandas()
    texts = make_column_transformer((OneHotEncoder(), ["region", "colour"]), ("passthrough", [0]))
    model = make_pipeline(texts, LogisticRegression(max_iter=999))
    model.fit(table[:400].drop(columns="price"), table["price"][:400])
    study = gw.Study.from_model(model, table[400:], "price", train=table[:400])
    simpler = study.simplify(tolerance=0.05)
    assert simpler.simplification.dropped == ["colour"]
    assert (simpler.predict(table[["size", "region"]]) == table["price"]).mean() > 0.85


def test_a_model_that_cannot_be_fitted_again_is_refused_by_name(pair):
    table = planted(60)
    with pytest.raises(gw.InputError, match=r"simplify needs the rows"):
        gw.Study.from_model(Ridge().fit(table.drop("y"), table["y"]), table, "y").simplify()
    with pytest.raises(gw.InputError, match=r"simplify needs an estimator"):
        gw.Study.from_model(pair[0].model, table, "y", train=table).simplify()


def test_columns_that_are_known_in_advance_stay_so():
    table = with_target(noise(400, 3), pl.col("x0"), spread=0.01)
    assert gw.Study(table, "y", **QUICK).leakage().table["column"].to_list() == ["x0"]
    simpler = gw.Study(table, "y", known="x0", **QUICK).simplify()
    assert simpler.simplification.dropped
    assert simpler.leakage().table.is_empty()
