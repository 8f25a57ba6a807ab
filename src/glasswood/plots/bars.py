"""Horizontal bars, the first on top."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from glasswood.plots.style import ACCENT, INK, MUTED, RULE, canvas, label, tick_format
from glasswood.wording import percent, rounded


def draw_bars(
    ax: Axes | None,
    names: Sequence[str],
    values: Sequence[float],
    axis_label: str,
    *,
    errors: Sequence[float] | None = None,
    stressed: Sequence[bool] | None = None,
    is_share: bool = False,
) -> Axes:
    labels = [label(name) for name in names]
    row_height = 0.36 if any("\n" in text for text in labels) else 0.27
    with canvas(ax, height=0.75 + row_height * len(names)) as ax:
        places = np.arange(len(names))
        colours = ACCENT if stressed is None else [ACCENT if flag else MUTED for flag in stressed]
        whiskers = {"ecolor": INK, "elinewidth": 1}
        ax.barh(places, values, 0.68, xerr=errors, color=colours, error_kw=whiskers)
        show = percent if is_share else rounded
        figures = [f"{value:,}" if isinstance(value, int) else show(value) for value in values]
        ends = np.maximum(0, np.add(values, errors or 0))  # a label to the left would hit the name
        for text, end, place in zip(figures, ends, places, strict=True):
            ax.annotate(
                text,
                (end, place),
                (4, 0),
                textcoords="offset points",
                va="center",
                color=INK,
                size=8.5,
            )
        ax.set_yticks(places, labels)
        ax.set_ylim(len(names) - 0.4, -0.6)
        ax.use_sticky_edges = min(values) >= 0
        ax.margins(x=0.13)
        ax.locator_params(axis="x", nbins=5)
        ax.xaxis.set_major_formatter(tick_format(is_share=is_share))
        ax.set_xlabel(label(axis_label, 60), color=INK)
        ax.grid(axis="x", color=RULE)
    return ax
