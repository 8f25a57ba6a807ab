"""Similar rows, against a naive count of shared leaves."""

import numpy as np
import polars as pl
import pytest
from tables import sales

import glasswood as gw
from glasswood.analysis.explaining import similar
from glasswood.models import neighbours

TABLE = sales(500).with_columns(size=pl.when(pl.col("size") != 7).then("size"))
TRAINING, NEW = TABLE[:400], TABLE[400:]


@pytest.fixture(scope="module")
def study():
    return gw.Study(TRAINING, "price", validation=NEW, n_estimators=9, log_target=True)


def naive(study, k):
    case = study._case
    own, known = (case.probe.forest.leaves(case.encode(it).features, 1) for it in (NEW, TRAINING))
    for row, leaves in enumerate(own):
        counts = (known == leaves).sum(axis=1)
        for other in np.argsort(-counts, kind="stable")[:k]:
            if counts[other]:
                yield row, other, counts[other] / 9


@pytest.mark.parametrize("most_at_once", [500, 2_000_000])
@pytest.mark.parametrize("k", [1, 6, 1000])
def test_neighbours_equal_a_naive_count(study, k, most_at_once, monkeypatch):
    monkeypatch.setattr(neighbours, "MOST_AT_ONCE", most_at_once)
    found = study.similar(NEW, k).table
    assert found["row", "training_row", "share"].rows() == list(naive(study, k))


def test_where_narrows_the_training_rows(study):
    found = study.similar(NEW, 1000, where="colour = 'red'")
    wanted = [pair for pair in naive(study, 1000) if TRAINING["colour"][int(pair[1])] == "red"]
    assert found.table["row", "training_row", "share"].rows() == wanted
    assert "training row where colour" in found.headline


def test_each_neighbour_comes_with_its_values_and_what_differs(study):
    found = study.similar(NEW, 3)
    for pair, data in zip(found.table.to_dicts(), found.data.to_dicts(), strict=True):
        own, other = (
            NEW.row(pair["row"], named=True),
            TRAINING.row(pair["training_row"], named=True),
        )
        assert pair["actual"] == data.pop("price") == pytest.approx(other.pop("price"))
        assert data == other
        assert set(pair["differs"]) == {name for name in other if own[name] != other[name]}
        assert set(pair["agrees"]) == set(other) - set(pair["differs"])


def test_a_training_row_is_most_like_itself_and_the_headline_counts_classes():
    table = TABLE.with_columns(price=pl.col("price") > 160)
    study = gw.Study(table[:400], "price", validation=table[400:], n_estimators=9)
    found = study.similar(table.row(0, named=True), 4)
    assert found.table["training_row", "share"].row(0) == (0, 1.0)
    assert found.headline.startswith(f"In the 4 most similar training rows, price is {table[0, 4]}")
    assert found.table["agrees"][0][:2].to_list() == ["size", "region"]
    assert found.plot().patches[0].get_width() == 1
    assert "nothing" in found.to_html()


def test_bad_requests_are_refused(study, monkeypatch):
    with pytest.raises(gw.InputError, match="k must be"):
        study.similar(NEW, 0)
    with pytest.raises(gw.InputError, match="needs rows to match"):
        study.similar(None)
    monkeypatch.setattr(similar, "MOST_CELLS", 1_000)
    with pytest.raises(gw.InputError, match="500 pairs, and the limit"):
        study.similar(NEW)


def test_rows_are_numbered_in_the_users_table_despite_held_out_rows_and_gaps():
    table = TABLE.with_columns(price=pl.when(pl.col("size") != 9).then("price"))
    found = gw.Study(table, "price", n_estimators=5).similar(NEW)
    assert table[found.table["training_row"]].equals(found.data)
