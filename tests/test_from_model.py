import copy
import inspect
import pickle
import re
from datetime import date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from polars.testing import assert_frame_equal
from scipy import sparse
from sklearn import ensemble, metrics, tree
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC
from tables import make_problem, sales, scores

import glasswood as gw
from glasswood.models.probes import ForestProbe

from_model = gw.Study.from_model


def outputs(model, X):
    found = model.predict_proba(X) if hasattr(model, "classes_") else model.predict(X)
    return found.reshape(X.shape[0], -1)


def through_case(study, X):
    return study._case.predict(study._case.encode(X).features)


def halves(frame, target="price"):
    X, y = frame.drop(target), frame[target]
    return X[:300], y[:300], X[300:], y[300:]


def pipeline(last):
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["region", "colour"]), ("passthrough", ["size"])
    )
    return make_pipeline(columns, last)


class Recorder:
    """Keeps what it is given."""

    def predict(self, X):
        self.given = X
        return np.zeros(X.shape[0])


def as_seen(X, later=None):
    model = Recorder()
    through_case(from_model(model, X, np.arange(X.shape[0])), X if later is None else later)
    return model.given


# Our own models


@pytest.mark.parametrize("kind", ["RandomForest", "ExtraTrees", "DecisionTree", "Bagging"])
@pytest.mark.parametrize("task", ["Regressor", "Classifier"])
def test_our_estimators_predict_alike_on_frames_and_arrays(kind, task):
    X, y, X_valid, y_valid = halves(sales(400), "price" if task == "Regressor" else "region")
    settings = {} if kind == "DecisionTree" else {"n_estimators": 3}
    numbers = X.select("size").to_numpy(), X_valid.select("size").to_numpy()
    for first, later in (X, X_valid), (X.to_pandas(), X_valid.to_pandas()), numbers:
        model = getattr(gw, kind + task)(**settings).fit(first, y)
        study = from_model(model, later, y_valid, train=(first, y))
        case = study._case
        assert isinstance(case.probe, ForestProbe) == (kind != "Bagging")
        assert case.predict(case.validation.features) == pytest.approx(outputs(model, later))
        assert study.predict(later).tolist() == model.predict(later).tolist()
        assert case.refit().predict(case.validation.features).shape == outputs(model, later).shape


def test_out_of_bag_rows_are_known_only_for_the_very_table():
    X, y = make_problem("squared_error", 401, 3)
    model = gw.RandomForestRegressor(30, oob_score=True, random_state=0).fit(X, y)
    rows = np.arange(len(X) - 1)

    def case(train):
        return from_model(model, X[:9], y[:9], train=train)._case

    assert case((X, y)).predict_out_of_bag(rows)[:, 0] == pytest.approx(model.oob_prediction_[:-1])
    assert (case((X, y)).voters(rows)[0] != np.isin(rows, model.estimators_samples_[0])).all()
    longer = np.vstack([X, X[:1]]), np.append(y, 0)
    for other in None, (X[::-1], y[::-1]), longer:
        assert case(other).voters(rows) is None


def test_a_saved_model_is_judged_on_a_file_with_its_joins(tmp_path):
    frame, rates = (
        sales(400),
        pl.DataFrame({"region": ["North", "South", "West"], "tax": [1, 2, 3]}),
    )
    frame[:300].write_csv(tmp_path / "train.csv")
    frame[300:].write_csv(tmp_path / "valid.csv")
    first = gw.Study(frame[:300], "price", join=rates, log_target=True, n_estimators=10)
    model = gw.load(first.save(tmp_path / "model.gw"))
    study = from_model(model, tmp_path / "valid.csv", "price", train=tmp_path / "train.csv")
    missed = np.abs(model.predict(frame[300:]) - frame["price"][300:].to_numpy())
    assert scores(study)["mae"] == pytest.approx(missed.mean())
    case = study._case
    features = case.validation.features
    assert case.bounds(features, 0.8) == pytest.approx(model.predict_interval(frame[300:], 0.8))
    assert np.corrcoef(case.refit().predict(features).T, case.predict(features).T)[0, 1] > 0.95
    with pytest.raises(gw.InputError):
        study.report(tmp_path / "valid.csv")


