"""Trees as arrays.

A node's children are `left` and `left + 1`, counted from its tree's root, and stand after it. A
row goes right if its value exceeds the threshold; a missing value goes where the node says. A
leaf leads every row back to itself, so that a walk can take a step without testing for the end.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

NODE = np.dtype(
    [
        ("threshold", np.float64),
        ("left", np.uint32),
        ("question", np.uint32),  # the feature times two, plus one if missing values go right
    ],
    align=True,
)


class Trees(NamedTuple):
    nodes: NDArray[np.void]  # (nodes,) of NODE
    values: NDArray[np.float64]  # (nodes, outputs): the mean target, or the class shares
    weights: NDArray[np.float64]  # (nodes,): of the training rows that reached the node

    def part(self, nodes: slice | NDArray[np.bool_]) -> "Trees":
        return Trees(self.nodes[nodes], self.values[nodes], self.weights[nodes])


def empty_trees(n_nodes: int, n_outputs: int) -> Trees:
    return Trees(np.empty(n_nodes, NODE), np.empty((n_nodes, n_outputs)), np.empty(n_nodes))
