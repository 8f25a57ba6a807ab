"""Contributions by decision path."""

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.jit import kernel
from glasswood.kernels.nodes import Trees
from glasswood.kernels.walk import CROWD, Chunk, asked, child_of, retire, set_out, write_all_places


@kernel
def credit_paths(
    trees: Trees,
    roots: NDArray[np.int64],
    chunk: Chunk,
    owners: NDArray[np.uint32],
    credits: NDArray[np.float64],
) -> None:
    """Add each step's change of value to the owner of its cell, in (rows, owners, outputs)."""
    for tree in range(len(roots)):
        nodes, values = trees.nodes[roots[tree] :], trees.values[roots[tree] :]
        write_all_places(chunk, tree)
        for first in range(0, chunk.n_rows, CROWD):
            n_walking, cells = set_out(tree, chunk, first), chunk.cells[first * chunk.width :]
            while n_walking:
                for walker in chunk.walkers[:n_walking]:
                    parent, node = walker["node"], nodes[walker["node"]]
                    walker["node"] = child = child_of(node, cells, walker["first_cell"], True)
                    credit = credits[np.uint64(first) + walker["row"], owners[asked(node)]]
                    for output in range(np.uint64(len(credit))):
                        credit[output] += values[child, output] - values[parent, output]
                n_walking = retire(nodes, chunk.walkers[:n_walking], chunk.leaves)
