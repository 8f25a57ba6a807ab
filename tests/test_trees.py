"""A single tree is scikit-learn's, wherever no two cuts tie."""

import numpy as np
import pytest
import sklearn.tree
from tables import make_problem

import glasswood as gw

CRITERIA = ["squared_error", "poisson", "gini", "entropy"]


def problem(criterion, n_rows=3000, *, n_targets=1, seed=0, **options):
    """Uneven weights keep classes from tying. Features are exact in scikit-learn's 32 bits."""
    kind = "squared_error" if criterion == "poisson" else criterion
    features, targets = make_problem(kind, n_rows, 5, seed=seed, **options)
    features[:, 1] = np.round(features[:, 1] * 20)
    others = [np.roll(targets, shift) for shift in range(1, n_targets)]
    targets = np.column_stack([targets, *others]) if others else targets
    weights = np.random.default_rng(seed).uniform(0.5, 2, n_rows)
    targets = np.exp(targets) if criterion == "poisson" else targets
    return features.astype(np.float32), targets, weights


def both(criterion, data, **parameters):
    name = "DecisionTreeClassifier" if criterion in ("gini", "entropy") else "DecisionTreeRegressor"
    # With weights, scikit-learn splits some pure nodes, whose impurity it has rounded above zero.
    parameters = {"min_impurity_decrease": 1e-12, **parameters}
    return [
        getattr(module, name)(criterion=criterion, random_state=0, **parameters).fit(*data)
        for module in (gw, sklearn.tree)
    ]


def assert_same(ours, theirs, features):
    assert (ours.get_n_leaves(), ours.get_depth()) == (theirs.get_n_leaves(), theirs.get_depth())
    method = "predict_proba" if hasattr(ours, "classes_") else "predict"
    found, expected = (getattr(tree, method)(features) for tree in (ours, theirs))
    np.testing.assert_allclose(found, expected, atol=1e-9)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize(
    "parameters",
    [
        {"min_samples_leaf": 15},
        {"max_depth": 4},
        {"min_samples_split": 0.1},
        {"min_weight_fraction_leaf": 0.02},
        {"max_leaf_nodes": 23},
        {"max_leaf_nodes": 12, "max_depth": 4},
        {"min_impurity_decrease": 0.003},
        {"ccp_alpha": 0.002, "min_samples_leaf": 10},
        {"ccp_alpha": 0.01, "max_leaf_nodes": 20},
    ],
    ids=str,
)
def test_each_parameter_has_scikit_learns_meaning(criterion, parameters):
    data = problem(criterion)
    ours, theirs = both(criterion, data, **parameters)
    assert_same(ours, theirs, data[0])
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-3)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("options", [{"gaps": 0.15}, {"n_targets": 3}, {"levels": 400}], ids=str)
def test_gaps_several_targets_and_repeated_values(criterion, options):
    data = problem(criterion, **options)
    assert_same(*both(criterion, data, min_samples_leaf=20, ccp_alpha=1e-4), data[0])


@pytest.mark.parametrize("seed", range(3))
def test_a_full_tree_parts_the_rows_as_scikit_learns_does(seed):
    features, targets, _ = problem("squared_error", 2000, seed=seed)
    ours, theirs = both("squared_error", (features, targets))
    found, expected = (tree.decision_path(features).sum(axis=0) for tree in (ours, theirs))
    np.testing.assert_array_equal(np.sort(found), np.sort(expected))


def test_no_poisson_leaf_predicts_zero():
    features, rates, _ = problem("poisson", 500)
    counts = np.random.default_rng(0).poisson(rates / 20)
    assert (
        gw.DecisionTreeRegressor(criterion="poisson").fit(features, counts).predict(features).min()
        > 0
    )
    assert_same(*both("poisson", (features, counts), max_depth=3), features)


