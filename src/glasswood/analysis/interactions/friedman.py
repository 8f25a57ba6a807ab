"""Friedman's H: how far two columns' joint effect is from the sum of their own."""

from itertools import combinations
from math import prod
from typing import NamedTuple

import numpy as np

from glasswood.analysis.case import Case
from glasswood.analysis.codes import Floats, Numbers
from glasswood.analysis.dependence.dials import SURVEYED, Dial, dial_for, joint_shares
from glasswood.analysis.dependence.sweeping import MOST_CELLS
from glasswood.analysis.setting import encoded
from glasswood.forest.altering import Block, Grid
from glasswood.progress import tracked
from glasswood.threads import pieces

SCREENING_ROWS, SCREENING_CELLS, BLOCK_ROWS = 256, 200_000, 16
ROUNDING = 1e-9
"""A share of the predictions' size, below which an interaction is only rounding error."""


class Pair(NamedTuple):
    column: str
    other: str
    output: int  # on which it is strongest
    strength: float  # the root mean square of what the columns' own effects leave
    h: float  # the same, as a share of their joint effect


def most_active(case: Case, count: int) -> list[str]:
    """The columns whose shuffling moves predictions most, which bounds all their interactions."""
    schema, names = case.schema, case.schema.names
    if len(names) <= count:
        return names
    most = int(np.clip(SCREENING_CELLS // len(names), BLOCK_ROWS, SCREENING_ROWS))
    rows = case.random().permutation(case.pick(case.usual, most))
    samples = [case.usual.features[rows[some]] for some in pieces(len(rows), BLOCK_ROWS)]
    blocks = [Block(it, np.roll(np.arange(len(it)), 1)[None]) for it in samples]
    groups = [np.arange(span.start, span.stop) for span in schema.features_of.values()]
    activity, found = np.zeros(len(names)), case.probe.shuffled(blocks, groups)
    for sample, shuffled in zip(samples, tracked(found, len(blocks), "Choosing"), strict=True):
        activity += np.square(shuffled[:, :, 0] - case.predict(sample)[:, None]).sum(axis=(0, 2))
    return [names[at] for at in np.argsort(-activity, kind="stable")[:count]]


def varying(case: Case, names: list[str], points: int) -> list[Dial]:
    """Dates fall on any weekday here, since a weekly rhythm can interact too."""
    surveyed = case.pick(case.usual, SURVEYED)
    dials = (dial_for(case, name, surveyed, points, keeps_step=False) for name in names)
    return [dial for dial in dials if len(dial) > 1]


def measure_pairs(case: Case, dials: list[Dial], rows: Numbers) -> list[Pair]:
    """Strongest first. Each row counts at its nearest pair of values."""
    grids = [encoded(case.schema, dial.settings) for dial in dials]
    alone = [mean_over(case, rows, grid) for grid in grids]
    pairs, found = list(combinations(range(len(dials)), 2)), []
    for one, two in tracked(pairs, len(pairs), "Trying pairs"):
        joint = mean_over(case, rows, grids[one], grids[two])
        shares = joint_shares(dials[one], dials[two])
        left = size(joint - alone[one] - alone[two].swapaxes(0, 1), shares)
        left[left <= ROUNDING * np.abs(joint).max()] = 0
        output = len(left) - 1 if len(left) <= 2 else int(left.argmax())
        strength, whole = float(left[output]), float(size(joint, shares)[output])
        h = strength / max(strength, whole) if strength else 0.0
        found.append(Pair(dials[one].name, dials[two].name, output, strength, h))
    return sorted(found, key=lambda pair: -pair.strength)


def mean_over(case: Case, rows: Numbers, *grids: Grid) -> Floats:
    """(points, other points, outputs), on the model's scale."""
    features, n_cells = case.usual.features, prod(len(grid.points) for grid in grids)
    count = MOST_CELLS // max(n_cells * case.target.n_outputs, features.shape[1]) + 1
    sums = (
        case.probe.swept(features[rows[some]], *grids).sum(axis=0)
        for some in pieces(len(rows), count)
    )
    return np.asarray(sum(sums) / len(rows))


def size(effects: Floats, shares: Floats) -> Floats:
    """The standard deviation over the rows, for each output."""
    weights = shares / (shares.sum() or 1)
    centred = effects - np.tensordot(weights, effects)
    return np.sqrt(np.tensordot(weights, centred**2))
