"""The forests' further parameters and members."""

import pickle

import numpy as np
import polars as pl
import pytest
import scipy.sparse
from sklearn.base import clone
from sklearn.metrics import r2_score
from tables import CRITERIA, forest_for, make_problem, sales

import glasswood as gw

SALES = sales(600)
INPUTS, PRICES = SALES.drop("price"), SALES["price"]


def test_each_member_predicts_from_the_raw_frame_and_they_average_to_the_forest():
    forest = forest_for("squared_error", 6).fit(INPUTS, PRICES)
    each = np.column_stack([tree.predict(INPUTS) for tree in forest.estimators_])
    np.testing.assert_array_equal(each, forest.predict_trees(INPUTS))
    np.testing.assert_allclose(each.mean(axis=1), forest.predict(INPUTS))
    np.testing.assert_array_equal(forest[3].apply(INPUTS), forest.apply(INPUTS)[:, 3])
    paths, starts = forest.decision_path(INPUTS)
    assert (paths[:, starts[2] : starts[3]] != forest[2].decision_path(INPUTS)).nnz == 0
    assert len(pickle.dumps(forest)) == len(pickle.dumps(clone(forest).fit(INPUTS, PRICES)))


def test_importances_are_by_column_and_find_the_planted_order():
    forest = forest_for("squared_error", 20).fit(INPUTS, PRICES)
    found = dict(zip(forest.feature_names_in_, forest.feature_importances_, strict=True))
    assert sorted(found, key=found.get) == ["colour", "sold", "region", "size"]
    assert sum(found.values()) == pytest.approx(1)


@pytest.mark.parametrize("splitter", ["best", "random"])
@pytest.mark.parametrize("criterion", [*CRITERIA, "poisson"])
def test_a_constrained_forest_is_monotonic(criterion, splitter):
    kind = "squared_error" if criterion == "poisson" else criterion
    features, targets = make_problem(kind, 1500, 3, n_classes=2, gaps=0.05)
    forest = forest_for(criterion, splitter=splitter, monotonic_cst=[1, 0, -1])
    forest.fit(features, np.abs(targets))
    for column, sign in (0, 1), (2, -1):
        rows = features[:40].repeat(50, axis=0)
        rows[:, column] = np.tile(np.linspace(0, 1, 50), 40)
        outputs = forest.forest_.predict(rows, 1)[:, -1].reshape(40, 50)
        assert (sign * np.diff(outputs) >= -1e-12).all()
        assert np.ptp(outputs, axis=1).mean() > 0.05


def test_a_constraint_can_name_a_column_beside_categories():
    forest = forest_for("squared_error", monotonic_cst={"size": -1}).fit(INPUTS, PRICES)
    larger = forest.predict(INPUTS.with_columns(pl.col("size") + 10))
    assert (larger <= forest.predict(INPUTS)).all()
    for name in "sold", "region":
        with pytest.raises(gw.InputError, match=f"cannot hold for '{name}'"):
            forest_for("squared_error", monotonic_cst={name: 1}).fit(INPUTS, PRICES)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_limits_on_leaves_hold_in_every_tree(criterion):
    data = make_problem(criterion, 3000, 4)
    assert {it.get_n_leaves() for it in forest_for(criterion, max_leaf_nodes=9).fit(*data)} == {9}
    for tree in forest_for(criterion, min_weight_fraction_leaf=0.04).fit(*data):
        assert 120 <= tree.tree_.weighted_n_node_samples.min() < 160


def test_a_warm_start_grows_the_trees_that_one_fit_would():
    whole = forest_for("squared_error", 30, oob_score=True).fit(INPUTS, PRICES)
    grown = forest_for("squared_error", 10, warm_start=True).fit(INPUTS, PRICES)
    assert len(grown.estimators_) == 10
    grown.set_params(n_estimators=30, oob_score=True).fit(INPUTS, PRICES)
    np.testing.assert_array_equal(grown.predict(INPUTS), whole.predict(INPUTS))
    assert (len(grown.estimators_), grown.oob_score_) == (30, whole.oob_score_)


@pytest.mark.parametrize("change", ["order", "bags"])
def test_after_a_warm_start_no_tree_judges_a_row_that_it_may_have_seen(change):
    random = np.random.default_rng(0)
    features, noise = random.random((300, 3)), random.normal(size=300)
    forest = forest_for("squared_error", 150, warm_start=True).fit(features, noise)
    rows = random.permutation(300) if change == "order" else np.arange(300)
    forest.set_params(max_samples=None if change == "order" else 0.2, oob_score=True)
    for n_trees in 190, 200:
        forest.set_params(n_estimators=n_trees).fit(features[rows], noise[rows])
        assert forest.oob_score_ < 0.05
        assert [len(it) > 0 for it in forest.estimators_samples_] == [
            number >= 150 for number in range(n_trees)
        ]


