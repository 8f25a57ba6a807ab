"""Ranking a table once, then growing trees on it on every core."""

import threading
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from glasswood.forest.bags import Bags
from glasswood.forest.categories import Plan
from glasswood.forest.ranking import rank_table
from glasswood.forest.threads import in_order
from glasswood.kernels.batch import Batch, grow_trees
from glasswood.kernels.criteria import Criterion, Entropy, Gini, SquaredError
from glasswood.kernels.levels import Levels, make_placing, place_levels
from glasswood.kernels.nodes import Trees, empty_trees
from glasswood.kernels.ranks import RankTable
from glasswood.kernels.workspace import Rules, Workspace, make_workspace

CriterionName: TypeAlias = Literal["squared_error", "gini", "entropy"]
Grown: TypeAlias = tuple[Trees, NDArray[np.int64]]  # trees end to end, and their sizes

DRAWS_PER_BATCH = 10_000


def count_classes(targets: NDArray[Any], criterion: CriterionName) -> int:
    return 0 if criterion == "squared_error" else int(targets.max()) + 1


class Ranked(NamedTuple):
    """Some rows, as the kernels take them."""

    table: RankTable
    criterion: Criterion
    levels: Levels | None


class Grower:
    """What the trees of one fit share."""

    def __init__(
        self,
        features: NDArray[Any],
        targets: NDArray[Any],
        criterion: CriterionName,
        rules: Rules,
        bags: Bags,
        n_trees: int,
        n_threads: int,
        plan: Plan | None = None,
    ) -> None:
        self.features, self.rules, self.bags = features, rules, bags
        self.n_trees, self.n_threads = n_trees, n_threads
        self.n_classes = count_classes(targets, criterion)
        # With two classes, Gini is twice the squared error of "is it the second", at half the cost.
        self.criterion: Criterion = (
            SquaredError(np.asarray(targets, np.float64))
            if criterion == "squared_error" or (criterion == "gini" and self.n_classes == 2)
            else (Gini if criterion == "gini" else Entropy)(targets.astype(np.uint32))
        )
        self.n_outputs = 1 if isinstance(self.criterion, SquaredError) else self.n_classes
        self.n_ordered = len(plan.orders.features) if plan else 0
        self.plan = plan if self.n_ordered else None
        self.places = np.empty((n_trees, plan.orders.first_slots[-1] if plan else 0), np.uint8)
        self.largest_bag = min(bags.n_draws, bags.pool_size)
        self.stop = np.zeros(1, np.uint8)
        self._per_thread = threading.local()
        # Sparse bags are ranked one by one instead, so that the table's size costs nothing.
        pool = slice(None) if bags.pool is None else bags.pool
        self._shared = None if bags.are_sparse else self._rank(pool, n_threads)

    def grow_all(self) -> tuple[Trees, NDArray[np.int64]]:
        """The trees end to end, and their roots."""
        try:
            grown = in_order(self._grow, self._batches(), self.n_threads)
            trees, roots = concatenate(grown, self.n_trees)
        finally:
            self.stop[0] = True
        if self.n_classes > self.n_outputs:
            trees = trees._replace(values=np.hstack([1 - trees.values, trees.values]))
        return trees, roots

    def _batches(self) -> list[range]:
        size = min(DRAWS_PER_BATCH // self.bags.n_draws, self.n_trees // (2 * self.n_threads))
        size = max(1, size) if self._shared and not self.plan else 1
        numbers = range(self.n_trees)
        return [numbers[first : first + size] for first in numbers[::size]]

    def _grow(self, numbers: range) -> Grown:
        ranked, batch = self._draw(numbers)
        work = self._workspace()
        if self.plan and ranked.levels:
            placing = make_placing(self.places.shape[1])
            directions = self.plan.directions(int(batch.seeds[0]))
            place_levels(ranked.table, ranked.levels, directions, batch, work, placing)
            self.places[numbers.start] = placing.places
        most_nodes = 2 * (self.largest_bag // self.rules.min_leaf) + 1
        trees = empty_trees(len(numbers) * most_nodes, self.n_outputs)
        sizes = np.empty(len(numbers), np.int64)
        grow_trees(ranked.table, ranked.criterion, self.rules, batch, work, trees, sizes)
        return trees, sizes

    def _draw(self, numbers: range) -> tuple[Ranked, Batch]:
        batch = self.bags.draw(numbers)
        if self._shared:
            return self._own_copy(self._shared) if self.plan else self._shared, batch
        drawn, positions = np.unique(batch.draws, return_inverse=True)
        return self._rank(self.bags.table_rows(drawn), n_threads=1), batch._replace(
            draws=positions.astype(np.uint32).reshape(batch.draws.shape),
            weights=batch.weights[drawn] if len(batch.weights) else batch.weights,
        )

    def _rank(self, rows: NDArray[np.integer] | slice, n_threads: int) -> Ranked:
        targets: NDArray[Any] = self.criterion.targets[rows].copy()  # one array type, one compile
        return Ranked(
            rank_table(self.features[rows], n_threads, self.n_ordered),
            self.criterion._replace(targets=targets),
            self.plan.levels_of(rows) if self.plan else None,
        )

    def _own_copy(self, shared: Ranked) -> Ranked:
        """A table that this thread's trees can write their places into."""
        if not hasattr(self._per_thread, "table"):
            self._per_thread.table = shared.table._replace(words=shared.table.words.copy())
        return shared._replace(table=self._per_thread.table)

    def _workspace(self) -> Workspace:
        if not hasattr(self._per_thread, "workspace"):
            n_rows = self.bags.pool_size if self._shared else self.largest_bag
            n_features = self.features.shape[1] + self.n_ordered
            self._per_thread.workspace = make_workspace(
                n_rows, self.largest_bag, n_features, self.n_outputs, self.stop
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
