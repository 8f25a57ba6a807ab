"""How the places of columns change from one fit to another."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from glasswood.results.ranking import MOST_BARS, bars_of, yes_or_no
from glasswood.results.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Stability(Result):
    """Each `column`'s `rank` in the study, and its `ranks` in the refits, `best` to `worst`."""

    is_stable: bool  # whether the leading clear columns kept their order in every refit
    label_columns = ("column", "ranks", "clear")

    @property
    def shown(self) -> pl.DataFrame:
        bars = bars_of(self.table)
        ranks = pl.col("ranks").cast(pl.List(pl.String)).list.join(", ")
        return bars.select(pl.col("name").alias("column"), "rank", ranks, yes_or_no(bars["clear"]))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.places import draw_places

        top = bars_of(self.table).head(MOST_BARS)
        return draw_places(ax, *(top[it].to_list() for it in ("name", "rank", "ranks", "clear")))
