"""Columns in order of importance."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from glasswood.results.result import Result
from glasswood.wording import as_growth, percent, rounded

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_BARS = 15


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Ranking(Result):
    """Each `column`, its `importance` and `std`, and whether that is `clear` of chance; best first.

    A member of a `group` has the group's figures, and its own under `alone`. Rows may instead stand
    for each `part` or `level` of a column.
    """

    axis_label: str
    is_share: bool
    is_log: bool  # the figures are logarithms, and are shown as percentages or factors
    noise_floor: float | None  # below it, an importance cannot be told from a useless column's
    label_columns = ("column", "part", "level", "clear")

    @property
    def leaders(self) -> list[str]:
        """The columns that clearly matter, best first, with one for each group."""
        return bars_of(self.table).filter("clear")["column"].unique(maintain_order=True).to_list()

    @property
    def shown(self) -> pl.DataFrame:
        """A line for each group."""
        bars = bars_of(self.table)
        show = as_growth if self.is_log else percent if self.is_share else rounded
        names = next((it for it in ("part", "level") if it in bars.columns), "column")
        shown = {names: bars["name"]}
        shown |= {it: pl.Series(list(map(show, bars[it]))) for it in ("importance", "std")}
        if "rows" in bars.columns:
            shown["rows"] = bars["rows"]
        if self.noise_floor is not None:
            shown["clear"] = yes_or_no(bars["clear"])
        return pl.DataFrame(shown)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Bars that are not clear of chance are grey."""
        from glasswood.plots.bars import draw_bars

        top = bars_of(self.table).head(MOST_BARS)
        return draw_bars(
            ax,
            top["name"].to_list(),
            top["importance"].to_list(),
            self.axis_label,
            errors=top["std"].to_list(),
            stressed=top["clear"].fill_null(True).to_list(),
            is_share=self.is_share,
            is_log=self.is_log,
            floor=self.noise_floor,
        )


def bars_of(table: pl.DataFrame) -> pl.DataFrame:
    """The first row of each group and all the other rows, each with a `name`."""
    if "part" in table.columns:
        return table.with_columns(name="part")
    if "level" in table.columns:
        return table.with_columns(name=pl.concat_str("column", "level", separator=" = "))
    group = table["group"]
    named = table.hstack([group.fill_null(table["column"]).alias("name")])
    return named.filter(group.is_null() | group.is_first_distinct())


def yes_or_no(flags: pl.Series) -> pl.Series:
    return flags.replace_strict({True: "yes", False: "no"})
