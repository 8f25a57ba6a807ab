"""Giving each split more or less say in a tree's values, by the size of its node."""

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.grow import average_upwards
from glasswood.kernels.jit import kernel
from glasswood.kernels.nodes import Trees


@kernel
def reweigh(
    tree: Trees,
    plain: NDArray[np.float64],
    sizes: NDArray[np.float64],
    strengths: NDArray[np.float64],
    low: float,
    high: float,
) -> None:
    """Write the tree's values from the `plain` ones, which are another array of the same shape.

    A split of a node that weighs up to sizes[k] moves its children from it strengths[k] times as
    far as it did. The last size is infinite. Leaves are then kept between `low` and `high`.
    """
    values = tree.values
    for output in range(values.shape[1]):
        values[0, output] = plain[0, output]
    for node in range(len(tree.nodes)):
        left, band = np.int64(tree.nodes[node]["left"]), 0
        for size in sizes:
            band += tree.weights[node] > size
        for output in range(values.shape[1]):
            if left == node:
                values[node, output] = min(max(values[node, output], low), high)
                continue
            for child in range(left, left + 2):
                step = plain[child, output] - plain[node, output]
                values[child, output] = values[node, output] + strengths[band] * step
    average_upwards(tree, len(tree.nodes))
