"""Maps of predictions, side by side, with rows on top."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, MaxNLocator
from numpy.typing import NDArray

from glasswood.plots.colours import Colours
from glasswood.plots.style import INK, WIDTH, canvas, label
from glasswood.wording import printable, shortened

PANEL, GAP, TITLE = 2.6, 0.15, 0.55
"""Inches."""


class Side(NamedTuple):
    name: str
    ends: tuple[float, float]
    ticks: dict[float, str] | None
    are_levels: bool
    dots: NDArray[np.float64]


def draw_regions(
    ax: Axes | None,
    across: Side,
    up: Side,
    titles: Sequence[tuple[str, str]],
    maps: NDArray[np.float64],
    colours: Colours,
    outcomes: pl.Series,
) -> Axes:
    """`maps` are (panels, up, across, 3). Several panels are insets of the one Axes."""
    n_across = 2 if len(maps) == 4 else min(len(maps), 3)
    n_down, is_single = -(-len(maps) // n_across), len(maps) == 1
    is_slanted = across.are_levels and crowded(across, 60 if is_single else 26)
    height = (4.4 if is_single else n_down * (PANEL + TITLE) + 0.5) + 0.8 * is_slanted
    width = (WIDTH if is_single else n_across * (PANEL + GAP) + 2) + 0.9 * up.are_levels
    size = np.clip(7000 / max(1, len(outcomes)), 10, 30) * (1 if is_single else 0.65)
    hues = colours(outcomes)
    with canvas(ax, height, width) as ax:
        panels = [ax] if is_single else insets(ax, len(maps), n_across, n_down)
        for number, (panel, (name, score)) in enumerate(zip(panels, titles, strict=True)):
            with canvas(panel, height):
                paint(panel, maps[number], across, up)
                panel.scatter(across.dots, up.dots, size, hues, ec="white", lw=0.25, clip_on=False)
                title = f"{shortened(printable(name), 60 if is_single else 36)}\n{score}"
                panel.set_title(title, size=9.5 if is_single else 8.5, color=INK)
                mark(panel.xaxis, across, is_single, is_outer=number + n_across >= len(maps))
                mark(panel.yaxis, up, is_single, is_outer=number % n_across == 0)
                for text in panel.get_xticklabels() if is_slanted else []:
                    text.set(rotation=50, ha="right", va="center_baseline", rotation_mode="anchor")
        colours.explain(ax)
    return ax


def paint(ax: Axes, shades: NDArray[np.float64], across: Side, up: Side) -> None:
    extent = (*across.ends, *up.ends)
    ax.imshow(shades, origin="lower", extent=extent, aspect="auto", interpolation="nearest")
    ax.set(xlim=across.ends, ylim=up.ends[::-1] if up.are_levels else up.ends)


def insets(ax: Axes, count: int, n_across: int, n_down: int) -> list[Axes]:
    ax.set_axis_off()
    wide, tall = n_across * (PANEL + GAP) - GAP, n_down * (PANEL + TITLE) - TITLE
    corners = [
        (place * (PANEL + GAP) / wide, (n_down - 1 - line) * (PANEL + TITLE) / tall)
        for line, place in (divmod(number, n_across) for number in range(count))
    ]
    return [ax.inset_axes((*corner, PANEL / wide, PANEL / tall)) for corner in corners]


def crowded(side: Side, letters: int) -> bool:
    names = list((side.ticks or {}).values())
    return len(names) * (max(map(len, names)) + 1) > letters


def mark(axis: Axis, side: Side, is_single: bool, *, is_outer: bool) -> None:
    if not is_outer:
        axis.set_ticks([])
        return
    axis.set_label_text(label(side.name, 44 if is_single else 26), color=INK)
    axis.set_tick_params(labelsize=9.5 if is_single and not side.are_levels else 8)
    if side.ticks is not None:
        names = [
            label(name, 22) if side.are_levels else name.replace(" ", "\n")
            for name in side.ticks.values()
        ]
        axis.set_ticks(list(side.ticks), names)
        return
    separator = "," if max(map(abs, side.ends)) >= 10_000 else ""  # none in years
    is_wide = side.ends[1] - side.ends[0] >= 2
    axis.set_major_locator(MaxNLocator(7 if is_single else 4, steps=[1, 2, 5, 10], integer=is_wide))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:{separator}.12g}"))
