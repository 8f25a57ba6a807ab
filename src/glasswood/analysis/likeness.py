"""How alike two columns are, from 0 to 1, and which are so alike as to be near-duplicates.

Ordered columns are compared by the size of their rank correlation. Where one is a category, each
must tell the other: sort the rows by one, and see how much less the other differs between
neighbours than between any two rows. That share estimates Goodman and Kruskal's tau, or the squared
correlation ratio, and many levels do not inflate it, since no row is compared with itself. Likeness
is the root of the lesser of the two shares, which for yes/no columns is their correlation again.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from glasswood.analysis.case import Case
from glasswood.analysis.runs import Numbers, Runs
from glasswood.data.encoding.expansion import count_unordered_levels
from glasswood.data.encoding.schema import Schema
from glasswood.threads import pieces

ALIKE = 0.9
"""Every two columns of a group are at least this alike."""

FALSE_ALARMS = 0.01
"""About the chance that any two of a table's unrelated columns get a likeness above 0."""

ROWS, FEWEST_ROWS, MOST_CELLS = 1_000, 250, 400_000
"""A wide table is sampled more thinly."""

MOST_LINKED = 2_000
"""Columns that are clustered at once, since that takes the square of their number in memory."""

BLOCK = 128
DIGITS = 5
"""Single precision leaves noise beyond these, and a copy should score exactly 1."""


def near_duplicates(case: Case) -> list[tuple[str, ...]]:
    """Disjoint groups of columns that say nearly the same, in the table's order.

    They are a fact about the whole table, so `where` does not change them.
    """
    names = case.schema.names
    return [tuple(names[at] for at in group) for group in Likeness.usual(case).groups(ALIKE)]


