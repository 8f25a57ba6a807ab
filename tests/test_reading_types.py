"""What a column holds, in the first table and in later ones."""

import io
import pickle
import random
import subprocess
import sys
from datetime import UTC, date, datetime, time
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import glasswood as gw
from glasswood.data.reading.loading import load, load_like, read_value
from glasswood.data.reading.options import ReadOptions


def saved(*values, separator=",", beside="1"):
    lines = (f'"{value}"{separator}"{beside}"\n' for value in values)
    return io.StringIO(f"x{separator}y\n" + "".join(lines))


def column(*values, separator=",", beside="1", **options):
    return gw.read(saved(*values, separator=separator, beside=beside), **options)["x"].to_list()


def later(first, source, **options):
    formats = pickle.loads(pickle.dumps(load(saved(*first), ReadOptions(**options)).formats))
    loaded = load_like(source, formats, ReadOptions())
    return loaded.frame["x"].to_list(), " ".join(loaded.notes)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["$4.99 ", "0", "-$1", "$-2", "($1,200.50)"], [4.99, 0, -1, -2, -1200.5]),
        (["10,000+", "5+", "1,000,000+"], [10_000, 5, 1_000_000]),
        (["1.234,5 €", "1.234", "7"], [1234.5, 1234, 7]),
        (["1\u00a0234,5", "\u22122"], [1234.5, -2]),
        (["1'234.5", "12,34,567", "3-"], [1234.5, 1_234_567, -3]),
        (["12.3%", "5 %"], [0.123, 0.05]),
        (["12 kg", "1.5kg", "0"], [12, 1.5, 0]),
        (["1e-7", "inf", "\uff11\uff12", " ", "?", "None"], [1e-7, np.inf, 12, None, None, None]),
        (["TRUE", "false", "", "NA"], [True, False, None, None]),
        (["Yes", "n", "Y", "no"], [True, False, True, False]),
        (["8:30", "1:05:09 pm"], [time(8, 30), time(13, 5, 9)]),
        (["18.00.00", "09.30.00"], [time(18), time(9, 30)]),
        (["a", "?", "N/A", " ", "NA", "None"], ["a", None, None, None, "NA", "None"]),
        (["Red", " red", "RED ", "Red", "é", "e\u0301", "é"], ["Red"] * 4 + ["é"] * 3),
    ],
)
def test_spellings_of_values(values, expected):
    assert column(*values) == expected


@pytest.mark.parametrize(
    "values",
    [
        ["00123", "456"],
        ["Yes", "No"],
        ["20-45-67", "40-11-22"],
        ["1.2.10", "1.3.11", "2.1.12"],
        ["2010-11", "2011-12", "2012-13"],
        ["1A", "2A", "3A"],
        ["5 kg", "300 g"],
        [f"{hour}:00" for hour in range(1, 25)],
        ["10²", "10³"],
        ["0"] * 97 + ["a", "b", "c"],
        ["2", "3", "4", "5more"] * 5,
        [f"id{case}{number}" for number in range(100) for case in "aA"],
    ],
)
def test_text_that_resembles_something_else_stays_as_it_is(values):
    assert column(*values) == values


@pytest.mark.parametrize(("n_numbers", "n_words"), [(20, 1), (4, 1), (40, 30)])
def test_stray_words_among_numbers_are_reported(n_numbers, n_words):
    with pytest.warns(gw.DataWarning, match=f"'x' holds numbers, apart from {n_words} .* 'tbc'"):
        found = column(*range(n_numbers), *["tbc"] * n_words)
    assert found == [*range(n_numbers), *[None] * n_words]


@pytest.mark.parametrize(
    ("values", "message"), [(["£5", "€6"], "mixes"), (["5%", "6"], "only some")]
)
def test_mixed_signs_are_reported(values, message):
    with pytest.warns(gw.DataWarning, match=message):
        column(*values)


