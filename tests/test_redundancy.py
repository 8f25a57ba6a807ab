import json

import numpy as np
import polars as pl
import pytest
from scipy.cluster.hierarchy import cophenet, fcluster, linkage
from scipy.spatial.distance import squareform
from scipy.stats import spearmanr
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import glasswood as gw
from glasswood.analysis import redundancy as analysis
from glasswood.analysis.likeness import near_duplicates

ODD_NAME = "$_$ <b>[red] *"


def study_of(columns, **options):
    frame = pl.DataFrame(columns, nan_to_null=True)
    frame = frame.with_columns(target=np.random.default_rng(9).random(len(frame)))
    return gw.Study(frame, "target", n_estimators=2, min_samples_leaf=50, **options)


def rows_of(result):
    return {row["column"]: row for row in result.table.iter_rows(named=True)}


@pytest.fixture(scope="module")
def planted():
    random = np.random.default_rng(0)
    a, b, size, noise = random.random((4, 1500))
    shop = random.integers(40, size=1500)
    columns = {
        "noise": noise,
        "a": a,
        "b": b,
        "total": a + b,
        "size": np.where(random.random(1500) < 0.05, np.nan, size),
        ODD_NAME: -np.log(size),
        "shop": [f"shop {it}" for it in shop],
        "town": [f"town {it % 17}" for it in shop],
        "id": [f"row {it}" for it in range(1500)],
        "constant": np.ones(1500),
    }
    return study_of(columns)


def test_planted_redundancy_is_found(planted):
    result = planted.redundancy()
    rows = rows_of(result)
    assert result.groups == [("size", ODD_NAME)] == near_duplicates(planted._case)
    assert result.headline == f"size and {ODD_NAME} say nearly the same thing."
    assert result.table["group"].to_list() == [1, 1] + [None] * 8
    assert rows["size"]["closest"] == ODD_NAME
    assert rows["total"]["predictability"] > 0.9
    assert set(rows["total"]["predicted_by"]) == {"a", "b"}
    assert rows["town"]["predictability"] > 0.8
    assert rows["town"]["predicted_by"] == ["shop"]
    assert 0.15 < rows["shop"]["predictability"] < 0.55  # a town has two or three
    for name in "noise", "id":
        assert rows[name]["predictability"] < 0.03
        assert (rows[name]["closest"], rows[name]["predicted_by"]) == (None, [])
    assert rows["constant"]["predictability"] is None


def test_it_shows_itself(planted):
    result = planted.redundancy(rows=300)
    labels = [label.get_text() for label in result.plot().get_yticklabels()]
    assert labels[:2] == ["size", ODD_NAME]
    assert sorted(labels) == sorted(result.table["column"])
    assert ODD_NAME in repr(result)
    assert "<b>" not in result.to_html()
    assert len(json.loads(result.to_json())["table"]) == 10


def test_the_tree_and_its_groups_are_scipys():
    random = np.random.default_rng(0)
    shared = random.normal(size=(900, 1)) + random.normal(size=(900, 3))
    values = shared.repeat(3, axis=1) + random.normal(size=(900, 9)) * np.linspace(0.1, 0.9, 9)
    study = study_of(values)
    result = study.redundancy(threshold=0.8)
    expected = spearmanr(study._case.training.frame.select(result.columns).to_numpy()).statistic
    tree = linkage(squareform(1 - expected, checks=False), "complete")
    np.testing.assert_allclose(result.likeness, expected, atol=1e-4)
    np.testing.assert_allclose(cophenet(result.linkage), cophenet(tree), atol=1e-4)
    labels, names = fcluster(tree, 0.2, "distance"), np.array(result.columns)
    groups = {frozenset(names[labels == it]) for it in labels if (labels == it).sum() > 1}
    assert set(map(frozenset, result.groups)) == groups != set()


def test_the_headline_names_a_total_and_claims_nothing_of_noise():
    a, b, c = np.random.default_rng(0).random((3, 800))
    assert study_of({"a": a, "b": b}).redundancy().headline == "No two columns say the same thing."
    total = study_of({"a": a, "b": b, "c": c, "total": a + b}).redundancy()
    assert "but total follows closely from" in total.headline
    alone = study_of({"a": a}).redundancy()
    assert "only column" in alone.headline
    assert len(alone.plot().get_yticklabels()) == 1


def test_where_looks_at_some_rows():
    a, b, side = np.random.default_rng(0).random((3, 600))
    study = study_of({"a": a, "b": np.where(side < 0.4, a, b), "side": side})
    assert study.redundancy().groups == []
    result = study.redundancy(where="side < 0.4")
    assert result.groups == [("a", "b")]
    assert "side < 0.4" in result.headline


def test_a_wide_table_is_compared_whole_and_examined_in_part(monkeypatch):
    monkeypatch.setattr(analysis, "MOST_EXAMINED", 6)
    values = np.random.default_rng(0).random((80, 300))
    result = study_of(np.column_stack([values, values[:, 250]])).redundancy()
    assert result.groups == [("column_250", "column_300")]
    assert (len(result.table), len(result.columns)) == (301, 6)
    assert result.table["predictability"].count() == 6
    assert rows_of(result)["column_250"]["predicted_by"][0] == "column_300"


@pytest.mark.parametrize("options", [{"threshold": 90}, {"rows": 3}, {"where": "a > 2"}])
def test_bad_arguments_are_named(planted, options):
    with pytest.raises(gw.InputError, match=next(iter(options))):
        planted.redundancy(**options)


@pytest.mark.parametrize("has_training", [False, True])
@pytest.mark.parametrize("model", [Ridge(), RandomForestRegressor(2, max_depth=2)])
def test_a_model_from_elsewhere(model, has_training):
    a, b, y = np.random.default_rng(0).random((3, 300))
    kind = (b * 1000).astype(int) % 4
    X = pl.DataFrame({"a": a, "kind": np.array(list("pqrs"))[kind], "code": kind**2, "cube": a**3})
    X = X.to_pandas()
    encoder = make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough")
    fitted = make_pipeline(encoder, model).fit(X, y)
    study = gw.Study.from_model(fitted, X, y, train=(X, y) if has_training else None)
    result = study.redundancy()
    assert sorted(result.groups) == [("a", "cube"), ("kind", "code")]
    assert result.table["predictability"].min() > 0.95
    assert ("training rows" in result.notes[0]) == has_training
