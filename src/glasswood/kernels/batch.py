"""The grower's entry point. Small trees go several to a call, since a call costs as much as one."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.kernels.channels import arrange
from glasswood.kernels.criteria import Criterion
from glasswood.kernels.grow import grow_tree
from glasswood.kernels.jit import helper, kernel
from glasswood.kernels.ledger import Rows
from glasswood.kernels.nodes import Trees
from glasswood.kernels.ranks import RankTable
from glasswood.kernels.workspace import Rules, Workspace


class Batch(NamedTuple):
    draws: Rows  # (trees, draws): rows of the table, in any order, with repeats
    seeds: NDArray[np.uint64]  # (trees,): for the choices inside each tree
    weights: NDArray[np.float64]  # (rows,): of one draw of each row; or empty, for all 1


@kernel
def grow_trees(
    table: RankTable,
    criterion: Criterion,
    rules: Rules,
    batch: Batch,
    work: Workspace,
    trees: Trees,
    sizes: NDArray[np.int64],
) -> None:
    """Grow trees end to end into `trees`, and write their numbers of nodes: 0 once stopped."""
    root = 0
    for number in range(len(sizes)):
        work.chance[0] = batch.seeds[number]
        bag_size = count_draws(batch.draws[number], batch.weights, work)
        arrange(criterion, work.ledger, work.spare_rows[:bag_size], work.rows)
        room = Trees(trees.nodes[root:], trees.values[root:], trees.weights[root:])
        sizes[number] = grow_tree(table, criterion, rules, work, bag_size, room)
        root += sizes[number]


@helper
def count_draws(draws: Rows, each: NDArray[np.float64], work: Workspace) -> int:
    """List the distinct rows drawn in work.spare_rows, and weigh them. Returns how many."""
    weights = work.ledger.weights
    for row in range(len(weights)):
        weights[row] = 0.0
    for drawn in draws:
        weights[drawn] += each[drawn] if len(each) else 1.0
    size = np.uint64(0)
    for row in range(len(weights)):
        work.spare_rows[size] = row
        size += np.uint64(weights[row] > 0)
    return int(np.int64(size))
