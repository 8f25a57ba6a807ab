"""Held-out predictions against what really happened."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from glasswood.results.result import Result
from glasswood.wording import as_typed, rounded

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_CURVES = 6


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit(Result):
    """For bins of `rows` by prediction: the mean `predicted` and `actual`, and actual quantiles."""

    target: str
    is_log: bool
    label_columns = ()

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.closeness import draw_fit

        return draw_fit(ax, self.table, self.target, is_log=self.is_log)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Discrimination(Result):
    """The `recall`, `false_alarms` and `precision` of flagging a `class` from each `chance` up."""

    areas: pl.DataFrame  # each `class`, hardest first: its `share`, `auc` and `average_precision`
    is_rare: bool  # whether a class is so rare that an ROC curve would flatter
    label_columns = ("class",)

    @property
    def shown(self) -> pl.DataFrame:
        return self.table if len(self.areas) == 1 else self.areas

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.closeness import draw_discrimination

        measure = "average_precision" if self.is_rare else "auc"
        curves = [
            (as_typed(name), rounded(area), self.table.filter(pl.col("class") == name))
            for name, area in self.areas.select("class", measure).head(MOST_CURVES).iter_rows()
        ]
        return draw_discrimination(ax, curves, is_rare=self.is_rare)
