"""Interactions, against Friedman's formula, a walk down each tree, and planted truths."""

from collections import defaultdict

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from tables import sales

import glasswood as gw
from glasswood.analysis.interactions import joint


def fitted(table, target="y", **options):
    return gw.Study(table, target, **{"n_estimators": 10, "min_samples_leaf": 3, **options})


def clear_pairs(result):
    return [set(pair) for pair in result.table.filter("is_clear")["column", "other"].iter_rows()]


def with_noise(columns, truth, noise, random):
    return pl.DataFrame(columns | {"y": truth + random.normal(0, noise * truth.std(), len(truth))})


def machines(effect, seed=0, n_rows=2500):
    random = np.random.default_rng(seed)
    sold = np.datetime64("2000-01-01") + random.integers(12 * 365, size=n_rows)
    year, age = sold.astype("M8[Y]").astype(int) + 1970, random.integers(20, size=n_rows)
    size, stray = random.normal(size=(2, n_rows))
    columns = {"sold": sold, "year": year, "made": year - age, "size": size, "stray": stray}
    return with_noise(columns, effect(age) + size / 4, 0.2, random)


def small_numbers(n_rows=60):
    X = np.random.default_rng(0).integers(4, size=(n_rows, 3)).astype(float)
    X[:, 1] = np.where(X[:, 2] > 1, X[:, 0], X[:, 1])
    return X, X[:, 0] * X[:, 1] + X[:, 2] ** 2


@pytest.mark.parametrize(
    "model",
    [
        RandomForestRegressor(5, random_state=0),
        make_pipeline(PolynomialFeatures(2), LinearRegression()),
    ],
)
def test_h_is_friedmans(model):
    X, y = small_numbers()
    result = gw.Study.from_model(model.fit(X, y), X, y).interactions()

    def effect(*columns):
        is_set = np.isin(range(3), columns)
        means = np.array([model.predict(np.where(is_set, row, X)).mean() for row in X])
        return means - means.mean()

    assert result.table["strength"].is_sorted(descending=True)
    assert len(result.table) == 3
    for column, other, strength, h, _ in result.table.iter_rows():
        one, two = int(column[-1]), int(other[-1])
        left = effect(one, two) - effect(one) - effect(two)
        assert strength == pytest.approx(left.std(), abs=1e-9)
        assert h == pytest.approx(left.std() / effect(one, two).std(), abs=1e-9)


@pytest.mark.parametrize("correlation", [0, 0.95])
@pytest.mark.parametrize("noise", [0, 0.3, 2])
@pytest.mark.parametrize("n_rows", [200, 3000])
def test_a_sum_shows_none(n_rows, noise, correlation):
    random = np.random.default_rng([n_rows, int(10 * noise), int(100 * correlation)])
    (a, b, c), kind = random.normal(size=(3, n_rows)), random.choice(list("xyz"), n_rows)
    b = correlation * a + (1 - correlation**2) ** 0.5 * b
    truth = 3 * (a > 0.3) + b**2 + np.sin(2 * c) + (kind == "x")
    table = with_noise({"a": a, "b": b, "c": c, "kind": kind}, truth, noise, random)
    result = fitted(table).interactions()
    assert result.table["strength"][0] > 0  # the forest has some
    assert clear_pairs(result) == []
    assert result.headline.startswith("None")


@pytest.mark.parametrize("is_timed", [False, True])
@pytest.mark.parametrize(("when", "unused"), [("year", "sold"), ("sold", "year")])
def test_a_planted_age_comes_first_and_alone(when, unused, is_timed):
    table = machines(lambda age: np.exp(-age / 5)).drop(unused)
    result = fitted(table, time=when if is_timed else None).interactions()
    assert clear_pairs(result) == [set(result.table.row(0)[:2])] == [{when, "made"}]
    assert "act together" in result.headline


def test_a_linear_age_is_a_sum():
    assert clear_pairs(fitted(machines(lambda age: -age / 20).drop("sold")).interactions()) == []


def test_after_a_logarithm_a_product_is_a_sum():
    table = sales().with_columns(y=(9 + pl.col("size")) * pl.col("region").rank("dense") ** 2 - 1)
    assert clear_pairs(fitted(table.drop("price")).interactions()) == [{"size", "region"}]
    result = fitted(table.drop("price"), log_target=True).interactions()
    assert clear_pairs(result) == []
    np.testing.assert_allclose(np.log(result.table["factor"]), result.table["strength"], atol=1e-12)