def test_intervals_are_offered_only_by_models_that_have_them():
    X, y = make_problem("squared_error", 300, 3)
    ours = gw.RandomForestRegressor(20, random_state=0).fit(X, y)
    assert from_model(ours, X, y)._case.bounds(X, 0.9) == pytest.approx(ours.predict_interval(X))
    for model in Ridge(), gw.DecisionTreeRegressor(), ensemble.RandomForestRegressor(2):
        assert from_model(model.fit(X, y), X, y)._case.bounds(X, 0.9) is None
    study, rows = gw.Study(sales(300), "price", n_estimators=10), sales(5)
    case = study._case.where("size > 1")
    assert case.bounds(case.encode(rows).features, 0.9) == pytest.approx(
        study.predict_interval(rows)
    )


# scikit-learn's trees

THEIRS = {
    "tree": lambda task: getattr(tree, f"DecisionTree{task}")(random_state=0),
    "best first": lambda task: getattr(tree, f"DecisionTree{task}")(max_leaf_nodes=40),
    "one leaf": lambda task: getattr(tree, f"DecisionTree{task}")(min_samples_split=999),
    "extra tree": lambda task: getattr(tree, f"ExtraTree{task}")(random_state=0),
    "forest": lambda task: getattr(ensemble, f"RandomForest{task}")(3, random_state=0),
    "extra trees": lambda task: getattr(ensemble, f"ExtraTrees{task}")(3, random_state=0),
}


def beside_thresholds(model, X):
    """Rows whose values lie on, and a step either side of, the points where 32 bits round."""
    trees = [member.tree_ for member in getattr(model, "estimators_", [model])]
    cuts = np.concatenate([[0.5], *(it.threshold[it.children_left >= 0] for it in trees)])
    cuts = cuts[np.isfinite(cuts)]
    singles = cuts.astype(np.float32)
    middles = [
        (singles + np.nextafter(singles, np.float32(end)).astype(float)) / 2 for end in (-9e9, 9e9)
    ]
    values = np.concatenate([cuts, *middles])
    values = np.concatenate([values, np.nextafter(values, -np.inf), np.nextafter(values, np.inf)])
    rows = np.resize(X, (len(values) * X.shape[1], X.shape[1]))
    rows[np.arange(len(rows)), np.arange(len(rows)) % X.shape[1]] = values.repeat(X.shape[1])
    return rows


@pytest.mark.parametrize("kind", THEIRS)
@pytest.mark.parametrize("criterion", ["squared_error", "gini"])
def test_converted_trees_send_every_row_the_same_way(kind, criterion):
    X, y = make_problem(criterion, 200, 3, gaps=0.1)
    X = X * [1, -1e6, 1e-3] + [-0.5, 0, 0]
    y[np.isnan(X[:, 1])] = 3  # so that some splits part the gaps from all values
    model = THEIRS[kind]("Classifier" if criterion == "gini" else "Regressor")
    model.fit(X, y, sample_weight=1 + np.arange(len(y)) % 3)
    study, rows = from_model(model, X, y), np.vstack([X, beside_thresholds(model, X)])
    assert isinstance(study._case.probe, ForestProbe)
    np.testing.assert_allclose(through_case(study, rows), outputs(model, rows), atol=1e-12)
    baseline, values = study._case.probe.shapley(X[:9], np.arange(3))
    assert baseline + values.sum(axis=1) == pytest.approx(outputs(model, X[:9]))
    assert baseline == pytest.approx(study._case.probe.along_paths(X[:9], np.arange(3)).baseline)


