"""A split within the training rows, for choices that the validation rows must not make."""

import numpy as np
from numpy.typing import NDArray

from glasswood.data.rows import Rows
from glasswood.data.splitting.chance import hold_out
from glasswood.data.splitting.splitter import HELD_OUT

FEWEST_CHECKED = 500
"""A short horizon may hold a handful of rows, on which any choice would be a toss of a coin."""


def inner_split(
    rows: Rows, horizon: float | None, most: int, seed: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """At most `most` row numbers to learn from; and fewer to check on, in random order."""
    random = np.random.default_rng(seed)
    if rows.ticks is None or horizon is None or np.ptp(rows.ticks) == 0:
        clusters = clusters if (clusters := rows.clusters).any() else np.arange(rows.size)
        chosen = random.choice(rows.size, min(most, rows.size), replace=False)
        is_checked = hold_out(np.zeros(clusters.max() + 1), HELD_OUT, random)[clusters[chosen]]
        return np.sort(chosen[~is_checked]), chosen[is_checked]
    is_checked = rows.ticks > rows.ticks.max() - min(horizon, np.ptp(rows.ticks) / 4)
    enough = np.quantile(rows.ticks, 1 - min(FEWEST_CHECKED / rows.size, HELD_OUT), method="lower")
    is_checked |= rows.ticks > enough
    earlier, latest = np.flatnonzero(~is_checked), np.flatnonzero(is_checked)
    # The latest rows, not a random sample, which would thin out every group.
    earlier = earlier[np.argsort(rows.ticks[earlier], kind="stable")[-most:]]
    return earlier, random.permutation(latest)[: most // 4]
