"""Predictions for every point of one or two grids, from one walk for each row.

A walker carries, for each grid, a bit for each point that it still stands for. At a split on a
grid's feature it divides in two. At a leaf it marks where each run of its points starts and ends,
so that running sums along both grids give the predictions.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.jit import helper, kernel
from glasswood.kernels.lanes import lowest_bit
from glasswood.kernels.memory import prefetch
from glasswood.kernels.nodes import Trees
from glasswood.kernels.walk import Chunk, asked, child_of, side_of, write_all_places

MOST_POINTS = 63
"""One less than a word's bits, since a shift by all 64 is undefined."""

ROOM = 2**13
STRIDE = 2
NO_GRID = -1
ONE = np.uint64(1)

BEARER = np.dtype([("row", np.uint32), ("node", np.uint32), ("points", np.uint64, 2)], align=True)


class Grids(NamedTuple):
    points: Chunk  # a row for each point: the first grid's, then the second's
    starts: NDArray[np.int64]  # (3,): where each grid's points start, and where they end
    grid_of: NDArray[np.int8]  # (width,): the grid that sets each cell, or NO_GRID
    moving: NDArray[np.void]  # (ROOM + 1,) of BEARER
    arrived: NDArray[np.void]  # likewise, at a leaf
    halted: NDArray[np.void]  # likewise, at a split on a grid's feature


@kernel
def mark_grids(
    trees: Trees, roots: NDArray[np.int64], chunk: Chunk, grids: Grids, marks: NDArray[np.float64]
) -> None:
    """`marks` is (rows, points, other points, outputs), and gets values less the root's."""
    n_first, n_second = grids.starts[1], grids.starts[2] - grids.starts[1]
    crowd = ROOM // (n_first * n_second)  # at worst, each pair of points has its own walker
    for tree in range(len(roots)):
        nodes, values = trees.nodes[roots[tree] :], trees.values[roots[tree] :]
        write_all_places(chunk, tree)
        write_all_places(grids.points, tree)
        for first in range(0, chunk.n_rows, crowd):
            n_moving = np.uint64(min(crowd, chunk.n_rows - first))
            for position in range(n_moving):
                walker = grids.moving[position]
                walker["row"], walker["node"] = np.uint64(first) + position, 0
                walker["points"][0], walker["points"][1] = every(n_first), every(n_second)
            while n_moving:
                n_moving, n_arrived, n_halted = advance(nodes, chunk, grids, n_moving)
                for walker in grids.arrived[:n_arrived]:
                    prefetch(values, walker["node"] * values.shape[1])
                for walker in grids.halted[:n_halted]:
                    node = nodes[walker["node"]]
                    prefetch(nodes, node["left"])
                    n_moving = divide(node, walker, grids, n_moving)
                for walker in grids.arrived[:n_arrived]:
                    mark(marks[walker["row"]], walker, values)


@helper
def advance(
    nodes: NDArray[np.void], chunk: Chunk, grids: Grids, n_walkers: np.uint64
) -> tuple[np.uint64, np.uint64, np.uint64]:
    """Take some steps without branching, then set aside those at a leaf or at a grid's split."""
    for _ in range(STRIDE):
        for position in range(n_walkers):
            walker = grids.moving[position]
            node = nodes[walker["node"]]
            child = child_of(node, chunk.cells, walker["row"] * np.uint64(chunk.width), True)
            is_free = grids.grid_of[asked(node)] == NO_GRID
            walker["node"] += np.uint64(is_free) * (child - walker["node"])
    n_moving = n_arrived = n_halted = np.uint64(0)
    for position in range(n_walkers):
        walker = grids.moving[position]
        node = nodes[walker["node"]]
        is_leaf, is_free = node["left"] == walker["node"], grids.grid_of[asked(node)] == NO_GRID
        grids.arrived[n_arrived] = grids.halted[n_halted] = grids.moving[n_moving] = walker
        n_arrived += np.uint64(is_leaf)
        n_halted += np.uint64(~is_leaf & ~is_free)
        n_moving += np.uint64(~is_leaf & is_free)
    return n_moving, n_arrived, n_halted


@helper
def divide(node: np.void, walker: np.void, grids: Grids, n_moving: np.uint64) -> np.uint64:
    """Send the walker's points down whichever sides they go."""
    grid, points = np.uint64(grids.grid_of[asked(node)]), grids.points
    going_right, untested = np.uint64(0), walker["points"][grid]
    while untested:
        point, untested = lowest_bit(untested), untested & untested - ONE
        first_cell = (np.uint64(grids.starts[grid]) + point) * np.uint64(points.width)
        going_right |= side_of(node, points.cells, first_cell, True) << point
    for side, going in enumerate((~going_right, going_right)):
        grids.moving[n_moving] = walker
        part = grids.moving[n_moving]
        part["node"] = node["left"] + side
        part["points"][grid] &= going
        n_moving += np.uint64(part["points"][grid] != 0)
    return n_moving


@helper
def mark(marks: NDArray[np.float64], walker: np.void, values: NDArray[np.float64]) -> None:
    n_first, n_second, n_outputs = marks.shape
    edges, sign = edges_of(walker["points"][0], n_first), 1.0
    while edges:
        other_edges, both_signs = edges_of(walker["points"][1], n_second), sign
        while other_edges:
            at, other = lowest_bit(edges), lowest_bit(other_edges)
            for output in range(np.uint64(n_outputs)):
                value = values[walker["node"], output] - values[0, output]
                marks[at, other, output] += both_signs * value
            other_edges, both_signs = other_edges & other_edges - ONE, -both_signs
        edges, sign = edges & edges - ONE, -sign


@helper
def edges_of(points: np.uint64, n_points: int) -> np.uint64:
    """The points at which a run starts, or has just ended."""
    return (points ^ points << ONE) & every(n_points)


@helper
def every(n_points: int) -> np.uint64:
    return (ONE << np.uint64(n_points)) - ONE