def test_trees_that_might_predict_otherwise_are_asked_themselves():
    class Doubled(ensemble.RandomForestRegressor):
        def predict(self, X):
            return 2 * super().predict(X)

    class Renamed(ensemble.RandomForestRegressor):
        pass

    X, y = make_problem("squared_error", 100, 2, levels=5)
    by_level = tree.DecisionTreeRegressor().fit(X, y)
    by_level.categorical_features = [0]
    coded = pd.DataFrame({"a": pd.Categorical(10 * X[:, 0]), "b": X[:, 1]})
    search = GridSearchCV(tree.DecisionTreeRegressor(), {"max_depth": [1, 2]}, cv=2)
    for model, rows, is_converted in [
        (Doubled(2).fit(X, y), X, False),
        (by_level, X, False),
        (Renamed(2).fit(coded, y), coded, False),
        (ensemble.GradientBoostingRegressor(n_estimators=2).fit(X, y), X, False),
        (Renamed(2).fit(X, y), X, True),
        (search.fit(X, y), sparse.csr_matrix(X), True),
    ]:
        study = from_model(model, rows, y)
        assert isinstance(study._case.probe, ForestProbe) == is_converted
        assert through_case(study, rows) == pytest.approx(outputs(model, rows))


# Any other model


def awkward_frame():
    noon = pd.to_datetime(
        ["2024-03-31 12:00", None, "9999-12-31 23:59:59", "1969-01-01"], format="ISO8601"
    )
    close = pd.Series(pd.to_datetime([1.7e18] * 4).as_unit("ns")) + pd.to_timedelta(
        [0, 1, 2, 3], "ns"
    )
    return pd.DataFrame(
        {
            "text": ["a", "A", " a", "NA"],
            7: ["1", "01", "", None],
            "objects": pd.Series(["1", 1, None, np.nan], dtype=object),
            "lists": pd.Series([[1], [2], [1, 2], None], dtype=object),
            "levels": pd.Categorical([3, 1, None, 3], categories=[3, 2, 1]),
            "grade": pd.Categorical(["low", "high", "low", None], ["low", "high"], ordered=True),
            "bins": pd.cut([1, 2, 3, 4], 2),
            "string": pd.array(["x", None, "?", "x"], "string"),
            "nullable": pd.array([1, None, 3, 4], "Int16"),
            "maybe": pd.array([True, None, False, True], "boolean"),
            "arrow": pd.array([1.5, None, 3, 4], "double[pyarrow]"),
            "flag": [True, False, True, True],
            "small": np.array([1, 2, 3, 255], np.uint8),
            "single": np.array([0.1, np.nan, np.inf, 4], np.float32),
            "id": 10**18 + np.arange(4),
            "far": 10**18 + 1 + 10**6 * np.arange(4),
            "moment": noon,
            "zoned": pd.date_range("2024-03-30", periods=4, freq="13h", tz="Europe/Paris"),
            "close": close,
            "day": [date(2024, 1, 1), None, date(2024, 1, 3), date(2024, 1, 1)],
            "month": pd.period_range("2024-01", periods=4, freq="M"),
            "span": pd.to_timedelta([1, None, 3, 4], "s"),
            "money": [Decimal("0.10"), Decimal("1.25"), None, Decimal(3)],
            "empty": [None] * 4,
            "*": np.nan,
        }
    )


def test_a_pandas_frame_reaches_the_model_just_as_it_was():
    X = awkward_frame()
    pd.testing.assert_frame_equal(as_seen(X), X, check_exact=True)
    assert as_seen(X)["objects"].map(type).tolist() == [str, int, type(None), float]


@pytest.mark.parametrize("first", [0, 1, 3])
def test_values_that_were_not_among_the_validation_rows_reach_it_too(first):
    X = awkward_frame()
    seen = as_seen(X.iloc[[first, first - 1]], later=X[X.columns[::-1]].assign(extra=1))
    pd.testing.assert_frame_equal(seen, X, check_exact=True)


def test_the_schema_encodes_later_levels_as_the_case_does():
    X = awkward_frame()
    case = from_model(Recorder(), X[:2], [0, 1])._case
    frame, features, _ = case.encode(X)
    np.testing.assert_array_equal(case.schema.features(frame), features)


def test_every_kind_of_column_can_be_analysed():
    X = pd.concat([awkward_frame()] * 10, ignore_index=True)
    y = np.arange(len(X)) % 4
    study = from_model(model := Recorder(), X, y, train=(X, y))
    assert not study.importance(repeats=1).table["importance"].to_numpy().any()
    for name in study._case.schema.names:
        if name not in ("empty", "*"):
            assert not study.dependence(name).table["mean"].to_numpy().any()
            assert model.given.dtypes.equals(X.dtypes)


