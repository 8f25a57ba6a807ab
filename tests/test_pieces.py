"""A table that is read in pieces is the table that is read whole."""

import gzip
import io
import os
import pickle
import signal
import warnings
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from tables import groceries

import glasswood as gw
from glasswood import scratch
from glasswood.cli.main import stop_tidily
from glasswood.data.reading.dividing import pieces_of
from glasswood.data.reading.loading import load
from glasswood.data.reading.options import ReadOptions
from glasswood.data.streaming.scale import ScaleOptions
from glasswood.data.streaming.spooling import Reader
from glasswood.tallies import counting, merged

TABLE = groceries(80)
LINES = TABLE.write_csv().splitlines()
DEEP = 7_000

pytestmark = pytest.mark.usefixtures("tiny", "glasswood")


def in_pieces(source, **options):
    reader = Reader(ReadOptions(**options), ScaleOptions().scale_for(source, 2))
    loaded, spool = reader.load(reader.open(source)[0], (), None)
    assert len(spool.blocks) > 2
    return loaded._replace(frame=spool.at(np.arange(spool.size)))


def assert_read_alike(source, **options):
    found, expected = in_pieces(source, **options), load(source, ReadOptions(**options))
    assert_frame_equal(found.frame, expected.frame)
    assert sorted(found.notes) == sorted(expected.notes)
    assert [it.kind for it in found.formats.values()] == [
        it.kind for it in expected.formats.values()
    ]
    return found


def written(lines, name="big.csv", end="\n", encoding="utf-8"):
    Path(name).write_bytes((end.join(lines) + end).encode(encoding))
    return name


def with_cell(column, text, rows=(DEEP,)):
    lines, at = list(LINES), TABLE.columns.index(column)
    for row in rows:
        cells = lines[row].split(",")
        cells[at] = text
        lines[row] = ",".join(cells)
    return lines


@pytest.mark.parametrize(
    ("column", "text", "dtype"),
    [
        ("item", "1.5", pl.Float64),
        ("item", "oops", pl.Int64),
        ("item", "00123", pl.String),
        ("item", "99999999999", pl.Int64),
        ("item", "", pl.Int64),
        ("units", "NA", pl.Float64),
        ("units", '"$1,234.50"', pl.Float64),
        ("promoted", "maybe", pl.String),
        ("date", "soon", pl.Date),
        ("date", "2024-03-01 10:30:00", pl.Datetime),
        ("store", "A new store", pl.String),
        ("store", " Store 1 ", pl.String),
        ("store", "STORE 1", pl.String),
        ("store", '12" pipe', pl.String),
    ],
)
def test_a_surprise_deep_in_the_file_counts_as_in_a_small_one(column, text, dtype):
    found = assert_read_alike(written(with_cell(column, text)))
    assert found.frame[column].dtype == dtype


def test_strays_are_counted_over_all_the_pieces():
    found = assert_read_alike(written(with_cell("units", "oops", range(5, 8_000, 400))))
    assert "20 values treated as missing: 'oops'" in found.notes[0]


def test_a_column_that_starts_empty_takes_the_type_of_its_later_values():
    found = assert_read_alike(written(with_cell("promoted", "", range(1, 5_000))))
    assert found.frame["promoted"].dtype == pl.Boolean


def test_the_order_of_day_and_month_may_show_only_at_the_end():
    days = pl.Series([f"{1 + row * 12 // 7_900:02}/03/2024" for row in range(len(TABLE))])
    TABLE.with_columns(date=days).write_csv("big.csv")
    assert assert_read_alike("big.csv").frame["date"].dt.month().unique().to_list() == [3]


@pytest.mark.parametrize(
    "variant",
    [
        {"end": "\r\n"},
        {"end": "\r"},
        {"end": "\n\n"},
        {"encoding": "utf-16"},
        {"encoding": "utf-8-sig"},
        {"encoding": "cp1252"},
    ],
)
def test_line_ends_and_encodings(variant):
    found = assert_read_alike(written(with_cell("store", "Café Zürich"), **variant))
    assert found.frame["store"][DEEP - 1] == "Café Zürich"


