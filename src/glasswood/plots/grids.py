"""Shaded cells."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from numpy.typing import NDArray

from glasswood.plots.style import ACCENT, INK, canvas, label

SHADES = LinearSegmentedColormap.from_list("glasswood", ["#f6f9fb", ACCENT])
FEW = 6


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
