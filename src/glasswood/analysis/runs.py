"""Many columns sorted at once, gaps last, and cut into runs of equal values."""

from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

Numbers: TypeAlias = NDArray[np.int64]

LARGEST = np.finfo(np.float64).max


class Runs(NamedTuple):
    order: Numbers  # (columns, rows)
    starts: Numbers  # of every run, in `order` laid flat
    lengths: Numbers  # of every run
    firsts: Numbers  # each column's first run
    n_gaps: Numbers  # in each column

    @classmethod
    def of(cls, values: NDArray[np.float64]) -> Self:
        """From (columns, rows)."""
        is_gap = np.isnan(values)
        values = np.where(is_gap, np.inf, values.clip(-LARGEST, LARGEST))  # NaN sorts slowly
        ordered, is_new = np.sort(values), np.ones(values.shape, np.bool_)
        is_new[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
        starts = np.flatnonzero(is_new)
        firsts = starts.searchsorted(np.arange(len(values)) * values.shape[1])
        lengths = np.diff(starts, append=values.size)
        return cls(values.argsort(), starts, lengths, firsts, is_gap.sum(axis=1))

    @property
    def n_rows(self) -> int:
        return int(self.order.shape[1])

    @property
    def counts(self) -> Numbers:
        """Of each column's runs."""
        return np.diff(self.firsts, append=len(self.starts))

    @property
    def n_unusual(self) -> Numbers:
        """The rows without each column's commonest value."""
        return np.asarray(self.n_rows - np.maximum.reduceat(self.lengths, self.firsts))

    @property
    def log_arrangements(self) -> NDArray[np.float64]:
        """Of the number of ways in which each column's values could be dealt to the rows."""
        return np.asarray(gammaln(self.n_rows + 1) - self._total(gammaln(self.lengths + 1)))

    @property
    def variety(self) -> NDArray[np.float64]:
        """The chance that two rows differ in each column."""
        pairs = self._total(self.lengths * (self.lengths - 1))
        return np.asarray(1 - pairs / (self.n_rows * (self.n_rows - 1)))

    def levels(self) -> NDArray[Any]:
        """Small numbers, as (columns, rows), that tell each column's values apart."""
        return self._for_rows(np.arange(len(self.starts)).astype(np.min_scalar_type(self.n_rows)))

    def ranks(self, n_unranked: Numbers) -> NDArray[np.float32]:
        """Centred and of length 1, as (columns, rows). The last `n_unranked` of each are 0."""
        places, n_ranked = self.starts % self.n_rows, (self.n_rows - n_unranked).repeat(self.counts)
        centred = np.where(places < n_ranked, places + (self.lengths - n_ranked) / 2, 0)
        sizes = np.sqrt(self._total(self.lengths * centred**2))
        scaled = centred / np.where(sizes, sizes, 1).repeat(self.counts)
        return self._for_rows(scaled.astype(np.float32))

    def neighbours(self, is_ordered: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Whether each row of `order` is like the next: equal, or both unique and ordered."""
        is_inside = np.ones(self.order.shape, np.bool_)
        is_alone = (self.lengths == 1) & is_ordered.repeat(self.counts)
        is_inside.ravel()[self.starts[1:] - 1] = is_alone[1:] & is_alone[:-1]
        return is_inside[:, :-1]

    def _total(self, of_runs: NDArray[Any]) -> NDArray[Any]:
        return np.add.reduceat(of_runs, self.firsts)

    def _for_rows(self, of_runs: NDArray[Any]) -> NDArray[Any]:
        found = np.empty(self.order.size, of_runs.dtype)
        found[(self.order + self.starts[self.firsts, None]).ravel()] = of_runs.repeat(self.lengths)
        return found.reshape(self.order.shape)
