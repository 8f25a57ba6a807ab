"""How the error answers to a forest's settings."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from glasswood.plots.style import ACCENT, INK, MUTED, PALETTE, RULE, canvas, label, tick_format


def draw_changes(
    ax: Axes | None,
    names: Sequence[str],
    changes: Sequence[float],
    errors: Sequence[float],
    axis_label: str,
) -> Axes:
    """Points on either side of zero; the first is on top, and in colour."""
    with canvas(ax, height=0.9 + 0.27 * len(names)) as ax:
        places = range(len(names))
        ax.axvline(0, color=INK, linewidth=0.8)
        ax.errorbar(changes, places, xerr=errors, fmt="o", color=MUTED, ecolor=INK, elinewidth=1)
        ax.plot(changes[0], 0, "o", color=ACCENT, zorder=3)
        ax.set_yticks(places, [label(name, 50) for name in names])
        ax.set_ylim(len(names) - 0.4, -0.6)
        ax.locator_params(axis="x", nbins=5)
        ax.xaxis.set_major_formatter(tick_format(is_share=False))
        ax.set_xlabel(label(axis_label, 40), color=INK)
        ax.grid(axis="x", color=RULE)
    return ax


def draw_tree_curve(
    ax: Axes | None,
    counts: Sequence[int],
    errors: Sequence[float],
    present: int,
    limit: float,
    axis_label: str,
) -> Axes:
    with canvas(ax, height=3.1) as ax:
        ax.plot(counts, errors, "o-", color=ACCENT, markersize=3.5)
        ax.plot(present, errors[counts.index(present)], "o", color=PALETTE[1], label="Now")
        ax.axhline(limit, color=MUTED, linestyle="--", linewidth=1, label="With endless trees")
        ax.set_xscale("log")
        ax.minorticks_off()
        for axis, text in (ax.xaxis, "Trees"), (ax.yaxis, axis_label):
            axis.set_major_formatter(tick_format(is_share=False))
            axis.set_label_text(label(text, 40), color=INK)
        ax.legend(frameon=False)
        ax.grid(axis="y", color=RULE)
    return ax
