"""A forest's predictions for altered rows, without walking each alteration from the root."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.forest.model import Forest
from glasswood.kernels.grids import BEARER, MOST_POINTS, NO_GRID, ROOM, Grids, mark_grids
from glasswood.kernels.shuffles import ORIGIN, STRAY, Shuffle, sum_shuffled
from glasswood.threads import each, pieces

MARKS_PER_CHUNK = 2**17
"""They should stay in the cache."""


class Grid(NamedTuple):
    """Values for some features that change together, such as the parts of a date."""

    features: NDArray[np.int64]
    points: NDArray[np.float64]  # (points, features)


class Block(NamedTuple):
    """Rows that swap values among themselves. A few hundred stay in the cache."""

    features: NDArray[np.float64]
    donors: NDArray[np.int64]  # (repeats, rows): the row of the block that each takes from
    voters: NDArray[np.bool_] | None = None  # (trees, rows): a forest's trees that may predict


NO_CHANGE = Grid(np.empty(0, np.int64), np.empty((1, 0)))


def swept(
    forest: Forest, features: NDArray[np.float64], first: Grid, second: Grid, n_threads: int
) -> NDArray[np.float64]:
    """(rows, points of the first grid, points of the second, outputs)."""
    found = np.empty((len(features), len(first.points), len(second.points), forest.n_outputs))
    centre = forest.trees.values[forest.roots].mean(axis=0)
    n_marks = int(np.minimum(found.shape[1:3], MOST_POINTS).prod()) * forest.n_outputs
    size = max(1, min(MARKS_PER_CHUNK // n_marks, forest.chunk_size(len(features), n_threads)))

    def sweep(job: tuple[slice, slice, slice]) -> None:
        rows, some, others = job
        pair = (
            Grid(first.features, first.points[some]),
            Grid(second.features, second.points[others]),
        )
        chunk, marks = forest.chunk(features[rows]), np.zeros(found[job].shape)
        mark_grids(forest.trees, forest.roots, chunk, lay_out(forest, pair), marks)
        found[job] = centre + marks.cumsum(axis=1).cumsum(axis=2) / forest.n_trees

    spans = pieces(len(first.points), MOST_POINTS), pieces(len(second.points), MOST_POINTS)
    each(sweep, list(product(pieces(len(features), size), *spans)), n_threads)
    for line in forest.trend:
        values = features[:, line.feature, None, None]
        for grid, shape in (first, (-1, 1)), (second, (1, -1)):
            if line.feature in grid.features:
                values = grid.points[:, grid.features == line.feature].reshape(shape)
        found[..., 0] += line.at(values)
    return forest.floored(found)


def lay_out(forest: Forest, grids: Sequence[Grid]) -> Grids:
    starts = np.cumsum([0, *(len(grid.points) for grid in grids)])
    points = np.zeros((starts[-1], forest.n_features))
    grid_of = np.full(forest.n_features, NO_GRID, np.int8)
    for number, grid in enumerate(grids):
        points[starts[number] : starts[number + 1], grid.features] = grid.points
        grid_of[grid.features] = number
    walkers = np.empty((3, ROOM + 1), BEARER)
    return Grids(forest.chunk(points), starts, grid_of[forest.sources], *walkers)


def shuffled(
    forest: Forest, block: Block, groups: Sequence[NDArray[np.int64]]
) -> NDArray[np.float64]:
    """(rows, groups, repeats, outputs); NaN for a row with no voters."""
    features, donors, voters = block
    chunk, (n_repeats, n_rows) = forest.chunk(features, voters), donors.shape
    group_of = np.full(forest.n_features, len(groups), np.uint32)
    group_of[np.concatenate(groups)] = np.arange(len(groups)).repeat(list(map(len, groups)))
    n_copies = n_rows * len(groups) * n_repeats
    shuffle = Shuffle(
        group_of[forest.sources],
        len(groups),
        np.array(np.arange(n_rows)[donors.T] * chunk.width, np.uint32, order="C"),
        np.zeros(n_copies, np.bool_),
        np.empty(n_copies + 1, STRAY),
        np.empty(n_copies + 1, ORIGIN),
        np.empty(n_copies, np.uint32),
    )
    totals, changes = np.zeros((n_rows, forest.n_outputs)), np.zeros((n_copies, forest.n_outputs))
    sum_shuffled(forest.trees, forest.roots, chunk, shuffle, totals, changes)
    found = changes.reshape(n_rows, len(groups), n_repeats, -1)
    found += totals[:, None, None]
    n_votes = np.full(n_rows, forest.n_trees) if voters is None else voters.sum(axis=0)
    found /= np.where(n_votes > 0, n_votes, np.nan)[:, None, None, None]
    for line in forest.trend:
        own, is_moved = line.of(features), np.arange(len(groups)) == group_of[line.feature]
        found[..., 0] += np.where(is_moved[:, None], own[donors.T][:, None], own[:, None, None])
    return forest.floored(found)
