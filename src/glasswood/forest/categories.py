"""What the rows say about a category, and what the grower needs in order to split it by sets."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.forest.orders import Orders
from glasswood.kernels.levels import Levels

MOST_DIMENSIONS = 8
"""More classes or targets are projected at random, which keeps them apart at a bounded cost."""


class Evidence(NamedTuple):
    """Whether rows of one level resemble each other in their outcomes."""

    strength: float  # in standard errors; about 0 for noise, however many levels it has
    doubt: float  # the variance within levels, over that between them
    spread: NDArray[np.float64]  # (dimensions, dimensions): the covariance of the levels' means


@dataclass(frozen=True, eq=False)
class Plan:
    """Which features the trees may split, and which they may also split by sets of levels."""

    kept: NDArray[np.int64]
    orders: Orders  # as yet with no places
    levels: Levels
    spreads: NDArray[np.float64]  # (categories, dimensions, dimensions)

    def levels_of(self, rows: NDArray[np.integer] | slice) -> Levels:
        levels = self.levels
        return levels._replace(slots=levels.slots[rows], outcomes=levels.outcomes[rows])

    def directions(self, seed: int) -> NDArray[np.float64]:
        """For each category, a random contrast of classes, drawn toward those that it tells apart.

        Trees so order the levels in different ways. A quantity has one direction only.
        """
        chance = np.random.default_rng(seed).normal(size=self.spreads.shape[:2])
        leaning = np.einsum("cij,cj->ci", self.spreads, chance)
        variances = np.einsum("ci,cij,cj->c", leaning, self.spreads, leaning)
        directions: NDArray[np.float64] = leaning / np.sqrt(variances)[:, None]
        return directions


def outcomes_of(targets: NDArray[Any], n_classes: int, seed: int) -> NDArray[np.float64]:
    """Each target as a point, (rows, dimensions), such that squared distance is impurity."""
    columns = targets.reshape(len(targets), -1)
    if n_classes <= 2 and columns.shape[1] == 1:
        return columns.astype(np.float64)
    n_outputs = n_classes or columns.shape[1]
    axes: NDArray[np.float64] = (
        np.eye(n_outputs)
        if n_outputs <= MOST_DIMENSIONS
        else np.random.default_rng(seed).normal(size=(n_outputs, MOST_DIMENSIONS))
    )
    points: NDArray[np.float64] = (
        axes[columns].sum(axis=1) if n_classes else np.einsum("rt,td->rd", columns, axes)
    )
    return points


def weigh(levels: NDArray[np.integer], outcomes: NDArray[np.float64], noise: float) -> Evidence:
    """`outcomes` are centred, and `noise` is the sum of the squares of their covariances.

    Only pairs of different rows count. Unlike an F test, this is not fooled by an outlier that
    has a level to itself.
    """
    sizes = np.bincount(levels)
    is_shared = sizes > 1
    sums = np.column_stack([np.bincount(levels, part)[is_shared] for part in outcomes.T])
    squares = np.bincount(levels, np.square(outcomes).sum(axis=1))[is_shared]
    sizes = sizes[is_shared]
    explained = np.square(sums).sum(axis=1) / sizes
    agreement = (explained - squares / sizes).sum()
    if agreement <= 0:
        return Evidence(0.0, np.inf, np.empty((0, 0)))
    doubt = max(0.0, (squares - explained).sum() / agreement)
    means = sums / (sizes + doubt)[:, None]
    return Evidence(
        agreement / np.sqrt(2 * noise * (1 - 1 / sizes).sum()),
        doubt,
        np.einsum("l,li,lj->ij", sizes / sizes.sum(), means, means),
    )
