"""Files: their packing, encoding and layout."""

import bz2
import gzip
import io
import lzma
import random
import zipfile
from dataclasses import fields
from datetime import date, datetime, time
from inspect import signature

import polars as pl
import pytest
import xlsxwriter
from polars.testing import assert_frame_equal
from tables import sales

import glasswood as gw
from glasswood.data.reading import audit, sources
from glasswood.data.reading.options import ReadOptions

CLEAN = 'size,price,note\n1,2.5,"a, é"\n3,,c\n'
EXPECTED = pl.DataFrame({"size": [1, 3], "price": [2.5, None], "note": ["a, é", "c"]})
LONG = 30_000


@pytest.fixture
def read(tmp_path):
    def read_content(content, **options):
        path = tmp_path / "table[1].csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return gw.read(path, **options)

    return read_content


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def workbook(**sheets):
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return packed.getvalue()


@pytest.mark.parametrize("kind", ["csv", "parquet", "ipc", "ipc_stream"])
def test_a_table_comes_back_as_it_was_written(kind, tmp_path):
    getattr(sales(50), f"write_{kind}")(tmp_path / "sales")
    assert_frame_equal(gw.read(tmp_path / "sales"), sales(50))


WAYS_OF_SAVING = {
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators in the header": CLEAN.replace("note\n", "note,,\n"),
    "trailing separators below it": 'size,price,note\n1,2.5,"a, é",\n3,,c,\n',
    "empty first column": ',size,price,note\n,1,2.5,"a, é"\n,3,,c\n',
    "BOM": "\ufeff" + CLEAN,
    "UTF-16": CLEAN.encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "empty rows": "\n,,\n" + CLEAN.replace("\n3", "\n  \n\n3") + "\n,,\n",
    "title": "Sales report\n" + CLEAN,
    "padded titles": "Sales report,,\nExported,2024-01-31,\n,,\n" + CLEAN,
    "comments": "# one, two\n# three\n" + CLEAN,
    "group names": "Item,Item,Other\n" + CLEAN,
    "semicolons": "sep=;\nsize;price;note\n1;2,5;a, é\n3;NA;c",
    "tabs": "size\t price \tnote\n 1\t2.5\ta, é\n3\t?\tc \n",
    "pipes": "size|price|note\n1|2.5|a, é\n3||c\n",
    "spaces before quotes": 'size, price, note\n1, 2.5, "a, é"\n3, , c\n',
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped({"data/t.csv": CLEAN, "__MACOSX/._t.csv": "x", "README.txt": "x"}),
    "workbook": workbook(empty=[], data=[["Sales"], [], EXPECTED.columns, *EXPECTED.rows()]),
}


@pytest.mark.parametrize("way", WAYS_OF_SAVING)
def test_ways_of_saving_give_the_same_table(read, way):
    assert_frame_equal(read(WAYS_OF_SAVING[way]), EXPECTED)


def test_an_open_file_is_read():
    assert_frame_equal(gw.read(io.StringIO(CLEAN)), EXPECTED)


