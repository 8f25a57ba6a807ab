"""Ranking a table once, then growing trees on it on every core."""

import threading
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from glasswood.forest.bags import Bags
from glasswood.forest.categories import Plan
from glasswood.forest.impurity import CriterionName, gains_of, prune
from glasswood.forest.ranking import rank_table
from glasswood.forest.targets import (
    as_criterion,
    count_classes,
    count_targets,
    for_each_target,
    grows_as_number,
)
from glasswood.kernels.batch import Batch, grow_trees
from glasswood.kernels.criteria import Criterion
from glasswood.kernels.levels import Levels, make_placing, place_levels
from glasswood.kernels.nodes import Trees, empty_trees
from glasswood.kernels.pruning import Pruning
from glasswood.kernels.ranks import RankTable
from glasswood.kernels.workspace import Rules, Workspace, make_workspace
from glasswood.progress import tracked
from glasswood.threads import in_order

Grown: TypeAlias = tuple[Trees, NDArray[np.int64]]  # trees end to end, and their sizes

DRAWS_PER_BATCH = 10_000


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
        n_threads: int,
        plan: Plan | None,
        pruning: Pruning | None,
    ) -> None:
        self.features, self.targets, self.criterion = features, targets, criterion
        self.rules, self.bags, self.pruning, self.n_threads = rules, bags, pruning, n_threads
        self.n_targets, self.n_classes = count_targets(targets), count_classes(targets, criterion)
        self.is_binary = grows_as_number(criterion, self.n_targets, self.n_classes)
        self.n_outputs = 1 if self.is_binary else self.n_classes or self.n_targets
        self.n_ordered = len(plan.orders.features) if plan else 0
        self.plan = plan if self.n_ordered else None
        self.places: dict[int, NDArray[np.uint8]] = {}  # by the tree's number
        self.stop = np.zeros(1, np.uint8)
        self._per_thread = threading.local()
        # Sparse bags are ranked one by one instead, so that the table's size costs nothing.
        pool = slice(None) if bags.pool is None else bags.pool
        self._shared = None if bags.are_sparse else self._rank(pool, n_threads)

    def grow_all(self, numbers: Sequence[int]) -> tuple[Trees, NDArray[np.int64]]:
        """The trees end to end, and their roots."""
        try:
            batches = self._batches(numbers)
            grown = in_order(self._grow, batches, self.n_threads)
            return concatenate(tracked(grown, len(batches), "Growing trees"), len(numbers))
        finally:
            self.stop[0] = True

    def _batches(self, numbers: Sequence[int]) -> list[Sequence[int]]:
        size = 1
        if self._shared and self.bags.are_alike and not (self.plan or self.pruning):
            size = min(DRAWS_PER_BATCH // self.bags.n_draws, len(numbers) // (2 * self.n_threads))
            size = max(1, size)
        return [numbers[first : first + size] for first in range(0, len(numbers), size)]

    def _grow(self, numbers: Sequence[int]) -> Grown:
        (table, criterion, levels), batch = self._draw(numbers)
        work = self._workspace()
        if self.plan and levels:
            placing = make_placing(int(levels.first_slots[-1]))
            directions = self.plan.directions(int(batch.seeds[0]))
            place_levels(table, levels, directions, batch, work, placing)
            self.places[numbers[0]] = placing.places
        if self.n_targets > 1:
            table, batch = for_each_target(table, batch, self.n_targets)
        most_nodes = 2 * (self.bags.largest * self.n_targets // self.rules.min_leaf) + 1
        trees = empty_trees(len(numbers) * min(most_nodes, 2 * self.bags.largest), self.n_outputs)
        sizes = np.empty(len(numbers), np.int64)
        grow_trees(table, criterion, self.rules, batch, work, trees, sizes)
        return self._finished(trees.part(slice(sizes.sum())), sizes)

    def _finished(self, trees: Trees, sizes: NDArray[np.int64]) -> Grown:
        if self.is_binary:
            trees = trees._replace(values=np.hstack([1 - trees.values, trees.values]))
        if self.pruning and sizes.all():
            trees = prune(trees, gains_of(trees, self.criterion, self.n_targets), self.pruning)
            sizes[0] = len(trees.nodes)
        return trees, sizes

    def _draw(self, numbers: Sequence[int]) -> tuple[Ranked, Batch]:
        batch = self.bags.draw(numbers)
        if self._shared:
            return self._own_copy(self._shared) if self.plan else self._shared, batch
        drawn, positions = np.unique(batch.draws, return_inverse=True)
        return self._rank(self.bags.table_rows(drawn), n_threads=1), batch._replace(
            draws=positions.astype(np.uint32).reshape(batch.draws.shape),
            weights=batch.weights[drawn] if len(batch.weights) else batch.weights,
        )

    def _rank(self, rows: NDArray[np.integer] | slice, n_threads: int) -> Ranked:
        return Ranked(
            rank_table(self.features[rows], n_threads, self.n_ordered),
            as_criterion(self.targets[rows], self.criterion, self.n_classes),
            self.plan.levels_of(rows) if self.plan else None,
        )

    def _own_copy(self, shared: Ranked) -> Ranked:
        """A table that this thread's trees can write their places into."""
        if not hasattr(self._per_thread, "table"):
            self._per_thread.table = shared.table._replace(words=shared.table.words.copy())
        return shared._replace(table=self._per_thread.table)

    def _workspace(self) -> Workspace:
        if not hasattr(self._per_thread, "workspace"):
            n_rows = self.bags.pool_size if self._shared else self.bags.largest
            n_features = self.features.shape[1] + self.n_ordered
            self._per_thread.workspace = make_workspace(
                n_rows * self.n_targets,
                self.bags.largest * self.n_targets,
                n_features,
                self.n_outputs,
                self.stop,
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
            whole[start : roots[-1]] = part
    assert forest is not None
    resize(forest, roots.pop())
    return forest, np.array(roots, np.int64)


def resize(trees: Trees, n_nodes: int) -> None:
    for array in trees:
        array.resize((n_nodes, *array.shape[1:]), refcheck=False)
