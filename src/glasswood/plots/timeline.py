"""A quantity over time, with windows marked."""

from collections.abc import Sequence
from datetime import date
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from numpy.typing import NDArray

from glasswood.plots.curves import number_ticks
from glasswood.plots.style import ACCENT, INK, PALETTE, RULE, canvas, label, tick_format

NARROW = 0.16
"""A window under this share of the axis has its name on end."""

NAME_WIDTH = 0.025
"""On end, as a share of the axis. Names that are closer move apart, to the left."""

MOST_NAMES = 30


def draw_timeline(
    ax: Axes | None,
    times: Sequence[Any],
    heights: NDArray[np.float64],
    windows: Sequence[tuple[Any, Any, str]],
    labels: tuple[str, str],
    *,
    is_share: bool,
) -> Axes:
    """`times` ascend. A window is its first time, its last time and its name."""
    are_dates = isinstance(times[0], date)
    to_number: Any = date2num if are_dates else float
    places = np.array([to_number(time) for time in times])
    edges = np.array([[to_number(first), to_number(last)] for first, last, _ in windows])
    extent = np.array([min(places[0], edges.min()), max(places[-1], edges.max())])
    edges += np.ptp(extent) * np.array([-0.002, 0.002])  # so that a single period shows
    is_narrow = np.diff(edges).min() < NARROW * np.ptp(extent)
    middles, room = edges.mean(axis=1), NAME_WIDTH * np.ptp(extent) * np.arange(len(edges))
    order = np.argsort(-middles)
    middles[order] = np.minimum.accumulate(middles[order] + room) - room
    with canvas(ax, height=3.7 if is_narrow else 3.1) as ax:
        ax.plot(places, heights, color=ACCENT, linewidth=1.3)
        for edge, middle, (*_, name), colour in zip(edges, middles, windows, cycle(PALETTE[4:])):
            ax.axvspan(*edge, color=colour, alpha=0.25, linewidth=0)
            ax.annotate(
                name if len(windows) <= MOST_NAMES else "",
                (middle, 1),
                (0, 4),
                xycoords=ax.get_xaxis_transform(),
                textcoords="offset points",
                rotation=90 if is_narrow else 0,
                ha="center",
                va="bottom",
                color=INK,
                size=8.5,
            )
        if are_dates:
            zone = getattr(times[0], "tzinfo", None)
            locator = AutoDateLocator(zone, minticks=3, maxticks=8)
            ax.xaxis.set_major_locator(locator)
            ax.xaxis.set_major_formatter(ConciseDateFormatter(locator, zone))
        else:
            ax.set_xticks(*number_ticks(extent))
        ax.margins(x=0.01)
        ax.yaxis.set_major_formatter(tick_format(is_share=is_share))
        ax.set_xlabel(label(labels[0], 60), color=INK)
        ax.set_ylabel(label(labels[1], 34), color=INK)
        ax.grid(axis="y", color=RULE)
    return ax
