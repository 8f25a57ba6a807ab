"""A small forest that learns how far errors reach, below and above a prediction.

Its *clues* are a row's features, its prediction and the spread between trees. It splits on the size
of the error, and each leaf then holds a low and a high quantile of its rows' errors.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from glasswood.forest.bags import Bags
from glasswood.forest.fit import fit_forest
from glasswood.forest.model import Forest
from glasswood.forest.spread import Votes
from glasswood.kernels.workspace import Rules

N_TREES = 16
SMALLEST_LEAF = 12
TAIL = 0.05
SHORTER_SIDE = 0.1
"""Of a leaf's whole range. Its errors may all have had one sign, but the next need not."""


def clues_in(votes: Votes) -> NDArray[np.float64]:
    return np.concatenate(votes, axis=1, dtype=np.float64)


def fit_reach(
    clues: NDArray[np.float64], errors: NDArray[np.float64], n_threads: int, *, is_even: bool
) -> Forest:
    """Its two outputs are distances, down and up, which are the same if it `is_even`."""
    (n_rows, n_clues), sizes = clues.shape, np.abs(errors)
    leaf = max(SMALLEST_LEAF, round(n_rows**0.5 / 2))
    rules = Rules(-(-n_clues // 2), leaf, min_split=2, max_depth=n_rows, random_cuts=False)
    bags = Bags(n_rows, n_rows, replace=True, seed=0)
    tamed = np.log1p(sizes / (sizes.mean() or 1))  # or a few outliers would choose every split
    forest = fit_forest(clues, tamed, "squared_error", rules, bags, range(N_TREES), n_threads)

    ascending = np.argsort(errors)
    leaves = forest.leaves(clues[ascending], n_threads).ravel()
    by_leaf = errors[ascending][np.argsort(leaves, kind="stable") // N_TREES]
    reached, counts = np.unique(leaves, return_counts=True)
    ends, n_beyond = counts.cumsum(), (TAIL * counts).astype(np.int64)
    distances = np.stack([-by_leaf[ends - counts + n_beyond], by_leaf[ends - 1 - n_beyond]], axis=1)
    distances = np.maximum(distances, SHORTER_SIDE * distances.sum(axis=1, keepdims=True))

    values = np.zeros((len(forest.trees.values), 2))
    values[reached] = distances.mean(axis=1, keepdims=True) if is_even else distances
    return with_values(forest, values)


def sharpened(reach: Forest, power: float, unit: float) -> Forest:
    """Leaves blur noisy rows with quiet ones. A power above 1 draws them apart again."""
    return with_values(reach, unit * (reach.trees.values / unit) ** power)


def with_values(forest: Forest, values: NDArray[np.float64]) -> Forest:
    return replace(forest, trees=forest.trees._replace(values=values))
