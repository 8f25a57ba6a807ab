"""`glasswood fit` and `glasswood predict`."""

import io
import re
import subprocess
import sys
from pathlib import Path

import kept
import numpy as np
import polars as pl
import pytest
from tables import forest_for, sales

import glasswood as gw

TABLE = sales(200)
FEW = "--trees 5 --min-samples-leaf 2"

pytestmark = pytest.mark.filterwarnings("always::glasswood.DataWarning")


@pytest.fixture(scope="module")
def study():
    return gw.Study(TABLE.drop("sold"), "price", n_estimators=5, min_samples_leaf=2)


@pytest.fixture(autouse=True)
def files(glasswood, study):
    TABLE.write_csv("sales.csv")
    study.save("model.gw")


def as_frame(printed, **options):
    return pl.read_csv(printed.encode(), **options)


def test_fit_prints_the_score_and_saves_the_model_of_every_row(glasswood):
    options = f"--target price --time sold --log-target --backtest 2 {FEW}"
    status, printed, _ = glasswood(f"fit sales.csv {options} -o all.gw")
    assert status == 0
    for finding in "On the latest", "Over 2 windows", "wrote all.gw":
        assert finding in " ".join(printed.split())
    assert glasswood("predict all.gw sales.csv --interval 0.8 -o out.parquet")[0] == 0
    settings = {"time": "sold", "log_target": True, "n_estimators": 5, "min_samples_leaf": 2}
    model, found = (
        gw.Study("sales.csv", "price", **settings).refit(),
        pl.read_parquet("out.parquet"),
    )
    assert found["prediction"].to_list() == model.predict(TABLE).tolist()
    assert (
        found[["lower", "upper"]].to_numpy().tolist() == model.predict_interval(TABLE, 0.8).tolist()
    )


def test_ids_stay_as_spelt_and_unseen_levels_are_counted(glasswood, study, monkeypatch):
    text = "id;colour;region;size\n007;red;North;3\n1.50;red;Mars;4\n-8;red;Mars;?\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    status, printed, notes = glasswood("predict model.gw - --id id")
    found = as_frame(printed, schema_overrides={"id": pl.String})
    assert (status, found["id"].to_list()) == (0, ["007", "1.50", "-8"])
    rows = {"colour": ["red"] * 3, "region": ["North", None, None], "size": [3, 4, None]}
    assert found["prediction"].to_list() == study.predict(pl.DataFrame(rows)).tolist()
    assert "2 rows of 'region' (such as 'Mars')" in notes


def test_no_text_becomes_a_formula(glasswood):
    hazards = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1"]
    table = TABLE.head(8).with_columns(pl.Series("=id", [*hazards, "-1.5e3", "a=b"]))
    table.write_parquet("new.parquet")
    assert "before 7 values" in glasswood("predict model.gw new.parquet --id =id -o out.csv")[2]
    assert pl.read_csv("out.csv")["'=id"].to_list() == [
        *(f"'{it}" for it in hazards),
        "-1.5e3",
        "a=b",
    ]
    glasswood("predict model.gw new.parquet --id =id -o out.parquet")
    assert pl.read_parquet("out.parquet")["=id"].equals(table["=id"])


