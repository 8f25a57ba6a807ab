"""The training rows that fall into the same leaves as other rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from glasswood.models.probes import ForestProbe
from glasswood.progress import tracked
from glasswood.threads import pieces

MOST_AT_ONCE = 2_000_000
"""Leaves that are looked up, and pairs of rows that are counted."""


class Matches(NamedTuple):
    """Pairs, by row, and for each row the closest first. Ties go to the earlier training row."""

    rows: NDArray[np.int64]
    neighbours: NDArray[np.int64]
    n_trees: NDArray[np.int64]  # in which the two share a leaf; never 0


def nearest(
    probe: ForestProbe, features: NDArray[np.float64], training: NDArray[np.float64], k: int
) -> Matches:
    """The training rows pass by in blocks, and each row keeps its best `k` so far."""
    forest, n_threads = probe.predictor
    wanted, own = np.unique(forest.leaves(features, n_threads), return_inverse=True)
    numbers = np.full(len(forest.trees.nodes), -1, np.int32)
    numbers[wanted] = np.arange(len(wanted))
    own = own.reshape(len(features), -1)
    asking = incidence(own, len(wanted))
    best = Matches(*np.empty((3, 0), np.int64))
    blocks = pieces(len(training), block_size(probe))
    for block in tracked(blocks, len(blocks), "Looking for similar rows"):
        leaves = numbers[forest.leaves(training[block], n_threads)]
        members = incidence(leaves, len(wanted)).T.tocsr()
        most_pairs = min(len(leaves), np.diff(members.indptr)[own].sum(axis=1).max())
        found = [best]
        for some in pieces(len(features), max(1, MOST_AT_ONCE // max(1, most_pairs))):
            shared = (asking[some] @ members).tocoo()
            rows, neighbours, n_trees = np.array([*shared.coords, shared.data], np.int64)
            found.append(closest(Matches(rows + some.start, neighbours + block.start, n_trees), k))
        best = closest(Matches(*map(np.concatenate, zip(*found, strict=True))), k)
    return best


def block_size(probe: ForestProbe) -> int:
    return max(1, MOST_AT_ONCE // max(probe.forest.n_trees, probe.forest.n_features))


def incidence(leaves: NDArray[np.integer], n_leaves: int) -> csr_array:
    """From (rows, trees) to a (rows, leaves) of ones. A leaf of -1 is left out."""
    is_kept = leaves >= 0
    starts = np.append(0, is_kept.sum(axis=1).cumsum())
    ones = np.ones(starts[-1], np.int32)
    return csr_array((ones, leaves[is_kept], starts), shape=(len(leaves), n_leaves))


def closest(pairs: Matches, k: int) -> Matches:
    rows, neighbours, n_trees = pairs
    # One key sorts several times faster than three.
    ranks = rows * (n_trees.max(initial=0) + 1) - n_trees
    order = np.argsort(ranks * (neighbours.max(initial=0) + 1) + neighbours)
    turns = np.arange(len(order)) - np.searchsorted(rows[order], rows[order])
    return Matches(*(part[order[turns < k]] for part in pairs))
