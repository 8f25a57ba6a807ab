"""The places that each name takes in several rankings."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from glasswood.plots.bars import named_rows
from glasswood.plots.style import ACCENT, INK, MUTED, RULE

FULL_DOT = 120


def draw_places(
    ax: Axes | None,
    names: Sequence[str],
    usual: Sequence[int],
    places: Sequence[Sequence[int]],
    stressed: Sequence[bool],
) -> Axes:
    """A dot's area is the share of the rankings that gave that place."""
    with named_rows(ax, names, extra_height=0.3) as ax:
        for row, (own, is_stressed) in enumerate(zip(places, stressed, strict=True)):
            colour = ACCENT if is_stressed else MUTED
            taken, counts = np.unique(own, return_counts=True)
            ax.plot([taken[0], taken[-1]], [row, row], color=colour, lw=1.2)
            ax.scatter(taken, [row] * len(taken), FULL_DOT * counts / len(own), colour, zorder=3)
        (marks,) = ax.plot(usual, range(len(names)), "|", color=INK, ms=15, mew=1.2, zorder=4)
        key = {"This model": marks, "Refits": Line2D([], [], color=ACCENT, marker="o", lw=1.2)}
        if not all(stressed):
            key["Not clear of chance"] = Line2D([], [], color=MUTED, marker="o", lw=1.2)
        ax.legend(
            list(key.values()),
            list(key),
            loc="lower center",
            bbox_to_anchor=(0.5, 1),
            ncols=3,
            frameon=False,
            labelcolor=INK,
            columnspacing=1.2,
        )
        last = max(*usual, *map(max, places))
        ax.set_xlim(0.5 - last / 50, last + 0.5 + last / 50)
        ticks = MaxNLocator(12, integer=True, steps=[1, 2, 5, 10]).tick_values(0, last)
        ax.set_xticks([1, *(tick for tick in ticks if 1 < tick <= last)])
        ax.set_xlabel("Place in the ranking (1 matters most)", color=INK)
        ax.grid(axis="y", color=RULE)
    return ax
