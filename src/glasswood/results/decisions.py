"""The effects of a change, a plan of action, and the levers worth pulling."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.results.ranking import MOST_BARS, Ranking
from glasswood.results.result import Result
from glasswood.wording import as_growth, percent, rounded

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_SEGMENTS = 30


def in_points(change: float) -> str:
    return f"{100 * change:.{1 if change >= 0.001 else 2}f} points"


def as_change(change: float, *, is_chance: bool) -> str:
    """With its sign. That of a chance is in percentage points."""
    size = in_points(abs(change)) if is_chance else rounded(abs(change))
    return f"{'-' if change < 0 else '+' if change else ''}{size}"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Effects(Result):
    """For each `segment`, the mean `change` of a row, from `low` to `high`, and the `total`."""

    quantity: str
    is_chance: bool
    label_columns = ("segment",)

    @property
    def shown(self) -> pl.DataFrame:
        def change(figure: float) -> str:
            return as_change(figure, is_chance=self.is_chance).removesuffix(" points")

        table, level = self.table, percent if self.is_chance else rounded
        ranges = table.select("low", "high").iter_rows()
        figures = {
            "before": list(map(level, table["before"])),
            "points" if self.is_chance else "change": list(map(change, table["change"])),
            "95% range": [None if it[0] is None else " to ".join(map(change, it)) for it in ranges],
            "total": [as_change(it, is_chance=False) for it in table["total"]],
        }
        counts = table.select("segment", "rows", *["unobserved"] * (table["unobserved"][0] > 0))
        return counts.hstack(pl.DataFrame(figures))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Segments that are mostly a guess are grey."""
        from glasswood.plots.decisions import draw_effects

        table = self.table.head(MOST_SEGMENTS)
        figures = table.select("change", "low", "high").to_numpy() * (100 if self.is_chance else 1)
        return draw_effects(
            ax,
            table["segment"].to_list(),
            figures,
            [as_change(it, is_chance=self.is_chance) for it in table["change"]],
            (2 * table["unobserved"] > table["changed"]).to_list(),
            f"Change in {self.quantity}, {'in points' if self.is_chance else 'for each row'}",
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Actions(Result):
    """Each `action` that is taken, for how many `rows`, with its `gain` and `cost`."""

    gains: NDArray[np.float64]  # of the rows that change
    promised: float
    policy: tuple[str, float] | None
    label_columns = ("action",)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.decisions import draw_gains

        marks = {f"To expect: {rounded(self.promised)}": self.promised}
        if self.policy:
            marks[f"{self.policy[0]} for all: {rounded(self.policy[1])}"] = self.policy[1]
        return draw_gains(ax, np.append(0, np.sort(self.gains)[::-1].cumsum()), marks)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Levers(Result):
    """Each `column`'s `importance`, and if it is `changeable`, how far `down` and `up` it moves."""

    ranking: Ranking
    is_chance: bool
    label_columns = ("column", "could move the target")

    @property
    def shown(self) -> pl.DataFrame:
        show = as_growth if self.ranking.is_log else rounded
        importances = [show(it) for it in self.table["importance"]]
        reaches = ["; ".join(it) for it in self._reaches]
        return self.table.select("column").hstack(
            [pl.Series("importance", importances), pl.Series(self.label_columns[1], reaches)]
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.decisions import draw_levers

        reaches, table = self._reaches, self.table.with_row_index()
        n_levers = min(MOST_BARS, int(table["changeable"].sum()))
        top = pl.concat(
            [table.head(n_levers), table.filter(~pl.col("changeable")).head(MOST_BARS // 2)]
        )
        top = top.sort("importance", descending=True, maintain_order=True)
        return draw_levers(
            ax,
            top["column"].to_list(),
            top["importance"].to_list(),
            [reaches[at] for at in top["index"]],
            self.ranking.axis_label,
            is_log=self.ranking.is_log,
        )

    @property
    def _reaches(self) -> list[list[str]]:
        """For a lever, a phrase for each way in which it moves the target."""
        return [
            [
                f"{as_change(row[way], is_chance=self.is_chance)} at {row[f'{way}_at']}"
                for way in ("up", "down")
                if row[way]
            ]
            or ["not at all"] * row["changeable"]
            for row in self.table.iter_rows(named=True)
        ]
