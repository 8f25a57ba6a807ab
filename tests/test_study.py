"""Studies of tables whose truth is known."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from tables import sales, scores

import glasswood as gw

SALES = sales()
LATEST = SALES.filter(pl.col("sold") >= pl.col("sold").sort().get(1200))
BANDS = SALES.with_columns(
    price=np.array(["low", "mid", "high"])[np.digitize(SALES["price"], [140, 185])]
)


@pytest.fixture(scope="module")
def study():
    return gw.Study(SALES, "price", time="sold")


def test_the_validation_rows_teach_the_forest_nothing(study):
    is_latest = pl.col("sold") >= LATEST["sold"].min()
    spoiled = SALES.with_columns(
        price=pl.when(is_latest).then(-1).otherwise("price"),
        region=pl.when(is_latest).then(pl.lit("East")).otherwise("region"),
    )
    np.testing.assert_array_equal(
        gw.Study(spoiled, "price", time="sold").predict(SALES), study.predict(SALES)
    )


def test_a_word_among_numbered_classes_is_a_class_when_classes_are_asked_for():
    table = SALES.with_columns(rooms=(pl.col("size") // 12).cast(pl.String).replace("4", "4+"))
    study = gw.Study(table, "rooms", task="classification", n_estimators=10)
    assert set(study.predict(table)) == {"0", "1", "2", "3", "4+"}


def test_rows_without_a_target_or_a_time_are_counted():
    row = pl.int_range(pl.len())
    gappy = SALES.with_columns(
        price=pl.when(row < 3).then(np.nan).otherwise("price"), sold=pl.when(row != 9).then("sold")
    )
    notes = gw.Study(gappy, "price", time="sold", n_estimators=2).notes
    assert notes == ["Left out 3 rows with no price.", "Left out 1 row with no sold."]


def test_the_task_is_inferred_stated_and_can_be_overridden():
    table = SALES.with_columns(grade=pl.col("size") // 10, large=pl.col("size") // 25)
    assert "--task" in gw.Study(table, "grade", n_estimators=2).notes[0]
    for study in gw.Study(table, "grade", task="classification"), gw.Study(table, "large"):
        assert "accuracy" in study.score().table.columns


def test_negative_targets_are_clipped_and_counted_on_request():
    table = SALES.with_columns(price=pl.col("price") - 110)
    options = {"log_target": True, "n_estimators": 3}
    study = gw.Study(table, "price", clip_negative=True, **options)
    assert study.notes == [f"Took {(table['price'] < 0).sum()} negative values of price as 0."]
    clipped = gw.Study(table.with_columns(pl.col("price").clip(0)), "price", **options)
    np.testing.assert_array_equal(study.predict(table), clipped.predict(table))


def test_a_placeholder_in_the_target_leaves_its_row_out():
    table = SALES.with_columns(price=pl.when(pl.col("size") == 3).then(-200).otherwise("price"))
    study = gw.Study(table, "price", placeholders=-200, n_estimators=2)
    assert study.notes == [f"Left out {(SALES['size'] == 3).sum()} rows with no price."]


def test_ids_are_left_out_and_only_new_levels_that_matter_are_counted():
    table = SALES.with_columns(id=pl.format("no. {}", pl.int_range(pl.len()).shuffle(seed=0)))
    study = gw.Study(table, "price", n_estimators=3)
    assert "leaves out 'id'" in study.notes[0]
    with pytest.warns(gw.DataWarning, match=r"missing: 2 rows of 'region' \(such as 'East'\)\.$"):
        study.predict(table[:2].with_columns(id=pl.lit("new"), region=pl.lit("East")))


def test_refit_learns_from_the_held_out_rows_too(study):
    expected = gw.RandomForestRegressor(min_samples_leaf=3, max_features="half", random_state=0)
    expected.fit(SALES.drop("price"), SALES["price"])
    np.testing.assert_array_equal(study.refit().predict(LATEST), expected.predict(LATEST))


def test_leaves_grow_with_the_noise_unless_they_are_given():
    clean = sales(6000)
    noisy = clean.with_columns(pl.col("price") + np.random.default_rng(0).normal(0, 150, 6000))
    assert gw.Study(clean, "price").notes == []
    chosen, given = gw.Study(noisy, "price"), gw.Study(noisy, "price", min_samples_leaf=3)
    assert ("a pilot" in chosen.notes[0], given.notes) == (True, [])
    assert scores(chosen)["rmse"] < 0.99 * scores(given)["rmse"]


def test_chances_are_in_the_order_of_the_classes(study):
    bands = gw.Study(BANDS, "price", n_estimators=10)
    likeliest = np.array(bands.classes)[bands.predict_proba(BANDS).argmax(axis=1)]
    assert (likeliest == BANDS["price"].to_numpy()).mean() > 0.9
    with pytest.raises(gw.InputError, match="is a quantity"):
        study.predict_proba(SALES)


def test_side_tables_and_derived_columns_are_repeated_on_a_later_file(tmp_path):
    stores = pl.DataFrame({"store": [1, 2, 3], "region": ["North", "South", "West"]})
    table = SALES.join(stores, "region", maintain_order="left").drop("region")
    options = {"derive": {"twice": "2 * size"}, "drop": ["size", "store"], "n_estimators": 20}
    study = gw.Study(table, "price", join=gw.Join(stores, name="stores"), **options)
    later = table[:200].select("store", "size", "colour", pl.col("sold").dt.strftime("%d %b %Y"))
    later.write_csv(tmp_path / "later.csv", separator=";")
    predicted = study.predict(tmp_path / "later.csv")
    np.testing.assert_allclose(predicted, table["price"][:200], atol=20)
    moved = study.predict(later, side_tables={"stores": stores.with_columns(region=pl.lit("West"))})
    assert (predicted - moved)[later["store"] == 1].mean() == pytest.approx(40, rel=0.15)


def test_a_dropped_time_column_still_splits():
    study = gw.Study(SALES, "price", time="sold", drop=["sold", "colour"], n_estimators=2)
    assert sorted(study.importance().table["column"]) == ["region", "size"]
    assert scores(study)["rows"] == len(LATEST)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (SALES, {"target": "prize"}, "no column 'prize'. Did you mean 'price'"),
        (SALES, {"time": "when"}, "no column 'when'. The columns are 'sold'"),
        (SALES, {"drop": "color"}, "Did you mean 'colour'"),
        (SALES, {"time": "price"}, "is the target"),
        (SALES, {"time": "region"}, "neither dates nor numbers"),
        (SALES, {"target": "sold"}, "holds Date"),
        (SALES, {"target": "region", "log_target": True}, "holds classes"),
        (SALES, {"task": "classification"}, "1,500 different values"),
        (SALES, {"task": "ranking"}, "task must be"),
        (SALES, {"trees": 3}, "no option 'trees'"),
        (SALES, {"horizont": 3}, "Did you mean 'horizon'"),
        (SALES, {"derive": {"half": "price / 2"}}, "give the answer away"),
        (SALES, {"categories": "price"}, "--task classification"),
        (SALES, {"target": "region", "clip_negative": True}, "Leave out --clip-negative"),
        (SALES[:0], {}, "no rows"),
        (SALES[:5], {}, "at least 10"),
        (SALES.select("price"), {}, "no column to predict"),
        (SALES.with_columns(price=7), {}, "is always 7"),
        (SALES.with_columns(price=None), {}, "has no values"),
        (SALES.with_columns(price=1 / (pl.int_range(1500) - 4)), {}, "is inf in row 5"),
        (
            SALES.with_columns(-pl.col("price")),
            {"log_target": True},
            "in row 1. It .* --clip-negative",
        ),
        (SALES.with_columns(sold=date(2024, 1, 1)), {"time": "sold"}, "is always 2024-01-01"),
        (SALES.with_columns(tags=[1, 2]), {}, "'tags' holds List"),
    ],
)
def test_bad_input_is_refused_with_its_cause(table, options, message):
    with pytest.raises(gw.InputError, match=message):
        gw.Study(table, **{"target": "price", **options})


def test_constraints_and_class_weights_go_by_the_users_names():
    falling = gw.Study(SALES, "price", monotonic_cst={"size": -1}, n_estimators=5)
    assert falling.dependence("size").table["mean"].round(9).is_sorted(descending=True)
    plain, tilted = (
        gw.Study(BANDS.drop("size"), "price", class_weight=weights, n_estimators=10)
        for weights in (None, {"high": 30})
    )
    assert (tilted.predict(BANDS) == "high").sum() > 1.5 * (plain.predict(BANDS) == "high").sum()


def test_a_refitted_model_saves_itself(study, tmp_path):
    model = study.refit("group mean")
    loaded = gw.load(model.save(tmp_path / "model.gw"))
    np.testing.assert_array_equal(loaded.predict(LATEST), model.predict(LATEST))