@pytest.mark.parametrize(
    ("value", "separator", "beside", "expected"),
    [
        ("1.234", ",", "1", 1.234),
        ("1,234", ",", "1", 1234),
        ("1.234", ",", "2,5", 1234),
        ("1.234", ";", "2,5", 1234),
        ("1,234", ";", "2,5", 1.234),
        ("1.234", ";", "2.5", 1.234),
        ("1,234", "\t", "2.5", 1234),
        ("0,234", ";", "1", 0.234),
    ],
)
def test_an_unclear_mark_is_settled_by_the_file(value, separator, beside, expected):
    assert column(value, separator=separator, beside=beside) == [expected]


@pytest.mark.parametrize(("value", "separator"), [("1.234", ";"), ("1,234", ";"), ("1,234", "\t")])
def test_an_unclear_mark_that_nothing_settles_needs_the_option(value, separator):
    with pytest.raises(gw.InputError, match=f"'x', the mark in '{value}' .* --decimal"):
        column(value, separator=separator)


@pytest.mark.parametrize(
    ("group", "mark"), [(",", "."), (".", ","), (" ", ","), ("'", "."), ("", ",")]
)
def test_numbers_come_back_from_any_country(group, mark):
    chance = random.Random(0)
    numbers = [round(chance.uniform(-1, 1) * 10 ** chance.randint(0, 9), 3) for _ in range(200)]
    marks = str.maketrans({",": group, ".": mark})
    assert column(*(f"{number:,}".translate(marks) for number in numbers), separator=";") == numbers


@pytest.mark.parametrize(
    ("values", "first"),
    [
        (["2024-07-04"], date(2024, 7, 4)),
        (["2024-07-04 00:00:00"], date(2024, 7, 4)),
        (["2024-07-04", "2024-07-05 10:00"], datetime(2024, 7, 4)),
        (["04/07/2024", "28/01/2023"], date(2024, 7, 4)),
        (["7/4/24 0:00", "1/28/23 0:00"], date(2024, 7, 4)),
        (["4.7.1999", "28.1.1999"], date(1999, 7, 4)),
        (["04.07.99", "28.01.99"], date(1999, 7, 4)),
        (["4-Jul-24"], date(2024, 7, 4)),
        (["04JUL2024"], date(2024, 7, 4)),
        (["Thursday, July 4th, 2024"], date(2024, 7, 4)),
        (["Jul 2024"], date(2024, 7, 1)),
        (["2024-07"], date(2024, 7, 1)),
        (["07/2024", "12/2024"], date(2024, 7, 1)),
        (["7/14/2024 12:30 AM"], datetime(2024, 7, 14, 0, 30)),
        (["7/14/2024 1:30:05 pm"], datetime(2024, 7, 14, 13, 30, 5)),
        (["2024-07-04T10:00:00.25Z"], datetime(2024, 7, 4, 10, 0, 0, 250_000, UTC)),
        (["2024-07-04 22:00:00-04:00"], datetime(2024, 7, 5, 2, tzinfo=UTC)),
        (["2024-07-04 22:00:00-04:00", "4 Jul 2024"], datetime(2024, 7, 5, 2, tzinfo=UTC)),
    ],
)
def test_spellings_of_dates(values, first):
    assert column(*values)[0] == first


def test_numbers_are_dates_only_if_declared():
    assert column(20240131, 45322) == [20240131, 45322]
    assert column(20240131, 45322, types={"x": "date"}) == [date(2024, 1, 31)] * 2


def test_numbers_declared_dates_stay_so_in_a_later_frame():
    found = later([45322], pl.DataFrame({"x": [20240201]}), types={"x": "date"})
    assert found == ([date(2024, 2, 1)], "")


def test_an_unclear_day_order_needs_the_option():
    with pytest.raises(gw.InputError, match=r"'x', '01/02/2024' .* --day-first"):
        column("01/02/2024")
    assert column("01/02/2024", day_first=True) == [date(2024, 2, 1)]
    assert column("01/02/2024", day_first=False) == [date(2024, 1, 2)]
    with pytest.raises(gw.InputError, match="day first in '13/01/2024' and the month first"):
        column("13/01/2024", "01/13/2024")


