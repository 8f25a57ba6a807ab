"""Predictions for rows that take a group of features from another row, their donor.

Such a row follows its usual path until a split on that group sends the donor's value the other
way. So each row walks once, and only the copies that stray are walked on from there.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.jit import helper, kernel
from glasswood.kernels.nodes import Trees
from glasswood.kernels.walk import (
    CROWD,
    STRIDE,
    Chunk,
    any_missing,
    asked,
    child_of,
    retire,
    set_out,
    side_of,
    votes,
    write_all_places,
)

ONE = np.uint64(1)
STRAY = np.dtype(
    [(name, np.uint32) for name in ("row", "node", "group", "first_cell", "donors_cell")]
)
"""Its "row" is its number in `origins` and `leaves`."""

ORIGIN = np.dtype([("row", np.uint32), ("copy", np.uint32)])


class Shuffle(NamedTuple):
    """A *copy* numbers a row, a group and a repeat together, in that order."""

    group_of: NDArray[np.uint32]  # (width,): of each cell; `n_groups` for one that stays
    n_groups: int
    donors_cells: NDArray[np.uint32]  # (rows, repeats): where the donor's cells start
    has_strayed: NDArray[np.bool_]  # (copies,): all false between trees
    strays: NDArray[np.void]  # (copies + 1,) of STRAY
    origins: NDArray[np.void]  # (copies + 1,) of ORIGIN
    leaves: NDArray[np.uint32]  # (copies,)


@kernel
def sum_shuffled(
    trees: Trees,
    roots: NDArray[np.int64],
    chunk: Chunk,
    shuffle: Shuffle,
    totals: NDArray[np.float64],
    changes: NDArray[np.float64],
) -> None:
    """Add up the trees' usual predictions, (rows, outputs), and each copy's changes to them."""
    has_gaps = any_missing(chunk)
    for tree in range(len(roots)):
        nodes, values = trees.nodes[roots[tree] :], trees.values[roots[tree] :]
        write_all_places(chunk, tree)
        for first in range(0, chunk.n_rows, CROWD):
            n_strays = walk_and_shed(nodes, tree, chunk, first, shuffle)
            walk_strays(nodes, chunk.cells, shuffle, n_strays, has_gaps)
            for row in range(min(CROWD, chunk.n_rows - first)):
                if votes(chunk, tree, first + row):
                    for output in range(values.shape[1]):
                        totals[first + row, output] += values[chunk.leaves[row], output]
            for stray in range(n_strays):
                origin = shuffle.origins[stray]
                shuffle.has_strayed[origin["copy"]] = False
                reached, usual = shuffle.leaves[stray], chunk.leaves[origin["row"]]
                for output in range(np.uint64(values.shape[1])):
                    change = values[reached, output] - values[usual, output]
                    changes[origin["copy"], output] += change


@helper
def walk_and_shed(
    nodes: NDArray[np.void], tree: int, chunk: Chunk, first: int, shuffle: Shuffle
) -> np.uint64:
    """Take a crowd to its leaves, leaving strays on the way. Returns how many."""
    n_walking, n_strays = set_out(tree, chunk, first), np.uint64(0)
    n_groups, n_repeats = np.uint64(shuffle.n_groups), np.uint64(shuffle.donors_cells.shape[1])
    while n_walking:
        for walker in chunk.walkers[:n_walking]:
            node, row = nodes[walker["node"]], np.uint64(first) + walker["row"]
            first_cell, group = row * np.uint64(chunk.width), shuffle.group_of[asked(node)]
            side = side_of(node, chunk.cells, first_cell, True)
            walker["node"] = node["left"] + side
            if group == n_groups:
                continue
            for repeat in range(n_repeats):
                copy = (row * n_groups + group) * n_repeats + repeat
                donors_cell = shuffle.donors_cells[row, repeat]
                turns = side_of(node, chunk.cells, donors_cell, True) != side
                # Written whether or not it strays, since a branch would often be guessed wrong.
                stray, origin = shuffle.strays[n_strays], shuffle.origins[n_strays]
                stray["row"], stray["node"] = n_strays, node["left"] + (side ^ ONE)
                stray["group"], stray["first_cell"] = group, first_cell
                stray["donors_cell"] = donors_cell
                origin["row"], origin["copy"] = walker["row"], copy
                n_strays += np.uint64(turns & ~shuffle.has_strayed[copy])
                shuffle.has_strayed[copy] |= turns
        n_walking = retire(nodes, chunk.walkers[:n_walking], chunk.leaves)
    return n_strays


@helper
def walk_strays(
    nodes: NDArray[np.void],
    cells: NDArray[np.float64],
    shuffle: Shuffle,
    n_strays: np.uint64,
    has_gaps: bool,
) -> None:
    for first in range(np.uint64(0), n_strays, np.uint64(2 * CROWD)):
        strays = shuffle.strays[first : min(first + np.uint64(2 * CROWD), n_strays)]
        while len(strays):
            for _ in range(STRIDE):
                if has_gaps:  # as in `walk`
                    step_strays(nodes, cells, shuffle.group_of, strays, True)
                else:
                    step_strays(nodes, cells, shuffle.group_of, strays, False)
            strays = strays[: retire(nodes, strays, shuffle.leaves)]


@helper
def step_strays(
    nodes: NDArray[np.void],
    cells: NDArray[np.float64],
    group_of: NDArray[np.uint32],
    strays: NDArray[np.void],
    has_gaps: bool,
) -> None:
    for position in range(np.uint64(len(strays))):
        stray = strays[position]
        node, own, donors = nodes[stray["node"]], stray["first_cell"], stray["donors_cell"]
        is_taken = np.uint64(group_of[asked(node)] == stray["group"])
        stray["node"] = child_of(node, cells, own + is_taken * (donors - own), has_gaps)
