"""Columns that act together."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.target import Target
from glasswood.results.ranking import MOST_BARS
from glasswood.results.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Strengths(Result):
    target: Target
    axis_label: str
    terminal_rows = MOST_BARS

    @property
    def has_chart(self) -> bool:
        return not self.table.is_empty()

    def _bars(self, ax: "Axes | None", names: list[str], stressed: list[bool], *key: str) -> "Axes":
        """For the first rows. `key` names the bars that are stressed, and the others."""
        from glasswood.plots.levels import draw_strengths

        strengths = self.target.in_own_units(self.table["strength"].to_numpy()[: len(names)])
        is_share = self.target.is_log or self.target.classes is not None
        return draw_strengths(
            ax, names, strengths, stressed, key, self.axis_label, is_share=is_share
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Pairs(Strengths):
    """Each `column` and `other`, by the `strength` of their interaction."""

    columns: list[str]  # those that were paired
    label_columns = ("column", "other", "class", "is_clear")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        top = self.table.head(MOST_BARS)
        names = [" \N{MULTIPLICATION SIGN} ".join(it) for it in top["column", "other"].iter_rows()]
        key = "Borne out by the rows", "Not clearly borne out"
        return self._bars(ax, names, top["is_clear"].to_list(), *key)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Sets(Strengths):
    """Sets of `columns` by the `strength` of their joint contributions.

    On the model's scale, `baseline + values.sum(axis=1)` is `prediction`.
    """

    sample: pl.DataFrame
    baseline: Any
    values: NDArray[np.float64]  # (rows of the sample, rows of the table[, classes])
    prediction: NDArray[np.float64]
    label_columns = ("columns",)

    @property
    def shown(self) -> pl.DataFrame:
        return self.table.with_columns(pl.col("columns").list.join(" + ").fill_null("(the others)"))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        sets = self.table["columns"].drop_nulls().head(MOST_BARS).to_list()
        names, are_joint = [" + ".join(it) for it in sets], [len(it) > 1 for it in sets]
        return self._bars(ax, names, are_joint, "Several columns", "One column")
