"""Lines over a column's values."""

from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.dates import date2num
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from glasswood.plots.rulers import Ruler
from glasswood.plots.style import INK, MUTED, PALETTE, RULE, canvas, label, tick_format
from glasswood.wording import as_typed

Floats: TypeAlias = NDArray[np.float64]
Key: TypeAlias = list[tuple[Any, str]]

RAW, RAW_LABEL = PALETTE[1], "Raw average, with 95% bounds"
STRIP = 0.1
"""The share of the chart's height that shows where the rows lie."""


class Curve(NamedTuple):
    name: str
    heights: Floats
    lines: Floats = np.empty((0, 0))  # of single rows, drawn faintly behind it
    lines_name: str = ""


def draw_curves(
    ax: Axes | None,
    ruler: Ruler,
    curves: Sequence[Curve],
    y_label: str,
    band: Floats | None = None,
    *,
    is_share: bool,
    span: Sequence[float] = (),
) -> Axes:
    """Values that would spoil the scale stand beside the axis. `band` is the raw average's."""
    with canvas(ax, height=3.9 if ruler.is_measured else 4.9) as ax:
        places = lay_out_scale(ax, ruler) if ruler.is_measured else lay_out_levels(ax, ruler)
        is_joined, key = ruler.on_scale & ruler.is_measured, []
        for colour, curve in zip(PALETTE, curves, strict=False):
            key += draw_curve(ax, places, ruler, curve, colour)
        if band is not None:
            key.append((draw_band(ax, places, is_joined, band), RAW_LABEL))
        fit_heights(ax, curves, [*(span or (() if band is None else band[1]))], is_share=is_share)
        key.append((draw_strip(ax, places, is_joined, ruler.shares), "Where the rows lie"))
        explain(ax, key)
        ax.yaxis.set_major_formatter(tick_format(is_share=is_share))
        ax.set_xlabel(label(ruler.name, 60), color=INK)
        ax.set_ylabel(label(y_label, 38), color=INK)
        ax.grid(axis="y", color=RULE)
    return ax


def draw_curve(ax: Axes, places: Floats, ruler: Ruler, curve: Curve, colour: str) -> Key:
    is_main, heights = ruler.on_scale, curve.heights
    is_joined = is_main & ruler.is_measured
    style: dict[str, Any] = {"color": colour, "zorder": 4}
    (line,) = ax.plot(places[is_joined], heights[is_joined], "o-", ms=3.5, lw=2, **style)
    (dots,) = ax.plot(places[~is_joined], heights[~is_joined], "D", ms=5, **style)
    if len(curve.lines):
        points = np.stack(np.broadcast_arrays(places, curve.lines), axis=-1)[:, is_main]
        ax.add_collection(LineCollection(list(points), color=colour, lw=0.6, alpha=0.14))
    faint = Line2D([], [], color=colour, lw=0.8, alpha=0.4), curve.lines_name
    has_faint = bool(len(curve.lines) and curve.lines_name)
    return [(line if is_joined.any() else dots, curve.name), *[faint] * has_faint]


def draw_band(ax: Axes, places: Floats, is_joined: NDArray[np.bool_], band: Floats) -> Artist:
    low, middle, high = band[:, is_joined]
    ax.fill_between(places[is_joined], low, high, color=RAW, alpha=0.16, lw=0)
    (line,) = ax.plot(places[is_joined], middle, "--", color=RAW, lw=1.4, zorder=3)
    low, middle, high = band[:, ~is_joined]
    ax.vlines(places[~is_joined], low, high, color=RAW, lw=1)
    (dots,) = ax.plot(places[~is_joined], middle, "o", color=RAW, mfc="white", ms=4.5, zorder=3)
    return line if is_joined.any() else dots


def fit_heights(ax: Axes, curves: Sequence[Curve], others: list[float], *, is_share: bool) -> None:
    """To the curves and the bulk of the lines, with room for the strip below."""
    bulks = [np.quantile(it.lines, [0.05, 0.95], axis=0) for it in curves if len(it.lines)]
    parts: list[Any] = [*(it.heights for it in curves), *bulks, others]
    heights = np.concatenate(parts, axis=None)
    low, high = ax.yaxis.get_major_locator().nonsingular(np.nanmin(heights), np.nanmax(heights))
    ax.set_ylim(low - (0.07 + 1.3 * STRIP) * (high - low), high + 0.07 * (high - low))
    bottom, top = ax.get_ylim()
    bottom = max(bottom, 0) if np.nanmin(heights) >= 0 else bottom  # no negative chance or count
    top = min(top, 1) if is_share and high <= 1 else top
    ax.set_yticks([tick for tick in ax.get_yticks() if bottom <= tick <= top])


