"""Answers that set models side by side."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import polars as pl

from glasswood.results.result import Result
from glasswood.results.scores import errors_beside
from glasswood.results.versus import Predictions, Versus

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Agreement(Result):
    """For each `model`, its score and `rank` here, and its `outside` score and `outside_rank`."""

    is_same_order: bool
    axis_labels: tuple[str, str]
    label_columns = ("model", "outside")

    @property
    def shown(self) -> pl.DataFrame:
        return errors_beside(self.table)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.pairs import draw_named_points

        names, here, errors, outside = (it.to_list() for it in self.table.fill_null(0)[:, :4])
        return draw_named_points(ax, names, here, errors, outside, self.axis_labels)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Result):
    """Each `model`'s scores, the best first; its `gap` to that, and if it `could_be_chance`."""

    gaps: pl.DataFrame  # likewise, for every pair of a `better` and a `worse` model
    failed: dict[str, str]  # the models that are left out, and why
    agreement: Agreement | None  # with the outside scores
    metric: str  # the column that ranks them
    axis_label: str
    predictions: Predictions
    label_columns = ("model",)

    @property
    def shown(self) -> pl.DataFrame:
        hidden = {"rows", "rmse", "rmsle", "brier", "log_loss"} - {self.metric}
        is_chance = pl.col("could_be_chance").replace_strict({True: "yes", False: "no"})
        shown = errors_beside(self.table).drop(hidden, "could_be_chance", strict=False)
        return shown.hstack(self.table.select(is_chance.alias("chance?"))).with_columns(
            pl.col("gap", "chance?").fill_null("")
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The best model, and those that it may lead only by chance, are in colour."""
        from glasswood.plots.bars import draw_bars

        return draw_bars(
            ax,
            self.table["model"].to_list(),
            self.table[self.metric].to_list(),
            self.axis_label,
            errors=self.table[f"{self.metric}_se"].fill_null(0).to_list(),
            stressed=self.table["could_be_chance"].fill_null(True).to_list(),
            is_share=self.metric == "accuracy",
        )

    def versus(self, first: str | None = None, second: str | None = None, of: Any = None) -> Versus:
        """One model's predictions against another's; by default, the best two.

        For classes, the chance that each gives the class `of`: by default the second of two, or
        with more classes each row's true one.
        """
        return self.predictions.versus(first, second, of)
