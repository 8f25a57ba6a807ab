"""Answers about stretches of time, drawn over the target's course. With no time, they are bars."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.results.result import Result
from glasswood.results.scores import errors_beside
from glasswood.wording import rounded

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Trace(NamedTuple):
    times: pl.Series
    means: NDArray[np.float64]
    label: str
    is_share: bool

    def draw(self, ax: "Axes | None", windows: pl.DataFrame, names: list[str]) -> "Axes":
        from glasswood.plots.timeline import draw_timeline

        marks = list(zip(windows["from"], windows["to"], names, strict=True))
        times, labels = self.times.to_list(), (self.times.name, self.label)
        return draw_timeline(ax, times, self.means, marks, labels, is_share=self.is_share)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Splits(Result):
    """The number of `rows` in each `set`, and with a time column its `from` and `to`."""

    trace: Trace | None
    label_columns = ("set", "from", "to")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.bars import draw_bars

        names = self.table["set"].to_list()
        if self.trace:
            return self.trace.draw(ax, self.table[1:], names[1:])
        return draw_bars(ax, names, self.table["rows"].to_list(), "Rows")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Backtest(Result):
    """The error of the forest and its baselines in each window (`from`, `to`), or each `fold`."""

    trace: Trace | None
    metric: str
    axis_label: str
    label_columns = ("from", "to", "fold")

    @property
    def shown(self) -> pl.DataFrame:
        return errors_beside(self.table)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.bars import draw_bars

        errors = self.table[self.metric].to_list()
        if self.trace:
            names = [f"{self.metric} {rounded(error)}" for error in errors]
            return self.trace.draw(ax, self.table, names)
        names = [f"fold {number}" for number in self.table["fold"]]
        whiskers = self.table[f"{self.metric}_se"].fill_null(0).to_list()
        return draw_bars(ax, names, errors, self.axis_label, errors=whiskers)
