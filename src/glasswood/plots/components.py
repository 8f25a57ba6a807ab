"""Principal components: their shares, their weights, and rows seen through them."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from glasswood.plots.colours import Colours
from glasswood.plots.style import ACCENT, INK, MUTED, PALETTE, RULE, canvas, label, tick_format
from glasswood.wording import percent

SIGNED = ListedColormap(
    [(ACCENT if it > 0 else PALETTE[1], abs(it)) for it in np.linspace(-1, 1, 255)]
)
PATTERNS_ACROSS, MOST_PATTERNS = 6, 12
GAP = 0.06
PITCH = 1 + GAP
"""From one picture to the next, in pictures."""


def draw_scree(
    ax: Axes | None, shares: NDArray[np.float64], length: int, chosen: int, elbow: int
) -> Axes:
    """The first `length` shares as bars, under their running total."""
    counts, totals = np.arange(1, len(shares) + 1)[:length], shares.cumsum()[:length].clip(max=1)
    with canvas(ax, height=3.3) as ax:
        colours = [ACCENT if count <= chosen else MUTED for count in counts]
        bars = ax.bar(counts, shares[:length], 0.75, color=colours)
        (line,) = ax.plot(
            counts, totals, "o-" if len(counts) <= 40 else "-", color=INK, ms=3, lw=1.3
        )
        for count, word in {chosen: "Chosen", elbow: "Elbow"}.items():
            total, is_late = totals[count - 1], count > 0.7 * len(counts)
            ax.vlines(count, 0, total, PALETTE[1], ":", linewidth=1)
            ax.plot(count, total, "o", color=PALETTE[1], markersize=7)
            is_above = count == max(chosen, elbow) and chosen != elbow and count > 0.2 * len(counts)
            ax.annotate(
                f"{word}: {count:,} ({percent(total)})",
                (count, total),
                (-6 if is_late or is_above else 8, 8 if is_above else -14),
                textcoords="offset points",
                ha="right" if is_late or is_above else "left",
                color=PALETTE[1],
                weight="bold",
                bbox={"fc": "white", "ec": "none", "pad": 1.5},
            )
        ax.legend(
            [bars, line],
            ["Each component", "Running total"],
            ncols=2,
            frameon=False,
            loc="lower left",
            bbox_to_anchor=(0, 1),
        )
        ax.set(xlim=(0.4 - len(counts) / 100, len(counts) + 0.6), ylim=(0, 1.08))
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
        ax.yaxis.set_major_formatter(tick_format(is_share=True))
        of_all = f" (the first {length:,} of {len(shares):,})" if length < len(shares) else ""
        ax.set_xlabel(f"Components{of_all}", color=INK)
        ax.set_ylabel("Share of the variance", color=INK)
        ax.grid(axis="y", color=RULE)
    return ax


def draw_loadings(
    ax: Axes | None,
    names: Sequence[str],
    titles: Sequence[str],
    weights: NDArray[np.float64],
    n_all: int,
) -> Axes:
    """`weights` are (names, titles)."""
    labels, largest = [label(name) for name in names], np.abs(weights).max()
    n_lines = max(text.count("\n") for text in labels) + 1
    with canvas(ax, height=0.9 + (0.11 + 0.15 * n_lines) * len(names)) as ax:
        ax.pcolormesh(weights, cmap=SIGNED, vmin=-largest, vmax=largest, edgecolors="white", lw=1)
        for (row, column), weight in np.ndenumerate(weights):
            colour = "white" if abs(weight) > 0.7 * largest else INK
            text = f"{weight:z.{2 if largest > 0.2 else 3}f}".replace("-", "\N{MINUS SIGN}")
            ax.text(column + 0.5, row + 0.5, text, color=colour, size=8, ha="center", va="center")
        ax.set_xticks(np.arange(len(titles)) + 0.5, titles)
        ax.set_yticks(np.arange(len(names)) + 0.5, labels)
        ax.set(xlim=(0, max(len(titles), 4)), ylim=(len(names), 0))
        ax.tick_params(labeltop=True, labelbottom=False)
        if n_all > len(names):
            ax.set_xlabel(f"The {len(names)} heaviest of {n_all:,} loadings", loc="left", color=INK)
        ax.spines[:].set_visible(False)
    return ax


def draw_projection(
    ax: Axes | None,
    points: NDArray[np.float64],
    names: Sequence[str],
    colouring: tuple[Colours, pl.Series] | None,
    n_rows: int,
) -> Axes:
    with canvas(ax, height=4.3) as ax:
        hues = colouring[0](colouring[1]) if colouring else ACCENT
        size = np.clip(6000 / len(points), 9, 36)
        ax.scatter(points[:, 0], points[:, 1], size, hues, alpha=0.75, linewidths=0)
        if colouring:
            colouring[0].explain(ax)
        if n_rows > len(points):
            ax.set_title(f"{len(points):,} of {n_rows:,} rows", loc="right", size=8.5, color=INK)
        ax.set_xlabel(names[0], color=INK)
        ax.set_ylabel(names[1], color=INK)
        ax.grid(color=RULE)
    return ax


def draw_patterns(ax: Axes | None, patterns: NDArray[np.float64], titles: Sequence[str]) -> Axes:
    """Each component as a picture: blue where it adds, and orange where it takes away."""
    patterns = patterns[:MOST_PATTERNS]
    n_lines, tall = -(-len(patterns) // PATTERNS_ACROSS), patterns.shape[1] / patterns.shape[2]
    with canvas(ax, height=0.2 + n_lines * (min(tall, 2) + 0.3)) as ax:
        for at, pattern in enumerate(patterns):
            line, place = divmod(at, PATTERNS_ACROSS)
            top = line * (tall + 0.3) + 0.25
            shades = pattern / np.abs(pattern).max() / 2 + 0.5
            put_picture(ax, shades if shades.ndim == 3 else SIGNED(shades), place, top, tall)
            ax.text(
                place * PITCH + 0.5,
                top - 0.06,
                titles[at].replace("\n", ": "),
                color=INK,
                size=8.5,
                ha="center",
            )
        ax.set(xlim=(0, PATTERNS_ACROSS * PITCH), ylim=(n_lines * (tall + 0.3), 0))
        ax.set_axis_off()
    return ax


def draw_pictures(ax: Axes | None, stages: Mapping[str, NDArray[np.float64]]) -> Axes:
    """A line of pictures for each stage, shaded as the first is."""
    first = next(iter(stages.values()))
    low, span, tall = (
        np.nanmin(first),
        np.nanmax(first) - np.nanmin(first),
        first.shape[1] / first.shape[2],
    )
    with canvas(ax, height=0.2 + 0.66 * min(tall, 2) * len(stages)) as ax:
        for line, pictures in enumerate(stages.values()):
            for place, picture in enumerate(
                np.nan_to_num((pictures - low) / (span or 1)).clip(0, 1)
            ):
                shades = picture if picture.ndim == 3 else np.dstack([picture] * 3)
                put_picture(ax, shades, place, line * (tall + GAP), tall)
        ax.set(xlim=(0, len(first) * PITCH), ylim=(len(stages) * (tall + GAP), 0), xticks=[])
        ax.set_yticks(np.arange(len(stages)) * (tall + GAP) + tall / 2, list(stages))
        ax.spines[:].set_visible(False)
    return ax


def put_picture(
    ax: Axes, colours: NDArray[np.float64], place: int, top: float, tall: float
) -> None:
    left = place * PITCH
    ax.imshow(colours, extent=(left, left + 1, top + tall, top), interpolation="nearest")
