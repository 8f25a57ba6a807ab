"""Trees against brute force, a recount, and scikit-learn."""

import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import ExtraTreesRegressor, RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import brier_score_loss, root_mean_squared_error
from sklearn.tree import DecisionTreeRegressor
from tables import CRITERIA, forest_for, make_problem, tree_for


def assert_every_split_is_best(model, features, targets, weights, criterion, min_leaf, smallest=0):
    for _, _, rows, goes_left in naive.visit(model.forest_, features):
        if len(rows) < smallest:
            continue
        node = targets[rows], weights[rows]
        gains = [
            naive.gain(*node, cut, criterion) for cut in naive.valid_cuts(features[rows], min_leaf)
        ]
        if goes_left is None:
            assert not gains or np.ptp(targets[rows]) == 0
        else:
            slack = 1e-4 * naive.impurity(*node, criterion)
            assert naive.gain(*node, goes_left, criterion) >= max(gains) - slack


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize(
    ("n_rows", "n_features", "levels", "min_leaf"),
    [(30, 3, None, 1), (30, 19, None, 2), (500, 4, 12, 5), (100, 300, 3, 10)],
    ids=["swept", "two tiles", "binned", "wide"],
)
def test_every_split_is_the_best_one(criterion, gaps, n_rows, n_features, levels, min_leaf):
    features, targets = make_problem(criterion, n_rows, n_features, levels=levels, gaps=gaps)
    weights = np.random.default_rng(1).lognormal(size=n_rows)
    model = tree_for(criterion, min_samples_leaf=min_leaf).fit(features, targets, weights)
    assert_every_split_is_best(model, features, targets, weights, criterion, min_leaf)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_splits_from_a_handed_down_histogram_are_the_best_ones(criterion):
    random = np.random.default_rng(0)
    features = (random.random((6000, 20)) < 0.03) * random.integers(1, 4, (6000, 20)).astype(float)
    features[random.random(features.shape) < 0.01] = np.nan
    signal = np.nan_to_num(features, nan=2) @ random.normal(size=20) + random.normal(0, 0.1, 6000)
    targets = signal if criterion == "squared_error" else np.digitize(signal, [-0.5, 0.5])
    model = tree_for(criterion).fit(features, targets)
    assert_every_split_is_best(model, features, targets, np.ones(6000), criterion, 1, smallest=2000)


@settings(max_examples=120, deadline=None, derandomize=True, database=None)
@given(
    criterion=st.sampled_from(CRITERIA),
    n_rows=st.sampled_from([1, 2, 7, 33, 65, 400]),
    n_features=st.sampled_from([1, 3, 16, 17, 40, 150]),
    levels=st.sampled_from([None, 1, 2, 70]),
    gaps=st.sampled_from([0, 0.3, 1]),
    n_classes=st.sampled_from([2, 3, 30]),
    seed=st.integers(0, 1000),
    parameters=st.fixed_dictionaries(
        {
            "splitter": st.sampled_from(["best", "random"]),
            "bootstrap": st.booleans(),
            "max_samples": st.sampled_from([None, 0.02, 0.6]),
            "max_features": st.sampled_from([1, "sqrt", None]),
            "max_depth": st.sampled_from([3, 1000]),
            "min_samples_leaf": st.sampled_from([1, 3, 20]),
            "min_samples_split": st.sampled_from([2, 9]),
        }
    ),
)
def test_nodes_equal_a_recount_and_keep_the_rules(criterion, parameters, **problem):
    features, targets = make_problem(criterion, **problem)
    model = forest_for(criterion, 2, **parameters).fit(features, targets)
    forest = model.forest_
    outputs = (
        targets[:, None] if criterion == "squared_error" else targets[:, None] == model.classes_
    )
    bag, draws = np.unique(model.bags_.draw([1]).draws, return_counts=True)
    for node, depth, rows, goes_left in naive.visit(forest, features[bag], tree=1):
        assert forest.trees.weights[node] == draws[rows].sum()
        mean = np.average(outputs[bag][rows], axis=0, weights=draws[rows])
        np.testing.assert_allclose(forest.trees.values[node], mean, atol=1e-12)
        if goes_left is not None:
            assert depth < parameters["max_depth"]
            assert len(rows) >= parameters["min_samples_split"]
            assert min(goes_left.sum(), (~goes_left).sum()) >= parameters["min_samples_leaf"]


@pytest.mark.parametrize("seed", range(5))
def test_a_small_tree_equals_scikit_learns(seed):
    features, targets = make_problem("squared_error", 32, 1, seed=seed)
    new = np.linspace(0, 1, 200)[:, None]
    ours = tree_for("squared_error", min_samples_leaf=2).fit(features, targets)
    theirs = DecisionTreeRegressor(min_samples_leaf=2).fit(features, targets)
    np.testing.assert_allclose(ours.predict(new), theirs.predict(new))


