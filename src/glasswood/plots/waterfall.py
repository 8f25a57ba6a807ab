"""Steps from one level to another, the first on top."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from glasswood.plots.style import INK, MUTED, PALETTE, RULE, canvas, label, tick_format
from glasswood.wording import printable, shortened

DOWN, UP = PALETTE[:2]
LINE = 36


def draw_waterfall(
    ax: Axes | None,
    names: Sequence[tuple[str, str]],
    levels: NDArray[np.float64],
    figures: Sequence[str],
    axis_label: str,
    *,
    is_share: bool,
) -> Axes:
    """The start, each step between two levels, and the end have a (name, value) and a figure."""
    labels, places = [captioned(*name) for name in names], np.arange(len(names))
    row_height = 0.38 if any("\n" in text for text in labels) else 0.28
    steps, ends = np.diff(levels), [0, -1]
    with canvas(ax, height=0.75 + row_height * len(names)) as ax:
        colours = [UP if step > 0 else DOWN for step in steps]
        ax.barh(places[1:-1], steps, 0.64, levels[:-1], color=colours, zorder=2)
        ax.vlines(levels, places[:-1], places[1:], MUTED, linewidth=1, zorder=1)
        ax.scatter(levels[ends], places[ends], 34, INK, zorder=3)
        rights = [levels[0], *np.maximum(levels[:-1], levels[1:]), levels[-1]]
        for place, (text, right) in enumerate(zip(figures, rights, strict=True)):
            is_end = place in places[ends]
            look = {"size": 9.5, "weight": "bold"} if is_end else {"size": 8.5}
            offset = 4 + 3 * is_end, 0
            ax.annotate(
                text, (right, place), offset, textcoords="offset points", va="center", **look
            ).set_color(INK)
        ax.set_yticks(places, labels)
        for end in ends:
            ax.get_yticklabels()[end].set_fontweight("bold")
        ax.set_ylim(len(names) - 0.4, -0.6)
        span = np.ptp(levels) or abs(levels[0]) or 1
        ax.set_xlim(levels.min() - 0.05 * span, levels.max() + 0.3 * span)
        ax.locator_params(axis="x", nbins=5)
        if is_share:  # the room for figures may lie past 100%
            low, high = ax.get_xlim()
            ax.set_xticks([it for it in ax.get_xticks() if max(low, 0) <= it <= min(high, 1.0001)])
        ax.xaxis.set_major_formatter(tick_format(is_share=is_share))
        ax.set_xlabel(label(axis_label, 50), color=INK)
        ax.grid(axis="x", color=RULE)
    return ax


def captioned(name: str, value: str) -> str:
    name = shortened(printable(name), LINE)
    gap = "\n" if len(name) + len(value) > LINE else " "
    return f"{name}:{gap}{value}" if value else name
