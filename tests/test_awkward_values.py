"""Values that break forests which round to float32, or compare with a tolerance."""

import copy
import pickle
from datetime import date, time, timedelta
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
from schemas import cleaned_by, encode, fit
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
    for array, before in zip(arrays, copies, strict=True):
        np.testing.assert_array_equal(array, before)
        assert array.flags.writeable


STEPS = pl.int_range(200, eager=True)


@pytest.mark.parametrize(
    "values",
    [
        STEPS + 10**12,
        STEPS + 2**62,
        STEPS - 2**62,
        pl.Series([2**64 - 200 + step for step in range(200)], dtype=pl.UInt64),
        pl.Series([-(2**63), -1, 0, 2**63 - 2, 2**63 - 1]),
        pl.Series([Decimal(10**30 + step) for step in range(9)]),
        (STEPS + 17 * 10**17).cast(pl.Datetime("ns")),
        (STEPS + 17 * 10**17).cast(pl.Datetime("ns", "Asia/Tokyo")),
        (STEPS + 17 * 10**14).cast(pl.Datetime("us")),
        (STEPS + 10**18).cast(pl.Duration("ns")),
        (STEPS + 8 * 10**13).cast(pl.Time),
    ],
    ids=lambda values: str(values.dtype),
)
def test_distinct_values_of_a_frame_can_be_told_apart(values):
    table, targets = values.extend_constant(None, 1).to_frame("x"), np.arange(len(values) + 1)
    model = tree_for("squared_error").fit(table, targets)
    np.testing.assert_array_equal(model.predict(table), targets)
    np.testing.assert_array_equal(model.predict(table[3]), [3])


def test_huge_integers_keep_their_order_among_new_ones():
    big = 2**60
    later = [0, big, big + 1, big + 2, big + 3, 2**62, None]
    expected = [-0.5, 0, 0.5, 1, 2, 2.5, np.nan]
    np.testing.assert_array_equal(encode([big, big + 2, big + 3], later)[:, 0], expected)
    floats = encode([big, big + 2], [-np.inf, float(big), np.nan, np.inf])
    np.testing.assert_array_equal(floats[:, 0], [-0.5, 0, np.nan, 1.5])


def medley(n_rows):
    random = np.random.default_rng(0)
    pools = {
        "*": ["North", "north ", "South", "East"],
        'a"b': [1, 2, -200],
        "float": [0.5, np.nan, np.inf, 3.0],
        "decimal": [Decimal("1.25"), Decimal("2.50")],
        "truth": [True, False],
        "date": [date(2020, 1, 31), date(2021, 7, 1)],
        "wait": [timedelta(1), timedelta(hours=1)],
        "clock": [time(1), time(23, 30)],
        "code": [10, 9, 100],
    }
    return pl.DataFrame(
        {
            name: pl.Series([*pool, None]).gather(random.integers(len(pool) + 1, size=n_rows))
            for name, pool in pools.items()
        }
    )


OPTIONS = [
    {},
    {"one_hot": 3, "fill_median": True, "categories": ["code", "truth", "date", "wait", "float"]},
    {"categories": ["decimal", "clock"], "order": {"code": ["100", 9, 10.0]}, "fill_median": True},
    {
        "placeholders": {None: -200, "*": "east", "clock": time(1), "date": "2020-01-31"},
        "fill": {"truth": "false", "date": date(2000, 1, 1), "wait": timedelta(0), "code": 0.5},
        "derive": {"half": '"a""b" / 2 + code', "initial": 'LEFT("*", 1)'},
    },
]


@pytest.mark.parametrize("options", OPTIONS)
def test_a_row_alone_is_encoded_as_in_a_batch_and_the_table_is_left_alone(options):
    table = medley(400)
    schema = fit(table, **options)
    together = schema.encode(table)
    for row in range(40):
        alone = pl.DataFrame([table.row(row, named=True)])  # a gap has no type here
        np.testing.assert_array_equal(schema.encode(alone)[0], together[row])
    np.testing.assert_array_equal(schema.features(cleaned_by(schema, table)), together)
    assert schema.encode(table[:0]).shape == (0, len(schema.feature_names))
    assert table.equals(medley(400))


@pytest.mark.parametrize("options", OPTIONS)
def test_a_schema_can_be_copied_after_use(options):
    table = medley(400)
    schema = fit(table, **options)
    expected = schema.encode(table)
    for twin in pickle.loads(pickle.dumps(schema)), copy.deepcopy(schema):
        assert twin == schema
        np.testing.assert_array_equal(twin.encode(table), expected)


def test_no_nan_survives_a_median_fill_even_if_gaps_come_only_later():
    table = medley(400).with_columns(nothing=None)
    complete = table.fill_nan(0).fill_null(strategy="forward").fill_null(strategy="backward")
    for training in table, complete:
        assert not np.isnan(fit(training, fill_median=True).encode(table)).any()
