"""A dot for each row's contribution, in a band for each column, the first on top."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from glasswood.plots.style import INK, MUTED, PALETTE, RULE, canvas, label
from glasswood.wording import shortened

SHADES = LinearSegmentedColormap.from_list("shades", [PALETTE[0], PALETTE[3], PALETTE[4]])
N_BINS = 70
HALF_BAND = 0.38


class Dots(NamedTuple):
    name: str
    places: NDArray[np.float64]
    shades: NDArray[np.float64]  # from 0 to 1, or NaN for grey
    is_gap: NDArray[np.bool_]
    key: dict[float, str]  # what the shades at the two ends stand for


def draw_swarm(ax: Axes | None, bands: Sequence[Dots], axis_label: str, kind: str) -> Axes:
    """The places are of the `kind` "amounts", "logs" or "chances"."""
    bin_width = float(np.ptp([band.places for band in bands])) / N_BINS or 1
    size = 9 if len(bands[0].places) > 100 else 18
    with canvas(ax, height=1.0 + 0.42 * len(bands), width=7.2) as ax:
        ax.axvline(0, color=MUTED, linewidth=1, zorder=1)
        for height, (_, places, shades, is_gap, key) in enumerate(bands):
            heights = height + spread((places / bin_width).round())
            colours = SHADES.with_extremes(bad=MUTED)(shades[~is_gap])
            ax.scatter(places[is_gap], heights[is_gap], size, INK, marker="x", lw=0.5, alpha=0.4)
            ax.scatter(places[~is_gap], heights[~is_gap], size, colours, linewidths=0)
            draw_key(ax, height, key)
        ax.set_yticks(range(len(bands)), [label(band.name, 24) for band in bands])
        ax.set_ylim(len(bands) - 0.4, -0.6)
        mark_changes(ax, kind)
        ax.set_xlabel(label(axis_label, 75), color=INK)
        ax.grid(axis="x", color=RULE)
        draw_legend(ax, bands)
    return ax


def spread(bins: NDArray[np.float64]) -> NDArray[np.float64]:
    """Dots that share a bin stand either side of the line, so that a crowd makes a bulge."""
    order, turns = np.argsort(bins, kind="stable"), np.empty(len(bins))
    turns[order] = np.arange(len(bins)) - np.searchsorted(bins[order], bins[order])
    offsets: NDArray[np.float64] = np.ceil(turns / 2) * (-1) ** turns
    return offsets * HALF_BAND / max(4.0, float(np.abs(offsets).max()))


def draw_key(ax: Axes, height: int, key: dict[float, str]) -> None:
    beside = ax.get_yaxis_transform()
    for line, (shade, text) in enumerate(sorted(key.items(), reverse=True)):
        at = height + 0.38 * (line - (len(key) - 1) / 2)
        ax.plot(1.03, at, "o", color=SHADES(float(shade)), ms=4, transform=beside, clip_on=False)
        ax.text(1.05, at, shortened(text, 22), transform=beside, va="center", size=7.5, color=INK)


def mark_changes(ax: Axes, kind: str) -> None:
    ax.locator_params(axis="x", nbins=6)
    (low, high), ticks = ax.get_xlim(), np.array(ax.get_xticks())
    changes = ticks if kind == "amounts" else 100 * ticks
    if kind == "logs":  # each tick moves to a round percentage nearby
        steps = 10 ** np.floor(np.log10((ticks[1] - ticks[0]) * np.exp(ticks)))
        ratios = np.round(np.expm1(ticks) / steps) * steps
        ratios = np.where(ratios > -1, ratios, np.expm1(ticks))
        ticks, changes = np.log1p(ratios), 100 * ratios
    texts = [f"{it:+,.10g}{'%' * (kind == 'logs')}" if it else "0" for it in changes]
    ax.set_xticks(ticks, texts)
    ax.set_xlim(low, high)


def draw_legend(ax: Axes, bands: Sequence[Dots]) -> None:
    marks = {}
    if any((np.isnan(band.shades) & ~band.is_gap).any() for band in bands):
        marks["other levels"] = Line2D([], [], color=MUTED, marker="o", ms=4, linestyle="")
    if any(band.is_gap.any() for band in bands):
        marks["missing"] = Line2D([], [], color=INK, marker="x", ms=4, mew=0.7, linestyle="")
    if marks:
        look = {"frameon": False, "fontsize": 7.5, "labelcolor": INK, "handletextpad": 0}
        ax.legend(marks.values(), marks, loc="upper left", bbox_to_anchor=(1, 0), **look)
