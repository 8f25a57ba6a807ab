"""Horizontal bars, the first on top."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from glasswood.plots.style import (
    ACCENT,
    INK,
    LABEL_WIDTH,
    MUTED,
    PALETTE,
    RULE,
    canvas,
    label,
    tick_format,
)
from glasswood.wording import as_growth, percent, rounded

LABEL_ROOM = 0.2
"""The share of the axis that a bar's figure may need."""


@contextmanager
def named_rows(ax: Axes | None, names: Sequence[str], extra_height: float = 0) -> Iterator[Axes]:
    """Axes with these names at 0, 1, 2 and so on, from the top."""
    labels = [label(name) for name in names]
    row_height = 0.15 + 0.12 * max(text.count("\n") + 1 for text in labels)
    with canvas(ax, height=0.75 + extra_height + row_height * len(names)) as ax:
        yield ax
        ax.set_yticks(range(len(names)), labels)
        ax.set_ylim(len(names) - 0.4, -0.6)


def draw_bars(
    ax: Axes | None,
    names: Sequence[str],
    values: Sequence[float],
    axis_label: str,
    *,
    errors: Sequence[float] | None = None,
    stressed: Sequence[bool] | None = None,
    is_share: bool = False,
    is_log: bool = False,
    floor: float | None = None,
) -> Axes:
    with named_rows(ax, names, extra_height=0.2 * bool(floor)) as ax:
        places = np.arange(len(names))
        colours = ACCENT if stressed is None else [ACCENT if flag else MUTED for flag in stressed]
        whiskers = {"ecolor": INK, "elinewidth": 1}
        ax.barh(places, values, 0.68, xerr=errors, color=colours, error_kw=whiskers)
        show = as_growth if is_log else percent if is_share else rounded
        figures = [f"{value:,}" if isinstance(value, int) else show(value) for value in values]
        ends = np.maximum(0, np.add(values, errors or 0))  # a label to the left would hit the name
        if floor:
            ends[(ends < floor) & (floor - ends < LABEL_ROOM * max(floor, *ends))] = floor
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
        if floor:
            draw_floor(ax, floor, f"Noise floor: {show(floor)}")
        ax.use_sticky_edges = min(values) >= 0
        ax.margins(x=0.13)
        ax.locator_params(axis="x", nbins=5)
        ax.xaxis.set_major_formatter(tick_format(is_share=is_share))
        if is_log:
            mark_growth(ax)
        taken = min(LABEL_WIDTH, max(map(len, names)))
        ax.set_xlabel(label(axis_label, min(60, 80 - taken)), color=INK)
        ax.grid(axis="x", color=RULE)
    return ax


def mark_growth(ax: Axes) -> None:
    """Round percentages or factors, on an axis of logarithms."""
    low, high = ax.get_xlim()
    if high < np.log(4):
        shares = np.array(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(*np.expm1([low, high])))
        ticks = {np.log1p(share): f"{100 * share:z.6g}%" for share in shares[shares > -1]}
    else:
        base = 2 if high < np.log(40) else 10
        powers = MaxNLocator(5, integer=True).tick_values(0, high / np.log(base))
        ticks = {place: as_growth(place) for place in np.multiply(powers, np.log(base))}
    ticks = {place: text for place, text in ticks.items() if low <= place <= high}
    ax.set_xticks(list(ticks), list(ticks.values()))


def draw_floor(ax: Axes, level: float, text: str) -> None:
    ax.axvline(level, color=PALETTE[1], lw=1.1, ls=(0, (3, 2)))
    top = ax.get_xaxis_transform()
    ax.annotate(
        text, (level, 1), (-2, 3), top, "offset points", color=PALETTE[1], size=8.5, va="bottom"
    )
