"""Fitting a Forest."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from glasswood.forest.bags import Bags
from glasswood.forest.categories import Plan
from glasswood.forest.grower import CriterionName, Grower
from glasswood.forest.model import Forest
from glasswood.kernels.workspace import Rules


def fit_forest(
    features: NDArray[Any],
    targets: NDArray[Any],
    criterion: CriterionName,
    rules: Rules,
    bags: Bags,
    n_trees: int,
    n_threads: int,
    plan: Plan | None = None,
) -> Forest:
    """Targets are finite numbers for squared error, and otherwise classes numbered from 0."""
    if plan is None:
        grower = Grower(features, targets, criterion, rules, bags, n_trees, n_threads)
        return Forest(*grower.grow_all(), features.shape[1])

    n_features, n_kept, n_ordered = features.shape[1], len(plan.kept), len(plan.orders.features)
    # An order is one more feature to draw, and each feature keeps its chance of being drawn.
    rules = rules._replace(max_features=round(rules.max_features * (1 + n_ordered / n_kept)))
    kept = features if n_kept == n_features else features[:, plan.kept]
    grower = Grower(kept, targets, criterion, rules, bags, n_trees, n_threads, plan)
    trees, roots = grower.grow_all()
    numbers = np.concatenate([plan.kept, n_features + np.arange(n_ordered)]).astype(np.uint32)
    questions = trees.nodes["question"]
    questions[:] = 2 * numbers[questions // 2] + questions % 2
    idle = tuple(np.delete(np.arange(n_features), plan.kept).tolist())
    return Forest(trees, roots, n_features, plan.orders._replace(places=grower.places), idle)
