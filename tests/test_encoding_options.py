"""What the user declares about columns."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from schemas import cleaned, encode, fit

import glasswood as gw
from glasswood.data.encoding.cleaning import blank_placeholders
from glasswood.data.encoding.options import EncodeOptions
from glasswood.data.reading.formats import format_of

NAN = np.nan


@pytest.mark.parametrize("dtype", [pl.Int64, pl.Int16, pl.Float32, pl.String])
@pytest.mark.parametrize("n_copies", [1, 300])
def test_declared_codes_are_numbered_by_value(n_copies, dtype):
    schema = fit({"size": [1, 2, 3], "x": [100, 9, 10]}, categories="x")
    assert schema.categories == {1: 3}
    later = pl.Series([9, 10, 100, 11, None] * n_copies).cast(dtype)
    found = schema.encode_with_notes(pl.DataFrame({"x": later, "size": 1}))
    assert_array_equal(found.features[:, 1], [0, 1, 2, NAN, NAN] * n_copies)
    assert f"{n_copies} row" in found.notes[0]


def test_a_declared_order_is_a_plain_number_and_holds_for_levels_that_come_later():
    options = {"order": {"x": ["Low", "Medium", "High"]}, "one_hot": 9}
    assert encode(["high", "Low "], ["MEDIUM", "High"], **options).tolist() == [[1], [2]]
    assert fit({"x": ["High"]}, **options).categories == {}


def test_an_enum_keeps_its_order_unless_declared_a_category():
    sizes = pl.Series(["b", None, "a"], dtype=pl.Enum(["c", "b", "a"]))
    assert encode(sizes, ["a", "c", None], fill={"x": "b"}).tolist() == [[2], [0], [1]]
    assert fit({"x": sizes}).categories == {}
    assert fit({"x": sizes}, categories=["x"]).categories == {0: 2}


def test_one_hot_is_for_columns_with_few_levels():
    schema = fit({"few": list("bab"), "many": list("xyz")}, one_hot=2)
    assert schema.feature_names == ["few=a", "few=b", "many"]
    assert schema.categories == {2: 3}
    later = pl.DataFrame({"few": ["b", "new", None], "many": list("zzx")})
    assert schema.encode_with_notes(later).features.tolist() == [[0, 1, 2], [0, 0, 2], [0, 0, 0]]


def test_gaps_take_the_training_median_or_commonest_level():
    table = {"x": [1, 2, 10, None], "full": [1.0, 2, 4, 9], "word": ["z", "z", "a", None]}
    schema = fit(table, fill_median=True)
    assert schema.feature_names == ["x", "x (missing)", "full", "word", "word (missing)"]
    later = pl.DataFrame({"x": [None, 50], "full": [NAN, 1], "word": [None, "a"]})
    assert schema.encode(later).tolist() == [[2, 1, 3, 1, 1], [50, 0, 1, 0, 0]]


@pytest.mark.parametrize(
    ("values", "declared", "expected"),
    [
        ([1000, 1999], "1000", [None, 1999]),
        ([1000, 1999, 0], [1000.0, np.int64(0), 0.5], [None, 1999, None]),
        ([-200.0, 1.5], -200, [None, 1.5]),
        ([2**60, 2**60 + 1], 2**60, [None, 2**60 + 1]),
        (pl.Series([-999.9, 1], dtype=pl.Float32), "-999.9", [None, 1]),
        (pl.Series([3, 1], dtype=pl.UInt8), [-1, 3], [None, 1]),
        (["Unknown ", "a", "0", "b"], ["unknown", 0], [None, "a", None, "b"]),
        ([date(1900, 1, 1), date(2020, 1, 1)], "1900-01-01", [None, date(2020, 1, 1)]),
    ],
)
def test_placeholders_are_read_by_the_columns_type(values, declared, expected):
    assert cleaned({"x": values}, placeholders={"x": declared}) == {"x": expected}


@pytest.mark.parametrize("declared", ["-2.125", "-2,125", -2.125])
def test_a_value_may_have_a_point_though_the_file_has_commas(declared):
    table = {"x": ["-2,125", "1,5"]}
    assert cleaned(table, placeholders={"x": declared}) == {"x": [None, 1.5]}


def test_a_placeholder_for_every_column_applies_where_it_fits():
    table = {"n": [0, 5], "word": ["0", "a"], "truth": [False, True], "day": [date(1970, 1, 1)] * 2}
    found = cleaned(table, placeholders=["0", "junk"], derive={"zero": "n - 5"})
    assert found == {**table, "n": [None, 5], "word": [None, "a"], "zero": [None, 0]}


def test_the_targets_placeholders_are_blanked_but_it_is_never_filled():
    target = pl.Series("y", [1.5, -200, 7])
    options = EncodeOptions(placeholders={None: "-200", "y": 7, "x": 1.5}, fill={"y": 0})
    assert blank_placeholders(target, format_of(target), options).to_list() == [1.5, None, None]
    assert options.without(["y"]) == EncodeOptions(placeholders={None: "-200", "x": 1.5})


@pytest.mark.parametrize(
    ("values", "declared", "expected"),
    [
        ([True, None], "false", [True, False]),
        ([1, None], False, [1, 0]),
        ([1, None], "0.5", [1, 0.5]),
        ([1.5, NAN], 0, [1.5, 0]),
        (["a", " ", None], "x", ["a", "x", "x"]),
        ([None, None], "3", [3, 3]),
        ([date(2020, 1, 1), None], "2000-01-31", [date(2020, 1, 1), date(2000, 1, 31)]),
    ],
)
def test_a_fill_is_read_by_the_columns_type(values, declared, expected):
    assert cleaned({"x": values}, fill={"x": declared}) == {"x": expected}


def test_a_placeholder_is_filled_too_and_later_fractions_are_kept():
    options = {"placeholders": {"x": 1000}, "fill": {"x": 7}}
    assert encode([1000, 3], [1000.0, NAN, 2.5], **options).tolist() == [[7], [7], [2.5]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drop": "sise"}, "no column 'sise'. Did you mean 'size'"),
        ({"categories": ["sise"]}, "no column 'sise'"),
        ({"order": {"sise": [1]}}, "no column 'sise'"),
        ({"fill": {"sise": 1}}, "no column 'sise'"),
        ({"placeholders": {"sise": 1}}, "no column 'sise'"),
        ({"drop": ["size", "grade", "ok"]}, "no column to make features of"),
        ({"order": {"grade": ["Low"]}}, "'grade' holds 'High', which its order does not list"),
        ({"order": {"grade": ["Low", "High", "low"]}}, "twice"),
        ({"order": {"grade": "Low,High"}}, "must be a list"),
        ({"order": {"grade": {"Low", "High"}}}, "must be a list"),
        ({"order": ["Low"]}, "order must be a mapping"),
        ({"fill": {"size": "big"}}, "'size' holds numbers, so 'big' cannot be its fill"),
        ({"fill": {"ok": 2}}, "holds true or false"),
        ({"fill": {"size": [1, 2]}}, "one value"),
        ({"placeholders": {"size": date(2020, 1, 1)}}, "cannot be its placeholder"),
        ({"one_hot": True}, "one_hot must be a whole number"),
        ({"fill_median": "no"}, "True or False"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(gw.InputError, match=message):
        fit({"size": [1, 2], "grade": ["Low", "High"], "ok": [True, False]}, **options)
