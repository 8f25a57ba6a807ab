"""The Schema."""

from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from schemas import encode, fit

import glasswood as gw

NAN = np.nan


@pytest.mark.parametrize("n_copies", [1, 300])
def test_levels_keep_their_codes_and_new_ones_are_counted_as_missing(n_copies):
    schema = fit({"x": ["b", "a", "B ", None], "y": list("pqrs")})
    new = pl.DataFrame({"x": ["B", "a", "new", "zzz", " ", None], "y": list("pqrsst")})
    new = pl.concat([new] * n_copies)
    with pytest.warns(gw.DataWarning) as caught:
        encoded = schema.encode(new)
    np.testing.assert_array_equal(encoded[:, 0], [1, 0, NAN, NAN, NAN, NAN] * n_copies)
    (note,) = schema.encode_with_notes(new).notes
    assert [str(warning.message) for warning in caught] == [note]
    assert f"{2 * n_copies} rows of 'x' (such as 'new'), {n_copies} row" in note
    assert schema.categories == {0: 2, 1: 4}


@pytest.mark.parametrize("options", [{}, {"placeholders": "X"}, {"derive": {"y": "x || '!'"}}])
@pytest.mark.parametrize("n_copies", [1, 300])
def test_levels_that_arrive_as_numbers_keep_their_codes(n_copies, options):
    schema = fit({"x": ["01", "2.50", "3", "X", "Y", "Z"]}, **options)
    found = schema.encode_with_notes(pl.DataFrame({"x": [2.5, 1.0, None, 7.0, 3.0] * n_copies}))
    for feature in found.features.T:
        np.testing.assert_array_equal(feature, [1, 0, NAN, NAN, 2] * n_copies)
    with pytest.raises(gw.InputError, match="'01' and '1' cannot be told apart"):
        encode(["01", "1", "X"], [1])


@pytest.mark.parametrize("n_levels", [30, 8_000])
def test_levels_are_numbered_alphabetically_whatever_their_case(n_levels):
    letters = np.random.default_rng(0).choice(list("aBcDéF"), (n_levels, 7))
    words = ["".join(word) for word in letters]
    expected = pd.factorize(pd.Series(words).str.lower(), sort=True)[0]
    np.testing.assert_array_equal(encode(words, words)[:, 0], expected)
    np.testing.assert_array_equal(encode(words, [w.upper() for w in words])[:, 0], expected)


def test_a_column_may_not_change_its_kind():
    with pytest.raises(gw.InputError, match="held durations"):
        encode([timedelta(1), timedelta(2)], [1.5])


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pd.Categorical(["low", "high", None], ["low", "high"], ordered=True), [0, 1, NAN]),
        (pd.Categorical([30, 20, None]), [1, 0, NAN]),
        (pd.cut([50, 5, NAN], [0, 9, 10, 100]), [2, 0, NAN]),
        (pd.array([1, 2, None], "Int8"), [1, 2, NAN]),
        (pd.array([True, False, None], "boolean"), [1, 0, NAN]),
        (["b", 1, None], [1, 0, NAN]),
        (pd.to_timedelta(["1s", "1ns", None]), [1, 1e-9, NAN]),
        (pd.PeriodIndex(["1970-01-01", "1970-01-02", None], freq="D"), [0, 1, NAN]),
        (pd.Categorical(["1970-01-01", "1970-01-02", None]), [0, 1, NAN]),
        (pd.to_datetime(["1970-01-01T05:30+05:30", None]), [0, NAN]),
    ],
)
def test_pandas_types_work_as_their_plain_forms(column, expected):
    frame = gw.read(pd.DataFrame({"x": column}))
    np.testing.assert_array_equal(encode(frame["x"], frame["x"])[:, 0], expected)


def test_a_declared_order_of_levels_is_kept():
    sizes = pl.Series(["large", "small", "medium"], dtype=pl.Enum(["small", "medium", "large"]))
    assert encode(sizes, sizes)[:, 0].tolist() == [2, 0, 1]


def test_dates_become_the_parts_that_vary():
    table = pl.DataFrame({"x": [date(2024, 2, 1), date(2024, 2, 3)]})
    schema = fit(table)
    parts = ["elapsed", "day", "weekday", "day of year", "month start"]
    assert schema.feature_names == [f"x ({part})" for part in parts]
    assert schema.encode(table).tolist() == [[19754, 1, 4, 32, 1], [19756, 3, 6, 34, 0]]


