"""Choosing the leaf size. Noisy targets, and a changing world, call for larger leaves."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from glasswood.forest.loss import squared_errors
from glasswood.models.model import ThreadedForest

LEAF_SIZES = 3, 10, 30, 100
PILOT_TREES = 8
FEWEST_ROWS, MOST_ROWS = 2_000, 250_000
"""With fewer, the choice would be a toss of a coin."""

MOST_CELLS = 2_000_000
WORTH_A_STEP, WORTH_THE_FINEST = 0.998, 0.98


def choose_leaf_size(
    grow: Callable[[int], ThreadedForest],
    features: NDArray[np.float64],
    targets: NDArray[np.float64],
    n_trees: int,
    may_be_finest: bool,
) -> int:
    """Step up while a pilot forest, grown on other rows, does better on these; or else down."""

    def error(leaf_size: int) -> float:
        forest, n_threads = grow(leaf_size)
        rows = slice(MOST_CELLS // (forest.n_trees * forest.n_outputs))
        each = forest.predict_each_tree(features[rows], n_threads)
        # Small leaves make trees disagree more, but most of that averages out in the full forest.
        excess = each.var(axis=1, ddof=1).sum(axis=1) * (1 / forest.n_trees - 1 / n_trees)
        return float((squared_errors(targets[rows], each.mean(axis=1)) - excess).mean())

    chosen, least = LEAF_SIZES[0], error(LEAF_SIZES[0])
    for leaf_size in LEAF_SIZES[1:]:
        if (found := error(leaf_size)) >= WORTH_A_STEP * least:
            break
        chosen, least = leaf_size, found
    # The finest trees take twice the room, and twice as long to explain.
    is_worth_trying = may_be_finest and chosen == LEAF_SIZES[0]
    return 1 if is_worth_trying and error(1) < WORTH_THE_FINEST * least else chosen
