"""Categories are split by sets of levels, and no row's target leaks through its level."""

import pickle

import naive
import numpy as np
import polars as pl
import pytest
from tables import CRITERIA, forest_for, tree_for

import glasswood as gw
from glasswood.forest.categories import weigh


def as_levels(numbers):
    return [f"level {number:04}" for number in numbers]


def rmse(predicted, actual):
    return np.sqrt(np.nanmean((predicted - actual) ** 2))


def with_effects(n_rows, n_levels, size, seed=0):
    """y = 3 x + a level's effect + noise."""
    random = np.random.default_rng(seed)
    x, levels = random.random((n_rows, 3)), random.integers(n_levels, size=n_rows)
    y = 3 * x[:, 0] + random.normal(0, size, n_levels)[levels] + random.normal(0, 1, n_rows)
    return pl.DataFrame(x, ["a", "b", "c"]).with_columns(level=pl.Series(as_levels(levels))), y


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize(("n_levels", "rows_each"), [(6, 10), (40, 50), (3000, 4)])
def test_one_split_cuts_off_any_set_of_levels(criterion, n_levels, rows_each):
    levels = np.tile(np.arange(n_levels), rows_each)
    y = np.random.default_rng(0).permutation(n_levels)[levels] % 2
    frame = pl.DataFrame({"level": as_levels(levels)})
    np.testing.assert_array_equal(tree_for(criterion, max_depth=1).fit(frame, y).predict(frame), y)


def test_one_split_cuts_off_a_single_level_or_the_gaps_with_it():
    levels = np.arange(2000) % 100
    frame = pl.DataFrame({"level": as_levels(levels)})
    gappy = frame.with_columns(pl.col("level").replace("level 0007", None))
    for table, y in (frame, levels == 43), (gappy, np.isin(levels, [7, 43])):
        stump = tree_for("squared_error", max_depth=1).fit(table, y)
        np.testing.assert_array_equal(stump.predict(table), y)


def test_numbers_can_be_declared_categories_by_name_position_or_flag():
    codes = np.arange(600) % 30 * 7
    y = np.random.default_rng(0).permutation(210)[codes] % 2
    array = np.column_stack([np.zeros(600), codes])
    frame = pl.DataFrame(array, ["zero", "code"])
    assert tree_for("gini", max_depth=1).fit(array, y).score(array, y) < 0.9
    for X, declared in (frame, ["code"]), (frame, [1]), (array, [1]), (array, [False, True]):
        stump = tree_for("gini", max_depth=1, categorical_features=declared).fit(X, y)
        np.testing.assert_array_equal(stump.predict(X), y)
    for declared, message in (["cod"], "Did you mean 'code'"), ([2], "positions below 2"):
        with pytest.raises(gw.InputError, match=message):
            tree_for("gini", categorical_features=declared).fit(frame, y)


@pytest.mark.parametrize("n_classes", [3, 8, 20])
def test_levels_are_sorted_into_any_number_of_classes_in_few_splits(n_classes):
    levels = np.arange(12_000) % 400
    y = np.random.default_rng(0).permutation(400)[levels] % n_classes
    frame = pl.DataFrame({"level": as_levels(levels)})
    forest = forest_for("gini", 20, max_features=None).fit(frame, y)
    np.testing.assert_array_equal(forest.predict(frame), y)
    assert len(forest.forest_.trees.nodes) / 20 < 100  # in alphabetical order, over 500


