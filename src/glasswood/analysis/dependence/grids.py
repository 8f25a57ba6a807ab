"""Which of a column's values to try: ones that really occur."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from glasswood.analysis.axes import LARGEST, TAIL, inner
from glasswood.analysis.case import Case
from glasswood.data.encoding.columns import DateColumn

Floats: TypeAlias = NDArray[np.float64]
Numbers: TypeAlias = NDArray[np.int64]

FEWEST_DATES = 5


def codes_of(case: Case, name: str, rows: Numbers, part: int = 0) -> Floats:
    """For some usual rows: a number, a level's number or a part of a date; NaN for missing."""
    schema, usual = case.schema, case.usual
    if name in schema.expansions:
        return schema.column(name).encode(usual.frame[name].gather(rows))[part].to_numpy()
    return usual.features[:, schema.features_of[name].start + part][rows]


def commonest(codes: Floats, n_levels: int, most: int) -> tuple[Numbers, int]:
    """The numbers of the commonest levels, ascending, and how many levels occur."""
    counts = np.bincount(np.fmin(codes, n_levels).astype(np.int64), minlength=n_levels)[:n_levels]
    n_met = int(np.count_nonzero(counts))
    return np.sort(np.argsort(-counts, kind="stable")[: min(most, n_met)]), n_met


def in_order(codes: Floats) -> Numbers:
    """The positions of the finite codes, from the least to the greatest."""
    finite = np.flatnonzero(np.abs(codes) < LARGEST)
    return finite[codes[finite].argsort()]


def firsts(ordered: Floats) -> Numbers:
    """Where each distinct value starts."""
    return np.flatnonzero(np.diff(ordered, prepend=-np.inf))


def spread_over(ordered: Floats, points: int) -> Numbers:
    """Positions of quantiles. A placeholder takes one of them, however many rows it has."""
    starts = firsts(ordered)
    if len(starts) <= points:
        return starts
    found = quantiles(ordered, points)
    kept = inner(ordered[found])
    low, high = found[: kept.start], found[kept.stop :]
    if not (n_apart := len(low) + len(high)):
        return found
    start = ordered.searchsorted(ordered[low[0]], "right") if len(low) else 0
    stop = ordered.searchsorted(ordered[high[0]]) if len(high) else None
    return np.concatenate([low, start + quantiles(ordered[start:stop], points - n_apart), high])


def quantiles(ordered: Floats, points: int) -> Numbers:
    """They leave out the very ends, where a model has little to go on."""
    places = (np.linspace(TAIL, 1 - TAIL, points) * (len(ordered) - 1)).round().astype(np.int64)
    if len(typical := places[firsts(ordered[places])]) > min(2, points - 1):
        return typical
    # In a column of nearly all zeros, the quantiles say nothing about the other values.
    starts = firsts(ordered)
    return starts[np.unique(np.linspace(0, len(starts) - 1, points).round().astype(np.int64))]


def in_step(
    column: DateColumn, read: Callable[[Numbers, int], Floats], rows: Numbers
) -> tuple[Numbers, Sequence[str]]:
    """Rows on one weekday and at one time, or a weekly rhythm would pass for a trend."""
    held = []
    for part in "weekday", "time of day":
        if part in column.parts:
            values = read(rows, column.parts.index(part))
            distinct, counts = np.unique(values, return_counts=True)
            alike = rows[values == distinct[counts.argmax()]]
            if len(firsts(read(alike, 0))) >= FEWEST_DATES:
                rows = alike
                held.append(part)
    return rows, held
