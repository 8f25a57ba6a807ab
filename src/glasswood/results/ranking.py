"""Columns in order of importance."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from glasswood.results.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_BARS = 15


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Ranking(Result):
    """Columns with their `importance` and its `std`, best first."""

    axis_label: str
    label_columns = ("column",)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.bars import draw_bars

        top = self.table.head(MOST_BARS)
        return draw_bars(
            ax,
            top["column"].to_list(),
            top["importance"].to_list(),
            self.axis_label,
            errors=top["std"].fill_null(0).to_list(),
        )
