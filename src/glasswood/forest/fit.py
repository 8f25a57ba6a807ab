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
from glasswood.kernels.batch import grow_trees
from glasswood.kernels.criteria import Criterion, Entropy, Gini, SquaredError
from glasswood.kernels.nodes import Trees, empty_trees
from glasswood.kernels.ranks import RankTable
from glasswood.kernels.workspace import Rules, Workspace, make_workspace

CriterionName: TypeAlias = Literal["squared_error", "gini", "entropy"]
Grown: TypeAlias = tuple[Trees, NDArray[np.int64]]  # trees end to end, and their sizes

DRAWS_PER_BATCH = 10_000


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
        trees, roots = concatenate(
            in_order(grower.grow, batches(n_trees, bags, n_threads), n_threads), n_trees
        )
    finally:
        grower.stop[0] = True
    if n_classes and as_numbers:
        trees = trees._replace(values=np.hstack([1 - trees.values, trees.values]))
    return Forest(trees, roots, features.shape[1])


def batches(n_trees: int, bags: Bags, n_threads: int) -> list[range]:
    size = (
        1
        if bags.are_sparse
        else max(1, min(DRAWS_PER_BATCH // bags.n_draws, n_trees // (2 * n_threads)))
    )
    return [range(first, min(first + size, n_trees)) for first in range(0, n_trees, size)]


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

    def grow(self, numbers: range) -> Grown:
        batch = self.bags.draw(numbers)
        if self._shared:
            table, criterion = self._shared
        else:
            drawn, places = np.unique(batch.draws, return_inverse=True)
            table, criterion = self._rank(self.bags.table_rows(drawn), n_threads=1)
            batch = batch._replace(
                draws=places.astype(np.uint32).reshape(batch.draws.shape),
                weights=batch.weights[drawn] if len(batch.weights) else batch.weights,
            )
        most_nodes = 2 * (self.largest_bag // self.rules.min_leaf) + 1
        trees = empty_trees(len(numbers) * most_nodes, self.n_outputs)
        sizes = np.empty(len(numbers), np.int64)
        grow_trees(table, criterion, self.rules, batch, self._workspace(), trees, sizes)
        return trees, sizes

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


def concatenate(parts: Iterable[Grown], n_trees: int) -> tuple[Trees, NDArray[np.int64]]:
    """Append trees as they arrive, so that the forest is never in memory twice."""
    forest: Trees | None = None
    roots = [0]
    for trees, sizes in parts:
        start = roots[-1]
        roots += (start + np.cumsum(sizes)).tolist()
        likely_size = int(1.25 * roots[-1] * n_trees / (len(roots) - 1))
        if forest is None:
            forest = empty_trees(likely_size, trees.values.shape[1])
        elif roots[-1] > len(forest.nodes):
            resize(forest, likely_size)
        for whole, part in zip(forest, trees, strict=True):
            whole[start : roots[-1]] = part[: roots[-1] - start]
    assert forest is not None
    resize(forest, roots.pop())
    return forest, np.array(roots, np.int64)


def resize(trees: Trees, n_nodes: int) -> None:
    for array in trees:
        array.resize((n_nodes, *array.shape[1:]), refcheck=False)
