"""inspect and convert, from the command line and from Python."""

import io
import json
import re
import subprocess
import sys
from dataclasses import fields
from inspect import signature
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from tables import sales

import glasswood as gw
from glasswood.cli.groups import reading_options
from glasswood.data.reading.options import ReadOptions

MESSY = (
    "Report\n\nday;[red]<b>;cost\n13.01.2024;a;1,5\n01.02.2024;A;\n02.02.2024;a;2\n03.02.2024;b;3\n"
)


@pytest.fixture(autouse=True)
def messy_file(glasswood):
    Path("messy.csv").write_text(MESSY)


def test_inspect_describes_each_column_and_each_decision():
    overview = gw.inspect(io.StringIO(MESSY))
    assert overview.table.rows() == [
        ("day", "date", 0, 4, "2024-01-13 to 2024-02-03", "Day first"),
        ("[red]<b>", "text", 0, 2, "a, b", "Merged 1 spelling: 'A' is 'a'"),
        ("cost", "number", 0.25, 3, "1.5 to 3", "Decimal comma"),
    ]
    for shown in "4 rows and 3 columns", "Semicolon", "1 title row", "[red]<b>", "25%":
        assert shown in repr(overview)
    assert "[red]&lt;b&gt;" in overview.to_html()
    assert overview.plot().get_yticklabels()[0].get_text() == "cost"


def test_inspect_takes_columns_of_any_type():
    frame = pl.DataFrame({"list": [[1]], "none": [None], "nan": [np.nan], "bytes": [b"x"]})
    assert gw.inspect(frame).table["kind"].to_list() == ["list", "empty", "empty", "binary"]


def test_the_command_prints_every_column_of_an_ordinary_table(glasswood):
    pl.DataFrame({f"name{number}": ["x" * 90] for number in range(80)}).write_csv("wide.csv")
    status, printed, _ = glasswood("inspect wide.csv")
    assert (status, len(re.findall(r"name\d+ +text", printed))) == (0, 80)


def test_the_command_takes_standard_input_and_reading_options(glasswood, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(MESSY.encode())))
    _, printed, _ = glasswood("inspect - --json --type day=text --missing a --missing 3")
    table = json.loads(printed)["table"]
    assert [(row["kind"], row["missing"]) for row in table] == [
        ("text", 0),
        ("text", 0.5),
        ("number", 0.5),
    ]


def test_the_command_line_has_every_reading_option():
    names = [field.name for field in fields(ReadOptions)]
    assert list(signature(reading_options).parameters) == names


@pytest.mark.parametrize("output", ["out.parquet", "out.feather"])
def test_convert_keeps_every_value_in_the_smallest_type(glasswood, output):
    Path("in.csv").write_text(
        "a,b,c,d,e,f,g\n127,-129,3000000000,0.5,0.1,x,1\n,0,1,16777216,2,x,2\n"
    )
    assert glasswood(f"convert in.csv -o {output} --type g=text")[0] == 0
    back = gw.read(output)
    assert back.rows() == gw.read("in.csv", types={"g": "text"}).rows()
    integers, floats = [pl.Int8, pl.Int16, pl.Int64], [pl.Float32, pl.Float64]
    assert back.dtypes == [*integers, *floats, pl.Categorical, pl.Categorical]


def test_a_converted_table_gives_the_same_model(glasswood):
    sales(300).write_csv("sales.csv")
    glasswood("convert sales.csv")
    first, second = (
        gw.Study(name, "price", n_estimators=5).predict(name)
        for name in ("sales.csv", "sales.parquet")
    )
    np.testing.assert_array_equal(first, second)


@pytest.mark.filterwarnings("default")
def test_a_warning_is_one_plain_line(glasswood):
    Path("in.csv").write_text("a\n1\n2\n3\ntbc\n")
    assert re.fullmatch("glasswood: Column 'a' .*'tbc'.\n", glasswood("convert in.csv")[2])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("convert kept.parquet", "is the data itself"),
        ("convert messy.csv out.csv", "must end in '.parquet'"),
        ("convert -", "Name the output"),
        ("convert messy.csv kept.parquet --skip-rows 99", "is empty"),
        ("inspect messy.csv --type day", "as in zip=text"),
    ],
)
def test_a_refusal_changes_no_file(glasswood, arguments, message):
    sales(20).write_parquet("kept.parquet")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, _, complaint = glasswood(arguments)
    assert status == 2
    assert message in complaint
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("name", ["inspect", "convert"])
def test_reading_waits_for_no_library_of_models_or_plots(glasswood, name):
    command = [sys.executable, "-X", "importtime", "-m", "glasswood", name, "messy.csv"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert not re.search(r"\| +(numba|matplotlib|sklearn)$", done.stderr, re.MULTILINE)
