"""The grower: one tree, depth first, for any criterion."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.criteria import Criterion
from glasswood.kernels.heirloom import hand_down, no_heirloom, search_heirloom
from glasswood.kernels.jit import helper
from glasswood.kernels.ledger import Rows, is_pure, measure, weight_of, write_leaf
from glasswood.kernels.limits import Limits, in_units, keep_within, share_bounds
from glasswood.kernels.memory import is_raised
from glasswood.kernels.nodes import Trees
from glasswood.kernels.partition import partition
from glasswood.kernels.ranks import RankTable
from glasswood.kernels.search import find_split
from glasswood.kernels.tally import Split, no_split
from glasswood.kernels.workspace import Rules, Workspace

UNMEASURED = 0
REMEASURE_AFTER = 512
"""Units are chosen afresh once a node is this many times smaller than the one that chose them."""

LEVELS_TO_MEND = 3
"""A cut at a bin's edge may be a little off. This many levels of splits below it can mend that."""

FAINT_GAIN = 2.0**18
FAINT_WEIGHT = 2**8
"""Per row, in units. Under these, rounding could have decided the split."""


class Pending(NamedTuple):
    """A node that has its rows, but is not yet a split or a leaf."""

    node: int
    start: int
    end: int
    depth: int
    n_constant: int  # features known to be constant here
    measured_size: int  # rows in the ancestor that chose the units


@helper
def grow_tree(
    table: RankTable,
    criterion: Criterion,
    rules: Rules,
    work: Workspace,
    bag_size: int,
    tree: Trees,
) -> int:
    """Grow a tree on work.rows[:bag_size]. Returns its number of nodes, or 0 if it was stopped."""
    for feature in range(len(table.masks)):
        work.features[feature] = feature
    is_monotonic = len(rules.signs) > 0
    min_weight = rules.min_weight_share * weight_of(work.ledger, work.rows[:bag_size])
    # Strict limits need each node's own units, and an heirloom's bins are neither exact nor random.
    is_strict = is_monotonic or min_weight > 0
    inherits = not (is_strict or rules.is_exact or rules.random_cuts)
    limits = Limits(rules.min_leaf, False, 0, 0.0, 0.0, rules.signs)
    work.bounds[0, 0], work.bounds[0, 1] = -np.inf, np.inf

    n_nodes, heirloom = 1, no_heirloom()
    n_pending = push(work.pending, 0, Pending(0, 0, bag_size, 0, 0, UNMEASURED))
    while n_pending and not is_raised(work.stop):
        n_pending -= 1
        node, start, end, depth, n_constant, measured_size = peek(work.pending, n_pending)
        rows = work.rows[start:end]

        split = no_split()
        if may_split(criterion, rules, rows, depth):
            if is_strict or not 0 < measured_size <= REMEASURE_AFTER * len(rows):
                gauge = measure(criterion, work.ledger, rows)
                measured_size, heirloom = len(rows), no_heirloom()
                if is_strict:
                    limits = in_units(limits, gauge, min_weight, work.bounds[node * is_monotonic])
            is_near_limit = rules.max_depth - depth <= LEVELS_TO_MEND
            if heirloom.first_size and not is_near_limit:
                split = search_heirloom(heirloom, table, criterion, rules, work, limits, n_constant)
            if split.gain < 0:
                heirloom = no_heirloom()
                sees_all = rules.root_sees_all and depth == 0
                n_draws = len(table.masks) if sees_all else rules.max_features
                split, n_constant = find_split(
                    table, criterion, rules, work, rows, limits, n_constant, n_draws, is_near_limit
                )
        if split.gain < 0:
            set_node(tree, node, np.inf, node, 0)
            tree.weights[node] = write_leaf(criterion, work.ledger, rows, tree.values[node])
            if is_monotonic:
                keep_within(work.bounds[node], tree.values[node])
            heirloom = no_heirloom()
            continue
        if measured_size > len(rows) and is_faint(split, len(rows)):
            again = Pending(node, start, end, depth, n_constant, UNMEASURED)
            n_pending = push(work.pending, n_pending, again)
            continue

        threshold = partition(table, split, rows, work.spare_rows)
        set_node(tree, node, threshold, n_nodes, 2 * split.feature + split.missing_goes_right)
        if is_monotonic:
            write_leaf(criterion, work.ledger, rows[: split.left_size], tree.values[n_nodes])
            write_leaf(criterion, work.ledger, rows[split.left_size :], tree.values[n_nodes + 1])
            share_bounds(work.bounds, node, n_nodes, rules.signs[split.feature], tree.values)
        middle = start + split.left_size
        left = Pending(n_nodes, start, middle, depth + 1, n_constant, measured_size)
        right = Pending(n_nodes + 1, middle, end, depth + 1, n_constant, measured_size)
        n_nodes += 2
        # The larger child grows next, while the histogram is still its parent's.
        smaller, larger = (left, right) if middle - start < end - middle else (right, left)
        n_pending = push(work.pending, push(work.pending, n_pending, smaller), larger)
        if inherits:
            kept, shed = (
                work.rows[larger.start : larger.end],
                work.rows[smaller.start : smaller.end],
            )
            heirloom = hand_down(heirloom, table, criterion, rules, work, kept, shed, n_constant)
    if n_pending:
        return 0
    average_upwards(tree, n_nodes)
    return n_nodes


@helper
def may_split(criterion: Criterion, rules: Rules, rows: Rows, depth: int) -> bool:
    is_large_enough = len(rows) >= max(rules.min_split, 2 * rules.min_leaf)
    return is_large_enough and depth < rules.max_depth and not is_pure(criterion, rows)


@helper
def is_faint(split: Split, size: int) -> bool:
    """Whether the node's rows differ too little for units that an ancestor chose."""
    return split.gain < FAINT_GAIN * size or split.weight < FAINT_WEIGHT * size


@helper
def set_node(tree: Trees, node: int, threshold: float, left: int, question: int) -> None:
    record = tree.nodes[node]
    record["threshold"], record["left"], record["question"] = threshold, left, question


@helper
def average_upwards(tree: Trees, n_nodes: int) -> None:
    for node in range(n_nodes - 1, -1, -1):
        left = np.int64(tree.nodes[node]["left"])
        if left != node:
            average_children(tree, np.uint64(node), np.uint64(left))


@helper
def average_children(tree: Trees, node: np.uint64, left: np.uint64) -> None:
    """Give a split its weight and value from its children, so that rows are summed once."""
    right = left + np.uint64(1)
    weight = tree.weights[node] = tree.weights[left] + tree.weights[right]
    right_share = tree.weights[right] / weight
    mean, low, high = tree.values[node], tree.values[left], tree.values[right]
    for output in range(np.uint64(len(mean))):
        mean[output] = low[output] + right_share * (high[output] - low[output])


@helper
def push(stack: NDArray[np.int64], height: int, pending: Pending) -> int:
    for field in range(len(pending)):
        stack[height, field] = pending[field]
    return height + 1


@helper
def peek(stack: NDArray[np.int64], height: int) -> Pending:
    fields = stack[height]
    return Pending(fields[0], fields[1], fields[2], fields[3], fields[4], fields[5])
