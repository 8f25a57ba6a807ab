"""What each finding costs."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from glasswood.plots.bars import draw_bars
from glasswood.plots.style import INK, canvas


def draw_costs(ax: Axes | None, names: Sequence[str], costs: Sequence[float | None]) -> Axes:
    if not names:
        with canvas(ax, height=1) as ax:
            ax.set_axis_off()
            ax.text(0.5, 0.5, "Nothing was found", color=INK, ha="center", transform=ax.transAxes)
        return ax
    axis_label = "Change in the error with the trouble set aside"
    ax = draw_bars(ax, names, [cost or 0.0 for cost in costs], axis_label, is_log=True)
    for figure, cost in zip(ax.texts[-len(costs) :], costs, strict=True):
        if cost is None:
            figure.set_text("not measured")
    ax.set_xlim(left=0)
    return ax
