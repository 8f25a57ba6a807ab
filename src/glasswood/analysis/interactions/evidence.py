"""Do the rows themselves bear out an interaction?

A forest interacts somewhat even where the truth is a sum, more so with noise and between correlated
columns, so no bar on H alone is safe. Instead, fit the target as a sum of one free curve for each
column. If it is one, what that leaves averages zero in every cell of a pair's cross-table.
"""

from collections.abc import Sequence
from itertools import product
from math import comb

import numpy as np
from scipy.special import chdtrc
from sklearn.linear_model import Ridge
from sklearn.preprocessing import OneHotEncoder

from glasswood.analysis.case import Case
from glasswood.analysis.dependence.grids import Floats, Numbers, codes_of, commonest
from glasswood.analysis.dependence.observed import outcomes_of
from glasswood.analysis.interactions.friedman import Pair
from glasswood.data.encoding.columns import CategoryColumn, DateColumn

MOST_ROWS = 30_000
FALSE_ALARMS = 0.01
"""The chance that any pair of the table's columns passes, if the truth is a sum."""

SLIGHT = 0.02
"""A share of the target's standard deviation, which the model and the rows must both exceed."""

ROWS_PER_STEP, MOST_STEPS = 20, 100
ROWS_PER_CELL, MOST_BANDS = 40, 10
RHYTHMS = "elapsed", "month", "weekday", "time of day"


def borne_out(case: Case, names: Sequence[str], pairs: Sequence[Pair]) -> list[bool]:
    """Pairs come strongest first, and each is tested on what the earlier ones leave."""
    if not pairs:
        return []
    rows, found = case.pick(case.usual, MOST_ROWS), []
    n_bands = int(np.clip(np.sqrt(len(rows) / ROWS_PER_CELL), 2, MOST_BANDS))
    n_steps = int(np.clip(len(rows) / ROWS_PER_STEP, n_bands, MOST_STEPS))
    bands = {name: cut(case, name, rows, n_bands) for name in names}
    steps = [numbers for name in names for numbers in cut(case, name, rows, n_steps)]
    design = OneHotEncoder().fit_transform(np.transpose(steps))
    left = {
        output: left_by_sum(design, outcomes_of(case, rows, output))
        for output in {pair.output for pair in pairs}
    }
    n_tests = comb(len(case.schema.names), 2) * max(1, case.target.n_outputs - 1)
    shared = case.usual.rows.clusters[rows]
    for column, other, output, strength, _ in pairs:
        is_clear = strength > SLIGHT * outcomes_of(case, rows, output).std()
        # Rows of one date err together, unless the date's own effect is what is asked about.
        clusters = np.arange(len(rows)) if case.time in (column, other) else shared
        if is_clear:
            tables = [a * (b.max() + 1) + b for a, b in product(bands[column], bands[other])]
            chances = [chance_of(left[output], cells, clusters) for cells in tables]
            is_clear = min(chances) * len(tables) * n_tests < FALSE_ALARMS
        if is_clear:
            cells = tables[int(np.argmin(chances))]
            effects = (np.bincount(cells, left[output]) / np.bincount(cells).clip(1))[cells]
            is_clear = effects.std() > SLIGHT
            left[output] = left[output] - effects
        found.append(bool(is_clear))
    return found


def cut(case: Case, name: str, rows: Numbers, count: int) -> list[Numbers]:
    """Each row's band of the column, with one more for gaps. A date is cut in several ways."""
    column = case.schema.column(name)
    if isinstance(column, CategoryColumn):
        codes = codes_of(case, name, rows)
        levels, _ = commonest(codes, len(column.levels), count)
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
    """That noise would make the cells' sums this large. Each has the largest of two variances."""
    counts, sums = np.bincount(cells), np.bincount(cells, left)
    keys, bunches = np.unique(clusters * len(counts) + cells, return_inverse=True)
    own = np.bincount(keys % len(counts), np.bincount(bunches, left) ** 2)
    variances = np.maximum(own, counts * left.var())
    is_met = variances > 0
    if not is_met.any():
        return 1
    return float(chdtrc(is_met.sum(), np.sum(sums[is_met] ** 2 / variances[is_met])))
