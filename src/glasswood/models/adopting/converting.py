"""scikit-learn's trees and forests, as a Forest that sends every row the same way."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from glasswood.forest.model import Forest
from glasswood.kernels.nodes import Trees, empty_trees
from glasswood.threads import each

HOMES = "sklearn.tree._classes", "sklearn.ensemble._forest"
METHODS = "predict", "predict_proba", "_validate_X_predict"
FAR = np.float32(np.inf)


def is_convertible(model: Any) -> bool:
    """Whether it predicts by scikit-learn's own walk, on thresholds alone. A subclass may not."""
    return is_stock(model) and all(map(is_stock, members_of(model)))


def is_stock(model: Any) -> bool:
    methods = [getattr(model, name) for name in METHODS if hasattr(model, name)]
    return (
        all(getattr(method, "__module__", None) in HOMES for method in methods)
        and getattr(model, "categorical_features", None) is None
    )


def members_of(model: Any) -> list[Any]:
    return list(getattr(model, "estimators_", [model]))


def converted(model: Any, n_threads: int) -> Forest:
    theirs = [member.tree_ for member in members_of(model)]
    starts = np.cumsum([0, *(tree.node_count for tree in theirs)], dtype=np.int64)
    ours = empty_trees(starts[-1], theirs[0].value.shape[2])

    def convert(number: int) -> None:
        copy_tree(theirs[number], ours.part(slice(*starts[number : number + 2])))

    each(convert, range(len(theirs)), n_threads)
    return Forest(ours, starts[:-1], model.n_features_in_)


def copy_tree(tree: Any, ours: Trees) -> None:
    """The children of the k-th split go to 2k + 1 and 2k + 2, and so after their parent."""
    is_split = tree.children_left >= 0
    splits = np.flatnonzero(is_split)
    order = np.zeros(tree.node_count, np.intp)  # their number for each of our nodes
    order[1::2], order[2::2] = tree.children_left[splits], tree.children_right[splits]
    ours.values[:], ours.weights[:] = tree.value[order, 0], tree.weighted_n_node_samples[order]

    places = np.zeros_like(order)
    places[order] = np.arange(len(order))
    places, nodes = places[splits], ours.nodes
    nodes["threshold"], nodes["left"], nodes["question"] = np.inf, np.arange(len(order)), 0
    nodes["threshold"][places] = last_to_go_left(tree.threshold[splits])
    nodes["left"][places] = np.arange(1, len(order), 2)
    nodes["question"][places] = 2 * tree.feature[splits] + (tree.missing_go_to_left[splits] == 0)


def last_to_go_left(thresholds: NDArray[np.float64]) -> NDArray[np.float64]:
    """The largest double that is within each threshold once it has been rounded to 32 bits."""
    with np.errstate(over="ignore"):
        near = thresholds.astype(np.float32)
        across = np.nextafter(near, np.where(near > thresholds, -FAR, FAR))
        middles: NDArray[np.float64] = (near.astype(np.float64) + across) / 2
        rounds_up = middles.astype(np.float32) > thresholds
    middles[rounds_up] = np.nextafter(middles[rounds_up], -np.inf)
    return middles
