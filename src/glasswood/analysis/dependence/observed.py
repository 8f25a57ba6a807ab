"""The raw average of the target along a column, with nothing held fixed."""

from typing import NamedTuple

import numpy as np

from glasswood.analysis.case import Case
from glasswood.analysis.codes import Floats, Numbers, outcomes_of
from glasswood.analysis.dependence.dials import Dial
from glasswood.analysis.metrics import Measure

MOST_ROWS = 200_000
WINDOW, ENOUGH = 0.8, 0.6
"""Powers of the number of rows: those that are smoothed over, unless a value has enough itself."""

BAND, CLEAR = 1.96, 3
"""Standard errors: for the band, and before a gap counts as real."""

LARGE_GAP, WORTH_A_NOTE = 0.5, 0.25
"""Shares of the changes that are compared, and of the target's spread."""


class Observed(NamedTuple):
    """At each value; NaN where there are no rows."""

    means: Floats
    errors: Floats
    echoes: Floats  # the model's curve, smoothed alike, since smoothing blurs a step


def observe(case: Case, dial: Dial, output: int, curve: Floats) -> Observed:
    """A local line through the rows near each value; for levels, each one's own mean."""
    rows = case.pick(case.usual, MOST_ROWS)
    codes, actual = dial.read(rows), case.target.in_own_units(outcomes_of(case, rows, output))
    slots, clusters = dial.locate(codes), case.usual.rows.clusters[rows]
    is_smoothed = dial.ruler.on_scale & dial.ruler.is_measured
    pool = np.flatnonzero(np.append(is_smoothed, False)[slots])
    found, variance = np.full((3, len(dial)), np.nan), actual.var()
    for at, mark in enumerate(dial.marks):
        if not len(near := np.flatnonzero(slots == at)):
            continue
        weights, echo = np.full(len(near), 1 / len(near)), curve[at]
        if is_smoothed[at]:
            window, weights = local_line(codes[pool] - mark)
            near = pool[window]
            echo = weights @ np.interp(codes[near], dial.marks[dial.scale], curve[dial.scale])
        found[:, at] = *estimate(actual[near], weights, clusters[near], variance), echo
    return Observed(*found)


def local_line(offsets: Floats) -> tuple[Numbers, Floats]:
    """The nearest rows, and the weights that give a line's height at offset 0, as in LOESS."""
    distances, count = np.abs(offsets), int(len(offsets) ** WINDOW)
    if np.count_nonzero(distances == 0) >= len(offsets) ** ENOUGH:
        count = 1
    radius = np.partition(distances, count - 1)[count - 1]
    window = np.flatnonzero(distances <= radius)
    places = offsets[window] / (1.05 * radius or 1)  # the furthest rows keep a little weight
    weights = (1 - np.abs(places) ** 3) ** 3
    weights /= weights.sum()
    centre = weights @ places
    variance = weights @ (places - centre) ** 2
    # The small ridge keeps a slope from being read off rows that all lie at one place.
    return window, weights * (1 - centre * (places - centre) / (variance + 1e-3))


def estimate(
    actual: Floats, weights: Floats, clusters: Numbers, variance: float
) -> tuple[float, float]:
    mean = float(weights @ actual)
    measure = Measure(mean, len(actual) * weights * (actual - mean))
    error = max(measure.standard_error(it) or 0 for it in (np.arange(len(actual)), clusters))
    # As if two rows of any kind were among them, so that a few alike do not look certain.
    return mean, float(np.hypot(error, np.sqrt(2 * variance) * (weights @ weights)))


def disagreement(
    observed: Observed, curve: Floats, among: Numbers, spread: float
) -> tuple[int, int] | None:
    """Two values between which the raw average clearly changes unlike the curve, if any."""
    among = among[~np.isnan(observed.means[among])]
    if len(among) < 2:
        return None
    gaps, slack = (observed.means - observed.echoes)[among], CLEAR / 2**0.5 * observed.errors[among]
    pair = np.sort(among[[(gaps - slack).argmax(), (gaps + slack).argmin()]])
    change = max(np.ptp(curve[among]), np.ptp(observed.means[pair]))
    certain = (gaps - slack).max() - (gaps + slack).min()
    is_large = certain > max(LARGE_GAP * change, WORTH_A_NOTE * spread)
    return (int(pair[0]), int(pair[1])) if is_large else None
