"""Answers that are tables of errors."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from glasswood.results.closeness import Discrimination, Fit
from glasswood.results.result import Result
from glasswood.wording import as_typed, rounded, with_error

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_CLASSES_DRAWN = 26


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Confusion(Result):
    """The number of `rows` for each `actual` and `predicted` class."""

    label_columns = ("actual", "predicted")

    @property
    def shown(self) -> pl.DataFrame:
        return self.table.filter(pl.col("rows") > 0).sort(
            "rows", descending=True, maintain_order=True
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.grids import draw_confusion

        classes = self.table["actual"].unique(maintain_order=True)
        counts = self.table["rows"].to_numpy().reshape(len(classes), -1)
        drawn = sorted((-counts.sum(axis=1)).argsort(kind="stable")[:MOST_CLASSES_DRAWN])
        names = [as_typed(name) for name in classes.gather(drawn)]
        return draw_confusion(ax, names, counts[drawn][:, drawn], counts.sum(axis=1)[drawn])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Scores(Result):
    """For each `set` of rows, some metrics and their standard errors, as in `mae` and `mae_se`."""

    is_large_enough: bool  # whether enough rows were held out to trust their score
    doubts: tuple[str, ...]  # the notes that question its lead over the baselines
    confusion: Confusion | None  # for classes
    lead: str  # the set to go by
    metric: str  # the column that is drawn
    axis_label: str
    is_share: bool
    find_fit: Callable[[], Fit | None]
    find_discrimination: Callable[[], Discrimination | None]
    label_columns = ("set",)

    @cached_property
    def fit(self) -> Fit | None:
        """Actual against predicted values, for a quantity."""
        return self.find_fit()

    @cached_property
    def discrimination(self) -> Discrimination | None:
        """ROC or precision-recall curves, where the held-out rows have several classes."""
        return self.find_discrimination()

    @property
    def shown(self) -> pl.DataFrame:
        # Of the two root mean square errors, only that on the model's own scale.
        other = {"rmse": "rmsle", "rmsle": "rmse"}.get(self.metric)
        shown = errors_beside(self.table)
        return shown.drop(other, strict=False) if other else shown

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.bars import draw_bars

        drawn = self.table.drop_nulls(self.metric)
        return draw_bars(
            ax,
            drawn["set"].to_list(),
            drawn[self.metric].to_list(),
            self.axis_label,
            errors=drawn[f"{self.metric}_se"].fill_null(0).to_list(),
            stressed=(drawn["set"] == self.lead).to_list(),
            is_share=self.is_share,
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Trials(Result):
    """For each `option`, its error, the `windows_won` and whether it is `used`."""

    axis_label: str
    label_columns = ("option", "used")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.bars import draw_bars

        options, errors, _, used = (column.to_list() for column in self.table)
        return draw_bars(ax, options, errors, self.axis_label, stressed=used)


def errors_beside(table: pl.DataFrame) -> pl.DataFrame:
    """Each figure and its standard error as one text, less the figures that no row has."""
    columns = table.to_dict()
    for name in table.columns:
        if (errors := columns.pop(f"{name}_se", None)) is not None:
            pairs = zip(columns[name], errors, strict=True)
            texts = [
                None if value is None else with_error(value, error) if error else rounded(value)
                for value, error in pairs
            ]
            columns[name] = pl.Series(texts, dtype=pl.String)
    return pl.DataFrame({name: values for name, values in columns.items() if values.count()})
