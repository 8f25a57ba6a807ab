"""One row, as an array or a dict, gets the bits that it gets in a batch."""

import pickle
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from tables import CRITERIA, forest_for, make_problem, sales

import glasswood as gw
from glasswood.data.encoding.options import EncodeOptions
from glasswood.data.encoding.records import RecordEncoder
from glasswood.data.encoding.schema import Schema
from glasswood.data.reading.loading import load
from glasswood.data.reading.options import ReadOptions

ROW = pl.int_range(pl.len())
TABLE = sales(300).with_columns(
    pl.when(ROW % 7 > 0).then(pl.col("size", "region", "sold")),
    flag=ROW % 3 == 0,
    at=datetime(2024, 1, 1) + ROW * timedelta(hours=5),
    wait=ROW * timedelta(seconds=1),
    id=2**60 + ROW,
    empty=pl.lit(None, pl.String),
)
INPUTS = TABLE.drop("price")


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_row_of_an_array(criterion, dtype):
    features, targets = make_problem(criterion, 300, 4, gaps=0.1)
    forest = forest_for(criterion, 70).fit(features, targets).forest_
    rows = np.asfortranarray(features[:30], dtype)
    alone = [forest.predict(rows[at : at + 1], 1)[0] for at in range(30)]
    np.testing.assert_array_equal(alone, forest.predict(rows, 1))


def test_a_dict_from_polars_or_pandas():
    forest = forest_for("squared_error").fit(INPUTS, TABLE["price"])
    expected = forest.predict(INPUTS[:30])
    for records in INPUTS[:30].to_dicts(), INPUTS[:30].to_pandas().to_dict("records"):
        for _ in range(2):  # the second time from memory
            found = [forest.predict({"other": object(), **record})[0] for record in records]
            np.testing.assert_array_equal(found, expected)
    assert "_records_" not in vars(pickle.loads(pickle.dumps(forest)))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"placeholders": {"size": 12, "region": "West"}, "fill": {"size": 3}},
        {"one_hot": 5, "fill_median": True, "categories": "size"},
        {"derive": {"twice": "2 * size"}, "drop": "size"},
    ],
    ids=str,
)
def test_a_dict_is_encoded_as_a_frame_is(options):
    frame, _, formats = load(INPUTS, ReadOptions())
    schema = Schema.fit(frame, formats, EncodeOptions(**options))
    encoder, record = RecordEncoder(schema, ()), INPUTS.row(1, named=True)
    changes = {
        "size": [12, 12.0, "12", None],
        "region": [" west ", "West", "?"],
        "sold": ["5 Feb 2023"],
    }
    for name, values in changes.items():
        for value in values:
            expected = schema.encode(INPUTS[1].with_columns(pl.lit(value).alias(name)))
            np.testing.assert_array_equal(encoder.encode(record | {name: value}), expected)


def test_a_dict_gets_a_frames_messages_every_time():
    forest = forest_for("squared_error").fit(INPUTS, TABLE["price"])
    record = INPUTS.row(1, named=True)
    for _ in range(2):
        with pytest.warns(gw.DataWarning, match="'East'"):
            forest.predict(record | {"region": "East"})
    with pytest.raises(gw.InputError, match="'size'"):
        forest.predict(record | {"size": [1, 2]})
    del record["size"]
    with pytest.raises(gw.InputError, match="lacks 'size'"):
        forest.predict(record)


@pytest.mark.parametrize("join", [None, pl.DataFrame({"colour": ["red", "green"], "cost": [1, 2]})])
def test_a_study_takes_a_dict(join):
    table = sales(300)
    study = gw.Study(table, "price", join=join, log_target=True, n_estimators=5)
    found = [study.predict(record)[0] for record in table[:5].to_dicts()]
    np.testing.assert_array_equal(found, study.predict(table[:5]))


def test_a_dict_carries_its_id_to_the_table_of_predictions():
    table = sales(200)
    model = gw.Study(table, "price", n_estimators=3).model
    row = table.row(0, named=True) | {"ticket": "007"}
    found = model.predict_table(row, ids="ticket").frame
    assert found.rows() == [("007", model.predict(row)[0])]
