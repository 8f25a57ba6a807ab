"""Bags, weights, and the rows that a bag leaves out."""

import tracemalloc

import naive
import numpy as np
import pytest
from sklearn.metrics import accuracy_score, mean_absolute_error, r2_score
from tables import CRITERIA, forest_for, make_problem

from glasswood.forest.bags import Bags
from glasswood.forest.fit import fit_forest
from glasswood.kernels.workspace import Rules


@pytest.mark.parametrize(
    ("bootstrap", "max_samples", "draws"),
    [
        (True, None, 400),
        (True, 0.25, 100),
        (True, 900, 900),
        (True, 1.5, 600),
        (True, 5, 5),
        (False, 0.5, 200),
        (False, 5, 5),
    ],
)
def test_a_tree_gets_the_rows_asked_for(bootstrap, max_samples, draws):
    features, targets = make_problem("squared_error", 400, 3)
    model = forest_for("squared_error", bootstrap=bootstrap, max_samples=max_samples)
    forest = model.fit(features, targets).forest_
    assert (forest.trees.weights[forest.roots] == draws).all()
    assert bootstrap or forest.trees.weights[np.isinf(forest.trees.nodes["threshold"])].max() == 1


def test_weights_are_chances_in_a_bootstrap():
    weights = np.array([1.0, 0, 3, 6])
    bags = Bags(4, 50_000, replace=True, seed=0, weights=weights)
    shares = np.bincount(bags.table_rows(bags.draw([0]).draws[0])) / 50_000
    np.testing.assert_allclose(shares, weights / 10, atol=0.01)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("bootstrap", [True, False])
@pytest.mark.parametrize("max_samples", [None, 0.02])
def test_weight_zero_removes_a_row_and_scale_does_not_matter(criterion, bootstrap, max_samples):
    features, targets = make_problem(criterion, 900, 4)
    weights = np.random.default_rng(0).integers(3, size=900)
    kept = weights > 0
    model = forest_for(criterion, bootstrap=bootstrap, max_samples=max_samples)
    expected = model.fit(features[kept], targets[kept], weights[kept]).predict_trees(features)
    model.fit(features, targets, weights / weights.sum())
    np.testing.assert_allclose(model.predict_trees(features), expected)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize(("bootstrap", "max_samples"), [(True, None), (False, 0.5), (True, 8)])
def test_out_of_bag_predictions_come_from_the_trees_that_missed_the_row(
    criterion, bootstrap, max_samples
):
    features, targets = make_problem(criterion, 600, 4, gaps=0.1)
    model = forest_for(criterion, 40, bootstrap=bootstrap, max_samples=max_samples, oob_score=True)
    model.fit(features, targets)
    missed = np.ones((600, 40, 1))
    for tree in range(40):
        missed[model.bags_.draw([tree]).draws[0], tree] = 0
    expected = (naive.predict_each_tree(model.forest_, features) * missed).sum(1) / missed.sum(1)
    if criterion == "squared_error":
        np.testing.assert_allclose(model.oob_prediction_, expected[:, 0])
        assert model.oob_score_ == pytest.approx(r2_score(targets, expected))
    else:
        np.testing.assert_allclose(model.oob_decision_function_, expected)
        assert model.oob_score_ == pytest.approx(
            accuracy_score(targets, expected.argmax(1)), abs=0.004
        )


def test_out_of_bag_error_is_honest_on_noise():
    random = np.random.default_rng(0)
    features, noise, weights = (
        random.random((900, 5)),
        random.random(900),
        random.integers(3, size=900),
    )
    model = forest_for("squared_error", 60, oob_score=True).fit(features, noise, weights)
    assert model.oob_score_ < 0 < model.score(features, noise)


def test_rows_in_every_bag_get_nan_and_are_not_scored():
    features, targets = make_problem("squared_error", 300, 3)
    with pytest.warns(UserWarning, match="in every tree's bag"):
        model = forest_for("squared_error", 3, oob_score=mean_absolute_error).fit(features, targets)
    assert 40 < np.isnan(model.oob_prediction_).sum() < 110
    assert model.oob_score_ == pytest.approx(np.nanmean(np.abs(model.oob_prediction_ - targets)))


@pytest.mark.parametrize("replace", [True, False])
def test_small_bags_never_touch_the_rest_of_a_huge_table(replace):
    n_rows = 400_000_000  # views of one row: a pass over them would need gigabytes
    features, targets = np.broadcast_to([1.0, 2.0], (n_rows, 2)), np.broadcast_to(3.0, n_rows)
    bags, rules = Bags(n_rows, 1000, replace=replace, seed=0), Rules(2, 1, 2, 99, False)

    def fit_and_score():
        forest = fit_forest(features, targets, "squared_error", rules, bags, range(3), 1)
        return forest.predict_out_of_bag(features[:50], np.arange(50) * 8_000_000, bags, 1)

    fit_and_score()  # compile
    tracemalloc.start()
    predictions = fit_and_score()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (predictions == 3).all()
    assert peak < 5_000_000


@pytest.mark.parametrize(("second_effect", "is_decisive"), [(10, True), (70, False)])
@pytest.mark.parametrize(("rule", "share"), [("half", 0.5), ("auto", 0.7)])
def test_own_rules_always_offer_a_decisive_feature(rule, share, second_effect, is_decisive):
    features = np.random.default_rng(0).random((400, 10))
    targets = 100 * (features[:, 0] > 0.5) + second_effect * (features[:, 1] > 0.5)
    forest = (
        forest_for("squared_error", 300, max_features=rule, shrinkage=False)
        .fit(features, targets)
        .forest_
    )
    asked = forest.trees.nodes["question"] // 2
    assert (asked[forest.roots] == 0).mean() == pytest.approx(1 if is_decisive else share, abs=0.08)
    below = asked[forest.roots[asked[forest.roots] == 0] + 1]
    # Lower nodes draw as usual. Some go back to the first feature, to mend a binned cut.
    assert share / 2 < (below == 1).mean() < share + 0.08