def test_making_a_study_asks_the_model_nothing_and_later_changes_do_not_show():
    X, model = pd.DataFrame({"a": [1.0, 2.0]}), Recorder()
    study = from_model(model, X, [0, 1])
    assert not hasattr(model, "given")
    X["a"] = 0.0
    study.score()
    assert model.given["a"].tolist() == [1, 2]


def test_a_polars_frame_reaches_the_model_just_as_it_was():
    X = pl.DataFrame(
        {
            "text": ["a", "A ", "NA", None],
            "*": pl.Series(["b", "a", None, "c"], dtype=pl.Categorical),
            "grade": pl.Series(["low", "high", None, "low"], dtype=pl.Enum(["low", "mid", "high"])),
            "count": pl.Series([1, 3, None, 4], dtype=pl.Int8),
            "flag": [True, None, False, True],
            "nan": [np.nan, 1, 2, 3.0],
            "null": [1, 2, None, 3.0],
            "id": [2**60, 2**60 + 1, None, 2**60 + 3],
            "day": [date(2024, 1, 1), None, date(2024, 1, 3), date(2025, 1, 1)],
            "moment": pl.Series([17 * 10**17 + 1, 5, None, 10**18]).cast(
                pl.Datetime("ns", "Asia/Tokyo")
            ),
            "time": [datetime(2024, 1, 1, hour, 1).time() for hour in range(4)],
            "span": [timedelta(1), None, timedelta(seconds=1), timedelta(2)],
            "money": [Decimal("0.10"), Decimal("1.25"), None, Decimal(3)],
        },
        strict=False,
    )
    for valid in X, X[:2]:
        assert_frame_equal(as_seen(valid, later=X), X, check_exact=True)


def test_arrays_and_other_containers_stay_what_they_were():
    mixed = np.array([["a", 1, 0.5], ["A", 2, None]], object)
    for X in mixed, np.array([["a", "bb"], ["A", ""]]), np.eye(2, dtype=np.int8), np.ones(2, "f4"):
        assert as_seen(X).dtype == X.dtype
        assert repr(as_seen(X).tolist()) == repr(X.tolist())
    for X in sparse.csr_matrix(np.eye(3)), sparse.coo_array(np.eye(3, dtype=int)):
        assert (type(as_seen(X)), as_seen(X).dtype) == (type(X), X.dtype)
        assert (as_seen(X) != X).nnz == 0
    table = pa.table({"a": [1, 2], "b": [0.5, None]})
    assert as_seen(table).equals(table)


def test_values_that_no_row_has_are_given_in_a_type_that_holds_them():
    X = pd.DataFrame({"whole": [1, 2], "day": pd.to_datetime(["2024-01-01", "2024-01-03"])})
    case = from_model(model := Recorder(), X, [0, 1])._case
    case.predict(case.validation.features.mean(axis=0, keepdims=True))
    assert model.given.iloc[0].tolist() == [1.5, pd.Timestamp("2024-01-02")]
    assert model.given["day"].dtype == X["day"].dtype


@pytest.mark.parametrize("convert", [pl.DataFrame.to_pandas, pl.DataFrame.clone])
def test_a_pipeline_knows_levels_that_the_validation_rows_lack(convert):
    X, y, X_valid, y_valid = halves(sales(400))
    model = pipeline(Ridge()).fit(convert(X), y)
    is_south = X_valid["region"] == "South"
    study = from_model(model, convert(X_valid.filter(is_south)), y_valid.filter(is_south))
    expected = outputs(model, convert(X))
    assert through_case(study, convert(X)) == pytest.approx(expected)
    for row in X.row(0, named=True), X.to_pandas().iloc[0], X[:1].to_dicts(), X[:1].lazy():
        assert through_case(study, row) == pytest.approx(expected[:1])


