"""A list of troubles, each in sentences."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import polars as pl
from rich.console import Group
from rich.padding import Padding
from rich.text import Text

from glasswood.results.ranking import MOST_BARS
from glasswood.results.result import Result
from glasswood.wording import as_growth, printable, shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLUMNS = pl.Schema(
    {
        "rank": pl.Int64,
        "code": pl.String,
        "column": pl.String,
        "finding": pl.String,
        "next_step": pl.String,
        "cost": pl.Float64,
    }
)


class Entry(NamedTuple):
    rank: int
    code: str
    column: str | None
    finding: str
    next_step: str
    cost: float | None

    @property
    def title(self) -> str:
        return self.code if self.column is None else f"{self.code}: {shortened(self.column, 30)}"

    @property
    def price(self) -> str:
        if not self.cost:
            return "cost not measured" if self.cost is None else "no cost"
        return f"cost {as_growth(self.cost)}"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Findings(Result):
    """Each `finding` with its stable `code`, its `next_step` and its `cost`; the worst first.

    One about several columns has a row for each `column`, and those rows share a `rank`.
    """

    label_columns = ("code", "column", "finding", "next_step")
    template = "findings.html"

    @property
    def entries(self) -> list[Entry]:
        """One for each finding, with the column that it is chiefly about."""
        return [
            Entry(*row) for row in self.table.filter(self.table["rank"].is_first_distinct()).rows()
        ]

    @property
    def has_chart(self) -> bool:
        return sum(bool(entry.cost) for entry in self.entries) > 1

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from glasswood.plots.findings import draw_costs

        top = self.entries[:MOST_BARS]
        return draw_costs(ax, [it.title for it in top], [it.cost for it in top])

    def __rich__(self) -> Group:
        parts: list[Text | Padding] = [Text(printable(self.headline), style="bold")]
        for entry in self.entries:
            title = f"\n{entry.rank}. {printable(entry.title)}"
            body = Text(f"{printable(entry.finding)}\nNext: {printable(entry.next_step)}")
            parts += (
                Text.assemble((title, "bold"), (f" ({entry.price})", "dim")),
                Padding.indent(body, 3),
            )
        return Group(*parts, *(Text(f"\n{printable(note)}", style="dim") for note in self.notes))