def test_a_title_a_footer_a_repeated_header_and_decimal_commas():
    lines = TABLE.write_csv(separator=";", decimal_comma=True).splitlines()
    lines = ["Sales of 2024", "", *lines[:DEEP], lines[0], *lines[DEEP:], "Total;;;;123"]
    assert_frame_equal(assert_read_alike(written(lines)).frame, TABLE)


def test_a_file_with_no_header_and_declared_options():
    assert_read_alike(written(LINES[1:]), types={"column_3": "text"}, missing=["Store 1", 10.5])


@pytest.mark.parametrize("seed", range(4))
def test_no_cut_falls_within_quotes(seed):
    random = np.random.default_rng(seed)
    parts = np.array(["\n", ",", '"', "word", "\n1,2\n", '",\n', " "])
    remarks = ["x" + "".join(random.choice(parts, random.integers(30))) + "x" for _ in range(6_000)]
    table = pl.DataFrame({"remark": remarks, "number": range(6_000)})
    table = table.select(table.columns[:: 1 if seed % 2 else -1])
    table.write_csv("big.csv")
    assert_frame_equal(in_pieces("big.csv").frame, table)


@pytest.mark.parametrize("fault", ["1,2,3,4,5,6,7", "1,2", '2024-01-01,"open,1,true,2'])
@pytest.mark.parametrize("is_packed", [False, True])
def test_a_bad_line_is_named_by_its_number_in_the_file(fault, is_packed):
    name = written([*LINES[:DEEP], fault, *LINES[DEEP:]])
    if is_packed:
        Path(name).write_bytes(gzip.compress(Path(name).read_bytes()))
    with pytest.raises(gw.InputError, match=r"big\.csv: line 7,001 "):
        in_pieces(name)


def test_archives_stored_formats_and_lazy_frames():
    text = TABLE.write_csv().encode()
    Path("big.csv.gz").write_bytes(gzip.compress(text))
    with zipfile.ZipFile("big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sales.csv", text)
    TABLE.write_parquet("big.parquet", row_group_size=1_000)
    TABLE.write_ipc("big.feather")
    sources = "big.csv.gz", "big.zip", "big.parquet", "big.feather", io.BytesIO(text)
    for source in *sources, TABLE.lazy(), pl.scan_parquet("big.parquet"), TABLE, TABLE.to_pandas():
        assert_frame_equal(in_pieces(source).frame.cast({"date": pl.Date}), TABLE)


def test_a_stream_that_would_have_to_be_read_again_says_so():
    text = "\n".join(with_cell("item", "00123")).encode()
    with pytest.raises(gw.InputError, match=r"'item' holds plain numbers at first.*--types"):
        in_pieces(io.BytesIO(text))
    assert in_pieces(io.BytesIO(text), types={"item": "text"}).frame["item"][DEEP - 1] == "00123"


@pytest.mark.parametrize("source", ["parts", "parts/part-*", "**/part-*"])
def test_a_folder_or_a_pattern_is_one_table_in_the_order_of_its_numbers(source):
    Path("parts").mkdir()
    for name in "_SUCCESS", ".hidden.csv", "README.md":
        Path("parts", name).write_text("no table")
    for number, part in enumerate(TABLE.iter_slices(700)):
        if number % 3 == 2:
            part.write_parquet(f"parts/part-{number}.parquet")
        else:
            part.select(part.columns[:: 1 if number == 0 else -1]).write_csv(
                f"parts/part-{number}.csv", separator=",;"[number % 2]
            )
    assert_frame_equal(assert_read_alike(source).frame, TABLE)


