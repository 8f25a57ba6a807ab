"""Trees from the few numbers that a model file keeps of them.

A tree starts as one leaf. Its split number s gives the children 2s + 1 and 2s + 2 to a leaf that
exists by then, so whatever can be unpacked is a tree, with no cycle and no node left over.

Unlike other kernels, this one trusts no number that it is given, only the lengths of the arrays.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.grow import average_children, set_node
from glasswood.kernels.jit import helper, kernel
from glasswood.kernels.nodes import Trees


class Packed(NamedTuple):
    """Some trees end to end. Their leaves come in the order of their nodes."""

    n_splits: NDArray[np.uint32]  # (trees,)
    parents: NDArray[np.uint32]  # (splits,): the node that is split, counted from its root
    thresholds: NDArray[np.float64]  # (splits,)
    questions: NDArray[np.uint32]  # (splits,)
    weights: NDArray[np.float64]  # (leaves,)
    n_entries: NDArray[np.uint32]  # (leaves,): how many of the leaf's values are not zero
    outputs: NDArray[np.uint32]  # (entries,)
    amounts: NDArray[np.float64]  # (entries,)
    are_totals: bool  # whether a value is its amount over the leaf's weight, or the amount itself


@kernel
def unpack_trees(packed: Packed, width: int, trees: Trees, leaves: NDArray[np.uint32]) -> bool:
    """Fill `trees`, whose values are zero. False if they would not be sound on rows this wide.

    `leaves` is scratch memory, with room for the nodes of any one tree.
    """
    first_split = entry = 0
    for number in range(len(packed.n_splits)):
        n_splits: Any = np.int64(packed.n_splits[number])
        root = 2 * first_split + number
        tree = Trees(trees.nodes[root:], trees.values[root:], trees.weights[root:])
        if not make_splits(packed, first_split, n_splits, width, tree):
            return False
        list_leaves(tree, 2 * n_splits + 1, leaves)
        entry = fill_leaves(packed, first_split + number, entry, leaves[: n_splits + 1], tree)
        if entry < 0:
            return False
        for split in range(n_splits - 1, -1, -1):
            parent = packed.parents[np.uint64(first_split + split)]
            average_children(tree, np.uint64(parent), np.uint64(2 * split + 1))
        first_split += n_splits
    return entry == len(packed.amounts)


@helper
def make_splits(packed: Packed, first: int, n_splits: int, width: int, tree: Trees) -> bool:
    set_node(tree, 0, np.inf, 0, 0)
    for number in range(n_splits):
        split, left = np.uint64(first + number), 2 * number + 1
        parent, question = packed.parents[split], packed.questions[split]
        is_leaf = parent < left and tree.nodes[parent]["left"] == parent
        can_go_right = (packed.thresholds[split] < np.inf) | (question & 1)
        if not (is_leaf and can_go_right and question < 2 * width):
            return False
        set_node(tree, parent, packed.thresholds[split], left, question)
        set_node(tree, left, np.inf, left, 0)
        set_node(tree, left + 1, np.inf, left + 1, 0)
    return True


@helper
def list_leaves(tree: Trees, n_nodes: int, leaves: NDArray[np.uint32]) -> None:
    n_found = np.uint64(0)
    for node in range(np.uint64(n_nodes)):
        leaves[n_found] = node  # a branch would be a coin toss
        n_found += np.uint64(tree.nodes[node]["left"] == node)


@helper
def fill_leaves(
    packed: Packed, first: int, entry: int, leaves: NDArray[np.uint32], tree: Trees
) -> int:
    """Returns the entry after these leaves' last, or -1 if one of them is not sound."""
    for number in range(len(leaves)):
        node, leaf = leaves[number], np.uint64(first + number)
        weight, end = packed.weights[leaf], entry + np.int64(packed.n_entries[leaf])
        if not (0 < weight < np.inf and end <= len(packed.amounts)):
            return -1
        tree.weights[node] = weight
        while entry < end:
            output, value = packed.outputs[np.uint64(entry)], packed.amounts[np.uint64(entry)]
            value = value / weight if packed.are_totals else value
            if not (output < tree.values.shape[1] and abs(value) < np.inf):
                return -1
            tree.values[node, output] = value
            entry += 1
    return entry
