"""Telling later rows from training rows: learnt on half of each, and judged on the other half."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import stdtrit

from glasswood.analysis.metrics import area_under_curve, share_below
from glasswood.data.dataset import end_to_end
from glasswood.data.encoding.categories import TEXT
from glasswood.data.encoding.columns import CategoryColumn
from glasswood.data.reading.formats import is_text
from glasswood.data.reading.levels import level_keys
from glasswood.data.rows import FEWEST_CLUSTERS
from glasswood.estimators.forests import RandomForestClassifier
from glasswood.forest.altering import Block, shuffled
from glasswood.models.limits import Coded
from glasswood.threads import available_cores

FALSE_ALARMS = 0.005
"""The chance that rows which are alike are told apart: by the forest, or by any one column."""

N_TREES, LEAF_SIZE, SHARE_DRAWN = 40, 5, 0.3
MOST_BINS = 8
"""Of each side."""

DOUBT = 10
"""Rows that a value needs before it counts for as much as its neighbours do."""


class Separation(NamedTuple):
    auc: float
    error: float
    n_units: int  # rows or clusters, on the side that has fewer

    def is_clear(self, n_tests: int = 1) -> bool:
        margin = -stdtrit(self.n_units - 1, FALSE_ALARMS / n_tests)
        return bool(self.auc - 0.5 > margin * self.error)


class Pool(NamedTuple):
    """Training rows, then later ones."""

    values: NDArray[np.float64]  # (rows, columns)
    are_levels: NDArray[np.bool_]  # (columns,)
    is_later: NDArray[np.bool_]
    is_judged: NDArray[np.bool_]
    clusters: NDArray[np.int64]  # of the judged rows
    n_units: int

    @classmethod
    def of(
        cls,
        pairs: Sequence[tuple[Coded, Coded]],
        clusters: Sequence[NDArray[np.int64]],
        random: np.random.Generator,
    ) -> Self:
        """A day or a group stays in one half, or its weather or its size would give it away."""
        earlier, later = map(units_of, clusters)
        is_judged = np.concatenate(
            [random.permutation(it.max() + 1)[it] % 2 == 1 for it in (earlier, later)]
        )
        units = np.concatenate([earlier, later + earlier.max() + 1])
        return cls(
            np.array([side_by_side(*pair) for pair in pairs]).T,
            np.array([isinstance(it.column, CategoryColumn) for it, _ in pairs]),
            units > earlier.max(),
            is_judged,
            units[is_judged],
            int(min(earlier.max(), later.max()) + 1) // 2,
        )

    def alone(self, column: int) -> Separation:
        """By how often a value was a later row's; or for a rare value, its neighbours."""
        _, ranks = np.unique(self.values[:, column], return_inverse=True)
        learnt, is_later = ranks[~self.is_judged], self.is_later[~self.is_judged]
        edges = np.union1d(edges_of(learnt[is_later]), edges_of(learnt[~is_later]))
        bins = edges.searchsorted(np.arange(ranks.max() + 1), "right")
        size, n_later = (np.bincount(it, minlength=len(bins)) for it in (learnt, learnt[is_later]))
        in_bins = (np.bincount(bins, n_later) + is_later.mean()) / (np.bincount(bins, size) + 1)
        chances = (n_later + DOUBT * in_bins[bins]) / (size + DOUBT)
        return self._judge(chances[ranks[self.is_judged]])

    def together(self, columns: NDArray[np.int64], seed: int) -> "Joint":
        values, is_judged = self.values[:, columns], self.is_judged
        categories = {
            int(at): int(np.nan_to_num(values[:, at]).max()) + 1
            for at in np.flatnonzero(self.are_levels[columns])
        }
        model = RandomForestClassifier(
            N_TREES,
            min_samples_leaf=LEAF_SIZE,
            max_features=min(len(columns), max(2, round(SHARE_DRAWN * len(columns)))),
            random_state=seed,
        ).fit_encoded(values[~is_judged], self.is_later[~is_judged], None, categories)
        chances = model.forest_.predict(values[is_judged], available_cores())[:, 1]
        return Joint(self._judge(chances), self, columns, model)

    def _judge(self, chances: NDArray[np.float64]) -> Separation:
        """The error is at least that of alike rows, since a few can be told apart by luck."""
        is_later = self.is_later[self.is_judged]
        area, n_later = area_under_curve(is_later, chances), np.count_nonzero(is_later)
        by_luck = np.sqrt((len(chances) + 1) / (12 * n_later * (len(chances) - n_later)))
        error = max(area.standard_error(self.clusters) or 0, by_luck)
        return Separation(area.value, float(error), self.n_units)


class Joint(NamedTuple):
    """A forest that tells the rows apart by several columns."""

    separation: Separation
    pool: Pool
    columns: NDArray[np.int64]
    model: RandomForestClassifier

    def falls(self, random: np.random.Generator) -> NDArray[np.float64]:
        """In its AUC, as each of its columns is shuffled."""
        rows = np.flatnonzero(self.pool.is_judged)
        block = Block(
            self.pool.values[np.ix_(rows, self.columns)], random.permutation(len(rows))[None]
        )
        each = list(np.arange(len(self.columns))[:, None])
        chances = shuffled(self.model.forest_, block, each)[:, :, 0, 1].T
        is_later = self.pool.is_later[rows]
        areas = [share_below(it[is_later], it[~is_later]).mean() for it in chances]
        return np.array([self.separation.auc - area for area in areas])


def units_of(clusters: NDArray[np.int64]) -> NDArray[np.int64]:
    """Numbered from 0. Rows stand for themselves where clusters are too few to judge by."""
    distinct, numbers = np.unique(clusters, return_inverse=True)
    return numbers if len(distinct) >= FEWEST_CLUSTERS else np.arange(len(clusters))


def edges_of(ranks: NDArray[np.int64]) -> NDArray[np.int64]:
    """Bins of equal size, which end just where the ranks do."""
    ranks, n_bins = np.sort(ranks), min(MOST_BINS, int(np.cbrt(len(ranks))))
    return np.append(ranks[np.arange(n_bins) * len(ranks) // n_bins], ranks[-1] + 1)


def side_by_side(earlier: Coded, later: Coded) -> NDArray[np.float64]:
    """Levels are numbered afresh. Only training has all of its own, which would give it away."""
    column = earlier.column
    if not isinstance(column, CategoryColumn):
        return np.concatenate([earlier.codes, later.codes])
    if column.kind == TEXT:
        texts = [it if is_text(it) else column.respell(it) for it in (earlier.values, later.values)]
        levels = level_keys(end_to_end(texts)).replace("", None)
    else:
        levels = end_to_end([column.kind.convert(it.values) for it in (earlier, later)])
    return (levels.rank("dense").cast(pl.Float64) - 1).to_numpy()
