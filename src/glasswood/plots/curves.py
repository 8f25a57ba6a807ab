"""Lines over a column's values."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import date2num
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from glasswood.plots.style import INK, MUTED, PALETTE, RULE, canvas, label, tick_format
from glasswood.wording import as_typed

FAR = 4
"""An end value this many times further out than the rest are wide is drawn apart."""


def draw_curves(
    ax: Axes | None,
    values: Sequence[Any],
    curves: Mapping[str, Sequence[float]],
    x_label: str,
    y_label: str,
    *,
    is_ordered: bool,
    is_share: bool,
) -> Axes:
    """`values` ascend, with None last. Those that would spoil the scale stand beside the axis."""
    with canvas(ax, height=3.1 if is_ordered else 4.2) as ax:
        if is_ordered:
            places, on_scale = lay_out_scale(ax, values)
        else:
            places, on_scale = np.arange(len(values), dtype=np.float64), np.zeros(len(values), bool)
            names = [label(as_typed(value), 18) for value in values]
            ax.set_xticks(places, names, rotation=45, ha="right", rotation_mode="anchor")
        handles = []
        for colour, heights in zip(PALETTE, map(np.array, curves.values()), strict=False):
            handles += ax.plot(
                places[on_scale], heights[on_scale], "o-", color=colour, markersize=3.5
            )
            ax.plot(places[~on_scale], heights[~on_scale], "D", color=colour, markersize=5)
        if len(curves) > 1:
            names = [label(name, 16) for name in curves]
            ax.legend(handles, names, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
        ax.yaxis.set_major_formatter(tick_format(is_share=is_share))
        ax.set_xlabel(label(x_label, 60), color=INK)
        ax.set_ylabel(label(y_label, 34), color=INK)
        ax.grid(axis="y", color=RULE)
    return ax


def lay_out_scale(ax: Axes, values: Sequence[Any]) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Set the ticks, and return each value's place and whether that place is to scale."""
    are_dates = isinstance(values[0], date)
    to_number: Any = date2num if are_dates else float
    places = np.array([np.nan if value is None else to_number(value) for value in values])
    first, last = central_stretch(places[~np.isnan(places)])
    low, high = places[first], places[last]
    positions = np.arange(len(values))
    on_scale = (first <= positions) & (positions <= last)
    step = 0.16 * (high - low) or 1
    places[:first] = low - step * (first - positions[:first])
    places[last + 1 :] = high + step * (positions[last + 1 :] - last)

    points = places[on_scale]
    ticks, names = date_ticks(points, values[first:]) if are_dates else number_ticks(points)
    apart = [as_typed(values[position]) for position in positions[~on_scale]]
    ax.set_xticks([*ticks, *places[~on_scale]], [*names, *apart])
    for edge, is_needed in (low - step / 2, first > 0), (high + step / 2, not on_scale[-1]):
        if is_needed:
            ax.axvline(edge, color=MUTED, linestyle=":", linewidth=1)
    return places, on_scale


def central_stretch(numbers: NDArray[np.float64]) -> tuple[int, int]:
    """The first and last position that is not a far outlier, such as the year 1000."""
    first, last = 0, len(numbers) - 1
    if last - first > 3 and numbers[1] - numbers[0] > FAR * (numbers[last] - numbers[1]):
        first += 1
    if last - first > 3 and numbers[last] - numbers[-2] > FAR * (numbers[-2] - numbers[first]):
        last -= 1
    return first, last


def number_ticks(points: NDArray[np.float64]) -> tuple[list[float], list[str]]:
    low, high = points[0], points[-1]
    locator = MaxNLocator(7, steps=[1, 2, 5, 10], integer=bool((points == points.round()).all()))
    ticks = [tick for tick in locator.tick_values(low, high) if low <= tick <= high] or [low]
    separator = "," if max(abs(low), abs(high)) >= 10_000 else ""  # none in years
    return ticks, [f"{tick:{separator}.12g}" for tick in ticks]


def date_ticks(points: NDArray[np.float64], dates: Sequence[date]) -> tuple[list[float], list[str]]:
    """A few of the dates themselves, evenly spread."""
    wanted = np.linspace(points[0], points[-1], 4)
    nearest = np.unique(np.abs(points[:, None] - wanted).argmin(axis=0))
    return points[nearest].tolist(), [as_typed(dates[at]).replace(" ", "\n") for at in nearest]