def rows_for(schema: Schema) -> int:
    return min(ROWS, max(FEWEST_ROWS, MOST_CELLS // len(schema.columns)))


def column_values(case: Case, rows: Numbers) -> NDArray[np.float64]:
    """Of some usual rows, as (columns, rows). A date is its elapsed time, a level its number."""
    schema, features = case.schema, case.usual.features[rows]
    values = features.T[[span.start for span in schema.features_of.values()]]
    for at, (name, span) in enumerate(schema.features_of.items()):
        if (expansion := schema.expansions.get(name)) is None:
            continue
        if expansion.n_indicators:
            indicators = features[:, span][:, : expansion.n_indicators]
            values[at] = np.where(indicators.any(axis=1), indicators.argmax(axis=1), np.nan)
        elif expansion.has_flag:
            values[at, features[:, span.stop - 1] == 1] = np.nan
    return values


@dataclass(frozen=True, eq=False)
class Likeness:
    """Columns go by their numbers. A likeness that chance could explain counts as 0."""

    runs: Runs
    is_category: NDArray[np.bool_]  # of three levels or more, a gap being one

    @classmethod
    def of(cls, case: Case, rows: Numbers) -> Self:
        """Among these of the usual rows, shuffled so that neighbours share nothing else."""
        runs = Runs.of(column_values(case, case.random().permutation(rows)))
        has_levels = np.array([count_unordered_levels(it) > 0 for it in case.schema.columns])
        return cls(runs, has_levels & (runs.counts > 2))

    @classmethod
    def usual(cls, case: Case) -> Self:
        return cls.of(case, case.some_of(case.usual.rows, rows_for(case.schema)))

    def among(self, columns: Numbers) -> NDArray[np.float64]:
        found = self._between(columns, columns).astype(np.float64).round(DIGITS)
        np.fill_diagonal(found, 1)
        return found

    def nearest(self, column: int, most: int) -> Numbers:
        """The other columns that are most like it."""
        ranked = np.argsort(-self._between(np.array([column]), slice(None))[0], kind="stable")
        return ranked.compress(ranked != column)[:most]

    def linked(self, columns: Numbers) -> NDArray[np.float64]:
        """SciPy's linkage, by 1 - likeness. It is complete, so that loose links make no chain."""
        if len(columns) < 2:
            return np.empty((0, 4))
        return np.asarray(linkage(squareform(1 - self.among(columns), checks=False), "complete"))

    @cached_property
    def closest(self) -> tuple[Numbers, NDArray[np.float64]]:
        """The column that is most like each, and how alike they are."""
        every = np.arange(len(self.is_category))
        partners, likeness = np.empty_like(every), np.empty(len(every))
        for block in pieces(len(every), BLOCK):
            found = self._between(block, slice(None))
            np.fill_diagonal(found[:, block], 0)
            partners[block], likeness[block] = found.argmax(axis=1), found.max(axis=1)
        return partners, likeness.round(DIGITS)

    def groups(self, threshold: float) -> list[list[int]]:
        partners, likeness = self.closest
        alike = np.flatnonzero(likeness >= threshold)
        alike = alike[np.argsort(np.minimum(alike, partners[alike]))]  # partners side by side
        found: list[list[int]] = []
        for columns in (np.sort(alike[piece]) for piece in pieces(len(alike), MOST_LINKED)):
            if len(columns) > 1:
                labels = fcluster(self.linked(columns), 1 - threshold, "distance")
                shared = np.flatnonzero(np.bincount(labels) > 1)
                found += [columns[labels == label].tolist() for label in shared]
        return sorted(found)

    def _between(self, some: Numbers | slice, others: Numbers | slice) -> NDArray[np.float32]:
        found = np.abs(self._ranks[some] @ self._ranks[others].T)
        found *= (found > self._bars[some, None]) & (found > self._bars[others])
        if self.is_category.any():
            places = self.is_category.cumsum() - 1
            for view, these, those in (found, some, others), (found.T, others, some):
                chosen = self.is_category[these]
                view[chosen] = self._of_categories[:, those][places[these][chosen]]
        return np.asarray(found)

    @cached_property
    def _n_unranked(self) -> Numbers:
        """A gap agrees with nothing, unless it is a level: of a category, or beside one value."""
        return np.where(self.is_category | (self.runs.counts <= 2), 0, self.runs.n_gaps)

    @cached_property
    def _ranks(self) -> NDArray[np.float32]:
        return self.runs.ranks(self._n_unranked)

    @cached_property
    def _of_categories(self) -> NDArray[np.float32]:
        """Their likeness to every column."""
        runs, is_category = self.runs, self.is_category
        levels, ranks = runs.levels()[is_category].T.copy(), self._ranks[~is_category].T.copy()
        variety, are_near = runs.variety[is_category], runs.neighbours(~is_category)
        n_pairs = are_near.sum(axis=1)
        levels_left = np.empty((len(is_category), levels.shape[1]), np.float32)
        ranks_left = []
        for column, (order, is_near) in enumerate(zip(runs.order, are_near, strict=True)):
            weights = (is_near / max(1, n_pairs[column])).astype(np.float32)
            ordered = levels.take(order, axis=0)
            levels_left[column] = weights @ (ordered[1:] != ordered[:-1]) / variety
            if is_category[column]:
                steps = np.diff(ranks.take(order, axis=0), axis=0)
                ranks_left.append(weights @ steps**2 * ((runs.n_rows - 1) / 2))
        left = levels_left.T.copy()  # what each column leaves untold of each category
        left[:, is_category] = np.maximum(levels_left[is_category], left[:, is_category])
        left[:, ~is_category] = np.maximum(ranks_left, left[:, ~is_category])
        bars = np.maximum(self._bars, self._bar(n_pairs))
        told = 1 - left
        return np.sqrt(np.where((told > bars) & (told > bars[is_category, None]), told, 0))

    @cached_property
    def _bars(self) -> NDArray[np.float32]:
        """The correlation with each column that chance could reach."""
        runs = self.runs
        bars = self._bar(np.minimum(runs.n_rows - self._n_unranked, 2 * runs.n_unusual))
        # A column with few arrangements, such as a rare flag, can match exactly by chance.
        return np.where(runs.log_arrangements > -np.log(self._risk), bars, np.float32(np.inf))

    def _bar(self, n_rows: Numbers) -> NDArray[Any]:
        """Chance takes a correlation past r less often than (1 - r²) ** (n / 2 - 1)."""
        bar = np.sqrt(1 - self._risk ** (2 / np.maximum(n_rows - 2, 1)))
        return np.where(n_rows > 4, bar, np.inf).astype(np.float32)

    @property
    def _risk(self) -> float:
        """Of a false alarm, for one pair of columns and one sign."""
        return FALSE_ALARMS / len(self.is_category) ** 2