def test_one_column_of_text_will_do():
    texts, y = pd.Series(["good day", "bad day", "so good", "so bad"], name="review"), [1, 0, 1, 0]
    model = make_pipeline(CountVectorizer(), LogisticRegression()).fit(texts, y)
    assert from_model(model, texts, y).predict(["very good", "very bad"]).tolist() == [1, 0]


def test_columns_are_matched_by_name_or_else_by_position():
    X, y = make_problem("squared_error", 60, 3)
    frame = pd.DataFrame(X, columns=list("abc"))
    for family in Ridge, tree.DecisionTreeRegressor, gw.DecisionTreeRegressor:
        named, unnamed = family().fit(frame, y), family().fit(X, y)
        for model, rows, expected in [
            (named, frame[["c", "a", "b"]].assign(other=y), named.predict(frame)),
            (named, X, named.predict(frame)),
            (unnamed, frame, unnamed.predict(X)),
        ]:
            case = from_model(model, rows, y)._case
            assert case.schema.names == ["a", "b", "c"]
            assert case.predict(case.validation.features)[:, 0] == pytest.approx(expected)
        case = from_model(named, frame.assign(other=y), y)._case.where("other > 1")
        assert case.pick(case.validation, 99).tolist() == np.flatnonzero(y > 1).tolist()


# The target


def test_y_comes_in_many_forms_and_its_gaps_are_counted():
    X, y = sales(50).select("size"), sales(50)["price"]
    model = Ridge().fit(X, y)
    expected = metrics.mean_absolute_error(y[2:], model.predict(X[2:]))
    y = y.scatter([0, 1], None)
    for given in y, y.to_pandas(), y.to_frame(), y.to_list(), y.to_numpy()[:, None], "price":
        study = from_model(model, X.with_columns(y), given)
        name = "y" if isinstance(given, list | np.ndarray) else "price"
        assert study.notes == [f"In the validation rows: Left out 2 rows with no {name}."]
        assert scores(study)["mae"] == pytest.approx(expected)


@pytest.mark.parametrize(
    "model", [LogisticRegression(), tree.DecisionTreeClassifier(), LinearSVC()]
)
def test_classes_are_the_models_own(model):
    X, y = make_problem("gini", 200, 2, n_classes=3)
    labels = np.array(["a", "A", "b"])[y]
    model.fit(X, labels)
    actual = np.where(labels == "b", "new", labels)
    study = from_model(model, X, pd.Categorical(actual))
    assert study.classes == model.classes_.tolist()
    assert study.predict_proba(X).shape == (200, 3)
    assert scores(study)["accuracy"] == pytest.approx(model.score(X, actual))
    assert "No training row has the y 'new'" in " ".join(study.score().notes)


def test_a_tuned_threshold_is_heeded():
    X, y = make_problem("gini", 200, 2, n_classes=2)
    model = FixedThresholdClassifier(LogisticRegression(), threshold=0.9).fit(X, y)
    study = from_model(model, X, y.astype(float))
    assert study.predict(X).tolist() == model.predict(X).tolist()
    assert f"is right {model.score(X, y):.0%} of the time" in " ".join(study.score().notes)


def test_log_target_takes_y_in_its_own_units_and_notices_a_mix_up():
    X, y = sales(200).select("size"), sales(200)["price"].to_numpy()
    logged, plain = Ridge().fit(X, np.log1p(y)), Ridge().fit(X, y)
    study = from_model(logged, X, y, log_target=True)
    assert study.predict(X) == pytest.approx(np.expm1(logged.predict(X)))
    assert scores(study)["mae"] == pytest.approx(np.abs(study.predict(X) - y).mean())
    for model, given in (logged, np.log1p(y)), (plain, y), (Ridge().fit(X, 99 * y), 99 * y):
        with pytest.raises(gw.InputError, match="on the scale of y itself"):
            from_model(model, X, given, log_target=True)
        assert not from_model(model, X, given).notes
    with pytest.raises(gw.InputError, match="In the training table: With log_target"):
        from_model(logged, X, y, train=(X, np.log1p(y)), log_target=True).score()
    assert "pass log_target=True" in from_model(logged, X, y).notes[0]


# Refitting