@pytest.mark.parametrize("name", ["{}.part", "part-0000{}", "00000{}_0", "sales{}.pq"])
def test_parts_as_other_tools_name_them_among_files_that_hold_no_rows(name):
    Path("parts").mkdir()
    for number, part in enumerate(TABLE.iter_slices(3_000)):
        write = part.write_parquet if name.endswith("pq") else part.write_csv
        write(f"parts/{name.format(number)}")
    Path("parts", name.format(9)).touch()
    for other in "Readme.txt", "download.csv.part":
        Path("parts", other).write_text("no table")
    assert_frame_equal(assert_read_alike("parts").frame, TABLE)


@pytest.mark.parametrize(
    ("one", "other", "dtype"),
    [
        (pl.Series([None] * 2_999 + [1.5]), pl.Series([1] * 3_000), pl.Float64),
        (pl.Series([[1]] * 3_000), pl.Series([[1.5]] * 3_000), pl.List(pl.Float64)),
        (
            pl.Series([1] * 3_000, dtype=pl.Duration("ms")),
            pl.Series([2_000] * 3_000, dtype=pl.Duration("us")),
            pl.Duration,
        ),
    ],
)
def test_parts_whose_types_differ_in_width_lose_nothing(one, other, dtype):
    Path("parts").mkdir()
    for number, column in enumerate([one, other, other]):
        column.to_frame("value").write_parquet(f"parts/{number}.parquet")
    found = assert_read_alike("parts").frame["value"]
    assert found.dtype == dtype
    assert found.to_list() == one.to_list() + 2 * other.to_list()


def test_a_delta_table_is_not_taken_for_its_files():
    Path("parts/_delta_log").mkdir(parents=True)
    TABLE.write_parquet("parts/part-0.parquet")
    with pytest.raises(gw.InputError, match="Delta table"):
        gw.read("parts")


def test_row_numbers_that_pandas_stores_are_no_column():
    Path("parts").mkdir()
    rows = TABLE.to_pandas()
    rows[:3].to_parquet("parts/0.parquet")
    rows[3:].to_parquet("parts/1.parquet", index=True)
    assert_frame_equal(assert_read_alike("parts").frame.cast({"date": pl.Date}), TABLE)


def test_a_piece_of_parquet_allows_for_long_text():
    pl.DataFrame({"remark": ["word " * 100] * 20_000}).write_parquet("big.parquet")
    first, *_ = pieces_of("big.parquet", ReadOptions(), 10**6)
    assert first.open(ReadOptions(), ()).frame.estimated_size() <= 10**6


def test_classes_that_differ_only_in_case_are_one():
    kinds = (["cat", "dog", "eel"] * 33 + ["Cat"]) * 80
    TABLE.with_columns(kind=pl.Series(kinds)).write_csv("big.csv")
    assert gw.Study("big.csv", "kind", n_estimators=2).model.classes == ["cat", "dog", "eel"]


def test_folders_named_by_a_value_give_a_column():
    for (item,), part in TABLE.group_by("item"):
        Path(f"parts/item={item}").mkdir(parents=True)
        part.drop("item").write_parquet(f"parts/item={item}/0.parquet")
    expected = TABLE.sort("item", maintain_order=True)
    assert_frame_equal(assert_read_alike("parts").frame, expected, check_column_order=False)


def test_parts_that_are_not_one_table_are_refused():
    Path("parts").mkdir()
    with pytest.raises(gw.InputError, match="There is no table in parts"):
        gw.read("parts")
    TABLE.write_csv("parts/a.csv")
    TABLE.drop("store").write_csv("parts/b.csv")
    for read in gw.read, in_pieces:
        with pytest.raises(gw.InputError, match=r"b\.csv lacks 'store', which parts.a\.csv has"):
            read("parts")


def test_a_file_whose_name_looks_like_a_pattern_is_itself():
    written(LINES[:3], "sales1.csv")
    assert len(gw.read(written(LINES[:9], "sales[1].csv"))) == 8


def test_the_pieces_of_a_plain_file_hold_none_of_it():
    pieces = pieces_of(written(LINES), ReadOptions(), 60_000)
    assert len(pieces) > 3
    assert len(pickle.dumps(pieces)) < 500 * len(pieces)


