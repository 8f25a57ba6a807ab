"""Joint contributions: each step down a tree is credited to all the columns met so far."""

from typing import NamedTuple

import numpy as np

from glasswood.analysis.codes import Floats, Numbers
from glasswood.models.probes import ForestProbe


class Joint(NamedTuple):
    baseline: Floats  # (outputs,)
    sets: list[list[int]]  # of columns, largest contributions first
    values: Floats  # (rows, sets + 1, outputs); the last is that of all the other sets
    n_sets: int

    def plus(self, members: list[int], credit: Floats) -> "Joint":
        """With more credit for one set, in the only output."""
        sets, values, is_new = self.sets, self.values.copy(), members not in self.sets
        if is_new:
            sets, values = [members, *sets], np.insert(values, 0, 0, axis=1)
        values[:, sets.index(members), 0] += credit
        order = np.argsort(-np.abs(values[:, :-1, 0]).sum(axis=0), kind="stable")
        sets, values = [sets[at] for at in order], values[:, [*order, -1]]
        return Joint(self.baseline, sets, values, self.n_sets + is_new)


def joint_contributions(probe: ForestProbe, features: Floats, owners: Numbers, most: int) -> Joint:
    forest, n_rows = probe.forest, len(features)
    paths = paths_to(forest.leaves(features, probe.n_threads).ravel(), forest.parents())
    columns = owners[forest.sources][forest.trees.nodes["question"][paths[:, :-1]] // 2]
    walks, depths = np.nonzero(paths[:, 1:] != paths[:, :-1])
    keys = set_keys(columns)[walks, depths]
    _, examples, sets = np.unique(keys, return_index=True, return_inverse=True)
    # A row's steps that belong to one set are summed before they are sized.
    entries, of_step = np.unique(sets * n_rows + walks // forest.n_trees, return_inverse=True)
    entry_sets, entry_rows = np.divmod(entries, n_rows)
    before, after = paths[walks, depths], paths[walks, depths + 1]

    def credits(output: int) -> Floats:
        values = forest.trees.values[:, output]
        return np.bincount(of_step, values[after] - values[before]) / forest.n_trees

    outputs = range(forest.n_outputs)
    sizes = np.bincount(entry_sets, sum(np.abs(credits(output)) for output in outputs))
    top = np.argsort(-sizes, kind="stable")[:most]
    places = np.full(len(sizes), len(top))
    places[top] = np.arange(len(top))
    values = np.zeros((n_rows, len(top) + 1, forest.n_outputs))
    for output in outputs:
        np.add.at(values[:, :, output], (entry_rows, places[entry_sets]), credits(output))
    members = [np.unique(columns[walks[at], : depths[at] + 1]).tolist() for at in examples[top]]
    joint = Joint(forest.trees.values[forest.roots].mean(axis=0), members, values, len(sizes))
    by_trees = joint.baseline[0] + values[:, :, 0].sum(axis=1)
    for feature, added in forest.trend_credits(features, by_trees):
        joint = joint.plus([int(owners[feature])], added)
    return joint


def paths_to(leaves: Numbers, parents: Numbers) -> Numbers:
    """The nodes from the root to each leaf. A short path first waits at its root."""
    levels = [leaves]
    while ((above := parents[levels[-1]]) >= 0).any():
        levels.append(np.where(above >= 0, above, levels[-1]))
    return np.stack(levels[::-1], axis=1)


def set_keys(columns: Numbers) -> Numbers:
    """For each step, a number that stands for the set of columns so far, whatever their order.

    It is the sum of a random 64-bit tag for each, which unlike a bit for each does not grow with
    the table's width. Among a million sets, two share one less than once in ten million.
    """
    tags = np.random.default_rng(0).integers(-(2**63), 2**63, columns.max(initial=0) + 1)
    order = columns.argsort(axis=1, kind="stable")
    ordered, is_new = np.take_along_axis(columns, order, axis=1), np.empty(columns.shape, np.bool_)
    np.put_along_axis(is_new, order, np.diff(ordered, axis=1, prepend=-1) > 0, axis=1)
    return np.cumsum(tags[columns] * is_new, axis=1)
