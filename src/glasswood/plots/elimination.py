"""How the error changed as columns were dropped."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator

from glasswood.plots.style import ACCENT, INK, MUTED, PALETTE, RULE, canvas, label, tick_format
from glasswood.wording import percent

FEW_COLUMNS = 12
ROUND_COUNTS = [step * 10**power for power in range(6) for step in (1, 2, 5)]


def draw_elimination(
    ax: Axes | None,
    n_columns: int,
    steps: Sequence[tuple[int, float, float, bool]],
    validated: tuple[float, float],
    tolerance: float,
    axis_label: str,
) -> Axes:
    """Each step is the columns left, the change in error, its standard error, and if it held.

    `validated` is the last model's change on the validation rows, and its standard error.
    """
    taken = [(n_columns, 0.0, 0.0), *(step[:3] for step in steps if step[3])]
    # A drop that ruins the model would flatten all the others, so it is pinned to the top.
    reach = max(tolerance, 0.005, *(abs(change) + error for _, change, error in taken))
    top = 4 * reach
    refused = [step[:3] for step in steps if not step[3] and step[1] <= top]
    far = [step[0] for step in steps if step[1] > top]
    with canvas(ax, height=4.1) as ax:
        ax.axhline(0, color=MUTED, linewidth=0.8)
        ax.axhline(tolerance, color=INK, linestyle=":", linewidth=0.9, label="Tolerance")
        for points, marks, colour, name in (
            (taken, "o-", ACCENT, "Drop made, on the training rows"),
            (refused, "x", PALETTE[1], "Drop refused"),
            ([(taken[-1][0], *validated)], "D", INK, "Result, on the validation rows"),
        ):
            if points:
                counts, changes, errors = zip(*points, strict=True)
                ax.errorbar(
                    counts, changes, errors, fmt=marks, c=colour, elinewidth=0.7, label=name
                )
        if far:
            name = f"Refused, above {percent(top)}"
            ax.plot(far, [top] * len(far), "^", color=PALETTE[1], label=name)
        fewest = min([n_columns, *(step[0] for step in steps)])
        ax.set_xscale("log")
        ax.set_xlim(1.15 * n_columns, fewest / 1.15)
        ax.minorticks_off()
        ax.xaxis.set_major_locator(FixedLocator(ticks(n_columns, taken[-1][0])))
        ax.xaxis.set_major_formatter(tick_format(is_share=False))
        ax.yaxis.set_major_formatter(tick_format(is_share=True))
        ax.set_xlabel("Columns left", color=INK)
        ax.set_ylabel(label(axis_label, 36), color=INK)
        ax.legend(
            frameon=False,
            ncols=2,
            loc="lower left",
            bbox_to_anchor=(0, 1),
            fontsize=8.5,
            borderaxespad=0.2,
            columnspacing=1,
        )
        ax.grid(axis="y", color=RULE)
    return ax


def ticks(first: int, last: int) -> list[int]:
    """These two, and the round counts that have room."""
    if first <= FEW_COLUMNS:
        return list(range(1, first + 1))
    counts = ROUND_COUNTS
    for end in first, last:
        counts = [count for count in counts if max(count / end, end / count) > 1.6]
    return sorted({first, last, *counts})
