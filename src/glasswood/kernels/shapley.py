"""Exact SHAP values by quadrature (arXiv 2605.04497), with the quadrature's points in the lanes.

Along a path, a feature has a *cover* w, the product of the shares of weight at its splits, and
s = 1 if the row passes all of them, else 0. With u = ts + (1 - t)w and g = (s - w)/u, its value is
the integral over t from 0 to 1 of: the sum over leaves of value * g * the product of every u.

One depth-first pass serves a block of rows. Going down an edge scales the product by the change in
u. Coming up credits the change in g, times the sum below. Both depend on the row only through its
*state* at the split: it goes left, goes right, or was LOST at an earlier split on that feature.

The root has *seat* 0. The two children of a split on the present path sit at the next *level*, in
seats 2 * level and 2 * level + 1.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.jit import helper, kernel
from glasswood.kernels.lanes import summed
from glasswood.kernels.memory import empty_vectors, load, store
from glasswood.kernels.nodes import Trees
from glasswood.kernels.walk import Chunk, asked, side_of, write_all_places

LOST, N_STATES = 2, 3

SEAT = np.dtype(
    [("node", np.uint32), ("is_split", np.bool_), ("cover", np.float64), ("share", np.float64)],
    align=True,
)
"""The cover is that of the feature on the edge above; the share is of the root's weight."""

LEVEL = np.dtype([("taken", np.uint64), ("cell", np.uint64), ("earlier", np.uint64)])
"""The seat that the path goes on by; what the split above reads; that feature's level before."""


class Game(NamedTuple):
    output: int
    are_shares: bool  # if so, a node worth 0 or 1 has only such leaves, and need not be entered
    features: NDArray[np.uint32]  # (width,): the feature that each cell is a form of
    owners: NDArray[np.uint32]  # (width,): whom each cell's credit goes to
    rule: NDArray[np.float64]  # two vectors: the quadrature's points, and their weights


class Descent(NamedTuple):
    seats: NDArray[np.void]  # (seats,) of SEAT
    levels: NDArray[np.void]  # (levels,) of LEVEL
    latest: NDArray[np.uint64]  # (features,): the level that each was last split into, or 0
    states: NDArray[np.uint8]  # (levels, rows)
    sums: NDArray[np.float64]  # seats * rows vectors: the product so far; once left, the sum below
    gains: NDArray[np.float64]  # seats * N_STATES vectors: the change in g
    factors: NDArray[np.float64]  # 2 * N_STATES vectors: the change in u, for the newest seats


def make_descent(depth: int, n_rows: int, n_features: int) -> Descent:
    n_levels = depth + 1
    return Descent(
        np.empty(2 * n_levels, SEAT),
        np.empty(n_levels, LEVEL),
        np.zeros(n_features, np.uint64),
        np.zeros((n_levels, n_rows), np.uint8),
        *(
            empty_vectors(count, np.float64)
            for count in (2 * n_levels * n_rows, 2 * n_levels * N_STATES, 2 * N_STATES)
        ),
    )


@kernel
def measure_depths(nodes: NDArray[np.void], depths: NDArray[np.uint32]) -> None:
    """Of one tree's nodes. `depths` starts as zeros."""
    for node in range(len(nodes)):
        left = nodes[node]["left"]
        if left != node:
            depths[left] = depths[left + 1] = depths[node] + 1


