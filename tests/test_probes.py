"""Each fast path against the plain definition, or against brute force."""

from itertools import combinations
from math import factorial

import numpy as np
import polars as pl
import pytest
from tables import forest_for, make_problem, tree_for

from glasswood.forest.altering import Block, Grid
from glasswood.forest.contributions import integrate
from glasswood.models.model import ThreadedForest
from glasswood.models.probes import ForestProbe, Probe


def mixed(kind, n_rows=700):
    """A forest on numbers with gaps, and on levels that each tree orders for itself."""
    random = np.random.default_rng(1)
    numbers, signal = make_problem("squared_error", n_rows, 3, gaps=0.1)
    levels = random.integers(9, size=(2, n_rows))
    signal += random.normal(size=9)[levels[0]] + (levels[1] % 2) * np.nan_to_num(numbers[:, 1])
    texts = {name: [f"level {it}" for it in own] for name, own in zip("ab", levels, strict=True)}
    frame = pl.DataFrame(numbers).with_columns(pl.DataFrame(texts))
    n_classes = {"quantity": 0, "two classes": 2, "five classes": 5}[kind]
    target = signal.argsort().argsort() * n_classes // n_rows if n_classes else signal
    model = forest_for("gini" if n_classes else "squared_error", 4).fit(frame, target)
    assert len(model.forest_.orders.features) > 0
    return model, np.ascontiguousarray(model.schema_.encode(frame))


@pytest.fixture(scope="module", params=["quantity", "two classes", "five classes"])
def fitted(request):
    return mixed(request.param)


def probes(model, n_threads=2):
    predictor = ThreadedForest(model.forest_, n_threads)
    return ForestProbe(predictor), Probe(predictor)


def grid_from(features, chosen, n_points):
    """Real values in no order, gaps among them."""
    return Grid(np.array(chosen), features[-n_points:, chosen])


@pytest.mark.parametrize("chosen", [[0], [3], [1, 4]])
@pytest.mark.parametrize("n_points", [1, 20, 63, 130])
def test_a_sweep_equals_predicting_each_point(fitted, chosen, n_points):
    model, features = fitted
    grid, (fast, plain) = grid_from(features, chosen, n_points), probes(model)
    assert fast.swept(features[:300], grid) == pytest.approx(
        plain.swept(features[:300], grid), abs=1e-12
    )


@pytest.mark.parametrize("sizes", [(7, 11), (64, 63)])
def test_a_sweep_of_two_grids_equals_predicting_each_pair(fitted, sizes):
    model, features = fitted
    grids = grid_from(features, [0], sizes[0]), grid_from(features, [2, 3], sizes[1])
    fast, plain = (probe.swept(features[:9], *grids) for probe in probes(model))
    np.testing.assert_allclose(fast, plain, atol=1e-12)


def test_the_plain_sweep_is_the_prediction_for_an_altered_row(fitted):
    model, features = fitted
    grids = grid_from(features, [0], 3), grid_from(features, [3], 4)
    altered = features[:5].copy()
    altered[:, 0], altered[:, 3] = grids[0].points[2], grids[1].points[1]
    found = probes(model)[1].swept(features[:5], *grids)[:, 2, 1]
    np.testing.assert_array_equal(found, model.forest_.predict(altered, 1))


@pytest.mark.parametrize("groups", [[[0], [1], [2], [3], [4]], [[4, 0], [3]], [[2]]])
def test_shuffling_equals_predicting_each_shuffle(fitted, groups):
    model, features = fitted
    random, groups = np.random.default_rng(0), list(map(np.array, groups))
    blocks = [
        Block(rows, random.integers(len(rows), size=(3, len(rows))))
        for rows in (features[:600], features[600:601])
    ]
    fast, plain = (np.concatenate(list(it.shuffled(blocks, groups))) for it in probes(model))
    np.testing.assert_allclose(fast, plain, atol=1e-12)


def test_shuffling_out_of_bag_uses_only_the_trees_that_never_saw_the_row(fitted):
    model, features = fitted
    rows, donors = np.arange(len(features)), np.random.default_rng(0).permutation(len(features))
    voters = np.array([model.bags_.out_of_bag(tree, rows) for tree in range(4)])
    (found,) = probes(model)[0].shuffled([Block(features, donors[None], voters)], [np.array([3])])
    altered = features.copy()
    altered[:, 3] = features[donors, 3]
    expected = model.forest_.predict_out_of_bag(altered, rows, model.bags_, 1)
    assert np.isnan(expected).any()
    np.testing.assert_allclose(found[:, 0, 0], expected, atol=1e-12)


