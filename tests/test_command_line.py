import html
import re
from pathlib import Path

import pytest
from tables import sales

import glasswood as gw


@pytest.fixture(autouse=True)
def sales_file(glasswood):
    sales(300).write_csv("sales.csv")


def test_report_writes_a_page_and_prints_the_findings(glasswood):
    options = "--time sold --log-target --drop colour --trees 7 --max-samples 0.5 -o out.html"
    status, printed, _ = glasswood(f"report sales.csv --target price {options}")
    page = Path("out.html").read_text(encoding="utf-8")
    assert status == 0
    for finding in "7 trees", "3 columns", "size matters most":
        assert finding in " ".join(printed.split())
        assert finding in page
    assert "worst miss" in page.lower()
    assert printed.endswith("Wrote out.html\n")
    assert len(printed.splitlines()) < 30


def test_report_takes_side_tables_column_options_and_a_plan_of_tests(glasswood):
    Path("regions.csv").write_text("name;rent\nNorth;1,5\nSouth;2,5\nWest;0,5\n")
    options = (
        "--time sold --horizon 8w --test 0.1 --unseal --backtest 2 --align weekday --trees 5 "
        "--join regions.csv:region=name --derive small=size<=9 --placeholder size=0 "
        "--fill colour=red --order region=West,South,North --category rent --baseline region "
        "--history-by region --half-life 1y --no-trial"
    )
    status, printed, _ = glasswood(f"report sales.csv --target price {options}")
    page = Path("report.html").read_text(encoding="utf-8")
    assert status == 0
    findings = (
        "9 columns",
        "Over 2 windows",
        "On the sealed test",
        "mean by region",
        "weight halves",
    )
    for finding in findings:
        assert finding in " ".join(printed.split())
        assert finding in page
    assert (
        "is the data itself"
        in glasswood(f"report sales.csv --target price {options} -o regions.csv")[2]
    )


def test_the_demo_writes_its_report_to_the_current_folder(glasswood):
    assert glasswood("demo")[0] == 0
    page = Path("glasswood-demo.html").read_text(encoding="utf-8")
    assert "departure_hour" in page
    assert "nycflights13 (CC0)" in page


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.csv --target price", "There is no file absent.csv"),
        ("absent*.csv --target price", "There is no table in"),
        ("sales.csv --target prize", "Did you mean 'price'"),
        ("sales.csv --target price --trees 0", "n_estimators must be"),
        ("sales.csv --target price --max-features 1.5", "max_features must be"),
        ("sales.csv --target price --max-samples lots", "max_samples must be"),
        ("sales.csv --target price --derive age", "--derive takes a name and more"),
        ("sales.csv --target price --horizon 6w", "horizon needs a time column"),
        ("sales.csv --target price --unseal --trees 1", "No test rows were sealed"),
        ("sales.csv --target price --seed -1", "seed must be"),
        ("sales.csv --target price -o ./sales.csv", "is the data itself"),
        ("sales.csv --target price -o absent/out.html", "There is no folder absent"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(glasswood, arguments, message):
    before = Path("sales.csv").read_bytes()
    status, printed, complaint = glasswood(f"report {arguments}")
    assert (status, printed) == (2, "")
    assert re.fullmatch(f"glasswood: .*{message}.*\n", complaint)
    assert [path.read_bytes() for path in Path().iterdir()] == [before]


def test_report_takes_levers_leaves_out_rows_and_gives_its_command(glasswood):
    asked = "--lever SIZE --lever region=North --lever region=West"
    command = f"report sales.csv --target PRICE --trees 5 {asked}"
    assert glasswood(f"{command} --no-rows --quiet") == (0, "", "")
    page = Path("report.html").read_text(encoding="utf-8")
    assert f"glasswood {command} --no-rows" in page
    study = gw.Study("sales.csv", "price", n_estimators=5)
    levers = {"size": None, "region": ["North", "West"]}
    assert study.levers(levers).headline in html.unescape(page)
    assert "worst miss" not in page.lower()


def test_rows_to_hold_out_may_be_a_percentage_and_the_test_as_many(glasswood):
    options = "--validation 10% --test true --unseal --trees 3"
    status, printed, _ = glasswood(f"report sales.csv --target price {options}")
    assert status == 0
    assert "On the sealed test, 30 rows" in " ".join(printed.split())
