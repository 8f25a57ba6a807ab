"""The shapes that an answer takes, each of which knows how it is drawn."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

import polars as pl

from glasswood.results.result import Result
from glasswood.wording import as_typed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Spacing: TypeAlias = Literal["to scale", "in order", "unordered"]

MOST_CURVES = 6


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Curves(Result):
    """The `mean` prediction at each `value` of a column, per `class` if there are over two."""

    column: str
    spacing: Spacing  # of the values
    axis_label: str
    is_share: bool
    label_columns = ("value", "class")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.bars import draw_bars
        from glasswood.plots.curves import draw_curves

        values = self.table["value"].unique(maintain_order=True)
        is_ordered = self.spacing == "to scale"
        if "class" in self.table.columns:
            curves = self._liveliest_classes()
        elif is_ordered:
            curves = {self.column: self.table["mean"].to_list()}
        else:
            ranked = self.table
            if self.spacing == "unordered":
                ranked = ranked.sort("mean", descending=True, maintain_order=True)
            names, means = [as_typed(value) for value in ranked["value"]], ranked["mean"].to_list()
            return draw_bars(ax, names, means, self.axis_label, is_share=self.is_share)
        return draw_curves(
            ax,
            values.to_list(),
            curves,
            self.column,
            self.axis_label,
            is_ordered=is_ordered,
            is_share=self.is_share,
        )

    def _liveliest_classes(self) -> dict[str, list[float]]:
        mean = pl.col("mean")
        classes = self.table.group_by("class", maintain_order=True).agg(
            mean, swing=mean.max() - mean.min()
        )
        top = classes.filter(pl.col("swing").rank("ordinal", descending=True) <= MOST_CURVES)
        return {as_typed(name): means for name, means, _ in top.iter_rows()}