def test_tallies_add_up_and_other_notes_are_said_once():
    notes = [counting("Left out", 1, "row", "."), "Hm.", counting("Left out", 1_000, "row", ".")]
    assert merged([*pickle.loads(pickle.dumps(notes)), "Hm."]) == ["Left out 1,001 rows.", "Hm."]


@pytest.fixture
def model():
    fitted = gw.Study(TABLE[::5], "units", n_estimators=5).refit()
    fitted.save("model.gw")
    return fitted


@pytest.mark.filterwarnings("always::glasswood.DataWarning")
@pytest.mark.parametrize("output", ["out.csv", "out.parquet", "out.feather"])
def test_predict_writes_every_piece_and_keeps_empty_rows_in_place(glasswood, model, output):
    lines = with_cell("store", "New", range(3, 8_000, 100))
    lines[50:7_000:10] = [",,,,"] * len(lines[50:7_000:10])
    status, _, said = glasswood(f"predict model.gw {written(lines)} --id item -o {output}")
    assert status == 0
    assert said.count("80 rows of 'store' (such as 'New')") == 1
    assert "Predicted 695 empty rows" in said
    with warnings.catch_warnings(action="ignore"):
        whole = pl.read_csv("big.csv", try_parse_dates=True)
        found, expected = gw.read(output), model.predict(whole)
    assert found["item"].to_list() == whole["item"].to_list()
    assert found["prediction"].to_numpy() == pytest.approx(expected)


def test_a_model_answers_for_a_large_file_as_for_its_frame(model):
    name = written(LINES)
    for source in name, TABLE.lazy():
        assert np.array_equal(model.predict(source), model.predict(TABLE))
    assert np.array_equal(model.predict_interval(name), model.predict_interval(TABLE))
    assert model.predict_table(name).frame.equals(model.predict_table(TABLE).frame)


@pytest.mark.parametrize("output", ["out.csv", "out.parquet"])
def test_a_failure_deep_in_the_file_leaves_the_old_output_alone(glasswood, model, output):
    Path(output).write_text("old")
    name = written([*LINES[:DEEP], "1,2", *LINES[DEEP:]])
    status, _, said = glasswood(f"predict model.gw {name} -o {output}")
    assert (status, "line 7,001" in said, Path(output).read_text()) == (2, True, "old")
    assert sorted(path.name for path in Path().iterdir()) == ["big.csv", "model.gw", output]


def test_an_output_among_the_parts_is_refused(glasswood, model):
    Path("parts").mkdir()
    status, _, said = glasswood(f"predict model.gw parts -o {written(LINES, 'parts/a.csv')}")
    assert (status, "is the data itself" in said) == (2, True)


def test_pieces_never_differ_on_the_order_of_day_and_month():
    TABLE[::5].write_csv("small.csv", date_format="%m/%d/%Y")
    TABLE.write_csv("big.csv", date_format="%d/%m/%Y")
    model = gw.Study("small.csv", "units", n_estimators=3).model
    with pytest.raises(gw.InputError, match="--day-first"):
        model.predict("big.csv")
    assert np.array_equal(model.predict("big.csv", day_first=True), model.predict(TABLE))


def test_temporary_files_go_though_a_thread_is_still_writing(monkeypatch):
    folder, remove = scratch.Scratch(), os.rmdir

    def write_first(path, **options):
        monkeypatch.setattr(os, "rmdir", remove)
        Path(folder.name, "late").touch()
        remove(path, **options)

    monkeypatch.setattr(
        scratch, "FOLDERS", [it for it in scratch.FOLDERS if it.name == folder.name]
    )
    monkeypatch.setattr(os, "rmdir", write_first)
    scratch.clear_all()
    assert not Path(folder.name).exists()


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="Windows has no such signal")
def test_losing_the_terminal_is_an_interruption_except_under_nohup():
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        stop_tidily()
        assert signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        signal.signal(signal.SIGHUP, lambda *_: None)
        stop_tidily()
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGHUP)
    finally:
        signal.signal(signal.SIGHUP, before)
