"""Shapley values for any model, against brute force and known answers."""

from itertools import permutations
from types import SimpleNamespace

import numpy as np
import pytest

from glasswood.models import coalitions
from glasswood.models.probes import Probe


def shapley(predict, rows, owners, background):
    return Probe(SimpleNamespace(predict=predict)).shapley(rows, np.array(owners), background)


def tangled(x):
    """Two outputs, with four features acting together. The last feature does nothing."""
    return np.stack([x[:, :4].prod(axis=1) + x[:, 4], np.maximum(x[:, 0], x[:, 2] * x[:, 4])], 1)


def by_every_order(predict, row, owners, background):
    orders = list(permutations(range(max(owners) + 1)))
    found = np.zeros((len(orders[0]), predict(background).shape[1]))
    for order in orders:
        mixed = background.copy()
        for player in order:
            before, own = predict(mixed).mean(axis=0), np.equal(owners, player)
            mixed[:, own] = row[own]
            found[player] += predict(mixed).mean(axis=0) - before
    return found / len(orders)


def draw(n_rows, n_background, n_features):
    random = np.random.default_rng(0)
    return random.normal(1, 1, (n_rows, n_features)), random.random((n_background, n_features))


@pytest.mark.parametrize("owners", [[0, 1, 2, 3, 4, 5], [1, 0, 2, 1, 2, 3], [0] * 6])
def test_few_columns_get_the_values_of_brute_force(owners):
    rows, background = draw(2, 7, 6)
    baseline, values = shapley(tangled, rows, owners, background)
    np.testing.assert_allclose(baseline, tangled(background).mean(axis=0))
    for row, found in zip(rows, values, strict=True):
        expected = by_every_order(tangled, row, owners, background)
        np.testing.assert_allclose(found, expected, atol=1e-12)


@pytest.mark.parametrize("n_background", [1, 30, 130])
def test_many_columns_are_estimated_closely_and_add_up(n_background):
    rows, background = draw(3, n_background, 20)
    baseline, values = shapley(tangled, rows, range(20), background)
    exact = shapley(tangled, rows[:, :5], range(5), background[:, :5]).values
    assert 1e-9 < np.abs(values[:, :5] - exact).max() < 0.1 * np.abs(exact).max()
    assert not values[:, 5:].any()
    np.testing.assert_allclose(baseline + values.sum(axis=1), tangled(rows), atol=1e-12)


@pytest.mark.parametrize("n_features", [4, 70])
def test_a_linear_model_with_one_product_has_its_known_answer(n_features):
    rows, background = draw(3, 20, n_features)
    slopes = np.arange(n_features)

    def predict(x):
        return (x @ slopes + x[:, 0] * x[:, 1])[:, None]

    expected = slopes * (rows - background.mean(axis=0))
    for one, other in (0, 1), (1, 0):
        steps = rows[:, one, None] - background[:, one]
        expected[:, one] += (steps * (rows[:, other, None] + background[:, other]) / 2).mean(axis=1)
    values = shapley(predict, rows, range(n_features), background).values
    np.testing.assert_allclose(values[:, :, 0], expected, atol=1e-9)


@pytest.mark.parametrize("n_features", [6, 20])
def test_a_row_depends_on_neither_its_company_nor_the_size_of_the_calls(n_features, monkeypatch):
    rows, background = draw(9, 10, n_features)
    together, sizes = shapley(tangled, rows, range(n_features), background).values, []

    def watched(x):
        sizes.append(x.size)
        return tangled(x)

    monkeypatch.setattr(coalitions, "CELLS_PER_CALL", 1_000)
    alone = shapley(watched, rows[7:8], range(n_features), background).values
    np.testing.assert_allclose(alone[0], together[7], atol=1e-14)
    assert max(sizes) <= 1_000
