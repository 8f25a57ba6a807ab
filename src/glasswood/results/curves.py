"""Predictions along one column."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.estimators.parameters import check_choice
from glasswood.plots.rulers import Ruler
from glasswood.results.result import Result
from glasswood.wording import as_typed, percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Floats: TypeAlias = NDArray[np.float64]
Lines: TypeAlias = Literal["shifted", "centred", "plain", "none"]

MOST_CURVES = 6
MOST_LINES = 80


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Curves(Result):
    """The `mean` prediction at each `value` of a column, per `class` if there are over two."""

    notes: tuple[str, ...] = field(init=False)  # some need the extras, so they too are lazy
    ruler: Ruler
    curves: Floats  # (values, outputs)
    output: int  # the one that is spoken of
    classes: pl.Series | None
    is_log: bool
    quantity: str
    curve_label: str
    label_columns = ("value", "class")

    @property
    def is_share(self) -> bool:
        return self.classes is not None

    @property
    @abstractmethod
    def band(self) -> Floats:
        """The raw average between its bounds, as (3, values)."""

    @property
    @abstractmethod
    def row_lines(self) -> Floats:
        """(rows, values)"""

    def plot(
        self, ax: "Axes | None" = None, *, lines: Lines = "shifted", span: Sequence[float] = ()
    ) -> "Axes":
        """Rows' lines are "shifted" to the curve's level, "centred", "plain" or "none".

        With a `span` for the axis of predictions, several charts can share a scale.
        """
        from glasswood.plots.curves import Curve, draw_curves
        from glasswood.plots.levels import draw_levels

        check_choice("lines", lines, get_args(Lines))
        ruler, is_share = self.ruler, self.is_share
        if self.classes is not None and len(self.classes) > 2:
            liveliest = np.sort(np.argsort(-np.ptp(self.curves, axis=0))[:MOST_CURVES]).tolist()
            curves = [Curve(as_typed(self.classes[at]), self.curves[:, at]) for at in liveliest]
            axis_label = f"Predicted chance of each {self.quantity}"
            return draw_curves(ax, ruler, curves, axis_label, is_share=True, span=span)
        heights, band, own = self.curves[:, self.output], self.band, some_of(self.row_lines)
        name, axis_label = f"Model ({self.curve_label})", self.quantity
        axis_label = f"C{axis_label[1:]}" if is_share else axis_label
        if lines in ("shifted", "none") and not ruler.is_measured:
            return draw_levels(ax, ruler, name, heights, band, axis_label, span, is_share=is_share)
        if lines == "none":
            own = own[:0]
        elif lines == "shifted":
            own = self._shifted(own, heights)
        elif lines == "centred":
            at = ruler.reference
            heights, band, own = heights - heights[at], band - band[1, at], own - own[:, [at]]
            axis_label = f"Change in {self.quantity}"
        curve = Curve(
            name, heights, own, "Single rows" + ", shifted to its level" * (lines == "shifted")
        )
        return draw_curves(ax, ruler, [curve], axis_label, band, is_share=is_share, span=span)

    def _shifted(self, lines: Floats, heights: Floats) -> Floats:
        """So that their differences in height do not hide those in shape."""
        levels = lines[:, self.ruler.scale].mean(axis=1, keepdims=True)
        level = heights[self.ruler.scale].mean()
        if self.is_log:
            return np.asarray((1 + lines) * (1 + level) / (1 + levels) - 1)
        shifted: Floats = lines + level - levels
        return shifted.clip(0 if (lines >= 0).all() else None, 1 if self.is_share else np.inf)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Shapes(Result):
    """Each typical `shape` of the rows' lines, with its size and what its rows are `marked_by`."""

    ruler: Ruler
    members: NDArray[np.int64]  # each row's shape
    changes: Floats  # (rows, values)
    curves: Floats  # (shapes, values)
    axis_label: str
    is_share: bool
    label_columns = ("shape", "marked_by")

    @property
    def shown(self) -> pl.DataFrame:
        return self.table.with_columns(pl.col("marked_by").fill_null(""))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.curves import Curve, draw_curves

        shapes = self.table.select("shape", "share", "marked_by").iter_rows()
        curves = [
            Curve(
                f"{percent(share)} of rows{f', mostly where {rule}' if rule else ''}",
                heights,
                some_of(self.changes[self.members == shape], MOST_LINES // len(self.curves)),
            )
            for (shape, share, rule), heights in zip(shapes, self.curves, strict=True)
        ]
        return draw_curves(ax, self.ruler, curves, self.axis_label, is_share=self.is_share)


def shared_span(results: Sequence[Curves]) -> tuple[float, float]:
    """A raw average along a scale can be wild where rows are few, so it gets only so much room."""
    own = [it.curves if it.curves.shape[1] > 2 else it.curves[:, it.output] for it in results]
    heights = np.concatenate(own, axis=None)
    room = heights.min() - np.ptp(heights), heights.max() + np.ptp(heights)
    for it in (it for it in results if it.curves.shape[1] <= 2):
        raw = it.band[1].clip(*room) if it.ruler.is_measured else [0, *it.band[1]]  # bars from 0
        heights = np.append(heights, raw)
    return np.nanmin(heights), np.nanmax(heights)


def some_of(lines: Floats, most: int = MOST_LINES) -> Floats:
    return np.random.default_rng(0).permutation(lines)[:most]