@kernel
def credit_shapley(
    trees: Trees,
    roots: NDArray[np.int64],
    chunk: Chunk,
    game: Game,
    descent: Descent,
    credits: NDArray[np.float64],
) -> float:
    """Add to `credits`, (owners, rows). Returns the sum of the trees' expected values."""
    seats, expected = descent.seats, 0.0
    for number in range(len(roots)):
        root = roots[number]
        tree = Trees(trees.nodes[root:], trees.values[root:], trees.weights[root:])
        write_all_places(chunk, number)
        take_seat(tree, game, seats[0], np.uint64(0), 1.0, 1.0)
        for row in range(chunk.n_rows):
            store(descent.sums, row, load(game.rule, 1))
        seat, centre, offset = 0, tree.values[0, game.output], 0.0
        while True:
            if seats[seat]["is_split"]:
                seat = descend(tree, chunk, game, descent, seat)
                continue
            value = tree.values[seats[seat]["node"], game.output]
            offset += seats[seat]["share"] * (value - centre)
            while seat % 2:
                seat = ascend(game, descent, seat // 2, credits)
            if seat == 0:
                break
            seat += 1
        expected += centre + offset
    return expected


@helper
def take_seat(
    tree: Trees, game: Game, seat: np.void, node: np.uint64, cover: float, share: float
) -> float:
    """Returns what ends the product: a leaf's value, taken from the root's to keep its digits."""
    value = tree.values[node, game.output]
    is_settled = game.are_shares & ((value == 0) | (value == 1))
    is_split = (tree.nodes[node]["left"] != node) & ~is_settled
    seat["node"], seat["is_split"], seat["cover"], seat["share"] = node, is_split, cover, share
    return 1.0 if is_split else float(value - tree.values[0, game.output])


@helper
def descend(tree: Trees, chunk: Chunk, game: Game, descent: Descent, seat: int) -> int:
    """Seat a split's children, with each row's products. Returns the left one's seat."""
    node, level, levels = tree.nodes[descent.seats[seat]["node"]], seat // 2 + 1, descent.levels
    feature = game.features[asked(node)]
    earlier = descent.latest[feature]
    levels[level - 1]["taken"] = seat
    levels[level]["cell"], levels[level]["earlier"] = asked(node), earlier
    descent.latest[feature] = level
    before = levels[earlier]["taken"]
    weigh_edges(tree, game, descent, seat, descent.seats[before]["cover"])

    n_rows, sums, states = chunk.n_rows, descent.sums, descent.states[level]
    states_before, side_before = descent.states[earlier], before % np.uint64(2)
    for row in range(n_rows):
        at = np.uint64(row)
        side = np.int64(side_of(node, chunk.cells, row * chunk.width, True))
        states[at] = state = max(side, LOST * (states_before[at] != side_before))
        product = load(sums, seat * n_rows + row)
        store(sums, 2 * level * n_rows + row, product * load(descent.factors, state))
        store(
            sums, (2 * level + 1) * n_rows + row, product * load(descent.factors, N_STATES + state)
        )
    return 2 * level


@helper
def weigh_edges(tree: Trees, game: Game, descent: Descent, seat: int, cover: float) -> None:
    """Fill in the factors and gains of a split's two edges, for each state."""
    parent, points = descent.seats[seat], load(game.rule, 0)
    left, rest = np.uint64(tree.nodes[parent["node"]]["left"]), 1.0 - points
    inverse = 1.0 / (points + rest * cover)
    old_gain, failed_gain = inverse * (1 - cover), -1.0 / rest
    whole = tree.weights[left] + tree.weights[left + np.uint64(1)]
    for side in range(2):
        child, own = left + np.uint64(side), seat // 2 * 2 + 2 + side
        part = tree.weights[child] / whole
        end = take_seat(tree, game, descent.seats[own], child, cover * part, parent["share"] * part)
        failing = rest * (cover * part)
        passing = points + failing
        factors, gains = side * N_STATES, own * N_STATES
        store(descent.factors, factors + side, passing * inverse * end)
        store(descent.factors, factors + 1 - side, failing * inverse * end)
        store(descent.factors, factors + LOST, points * 0.0 + part * end)
        store(descent.gains, gains + side, (1 - cover * part) / passing - old_gain)
        store(descent.gains, gains + 1 - side, failed_gain - old_gain)
        store(descent.gains, gains + LOST, points * 0.0)


@helper
def ascend(game: Game, descent: Descent, level: int, credits: NDArray[np.float64]) -> int:
    """Credit the split above a finished level, and sum its two sides. Returns its seat."""
    cell, seat = descent.levels[level]["cell"], np.int64(descent.levels[level - 1]["taken"])
    descent.latest[game.features[cell]] = descent.levels[level]["earlier"]
    credit, states, sums = credits[game.owners[cell]], descent.states[level], descent.sums
    n_rows, gains = len(credit), 2 * level * N_STATES
    for row in range(n_rows):
        at = np.uint64(row)
        left, right = (
            load(sums, 2 * level * n_rows + row),
            load(sums, (2 * level + 1) * n_rows + row),
        )
        store(sums, seat * n_rows + row, left + right)
        left_gain = load(descent.gains, gains + states[at])
        right_gain = load(descent.gains, gains + N_STATES + states[at])
        credit[at] += summed(left * left_gain + right * right_gain)
    return int(seat)
