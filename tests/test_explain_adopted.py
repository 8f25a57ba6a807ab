"""Explanations of models that were fitted elsewhere."""

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from tables import make_problem, sales
from test_coalitions import by_every_order

import glasswood as gw
from glasswood.analysis.explaining import asked, explain

TABLE = sales(300).to_pandas()
X, Y = TABLE.drop(columns="price"), TABLE["price"]


def pipeline(last, y):
    levels = OneHotEncoder(handle_unknown="ignore"), ["region", "colour"]
    return make_pipeline(make_column_transformer(levels, ("passthrough", ["size"])), last).fit(X, y)


@pytest.mark.parametrize("has_training", [False, True])
def test_a_linear_pipeline_has_its_known_answer(has_training):
    model, train = pipeline(LinearRegression(), Y), (X[:80], Y[:80]) if has_training else None
    study = gw.Study.from_model(model, X[200:], Y[200:], train=train)
    found, usual = study.explain(X[:30]), X[:80] if has_training else X[200:]
    expected = model[-1].coef_[-1] * (X["size"][:30] - usual["size"].mean())
    np.testing.assert_allclose(found.values[:, 1], expected, atol=1e-9)
    np.testing.assert_allclose(found.baseline + found.values.sum(axis=1), model.predict(X[:30]))
    assert not found.values[:, 0].any()
    assert ("80 training rows" if has_training else "100 validation rows") in found.notes[0]
    assert "<svg" in found.to_html()
    row = X.iloc[0].to_dict()
    change = study.difference(row | {"size": row["size"] + 3}, row)
    assert change.values[0].tolist() == pytest.approx([0, 3 * model[-1].coef_[-1], 0, 0])
    with pytest.raises(gw.InputError, match="method='path' needs a forest"):
        study.explain(row, "path")
    with pytest.raises(gw.InputError, match=r"similar needs the model's trees"):
        study.similar(row)


def test_a_long_table_keeps_levels_that_only_the_model_tells_apart(monkeypatch):
    model = pipeline(LogisticRegression(max_iter=500), Y > 160)
    study, rows = gw.Study.from_model(model, X, Y > 160), X[:20].replace("North", "north")
    for module in asked, explain:
        monkeypatch.setattr(module, "CELLS_PER_BLOCK", 30)
    found = study.explain(rows)
    total = found.baseline + found.values.sum(axis=1)
    np.testing.assert_allclose(total, model.predict_proba(rows), atol=1e-12)


@pytest.mark.parametrize("method", ["path", "shap"])
def test_a_scikit_learn_forest_takes_the_fast_paths(method):
    features, y = make_problem("gini", 200, 4, gaps=0.1)
    model = RandomForestClassifier(5, random_state=0).fit(features[:150], y[:150])
    found = gw.Study.from_model(model, features[150:], y[150:]).explain(features[:9], method)
    assert "trees" in found.notes[0]
    total = found.baseline + found.values.sum(axis=1)
    np.testing.assert_allclose(total, model.predict_proba(features[:9]), atol=1e-12)


def test_trees_that_split_on_sets_of_levels_get_the_values_of_brute_force():
    random = np.random.default_rng(0)
    features = random.integers(6, size=(200, 3)).astype(float)
    y = features[:, 0] % 2 * features[:, 1] + features[:, 2]
    model = HistGradientBoostingRegressor(max_iter=3, categorical_features=[0]).fit(features, y)
    found = gw.Study.from_model(model, features[:40], y[:40]).explain(features[50:51], "shap")

    def predict(rows):
        return model.predict(rows)[:, None]

    expected = by_every_order(predict, features[50], [0, 1, 2], features[:40])
    np.testing.assert_allclose(found.values[0], expected[:, 0], atol=1e-12)


def test_similar_rows_agree_with_scikit_learns_own_leaves():
    features, y = make_problem("squared_error", 200, 4)
    model, train = RandomForestRegressor(7, random_state=0), (features[:150], y[:150])
    model.fit(*train)
    found = gw.Study.from_model(model, features[150:], y[150:], train=train).similar(features[-1:])
    counts = (model.apply(features[:150]) == model.apply(features[-1:])).sum(axis=1)
    expected = [it for it in np.argsort(-counts, kind="stable")[:5] if counts[it]]
    assert found.table["training_row"].to_list() == expected
    with pytest.raises(gw.InputError, match=r"similar needs .* train="):
        gw.Study.from_model(model, features[150:], y[150:]).similar(features[-1:])
