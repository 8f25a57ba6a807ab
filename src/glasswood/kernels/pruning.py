"""Choosing which of a grown tree's splits to keep.

A split does not depend on the order in which nodes grow, so this gives the tree that stopping
early, or growing the best node first, would have given.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.jit import helper, kernel


class Pruning(NamedTuple):
    min_gain: float
    max_splits: int
    cost_of_split: float  # a subtree must gain more than this for each of its splits


@kernel
def choose_nodes(
    lefts: NDArray[np.int64],
    gains: NDArray[np.float64],
    pruning: Pruning,
    heap: NDArray[np.int64],
    is_split: NDArray[np.bool_],
    is_kept: NDArray[np.bool_],
) -> None:
    """Mark the nodes to keep, and those that still split. Both start false; `gains` is used up."""
    size, n_splits = push(heap, 0, gains, 0), 0
    while size and n_splits < pruning.max_splits:
        node, size = pop(heap, size, gains), size - 1
        if lefts[node] != node and gains[node] >= pruning.min_gain:
            is_split[node], n_splits = True, n_splits + 1
            size = push(heap, push(heap, size, gains, lefts[node]), gains, lefts[node] + 1)

    for node in range(len(lefts) - 1, -1, -1):  # each gain becomes its subtree's profit
        profit = 0.0
        if is_split[node]:
            profit = (
                gains[node] - pruning.cost_of_split + gains[lefts[node]] + gains[lefts[node] + 1]
            )
            is_split[node] = profit > 0 or pruning.cost_of_split == 0
        gains[node] = max(profit, 0.0)

    is_kept[0] = True
    for node in range(len(lefts)):
        is_split[node] &= is_kept[node]
        if is_split[node]:
            is_kept[lefts[node]] = is_kept[lefts[node] + 1] = True


@helper
def push(heap: NDArray[np.int64], size: int, gains: NDArray[np.float64], node: int) -> int:
    place = size
    while place and gains[heap[(place - 1) // 2]] < gains[node]:
        heap[place], place = heap[(place - 1) // 2], (place - 1) // 2
    heap[place] = node
    return size + 1


@helper
def pop(heap: NDArray[np.int64], size: int, gains: NDArray[np.float64]) -> int:
    """The node of the greatest gain."""
    best, last, place = heap[0], heap[size - 1], 0
    while 2 * place + 1 < size - 1:
        child = 2 * place + 1
        if child + 1 < size - 1 and gains[heap[child + 1]] > gains[heap[child]]:
            child += 1
        if gains[heap[child]] <= gains[last]:
            break
        heap[place], place = heap[child], child
    heap[place] = last
    return int(best)
