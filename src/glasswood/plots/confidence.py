"""One figure for each group of rows, against a line to judge it by."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from glasswood.plots.style import ACCENT, INK, MUTED, RULE, canvas, label, tick_format
from glasswood.wording import percent, rounded

NAME_WIDTH = 36


def draw_groups(
    ax: Axes | None,
    names: Sequence[str],
    sizes: Sequence[str],
    values: Sequence[float],
    errors: Sequence[float] | None,
    *,
    stressed: Sequence[bool],
    mark: tuple[str, float | None],
    labels: tuple[str, str],
    is_share: bool,
) -> Axes:
    """Each group's name is on the left, and its figure and size on the right."""
    ticks, show = [wrapped(name) for name in names], percent if is_share else rounded
    row_height = 0.12 + 0.16 * max(text.count("\n") + 1 for text in ticks)
    with canvas(ax, height=1 + row_height * len(names), width=7) as ax:
        places, colours = range(len(names)), [ACCENT if flag else MUTED for flag in stressed]
        whiskers = {"ecolor": INK, "elinewidth": 1}
        ax.barh(
            places,
            values,
            min(0.68, 0.24 / row_height),
            xerr=errors,
            color=colours,
            error_kw=whiskers,
        )
        if (level := mark[1]) is not None:
            ax.axvline(level, color=INK, linestyle="--", linewidth=0.8)
            ax.secondary_xaxis("top").set_xticks([level], [f"{mark[0]}: {show(level)}"])
        right = ax.secondary_yaxis("right")
        right.set_yticks(
            places, [f"{show(it)}  ({size})" for it, size in zip(values, sizes, strict=True)]
        )
        for side in ax.child_axes:
            side.spines[:].set_visible(False)
            side.tick_params(colors=INK, length=0, labelsize=8.5)
        ax.set_yticks(places, ticks)
        ax.set_ylim(len(names) - 0.4, -0.6)
        if min(values) >= 0:
            ax.set_xlim(left=0)
        ax.locator_params(axis="x", nbins=5)
        ax.xaxis.set_major_formatter(tick_format(is_share=is_share))
        ax.set_xlabel(label(labels[0], 50), color=INK)
        ax.set_ylabel(label(labels[1], 50), color=INK)
        ax.grid(axis="x", color=RULE)
    return ax


def wrapped(name: str) -> str:
    return "\n".join(label(line, NAME_WIDTH) for line in name.split("\n"))
