"""Splits that count for more or less, by the size of their nodes."""

import numpy as np
import pytest
from sklearn.base import clone

import glasswood as gw
from glasswood.forest import shrinkage


def rows(noise, n_rows=3_000, seed=0):
    random = np.random.default_rng(seed)
    X = random.uniform(size=(n_rows, 6))
    signal = 10 * np.sin(3 * X[:, 0] * X[:, 1]) + 20 * (X[:, 2] - 0.5) ** 2 + 10 * X[:, 3]
    return X, signal + random.normal(0, noise, n_rows)


def pair(y, X, family=gw.RandomForestRegressor, n_trees=40, **options):
    models = (family(n_trees, random_state=0, shrinkage=it, **options) for it in ("auto", False))
    return [model.fit(X, y) for model in models]


@pytest.mark.parametrize(("noise", "are_shortened"), [(0.1, False), (15, True)])
def test_steps_are_shortened_in_noise_and_lengthened_without_it(noise, are_shortened):
    (X, y), (X_new, y_new) = rows(noise), rows(noise, 20_000, seed=1)
    shrunk, plain = pair(y, X, oob_score=True)
    assert (np.mean(shrunk.shrinkage_[:3]) < 1) == are_shortened
    assert 1 - shrunk.score(X_new, y_new) < 0.97 * (1 - plain.score(X_new, y_new))
    assert 1 - shrunk.oob_score_ > 0.95 * (1 - shrunk.score(X_new, y_new))
    assert (
        y.min() <= shrunk.forest_.trees.values.min() <= shrunk.forest_.trees.values.max() <= y.max()
    )


def test_a_leaf_is_the_root_plus_its_weighted_steps():
    X, y = rows(15, 600)
    shrunk, plain = pair(y, X, n_trees=2)
    (_, values, weights), parents = plain.forest_.trees, plain.forest_.parents()
    strengths = [*shrunk.shrinkage_, 1]
    for leaf in np.unique(plain.forest_.leaves(X, 1)):
        node, total = leaf, 0.0
        while (parent := parents[node]) >= 0:
            band = next(at for at, size in enumerate(shrinkage.SIZES) if weights[parent] <= size)
            node, total = parent, total + strengths[band] * (values[node, 0] - values[parent, 0])
        expected = np.clip(values[node, 0] + total, y.min(), y.max())
        assert shrunk.forest_.trees.values[leaf, 0] == pytest.approx(expected)


def test_products_leave_out_each_trees_own_noise():
    random = np.random.default_rng(0)
    voters, figures = random.random((6, 20)) < 0.9, random.normal(size=(6, 3, 20, 2))
    expected = np.mean(
        [
            np.mean([one @ other.T for one in own for other in own if one is not other], axis=0)
            for own in (list(figures[voters[:, row], :, row]) for row in range(20))
        ],
        axis=0,
    )
    testimonies = [own[:, votes] for own, votes in zip(figures, voters, strict=True)]
    assert shrinkage.mean_products(testimonies, voters, np.ones(20)) == pytest.approx(expected)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_class_shares_stay_shares_and_come_truer(n_classes):
    (X, y), (X_new, y_new) = rows(15), rows(15, 10_000, seed=1)
    edges = np.quantile(y, np.arange(1, n_classes) / n_classes)
    shrunk, plain = pair(np.digitize(y, edges), X, gw.RandomForestClassifier)
    values, truth = shrunk.forest_.trees.values, np.eye(n_classes)[np.digitize(y_new, edges)]
    assert values.min() >= 0
    assert values.sum(axis=1) == pytest.approx(1)
    brier = [np.square(it.predict_proba(X_new) - truth).mean() for it in (shrunk, plain)]
    assert brier[0] < 0.98 * brier[1]


@pytest.mark.parametrize(
    "options",
    [
        {"min_samples_leaf": 2},
        {"max_features": 1.0},
        {"max_depth": 20},
        {"bootstrap": False},
        {"monotonic_cst": [0, 0, 0, 1, 0, 0]},
    ],
)
def test_whoever_holds_the_trees_back_gets_plain_means(options):
    X, y = rows(15, 500)
    shrunk, plain = pair(y, X, n_trees=3, **options)
    assert shrunk.shrinkage_ is None
    assert np.array_equal(shrunk.predict(X), plain.predict(X))


def test_a_tree_is_the_same_in_any_forest_and_in_a_file(tmp_path):
    X, y = rows(15, 500)
    whole = gw.RandomForestRegressor(20, random_state=0).fit(X, y)
    warm = clone(whole).set_params(n_estimators=3, n_jobs=1).fit(X, y)
    assert np.array_equal(warm.predict_trees(X), whole.predict_trees(X)[:, :3])
    warm.set_params(n_estimators=20, warm_start=True).fit(X, y)
    loaded = gw.load(whole.save(tmp_path / "model.gw"))
    for other in warm, loaded:
        assert other.shrinkage_ == whole.shrinkage_ is not None
        assert np.array_equal(other.predict(X), whole.predict(X))


def test_it_can_be_asked_for_and_misspelt():
    X, y = rows(15, 500)
    assert gw.RandomForestRegressor(3, min_samples_leaf=2, shrinkage=True).fit(X, y).shrinkage_
    with pytest.raises(
        gw.InputError, match="shrinkage, unless it is True or False, must be 'auto'"
    ):
        gw.RandomForestRegressor(3, shrinkage="yes").fit(X, y)
