"""What people pass to an estimator, rightly or by a slip."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from tables import forest_for

import glasswood as gw

RANDOM = np.random.default_rng(0)
CODES = RANDOM.integers(5, size=(120, 3))
TABLE = pd.DataFrame(CODES, columns=["a", "b", "c"]).assign(c=np.array(list("vwxyz"))[CODES[:, 2]])
Y = CODES.sum(axis=1) + RANDOM.normal(size=120)


def predictions(X, groups=None, **parameters):
    return forest_for("squared_error", **parameters).fit(X, Y, groups=groups).predict(X)


@pytest.mark.parametrize("orient", ["list", "records"])
def test_dicts_of_columns_and_lists_of_dicts_are_frames(orient):
    np.testing.assert_array_equal(predictions(TABLE.to_dict(orient)), predictions(TABLE))


@pytest.mark.parametrize("blank", ["a", "c"])
def test_a_column_may_have_a_blank_name(blank):
    table = TABLE.rename(columns={blank: ""})
    forest = forest_for("squared_error").fit(table, Y)
    np.testing.assert_array_equal(forest.predict(table), predictions(TABLE))
    assert forest.predict(table.iloc[0].to_dict()) == predictions(TABLE)[0]


@pytest.mark.parametrize("kind", [scipy.sparse.csr_array, scipy.sparse.dok_array])
def test_a_sparse_matrix_may_hold_categories(kind):
    found, expected = (predictions(X, categorical_features=[0]) for X in (kind(CODES), CODES))
    np.testing.assert_array_equal(found, expected)


def test_groups_may_be_times_in_seconds():
    days = CODES[:, 0]
    np.testing.assert_array_equal(
        predictions(TABLE, days.astype("M8[s]")), predictions(TABLE, days)
    )


def test_constraints_find_columns_whose_names_are_numbers():
    found = predictions(pd.DataFrame(CODES), monotonic_cst={1: -1})
    np.testing.assert_array_equal(found, predictions(CODES, monotonic_cst=[0, -1, 0]))


@pytest.mark.parametrize(
    ("criterion", "parameters", "arguments", "message"),
    [
        ("squared_error", {}, {"y": "price"}, r"table\['price'\]"),
        ("squared_error", {}, {"y": Y, "groups": "a"}, r"table\['a'\]"),
        ("squared_error", {}, {"y": TABLE["c"]}, "use a classifier"),
        ("squared_error", {}, {"y": pd.to_timedelta(pd.Series(Y).mask(Y > 9))}, "missing dates"),
        ("squared_error", {"min_samples_leaf": 1.0}, {"y": Y}, "pass 1"),
        ("squared_error", {"categorical_features": [0, 0, 1]}, {"y": Y}, "True and False"),
        ("gini", {"class_weight": {0: -1, 1: 1}}, {"y": CODES[:, 0] % 2}, "class_weight"),
        ("gini", {}, {"y": TABLE[["a", "c"]]}, "mixes types"),
    ],
)
def test_a_slip_is_refused_by_name(criterion, parameters, arguments, message):
    with pytest.raises(gw.InputError, match=message):
        forest_for(criterion, **parameters).fit(TABLE, **arguments)


@pytest.mark.parametrize("class_weight", ["balanced", "balanced_subsample"])
def test_classes_of_hundreds_of_targets_can_be_balanced(class_weight):
    labels = np.tile(np.arange(120)[:, None] % 2, 200)
    forest = forest_for("gini", class_weight=class_weight).fit(labels[:, :1], labels)
    np.testing.assert_array_equal(forest.predict(labels[:, :1]), labels)


def test_counts_that_are_zero_wherever_there_is_weight_predict_zero():
    tree = gw.DecisionTreeRegressor(criterion="poisson").fit([[0], [1]], [0, 3], [1, 0])
    assert (tree.predict([[1]])[0], tree.tree_.impurity[0]) == (0, 0)
