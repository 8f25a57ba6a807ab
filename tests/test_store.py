"""Saving and loading: what comes back, what the file holds, and that its layout stands still."""

import dataclasses
import json
import pickle
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import kept
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_series_equal
from sklearn import ensemble
from sklearn.exceptions import NotFittedError
from tables import forest_for, make_problem, sales, shops

import glasswood as gw
from glasswood.store import container, trees
from glasswood.store.estimators import FAMILIES
from glasswood.store.frames import SERIES
from glasswood.store.saving import save


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.gw"


def assert_same_trees(loaded, forest):
    for one, other in zip(loaded.trees[1:], forest.trees[1:], strict=True):
        assert one.tobytes() == other.tobytes()
    assert loaded.trees.nodes.tobytes() == forest.trees.nodes.tobytes()
    assert loaded.roots.tolist() == forest.roots.tolist()


@pytest.mark.parametrize("name", FAMILIES)
def test_an_estimator_comes_back_as_itself(name, path):
    table = sales(300).with_columns(pl.col("size").replace(7, None))
    X, y = table.drop("price"), table["price"]
    y = y if "Regressor" in name else np.array(["low", "mid", "high"])[np.digitize(y, [130, 170])]
    model = getattr(gw, name)(min_samples_leaf=3, random_state=0)
    model = model if "Decision" in name else model.set_params(n_estimators=6)
    loaded = gw.load(model.fit(X, y).save(path))
    assert type(loaded) is type(model)
    assert loaded.get_params() == model.get_params()
    assert set(vars(model)) - set(vars(loaded)) <= {"bags_", "_calibration_"}
    X.write_csv(rows := path.with_suffix(".csv"))
    assert kept.answers_of(loaded, rows) == kept.answers_of(model, rows)
    assert loaded.feature_importances_.tolist() == model.feature_importances_.tolist()
    assert pickle.loads(pickle.dumps(loaded)).predict(X).tolist() == model.predict(X).tolist()
    assert loaded.save(path.with_name("again.gw")).read_bytes() == path.read_bytes()
    if "Decision" in name:
        assert loaded.tree_.impurity.tolist() == model.tree_.impurity.tolist()
        assert loaded.tree_.n_node_samples[0] == 300


@pytest.mark.parametrize("criterion", ["squared_error", "entropy"])
@pytest.mark.parametrize(
    "settings", [{}, {"min_samples_leaf": 9}, {"max_leaf_nodes": 7}, {"min_samples_split": 999}]
)
@pytest.mark.parametrize("is_weighted", [False, True])
def test_every_bit_of_the_trees_comes_back(criterion, settings, is_weighted, path, monkeypatch):
    monkeypatch.setattr(trees, "NODES_PER_BLOCK", 500)
    features, targets = make_problem(criterion, 400, 4, gaps=0.1)
    weights = np.linspace(0, 3, 400) if is_weighted else None
    model = forest_for(criterion, 7, **settings).fit(features, targets, weights)
    assert_same_trees(gw.load(model.save(path)).forest_, model.forest_)


def test_a_part_of_a_forest_is_saved_without_the_rest(path):
    features, targets = make_problem("squared_error", 200, 3)
    model = forest_for("squared_error", 6).fit(features, targets)
    model.forest_, model.calibration_ = model.forest_.part(slice(1, 5, 2)), None
    loaded = gw.load(model.save(path))
    assert loaded.forest_.n_trees == 2
    assert loaded.predict(features).tobytes() == model.predict(features).tobytes()


