import gzip
from datetime import UTC, date, datetime

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from tables import sales

import glasswood as gw

CLEAN = 'size,price,note\n1,2.5,"a, b"\n3,,c\n'


@pytest.fixture
def read(tmp_path):
    def read_content(content, **options):
        path = tmp_path / "table[1].csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return gw.read(path, **options)

    return read_content


@pytest.fixture
def column(read):
    return lambda *values, **options: read(
        "x,y\n" + "".join(f'"{value}",1\n' for value in values), **options
    )["x"].to_list()


@pytest.mark.parametrize("write", [pl.DataFrame.write_csv, pl.DataFrame.write_parquet])
def test_a_table_comes_back_as_it_was_written(write, tmp_path):
    write(sales(50), tmp_path / "sales")
    assert_frame_equal(gw.read(tmp_path / "sales"), sales(50))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n"),
        "\ufeff" + CLEAN,
        "\n,,\n" + CLEAN + "\n,,\n",
        "size;price;note\n1;2.5;a, b\n3;NA;c",
        "size\t price \tnote\n 1\t2.5\ta, b\n3\t?\tc \n",
        gzip.compress(CLEAN.encode()),
    ],
)
def test_ways_of_saving_give_the_same_table(read, content):
    expected = pl.DataFrame({"size": [1, 3], "price": [2.5, None], "note": ["a, b", "c"]})
    assert_frame_equal(read(content), expected)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2\n3,4,5\n", "line 3 has 3 fields"),
        ('a,b\n1,2\n"3,4\n5,6\n', "line 3 opens a quote"),
        ("a,b\n1,2\n3", "line 3 has 1 field,"),
        ("a,b\nx,1\ny,2\nTotal,3\n", "last row, 'Total'"),
        ("^x$,b\n1,2\n", "Rename the column"),
        ("Sales report\na,b\n1,2\n", "title"),
        ("Sales report,\na,b\n1,2\n", "title"),
        ("a,a\n1,2\n", "more than one column is named 'a'"),
        ("a,b\n1,é\n".encode("cp1252"), "line 2 is not in the UTF-8"),
        ("a;b\n1;2\n3;4,5\n", "'b' has the number '4,5' in row 2"),
        ("a,b\n$5,2\n", r"'a' has the number '\$5'"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged gzip"),
        (b"PAR1\0\0\0\0 cut short", "as Parquet"),
    ],
)
def test_what_cannot_be_read_safely_is_refused_with_its_cause(read, content, message):
    with pytest.raises(gw.InputError, match=message):
        read(content)


def test_types_come_from_the_whole_column(column):
    assert column(*range(30_000), 1.5)[-2:] == [29_999, 1.5]
    assert column("00123", "456") == ["00123", "456"]
    assert column("NA", "None", "DE") == ["NA", "None", "DE"]
    assert column("TRUE", "false", "") == [True, False, None]
    assert column("20-45-67", "40-11-22") == ["20-45-67", "40-11-22"]
    assert column("4.0.3", "4.1.1") == ["4.0.3", "4.1.1"]


def test_stray_words_among_numbers_are_reported(column):
    with pytest.warns(UserWarning, match="'x' holds numbers, apart from 1 value .* 'tbc'"):
        assert column(*range(20), "tbc") == [*range(20), None]


@pytest.mark.parametrize(
    ("values", "first"),
    [
        (["2024-07-04"], date(2024, 7, 4)),
        (["04/07/2024", "28/01/2023"], date(2024, 7, 4)),
        (["7/4/24 0:00", "1/28/23 0:00"], date(2024, 7, 4)),
        (["4.7.1999", "28.1.1999"], date(1999, 7, 4)),
        (["4-Jul-24"], date(2024, 7, 4)),
        (["July 4, 2024"], date(2024, 7, 4)),
        (["7/14/2024 12:30 AM"], datetime(2024, 7, 14, 0, 30)),
        (["7/14/2024 1:30:05 pm"], datetime(2024, 7, 14, 13, 30, 5)),
        (["2024-07-04T10:00:00.25Z"], datetime(2024, 7, 4, 10, 0, 0, 250_000, UTC)),
        (["2024-07-04 22:00:00-04:00"], datetime(2024, 7, 5, 2, tzinfo=UTC)),
    ],
)
def test_spellings_of_dates(column, values, first):
    assert column(*values)[0] == first


def test_an_unclear_day_order_needs_the_option(column):
    with pytest.raises(gw.InputError, match=r"'x', '01/02/2024' .* --day-first"):
        column("01/02/2024")
    assert column("01/02/2024", day_first=True) == [date(2024, 2, 1)]
    assert column("01/02/2024", day_first=False) == [date(2024, 1, 2)]
    with pytest.raises(gw.InputError, match="day first in '13/01/2024' and the month first"):
        column("13/01/2024", "01/13/2024")
