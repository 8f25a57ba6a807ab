"""One set of figures against another."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from glasswood.plots.style import ACCENT, INK, MUTED, RULE, canvas, label, tick_format

MOST_POINTS = 2_000
LINE_HEIGHT = 0.06
"""Of a name, as a share of the axis."""


def draw_against(
    ax: Axes | None,
    across: NDArray[np.float64],
    up: NDArray[np.float64],
    labels: tuple[str, str],
    *,
    is_share: bool,
) -> Axes:
    """On one scale, with the line on which the two are equal."""
    drawn = np.random.default_rng(0).permutation(len(across))[:MOST_POINTS]
    across, up = across[drawn], up[drawn]
    ends = [min(across.min(), up.min()), max(across.max(), up.max())]
    with canvas(ax, height=4.4) as ax:
        ax.plot(ends, ends, color=MUTED, linewidth=1)
        opacity = min(0.8, 15 / len(drawn) ** 0.5)
        ax.scatter(across, up, 12, color=ACCENT, alpha=opacity, linewidths=0, zorder=3)
        ax.set_box_aspect(1)
        name_axes(ax, labels, is_share=is_share)
    return ax


def draw_named_points(
    ax: Axes | None,
    names: Sequence[str],
    across: Sequence[float],
    errors: Sequence[float],
    up: Sequence[float],
    labels: tuple[str, str],
) -> Axes:
    """The names stand in a column beside the axes, since good models crowd together."""
    with canvas(ax, height=max(3.6, 0.3 * len(names))) as ax:
        ax.errorbar(across, up, xerr=errors, fmt="o", color=ACCENT, ecolor=INK, elinewidth=1)
        low, high = ax.get_ylim()
        order = np.argsort(up)
        heights = spread_out((np.array(up)[order] - low) / (high - low))
        for at, height in zip(order, heights, strict=True):
            ax.annotate(
                label(names[at]),
                (across[at], up[at]),
                (1.04, height),
                textcoords="axes fraction",
                va="center",
                color=INK,
                size=8.5,
                arrowprops={"arrowstyle": "-", "color": MUTED, "ls": ":", "relpos": (0, 0.5)},
            )
        name_axes(ax, labels, is_share=False)
    return ax


def spread_out(heights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Ascending heights between 0 and 1, moved until they are a line apart."""
    steps = min(LINE_HEIGHT, 1 / len(heights)) * np.arange(len(heights))
    apart: NDArray[np.float64] = np.maximum.accumulate(heights - steps).clip(max=1 - steps[-1])
    return apart + steps


def name_axes(ax: Axes, labels: tuple[str, str], *, is_share: bool) -> None:
    for axis, text in zip((ax.xaxis, ax.yaxis), labels, strict=True):
        axis.set_major_formatter(tick_format(is_share=is_share))
        axis.set_label_text(label(text, 46), color=INK)
    ax.locator_params(nbins=5)
    ax.grid(color=RULE)
