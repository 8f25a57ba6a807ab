"""Contributions by decision path."""

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.jit import kernel
from glasswood.kernels.nodes import Trees
from glasswood.kernels.walk import CROWD, Chunk, asked, retire, set_out, step, write_all_places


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
            n_walking = retire(nodes, chunk.walkers[:n_walking], chunk.leaves)  # notes each node
            while n_walking:
                walkers = chunk.walkers[:n_walking]
                step(nodes, cells, walkers, True)
                for output in range(np.uint64(values.shape[1])):
                    for position in range(n_walking):
                        row, child = walkers[position]["row"], walkers[position]["node"]
                        parent = chunk.leaves[row]
                        change = values[child, output] - values[parent, output]
                        owner = owners[asked(nodes[parent])]
                        credits[np.uint64(first) + row, owner, output] += change
                n_walking = retire(nodes, walkers, chunk.leaves)
