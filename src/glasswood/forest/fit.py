"""Fitting a Forest."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glasswood.forest.bags import Bags
from glasswood.forest.categories import Plan
from glasswood.forest.grower import Grower
from glasswood.forest.impurity import CriterionName
from glasswood.forest.model import Forest
from glasswood.forest.orders import renumber
from glasswood.kernels.pruning import Pruning
from glasswood.kernels.workspace import Rules


def fit_forest(
    features: NDArray[Any],
    targets: NDArray[Any],
    criterion: CriterionName,
    rules: Rules,
    bags: Bags,
    numbers: Sequence[int],
    n_threads: int,
    plan: Plan | None = None,
    pruning: Pruning | None = None,
) -> Forest:
    """Grow the trees with these numbers. `forest.targets` describes the targets."""
    if plan is None:
        grower = Grower(features, targets, criterion, rules, bags, n_threads, None, pruning)
        return Forest(*grower.grow_all(numbers), features.shape[1])

    n_features, n_kept, n_ordered = features.shape[1], len(plan.kept), len(plan.orders.features)
    # An order is one more feature to draw, and each feature keeps its chance of being drawn.
    rules = rules._replace(max_features=round(rules.max_features * (1 + n_ordered / n_kept)))
    kept = features if n_kept == n_features else features[:, plan.kept]
    if len(rules.signs):
        rules = rules._replace(signs=np.pad(rules.signs[plan.kept], (0, n_ordered)))
    grower = Grower(kept, targets, criterion, rules, bags, n_threads, plan, pruning)
    trees, roots = grower.grow_all(numbers)
    renumber(trees.nodes, np.concatenate([plan.kept, n_features + np.arange(n_ordered)]))
    idle = tuple(np.delete(np.arange(n_features), plan.kept).tolist())
    places = (
        np.array([grower.places[tree] for tree in numbers]) if n_ordered else plan.orders.places
    )
    return Forest(trees, roots, n_features, plan.orders._replace(places=places), idle)