@pytest.mark.parametrize(
    ("lines", "sizes"),
    [
        ("1,North,red||2,North,red||", [1, 2]),
        (",,|1,North,red|,,||, ,|2,North,red", [None, 1, None, None, 2]),
        ("1,North,red|2,North,red|,,|,,", [1, 2]),
        ('1,North,"red|,,|"|,,|size,region,colour|2,North,red|,,|# The end', [1, None, 2]),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_empty_row_keeps_its_place_and_a_blank_line_is_no_row(glasswood, lines, sizes, line_end):
    Path("new.csv").write_bytes(f"size,region,colour|{lines}".replace("|", line_end).encode())
    _, printed, notes = glasswood("predict model.gw new.csv --id size")
    found = as_frame(printed)
    assert found["size"].to_list() == sizes
    assert None not in sizes or ("every value missing" in notes and "among the" not in notes)
    assert not found["prediction"].has_nulls()


def test_in_a_file_of_one_column_a_blank_line_is_a_gap(glasswood):
    model = forest_for("squared_error").fit(TABLE[["size"]], TABLE["price"])
    model.save("size.gw")
    (rows := pl.DataFrame({"size": [None, 3, None, 40]})).write_csv("new.csv")
    found = as_frame(glasswood("predict size.gw new.csv")[1])
    assert found["prediction"].to_list() == model.predict(rows).tolist()


def test_a_saved_classifier_gives_classes_and_chances(glasswood):
    X = TABLE.drop("region")
    model = forest_for("gini").fit(X, TABLE["region"])
    model.save("region.gw")
    found = as_frame(glasswood("predict region.gw sales.csv --probabilities")[1])
    assert found.columns[1:] == ["probability_North", "probability_South", "probability_West"]
    assert found["prediction"].to_list() == model.predict(X).tolist()
    assert found[:, 1:].to_numpy().tolist() == model.predict_proba(X).tolist()
    found = as_frame(glasswood("predict region.gw sales.csv --calibrated")[1])
    assert found[:, 1:].to_numpy().tolist() == model.predict_calibrated_proba(X).tolist()


def test_a_model_of_an_array_takes_columns_by_position(glasswood):
    features = np.random.default_rng(0).random((50, 2))
    model = forest_for("squared_error").fit(features, features[:, 0])
    model.save("array.gw")
    pl.DataFrame(features, ["b", "a"]).with_row_index("row").write_csv("new.csv")
    found = as_frame(glasswood("predict array.gw new.csv --id row")[1])
    assert found.rows() == list(enumerate(model.predict(features)))
    assert "array of 2 columns" in glasswood("predict array.gw new.csv")[2]


def test_a_side_table_is_in_the_file_and_can_be_replaced(glasswood):
    Path("regions.csv").write_text("region,rent\nNorth,9\nSouth,1\nWest,1\n")
    glasswood(f"fit sales.csv --target price --join regions.csv --drop region {FEW}")
    Path("regions.csv").unlink()
    saved = as_frame(glasswood("predict model.gw sales.csv")[1])["prediction"]
    Path("regions.csv").write_text("region,rent\nNorth,1\nSouth,1\nWest,1\n")
    for given in "regions.csv", "regions=regions.csv":
        fresh = as_frame(glasswood(f"predict model.gw sales.csv --join {given}")[1])["prediction"]
        assert (saved - fresh).filter(TABLE["region"] == "North").mean() == pytest.approx(40, abs=8)
        assert not (saved - fresh).filter(TABLE["region"] != "North").abs().max()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fit sales.csv --target price -o sales.csv", "is the data itself"),
        ("fit sales.csv --target prize", "Did you mean 'price'"),
        ("predict sales.csv model.gw", "is not a Glasswood model"),
        ("predict model.gw absent.csv", "There is no file absent.csv"),
        ("predict model.gw sales.csv -o sales.csv", "is the data itself"),
        ("predict model.gw sales.csv -o out.json", "must end in"),
        ("predict model.gw sales.csv --id sise -o out.csv", "Did you mean 'size'"),
        ("predict model.gw sales.csv --interval 90", "such as 0.9"),
        ("predict model.gw sales.csv --probabilities", "has no probabilities"),
        ("predict model.gw sales.csv --join sales.csv", "There is no side table 'sales'"),
        ("predict model.gw sales.csv --skip-rows 1 --no-header", "The table lacks"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(glasswood, arguments, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, printed, complaint = glasswood(arguments)
    assert (status, printed) == (2, "")
    assert re.fullmatch(f"glasswood: .*{message}.*\n", complaint)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_predict_waits_for_nothing_that_fits_or_draws():
    files = [kept.CURRENT / "forecast.gw", kept.CURRENT / "rows.csv"]
    command = [sys.executable, "-X", "importtime", "-m", "glasswood", "predict", *files]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert len(as_frame(done.stdout)) == len(pl.read_csv(files[1]))
    assert not re.search(r"\| +(matplotlib|sklearn|onnx|jinja2|pandas)$", done.stderr, re.MULTILINE)
