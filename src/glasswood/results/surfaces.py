"""Average predictions over the values of two columns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from glasswood.plots.rulers import Ruler
from glasswood.results.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FINE = 8
"""From this many values, a row in the next cell counts as near."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Surface(Result):
    """The `mean` prediction at each `value` and `other`, per `class` if there are over two."""

    across: Ruler
    up: Ruler
    heights: NDArray[np.float64]  # (across, up)
    shares: NDArray[np.float64]  # likewise, of the rows
    axis_label: str
    is_share: bool
    label_columns = ("value", "other", "class")

    @property
    def has_rows_near(self) -> NDArray[np.bool_]:
        return np.asarray(neighbours(self.across) @ self.shares @ neighbours(self.up) > 0)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.grids import draw_surface

        rulers = self.across, self.up
        return draw_surface(
            ax, rulers, self.heights, self.has_rows_near, self.axis_label, is_share=self.is_share
        )


def neighbours(ruler: Ruler) -> NDArray[np.bool_]:
    places, is_fine = np.arange(len(ruler.values)), ruler.is_measured and len(ruler.values) >= FINE
    reach = is_fine & np.outer(ruler.on_scale, ruler.on_scale)
    return np.asarray(np.abs(places[:, None] - places) <= reach)
