"""Answers about columns that a model could do without."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.errors import listing
from glasswood.results.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Redundancy(Result):
    """Each column's `group`, its `closest` and their `likeness`, and its `predictability`."""

    groups: list[tuple[str, ...]]  # the largest first
    threshold: float
    columns: list[str]  # those of the dendrogram
    likeness: NDArray[np.float64]  # between them
    linkage: NDArray[np.float64]  # SciPy's, by 1 - likeness
    label_columns = ("column", "group", "closest", "predicted_by")

    @property
    def shown(self) -> pl.DataFrame:
        return self.table.with_columns(
            pl.col("group", "closest").cast(pl.String).fill_null(""),
            pl.col("predicted_by").list.join(", "),
        ).rename({"predictability": "R²"})

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.dendrogram import draw_dendrogram

        numbers = {name: number for number, group in enumerate(self.groups) for name in group}
        groups = [numbers.get(name) for name in self.columns]
        return draw_dendrogram(ax, self.columns, groups, self.linkage, self.threshold)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Simplification(Result):
    """Each column, whether it is `kept`, and the `reason`. The strongest come first."""

    steps: pl.DataFrame  # each set of columns that was tried, and its error in the training rows
    settings: dict[str, int]  # of the new forest, where they differ from the old one's
    tolerance: float
    before: float  # the old model's error on the validation rows
    after: float  # the new model's, on the same rows
    change_se: float | None  # the standard error of their difference
    axis_label: str
    label_columns = ("column", "outcome", "reason")

    @property
    def kept(self) -> list[str]:
        return self.table.filter("kept")["column"].to_list()

    @property
    def dropped(self) -> list[str]:
        return self.table.filter(kept=False)["column"].to_list()

    @property
    def summary(self) -> str:
        """What went, and then the headline."""
        went = f"Simplifying dropped {listing(self.dropped)}. " if self.dropped else ""
        return went + self.headline

    @property
    def shown(self) -> pl.DataFrame:
        outcome = pl.when("kept").then(pl.lit("kept")).otherwise(pl.lit("dropped"))
        return self.table.select("column", outcome.alias("outcome"), pl.col("reason").fill_null(""))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.elimination import draw_elimination

        steps = self.steps.select("columns", "change", "change_se", "holds").rows()
        whole = self.before or 1
        validated = (self.after - self.before) / whole, (self.change_se or 0) / whole
        return draw_elimination(
            ax, len(self.table), steps, validated, self.tolerance, self.axis_label
        )
