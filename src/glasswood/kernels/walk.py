"""Prediction: rows walk down the trees, comparing their raw values with the thresholds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.jit import helper, kernel
from glasswood.kernels.nodes import Trees

CROWD = 256
"""Rows that step together, so that their cache misses overlap."""

STRIDE = 4
"""Steps between two checks for the rows that have arrived."""

WALKER = np.dtype([("row", np.uint32), ("first_cell", np.uint32), ("node", np.uint32)], align=True)


class Chunk(NamedTuple):
    """Some rows to predict, and the scratch memory to walk them."""

    cells: NDArray[np.float64]  # flat (rows, features), read-only
    n_rows: int
    n_features: int
    voters: NDArray[np.bool_]  # (trees, rows): which trees see which rows; or empty, for all
    walkers: NDArray[np.void]  # (CROWD,) of WALKER: the rows not yet at a leaf
    leaves: NDArray[np.uint32]  # (CROWD,)


def make_chunk(features: NDArray[np.generic], voters: NDArray[np.bool_] | None = None) -> Chunk:
    cells = np.require(features, np.float64, ["C", "A"]).ravel()
    cells.flags.writeable = False  # or Numba would compile again for read-only input
    chosen = np.empty((0, 0), np.bool_) if voters is None else voters.copy()
    n_rows, n_features = features.shape
    return Chunk(
        cells, n_rows, n_features, chosen, np.empty(CROWD, WALKER), np.empty(CROWD, np.uint32)
    )


@kernel
def sum_trees(
    trees: Trees, roots: NDArray[np.int64], chunk: Chunk, totals: NDArray[np.float64]
) -> None:
    """Add each tree's prediction to `totals`, of shape (rows, outputs), in the trees' order."""
    has_gaps = any_missing(chunk)
    for tree in range(len(roots)):
        values = trees.values[roots[tree] :]
        for first in range(0, chunk.n_rows, CROWD):
            for row in range(walk(trees.nodes[roots[tree] :], tree, chunk, first, has_gaps)):
                if votes(chunk, tree, first + row):
                    total, value = totals[np.uint64(first + row)], values[chunk.leaves[row]]
                    for output in range(len(value)):
                        total[output] += value[output]


@kernel
def find_leaves(
    trees: Trees, roots: NDArray[np.int64], chunk: Chunk, leaves: NDArray[np.int64]
) -> None:
    """Write the leaf that each row reaches in each tree, as (rows, trees) indices into `trees`."""
    has_gaps = any_missing(chunk)
    for tree in range(len(roots)):
        for first in range(0, chunk.n_rows, CROWD):
            for row in range(walk(trees.nodes[roots[tree] :], tree, chunk, first, has_gaps)):
                leaves[first + row, tree] = roots[tree] + chunk.leaves[row]


@helper
def any_missing(chunk: Chunk) -> bool:
    found = False
    for cell in range(len(chunk.cells)):
        found |= np.isnan(chunk.cells[cell])
    return found


@helper
def votes(chunk: Chunk, tree: int, row: int) -> bool:
    return len(chunk.voters) == 0 or chunk.voters[tree, row]


@helper
def walk(nodes: NDArray[np.void], tree: int, chunk: Chunk, first: int, has_gaps: bool) -> int:
    """Take the crowd of rows from `first` to their leaves, without branching. Returns its size."""
    size, n_walking = min(CROWD, chunk.n_rows - first), np.uint64(0)
    for row in range(size):
        walker = chunk.walkers[n_walking]
        walker["row"], walker["first_cell"], walker["node"] = row, row * chunk.n_features, 0
        n_walking += np.uint64(votes(chunk, tree, first + row))

    cells = chunk.cells[first * chunk.n_features :]
    while n_walking:
        for _ in range(STRIDE):
            # With a constant in each branch, rows without gaps are spared the test for them.
            if has_gaps:
                step(nodes, cells, chunk.walkers[:n_walking], True)
            else:
                step(nodes, cells, chunk.walkers[:n_walking], False)
        n_walked, n_walking = n_walking, np.uint64(0)
        for position in range(n_walked):
            walker = chunk.walkers[position]
            node = walker["node"]
            chunk.leaves[walker["row"]] = node
            chunk.walkers[n_walking] = walker
            n_walking += np.uint64(nodes[node]["left"] != node)
    return size


@helper
def step(
    nodes: NDArray[np.void], cells: NDArray[np.float64], walkers: NDArray[np.void], has_gaps: bool
) -> None:
    for position in range(len(walkers)):
        walker = walkers[position]
        node = nodes[walker["node"]]
        question = np.uint64(node["question"])
        value = cells[walker["first_cell"] + (question >> np.uint64(1))]
        goes_right = np.uint64(value > node["threshold"])
        if has_gaps:
            goes_right |= np.uint64(np.isnan(value)) & question
        walker["node"] = node["left"] + goes_right