@pytest.mark.parametrize(
    ("content", "names", "n_rows"),
    [
        ("1,2\n3,4\n", ["column_1", "column_2"], 2),
        ("1,2,3\n4,5,6\n7,1,9\n", ["column_1", "column_2", "column_3"], 3),
        ("1,,\n4,a,6\n7,b,9\n", ["column_1", "column_2", "column_3"], 3),
        ("|A remark\n25, a, x\n38, b, y\n", ["column_1", "column_2", "column_3"], 2),
        ("p,x\ne,x\np,b\ne,b\n", ["column_1", "column_2"], 4),
        ("name,city\nAnn,Oslo\nBo,Oslo\n", ["name", "city"], 2),
        ("People,\nname,city\nAnn,Oslo\nBo,Rome\n", ["name", "city"], 2),
        (
            "Source,Bank,,\nland,2019,2020,2021\nA,1.5,2,3\nB,4,5,6\n",
            ["land", "2019", "2020", "2021"],
            2,
        ),
        ("land,2024-01,2024-02\nA,1,2\nB,4,5\n", ["land", "2024-01", "2024-02"], 2),
        ("land,2020\nA,1.5\nB,4\n", ["land", "2020"], 2),
        ("1990,1995\n2001,2001\n", ["column_1", "column_2"], 2),
        ("dose,10,20,30\n" + "x,1,7,3\n" * 5, ["dose", "10", "20", "30"], 5),
        ("0,1,2\n0.5,7,3\n0.1,2,2\n", ["0", "1", "2"], 2),
        ("id,1,2\n7,8,9\n4,5,6\n", ["id", "1", "2"], 2),
        (",a\nx,b\ny,c\n", ["(row label)", "a"], 2),
        ("a,,\n1,2,3\n4,5,6\n", ["a", "column_2", "column_3"], 2),
        ("a,a,a_2,,b\n1,2,3,4,\n", ["a", "a_3", "a_2", "column_4", "b"], 1),
        ("x^2,y\nx^a,1\n", ["x^2", "y"], 1),
        ('*,"x\ny"\n1,a\n', ["*", "x\ny"], 1),
        ("full name\nAnn Lee\n\nBo Li\n", ["full name"], 2),
        ("a   b\n1.5  2\n 3   4\n", ["a", "b"], 2),
        ('a,b\n1,12" pipe\n2,x\n3,5" nail\n', ["a", "b"], 3),
        ("a,b\nx,y\n , \nz,w\n", ["a", "b"], 2),
        ("a,b\n1,2\nNA,NA\n,\n3,4\n", ["a", "b"], 3),
    ],
)
def test_the_header_is_found_and_no_row_is_lost(read, content, names, n_rows):
    frame = read(content)
    assert (frame.columns, len(frame)) == (names, n_rows)


@pytest.mark.parametrize(
    ("content", "message", "option"),
    [
        ("a,b\nx,1\ny,2\nTotal,3\n", "from 'Total'", {"skip_footer": 0}),
        ("a,b\nx,1\ny,2\n,\nSource: us,\n", "from 'Source: us'", {"skip_footer": 0}),
        ("a,b\n,-\nx,1\ny,2\n", "units or labels: '-'", {"header": True}),
        ("a,b,c\n,kg,m\nx,1,5\ny,2,6\n", "units or labels: 'kg' and 'm'", {"header": True}),
    ],
)
def test_rows_that_are_not_data_are_left_out_aloud_unless_wanted(read, content, message, option):
    with pytest.warns(gw.DataWarning, match=message):
        assert read(content).select("a", "b").rows() == [("x", 1), ("y", 2)]
    assert len(read(content, **option)) == 3


@pytest.mark.parametrize("ending", ["a,b\nz,3\n", "z,3\n\n(3 rows)\n", "z,3\n```\n"])
def test_repeated_headers_and_remarks_are_left_out_aloud(read, ending):
    with pytest.warns(gw.DataWarning, match="Left out 1 r"):
        assert read("a,b\nx,1\ny,2\n" + ending)["b"].to_list() == [1, 2, 3]


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("a:b\n1:2\n", {"separator": ":"}, {"a": [1], "b": [2]}),
        ("a\tb\n1,5\t2\n", {"separator": "tab"}, {"a": [1.5], "b": [2]}),
        ("имя\n Юлия\n".encode("cp1251"), {"encoding": "cp1251"}, {"имя": ["Юлия"]}),
        ("a;b\n1.234;2\n", {"decimal": ","}, {"a": [1234], "b": [2]}),
        ("a;b\n1.234;2\n", {"decimal": "."}, {"a": [1.234], "b": [2]}),
        ("5,6\n1,2\n", {"header": True}, {"5": [1], "6": [2]}),
        ("a\nb\n", {"header": False}, {"column_1": ["a", "b"]}),
        ('"x,y\n\na,b\n1,2\n', {"skip_rows": 2}, {"a": [1], "b": [2]}),
        ("a,b\n1,2\n3,4\nend\n", {"skip_footer": 2}, {"a": [1], "b": [2]}),
        (
            "a,b\n-9,NA\n1,x\n-9.0,y\n",
            {"missing": [-9, "NA"]},
            {"a": [None, 1, None], "b": [None, "x", "y"]},
        ),
        ("a,b\n1.50,007\n", {"types": {"a": "text", "b": "number"}}, {"a": ["1.50"], "b": [7]}),
        (zipped({"a.csv": "a\n1", "b.csv": "b\n2"}), {"sheet": "b.csv"}, {"b": [2]}),
        (workbook(a=[["a"], [1]], b=[["b"], [2]]), {"sheet": 2}, {"b": [2]}),
        (workbook(a=[["a", "b"], [1.234, "1.234"]]), {"decimal": ","}, {"a": [1.234], "b": [1234]}),
    ],
    ids=lambda value: str(value)[:20],
)
def test_every_guess_can_be_overridden(read, content, options, expected):
    assert read(content, **options).to_dict(as_series=False) == expected


