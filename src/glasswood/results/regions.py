"""Predictions over two columns."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.results.outcomes import Outcomes
from glasswood.results.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

JITTER = 0.33
FEW_CELLS = 30


class Axis(NamedTuple):
    grid: pl.Series  # each cell's value, under the column's name
    cells: NDArray[np.float64]  # their evenly spaced places
    places: NDArray[np.float64]  # of the training rows; NaN if off the axis
    ticks: dict[float, str] | None  # None if the places are the values themselves
    are_levels: bool

    def scattered(
        self, rows: NDArray[np.int64], random: np.random.Generator
    ) -> NDArray[np.float64]:
        """Spread out within their cell, where they would otherwise lie on one another."""
        places = self.places[rows]
        is_coarse = len(self.cells) <= FEW_CELLS and bool(np.isin(places, self.cells).all())
        return places + is_coarse * random.uniform(-JITTER, JITTER, len(rows)) * self.step

    @property
    def step(self) -> float:
        return float(self.cells[1] - self.cells[0]) if len(self.cells) > 1 else 1.0


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Regions(Result):
    """Each `model`'s `prediction` at each `x` and `y`, and for a class its `chance`."""

    across: Axis
    up: Axis
    scores: dict[str, str]  # of each model, on the validation rows
    outcomes: Outcomes  # of the training rows
    is_averaged: bool  # over other columns
    label_columns = ("model",)

    @property
    def shown(self) -> pl.DataFrame:
        return pl.DataFrame(
            {"model": list(self.scores), "on validation rows": list(self.scores.values())}
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.regions import Side, draw_regions

        axes, coloured = (self.across, self.up), self.outcomes
        if self.is_averaged and not coloured.are_classes:  # means vary far less than rows do
            coloured = replace(
                coloured, values=self.table["prediction"].alias(coloured.values.name)
            )
        colours = coloured.colours()
        shades = colours(self.table["prediction"])
        strengths = (
            0.1 + 0.32 * self.table["chance"].to_numpy()[:, None] ** 2
            if self.outcomes.are_classes
            else 0.8
        )
        maps = (1 - strengths * (1 - shades)).reshape(len(self.scores), len(self.up.cells), -1, 3)
        rows = self.outcomes.drawn(np.flatnonzero(~np.isnan(self.across.places + self.up.places)))
        random = np.random.default_rng(0)
        across, up = (
            Side(
                axis.grid.name,
                (axis.cells[0] - axis.step / 2, axis.cells[-1] + axis.step / 2),
                axis.ticks,
                axis.are_levels,
                axis.scattered(rows, random),
            )
            for axis in axes
        )
        reads = "all columns" if self.is_averaged else "two columns"
        titles = [(name, f"validation {score} on {reads}") for name, score in self.scores.items()]
        return draw_regions(
            ax, across, up, titles, maps, colours, self.outcomes.values.gather(rows)
        )
