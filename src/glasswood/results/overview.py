"""A table's columns at a glance."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from glasswood.results.ranking import MOST_BARS
from glasswood.results.result import Result
from glasswood.wording import percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Overview(Result):
    """Each `column` with its `kind`, `missing` share, `distinct`, `values` and `decisions`."""

    label_columns = ("column", "kind", "values")
    terminal_rows = 200

    @property
    def shown(self) -> pl.DataFrame:
        """Decisions are too long for a cell, and are in the notes."""
        shares = [share_in_words(share) for share in self.table["missing"]]
        return self.table.drop("decisions").with_columns(missing=pl.Series(shares, dtype=pl.String))

    @property
    def has_chart(self) -> bool:
        return False

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.bars import draw_bars

        top = self.table.sort("missing", descending=True, maintain_order=True).head(MOST_BARS)
        names, shares = top["column"].to_list(), top["missing"].to_list()
        return draw_bars(ax, names, shares, "Share of rows with no value", is_share=True)


def share_in_words(share: float) -> str:
    """Nearly none is not none, and nearly all is not all."""
    if 0 < share < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < share < 1 else percent(share)
