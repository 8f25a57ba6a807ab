"""Which rows each tree grows on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.batch import Batch

SPARSE_BELOW = 1 / 32
"""A bag under this share of the table is handled without touching the other rows."""

LIGHTEST = 1e-200
"""Smaller weights, relative to the largest, count as this, so that their products stay finite."""


class Bags:
    """A bag depends only on the seed and the tree's number, so it can be drawn again at will.

    As in scikit-learn, weights are the chances of being drawn when drawing with replacement, and
    otherwise stay with their rows. Rows of weight zero are not in the pool, as if they were absent.

    With `groups`, whole groups are drawn, `n_draws` counts them, and weights stay with their rows.
    With `balanced`, (rows, targets) of class numbers, each bag gives its classes equal weight.
    """

    def __init__(
        self,
        n_rows: int,
        n_draws: int,
        *,
        replace: bool,
        seed: int,
        weights: NDArray[np.float64] | None = None,
        groups: NDArray[np.int64] | None = None,
        balanced: NDArray[np.int64] | None = None,
    ) -> None:
        self.n_draws, self.replace, self.seed = n_draws, replace, seed
        self.first_known = 0  # trees before this one grew in an earlier fit, on other bags
        self.fingerprint = 0  # of the table, by which a later fit knows it again
        self.pool = None if weights is None or weights.all() else np.flatnonzero(weights)
        self.pool_size = n_rows if self.pool is None else len(self.pool)
        pool = slice(None) if self.pool is None else self.pool
        self.groups = None if groups is None else np.unique(groups[pool], return_inverse=True)[1]
        self._balanced = None if balanced is None else balanced[pool]
        # Of the pool's rows, with the largest as 1; or empty, for all 1.
        self.weights = self._running_chances = np.empty(0)
        if weights is not None:
            shares = (weights[pool] / weights.max()).clip(min=LIGHTEST)
            if shares.min() < 1 and replace and groups is None:
                self._running_chances = np.cumsum(shares)
            elif shares.min() < 1:
                self.weights = shares

    @property
    def largest(self) -> int:
        """The most distinct rows that a bag can hold."""
        return min(self.n_draws, self.pool_size) if self.groups is None else self.pool_size

    @property
    def are_sparse(self) -> bool:
        return self.largest < SPARSE_BELOW * self.pool_size

    @property
    def are_alike(self) -> bool:
        """Whether bags have one size and one set of weights, and so can share a batch."""
        return self.groups is None and self._balanced is None

    def follow(self, earlier: "Bags | None", n_trees: int) -> None:
        """Continue a forest of this many trees, whose bags are known only if nothing changed."""
        if earlier and earlier.fingerprint == self.fingerprint:
            are_same = np.array_equal(earlier.drawn(0), self.drawn(0))
            self.first_known = earlier.first_known if are_same else n_trees
        else:
            self.first_known = n_trees

    def draw(self, trees: Sequence[int]) -> Batch:
        """These trees' bags, of positions in the pool."""
        randoms = [np.random.default_rng([self.seed, tree]) for tree in trees]
        seeds = np.array([random.bit_generator.random_raw() for random in randoms], np.uint64)
        draws = np.array([self._rows(random) for random in randoms], np.uint32)
        weights = self.weights
        if self._balanced is not None:
            shares = balancing(self._balanced, np.bincount(draws[0], minlength=self.pool_size))
            weights = (shares * weights).clip(min=LIGHTEST) if len(weights) else shares
        return Batch(draws, seeds, weights)

    def table_rows(self, positions: NDArray[np.integer]) -> NDArray[np.integer]:
        return positions if self.pool is None else self.pool[positions]

    def drawn(self, tree: int) -> NDArray[np.integer]:
        """The tree's rows of the table, with repeats."""
        return self.table_rows(self.draw([tree]).draws[0])

    def out_of_bag(self, tree: int, rows: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Whether the tree is known not to have seen each of these rows of the table."""
        return np.isin(rows, self.drawn(tree), invert=True) & (tree >= self.first_known)

    def _rows(self, random: np.random.Generator) -> NDArray[np.integer]:
        if self.groups is None:
            return self._draws(random, self.pool_size)
        n_groups = int(self.groups.max()) + 1
        times_drawn = np.bincount(self._draws(random, n_groups), minlength=n_groups)
        return np.repeat(np.arange(self.pool_size), times_drawn[self.groups])

    def _draws(self, random: np.random.Generator, among: int) -> NDArray[np.integer]:
        if len(self._running_chances):
            points = np.sort(random.random(self.n_draws)) * self._running_chances[-1]
            return np.asarray(np.searchsorted(self._running_chances[:-1], points, side="right"))
        if self.replace:
            return random.integers(among, size=self.n_draws, dtype=np.uint32)
        if self.n_draws == among:
            return np.arange(among)
        return random.choice(among, self.n_draws, replace=False, shuffle=False)


class ListedBags(Bags):
    """Of trees that drew from a larger table. Each lists its rows among a sample of that."""

    def __init__(self, n_rows: int, lists: Sequence[NDArray[np.int64]], seed: int) -> None:
        super().__init__(n_rows, n_rows, replace=True, seed=seed)
        self._lists = [rows.astype(np.uint32) for rows in lists]

    def drawn(self, tree: int) -> NDArray[np.integer]:
        return self._lists[tree]


def balancing(labels: NDArray[np.int64], amounts: NDArray[Any]) -> NDArray[np.float64]:
    """Weights, up to 1, that even out the amounts of the classes in (rows, targets) of labels.

    The targets' factors are multiplied as logarithms, since a hundred of them would overflow.
    """
    logs = np.zeros(len(labels))
    for own in labels.T:
        totals = np.bincount(own, amounts)
        logs -= np.log(np.where(totals > 0, totals, 1))[own]
    shares: NDArray[np.float64] = np.exp((logs - logs[amounts > 0].max()).clip(max=0))
    return shares.clip(min=LIGHTEST)
