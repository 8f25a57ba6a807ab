"""Do the rows themselves bear out an interaction?

A forest interacts somewhat even where the truth is a sum, more so with noise and between correlated
columns, so no bar on H alone is safe. Instead, fit the target as a sum of one free curve for each
column. If it is one, what that leaves averages zero in every cell of a pair's cross-table.
"""

from collections.abc import Sequence
from itertools import chain, product

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import chdtrc
from sklearn.preprocessing import OneHotEncoder

from glasswood.analysis.case import Case
from glasswood.analysis.codes import Floats, Numbers, codes_of, commonest, outcomes_of
from glasswood.data.encoding.columns import CategoryColumn, DateColumn

MOST_ROWS = 30_000
SLIGHT_IN_MODEL, SLIGHT = 0.01, 0.02
"""Shares of the target's standard deviation, below which an interaction is of no account."""

RIDGE = 0.01
ROWS_PER_STEP, MOST_STEPS, STEPS_IN_ALL = 10, 100, 1_200
ROWS_PER_CELL, MOST_BANDS = 40, 10
WIDTH = MOST_BANDS + 2  # with room for the other levels, and for gaps
RHYTHMS = "elapsed", "month", "weekday", "time of day"


class Evidence:
    """About pairs of these columns. `risk` is the chance that a given pair passes wrongly."""

    def __init__(self, case: Case, names: Sequence[str], risk: float) -> None:
        self._case, self._rows, self._risk = case, case.pick(case.usual, MOST_ROWS), risk
        n_bands = int(np.clip(np.sqrt(len(self._rows) / ROWS_PER_CELL), 2, MOST_BANDS))
        in_all = min(len(self._rows) / ROWS_PER_STEP, STEPS_IN_ALL)
        n_steps = int(np.clip(in_all / len(names), n_bands, MOST_STEPS))
        self._bands = {name: cut(case, name, self._rows, n_bands) for name in names}
        steps = [cut(case, name, self._rows, n_steps) for name in names]
        terms = np.transpose(list(chain(*steps, *self._bands.values())))
        self._design = OneHotEncoder().fit_transform(terms)
        gram = (self._design.T @ self._design).toarray()
        self._factors = cho_factor(gram + RIDGE * np.eye(len(gram)))  # once, for many fits
        self._clusters = case.usual.rows.clusters[self._rows]
        self._left: dict[int, Floats] = {}

    def is_slight(self, effect: float, output: int) -> bool:
        spread = outcomes_of(self._case, self._rows, output).std()
        return bool(effect <= SLIGHT_IN_MODEL * spread)

    def bears_out(self, column: str, other: str, output: int) -> bool:
        left, tables = self._left_of(output), self._tables(column, other)
        # Rows of one date err together, unless the date's own effect is what is asked about.
        clusters = np.arange(len(left)) if self._case.time in (column, other) else self._clusters
        return any(
            cell_means(left, cells).std() > SLIGHT
            and chance_of(left, cells, clusters) < self._risk / len(tables)
            for cells in tables
        )

    def take_out(self, column: str, other: str, output: int) -> None:
        """So that this pair's interaction cannot vouch for pairs of look-alike columns."""
        left = self._left_of(output)
        for cells in self._tables(column, other):
            left -= cell_means(left, cells)
        self._left[output] = self._less_sum(left)  # its noise had skewed the columns' own curves

    def _tables(self, column: str, other: str) -> list[Numbers]:
        ways = product(self._bands[column], self._bands[other])
        return [first * WIDTH + second for first, second in ways]

    def _left_of(self, output: int) -> Floats:
        """In standard deviations of the target."""
        if output not in self._left:
            outcomes = outcomes_of(self._case, self._rows, output)
            self._left[output] = self._less_sum(
                (outcomes - outcomes.mean()) / (outcomes.std() or 1)
            )
        return self._left[output]

    def _less_sum(self, values: Floats) -> Floats:
        return np.asarray(values - self._design @ cho_solve(self._factors, values @ self._design))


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


def cell_means(left: Floats, cells: Numbers) -> Floats:
    return np.take(np.bincount(cells, left) / np.bincount(cells).clip(1), cells)


def chance_of(left: Floats, cells: Numbers, clusters: Numbers) -> float:
    """That noise would make the cells' sums this large, by a chi-squared test.

    A cell's variance is its own or the pooled one, whichever is larger.
    """
    counts, sums = np.bincount(cells), np.bincount(cells, left)
    keys, bunches = np.unique(clusters * len(counts) + cells, return_inverse=True)
    own = np.bincount(keys % len(counts), np.bincount(bunches, left) ** 2)
    met = np.flatnonzero(counts)
    margins = np.hstack([np.eye(WIDTH)[band] for band in np.divmod(met, WIDTH)])
    freedom = len(met) - np.linalg.matrix_rank(margins)
    surprise = np.sum(sums[met] ** 2 / np.maximum(own, counts * left.var())[met])
    return float(chdtrc(freedom, surprise)) if freedom else 1
