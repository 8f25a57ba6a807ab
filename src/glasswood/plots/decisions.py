"""Effects with their ranges, the gain from acting on more rows, and levers among the rest."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from numpy.typing import NDArray

from glasswood.plots.bars import mark_growth, named_rows
from glasswood.plots.style import ACCENT, INK, MUTED, PALETTE, RULE, canvas, label, tick_format
from glasswood.wording import printable, shortened

MOST_POINTS = 500


def draw_effects(
    ax: Axes | None,
    names: Sequence[str],
    figures: NDArray[np.float64],
    texts: Sequence[str],
    are_guesses: Sequence[bool],
    axis_label: str,
) -> Axes:
    """`figures` has each change, and the ends of its range or NaN."""
    with named_rows(ax, names, extra_height=0.5) as ax:
        places, (changes, lows, highs) = np.arange(len(names)), figures.T
        ax.barh(places, changes, 0.62, color=[MUTED if it else ACCENT for it in are_guesses])
        ax.hlines(places, lows, highs, INK, linewidth=1)
        ax.axvline(0, color=INK, linewidth=0.8)
        for place, text in enumerate(texts):
            write_beside(ax, text, np.nanmax([0, *figures[place]]), place)
        legend = {"Mostly like nothing observed": MUTED} if any(are_guesses) else {}
        finish(ax, f"{axis_label}, with its 95% range", 0.22, legend)
    return ax


def draw_levers(
    ax: Axes | None,
    names: Sequence[str],
    importances: Sequence[float],
    reaches: Sequence[Sequence[str]],
    axis_label: str,
    *,
    is_log: bool,
) -> Axes:
    """Only a lever has `reaches`, which are written beside its bar."""
    with named_rows(ax, names, extra_height=0.4 + 0.1 * len(names)) as ax:
        places, sizes = np.arange(len(names)), np.clip(importances, 0, None)
        ax.barh(places, sizes, 0.68, color=[ACCENT if it else MUTED for it in reaches])
        for place, lines in enumerate(reaches):
            text = "\n".join(shortened(printable(it), 48) for it in lines)
            write_beside(ax, text, sizes[place], place)
        furthest = max(size for size, it in zip(sizes, reaches, strict=True) if it)
        room = max(0.05, 2.2 * furthest / (sizes.max() or 1) - 1)
        finish(ax, axis_label, room, {"Can be changed": ACCENT, "Cannot": MUTED})
        if is_log:
            mark_growth(ax)
    return ax


def write_beside(ax: Axes, text: str, end: float, place: float) -> None:
    ax.annotate(
        text, (end, place), (5, 0), textcoords="offset points", va="center", color=INK, size=8.5
    )


def finish(ax: Axes, axis_label: str, room: float, legend: Mapping[str, str]) -> None:
    left, right = ax.get_xlim()
    ax.set_xlim(left, right + room * (right - left))
    ax.locator_params(axis="x", nbins=5)
    ax.xaxis.set_major_formatter(tick_format(is_share=False))
    ax.set_xlabel(label(axis_label, 55), color=INK)
    ax.grid(axis="x", color=RULE)
    if legend:
        patches = [Patch(color=colour, label=text) for text, colour in legend.items()]
        ax.legend(
            handles=patches,
            frameon=False,
            ncols=2,
            loc="lower left",
            bbox_to_anchor=(0, 1),
            borderaxespad=0,
        )


def draw_gains(ax: Axes | None, totals: NDArray[np.float64], marks: Mapping[str, float]) -> Axes:
    """`totals` has the gain from changing no row, the best one, the best two, and so on."""
    counts = np.unique(np.linspace(0, len(totals) - 1, MOST_POINTS).astype(int))
    with canvas(ax, height=3.6) as ax:
        ax.plot(counts, totals[counts], color=ACCENT, linewidth=2, label="As predicted")
        for (text, level), colour, dashes in zip(
            marks.items(), PALETTE[1:], ("--", ":"), strict=False
        ):
            ax.axhline(level, color=colour, linestyle=dashes, label=label(text, 45))
        for axis in ax.xaxis, ax.yaxis:
            axis.set_major_formatter(tick_format(is_share=False))
        ax.locator_params(axis="x", integer=True, nbins=6)
        ax.set_xlabel("Rows changed, the best first", color=INK)
        ax.set_ylabel("Total gain, after costs", color=INK)
        ax.legend(frameon=False, loc="lower right")
        ax.grid(color=RULE)
    return ax