def test_declared_text_is_kept_as_it_is_spelled():
    values = ["a", "A", "?", "1"]
    assert column(*values, types={"x": "text"}) == values
    assert later(values, saved("?"), types={"x": "text"}) == (["?"], "")


@pytest.mark.parametrize(("level", "expected"), [("?", "?"), ("b", None)])
def test_a_gap_is_a_level_only_if_the_categories_had_it(level, expected):
    formats = load({"x": pl.Series(["a", level], dtype=pl.Categorical)}, ReadOptions()).formats
    assert load_like({"x": ["?"]}, formats, ReadOptions()).frame.item() == expected


def test_an_order_of_levels_survives_missing_values():
    order = pl.Enum(["low", "high", "unknown"])
    found = gw.read({"x": pl.Series(["low", "unknown"], dtype=order)}, missing="unknown")["x"]
    assert (found.dtype, found.to_list()) == (order, ["low", None])


@pytest.mark.parametrize("word", ["T", "F", "no", "y"])
def test_a_stray_word_that_could_be_a_truth_is_no_number(word):
    with pytest.warns(gw.DataWarning, match=f"missing: '{word}'"):
        assert column(*range(20), word)[-1] is None
    assert later(["0.1", "0.2"], saved(word))[0] == [None]


@pytest.mark.parametrize("name", ["date", "Sale Date", "order_date", "DateKey", "saleDate"])
@pytest.mark.parametrize("number", [20240131, 45322])
def test_a_name_that_says_so_makes_numbers_dates(name, number):
    text = f"{name},y\n{number},1\n,2\n-9,3\n"
    loaded = load(io.StringIO(text), ReadOptions(missing=[-9]))
    again = load_like({name: [number, None, -9]}, loaded.formats, ReadOptions())
    assert loaded.frame[name].to_list() == [date(2024, 1, 31), None, None]
    assert again.frame[name].equals(loaded.frame[name])
    assert gw.read(io.StringIO(text), missing=-9, types={name: "number"})[name][0] == number
    assert gw.read({name: [number]}).item() == number


@pytest.mark.parametrize(
    ("name", "number"),
    [("candidate", 45322), ("sales to date", 45322), ("YearToDate", 45322), ("date", 20241331)],
)
def test_other_names_and_numbers_make_no_dates(name, number):
    assert gw.read(io.StringIO(f"{name},y\n{number},1\n"))[name][0] == number


def test_a_later_table_tells_of_empty_rows_that_shift_others():
    note = "Left out 1 empty row among the others."
    assert later(["1"], io.StringIO("x,y\n1,1\n,\n2,2\n,\n")) == ([1, 2], note)
    assert later(["1"], io.StringIO("x,y\n1,1\n2,2\n,\n\n")) == ([1, 2], "")


def test_a_gap_does_not_respell_the_levels_of_a_pandas_column():
    frame = pd.DataFrame({"x": pd.Series([1, None]).astype("category"), "y": [1.0, "a"]})
    assert gw.read(frame).rows() == [("1", "1"), (None, "a")]


@pytest.mark.parametrize(
    ("first", "then", "expected"),
    [
        (["007", "a"], ["007", "1.50", " ?"], ["007", "1.50", None]),
        (["1,5"], ["1.234"], [1234]),
        (["1,5"], ["1.234", "2.5"], [1.234, 2.5]),
        (["1.5"], ["1,234"], [1234]),
        (["5 kg"], ["6 kg", "7"], [6, 7]),
        (["1", "2"], ["007", "true"], [7, 1]),
        (["true", "false"], ["Y", "0"], [True, False]),
        (["Yes", "No"], ["TRUE", "n", "maybe"], ["Yes", "No", "maybe"]),
        (["28/01/2023"], ["01/02/2024"], [date(2024, 2, 1)]),
        (["28/01/2023"], ["2024-02-01", "Feb 1, 2024", "20240201"], [date(2024, 2, 1)] * 3),
        (["28/01/2023"], ["02/13/2024"], [date(2024, 2, 13)]),
    ],
)
def test_a_later_table_is_read_as_the_first_was(first, then, expected):
    assert later(first, saved(*then)) == (expected, "")
    assert later(first, pl.DataFrame({"x": then})) == (expected, "")


