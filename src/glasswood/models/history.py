"""What the target has been, among like rows, a whole horizon before each row."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.clock import Clock, Ticks
from glasswood.data.rows import Rows
from glasswood.data.target import Target
from glasswood.models.keys import KeyReader
from glasswood.tallies import counting

RECENT_PERIODS = 8


@dataclass(frozen=True, eq=False)
class History:
    """A forecast for the end of the horizon knows nothing newer than the horizon's start.

    Every row is held to that, so that the forest learns from figures as stale as it will be given.
    """

    reader: KeyReader
    clock: Clock
    lag: float  # in ticks
    past: pl.DataFrame  # group, tick, then a column for each figure; ascending by those two
    since: float = -math.inf  # of a streamed table, `past` is whole only for rows from this tick

    @classmethod
    def fit(cls, rows: Rows, reader: KeyReader, target: Target, clock: Clock, lag: float) -> Self:
        assert rows.ticks is not None
        groups = reader.groups(rows.frame, rows.size)
        order = np.lexsort((rows.ticks, groups))
        past = past_of(groups[order], rows.ticks[order], rows.targets[order], target)
        names = {it: unused(f"{target.name} earlier ({it})", rows.frame) for it in past.columns[2:]}
        return cls(reader, clock, lag, past.rename(names))

    @property
    def names(self) -> list[str]:
        return self.past.columns[2:]

    def added_to(self, frame: pl.DataFrame) -> pl.DataFrame:
        ticks = self.clock.ticks(frame[self.clock.name])
        entries = self.entries(self.reader.groups(frame, len(frame)), ticks)
        return frame.with_columns(self.figures(entries))

    def figures(self, entries: pl.Series) -> list[pl.Series]:
        return [column.gather(entries) for column in self.past.get_columns()[2:]]

    def entries(self, groups: NDArray[np.uint64], ticks: Ticks) -> pl.Series:
        """For each row, the number of the latest entry that it may know, or null."""
        if self.past.is_empty():
            return pl.Series(dtype=pl.Int64).clear(len(groups))
        distinct, periods, order = self._index
        numbers = np.searchsorted(distinct[:-1], groups)
        n_known = np.searchsorted(periods, np.nan_to_num(ticks - self.lag, nan=-np.inf), "right")
        entries = np.searchsorted(order, numbers * len(periods) + n_known) - 1
        is_own = (entries >= 0) & (self.past["group"].to_numpy()[entries] == groups)
        return pl.Series(entries).set(pl.Series(~is_own), None)

    @cached_property
    def _index(self) -> tuple[NDArray[np.uint64], Ticks, NDArray[np.int64]]:
        """The groups; the ticks; and for each entry, one number that ascends with both."""
        groups, ticks = self.past["group"].to_numpy(), self.past["tick"].to_numpy()
        is_first = np.append(True, groups[1:] != groups[:-1])
        periods = self.past["tick"].unique().sort().to_numpy()
        order = (np.cumsum(is_first) - 1) * len(periods) + np.searchsorted(periods, ticks)
        return groups[is_first], periods, order

    def doubts(self, frame: pl.DataFrame) -> list[str]:
        if not (n_early := int((self.clock.ticks(frame[self.clock.name]) < self.since).sum())):
            return []
        after = (
            f"from before {self.clock.say(math.ceil(self.since))}, for which the model of a "
            "streamed table keeps only some of the past."
        )
        return [counting("History features may be out of date in", n_early, "row", after)]


def past_of(
    groups: NDArray[np.uint64], ticks: Ticks, targets: NDArray[Any], target: Target
) -> pl.DataFrame:
    """From rows that are in order of group, and within each in order of time."""
    is_first = np.ones(len(groups), np.bool_)
    is_first[1:] = (groups[1:] != groups[:-1]) | (ticks[1:] != ticks[:-1])
    firsts = np.flatnonzero(is_first)
    periods = {
        "group": groups[firsts],
        "tick": ticks[firsts],
        "total": np.add.reduceat(targets.astype(np.float64), firsts),
        "size": np.diff(firsts, append=len(groups)),
    }
    total, size = pl.col("total"), pl.col("size")
    recent = [part.rolling_sum(RECENT_PERIODS, min_samples=1) for part in (total, size)]
    figures = {
        "last": total / size,
        "recent mean": (recent[0] / recent[1]).over("group"),
        "mean so far": (total.cum_sum() / size.cum_sum()).over("group"),
    }
    past = pl.DataFrame(periods).set_sorted("group").select("group", "tick", **figures)
    return past.with_columns(
        pl.Series(it, target.in_own_units(past[it].to_numpy())) for it in figures
    )


def unused(name: str, frame: pl.DataFrame) -> str:
    return unused(f"{name}'", frame) if name in frame.columns else name
