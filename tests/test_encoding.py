"""The Schema."""

from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest

import glasswood as gw
from glasswood.data.encoding.schema import Schema
from glasswood.data.reading.formats import format_of


def encode(fitted, new, day_first=None):
    frame = pl.DataFrame({"x": fitted})
    return Schema.fit(frame, {"x": format_of(frame["x"], day_first)}).encode(
        pl.DataFrame({"x": new})
    )


def test_levels_keep_their_codes_and_new_ones_are_missing():
    encoded = encode(["b", "a", "B ", None], ["B", "a", "new", None])
    np.testing.assert_array_equal(encoded[:, 0], [1, 0, np.nan, np.nan])


def test_levels_that_arrive_as_numbers_keep_their_codes():
    encoded = encode(["01", "2.50", "3", "X"], [2.5, 1.0, None, 7.0, 3.0])
    np.testing.assert_array_equal(encoded[:, 0], [1, 0, np.nan, np.nan, 2])
    with pytest.raises(gw.InputError, match="'01' and '1' cannot be told apart"):
        encode(["01", "1", "X"], [1])


def test_a_column_may_not_change_its_kind():
    with pytest.raises(gw.InputError, match="held durations"):
        encode([timedelta(1), timedelta(2)], [1.5])


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pd.Categorical(["low", "high", None], ["low", "high"], ordered=True), [0, 1, np.nan]),
        (pd.Categorical([30, 20, None]), [1, 0, np.nan]),
        (pd.cut([50, 5, np.nan], [0, 9, 10, 100]), [1, 0, np.nan]),
        (pd.array([1, 2, None], "Int8"), [1, 2, np.nan]),
        (pd.array([True, False, None], "boolean"), [1, 0, np.nan]),
        (["b", 1, None], [1, 0, np.nan]),
        (pd.to_timedelta(["1s", "1ns", None]), [1e6, 1e-3, np.nan]),
        (pd.PeriodIndex(["1970-01-01", "1970-01-02", None], freq="D"), [0, 864e8, np.nan]),
        (pd.Categorical(["1970-01-01", "1970-01-02", None]), [0, 864e8, np.nan]),
        (pd.to_datetime(["1970-01-01T05:30+05:30", None]), [0, np.nan]),
    ],
)
def test_pandas_types_work_as_their_plain_forms(column, expected):
    frame = gw.read(pd.DataFrame({"x": column}))
    np.testing.assert_array_equal(encode(frame["x"], frame["x"])[:, 0], expected)


def test_a_declared_order_of_levels_is_kept():
    sizes = pl.Series(["large", "small", "medium"], dtype=pl.Enum(["small", "medium", "large"]))
    assert encode(sizes, sizes)[:, 0].tolist() == [2, 0, 1]


def test_dates_become_the_parts_that_vary():
    dates = [date(2024, 2, 1), date(2024, 3, 10)]
    elapsed, *parts = encode(dates, dates).T.tolist()
    assert elapsed[1] - elapsed[0] == timedelta(38) / timedelta(microseconds=1)
    assert parts == [[2, 3], [1, 10], [4, 7], [32, 70]]  # month, day, weekday, day of year


def test_new_text_is_read_in_the_day_order_of_the_training_column():
    dates = [date(2024, 2, 1), date(2024, 3, 20)]
    np.testing.assert_array_equal(encode(dates, ["01/02/2024"], True), encode(dates, dates[:1]))


def test_one_odd_date_does_not_turn_the_others_in_its_batch():
    dates = [date(2024, 2, 1), date(2024, 3, 20)]
    with pytest.warns(UserWarning, match="05/13/2024"):
        encoded = encode(dates, ["01/02/2024", "05/13/2024"], True)
    np.testing.assert_array_equal(encoded, encode(dates, [dates[0], None]))


def test_zoned_times_are_taken_on_the_training_columns_clock():
    local = pl.Series([datetime(2024, 1, 1, 23), datetime(2024, 6, 2, 9)]).dt.replace_time_zone(
        "Asia/Tokyo"
    )
    np.testing.assert_array_equal(
        encode(local, local.dt.convert_time_zone("UTC")), encode(local, local)
    )


def test_text_with_an_offset_is_taken_on_the_training_columns_clock():
    local = pl.Series([datetime(2024, 1, 1, 23), datetime(2024, 6, 2, 9)]).dt.replace_time_zone(
        "Asia/Tokyo"
    )
    np.testing.assert_array_equal(encode(local, local.cast(pl.String)), encode(local, local))