def test_it_takes_several_dates_to_turn_the_order_of_a_later_table():
    found, note = later(["28/01/2023"], saved("01/02/2024", "02/13/2024"))
    assert found == [date(2024, 2, 1), None]
    assert "read with the day first" in note
    found, note = later(["28/01/2023"], saved("01/02/2024", "02/13/2024", "2/14/24", "2/15/24"))
    assert found[:2] == [date(2024, 1, 2), date(2024, 2, 13)]
    assert "read with the month first" in note


def test_values_declared_missing_stay_so_in_a_later_table():
    assert later(["1", "-9"], pl.DataFrame({"x": [-9.0, 2.0]}), missing=-9) == ([None, 2], "")


@pytest.mark.parametrize(
    ("first", "typed", "expected"),
    [
        (["1990"], "1000", 1000),
        (["1990"], "soon", None),
        (["1,5"], "2.5", 2.5),
        (["1,5"], "2.125", 2.125),
        (["true"], "false", False),
        (["Yes", "No"], False, "No"),
        (["28/01/2023"], "2015-06-20", date(2015, 6, 20)),
        (["28/01/2023"], "01/02/2024", date(2024, 2, 1)),
        (["007"], "010", "010"),
    ],
)
def test_one_typed_value_is_read_like_its_column(first, typed, expected):
    assert read_value(typed, load(saved(*first), ReadOptions()).formats["x"]) == expected


@pytest.mark.parametrize(
    "table",
    [
        [[1, "a"], [2.5, None]],
        np.array([[1, "a"], [2.5, np.nan]], dtype=object),
        np.array([["1", "a"], ["2.5", ""]]),
        np.array([(1, "a"), (2.5, "")], dtype=[("x", float), ("y", "U1")]),
        [{"x": 1, "y": "a"}, {"x": 2.5}],
        {"x": [1, Decimal("2.5")], "y": ["a", pd.NA]},
        pa.table({"x": [1, 2.5], "y": ["a", None]}),
        pd.DataFrame({"x": [1, "2.5"], "y": ["a", None]}),
        pl.LazyFrame({"x": [1.0, 2.5], "y": ["a", None]}),
    ],
)
def test_tables_in_memory(table):
    assert gw.read(table).rows() == [(1, "a"), (2.5, None)]


@pytest.mark.parametrize(
    "table", [[[1, 2], [3]], np.zeros((2, 2, 2)), {"x": [1], "y": [1, 2]}, 5, []]
)
def test_what_is_no_table_is_refused(table):
    with pytest.raises(gw.InputError, match="table"):
        gw.read(table)


def test_pandas_frames_need_no_pyarrow():
    code = """
import sys
class Absent:
    def find_spec(name, *_):
        if name == "pyarrow":
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent)
import pandas as pd, glasswood as gw
frame = pd.DataFrame({
    "count": pd.array([1, None], dtype="Int64"), "flag": pd.array([True, None], dtype="boolean"),
    "text": ["a", None], "level": pd.Categorical(["b", None]),
    "when": pd.to_datetime(["2024-01-01 12:00", None]).tz_localize("Europe/Oslo"),
    "span": pd.to_timedelta(["1h", None]),
})
first, second = gw.read(frame).rows()
print(*first, set(second))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == "1 True a b 2024-01-01 11:00:00+00:00 1:00:00 {None}\n"
