"""Which rows each tree grows on."""

from collections.abc import Sequence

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
    """

    def __init__(
        self,
        n_rows: int,
        n_draws: int,
        *,
        replace: bool,
        seed: int,
        weights: NDArray[np.float64] | None = None,
    ) -> None:
        self.n_draws, self.replace, self.seed = n_draws, replace, seed
        self.pool = None if weights is None or weights.all() else np.flatnonzero(weights)
        self.pool_size = n_rows if self.pool is None else len(self.pool)
        self._weights = self._running_chances = np.empty(0)
        if weights is not None:
            shares = (weights[weights > 0] / weights.max()).clip(min=LIGHTEST)
            if shares.min() < 1 and replace:
                self._running_chances = np.cumsum(shares)
            elif shares.min() < 1:
                self._weights = shares

    @property
    def are_sparse(self) -> bool:
        return self.n_draws < SPARSE_BELOW * self.pool_size

    def draw(self, trees: Sequence[int]) -> Batch:
        """These trees' bags, of positions in the pool."""
        draws, seeds = (
            np.empty((len(trees), self.n_draws), np.uint32),
            np.empty(len(trees), np.uint64),
        )
        for place, tree in enumerate(trees):
            random = np.random.default_rng([self.seed, tree])
            seeds[place] = random.bit_generator.random_raw()
            draws[place] = self._draws(random)
        return Batch(draws, seeds, self._weights)

    def table_rows(self, positions: NDArray[np.integer]) -> NDArray[np.integer]:
        return positions if self.pool is None else self.pool[positions]

    def out_of_bag(self, tree: int, rows: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Whether the tree did not see each of these rows of the table."""
        return np.isin(rows, self.table_rows(self.draw([tree]).draws), invert=True)

    def _draws(self, random: np.random.Generator) -> NDArray[np.integer]:
        if len(self._running_chances):
            points = np.sort(random.random(self.n_draws)) * self._running_chances[-1]
            return np.asarray(np.searchsorted(self._running_chances[:-1], points, side="right"))
        if self.replace:
            return random.integers(self.pool_size, size=self.n_draws, dtype=np.uint32)
        if self.n_draws == self.pool_size:
            return np.arange(self.pool_size)
        return random.choice(self.pool_size, self.n_draws, replace=False, shuffle=False)