@pytest.mark.parametrize(
    ("criterion", "splitter", "peer"),
    [
        ("squared_error", "best", RandomForestRegressor()),
        ("squared_error", "random", ExtraTreesRegressor(bootstrap=True)),
        ("gini", "best", RandomForestClassifier()),
        ("entropy", "best", RandomForestClassifier(criterion="entropy")),
    ],
)
def test_held_out_error_matches_scikit_learns(criterion, splitter, peer):
    features, targets = make_problem(criterion, 5000, 6, gaps=0.05 * (splitter == "best"))
    shared = {"n_estimators": 60, "min_samples_leaf": 3, "max_features": 0.5, "random_state": 0}
    errors = []
    for model in forest_for(criterion, splitter=splitter, **shared), peer.set_params(**shared):
        model.fit(features[:2000], targets[:2000])
        if criterion == "squared_error":
            errors.append(root_mean_squared_error(targets[2000:], model.predict(features[2000:])))
        else:
            errors.append(
                brier_score_loss(targets[2000:], model.predict_proba(features[2000:])) ** 0.5
            )
    assert errors[0] == pytest.approx(errors[1], rel=0.02)


@pytest.mark.parametrize("n_rows", [2000, 2001, 2040])
def test_the_one_valid_cut_is_found_between_the_bins(n_rows):
    features = np.arange(n_rows, dtype=float)[:, None]
    model = tree_for("squared_error", min_samples_leaf=1000).fit(features, features[:, 0])
    assert len(np.unique(model.apply(features))) == 2


@pytest.mark.parametrize(
    ("values", "cut"),
    [
        (np.arange(3000) % 24, 12),
        (np.arange(30_000) % 16 * 1000 + np.arange(30_000) // 160, 7100),
        (np.append(np.zeros(20_000), np.arange(60) % 5 + 1), 4),
        (np.append(np.full(20_000, np.nan), np.arange(100)), 37),
        (np.random.default_rng(0).random(20_000), 0.998),
        (np.random.default_rng(0).random(300_000), 0.4321),
    ],
    ids=["hours", "cycle", "rare values", "mostly missing", "tail", "many values"],
)
def test_a_stump_finds_a_planted_cut_exactly(values, cut):
    features, targets = values[:, None], values >= cut
    model = tree_for("squared_error", max_depth=1).fit(features, targets)
    np.testing.assert_array_equal(model.predict(features), targets)


def test_features_are_drawn_afresh_and_evenly_at_every_split():
    random = np.random.default_rng(0)
    features, targets = random.random((3000, 20)), random.random(3000)
    forest = tree_for("squared_error", max_features=1).fit(features, targets).forest_
    splits = forest.trees.nodes[np.isfinite(forest.trees.nodes["threshold"])]
    np.testing.assert_allclose(np.bincount(splits["question"] // 2), 2999 / 20, rtol=0.3)


def test_max_features_sets_the_chance_that_the_best_feature_is_seen():
    features = np.random.default_rng(0).random((60, 40))
    model = forest_for("squared_error", 1000, max_features=10, max_depth=1)
    forest = model.fit(features, features[:, 7] > 0.5).forest_
    assert np.mean(forest.trees.nodes["question"][forest.roots] // 2 == 7) == pytest.approx(
        0.25, abs=0.04
    )


@pytest.mark.parametrize("splitter", ["best", "random"])
def test_drawing_goes_on_past_constant_features(splitter):
    features = np.zeros((300, 100))
    features[:, 61] = np.arange(300)
    model = tree_for("squared_error", max_features=1, splitter=splitter).fit(
        features, features[:, 61]
    )
    np.testing.assert_array_equal(model.predict(features), features[:, 61])


def test_random_cuts_are_even_over_the_values_not_the_ranks():
    features = np.linspace(0, 1, 1000)[:, None] ** 4
    model = forest_for("squared_error", 400, splitter="random", max_depth=1, bootstrap=False)
    forest = model.fit(features, features[:, 0]).forest_
    quartiles = np.quantile(forest.trees.nodes["threshold"][forest.roots], [0.25, 0.5, 0.75])
    np.testing.assert_allclose(quartiles, [0.25, 0.5, 0.75], atol=0.08)


def test_a_split_that_gains_nothing_is_still_made():
    features = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    assert tree_for("gini").fit(features, [0, 1, 1, 0]).predict(features).tolist() == [0, 1, 1, 0]
