"""A Forest as steps of an ONNX graph."""

import numpy as np
from numpy.typing import NDArray

from glasswood.forest.line import Line
from glasswood.forest.model import Forest
from glasswood.store.graph import ML, MOST_BYTES, Graph, too_large
from glasswood.store.trees import lay_out, tree_sizes

BYTES_PER_NODE = 17
"""The least that the operator's attributes take."""


def mean_of_trees(graph: Graph, forest: Forest, features: str) -> str:
    """From (rows, features) to (rows, outputs)."""
    sizes = tree_sizes(forest)
    if sizes.sum() * BYTES_PER_NODE > MOST_BYTES:
        raise too_large()
    places, numbers = lay_out(forest.roots, sizes)
    nodes, trees = forest.trees.nodes[places], np.repeat(np.arange(forest.n_trees), sizes)
    is_leaf = nodes["left"] == numbers
    values = forest.trees.values[places[is_leaf]]
    splits = splits_of(nodes, numbers, trees, forest)
    features = with_places(graph, forest, features)

    def ensemble(targets: NDArray[np.int64], weights: NDArray[np.float64]) -> str:
        leaves = {"leaf_targetids": targets.tolist(), "leaf_weights": weights.astype(np.float64)}
        n_targets = int(targets.max()) + 1
        return graph.step(
            "TreeEnsemble", features, domain=ML, n_targets=n_targets, **splits, **leaves
        )

    if forest.n_outputs == 1:
        totals = ensemble(np.zeros(len(values), np.int64), values[:, 0])
    else:
        # The operator's leaves hold one number, so each tree gives that of a row in a table.
        table, rows = distinct_rows(values)
        found = graph.cast(ensemble(trees[is_leaf], rows.astype(np.float64)), np.int64)
        votes = graph.step("Gather", graph.constant(table), found)
        totals = graph.step("ReduceSum", votes, graph.constant([1], np.int64), keepdims=0)
    means = graph.step("Div", totals, graph.constant(forest.n_trees))
    for line in forest.trend:
        means = graph.step("Add", means, along(graph, line, features))
    return graph.step("Clip", means, graph.constant(0.0)) if forest.stops_at_zero else means


def along(graph: Graph, line: Line, features: str) -> str:
    slope, centre, low, high = map(graph.constant, line[1:5])
    values = graph.step("Gather", features, graph.constant([line.feature], np.int64), axis=1)
    is_finite = graph.step("Less", graph.step("Abs", values), graph.constant(np.inf))
    known = graph.step("Clip", graph.step("Where", is_finite, values, centre), low, high)
    return graph.step("Mul", slope, graph.step("Sub", known, centre))


def distinct_rows(values: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """As bytes, rows sort far faster than they do by `axis`."""
    distinct, rows = np.unique(values.view(f"V{values[0].nbytes}").ravel(), return_inverse=True)
    return distinct.view(np.float64).reshape(len(distinct), -1), rows


def splits_of(
    nodes: NDArray[np.void], numbers: NDArray[np.int64], trees: NDArray[np.int64], forest: Forest
) -> dict[str, object]:
    """The operator numbers splits and leaves apart. A lone leaf needs a split that leads to it."""
    is_leaf = nodes["left"] == numbers
    is_listed = ~is_leaf | (numbers == 0)
    ids = np.where(is_leaf, is_leaf.cumsum(), is_listed.cumsum()) - 1
    lefts = (np.arange(len(nodes)) - numbers + nodes["left"])[is_listed]
    rights = lefts + ~is_leaf[is_listed]
    features, gaps_go_right = np.divmod(nodes["question"][is_listed].astype(np.int64), 2)
    of_places = forest.n_features + (features - forest.n_features) * forest.n_trees
    features = np.where(features < forest.n_features, features, of_places + trees[is_listed])
    return {
        "tree_roots": np.flatnonzero(numbers[is_listed] == 0).tolist(),
        "nodes_modes": np.zeros(len(lefts), np.uint8),  # true if the value is at most the split
        "nodes_featureids": features.tolist(),
        "nodes_splits": nodes["threshold"][is_listed],
        "nodes_missing_value_tracks_true": (1 - gaps_go_right).tolist(),
        "nodes_truenodeids": ids[lefts].tolist(),
        "nodes_trueleafs": is_leaf[lefts].astype(np.int8).tolist(),
        "nodes_falsenodeids": ids[rights].tolist(),
        "nodes_falseleafs": is_leaf[rights].astype(np.int8).tolist(),
    }


def with_places(graph: Graph, forest: Forest, features: str) -> str:
    """After the features, the place that each tree gives to the row's level of each category."""
    orders, parts = forest.orders, [features]
    for feature, first, end in zip(
        orders.features, orders.first_slots, orders.first_slots[1:], strict=False
    ):
        levels = graph.step("Gather", features, graph.constant(feature, np.int64), axis=1)
        is_missing = graph.step("IsNaN", levels)
        slots = graph.step("Where", is_missing, graph.constant(end - first - 1), levels)
        table = graph.constant(orders.places[:, first:end].T, np.uint8)
        places = graph.step("Gather", table, graph.cast(slots, np.int64))
        parts.append(graph.cast(places, np.float64))
    return graph.step("Concat", *parts, axis=1)
