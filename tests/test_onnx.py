"""Exported graphs, run by onnxruntime."""

import json
from datetime import timedelta

import kept
import numpy as np
import onnx
import onnxruntime
import polars as pl
import pytest
from numpy.testing import assert_allclose
from tables import forest_for, make_problem, sales

import glasswood as gw
from glasswood.store import graph_trees

pytestmark = pytest.mark.filterwarnings("ignore::glasswood.DataWarning")


def run(graph, inputs):
    onnx.checker.check_model(graph, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(graph.SerializeToString(), options).run(None, inputs)


def by_hand(frame):
    """The inputs as a caller without Glasswood would make them."""
    return {
        it.name: (it.fill_null("") if it.dtype == pl.String else it.cast(float)).to_numpy()[:, None]
        for it in frame
    }


def assert_agrees(model, X, inputs=None):
    found = run(gw.to_onnx(model), inputs or gw.onnx_inputs(model, X))
    if len(found) == 1:
        assert_allclose(found[0], model.predict(X), rtol=1e-12, atol=1e-12, strict=True)
    else:
        assert_allclose(found[1], model.predict_proba(X), rtol=0, atol=1e-12, strict=True)
        is_clear = np.diff(np.sort(found[1])[:, -2:])[:, 0] > 1e-9
        assert found[0][is_clear].tolist() == model.predict(X)[is_clear].tolist()


def towns(n_rows=900):
    random = np.random.default_rng(0)
    town, code = random.integers(30, size=(2, n_rows))
    size = np.where(random.random(n_rows) < 0.1, -999, random.integers(9, size=n_rows))
    price = 30 + 10 * random.random(30)[town] + 9 * random.random(30)[code] + size.clip(-3)
    names = pl.Series([None, *(f"Töwn {number}" for number in range(29))]).gather(town)
    return pl.DataFrame({"town": names, "code": code, "size": size, "price": price})


def with_strangers(X):
    strangers = {"town": ["Nowhere", "TÖWN 3", "N/A"], "code": [99, None, 3], "size": [None, 4, 5]}
    return pl.concat([X, pl.DataFrame(strangers)])


@pytest.mark.parametrize(
    ("criterion", "n_classes"), [("squared_error", 0), ("gini", 2), ("gini", 5)]
)
@pytest.mark.parametrize("settings", [{}, {"min_samples_leaf": 10}, {"min_samples_split": 999}])
def test_arrays_with_gaps(criterion, n_classes, settings):
    features, targets = make_problem(criterion, 300, 4, gaps=0.15, n_classes=n_classes)
    model = forest_for(criterion, **settings).fit(features, targets)
    later = make_problem(criterion, 300, 4, gaps=0.3, seed=1)[0]
    later[:2] = [[np.inf], [-np.inf]]
    assert_agrees(model, later, {"X": later})


def test_thresholds_keep_all_64_bits(tmp_path):
    features = 1e12 + np.arange(50.0)[:, None]
    model = gw.DecisionTreeRegressor().fit(features, np.arange(50.0))
    model.to_onnx(tmp_path / "tree.onnx")
    assert run(onnx.load(tmp_path / "tree.onnx"), {"X": features})[0].tolist() == list(range(50))


def test_several_numeric_targets():
    features, targets = make_problem("squared_error", 100, 3)
    model = forest_for("squared_error").fit(features, np.column_stack([targets, -targets]))
    assert_agrees(model, features)


@pytest.mark.parametrize("criterion", ["squared_error", "gini"])
def test_each_trees_own_order_of_levels(criterion):
    X, y = towns().drop("price"), towns()["price"]
    y = y if criterion == "squared_error" else np.array(["a", "b", "c"])[np.digitize(y, [40, 45])]
    model = forest_for(criterion, categorical_features=["code"]).fit(X, y)
    assert len(model.forest_.orders.features) == 2
    assert_agrees(model, with_strangers(X), by_hand(with_strangers(X)))
    assert_agrees(model, with_strangers(X))


def test_an_array_with_categories():
    X = towns().select("code", "size").to_numpy()
    model = forest_for("squared_error", categorical_features=[0]).fit(X, towns()["price"])
    assert_agrees(model, X)


@pytest.mark.parametrize(
    "options",
    [
        {"log_target": True},
        {"missing": [-999, "Töwn 4"], "fill": {"size": 8, "town": "Töwn 2"}},
        {"placeholders": {"size": [-999], "town": ["Töwn 4"], "code": [5]}, "categories": ["code"]},
        {"one_hot": 40, "fill_median": True, "placeholders": {"size": [-999]}},
    ],
    ids=lambda options: next(iter(options)),
)
def test_cleaning_is_inside_the_graph(options):
    study = gw.Study(towns(), "price", n_estimators=4, min_samples_leaf=2, **options)
    X = with_strangers(towns().drop("price"))
    assert_allclose(run(study.to_onnx(), by_hand(X))[0], study.predict(X), rtol=1e-12)
    assert_agrees(study.model, X)


@pytest.mark.parametrize("name", ["forecast", "classes", "forest", "tree"])
def test_dates_joins_history_and_derived_columns_are_supplied(name):
    assert_agrees(gw.load(kept.CURRENT / f"{name}.gw"), pl.read_csv(kept.CURRENT / "rows.csv"))


def test_an_input_has_a_columns_name_only_if_it_takes_its_values():
    table = sales(100).head(60).with_row_index("serial")
    X = table.select(
        pl.col("sold"),
        prediction="region",
        serial=pl.col("serial").cast(pl.Int64) + 2**60,
        wait=pl.col("size") * timedelta(1),
    )
    model = forest_for("gini").fit(X, table["colour"])
    graph = model.to_onnx()
    names = [it.name for it in graph.graph.input]
    assert names[:2] == ["sold (elapsed)", "sold (year)"]
    assert names[-3:] == ["prediction", "serial (encoded)", "wait (encoded)"]
    assert json.loads(graph.metadata_props[0].value) == ["green", "red"]
    assert_agrees(model, X)


def test_what_cannot_be_right_is_refused_by_name(monkeypatch):
    table = sales(100)
    with pytest.raises(gw.InputError, match="A baseline cannot"):
        gw.to_onnx(gw.load(kept.CURRENT / "baseline.gw"))
    with pytest.raises(gw.InputError, match="no fitted tree"):
        gw.RandomForestRegressor().to_onnx()
    with pytest.raises(gw.InputError, match="several targets"):
        forest_for("gini").fit(table[["size"]], table[["region", "colour"]]).to_onnx()
    twins = table.select("sold", pl.col("size").alias("sold (year)"))
    with pytest.raises(gw.InputError, match=r"'sold \(year\)' will not do"):
        forest_for("gini").fit(twins, table["colour"]).to_onnx()
    monkeypatch.setattr(graph_trees, "MOST_BYTES", 100)
    with pytest.raises(gw.InputError, match="limit of 2 GB"):
        gw.load(kept.CURRENT / "forest.gw").to_onnx()
