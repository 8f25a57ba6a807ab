"""Shaded cells."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PatchCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Patch, Rectangle
from numpy.typing import NDArray

from glasswood.plots.curves import explain
from glasswood.plots.rulers import Ruler
from glasswood.plots.style import ACCENT, INK, MUTED, canvas, label, tick_format
from glasswood.wording import as_typed, shortened

SHADES = LinearSegmentedColormap.from_list("glasswood", [(ACCENT, 0.04), (ACCENT, 1.0)])
"""Translucent, so that a cell's figure can be read on a dark page too."""

FEW = 6
MOST_TICKS = 25


def draw_confusion(
    ax: Axes | None, names: Sequence[str], counts: NDArray[np.int64], sizes: NDArray[np.int64]
) -> Axes:
    """Counts of (actual, predicted), shaded by their share of the actual class's size."""
    shares = counts / sizes.clip(min=1)[:, None]
    are_few, places = len(names) <= FEW, np.arange(len(names))
    with canvas(ax, height=min(6.2, 1.5 + 0.42 * len(names))) as ax:
        ax.pcolormesh(
            places, places, shares, cmap=SHADES, vmin=0, vmax=1, edgecolors="white", lw=0.5
        )
        for actual, predicted in np.argwhere((counts > 0) | are_few):
            ax.text(
                predicted,
                actual,
                f"{counts[actual, predicted]:,}",
                color="white" if shares[actual, predicted] > 0.6 else INK,
                size=9.5 if are_few else 7 if len(names) <= 2 * FEW else 5.5,
                ha="center",
                va="center",
            )
        is_slanted = not are_few and max(map(len, names)) > 2
        ax.set_xticks(
            places,
            [
                label(name, 20 if is_slanted else 66 // len(names) + 8 * (not are_few))
                for name in names
            ],
            rotation=45 * is_slanted,
            ha="right" if is_slanted else "center",
            rotation_mode="anchor",
        )
        ax.set_yticks(places, [label(name, 20) for name in names])
        ax.set_ylim(len(names) - 0.5, -0.5)
        ax.set_xlabel("Predicted", color=INK)
        ax.set_ylabel("Actual", color=INK)
    return ax


def draw_surface(
    ax: Axes | None,
    rulers: tuple[Ruler, Ruler],
    heights: NDArray[np.float64],
    has_rows: NDArray[np.bool_],
    key_label: str,
    *,
    is_share: bool,
) -> Axes:
    """Cells of one size, as (across, up). Those without rows do not stretch the colours."""
    across, up = rulers
    known = heights[has_rows] if has_rows.any() else heights
    height = np.clip(2.2 + 0.2 * len(up.values), 3.2, 5) + 0.5 * (not across.is_measured)
    with canvas(ax, height, width=6.4 + 0.6 * (not up.is_measured)) as ax:
        edges = [np.arange(len(ruler.values) + 1) - 0.5 for ruler in rulers]
        mesh = ax.pcolormesh(*edges, heights.T, cmap="viridis", edgecolors="face", lw=0.5)
        mesh.set_clim(known.min(), known.max())
        if not has_rows.all():
            veil: dict[str, Any] = {"fc": (1, 1, 1, 0.7), "ec": MUTED, "hatch": "////", "lw": 0}
            cells = np.argwhere(~has_rows) - 0.5
            ax.add_collection(PatchCollection([Rectangle(at, 1, 1) for at in cells], **veil))
            explain(ax, [(Patch(**veil), "Few or no rows nearby")])
        for axis, ruler, part in (ax.xaxis, across, ax.axvline), (ax.yaxis, up, ax.axhline):
            name_cells(axis, ruler)
            for last in np.flatnonzero(~(ruler.on_scale[1:] & ruler.on_scale[:-1])):
                part(last + 0.5, color="white", lw=4)
        for text in ax.get_xticklabels():
            text.set(rotation=45, ha="right", rotation_mode="anchor")
        ax.yaxis.set_inverted(not up.is_measured)
        ax.spines[:].set_visible(False)
        bar = ax.figure.colorbar(mesh, ax=ax, format=tick_format(is_share=is_share), aspect=30)
        bar.set_label(label(key_label, 44), color=INK)
        bar.ax.spines[:].set_visible(False)
        bar.ax.tick_params(colors=INK, length=0)
    return ax


def name_cells(axis: Axis, ruler: Ruler) -> None:
    places = np.arange(len(ruler.values))
    is_named = (places % -(-len(places) // MOST_TICKS) == 0) | ~ruler.on_scale
    values = ruler.brief.filter(is_named).to_list()
    names = [as_typed(shorter(it) if isinstance(it, float) else it) for it in values]
    if len(set(names)) < len(names):
        names = list(map(as_typed, values))
    axis.set_ticks(places[is_named], [shortened(name, 28) for name in names], size=8)
    axis.set_label_text(label(ruler.name, 44), color=INK)


def shorter(number: float) -> float:
    return round(number, 0) if abs(number) >= 100 else float(f"{number:.3g}")
