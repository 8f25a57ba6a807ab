"""Columns that may give the answer away."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from glasswood.results.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Leakage(Result):
    """Each suspect `column`, with the `kind` of sign, the `question` and the `evidence`.

    `error_with` is that of a model with it but no other suspect; `error_without`, with none.
    """

    error: float  # of the model as it stands
    axis_label: str
    label_columns = ("column", "kind")

    @property
    def shown(self) -> pl.DataFrame:
        """The notes have the sentences."""
        return self.table.drop("question", "evidence")

    @property
    def has_chart(self) -> bool:
        return self.table["error_without"].count() > 0

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The error without any suspect, which each of them lowers."""
        from glasswood.plots.bars import draw_bars

        bars = {"as it stands": self.error}
        if self.has_chart:
            leaks = self.table.drop_nulls().group_by("question", "error_with", maintain_order=True)
            each = leaks.agg(pl.col("column").str.join(", ")).sort("error_with", descending=True)
            bars = {
                "without any suspect": self.table["error_without"][0],
                **{f"with {names}": error for _, error, names in each.iter_rows()},
                **({"with all, as it stands": self.error} if len(each) > 1 else {}),
            }
        stressed = [at == 0 for at in range(len(bars))]
        return draw_bars(ax, list(bars), list(bars.values()), self.axis_label, stressed=stressed)
