"""Prediction: rows walk down the trees, comparing their raw values with the thresholds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.jit import helper, kernel
from glasswood.kernels.nodes import Trees

CROWD = 256
"""Rows that step together, so that their cache misses overlap."""

GROVE = 32
"""Likewise trees, for a single row."""

STRIDE = 4
"""Steps between two checks for the rows that have arrived."""

WALKER = np.dtype([("row", np.uint32), ("first_cell", np.uint32), ("node", np.uint32)], align=True)

PLAIN, GAPS, CATEGORIES = range(3)
"""What a step must be ready for. Each includes those before it."""


class Chunk(NamedTuple):
    """Some rows to predict, and the scratch memory to walk them."""

    cells: NDArray[np.float64]  # flat (rows, width), read-only: features, then slots of levels
    n_rows: int
    width: int
    n_features: int
    places: NDArray[np.uint8]  # (trees, slots): see `levels`
    voters: NDArray[np.bool_]  # (trees, rows): which trees see which rows; or empty, for all
    walkers: NDArray[np.void]  # (CROWD,) of WALKER: the rows not yet at a leaf
    leaves: NDArray[np.uint32]  # (CROWD,)


def make_chunk(
    rows: NDArray[np.generic],
    n_features: int,
    places: NDArray[np.uint8],
    voters: NDArray[np.bool_] | None = None,
) -> Chunk:
    cells = np.require(rows, np.float64, ["C", "A"]).ravel()
    cells.flags.writeable = False  # or Numba would compile again for read-only input
    chosen = np.empty((0, 0), np.bool_) if voters is None else voters.copy()
    n_rows, width = rows.shape
    walkers, leaves = np.empty(CROWD, WALKER), np.empty(CROWD, np.uint32)
    return Chunk(cells, n_rows, width, n_features, places, chosen, walkers, leaves)


@kernel
def sum_trees(
    trees: Trees, roots: NDArray[np.int64], chunk: Chunk, totals: NDArray[np.float64]
) -> None:
    """Add each tree's prediction to `totals`, of shape (rows, outputs), in the trees' order."""
    needs = needs_of(chunk)
    for tree in range(len(roots)):
        values = trees.values[roots[tree] :]
        for first in range(0, chunk.n_rows, CROWD):
            for row in range(walk(trees.nodes[roots[tree] :], tree, chunk, first, needs)):
                if votes(chunk, tree, first + row):
                    total, value = totals[np.uint64(first + row)], values[chunk.leaves[row]]
                    for output in range(len(value)):
                        total[output] += value[output]


@kernel
def find_leaves(
    trees: Trees, roots: NDArray[np.int64], chunk: Chunk, leaves: NDArray[np.int64]
) -> None:
    """Write the leaf that each row reaches in each tree, as (rows, trees) indices into `trees`."""
    needs = needs_of(chunk)
    for tree in range(len(roots)):
        for first in range(0, chunk.n_rows, CROWD):
            for row in range(walk(trees.nodes[roots[tree] :], tree, chunk, first, needs)):
                leaves[first + row, tree] = roots[tree] + chunk.leaves[row]


@kernel
def sum_for_one_row(
    nodes: NDArray[np.void],
    values: NDArray[np.float64],
    roots: NDArray[np.int64],
    places: NDArray[np.uint8],
    cells: NDArray[np.float64],
    n_features: int,
    reached: NDArray[np.int64],
    total: NDArray[np.float64],
) -> None:
    """As `sum_trees`, but here it is trees that step together. `reached` is scratch, (trees,).

    Its arguments are bare arrays, since unpacking tuples would take longer than the walk.
    """
    needs = CATEGORIES if len(cells) > n_features else GAPS
    for first in range(0, len(roots), GROVE):
        grove, is_walking = range(first, min(first + GROVE, len(roots))), True
        for tree in grove:
            reached[tree] = roots[tree]
        while is_walking:
            is_walking = False
            for tree in grove:
                child = child_of(
                    nodes[reached[tree]], cells, np.uint32(0), n_features, places, tree, needs
                )
                is_walking |= roots[tree] + np.int64(child) != reached[tree]
                reached[tree] = roots[tree] + np.int64(child)
    for node in reached:
        for output in range(len(total)):
            total[output] += values[node, output]


@helper
def needs_of(chunk: Chunk) -> int:
    if chunk.width > chunk.n_features:
        return CATEGORIES
    found = False
    for cell in range(len(chunk.cells)):
        found |= np.isnan(chunk.cells[cell])
    return GAPS if found else PLAIN


@helper
def votes(chunk: Chunk, tree: int, row: int) -> bool:
    return len(chunk.voters) == 0 or chunk.voters[tree, row]


@helper
def walk(nodes: NDArray[np.void], tree: int, chunk: Chunk, first: int, needs: int) -> int:
    """Take the crowd of rows from `first` to their leaves, without branching. Returns its size."""
    size, n_walking = min(CROWD, chunk.n_rows - first), np.uint64(0)
    for row in range(size):
        walker = chunk.walkers[n_walking]
        walker["row"], walker["first_cell"], walker["node"] = row, row * chunk.width, 0
        n_walking += np.uint64(votes(chunk, tree, first + row))

    cells = chunk.cells[first * chunk.width :]
    while n_walking:
        for _ in range(STRIDE):
            # With a constant in each branch, no step pays for what it does not need.
            if needs == PLAIN:
                step(nodes, tree, chunk, cells, n_walking, PLAIN)
            elif needs == GAPS:
                step(nodes, tree, chunk, cells, n_walking, GAPS)
            else:
                step(nodes, tree, chunk, cells, n_walking, CATEGORIES)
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
    nodes: NDArray[np.void],
    tree: int,
    chunk: Chunk,
    cells: NDArray[np.float64],
    n_walking: np.uint64,
    needs: int,
) -> None:
    for position in range(n_walking):
        walker = chunk.walkers[position]
        walker["node"] = child_of(
            nodes[walker["node"]],
            cells,
            walker["first_cell"],
            chunk.n_features,
            chunk.places,
            tree,
            needs,
        )


@helper
def child_of(
    node: np.void,
    cells: NDArray[np.float64],
    first_cell: np.uint32,
    n_features: int,
    places: NDArray[np.uint8],
    tree: int,
    needs: int,
) -> np.uint64:
    """Where the row that starts at `first_cell` goes next. A leaf is its own child."""
    question, first_slot = np.uint64(node["question"]), np.uint64(n_features)
    feature = question >> np.uint64(1)
    value = cells[first_cell + feature]
    goes_right = np.uint64(value > node["threshold"])
    if needs >= GAPS:
        goes_right |= np.uint64(np.isnan(value)) & question
    if needs >= CATEGORIES:
        # Both answers are worked out and one is masked, since a branch would be a coin toss.
        slot = np.uint64(np.int64(cells[first_cell + max(feature, first_slot)]))
        is_later = np.uint64(places[np.uint64(tree), slot] > node["threshold"])
        goes_right ^= np.uint64(feature >= first_slot) & (goes_right ^ is_later)
    return np.uint64(node["left"] + goes_right)