@pytest.mark.parametrize("zone", [None, "America/New_York"])
@pytest.mark.parametrize("n_rows", [2_000, 20_000])
def test_date_parts_agree_with_pandas(n_rows, zone):
    seconds = np.random.default_rng(0).integers(-4e8, 4e8, n_rows)
    moments = pd.Series(pd.to_datetime(seconds, unit="s", utc=True)).dt.tz_convert(zone)
    parts = moments.dt
    expected = [seconds / 86400, parts.year, parts.month, parts.isocalendar().week, parts.day]
    expected += [parts.day_of_week + 1, parts.day_of_year]
    for span in "month", "quarter", "year":
        expected += [getattr(parts, f"is_{span}_{end}") for end in ("start", "end")]
    expected.append(parts.hour + parts.minute / 60 + parts.second / 3600)
    table = moments.to_frame("x")
    np.testing.assert_allclose(fit(table).encode(table), np.array(expected, float).T, atol=1e-9)


def test_times_around_a_change_of_the_clocks_are_kept():
    hours = pl.datetime_range(
        datetime(2024, 11, 3), datetime(2024, 11, 3, 3), "1h", time_zone="US/Eastern", eager=True
    )
    encoded = encode(hours, hours)
    np.testing.assert_allclose(np.diff(encoded[:, 0]), 1 / 24)
    np.testing.assert_allclose(encoded[:, 1], [0, 1, 1, 2, 3])
    skipped = encode(hours, [datetime(2024, 3, 10, 2, 30), datetime(2024, 3, 10, 1, 30)])
    np.testing.assert_allclose(skipped[:, 1], [3.5, 1.5])


@pytest.mark.parametrize("dtype", [pl.Date, pl.Datetime("ms"), pl.Datetime("ns"), pl.String])
@pytest.mark.parametrize("trained", [pl.Date, pl.Datetime("us")])
def test_the_type_of_a_later_date_changes_nothing(trained, dtype):
    dates = pl.Series([date(1969, 2, 1), date(2024, 3, 20), None])
    fitted = dates.cast(trained)
    np.testing.assert_array_equal(encode(fitted, dates.cast(dtype)), encode(fitted, fitted))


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


def test_columns_are_matched_by_name_and_absent_ones_are_named():
    schema = fit({"a": [1, 2], "b": ["x", "y"], "c": [5, 6]}, drop="c")
    assert schema.encode(pl.DataFrame({"z": [[0]], "b": ["y"], "a": [7]})).tolist() == [[7, 1]]
    with pytest.raises(gw.InputError, match="lacks 'a' and 'b',"):
        schema.encode(pl.DataFrame({"z": [1]}))


@pytest.mark.parametrize("dtype", [pl.Null, pl.String, pl.Float64, pl.Date])
@pytest.mark.parametrize("later", [["word"], [1.5], ["$1,5"], [date(2020, 1, 1)], ["01/02/2020"]])
def test_a_column_that_was_all_missing_is_ignored_whatever_fills_it(dtype, later):
    with pytest.warns(gw.DataWarning, match="Ignored 'x', which had no values in training"):
        assert np.isnan(encode(pl.Series([None, None], dtype=dtype), later)).all()


def test_a_column_that_stays_missing_needs_no_note():
    assert np.isnan(encode([NAN, NAN], [NAN])).all()
    assert np.isnan(encode([-200, -200], ["-200"], placeholders=-200)).all()


def test_names_that_are_made_up_give_way_to_real_ones():
    table = {"a": ["x", "y", None], "a=x": [1, 2, 3], "a (missing)": [4, 5, 6], "*": [7, 8, 9]}
    schema = fit(table, one_hot=2, fill_median=True)
    found = pl.DataFrame(schema.encode(pl.DataFrame(table)), schema.feature_names, orient="row")
    assert found.to_dict(as_series=False) == {
        "a=x (2)": [1, 0, 0],
        "a=y": [0, 1, 0],
        "a (missing) (2)": [0, 0, 1],
        **{name: table[name] for name in ("a=x", "a (missing)", "*")},
    }
