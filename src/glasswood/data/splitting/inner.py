"""A split within the training rows, for choices that the validation rows must not make."""

import numpy as np
from numpy.typing import NDArray

from glasswood.data.rows import Rows
from glasswood.data.splitting.chance import hold_out
from glasswood.data.splitting.splitter import HELD_OUT


def inner_split(
    rows: Rows, horizon: float | None, most: int, seed: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """At most `most` row numbers to learn from; and fewer to check on, in random order."""
    random = np.random.default_rng(seed)
    if rows.ticks is None or horizon is None:
        clusters = rows.clusters
        chosen = random.choice(rows.size, min(most, rows.size), replace=False)
        is_checked = hold_out(np.zeros(clusters.max() + 1), HELD_OUT, random)[clusters[chosen]]
        return np.sort(chosen[~is_checked]), chosen[is_checked]
    is_checked = rows.ticks > rows.ticks.max() - min(horizon, np.ptp(rows.ticks) / 4)
    earlier, latest = np.flatnonzero(~is_checked), np.flatnonzero(is_checked)
    # The latest rows, not a random sample, which would thin out every group.
    earlier = earlier[np.argsort(rows.ticks[earlier], kind="stable")[-most:]]
    return earlier, random.permutation(latest)[: most // 4]