def test_a_warm_start_joins_trees_that_order_different_categories():
    numbers = np.random.default_rng(0).integers(6, size=(400, 3))
    table = pl.DataFrame(np.array(list("uvwxyz"))[numbers], ["a", "b", "c"], orient="row")
    forest, votes = forest_for("squared_error", warm_start=True), np.empty((400, 0))
    for number, targets in enumerate([np.zeros(400), *(numbers[:, [2, 0, 2]].T % 2)], start=1):
        forest.set_params(n_estimators=2 * number).fit(table, targets)
        votes = np.column_stack([votes, targets, targets])
        np.testing.assert_array_equal(forest.predict_trees(table), votes)
    assert forest.forest_.orders.features.tolist() == [0, 2]


def test_members_cannot_be_replaced_to_no_effect():
    forest = forest_for("squared_error").fit(INPUTS, PRICES)
    with pytest.raises(gw.InputError, match="warm_start"):
        forest.estimators_ += forest.estimators_
    assert not hasattr(forest.estimators_, "extend")


def test_a_warm_start_that_fails_loses_nothing():
    features, labels = make_problem("gini", 200, 3)
    forest = forest_for("gini", warm_start=True).fit(features, labels)
    expected = forest.predict(features)
    with pytest.raises(gw.InputError, match="same targets and classes"):
        forest.set_params(n_estimators=9).fit(features, labels + 1)
    np.testing.assert_array_equal(forest.predict(features), expected)


@pytest.mark.parametrize("options", [{}, {"bootstrap": False, "max_samples": 0.6}])
def test_bags_of_whole_groups_give_an_honest_out_of_bag_score(options):
    random = np.random.default_rng(0)
    patients = np.arange(4000) // 10
    features = random.random((400, 3))[patients] + random.normal(0, 1e-3, (4000, 3))
    targets = 4 * features[:, 0] + random.normal(size=400)[patients]
    forest = forest_for("squared_error", 60, oob_score=True, **options)
    assert forest.fit(features[:2000], targets[:2000]).oob_score_ > 0.95
    forest.fit(features[:2000], targets[:2000], groups=[f"p{it}" for it in patients[:2000]])
    on_new_patients = r2_score(targets[2000:], forest.predict(features[2000:]))
    assert forest.oob_score_ == pytest.approx(on_new_patients, abs=0.15)
    times_drawn = np.bincount(forest.estimators_samples_[0], minlength=2000).reshape(-1, 10)
    assert not np.ptp(times_drawn, axis=1).any()


@pytest.mark.parametrize("class_weight", ["balanced", "balanced_subsample"])
def test_balanced_classes_weigh_the_same_at_the_root(class_weight):
    features = np.random.default_rng(0).random((2000, 2))
    forest = forest_for("gini", class_weight=class_weight).fit(features, features[:, 0] > 0.95)
    tolerance = 0.04 if class_weight == "balanced" else 1e-9
    np.testing.assert_allclose([tree.tree_.value[0] for tree in forest], 0.5, atol=tolerance)


@pytest.mark.parametrize("options", [{}, {"max_samples": 15}])
def test_several_targets_from_a_raw_frame(options):
    targets = np.column_stack([PRICES, 1000 * (SALES["region"] == "South").cast(int)])
    forest = forest_for("squared_error", 40, oob_score=True, **options).fit(INPUTS, targets)
    assert forest.oob_prediction_.shape == (600, 2)
    assert forest.oob_score_ > (0.5 if options else 0.95)
    labels = SALES.select("region", "colour").to_numpy()
    classifier = forest_for("gini", max_features=None).fit(INPUTS, labels)
    np.testing.assert_array_equal(classifier.predict(INPUTS), labels)
    assert [shares.shape for shares in classifier.predict_proba(INPUTS)] == [(600, 3), (600, 2)]


@pytest.mark.parametrize("kind", ["csr", "csc", "coo"])
def test_sparse_input_gives_the_dense_result(kind):
    rows = scipy.sparse.random_array((300, 20), density=0.1, format=kind, rng=0)
    targets = rows.toarray()[:, :5].sum(axis=1)
    expected = forest_for("squared_error").fit(rows.toarray(), targets).predict(rows.toarray())
    np.testing.assert_array_equal(
        forest_for("squared_error").fit(rows, targets).predict(rows), expected
    )
    with pytest.raises(gw.InputError, match="the limit is"):
        forest_for("squared_error").fit(scipy.sparse.coo_array((10**6, 10**6)), np.zeros(10**6))