def test_a_refit_is_a_fit_without_those_columns():
    X, y, X_valid, y_valid = halves(sales(400))
    model = pipeline(LinearRegression()).fit(X, y)
    before = model.predict(X_valid)
    case = from_model(model, X_valid, y_valid, train=X.with_columns(y))._case
    refitted = case.refit(np.arange(100), without=["region", "colour", "sold"])
    alone = LinearRegression().fit(X[:100].select("size"), y[:100])
    expected = outputs(alone, X_valid.select("size"))
    assert refitted.predict(case.validation.features) == pytest.approx(expected)
    assert (model.predict(X_valid) == before).all()


@pytest.mark.parametrize("family", [gw.RandomForestClassifier, ensemble.RandomForestClassifier])
def test_a_refitted_forest_keeps_its_outputs_and_heeds_the_limits(family):
    X, y = make_problem("gini", 200, 3)
    model = family(8, max_samples=190).fit(X, 10 * y)
    case = from_model(model, X, 10 * y, train=(X, 10 * y))._case
    first, again, other = (
        case.refit(np.flatnonzero(y != 1), without=["x1"], seed=seed, most_trees=3)
        for seed in (1, 1, 2)
    )
    assert first.forest.n_trees == 3
    assert first.forest.used_features().tolist() == [True, False, True]
    assert first.predict(X).any(axis=0).tolist() == [True, False, True, True]
    assert (first.predict(X) == again.predict(X)).all()
    assert (first.predict(X) != other.predict(X)).any()


# Refusals


def test_bad_input_is_refused_with_its_cause():
    X, y = make_problem("gini", 40, 2)
    frame, both = pd.DataFrame(X, columns=["a", "b"]), np.column_stack([y, y])
    ridge, logistic = Ridge().fit(frame, y), LogisticRegression().fit(X, y)
    for message, arguments, options in [
        ("Ridge is a class", (Ridge, X, y), {}),
        ("not fitted", (Ridge(), X, y), {}),
        ("not fitted", (gw.RandomForestRegressor(), X, y), {}),
        ("not fitted", (pipeline(Ridge()), X, y), {}),
        ("use gw.load", ("model.gw", X, y), {}),
        ("not this KMeans", (KMeans(2).fit(X), X, y), {}),
        ("model predicts 2", (tree.DecisionTreeClassifier().fit(X, both), X, y), {}),
        ("model predicts 2", (gw.DecisionTreeRegressor().fit(X, both), X, y), {}),
        ("model predicts 2", (Ridge().fit(X, both), X, y), {}),
        ("y has the shape", (ridge, frame, both), {}),
        ("y has the shape", (ridge, frame, both.tolist()), {}),
        ("not NoneType", (ridge, frame, None), {}),
        ("40 rows, but y has 39", (ridge, frame, y[1:]), {}),
        ("rows and columns", (ridge, frame[:0], y[:0]), {}),
        ("lacks 'b'", (ridge, frame[["a"]], y), {}),
        ("has 1 column, but the model takes 2", (logistic, X[:, :1], y), {}),
        ("lacks 'b'", (gw.DecisionTreeRegressor().fit(frame, y), frame[["a"]], y), {}),
        ("sample of its rows", (ridge, sparse.eye(20_000), y), {}),
        ("no column 'c'", (ridge, frame, "c"), {}),
        ("X has no names", (ridge, X, "c"), {}),
        ("No row has", (ridge, frame, np.full(40, np.nan)), {}),
        ("is inf in row 1", (ridge, frame, np.full(40, np.inf)), {}),
        ("predicts a quantity", (ridge, frame, y.astype(str)), {}),
        ("the model's classes are", (logistic, X, y.astype(str)), {}),
        ("only the class", (tree.DecisionTreeClassifier().fit(X, 0 * y), X, 0 * y), {}),
        ("no logarithm", (logistic, X, y), {"log_target": True}),
        ("train must be", (ridge, frame, y), {"train": X}),
        ("training table: X has 40", (ridge, frame, y), {"train": (frame, y[1:])}),
        ("training table: The table lacks", (ridge, frame, y), {"train": (frame[["a"]], y)}),
        ("cannot predict these rows.*NaN", (ridge, frame.where(frame > 0.5), y), {}),
    ]:
        with pytest.raises(gw.InputError, match=message):
            from_model(*arguments, **options).score()


