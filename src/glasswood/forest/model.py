"""A fitted forest, as plain arrays."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glasswood.errors import InputError
from glasswood.forest.bags import Bags
from glasswood.forest.line import Line
from glasswood.forest.orders import Orders, renumber
from glasswood.kernels.nodes import Trees
from glasswood.kernels.shapley import measure_depths
from glasswood.kernels.walk import (
    CROWD,
    GROVE,
    Chunk,
    find_leaves,
    make_chunk,
    sum_for_one_row,
    sum_trees,
    with_room,
)
from glasswood.threads import each, pieces

CHUNK_BYTES = 2**19
WALKS_WORTH_A_THREAD = 10_000
MAX_WALKS_PER_CHUNK = 4_000_000
"""A fraction of a second's work, so that Ctrl-C need not wait."""

TREES_PER_BALLOT = 32
"""Out-of-bag rows are marked for this many trees at a time, to bound the memory."""


def is_split(nodes: NDArray[np.void]) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = (nodes["threshold"] < np.inf) | (nodes["question"] % 2 == 1)
    return found


@dataclass(frozen=True, eq=False)
class Forest:
    """Trees end to end, as `kernels.nodes` describes them. A single tree is a forest of one."""

    trees: Trees
    roots: NDArray[np.int64]  # (trees,): where each tree starts
    n_features: int
    orders: Orders = field(default_factory=lambda: Orders.of({}))
    idle: tuple[int, ...] = ()  # features that the trees were not offered
    trend: tuple[Line, ...] = ()  # added to each tree's one output
    strengths: tuple[float, ...] | None = None  # that `shrinkage` gave the splits

    @property
    def n_trees(self) -> int:
        return len(self.roots)

    @property
    def n_outputs(self) -> int:
        return int(self.trees.values.shape[1])

    @property
    def sources(self) -> NDArray[np.int64]:
        """For each number that a node can ask about, the feature that it reads."""
        return np.concatenate([np.arange(self.n_features), self.orders.features])

    @cached_property
    def depth(self) -> int:
        """The most splits on any path."""
        deepest = 0
        for nodes, _, _ in map(self.tree, range(self.n_trees)):
            depths = np.zeros(len(nodes), np.uint32)
            measure_depths(nodes, depths)
            deepest = max(deepest, int(depths.max()))
        return deepest

    def tree(self, number: int) -> Trees:
        end = self.roots[number + 1] if number + 1 < self.n_trees else None
        return self.trees.part(slice(self.roots[number], end))

    def alone(self, number: int) -> "Forest":
        """One tree, with no other tree's nodes."""
        one = self.part(slice(number, number + 1))
        return replace(one, trees=self.tree(number), roots=np.zeros(1, np.int64))

    @staticmethod
    def joined(forests: Sequence["Forest"]) -> "Forest":
        """One after another. They share their features, outputs and trend."""
        categories = sorted({pair for it in forests for pair in it.orders.categories.items()})
        orders, first = Orders.of(dict(categories)), forests[0]
        forests = [forest._with_orders(orders) for forest in forests]
        arrays: list[Any] = list(zip(*(forest.trees for forest in forests), strict=True))
        starts = np.cumsum([0, *(len(forest.trees.nodes) for forest in forests[:-1])])
        return replace(
            first,
            trees=Trees(*map(np.concatenate, arrays)),
            roots=np.concatenate([it.roots + at for it, at in zip(forests, starts, strict=True)]),
            orders=orders._replace(places=np.vstack([it.orders.places for it in forests])),
            idle=tuple(it for it in first.idle if all(it in other.idle for other in forests)),
        )

    def _with_orders(self, orders: Orders) -> "Forest":
        """The same trees, with room for the places of further categories."""
        is_own = np.isin(orders.features, self.orders.features)
        if is_own.all():
            return self
        places = np.zeros((self.n_trees, orders.first_slots[-1]), np.uint8)
        if is_own.any():
            places[:, is_own.repeat(np.diff(orders.first_slots))] = self.orders.places
        trees = self.trees._replace(nodes=self.trees.nodes.copy())
        renumber(trees.nodes, np.flatnonzero(np.append(np.ones(self.n_features), is_own)))
        return replace(self, trees=trees, orders=orders._replace(places=places))

    def parents(self) -> NDArray[np.int64]:
        """Each node's, as an index into `trees`; -1 for a root."""
        n_nodes = len(self.trees.nodes)
        lefts = self.trees.nodes["left"] + self.roots.repeat(np.diff(self.roots, append=n_nodes))
        (splits,) = np.nonzero(lefts != np.arange(n_nodes))
        parents = np.full(n_nodes, -1)
        parents[lefts[splits]] = parents[lefts[splits] + 1] = splits
        return parents

    def used_features(self) -> NDArray[np.bool_]:
        """Whether some split, or the trend, reads each feature."""
        nodes = self.trees.nodes
        tested = self.sources[nodes["question"][is_split(nodes)] // 2]
        is_used = np.bincount(tested, minlength=self.n_features) > 0
        is_used[[line.feature for line in self.trend]] = True
        return is_used

    def part(self, trees: slice) -> "Forest":
        orders = self.orders._replace(places=self.orders.places[trees])
        return replace(self, roots=self.roots[trees], orders=orders)

    def widened(self, outputs: NDArray[np.int64], n_outputs: int) -> "Forest":
        """The same forest with its outputs at these places among `n_outputs`, and zeros between."""
        if n_outputs == self.n_outputs:
            return self
        values = np.zeros((len(self.trees.values), n_outputs))
        values[:, outputs] = self.trees.values
        return replace(self, trees=self.trees._replace(values=values))

    def predict(self, features: NDArray[Any], n_threads: int) -> NDArray[np.float64]:
        """The trees' mean, as (rows, outputs)."""
        totals = np.zeros((len(features), self.n_outputs))
        if features.shape == (1, self.n_features):
            self._add_one_rows_votes(totals[0], features)
        else:
            self._add_votes(totals, features, None, n_threads)
        totals /= self.n_trees
        return self.floored(self._with_trend(totals, features))

    def predict_out_of_bag(
        self, features: NDArray[Any], rows: NDArray[np.int64], bags: Bags, n_threads: int
    ) -> NDArray[np.float64]:
        """The mean of the trees that did not see each row, or NaN where all did.

        `rows` are the numbers of these rows in the training table.
        """
        totals, n_votes = np.zeros((len(rows), self.n_outputs)), np.zeros((len(rows), 1))
        for first in range(0, self.n_trees, TREES_PER_BALLOT):
            some = self.part(slice(first, first + TREES_PER_BALLOT))
            numbers = range(first, first + some.n_trees)
            voters = np.stack(each(lambda tree: bags.out_of_bag(tree, rows), numbers, n_threads))
            some._add_votes(totals, features, voters, n_threads)
            n_votes[:, 0] += voters.sum(axis=0)
        means = np.divide(totals, n_votes, out=np.full_like(totals, np.nan), where=n_votes > 0)
        return self.floored(self._with_trend(means, features))

    def leaves(self, features: NDArray[Any], n_threads: int) -> NDArray[np.int64]:
        """The leaf that each row reaches in each tree, as (rows, trees) indices into `trees`."""
        leaves = np.empty((len(features), self.n_trees), np.int64)

        def find(rows: slice) -> None:
            find_leaves(self.trees, self.roots, self.chunk(features[rows]), leaves[rows])

        self._each_chunk(find, features, n_threads)
        return leaves

    def predict_each_tree(self, features: NDArray[Any], n_threads: int) -> NDArray[np.float64]:
        """Each tree's own prediction, as (rows, trees, outputs)."""
        return self._with_trend(self.trees.values[self.leaves(features, n_threads)], features)

    @property
    def stops_at_zero(self) -> bool:
        return any(line.stops_at_zero for line in self.trend)

    def floored(self, means: NDArray[np.float64]) -> NDArray[np.float64]:
        return means.clip(min=0) if self.stops_at_zero else means

    def trend_credits(
        self, features: NDArray[Any], by_trees: NDArray[np.float64]
    ) -> Iterator[tuple[int, NDArray[np.float64]]]:
        """What each line's feature adds to the trees' mean. The last one's includes the floor."""
        total = by_trees + sum(line.of(features) for line in self.trend)
        for line in self.trend:
            lift = self.floored(total) - total if line is self.trend[-1] else 0
            yield line.feature, line.of(features) + lift

    def _with_trend(self, votes: NDArray[np.float64], rows: NDArray[Any]) -> NDArray[np.float64]:
        for line in self.trend:
            votes.T[...] += line.of(rows)
        return votes

    def _add_votes(
        self,
        totals: NDArray[np.float64],
        features: NDArray[Any],
        voters: NDArray[np.bool_] | None,
        n_threads: int,
    ) -> None:
        def add(rows: slice) -> None:
            chunk = self.chunk(features[rows], None if voters is None else voters[:, rows])
            sum_trees(self.trees, self.roots, chunk, totals[rows])

        self._each_chunk(add, features, n_threads)

    def _add_one_rows_votes(self, total: NDArray[np.float64], row: NDArray[Any]) -> None:
        nodes, values, _ = self.trees
        slots, reached = self.orders.slots(row)[0], np.empty_like(self.roots)
        copies = with_room(row, GROVE if len(slots) else 1, len(slots))
        places = self.orders.places
        sum_for_one_row(nodes, values, self.roots, places, slots, copies, reached, total)

    def chunk(self, rows: NDArray[Any], voters: NDArray[np.bool_] | None = None) -> Chunk:
        return make_chunk(rows, self.orders.slots(rows), self.orders.places, voters)

    def _each_chunk(
        self, function: Callable[[slice], None], features: NDArray[Any], n_threads: int
    ) -> None:
        """Threads share out rows, not trees, so a row's sum never depends on its company."""
        if features.ndim != 2 or features.shape[1] != self.n_features:
            raise InputError(
                f"The forest takes rows of {self.n_features} features, not shape {features.shape}."
            )
        each(function, pieces(len(features), self.chunk_size(len(features), n_threads)), n_threads)

    def chunk_size(self, n_rows: int, n_threads: int) -> int:
        # A chunk visits every tree. It should stay in the cache, unless a tree is the larger load.
        tree_bytes = self.trees.nodes.nbytes // self.n_trees
        size = max(CHUNK_BYTES, 4 * tree_bytes) // (8 * self.n_features)
        size = min(max(size, CROWD), MAX_WALKS_PER_CHUNK // self.n_trees + 1)
        if n_rows * self.n_trees < WALKS_WORTH_A_THREAD:
            return size
        n_chunks = -(-n_rows // (size * n_threads)) * n_threads
        return -(-n_rows // n_chunks)