def test_read_has_every_option_as_a_keyword():
    assert list(signature(gw.read).parameters)[1:] == [field.name for field in fields(ReadOptions)]


def test_only_the_meaning_of_values_carries_over_to_other_files():
    options = ReadOptions(sheet="a", skip_rows=2, missing="-9", day_first=True)
    assert options.for_other_files() == ReadOptions(missing=["-9"], day_first=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"separator": "::"}, "one ASCII character"),
        ({"encoding": "base64"}, "encoding must be"),
        ({"decimal": ";"}, "decimal must be"),
        ({"header": "yes"}, "header must be"),
        ({"header": 0}, "header must be"),
        ({"skip_rows": -1}, "skip_rows must be"),
        ({"sheet": 0}, "at least 1"),
        ({"missing": {"size": 1}}, "missing must be"),
        ({"types": {"size": "int"}}, "type of 'size' must be 'number'"),
        ({"types": {"sise": "text"}}, "Did you mean 'size'"),
    ],
)
def test_bad_options_are_named(read, options, message):
    with pytest.raises(gw.InputError, match=message):
        read(CLEAN, **options)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2\n3,4,5\n", "line 3 has 3 fields"),
        ("a,b\n1,2,3\n4,5,6\n", "line 2 has 3 fields"),
        ("price\n1,5\n2,5\n", "line 2 has 2 fields.*--separator"),
        ('Title\r\ra,b\r1,"x\ry"\r\r3,4,5\r6,z\r', "line 7 has 3 fields"),
        ('a,b\n1,2\n"3,4\n5,6\n', "line 3 opens a quote"),
        ('a,b\n1,2\n3,"45', "line 3 opens a quote"),
        ("a,b\n1,2\n3", "line 3 has 1 field,"),
        ('a,b,c\n1,"x,y",2\n3,z\n4,z,5\n', "line 3 has 2 fields"),
        ("^x$,b\n1,2\n", "Rename the column"),
        ("имя,город\n1,Минск\n".encode("cp1251"), "--encoding"),
        ('[{"a": 1}]', "is JSON"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged"),
        (zipped({"a.csv": CLEAN})[:-30], "damaged"),
        (zipped({"a.csv": CLEAN, "b.csv": CLEAN}), "'a.csv' and 'b.csv'.*--sheet"),
        (zipped({"xl/workbook.xml": "?"}), "as a workbook"),
        (workbook(a=[]), "is empty"),
        (b"PAR1\0\0\0\0 cut short", "as Parquet"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_what_cannot_be_read_safely_is_refused_with_its_cause(read, content, message):
    with pytest.raises(gw.InputError, match=message):
        read(content)


@pytest.mark.parametrize("way", ["gzip", "bzip2", "xz", "zip", "workbook"])
def test_an_archive_may_not_unpack_past_the_limit(read, way, monkeypatch):
    monkeypatch.setattr(sources, "MOST_UNPACKED_BYTES", len(CLEAN.encode()) - 1)
    with pytest.raises(gw.InputError, match="more than the limit"):
        read(WAYS_OF_SAVING[way])


def test_a_workbook_keeps_its_values_exactly(read):
    rows = [
        (1e-12, "00123", date(2024, 2, 1), datetime(2024, 2, 1, 3, 4), time(8, 30), True),
        (0.1234567890123, "7", date(2024, 3, 1), datetime(2024, 3, 1), time(9), False),
    ]
    assert read(workbook(data=[list("abcdef"), *rows])).rows() == rows


def test_other_sheets_are_mentioned(read):
    content = workbook(first=[["Read me"]], second=[["a", "b"], [1, 2]])
    with pytest.warns(gw.DataWarning, match="not 'first'"):
        assert read(content).columns == ["a", "b"]
    with pytest.raises(gw.InputError, match="sheets are 'first' and 'second'"):
        read(content, sheet="third")


def long_file(line):
    rows = [f'{number},"x, 0{number % 70}",{number}.5\n' for number in range(LONG)]
    return "".join(["a,b,c\n", *rows, line, "\n7,x,\n"])


@pytest.mark.parametrize(
    ("line", "row"),
    [
        ("1.5,x,2", (1.5, "x", 2.0)),
        ("00123,x,2", ("00123", "x", 2.0)),
        ('"007",x,2', ("007", "x", 2.0)),
        ("98765432109876543210,x,2", ("98765432109876543210", "x", 2.0)),
        ("NA,NA,nan", (None, "NA", None)),
        ('"1,234",x,$2', (1234, "x", 2.0)),
        ('\n  \n,,\n5 ,12" pipe,2', (5, '12" pipe', 2.0)),
    ],
)
def test_a_surprise_deep_in_a_file_is_read_as_in_a_small_one(read, line, row):
    frame = read(long_file(line))
    assert (len(frame), frame.row(-2)) == (LONG + 2, row)
    assert [type(value) for value in frame.row(-2)] == [type(value) for value in row]


def test_an_encoding_shows_itself_deep_in_a_file(read):
    assert read(long_file("1,Zürich,2").encode("cp1252"))["b"][-2] == "Zürich"


def test_a_stray_word_deep_in_a_file_is_reported(read):
    with pytest.warns(gw.DataWarning, match="'c' holds numbers, apart from 1 value .* 'tbc'"):
        assert read(long_file("1,x,tbc")).row(-2) == (1, "x", None)


@pytest.mark.parametrize("line", ["1,x", '1,"x,y"', "1,x,2,3"])
def test_a_misfit_deep_in_a_file_is_refused_with_its_line(read, line):
    with pytest.raises(gw.InputError, match=f"line {LONG + 2:,} has"):
        read(long_file(line))


def test_any_cut_row_or_code_is_found_wherever_the_blocks_end(read, monkeypatch):
    chance = random.Random(0)
    monkeypatch.setattr("glasswood.data.reading.layout.HEAD_BYTES", 1)
    for _ in range(40):
        monkeypatch.setattr(audit, "BLOCK_BYTES", chance.randint(1, 30))
        cells = ["x", '"a,b"', '"a ""01"", b"', "y 08:30", "z 007", '"x\n,y"']
        rows = [[str(n), chance.choice(cells), chance.choice(["", "5"])] for n in range(20)]
        at = chance.randrange(10, 20)
        rows[at][0] = "042"
        lines = ["a,b,c", *map(",".join, rows)]
        assert read("\n".join(lines))["a"][at] == "042"
        lines[at + 1] = ",".join(rows[at][:2])
        with pytest.raises(gw.InputError, match="has 2 fields"):
            read("\n".join(lines))


@pytest.mark.filterwarnings("ignore::glasswood.DataWarning")
def test_parsing_natively_gives_what_reading_as_text_does(read, monkeypatch):
    chance = random.Random(1)
    odd = [
        "",
        " ",
        "007",
        " 08",
        "-05",
        "2.5",
        "1e3",
        "NA",
        "nan",
        "?",
        "x",
        '"3"',
        '"1,5"',
        "4 ",
        "+6",
    ]
    monkeypatch.setattr("glasswood.data.reading.layout.HEAD_BYTES", 1)
    for _ in range(60):
        rows = [[str(n), f"{n}.5", "x", str(-n)] for n in range(16)]
        for row in rows[10:]:
            row[chance.randrange(4)] = chance.choice(odd)
        content = chance.choice(["\n", "\r\n"]).join(["a,b,c,d", *map(",".join, rows)])
        with monkeypatch.context() as patch:
            patch.setattr("glasswood.data.reading.delimited.read_regular", lambda *_: None)
            expected = read(content)
        assert_frame_equal(read(content), expected)


def test_a_frames_column_with_no_name_is_called_as_a_files_is(tmp_path):
    (path := tmp_path / "saved.csv").write_text(
        ",size,y\n" + "".join(f"{at},{at % 7},{at % 17}.5\n" for at in range(50))
    )
    frame = pl.read_csv(path)
    assert gw.read(frame).equals(gw.read(path))
    assert len(gw.Study(frame, "y", n_estimators=2).predict(frame)) == 50
    assert (
        len(gw.RandomForestRegressor(2).fit(frame[:, :2], frame["y"]).predict(frame[:, :2])) == 50
    )
