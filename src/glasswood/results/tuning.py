"""Answers about a forest's settings."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import polars as pl

from glasswood.results.result import Result
from glasswood.results.scores import errors_beside

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SHORT_NAMES = {
    "min_samples_leaf": "leaf",
    "max_features": "features",
    "max_samples": "sample",
    "max_depth": "depth",
}
MOST_DRAWN = 12


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TreeCurve(Result):
    """The error to expect of each number of `trees`."""

    present: int
    limit: float  # the error of an endless forest
    axis_label: str
    label_columns = ()

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.settings import draw_tree_curve

        counts, errors = (column.to_list() for column in self.table)
        return draw_tree_curve(ax, counts, errors, self.present, self.limit, self.axis_label)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Tuning(Result):
    """The settings tried, the best first: `trees` grown, error, and `change` from the present."""

    best: dict[str, Any]  # keywords for `gw.Study`
    is_gain_real: bool  # whether the best beats the present settings by more than chance
    method: str
    trees: TreeCurve
    axis_label: str
    label_columns = tuple(SHORT_NAMES)
    terminal_rows = MOST_DRAWN

    @property
    def shown(self) -> pl.DataFrame:
        change = pl.when("is_present").then(pl.lit("(present)")).otherwise("change")
        return errors_beside(self.table).with_columns(change=change).drop("is_present")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The leaders, each named by how it differs from the present settings."""
        from glasswood.plots.settings import draw_changes

        present = self.table.row(by_predicate=pl.col("is_present"), named=True)
        drawn = self.table.head(MOST_DRAWN).fill_null(0)
        names = [
            ", ".join(
                f"{short} {row[it]}" for it, short in SHORT_NAMES.items() if row[it] != present[it]
            )
            or "present settings"
            for row in drawn.iter_rows(named=True)
        ]
        changes, errors = drawn["change"].to_list(), drawn["change_se"].to_list()
        return draw_changes(ax, names, changes, errors, self.axis_label)