def test_a_weekly_rhythm_can_interact():
    table = sales().with_columns(
        pl.col("price") + 2 * pl.col("size") * (pl.col("sold").dt.weekday() > 5)
    )
    assert clear_pairs(fitted(table, "price").interactions()) == [{"sold", "size"}]


@pytest.mark.parametrize("n_classes", [2, 3])
def test_columns_that_matter_only_together_are_found_among_many(n_classes):
    X = np.random.default_rng(0).normal(size=(2000, 7))
    classes = np.where((X[:, 2] > 1) & (n_classes > 2), 2, X[:, 5] * X[:, 6] > 0)
    table = pl.DataFrame(X, list("abcdefg")).with_columns(y=np.array(list("uvw"))[classes])
    result = fitted(table, max_features=1.0).interactions(3)
    assert len(result.columns) == 3
    assert clear_pairs(result)[0] == {"f", "g"}
    assert ("class" in result.table.columns) == (n_classes > 2)
    assert "3 of 7 columns" in result.notes[0]
    assert result.plot().has_data()


def test_columns_and_rows_can_be_chosen():
    table = sales().with_columns(y=pl.col("price") * (1 + (pl.col("region") == "North")), no=None)
    study = fitted(table.drop("price"))
    assert clear_pairs(study.interactions(["size", "region", "no"])) == [{"size", "region"}]
    result = study.interactions(["size", "region"], where="region = 'North'")
    assert result.table.is_empty()
    assert "none can interact" in result.to_html()
    assert clear_pairs(study.interactions(["size", "region"], where="region <> 'North'")) == []


def walked(forest, X):
    """{(row, columns met): credit for each output}, from scikit-learn's own paths."""
    credits = defaultdict(float)
    for tree in forest.estimators_:
        paths, values = tree.decision_path(X), tree.tree_.value[:, 0]
        for row in range(len(X)):
            nodes = paths[row].indices
            for depth in range(1, len(nodes)):
                met = frozenset(tree.tree_.feature[nodes[:depth]].tolist())
                credits[row, met] += (values[nodes[depth]] - values[nodes[depth - 1]]) / len(forest)
    return credits


@pytest.mark.parametrize("family", [RandomForestRegressor, RandomForestClassifier])
def test_joint_contributions_are_those_of_a_walk_down_each_tree(family):
    X, y = small_numbers()
    y = y if family is RandomForestRegressor else y % 3
    forest = family(4, random_state=0).fit(X, y)
    result = gw.Study.from_model(forest, X, y).interactions(method="path")
    credits, sets = walked(forest, X), result.table["columns"].to_list()
    assert len(sets) == len({met for _, met in credits}) + 1
    for row, at in np.ndindex(len(X), len(sets) - 1):
        met = frozenset(int(name[-1]) for name in sets[at])
        np.testing.assert_allclose(result.values[row, at], credits[row, met], atol=1e-12)
    predict = getattr(forest, "predict_proba", forest.predict)
    np.testing.assert_allclose(result.baseline + result.values.sum(axis=1), predict(X), atol=1e-12)


def test_sets_that_are_not_listed_are_pooled_so_that_all_still_adds_up(monkeypatch):
    monkeypatch.setattr(joint, "MOST_SETS", 5)
    study = fitted(sales(), "price", log_target=True)
    result = study.interactions(method="path", rows=30)
    assert result.values.shape == (30, 6)
    assert result.table["columns"][0].to_list() == ["size"]
    assert result.table["strength"][:5].is_sorted(descending=True)
    total = result.baseline + result.values.sum(axis=1)
    np.testing.assert_allclose(np.expm1(total), study.predict(result.sample))
    assert "size + region" in result.to_html()


def test_a_forest_without_splits_has_nothing_to_credit():
    study = fitted(sales(100), "price", min_samples_leaf=90)
    result = study.interactions(method="path")
    np.testing.assert_allclose(result.baseline + result.values.sum(axis=1), result.prediction)
    assert "No set" in result.to_html()
    assert study.interactions().table["strength"].max() == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ["x0", "x1x"]}, "Did you mean 'x1'"),
        ({"columns": ["x0"]}, "two or more"),
        ({"columns": "x0"}, "two or more"),
        ({"columns": 1}, "at least 2"),
        ({"rows": 0}, "rows must be"),
        ({"method": "shap"}, "method must be"),
        ({"method": "path"}, "needs a forest"),
        ({"method": "path", "points": 3}, "Leave out columns and points"),
    ],
)
def test_bad_questions_are_refused(options, message):
    X, y = small_numbers()
    with pytest.raises(gw.InputError, match=message):
        gw.Study.from_model(LinearRegression().fit(X, y), X, y).interactions(**options)