def draw_strip(ax: Axes, places: Floats, is_joined: NDArray[np.bool_], shares: Floats) -> Artist:
    """A histogram along the foot of the chart."""
    widths = np.full(len(places), (np.ptp(places) or 1) / max(2 * len(places), 25))
    lefts = places - widths / 2
    if len(joined := places[is_joined]) > 1:
        middles = joined[1:] / 2 + joined[:-1] / 2
        overhangs = np.minimum(np.diff(joined)[[0, -1]], 2.5 * widths[0]) / 2
        edges = np.r_[joined[0] - overhangs[0], middles, joined[-1] + overhangs[1]]
        lefts[is_joined], widths[is_joined] = edges[:-1], np.diff(edges)
    density = np.divide(shares, widths, out=np.zeros(len(shares)), where=widths > 0)
    heights = STRIP * density / (density.max() or 1)
    style: dict[str, Any] = {"color": MUTED, "alpha": 0.7, "transform": ax.get_xaxis_transform()}
    bars = ax.bar(lefts, heights, widths, align="edge", **style)
    return bars.patches[0]


def explain(ax: Axes, key: Key) -> None:
    """Above the chart, in as many columns as fit."""
    handles, names = [handle for handle, _ in key], [label(name, 80) for _, name in key]
    ax.legend(
        handles,
        names,
        ncols=min(4, max(1, 88 // (8 + max(map(len, names))))),
        loc="lower left",
        bbox_to_anchor=(0, 1),
        frameon=False,
        fontsize=8.5,
        labelcolor=INK,
        borderaxespad=0.2,
        columnspacing=1.2,
    )


def lay_out_levels(ax: Axes, ruler: Ruler) -> Floats:
    places = np.arange(len(ruler.values), dtype=np.float64)
    names = [label(as_typed(value), 18) for value in ruler.values]
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(places, names, **(slant if len(names) * max(map(len, names)) > 50 else {}))
    ax.set_xlim(-0.5, len(names) - 0.5)
    return places


def lay_out_scale(ax: Axes, ruler: Ruler) -> Floats:
    """Set the ticks, and return each value's place."""
    values, on_scale = ruler.values.to_list(), ruler.on_scale
    are_dates = isinstance(values[0], date)
    to_number: Any = date2num if are_dates else float
    places = np.array([np.nan if value is None else to_number(value) for value in values])
    first, last = ruler.scale.start, ruler.scale.stop - 1
    low, high = places[first], places[last]
    positions = np.arange(len(values))
    step = 0.16 * (high - low) or 1
    places[:first] = low - step * (first - positions[:first])
    places[last + 1 :] = high + step * (positions[last + 1 :] - last)

    points = places[on_scale]
    ticks, names = (
        date_ticks(points, ruler.brief[first:].to_list()) if are_dates else number_ticks(points)
    )
    apart = [as_typed(values[position]) for position in positions[~on_scale]]
    ax.set_xticks([*ticks, *places[~on_scale]], [*names, *apart])
    for edge, is_needed in (low - step / 2, first > 0), (high + step / 2, not on_scale[-1]):
        if is_needed:
            ax.axvline(edge, color=MUTED, linestyle=":", linewidth=1)
    return places


def number_ticks(points: Floats) -> tuple[list[float], list[str]]:
    low, high = points[0], points[-1]
    locator = MaxNLocator(7, steps=[1, 2, 5, 10], integer=bool((points == points.round()).all()))
    ticks = [tick for tick in locator.tick_values(low, high) if low <= tick <= high] or [low]
    separator = "," if max(abs(low), abs(high)) >= 10_000 else ""  # none in years
    return ticks, [f"{tick:{separator}.12g}" for tick in ticks]


def date_ticks(points: Floats, dates: Sequence[date]) -> tuple[list[float], list[str]]:
    """A few of the dates themselves, evenly spread."""
    wanted = np.linspace(points[0], points[-1], 4)
    nearest = np.unique(np.abs(points[:, None] - wanted).argmin(axis=0))
    return points[nearest].tolist(), [as_typed(dates[at]).replace(" ", "\n") for at in nearest]
