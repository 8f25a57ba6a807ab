"""Fitting a Forest: rank the table once, then grow the trees on every core."""

import threading
from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from glasswood.forest.bags import Bags
from glasswood.forest.model import Forest
from glasswood.forest.ranking import rank_table
from glasswood.forest.threads import in_order
from glasswood.kernels.criteria import Criterion, Entropy, Gini, SquaredError
from glasswood.kernels.grow import grow_tree
from glasswood.kernels.nodes import Trees, empty_trees
from glasswood.kernels.ranks import RankTable
from glasswood.kernels.workspace import Rules, Workspace, make_workspace

CriterionName: TypeAlias = Literal["squared_error", "gini", "entropy"]


def fit_forest(
    features: NDArray[Any],
    targets: NDArray[Any],
    criterion: CriterionName,
    rules: Rules,
    bags: Bags,
    n_trees: int,
    n_threads: int,
) -> Forest:
    """Targets are finite numbers for squared error, and otherwise classes numbered from 0."""
    n_classes = 0 if criterion == "squared_error" else int(targets.max()) + 1
    # With two classes, Gini is twice the squared error of "is it the second", at half the cost.
    as_numbers = criterion == "squared_error" or (criterion == "gini" and n_classes == 2)
    grower = Grower(
        features,
        SquaredError(np.asarray(targets, np.float64))
        if as_numbers
        else (Gini if criterion == "gini" else Entropy)(targets.astype(np.uint32)),
        1 if as_numbers else n_classes,
        rules,
        bags,
        n_threads,
    )
    try:
        trees, roots = concatenate(in_order(grower.grow, range(n_trees), n_threads), n_trees)
    finally:
        grower.stop[0] = True
    if n_classes and as_numbers:
        trees = trees._replace(values=np.hstack([1 - trees.values, trees.values]))
    return Forest(trees, roots, features.shape[1])


class Grower:
    """What the trees of one fit share."""

    def __init__(
        self,
        features: NDArray[Any],
        criterion: Criterion,
        n_outputs: int,
        rules: Rules,
        bags: Bags,
        n_threads: int,
    ) -> None:
        self.features, self.criterion, self.n_outputs = features, criterion, n_outputs
        self.rules, self.bags = rules, bags
        self.largest_bag = min(bags.n_draws, bags.pool_size)
        self.stop = np.zeros(1, np.uint8)
        self._per_thread = threading.local()
        # Sparse bags are ranked one by one instead, so that the table's size costs nothing.
        pool = slice(None) if bags.pool is None else bags.pool
        self._shared = None if bags.are_sparse else self._rank(pool, n_threads)

    def grow(self, number: int) -> Trees:
        bag = self.bags.draw(number)
        if self._shared:
            table, criterion = self._shared
        else:
            drawn, draws = np.unique(bag.draws, return_inverse=True)
            table, criterion = self._rank(self.bags.table_rows(drawn), n_threads=1)
            weights = bag.weights[drawn] if len(bag.weights) else bag.weights
            bag = bag._replace(draws=draws.astype(np.uint32), weights=weights)
        tree = empty_trees(2 * (self.largest_bag // self.rules.min_leaf) + 1, self.n_outputs)
        n_nodes = grow_tree(table, criterion, self.rules, bag, self._workspace(), tree)
        return Trees._make(array[:n_nodes] for array in tree)

    def _rank(
        self, rows: NDArray[np.integer] | slice, n_threads: int
    ) -> tuple[RankTable, Criterion]:
        targets: NDArray[Any] = self.criterion.targets[rows].copy()  # one array type, one compile
        return rank_table(self.features[rows], n_threads), self.criterion._replace(targets=targets)

    def _workspace(self) -> Workspace:
        if not hasattr(self._per_thread, "workspace"):
            n_rows = self.bags.pool_size if self._shared else self.largest_bag
            self._per_thread.workspace = make_workspace(
                n_rows, self.largest_bag, self.features.shape[1], self.n_outputs, self.stop
            )
        workspace: Workspace = self._per_thread.workspace
        return workspace


def concatenate(grown: Iterable[Trees], n_trees: int) -> tuple[Trees, NDArray[np.int64]]:
    """Append trees as they arrive, so that the forest is never in memory twice."""
    forest: Trees | None = None
    roots, end = np.empty(n_trees, np.int64), 0
    for number, tree in enumerate(grown):
        roots[number], end = end, end + len(tree.nodes)
        likely_size = int(1.25 * end * n_trees / (number + 1))
        if forest is None:
            forest = empty_trees(likely_size, tree.values.shape[1])
        elif end > len(forest.nodes):
            resize(forest, likely_size)
        for whole, part in zip(forest, tree, strict=True):
            whole[roots[number] : end] = part
    assert forest is not None
    resize(forest, end)
    return forest, roots


def resize(trees: Trees, n_nodes: int) -> None:
    for array in trees:
        array.resize((n_nodes, *array.shape[1:]), refcheck=False)
