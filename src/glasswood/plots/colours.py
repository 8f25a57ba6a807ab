"""Colours for a target's values, and the key that explains them."""

from typing import Any, TypeAlias

import matplotlib as mpl
import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import FuncNorm, Normalize, to_rgb
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from glasswood.plots.style import INK, MUTED, PALETTE, label, tick_format
from glasswood.wording import as_typed

MORE = ("#332288", "#8c510a", "#b8c400", "#882255", "#000000", "#9467f0", "#ff5c8a", "#0b5d1e")
HUES = np.array([to_rgb(colour) for colour in (*PALETTE, *MORE)])
TAIL = 0.02
"""A scale leaves out this share of the rows at each end, or an outlier would take all of it."""


class ClassColours:
    """A colour for each of the commonest classes, and grey for the rest."""

    def __init__(self, values: pl.Series, weights: NDArray[np.float64] | None = None) -> None:
        rows = values.to_frame("class").with_columns(count=1 if weights is None else weights)
        counts = rows.drop_nulls().group_by("class").sum()
        ranked = counts.sort("count", "class", descending=[True, False])["class"]
        self.name, self.classes = values.name, ranked.head(len(HUES)).sort().to_list()
        self._hues = dict(zip(self.classes, HUES, strict=False))
        self._rest = "(others)" if len(ranked) > len(HUES) else "(missing)" * values.has_nulls()

    def __call__(self, values: pl.Series) -> NDArray[np.float64]:
        """(rows, 3)"""
        grey = to_rgb(MUTED)
        return np.array([self._hues.get(value, grey) for value in values]).reshape(-1, 3)

    def explain(self, ax: Axes, at: float = 1, size: float = 9) -> None:
        entries: list[tuple[str, Any]] = [(as_typed(name), hue) for name, hue in self._hues.items()]
        entries += [(self._rest, MUTED)] * bool(self._rest)
        ax.legend(
            [Line2D([], [], color=hue, marker="o", linestyle="") for _, hue in entries],
            [label(name, 16) for name, _ in entries],
            title=label(self.name, 18),
            frameon=False,
            loc="upper left",
            bbox_to_anchor=(at, 1),
            fontsize=size,
            title_fontsize=size,
            alignment="left",
            handletextpad=0.1,
            labelspacing=0.3,
            labelcolor=INK,
        )


class ScaleColours:
    """From dark to light as a quantity grows."""

    def __init__(self, values: pl.Series, is_log: bool) -> None:
        numbers = values.cast(pl.Float64).to_numpy()
        numbers = numbers[np.isfinite(numbers)]
        low, high = np.quantile(numbers, [TAIL, 1 - TAIL])
        if low == high:
            low, high = numbers.min(), numbers.max()
        norm = FuncNorm((np.log1p, np.expm1), low, high) if is_log else Normalize(low, high)
        self.name, self._is_steep = values.name, is_log and high > 3 * (low + 1)
        self._scale = ScalarMappable(norm, mpl.colormaps["viridis"].with_extremes(bad=MUTED))

    def __call__(self, values: pl.Series) -> NDArray[np.float64]:
        """(rows, 3)"""
        return self._scale.to_rgba(values.cast(pl.Float64).to_numpy())[:, :3]

    def explain(self, ax: Axes) -> None:
        place = ax.inset_axes((1.03, 0, 0.03, 1))
        bar = ax.figure.colorbar(
            self._scale, place, extend="both", format=tick_format(is_share=False)
        )
        if self._is_steep:  # round ticks would crowd at the top
            steps = np.expm1(
                np.quantile(np.log1p(self._scale.get_clim()), np.linspace(0.05, 0.95, 5))
            )
            bar.set_ticks([float(f"{step:.2g}") for step in steps])
        bar.set_label(label(self.name, 40), color=INK)
        place.spines[:].set_visible(False)
        place.tick_params(colors=INK, length=0)


Colours: TypeAlias = ClassColours | ScaleColours