def test_the_order_follows_the_contrast_of_classes_that_levels_show():
    random = np.random.default_rng(0)
    levels = random.integers(60, size=6000)
    half = random.permutation(60)[levels] % 2
    frame = pl.DataFrame({"level": as_levels(levels)})
    for seed in range(5):
        stump = tree_for("gini", max_depth=1, random_state=seed)
        stump.fit(frame, 3 * half + random.integers(3, size=6000))
        np.testing.assert_array_equal(stump.predict(frame) // 3, half)


@pytest.mark.filterwarnings("ignore:Levels not seen")
@pytest.mark.parametrize("n_levels", [100, 1000, 3000])
def test_out_of_bag_error_is_honest_and_sets_beat_the_alphabet(n_levels):
    frame, y = with_effects(24_000, n_levels, size=1)
    forest = forest_for("squared_error", 60, oob_score=True, min_samples_leaf=5)
    error = rmse(forest.fit(frame[:8000], y[:8000]).predict(frame[8000:]), y[8000:])
    assert rmse(forest.oob_prediction_, y[:8000]) == pytest.approx(error, rel=0.03)
    codes = frame.with_columns(pl.col("level").rank("dense"))
    assert error < 0.97 * rmse(forest.fit(codes[:8000], y[:8000]).predict(codes[8000:]), y[8000:])


def test_a_tree_places_levels_without_the_rows_that_it_did_not_draw():
    frame, y = with_effects(3000, 30, size=2)
    forest = forest_for("squared_error", 1).fit(frame, y)
    unseen = np.flatnonzero(forest.bags_.out_of_bag(0, np.arange(3000)))
    swapped = y.copy()
    swapped[unseen[:200]] = y[unseen[:200]][::-1]
    places = forest.forest_.orders.places[0, :30]
    other = forest_for("squared_error", 1).fit(frame, swapped).forest_.orders.places[0, :30]
    assert (np.diff(other[places.argsort()].astype(int)) >= -1).all()  # only the scale may move


@pytest.mark.parametrize("criterion", ["squared_error", "gini"])
@pytest.mark.parametrize("seed", range(3))
def test_a_noise_column_of_many_levels_changes_nothing(criterion, seed):
    frame, y = with_effects(5000, 1000, size=0, seed=seed)
    y = y if criterion == "squared_error" else np.digitize(y, [1, 2])
    noisy, plain = frame.select("level", "a", "b", "c"), frame.drop("level")
    forest = forest_for(criterion, max_features=0.5)
    expected = forest.fit(plain, y).predict_trees(plain)
    np.testing.assert_array_equal(forest.fit(noisy, y).predict_trees(noisy), expected)
    assert forest.forest_.used_features().tolist() == [False, True, True, True]


def test_a_column_that_matters_only_in_an_interaction_is_kept():
    random = np.random.default_rng(0)
    levels, x = np.repeat(np.arange(80), 100), np.tile([-1, 1], 4000)
    y = x * random.choice([-1, 1], 80)[levels] + random.normal(0, 0.1, 8000)
    frame = pl.DataFrame({"level": as_levels(levels), "x": x})
    assert forest_for("squared_error", 30, oob_score=True).fit(frame, y).oob_score_ > 0.9


@pytest.mark.parametrize("draw", ["normal", "exponential"])
def test_noise_scores_as_a_standard_normal_would(draw):
    random, strengths = np.random.default_rng(0), []
    for _ in range(300):
        y = getattr(random, draw)(size=(2000, 1))
        strengths.append(weigh(random.zipf(1.3, 2000) % 900, y - y.mean(), y.var() ** 2).strength)
    assert np.mean(np.array(strengths) > 1.28) == pytest.approx(0.1, abs=0.05)


@pytest.mark.parametrize("options", [{}, {"max_samples": 90}, {"bootstrap": False}])
@pytest.mark.parametrize("criterion", CRITERIA)
def test_walks_follow_each_trees_own_order(criterion, options):
    frame, y = with_effects(4000, 25, size=2)
    y = y if criterion == "squared_error" else np.digitize(y, [0, 2])
    frame = frame.with_columns(pl.when(pl.col("c") > 0.1).then(pl.col("a", "level")))
    model = forest_for(criterion, 4, **options).fit(frame, y)
    features = model.schema_.encode(frame)
    assert (model.forest_.trees.nodes["question"] // 2 == features.shape[1]).any()
    np.testing.assert_array_equal(
        model.forest_.predict_each_tree(features, 2),
        naive.predict_each_tree(model.forest_, features),
    )


def test_threads_copies_batches_units_and_weightless_rows_change_nothing():
    frame, y = with_effects(3000, 200, size=1)
    model = forest_for("squared_error", 8, n_jobs=1)
    expected = model.fit(frame[:2500], y[:2500]).predict(frame[:2500])
    assert pickle.loads(pickle.dumps(model)).predict(frame[7]) == expected[7]
    model.set_params(n_jobs=3).fit(frame, y, np.arange(3000) < 2500)
    np.testing.assert_array_equal(model.predict(frame[:2500]), expected)
    model.fit(frame[:2500], y[:2500] * 2.0**-40)
    np.testing.assert_array_equal(model.predict(frame[:2500]) * 2.0**40, expected)