def test_new_rows_meet_the_same_thresholds():
    data, (new, _, _) = problem("squared_error", 30_000), problem("squared_error", seed=1)
    assert_same(*both("squared_error", data, min_samples_leaf=100), new)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("signs", [[1, 0, 0, 0, -1], [-1, 1, 1, 0, 0]], ids=str)
def test_monotonic_constraints_give_scikit_learns_tree(criterion, signs):
    data = problem(criterion, n_classes=2)
    assert_same(
        *both(criterion, data, monotonic_cst=signs, max_depth=4, min_samples_leaf=30), data[0]
    )


@pytest.mark.parametrize("class_weight", ["balanced", {0: 3.3, 2: 0.4}], ids=str)
def test_class_weights(class_weight):
    features, targets, _ = problem("gini")
    data = features, np.where(targets == 1, 2, targets)
    assert_same(*both("gini", data, class_weight=class_weight, max_depth=3), features)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_the_pruning_path_is_scikit_learns(criterion):
    data = problem(criterion, 600)
    ours, theirs = (
        tree.cost_complexity_pruning_path(*data)
        for tree in both(criterion, data, min_samples_leaf=15)
    )
    for name in "ccp_alphas", "impurities":
        np.testing.assert_allclose(ours[name], theirs[name], atol=1e-9)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_sizes_and_impurities_are_scikit_learns(criterion):
    ours, theirs = (
        it.tree_ for it in both(criterion, problem(criterion, n_targets=2), max_depth=3)
    )
    np.testing.assert_array_equal(np.sort(ours.n_node_samples), np.sort(theirs.n_node_samples))
    np.testing.assert_allclose(np.sort(ours.impurity), np.sort(theirs.impurity))


def test_the_structure_can_be_walked_as_scikit_learns_is():
    features, targets, _ = problem("gini", 500, gaps=0.1)
    model = gw.DecisionTreeClassifier(max_depth=5).fit(features, targets)
    tree, paths = model.tree_, model.decision_path(features)
    for number, row in enumerate(features[:100]):
        path = [0]
        while tree.children_left[node := path[-1]] != -1:
            value = row[tree.feature[node]]
            goes_left = (
                tree.missing_go_to_left[node] if np.isnan(value) else value <= tree.threshold[node]
            )
            path.append(tree.children_left[node] if goes_left else tree.children_right[node])
        assert paths[number].indices.tolist() == path
        assert model.apply([row])[0] == path[-1]
        np.testing.assert_array_equal(tree.value[path[-1]], model.predict_proba([row]))
    np.testing.assert_array_equal(tree.weighted_n_node_samples, np.ravel(paths.sum(axis=0)))


def test_each_value_of_a_pruning_path_prunes_its_own_step():
    random = np.random.default_rng(0)
    features, noise = random.random((300, 3)), random.normal(size=300)
    tree = gw.DecisionTreeRegressor(min_samples_leaf=3, random_state=0)
    path = tree.cost_complexity_pruning_path(features, noise)
    for cost, impurity in zip(path.ccp_alphas, path.impurities, strict=True):
        predicted = tree.set_params(ccp_alpha=cost).fit(features, noise).predict(features)
        assert np.square(predicted - noise).mean() == pytest.approx(impurity)


def test_a_weighted_tree_balances_classes_as_scikit_learns_does():
    random = np.random.default_rng(0)
    features, labels = random.random((200, 2), np.float32), random.random(200) < 0.3
    weights = random.random(200) + labels
    ours, theirs = (
        family(max_depth=2, class_weight="balanced").fit(features, labels, weights)
        for family in (gw.DecisionTreeClassifier, sklearn.tree.DecisionTreeClassifier)
    )
    np.testing.assert_allclose(ours.predict_proba(features), theirs.predict_proba(features))


def test_a_child_too_light_to_show_in_its_parent_has_a_finite_gain():
    tree = gw.DecisionTreeClassifier(criterion="entropy").fit([[0], [1]], [0, 1], [1e-30, 1])
    assert np.isfinite(tree.tree_.impurity).all()
    assert np.isfinite(tree.feature_importances_).all()
