"""Do the rows themselves bear out an interaction?

A forest interacts somewhat even where the truth is a sum, more so with noise and between correlated
columns, so no bar on H alone is safe. Instead, fit the target as a sum of one free curve for each
column. If it is one, what that leaves averages zero in every cell of a pair's cross-table.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy.special import chdtrc
from sklearn.linear_model import Ridge
from sklearn.preprocessing import OneHotEncoder

from glasswood.analysis.case import Case
from glasswood.analysis.codes import Floats, Numbers, codes_of, commonest, outcomes_of
from glasswood.data.encoding.columns import CategoryColumn, DateColumn

MOST_ROWS = 30_000
SLIGHT = 0.02
"""A share of the target's standard deviation, below which an interaction is of no account."""

ROWS_PER_STEP, MOST_STEPS = 20, 100
ROWS_PER_CELL, MOST_BANDS = 40, 10
RHYTHMS = "elapsed", "month", "weekday", "time of day"


class Evidence:
    """About pairs of these columns. `risk` is the chance that a given pair passes wrongly."""

    def __init__(self, case: Case, names: Sequence[str], risk: float) -> None:
        self._case, self._rows, self._risk = case, case.pick(case.usual, MOST_ROWS), risk
        n_bands = int(np.clip(np.sqrt(len(self._rows) / ROWS_PER_CELL), 2, MOST_BANDS))
        n_steps = int(np.clip(len(self._rows) / ROWS_PER_STEP, n_bands, MOST_STEPS))
        self._bands = {name: cut(case, name, self._rows, n_bands) for name in names}
        steps = [numbers for name in names for numbers in cut(case, name, self._rows, n_steps)]
        self._design = OneHotEncoder().fit_transform(np.transpose(steps))
        self._clusters = case.usual.rows.clusters[self._rows]
        self._left: dict[int, Floats] = {}

    def is_slight(self, effect: float, output: int) -> bool:
        return bool(effect <= SLIGHT * outcomes_of(self._case, self._rows, output).std())

    def bears_out(self, column: str, other: str, output: int) -> bool:
        """A pair that passes is taken out, so that it cannot vouch for its look-alikes."""
        if output not in self._left:
            outcomes = outcomes_of(self._case, self._rows, output)
            self._left[output] = left_by_sum(self._design, outcomes)
        left = self._left[output]
        # Rows of one date err together, unless the date's own effect is what is asked about.
        clusters = np.arange(len(left)) if self._case.time in (column, other) else self._clusters
        ways = product(self._bands[column], self._bands[other])
        tables = [first * (second.max() + 1) + second for first, second in ways]
        chances = [chance_of(left, cells, clusters) for cells in tables]
        cells = tables[int(np.argmin(chances))]
        effects = (np.bincount(cells, left) / np.bincount(cells).clip(1))[cells]
        if is_shown := min(chances) * len(tables) < self._risk and effects.std() > SLIGHT:
            left -= effects
        return bool(is_shown)


def cut(case: Case, name: str, rows: Numbers, count: int) -> list[Numbers]:
    """Each row's band of the column, with one more for gaps. A date is cut in several ways."""
    column = case.schema.column(name)
    if isinstance(column, CategoryColumn):
        codes = codes_of(case, name, rows)
        levels = commonest(codes, len(column.levels), count)
        return [
            np.where(np.isin(codes, levels), levels.searchsorted(codes), count + np.isnan(codes))
        ]
    parts = column.parts if isinstance(column, DateColumn) else RHYTHMS[:1]
    wanted = [at for at, part in enumerate(parts) if part in RHYTHMS]
    return [banded(codes_of(case, name, rows, at), count) for at in wanted]


def banded(codes: Floats, count: int) -> Numbers:
    present = np.sort(codes[~np.isnan(codes)])
    if len(tops := np.unique(present)) > count:
        tops = np.unique(present[len(present) * np.arange(1, count + 1) // count - 1])
    return tops.searchsorted(codes)


def left_by_sum(design: object, outcomes: Floats) -> Floats:
    """In standard deviations of the outcomes."""
    scaled = (outcomes - outcomes.mean()) / (outcomes.std() or 1)
    fitted = Ridge(alpha=0.01, solver="lsqr", tol=1e-6).fit(design, scaled)
    return np.asarray(scaled - fitted.predict(design))


def chance_of(left: Floats, cells: Numbers, clusters: Numbers) -> float:
    """That noise would make the cells' sums this large. Each has the larger of two variances."""
    counts, sums = np.bincount(cells), np.bincount(cells, left)
    keys, bunches = np.unique(clusters * len(counts) + cells, return_inverse=True)
    own = np.bincount(keys % len(counts), np.bincount(bunches, left) ** 2)
    variances = np.maximum(own, counts * left.var())
    is_met = variances > 0
    if not is_met.any():
        return 1
    return float(chdtrc(is_met.sum(), np.sum(sums[is_met] ** 2 / variances[is_met])))
