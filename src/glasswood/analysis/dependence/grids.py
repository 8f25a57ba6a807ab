"""Which of a column's values to try: ones that really occur."""

from collections.abc import Callable

import numpy as np

from glasswood.analysis.axes import LARGEST, TAIL, inner
from glasswood.analysis.codes import Floats, Numbers
from glasswood.data.encoding.columns import DateColumn

FEWEST_DATES = 5


def in_order(codes: Floats) -> Numbers:
    """The positions of the finite codes, from the least to the greatest."""
    finite = np.flatnonzero(np.abs(codes) < LARGEST)
    return finite[codes[finite].argsort()]


def firsts(ordered: Floats) -> Numbers:
    """Where each distinct value starts."""
    is_new = np.ones(len(ordered), np.bool_)
    is_new[1:] = ordered[1:] != ordered[:-1]
    return np.flatnonzero(is_new)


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
) -> tuple[Numbers, list[str]]:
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
    note = f"The dates share one {' and one '.join(held)}, so that rhythm does not show."
    return rows, [note] * bool(held)
