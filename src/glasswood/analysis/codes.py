"""One column of some usual rows, or their target, as plain numbers."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from glasswood.analysis.case import Case

Floats: TypeAlias = NDArray[np.float64]
Numbers: TypeAlias = NDArray[np.int64]


def codes_of(case: Case, name: str, rows: Numbers, part: int = 0) -> Floats:
    """For some usual rows: a number, a level's number or a part of a date; NaN for missing."""
    schema, usual = case.schema, case.usual
    if name in schema.expansions:
        return schema.column(name).encode(usual.frame[name].gather(rows))[part].to_numpy()
    return usual.features[:, schema.features_of[name].start + part][rows]


def commonest(codes: Floats, n_levels: int, most: int) -> Numbers:
    """The numbers of the commonest levels that occur, ascending."""
    counts = np.bincount(np.fmin(codes, n_levels).astype(np.int64), minlength=n_levels)[:n_levels]
    met = np.flatnonzero(counts)
    return np.sort(met[np.argsort(-counts[met], kind="stable")[:most]])


def outcomes_of(case: Case, rows: Numbers, output: int) -> Floats:
    """On the model's scale; or 1 for the rows of one class, and 0 for the rest."""
    targets = case.usual.targets[rows]
    return np.asarray(targets if case.target.classes is None else targets == output, np.float64)


def spread_of(outcomes: Floats) -> float:
    """The mean deviation, which for a rare class is about as small as its share."""
    return float(np.abs(outcomes - outcomes.mean()).mean())
