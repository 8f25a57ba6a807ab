"""Shares that came true, against a line for what was promised."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from glasswood.plots.style import ACCENT, INK, MUTED, PALETTE, RULE, canvas, label, tick_format


def draw_coverage(
    ax: Axes | None,
    names: Sequence[str],
    covered: Sequence[float],
    errors: Sequence[float],
    promised: float,
) -> Axes:
    with canvas(ax, height=1.1 + 0.3 * len(names)) as ax:
        ax.axvline(promised, color=MUTED, linestyle="--", linewidth=1)
        ax.errorbar(covered, range(len(names)), xerr=errors, fmt="o", color=ACCENT, clip_on=False)
        ax.set_yticks(range(len(names)), names)
        ax.set_ylim(len(names) - 0.5, -0.5)
        left, right = ax.get_xlim()
        ax.set_xlim(max(0, min(left, promised - 0.1)), min(1, max(right, promised + 0.1)))
        ax.xaxis.set_major_formatter(tick_format(is_share=True))
        ax.set_xlabel("Real values inside their intervals (dashed: as promised)", color=INK)
        ax.grid(axis="y", color=RULE)
    return ax


def draw_reliability(
    ax: Axes | None, curves: Mapping[str, NDArray[np.float64]], event: str
) -> Axes:
    """Each curve has a row for each bin: the chance given, the share that happened, the count."""
    most = max(bins[:, 2].max() for bins in curves.values())
    with canvas(ax, height=4.2) as ax:
        ax.plot([0, 1], [0, 1], "--", color=MUTED, linewidth=1, label="perfect")
        for (name, bins), colour in zip(curves.items(), PALETTE[1::-1], strict=True):
            said, happened, counts = bins.T
            ax.plot(said, happened, color=colour, linewidth=1.3, label=name)
            ax.scatter(said, happened, 8 + 120 * counts / most, colour, alpha=0.7, linewidths=0)
        ax.legend(frameon=False, loc="upper left")
        for axis in ax.xaxis, ax.yaxis:
            axis.set_major_formatter(tick_format(is_share=True))
        ax.set_xlabel(label(f"Chance given to {event}", 60), color=INK)
        ax.set_ylabel("How often it happened", color=INK)
        ax.grid(color=RULE)
    return ax