def studies():
    X, y, X_valid, y_valid = halves(sales(400))
    numbers = [frame.select("size", north=pl.col("region") == "North") for frame in (X, X_valid)]
    return {
        "ours": (gw.RandomForestRegressor(5), X, y, X_valid, y_valid),
        "theirs": (ensemble.RandomForestRegressor(3), numbers[0], y, numbers[1], y_valid),
        "pipeline": (
            pipeline(LogisticRegression(max_iter=999)),
            X,
            y > 170,
            X_valid,
            y_valid > 170,
        ),
    }


@pytest.mark.parametrize("has_training", [False, True])
@pytest.mark.parametrize("kind", ["ours", "theirs", "pipeline"])
def test_every_verb_answers_or_refuses_by_name(kind, has_training, tmp_path):
    model, X, y, X_valid, y_valid = studies()[kind]
    study = from_model(model.fit(X, y), X_valid, y_valid, train=(X, y) if has_training else None)
    second = "north" if kind == "theirs" else "region"
    known = {"X": X_valid[:2], "column": "size", "x": "size", "y": second, "by": second}
    known |= {"row": X_valid[:1], "other": X_valid[1:2]}
    known |= {"models": Ridge(), "quantiles": [0.5], "path": tmp_path / "out"}
    known |= {"changes": {"size": 20}, "levers": {"size": [10, 20]}, "changeable": ["size"]}
    answered = set()
    for name, verb in inspect.getmembers(gw.Study, inspect.isfunction):
        parameters = list(inspect.signature(verb).parameters.values())[1:]
        needed = [it for it in parameters if it.default is it.empty or it.name == "path"]
        if name.startswith("_") or name == "report":
            continue
        try:
            answer = verb(
                study, **{it.name: known[it.name] for it in needed if it.kind != it.VAR_KEYWORD}
            )
        except gw.InputError as refusal:
            answer = str(refusal)
        if isinstance(answer, str):
            is_about_the_task = "holds classes" in answer or "is a quantity" in answer
            assert name in answer or is_about_the_task
        else:
            assert isinstance(answer, gw.Result | np.ndarray | gw.Study)
            assert "forest" not in getattr(answer, "headline", "")
            answered.add(name)
    assert answered >= {"score", "predict", "components", "importance", "explain"}
    assert answered.isdisjoint({"backtest", "tune", "save", "refit", "splits", "unseal"})


def test_the_report_speaks_of_the_model(tmp_path):
    X, y, X_valid, y_valid = halves(sales(400))
    study = from_model(pipeline(Ridge()).fit(X, y), X_valid, y_valid, train=(X, y))
    page = study.report(tmp_path / "report.html").read_text("utf-8")
    assert "size matters most" in page
    assert not re.search("(?i)(the|random) forest", page)


def test_the_tree_shown_is_the_models_own():
    X, y = make_problem("squared_error", 200, 2)
    model = tree.DecisionTreeRegressor(max_depth=2).fit(X, y)
    shown = from_model(model, X, y).tree().table
    assert shown["rows"].to_list() == model.tree_.n_node_samples.tolist()
    assert shown["value"].to_list() == pytest.approx(model.tree_.value.ravel())


def test_scores_agree_with_scikit_learn_and_the_study_can_be_copied():
    model, X, y, X_valid, y_valid = studies()["pipeline"]
    study = from_model(model.fit(X, y), X_valid, y_valid, train=(X, y))
    assert repr(study).startswith(
        "<Study: This Pipeline ending in LogisticRegression predicts price"
    )
    assert study.score().table["set"].to_list() == ["training", "validation", "baseline"]
    assert scores(study, "training")["accuracy"] == pytest.approx(model.score(X, y))
    for twin in copy.deepcopy(study), pickle.loads(pickle.dumps(study)):
        expected = metrics.log_loss(y_valid, model.predict_proba(X_valid))
        assert scores(twin)["log_loss"] == pytest.approx(expected)
