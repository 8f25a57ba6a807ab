"""Prediction: rows walk down the trees, comparing their raw values with the thresholds.

A row's cells are its features, and then its places in the present tree's orders of levels.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.jit import helper, kernel
from glasswood.kernels.memory import CACHE_LINE, prefetch
from glasswood.kernels.nodes import Trees

CROWD = 256
"""Rows that step together, so that their cache misses overlap."""

GROVE = 32
"""Likewise trees, for a single row."""

STRIDE = 4
"""Steps between two checks for the rows that have arrived."""

LOOK_AHEAD = 6

WALKER = np.dtype([("row", np.uint32), ("first_cell", np.uint32), ("node", np.uint32)], align=True)


class Chunk(NamedTuple):
    """Some rows to predict, and the scratch memory to walk them."""

    cells: NDArray[np.float64]  # flat (rows, width), read-only
    n_rows: int
    width: int
    rows: NDArray[np.float64]  # (rows, width): the same memory, to write places to; or empty
    slots: NDArray[np.uint32]  # (rows, categories): see `levels`
    places: NDArray[np.uint8]  # (trees, slots)
    voters: NDArray[np.bool_]  # (trees, rows): which trees see which rows; or empty, for all
    walkers: NDArray[np.void]  # (CROWD,) of WALKER: the rows not yet at a leaf
    leaves: NDArray[np.uint32]  # (CROWD,)


def make_chunk(
    features: NDArray[np.generic],
    slots: NDArray[np.uint32],
    places: NDArray[np.uint8],
    voters: NDArray[np.bool_] | None = None,
) -> Chunk:
    rows = np.empty((0, 0))
    if slots.size:
        features = rows = with_room(features, len(features), slots.shape[1])
    cells = np.require(features, np.float64, ["C", "A"]).ravel()
    cells.flags.writeable = False  # or Numba would compile again for read-only input
    chosen = np.empty((0, 0), np.bool_) if voters is None else voters.copy()
    walkers, leaves = np.empty(CROWD, WALKER), np.empty(CROWD, np.uint32)
    n_rows, width = features.shape
    return Chunk(cells, n_rows, width, rows, slots, places, chosen, walkers, leaves)


def with_room(features: NDArray[np.generic], n_rows: int, n_places: int) -> NDArray[np.float64]:
    rows = np.zeros((n_rows, features.shape[1] + n_places))
    rows[:, : features.shape[1]] = features
    return rows


@kernel
def sum_trees(
    trees: Trees, roots: NDArray[np.int64], chunk: Chunk, totals: NDArray[np.float64]
) -> None:
    """Add each tree's prediction to `totals`, of shape (rows, outputs), in the trees' order."""
    has_gaps = any_missing(chunk)
    for tree in range(len(roots)):
        values = trees.values[roots[tree] :]
        for first in range(0, chunk.n_rows, CROWD):
            n_rows = walk(trees.nodes[roots[tree] :], tree, chunk, first, has_gaps)
            for row in range(n_rows):
                if values.shape[1] > 2 and len(chunk.voters) == 0:
                    fetch_value(values, chunk.leaves[min(row + LOOK_AHEAD, n_rows - 1)])
                if votes(chunk, tree, first + row):
                    total, value = totals[np.uint64(first + row)], values[chunk.leaves[row]]
                    for output in range(np.uint64(len(value))):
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


@kernel
def sum_for_one_row(
    nodes: NDArray[np.void],
    values: NDArray[np.float64],
    roots: NDArray[np.int64],
    places: NDArray[np.uint8],
    slots: NDArray[np.uint32],
    copies: NDArray[np.float64],
    reached: NDArray[np.int64],
    total: NDArray[np.float64],
) -> None:
    """As `sum_trees`, but here it is trees that step together. `reached` is scratch, (trees,).

    `copies` holds the row once; or, if there are places to write, once for each tree of a grove.
    The arguments are bare arrays, since unpacking tuples would take longer than the walk.
    """
    for first in range(0, len(roots), GROVE):
        grove, is_walking = range(first, min(first + GROVE, len(roots))), True
        for tree in grove:
            reached[tree] = roots[tree]
            if len(slots):
                write_places(copies[tree - first], slots, places[tree])
        while is_walking:
            is_walking = False
            for tree in grove:
                cells = copies[min(tree - first, len(copies) - 1)]
                child = roots[tree] + np.int64(child_of(nodes[reached[tree]], cells, 0, True))
                is_walking |= child != reached[tree]
                reached[tree] = child
    for node in reached:
        for output in range(len(total)):
            total[output] += values[node, output]


@helper
def fetch_value(values: NDArray[np.float64], leaf: int) -> None:
    """The shares of many classes fill several cache lines, in a table too large for the cache."""
    for output in range(0, values.shape[1], CACHE_LINE // values.itemsize):
        prefetch(values, np.int64(leaf) * values.shape[1] + output)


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
def write_places(
    row: NDArray[np.float64], slots: NDArray[np.uint32], places: NDArray[np.uint8]
) -> None:
    own = row[len(row) - len(slots) :]
    for category in range(np.uint64(len(slots))):
        own[category] = places[slots[category]]


@helper
def write_all_places(chunk: Chunk, tree: int) -> None:
    for row in range(len(chunk.rows)):
        write_places(chunk.rows[row], chunk.slots[row], chunk.places[tree])


@helper
def walk(nodes: NDArray[np.void], tree: int, chunk: Chunk, first: int, has_gaps: bool) -> int:
    """Take the crowd of rows from `first` to their leaves, without branching. Returns its size."""
    n_walking, cells = set_out(tree, chunk, first), chunk.cells[first * chunk.width :]
    if len(chunk.rows):
        for walker in chunk.walkers[:n_walking]:
            own = np.uint64(first) + walker["row"]
            write_places(chunk.rows[own], chunk.slots[own], chunk.places[tree])

    while n_walking:
        for _ in range(STRIDE):
            # With a constant in each branch, rows without gaps are spared the test for them.
            if has_gaps:
                step(nodes, cells, chunk.walkers[:n_walking], True)
            else:
                step(nodes, cells, chunk.walkers[:n_walking], False)
        n_walking = retire(nodes, chunk.walkers[:n_walking], chunk.leaves)
    return min(CROWD, chunk.n_rows - first)


@helper
def set_out(tree: int, chunk: Chunk, first: int) -> np.uint64:
    """Put at the root those of the crowd from `first` that the tree votes on. Returns how many."""
    n_walking = np.uint64(0)
    for row in range(min(CROWD, chunk.n_rows - first)):
        walker = chunk.walkers[n_walking]
        walker["row"], walker["first_cell"], walker["node"] = row, row * chunk.width, 0
        n_walking += np.uint64(votes(chunk, tree, first + row))
    return n_walking


@helper
def retire(
    nodes: NDArray[np.void], walkers: NDArray[np.void], leaves: NDArray[np.uint32]
) -> np.uint64:
    """Note where each walker is, and close up those that are not at a leaf. Returns how many."""
    n_walking = np.uint64(0)
    for position in range(np.uint64(len(walkers))):
        walker = walkers[position]
        node = walker["node"]
        leaves[walker["row"]] = node
        walkers[n_walking] = walker
        n_walking += np.uint64(nodes[node]["left"] != node)
    return n_walking


@helper
def step(
    nodes: NDArray[np.void], cells: NDArray[np.float64], walkers: NDArray[np.void], has_gaps: bool
) -> None:
    for position in range(np.uint64(len(walkers))):
        walker = walkers[position]
        walker["node"] = child_of(nodes[walker["node"]], cells, walker["first_cell"], has_gaps)


@helper
def child_of(
    node: np.void, cells: NDArray[np.float64], first_cell: int, has_gaps: bool
) -> np.uint64:
    """Where the row that starts at `first_cell` goes next. A leaf is its own child."""
    return np.uint64(node["left"] + side_of(node, cells, first_cell, has_gaps))


@helper
def side_of(
    node: np.void, cells: NDArray[np.float64], first_cell: int, has_gaps: bool
) -> np.uint64:
    """0 for left, 1 for right."""
    value = cells[np.uint64(first_cell) + asked(node)]
    goes_right = np.uint64(value > node["threshold"])
    if has_gaps:
        goes_right |= np.uint64(np.isnan(value)) & np.uint64(node["question"])
    return goes_right


@helper
def asked(node: np.void) -> np.uint64:
    """The cell that a node reads."""
    return np.uint64(node["question"]) >> np.uint64(1)
