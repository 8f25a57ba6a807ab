"""Slow, obvious versions of what the kernels do, to check them against."""

from itertools import pairwise

import numpy as np


def impurity(targets, weights, criterion):
    """A node's impurity, times its weight."""
    if criterion == "squared_error":
        return weights @ (targets - np.average(targets, weights=weights)) ** 2
    shares = np.bincount(targets, weights) / weights.sum()
    shares = shares[shares > 0]
    return weights.sum() * (
        1 - shares @ shares if criterion == "gini" else -shares @ np.log(shares)
    )


def gain(targets, weights, goes_left, criterion):
    sides = (impurity(targets[side], weights[side], criterion) for side in (goes_left, ~goes_left))
    return impurity(targets, weights, criterion) - sum(sides)


def valid_cuts(features, min_leaf):
    """Every way to part the rows on one feature, with its missing values on either side."""
    for column in features.T:
        is_missing = np.isnan(column)
        for value in np.unique(column[~is_missing]):
            for goes_left in [column <= value] + [
                (column <= value) | is_missing
            ] * is_missing.any().item():
                if min_leaf <= goes_left.sum() <= len(column) - min_leaf:
                    yield goes_left


def visit(forest, features, tree=0):
    """Yield each node's index, depth and rows, and which of them go left (None in a leaf)."""
    root, orders = forest.roots[tree], forest.orders
    for feature, (first, end) in zip(orders.features, pairwise(orders.first_slots), strict=True):
        places = orders.places[tree, first:end]
        levels = np.nan_to_num(features[:, feature], nan=-1).astype(int)
        features = np.column_stack([features, places[levels]])
    pending = [(0, 0, np.arange(len(features)))]
    while pending:
        node, depth, rows = pending.pop()
        threshold, left, question = forest.trees.nodes[root + node].item()
        if left == node:
            yield root + node, depth, rows, None
            continue
        values = features[rows, question // 2]
        goes_left = np.where(np.isnan(values), question % 2 == 0, values <= threshold)
        yield root + node, depth, rows, goes_left
        pending += [(left, depth + 1, rows[goes_left]), (left + 1, depth + 1, rows[~goes_left])]


def predict_each_tree(forest, features):
    predictions = np.empty((len(features), forest.n_trees, forest.n_outputs))
    for tree in range(forest.n_trees):
        for node, _, rows, goes_left in visit(forest, features, tree):
            if goes_left is None:
                predictions[rows, tree] = forest.trees.values[node]
    return predictions