@pytest.mark.parametrize(
    "labels",
    [
        np.array([True, False]),
        np.array([2**64 - 1, 3], np.uint64),
        np.array([-1, 1], np.float32),
        np.array(["=1", "é\n"]),
        np.array(["a", "b"], object),
        np.array(["2024-01-01", "2025-01-01"], "M8[D]"),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_classes_keep_their_type(labels, path):
    features, targets = make_problem("gini", 60, 2, n_classes=2)
    model = forest_for("gini").fit(features, labels[targets])
    found, wanted = gw.load(model.save(path)).predict(features), model.predict(features)
    assert (found.dtype, found.tolist()) == (wanted.dtype, wanted.tolist())


@pytest.mark.parametrize("criterion", ["squared_error", "gini"])
def test_several_targets(criterion, path):
    features, targets = make_problem(criterion, 100, 3)
    model = forest_for(criterion).fit(features, np.column_stack([targets, targets > 1]))
    loaded = gw.load(model.save(path))
    assert loaded.n_outputs_ == 2
    assert loaded.predict(features).tolist() == model.predict(features).tolist()


def test_parameters_are_kept_as_data(path):
    features, targets = make_problem("gini", 100, 3, n_classes=2)
    model = gw.RandomForestClassifier(
        np.int64(40),
        class_weight={0: 2.5, np.int64(1): 1},
        monotonic_cst=np.array([1, 0, 0]),
        oob_score=lambda actual, predicted: 0.25,
        random_state=np.random.RandomState(0),
    )
    loaded = gw.load(model.fit(features, targets).save(path))
    changed = {"monotonic_cst": [1, 0, 0], "oob_score": True, "random_state": None}
    assert loaded.get_params() == model.get_params() | changed
    assert loaded.oob_score_ == 0.25


def test_a_study_comes_back_with_its_joins_and_history(tmp_path, path):
    table, side = shops(60, 5), tmp_path / "owners.csv"
    owners = {"shop": range(5), "owner": list("abcab"), "code": [f"secret{n}" for n in range(5)]}
    pl.DataFrame(owners).write_csv(side)
    options = {"time": "day", "history": ["shop"], "trial": False, "log_target": True}
    study = gw.Study(table, "sales", join=str(side), drop="code", n_estimators=5, **options)
    loaded = gw.load(study.save(path))
    assert loaded.predict(table).tobytes() == study.predict(table).tobytes()
    assert loaded.predict_interval(table).tobytes() == study.predict_interval(table).tobytes()
    refitted = gw.load(study.save(path, refit=True))
    assert refitted.predict(table).tobytes() == study.refit().predict(table).tobytes()
    assert refitted.predict(table).tobytes() != loaded.predict(table).tobytes()
    for private in "secret", tmp_path.name:
        assert private.encode() not in path.read_bytes()

    fresh = {"owners": pl.DataFrame(owners | {"owner": list("cbaca")})}
    wanted = study.predict(table, side_tables=fresh)
    assert loaded.predict(table, side_tables=fresh).tobytes() == wanted.tobytes()


FOUR_OF_EACH = [
    pl.Series("fractions", [0.1, 0.5, 2.5, np.inf], pl.Float32),
    pl.Series("huge", [2**100 + step for step in range(4)], pl.Int128),
    pl.Series("decimals", [Decimal(step) / 4 for step in range(4)]),
    pl.Series("text", ["^a$", "*", "é", "007"]),
    pl.Series("dates", [date(2024, month, 1) for month in range(1, 5)]),
    pl.Series("moments", [10**18 + step for step in range(4)]).cast(
        pl.Datetime("ns", "Asia/Tokyo")
    ),
    pl.Series("times", [time(hour) for hour in range(4)]),
]


@pytest.mark.parametrize("values", FOUR_OF_EACH, ids=lambda values: values.name)
@pytest.mark.filterwarnings("ignore::glasswood.DataWarning")
def test_any_kind_of_value_can_be_a_key_a_level_and_a_placeholder(values, path):
    rows, name = np.arange(80) % 4, values.name
    table = pl.DataFrame({name: values.gather(rows), "twin": values.gather(rows), "y": rows**2})
    side = gw.Join(pl.DataFrame({name: values, "rent": [4, 1, 3, 2]}), on=name, name="side")
    options = {
        "categories": ["twin"],
        "placeholders": {name: [values[0]]},
        "fill": {name: values[1]},
    }
    study = gw.Study(table, "y", join=side, n_estimators=3, **options)
    assert gw.load(study.save(path)).predict(table).tobytes() == study.predict(table).tobytes()


@pytest.mark.parametrize(
    "values",
    [
        pl.Series([2**100, None, -1], dtype=pl.Int128),
        pl.Series([2**64 - 1, None], dtype=pl.UInt64),
        pl.Series([-3, None], dtype=pl.Int8),
        pl.Series([0.1, None, np.nan, -np.inf], dtype=pl.Float32),
        pl.Series([Decimal("1.50"), None]),
        pl.Series([True, None, False]),
        pl.Series(["b", None, "", "a", "b"]),
        pl.Series(["b", None], dtype=pl.Categorical),
        pl.Series(["b", None], dtype=pl.Enum(["c", "b", "a"])),
        pl.Series([date(1, 1, 1), None]),
        pl.Series([datetime(2024, 1, 1)], dtype=pl.Datetime("ns", "Asia/Tokyo")),
        pl.Series([timedelta(-1), None], dtype=pl.Duration("ms")),
        pl.Series([time(23, 59), None]),
        pl.Series([None, None]),
        pl.Series([None, None], dtype=pl.String),
        pl.Series([], dtype=pl.Float64),
    ],
    ids=lambda values: str(values.dtype),
)
def test_a_side_tables_column_keeps_its_type_and_values(values, path):
    container.write_document(path, SERIES.write(values.alias("*")))
    found = SERIES.read(container.read_document(*container.read_file(path)))
    assert_series_equal(found, values.alias("*"), check_exact=True)


@pytest.mark.parametrize(("n_classes", "leaf_size"), [(0, 1), (0, 5), (2, 1), (20, 1), (20, 25)])
def test_a_file_is_under_a_quarter_of_scikit_learns_pickle(n_classes, leaf_size, path):
    criterion = "gini" if n_classes else "squared_error"
    table = make_problem(criterion, 1500, 4, n_classes=n_classes)
    ours = forest_for(criterion, 20, min_samples_leaf=leaf_size, shrinkage=n_classes < 3).fit(
        *table
    )
    theirs = getattr(ensemble, type(ours).__name__)(20, min_samples_leaf=leaf_size, random_state=0)
    assert ours.save(path).stat().st_size < len(pickle.dumps(theirs.fit(*table))) / 4


def test_nothing_is_overwritten_but_by_a_whole_model(tmp_path, path, monkeypatch):
    sales(100).write_csv(data := tmp_path / "sales.dat")
    study = gw.Study(data, "price", n_estimators=2)
    with pytest.raises(gw.InputError, match="is the data itself"):
        study.save(data)
    with pytest.raises(gw.InputError, match="looks like data"):
        save(study.refit(), data.rename(tmp_path / "sales.csv"))

    before = study.save(path).read_bytes()
    monkeypatch.setattr(container, "MARK", None)  # so that writing fails once the file is open
    with pytest.raises(Exception, match="bytes"):
        study.save(path)
    assert path.read_bytes() == before
    assert sorted(it.name for it in tmp_path.iterdir()) == ["model.gw", "sales.csv"]


def test_what_is_not_data_is_refused_by_name(path):
    class Mine(gw.DecisionTreeRegressor):
        pass

    with pytest.raises(NotFittedError):
        gw.RandomForestRegressor().save(path)
    with pytest.raises(gw.InputError, match="Cannot save this Mine"):
        Mine().fit([[0], [1]], [0, 1]).save(path)
    assert not path.exists()


@pytest.mark.parametrize(
    "file", sorted(kept.FOLDER.glob("*/*.gw")), ids=lambda it: f"{it.parent.name}-{it.stem}"
)
def test_the_files_of_every_version_still_give_their_answers(file):
    wanted = json.loads(file.with_name("answers.json").read_text())[file.stem]
    found = kept.answers_of(gw.load(file), file.with_name("rows.csv"))
    for method, values in wanted.items():
        # Exponentials differ in their last bits between processors.
        is_text = isinstance(values[0], str)
        assert found[method] == values if is_text else np.allclose(found[method], values, 1e-13, 0)


def test_the_layout_changes_only_with_the_version():
    assert kept.layout_text() == (kept.CURRENT / "layout.txt").read_text()
    manual = (Path(__file__).parents[1] / "docs/model-file.md").read_text("utf-8")
    assert " ".join(kept.layout_text().split()) in " ".join(manual.split())


def test_every_field_of_a_saved_class_is_in_the_layout():
    """A new field would otherwise come back as its default, and nobody would know."""
    unsaved = {"Link": {"path"}, "Reading": {"separator", "encoding", "decimal", "header"}}
    unsaved["Reading"] |= {"skip_rows", "skip_footer", "sheet", "types"}
    classes = {name: getattr(it.make, "func", it.make) for name, it in kept.DEFINITIONS.items()}
    classes["Forest"], unsaved["Forest"] = trees.Forest, {"trees", "roots", "n_outputs", "blocks"}
    for name, made in classes.items():
        if dataclasses.is_dataclass(made):
            fields = [field.name for field in dataclasses.fields(made)]
        elif not (fields := getattr(made, "_fields", None)):
            continue
        assert set(fields) ^ set(kept.DEFINITIONS[name].fields) == unsaved.get(name, set()), name


def test_the_kept_files_hold_every_kind_of_part():
    documents = [kept.taken_apart(file)[0] for file in kept.CURRENT.glob("*.gw")]
    objects = [it for it, _ in kept.places_in(documents) if isinstance(it, dict)]
    wanted = {it.fields for it in kept.DEFINITIONS.values() if it.fields}
    assert wanted <= set(map(tuple, objects))
    assert any(it["features"]["shape"][0] for it in objects if "first_slots" in it)
