"""How later rows differ from the training rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.models.ids import beside
from glasswood.models.limits import Unfamiliar
from glasswood.results.result import Result
from glasswood.wording import percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_BARS = 15
COLUMNS = pl.Schema(
    {
        "column": pl.String,
        "drifts": pl.String,
        **dict.fromkeys(["auc", "auc_se", "together", "importance"], pl.Float64),
        **dict.fromkeys(["outside_range", "new_levels", "new_gaps", "weighted"], pl.Float64),
        **dict.fromkeys(["if_dropped", "if_dropped_se"], pl.Float64),
        "drop": pl.Boolean,
    }
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Drift(Result):
    """Every `column`, the worst first: whether it `drifts`, its own `auc`, and more."""

    has_drifted: bool  # in anything but the time
    auc: float | None  # of a forest with every column; None if the rows are too few
    auc_without_time: float | None
    kind: str  # of the later rows: "validation" or "new"
    unfamiliar: Unfamiliar
    later: pl.DataFrame
    places: NDArray[np.int64] | None  # of the later rows in the user's table
    label_columns = ("column", "drifts")
    terminal_rows = MOST_BARS

    @cached_property
    def rows(self) -> pl.DataFrame:
        """Each `row` that `predict` would flag, its `unfamiliar` columns, and their values."""
        places = np.arange(len(self.later)) if self.places is None else self.places
        values = [self.later[name] for name in self.unfamiliar.columns]
        table = beside([pl.Series("row", places), self.unfamiliar.names], values)
        return table.filter(self.unfamiliar.rows)

    @property
    def shown(self) -> pl.DataFrame:
        lines = [
            {
                "column": it["column"],
                "drifts": it["drifts"],
                "alone": None if it["auc"] is None else f"{it['auc']:.2f}",
                "together": None if it["together"] is None else f"{it['together']:z.2f}",
                "importance": percent(it["importance"]),
                "unfamiliar": percent(it["outside_range"] + it["new_levels"] + it["new_gaps"]),
                "if dropped": signed(it["if_dropped"], it["if_dropped_se"]),
            }
            for it in self.table.iter_rows(named=True)
        ]
        shown = pl.DataFrame(lines, dict.fromkeys(lines[0], pl.String))
        return pl.DataFrame([it.fill_null("") for it in shown if it.count()])

    @property
    def has_chart(self) -> bool:
        return self.auc is not None

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.drift import draw_drift

        top = self.table.head(MOST_BARS)
        return draw_drift(
            ax,
            top["column"].to_list(),
            top["auc"].fill_null(0.5).to_list(),
            top["drifts"].fill_null("no").to_list(),
            top["importance"].to_list(),
            f"How well each column alone tells {self.kind} rows from training rows (AUC)",
        )


def signed(share: float | None, error: float | None) -> str | None:
    if share is None:
        return None
    return f"{share:+z.1%}" + (f" ±\N{NO-BREAK SPACE}{error:.1%}" if error else "")
