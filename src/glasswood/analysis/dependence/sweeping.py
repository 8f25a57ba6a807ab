"""Predictions for rows that take every value of one or two dials."""

from collections.abc import Sequence
from math import prod
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from glasswood.analysis.altering import as_grids, with_values
from glasswood.analysis.case import Case
from glasswood.analysis.codes import Floats, Numbers
from glasswood.analysis.dependence.dials import Dial
from glasswood.errors import InputError
from glasswood.progress import tracked
from glasswood.threads import pieces

Average: TypeAlias = Literal["mean", "median"]

MOST_CELLS = 4_000_000
"""Numbers that are made at once, and that are kept."""

RESIDUE = 1e-12


class Swept(NamedTuple):
    """In the target's own units."""

    means: Floats  # (values[, other values], outputs)
    rows: Numbers  # those whose lines are kept: all, unless they would take too much memory
    lines: Floats  # (rows, values[, other values], outputs)


def sweep(case: Case, dials: Sequence[Dial], rows: Numbers) -> Swept:
    shape = (*map(len, dials), case.target.n_outputs)
    if not (room := MOST_CELLS // prod(shape)):
        raise InputError(
            f"That would be a table of {prod(shape):,} rows, and {MOST_CELLS:,} is the most. "
            "Give fewer points."
        )
    if len(rows) > room:
        rows = case.random().permutation(rows)  # so that the first are a fair sample
    grids = as_grids(case, *(dial.settings for dial in dials))
    features, probe = case.usual.features, case.probe
    blocks = pieces(len(rows), min(room, MOST_CELLS // features.shape[1] + 1))
    total, kept = np.zeros(shape), []
    for block in tracked(blocks, len(blocks), "Trying values"):
        some = rows[block]
        found = probe.swept(features[some], *grids) if grids else one_by_one(case, dials, some)
        lines = case.target.in_own_units(found).reshape(-1, *shape)
        total += lines.sum(axis=0)
        if block.start < room:
            kept.append(lines[: room - block.start])
    return Swept(total / len(rows), rows[:room], np.concatenate(kept) if kept[1:] else kept[0])


def one_by_one(case: Case, dials: Sequence[Dial], rows: Numbers) -> Floats:
    """For when a follower depends on the row as well as on the value."""
    shape = (len(rows), *map(len, dials))
    found = np.empty((prod(shape), case.target.n_outputs))
    batches = pieces(len(found), MOST_CELLS // case.usual.features.shape[1] + 1)
    for batch in tracked(batches, len(batches), "Trying values"):
        numbers = np.arange(*batch.indices(len(found)))
        which, *positions = np.unravel_index(numbers, shape)
        found[batch] = predict_at(case, dials, rows[which], positions)
    return found


def predict_at(
    case: Case, dials: Sequence[Dial], rows: Numbers, positions: Sequence[Numbers]
) -> Floats:
    """Each row takes its own position of each dial. On the model's scale."""
    pairs = zip(dials, positions, strict=True)
    settings = {name: values for dial, at in pairs for name, values in dial.at(at).items()}
    return case.predict(with_values(case, rows, settings))


def without_residue(figures: Floats) -> Floats:
    """Running sums leave a hair's breadth where a prediction is exactly 0."""
    return np.where(np.abs(figures) < RESIDUE * np.abs(figures).max(), 0, figures)
