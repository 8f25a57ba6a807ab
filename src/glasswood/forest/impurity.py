"""What each split gained, worked out from the nodes' values, and pruning by that."""

import heapq
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from glasswood.forest.model import Forest
from glasswood.kernels.nodes import Trees
from glasswood.kernels.pruning import Pruning, choose_nodes

CriterionName: TypeAlias = Literal["squared_error", "poisson", "gini", "entropy"]


def gains_of(tree: Trees, criterion: CriterionName, n_targets: int) -> NDArray[np.float64]:
    """The fall in impurity at each node of one tree, times its share of the weight; 0 in a leaf.

    In scikit-learn's units: entropy is in bits, and Poisson's impurity is half the deviance.
    """
    lefts = tree.nodes["left"]
    (splits,) = np.nonzero(lefts != np.arange(len(lefts)))
    gains, parents = np.zeros(len(lefts)), tree.values[splits]
    for children in lefts[splits], lefts[splits] + 1:
        values = tree.values[children]
        if criterion in ("squared_error", "gini"):
            apart = np.square(values - parents)
        else:
            apart = values * log_ratios(values, parents) - (values - parents)
        gains[splits] += tree.weights[children] * apart.sum(axis=1)
    gains /= tree.weights[0] * n_targets * (np.log(2) if criterion == "entropy" else 1)
    return gains.clip(min=0)


def log_ratios(parts: NDArray[np.float64], means: NDArray[np.float64]) -> NDArray[np.float64]:
    """0 where either is 0. A mean can be, if a part is so light that it was rounded away."""
    is_positive = np.minimum(parts, means) > 0
    return np.log(np.divide(parts, means, out=np.ones_like(parts), where=is_positive))


def gains_by_feature(
    forest: Forest, number: int, criterion: CriterionName, n_targets: int
) -> NDArray[np.float64]:
    tree = forest.tree(number)
    asked = forest.sources[tree.nodes["question"] // 2]
    gains = np.bincount(asked, gains_of(tree, criterion, n_targets), forest.n_features)
    return gains.astype(np.float64)


def prune(tree: Trees, gains: NDArray[np.float64], pruning: Pruning) -> Trees:
    lefts = tree.nodes["left"].astype(np.int64)
    is_split, is_kept = np.zeros((2, len(lefts)), np.bool_)
    choose_nodes(lefts, gains.copy(), pruning, np.empty_like(lefts), is_split, is_kept)
    kept = tree.part(is_kept)
    numbers, is_leaf = np.cumsum(is_kept) - 1, ~is_split[is_kept]
    kept.nodes["left"] = np.where(is_split, numbers[lefts], numbers)[is_kept]
    kept.nodes["threshold"][is_leaf], kept.nodes["question"][is_leaf] = np.inf, 0
    return kept


def weakest_links(tree: Trees, gains: NDArray[np.float64]) -> NDArray[np.float64]:
    """The steps of cost-complexity pruning: each one's cost of a split, and the gain that it loses.

    A node's own split takes with it the links below that are stronger than it is.
    """
    lefts = tree.nodes["left"].tolist()
    links: dict[int, list[tuple[float, float, int]]] = {}  # heaps of (-cost, gain, splits)
    for node in reversed(range(len(lefts))):
        if lefts[node] != node:
            few, many = sorted((links.pop(lefts[node] + side, []) for side in (0, 1)), key=len)
            for link in few:
                heapq.heappush(many, link)
            gain, n_splits = float(gains[node]), 1
            while many and -many[0][0] >= gain / n_splits:
                _, more_gain, more_splits = heapq.heappop(many)
                gain, n_splits = gain + more_gain, n_splits + more_splits
            heapq.heappush(many, (-gain / n_splits, gain, n_splits))
            links[node] = many
    return np.array(sorted((-cost, gain) for cost, gain, _ in links.get(0, []))).reshape(-1, 2)


def impurities_at(
    values: NDArray[np.float64],
    nodes: NDArray[np.int64],
    targets: NDArray[Any],
    criterion: CriterionName,
) -> NDArray[np.float64]:
    """For each row, its part in the impurity of its node, which is their weighted mean."""
    columns = targets.reshape(len(targets), -1)
    if criterion == "squared_error":
        terms = np.square(columns - values[nodes])
    elif criterion == "poisson":
        terms = columns * log_ratios(columns, values[nodes])
    else:
        shares = values[nodes[:, None], columns].clip(min=np.finfo(np.float64).tiny)
        terms = 1 - shares if criterion == "gini" else -np.log2(shares)
    means: NDArray[np.float64] = terms.mean(axis=1)
    return means
