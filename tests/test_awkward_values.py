"""Values that break forests which round to float32, or compare with a tolerance."""

import numpy as np
import pytest
from tables import CRITERIA, forest_for, make_problem, tree_for

LARGEST = np.finfo(float).max


@pytest.mark.parametrize("splitter", ["best", "random"])
@pytest.mark.parametrize(
    "values",
    [
        [0, 1e-7],
        [1, np.nextafter(1, 2)],
        [0, 5e-324],
        [-LARGEST, np.nextafter(LARGEST, 0), LARGEST],
        [-np.inf, 0, np.inf],
        [-np.inf, np.inf, np.nan],
        [0, np.nan],
        10**12 + np.arange(200),
        np.arange(70_000),
    ],
    ids=lambda values: str(values[:3]),
)
def test_distinct_values_can_be_told_apart(values, splitter):
    features, targets = np.array(values, float)[:, None], np.arange(len(values), dtype=float)
    model = tree_for("squared_error", splitter=splitter).fit(features, targets)
    np.testing.assert_array_equal(model.predict(features), targets)


def test_the_two_zeros_are_one_value():
    features = np.array([[0.0], [-0.0]])
    assert tree_for("squared_error").fit(features, [0, 1]).predict(features).tolist() == [0.5, 0.5]


@pytest.mark.parametrize(
    ("scale", "shift"), [(1e-9, 0), (1, 1e9), (-3, 7), (1e-200, 0), (1e140, 0)]
)
def test_the_targets_units_change_nothing(scale, shift):
    features, labels = make_problem("gini", 600, 4, n_classes=2)
    new = make_problem("gini", 200, 4, seed=1)[0]
    plain = forest_for("squared_error").fit(features, labels).predict(new)
    scaled = forest_for("squared_error").fit(features, scale * labels + shift).predict(new)
    np.testing.assert_allclose((scaled - shift) / scale, plain, atol=1e-6)


@pytest.mark.parametrize("outlier", ["target", "weight"])
def test_one_huge_row_does_not_blur_the_others(outlier):
    features = np.random.default_rng(0).integers(10, size=(5000, 3)).astype(float)
    targets, weights = features[:, 1] > 4, np.ones(5000)
    features[0, 0], targets = 99, targets.astype(float)
    targets[0], weights[0] = (1e15, 1) if outlier == "target" else (1e6, 1e15)
    model = tree_for("squared_error", max_depth=2).fit(features, targets, weights)
    np.testing.assert_array_equal(model.predict(features), targets)


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("n_rows", [24, 600])
def test_missing_values_go_to_the_better_side(side, n_rows):
    features = np.tile([1, 2, np.nan], n_rows // 3)[:, None]
    targets = np.tile([0, 1, side], n_rows // 3)
    model = tree_for("gini", max_depth=1).fit(features, targets)
    np.testing.assert_array_equal(model.predict(features), targets)


@pytest.mark.parametrize(("cut", "expected"), [(20, 1), (80, 0)])
def test_a_gap_first_seen_at_prediction_follows_the_larger_child(cut, expected):
    features = np.arange(100.0)[:, None] // 10 * 10
    model = tree_for("gini").fit(features, features[:, 0] >= cut)
    assert model.predict([[np.nan]]) == expected


def test_a_feature_that_was_all_missing_is_ignored():
    features, targets = make_problem("squared_error", 200, 3)
    blank = features * [1, np.nan, 1]
    model = forest_for("squared_error").fit(blank, targets)
    np.testing.assert_array_equal(model.predict(features), model.predict(blank))


@pytest.mark.parametrize("criterion", CRITERIA)
def test_a_monotone_change_of_the_features_parts_the_rows_alike(criterion):
    features, targets = make_problem(criterion, 700, 5, gaps=0.1)
    plain, bent = (
        tree_for(criterion, max_features=2).fit(table, targets).apply(table)
        for table in (features, np.exp(9 * features))
    )
    np.testing.assert_array_equal(plain, bent)


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        lambda table: table.astype(np.float32),
        lambda table: table.astype(np.float16),
        lambda table: table.astype(np.uint8),
        lambda table: table.astype(">f8"),
        lambda table: np.repeat(table, 2, axis=1)[:, ::2],
        lambda table: table[::-1].copy()[::-1],
        np.ndarray.tolist,
    ],
)
def test_the_arrays_type_and_layout_change_nothing(convert):
    features, targets = make_problem("squared_error", 300, 5, levels=100)
    features = (features * 100).round()
    expected = forest_for("squared_error").fit(features, targets).predict(features)
    model = forest_for("squared_error").fit(convert(features), targets)
    np.testing.assert_array_equal(model.predict(convert(features)), expected)


def test_the_callers_arrays_are_left_as_they_were():
    features, targets = make_problem("squared_error", 300, 5, gaps=0.1)
    arrays = features, targets, np.linspace(0, 1, 300)
    copies = [array.copy() for array in arrays]
    forest_for("squared_error").fit(*arrays).predict(features)
    for array, copy in zip(arrays, copies, strict=True):
        np.testing.assert_array_equal(array, copy)
        assert array.flags.writeable