def steps(forest, number, row):
    """For each split of a tree: its feature, its children, and the child that the row takes."""
    cells = np.append(row, [])
    if len(forest.orders.features):
        cells = np.append(row, forest.orders.places[number][forest.orders.slots(row[None])[0]])
    found = {}
    for node, (threshold, left, question) in enumerate(forest.tree(number).nodes.tolist()):
        if left != node:
            value = cells[question // 2]
            side = question % 2 if np.isnan(value) else int(value > threshold)
            found[node] = forest.sources[question // 2], (left, left + 1), left + side
    return found


def naive_paths(forest, row):
    found = np.zeros((forest.n_features, forest.n_outputs))
    for number in range(forest.n_trees):
        splits, values, node = steps(forest, number, row), forest.tree(number).values, 0
        while node in splits:
            feature, _, child = splits[node]
            found[feature] += values[child] - values[node]
            node = child
    return found / forest.n_trees


def expected_value(tree, splits, known, node=0):
    if node not in splits:
        return tree.values[node]
    feature, children, taken = splits[node]
    if feature in known:
        return expected_value(tree, splits, known, taken)
    sides = [expected_value(tree, splits, known, child) for child in children]
    return np.average(sides, axis=0, weights=tree.weights[list(children)])


def brute_force_shapley(forest, row):
    count, trees = forest.n_features, range(forest.n_trees)
    walks = [(forest.tree(number), steps(forest, number, row)) for number in trees]
    worth = {
        frozenset(known): np.mean([expected_value(*walk, known) for walk in walks], axis=0)
        for size in range(count + 1)
        for known in combinations(range(count), size)
    }
    found = np.zeros((count, forest.n_outputs))
    for known, value in worth.items():
        for feature in set(range(count)) - known:
            orders = factorial(len(known)) * factorial(count - len(known) - 1)
            found[feature] += orders / factorial(count) * (worth[known | {feature}] - value)
    return worth[frozenset()], found


def test_path_contributions_equal_a_naive_walk(fitted):
    model, features = fitted
    baseline, values = probes(model)[0].along_paths(features, np.arange(5))
    for row in 0, 300, 699:
        np.testing.assert_allclose(
            values[row], naive_paths(model.forest_, features[row]), atol=1e-12
        )
    np.testing.assert_allclose(
        baseline + values.sum(axis=1), model.forest_.predict(features, 1), atol=1e-12
    )


@pytest.mark.parametrize("kind", ["quantity", "two classes", "five classes"])
def test_shap_values_equal_brute_force(kind):
    model, features = mixed(kind, n_rows=200)
    rows = np.concatenate([features[:1], features[np.isnan(features[:, 0])][:1]])
    baseline, values = probes(model)[0].shapley(rows, np.arange(5))
    for row, found in zip(rows, values, strict=True):
        expected_baseline, expected = brute_force_shapley(model.forest_, row)
        np.testing.assert_allclose(baseline, expected_baseline, atol=1e-12)
        np.testing.assert_allclose(found, expected, atol=1e-12)


@pytest.mark.parametrize("method", ["along_paths", "shapley"])
def test_contributions_depend_on_neither_threads_nor_company_and_sum_by_owner(fitted, method):
    model, features = fitted
    together = getattr(probes(model)[0], method)(features[:100], np.arange(5)).values
    alone = getattr(probes(model, 1)[0], method)(features[77:78], np.arange(5)).values
    np.testing.assert_array_equal(alone[0], together[77])
    owned = getattr(probes(model)[0], method)(features[:100], np.array([1, 0, 1, 0, 1])).values
    np.testing.assert_allclose(owned[:, 0], together[:, 1] + together[:, 3], atol=1e-12)


def test_shap_values_add_up_on_a_chain_too_long_for_eight_points():
    count = 150
    features, target = np.eye(count + 1, count), 1.1 ** -np.arange(count + 1.0)
    model = tree_for("squared_error", max_depth=None).fit(features, 1e9 + target)
    assert model.forest_.depth > 100
    rows = np.vstack([features[:3], np.ones(count), np.zeros(count)])
    baseline, values = probes(model)[0].shapley(rows, np.arange(count))
    gaps = model.predict(rows) - baseline
    np.testing.assert_allclose(values.sum(axis=(1, 2)), gaps, atol=5e-7, rtol=0)
    rough = integrate(model.forest_, rows, np.arange(count), 8, 1).values
    assert np.abs(rough.sum(axis=(1, 2)) - gaps).max() > 1e-5


def test_a_tree_of_one_leaf_has_no_contributions():
    model = tree_for("squared_error").fit(np.eye(3), np.full(3, 7.0))
    fast, _ = probes(model)
    for baseline, values in (
        it(np.eye(3), np.arange(3)) for it in (fast.shapley, fast.along_paths)
    ):
        assert baseline == [7]
        assert not values.any()
