"""Rows, each with the training rows that are most like it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from glasswood.results.breakdowns import brief
from glasswood.results.result import Result
from glasswood.wording import percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_SHOWN, MOST_BARS = 200, 15
MOST_DIFFERENCES = 3


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Neighbours(Result):
    """Each `row` shares a leaf with a `training_row` in this `share` of the trees.

    `actual` is that row's target. `agrees` and `differs` list columns, the weightiest first.
    """

    data: pl.DataFrame  # the neighbours' own values, a row for each row of the table
    target: str
    label_columns = ("row", "training_row", "actual", "differs")

    @property
    def shown(self) -> pl.DataFrame:
        table = self.table.head(MOST_SHOWN)
        differences = []
        for values, names in zip(self.data.iter_rows(named=True), table["differs"], strict=False):
            named = [f"{name} {brief(values[name])}" for name in names[:MOST_DIFFERENCES]]
            rest = [f"{len(names) - len(named):,} more"] * (len(names) > len(named))
            differences.append(", ".join(named + rest) or "nothing")
        columns = {
            "row": table["row"],
            "training_row": table["training_row"],
            "share": list(map(percent, table["share"])),
            "actual": list(map(brief, table["actual"])),
            "differs": differences,
        }
        return pl.DataFrame(columns)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The neighbours of the first row."""
        from glasswood.plots.bars import draw_bars

        top = self.table.filter(pl.col("row") == pl.col("row").first()).head(MOST_BARS)
        names = [
            f"Training row {number}: {self.target} {brief(actual)}"
            for number, actual in zip(top["training_row"], top["actual"], strict=True)
        ]
        axis_label = f"Share of the trees in which it shares a leaf with row {top['row'][0]}"
        return draw_bars(ax, names, top["share"].to_list(), axis_label, is_share=True)
