import pickle
from concurrent.futures import ThreadPoolExecutor

import naive
import numpy as np
import pytest
from tables import CRITERIA, forest_for, make_problem


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("gaps", [0, 0.2])
def test_predictions_equal_a_naive_walk(criterion, gaps):
    model = forest_for(criterion, 12).fit(*make_problem(criterion, 500, 6, gaps=0.1))
    new = make_problem(criterion, 1111, 6, seed=1, gaps=gaps)[0]
    expected = naive.predict_each_tree(model.forest_, new)
    predict = model.predict if criterion == "squared_error" else model.predict_proba
    np.testing.assert_array_equal(model.predict_trees(new), expected.squeeze())
    np.testing.assert_allclose(predict(new), expected.mean(axis=1).squeeze())


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("splitter", ["best", "random"])
def test_the_thread_count_changes_no_bit(criterion, splitter):
    features, targets = make_problem(criterion, 4000, 20, gaps=0.05)
    outcomes = set()
    for n_jobs in 1, 2, 7:
        model = forest_for(criterion, 9, splitter=splitter, n_jobs=n_jobs).fit(features, targets)
        arrays = *model.forest_.trees, model.forest_.predict(features, n_jobs)
        outcomes.add(b"".join(array.tobytes() for array in arrays))
    assert len(outcomes) == 1


def test_a_tree_depends_only_on_the_seed_and_its_number():
    features, targets = make_problem("squared_error", 300, 5)
    few, many, other = (
        forest_for("squared_error", n_trees, random_state=seed)
        .fit(features, targets)
        .predict_trees(features)
        for n_trees, seed in [(3, 0), (8, 0), (3, 1)]
    )
    np.testing.assert_array_equal(few, many[:, :3])
    assert not np.isclose(few, other).all(axis=0).any()


def test_a_row_alone_equals_the_row_in_a_batch_from_any_thread():
    features, targets = make_problem("squared_error", 2000, 5, gaps=0.05)
    model = forest_for("squared_error", 20).fit(features, targets)
    with ThreadPoolExecutor(4) as pool:
        alone = np.concatenate(list(pool.map(model.predict, features[::20, None])))
    np.testing.assert_array_equal(alone, model.predict(features)[::20])


def test_a_pickled_model_predicts_the_same():
    features, targets = make_problem("gini", 300, 5)
    model = forest_for("gini").fit(features, targets)
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(copy.predict_proba(features), model.predict_proba(features))
