"""Bars with a key: for the levels of a category, and for columns that act together."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from glasswood.plots.bars import draw_bars
from glasswood.plots.curves import RAW, RAW_LABEL, Floats, explain
from glasswood.plots.rulers import Ruler
from glasswood.plots.style import ACCENT, INK, MUTED, RULE, canvas, label, tick_format
from glasswood.wording import as_typed, percent, rounded


def draw_levels(
    ax: Axes | None,
    ruler: Ruler,
    name: str,
    heights: Floats,
    band: Floats,
    axis_label: str,
    span: Sequence[float],
    *,
    is_share: bool,
) -> Axes:
    """The highest is on top, unless the levels have an order."""
    places = np.arange(len(heights))
    order = np.argsort(-heights, kind="stable") if ruler.spacing == "unordered" else places
    names = [label(as_typed(value)) for value in ruler.values.gather(order)]
    heights, (low, middle, high) = heights[order], band[:, order]
    row_height = 0.36 if any("\n" in text for text in names) else 0.27
    with canvas(ax, height=1.2 + row_height * len(names), width=7) as ax:
        bars = ax.barh(places, heights, 0.68, color=ACCENT, alpha=0.55)
        (dots,) = ax.plot(middle, places, "o", color=RAW, mfc="white", ms=5, mew=1.3, zorder=3)
        ax.update_datalim([(end, 0) for end in span])
        ax.margins(x=0.08)
        ax.set_xlim(ax.get_xlim())  # a rare level's wide bounds may run off the chart
        ax.hlines(places, low, high, color=RAW, lw=1.3)
        ax.set_yticks(places, names)
        ax.set_ylim(len(names) - 0.4, -0.6)
        show = percent if is_share else rounded
        for place, height, share in zip(places.tolist(), heights, ruler.shares[order], strict=True):
            text = f"{show(height)}  ({percent(share) if share >= 0.001 else '<0.1%'} of rows)"
            beside = ax.get_yaxis_transform()
            ax.text(1.02, place, text, transform=beside, va="center", color=INK, size=8.5)
        explain(ax, [(bars, name), (dots, RAW_LABEL)])
        ax.locator_params(axis="x", nbins=5)
        ax.xaxis.set_major_formatter(tick_format(is_share=is_share))
        ax.set_xlabel(label(axis_label, 60), color=INK)
        ax.grid(axis="x", color=RULE)
    return ax


def draw_strengths(
    ax: Axes | None,
    names: Sequence[str],
    strengths: Floats,
    stressed: Sequence[bool],
    key: Sequence[str],
    axis_label: str,
    *,
    is_share: bool,
) -> Axes:
    n_lines = 1 + max((label(name).count("\n") for name in names), default=0)
    with canvas(ax, height=1.3 + (0.1 + 0.14 * n_lines) * len(names)) as ax:
        if names:
            lengths = strengths.tolist()
            draw_bars(ax, names, lengths, axis_label, stressed=stressed, is_share=is_share)
            explain(ax, [(Patch(color=ACCENT), key[0]), (Patch(color=MUTED), key[1])])
    return ax
