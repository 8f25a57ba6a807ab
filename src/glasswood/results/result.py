"""Numbers and a sentence, shown as text, HTML, JSON or a plot."""

import io
import json
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined
from rich import box
from rich.console import Console, Group
from rich.table import Column, Table
from rich.text import Text

from glasswood.wording import as_typed, printable, rounded

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PAGE_ROWS = 60

TEMPLATES = Environment(
    loader=PackageLoader("glasswood.results"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters["printable"] = printable


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(ABC):
    """An answer: its numbers, its finding in one sentence, and a chart."""

    table: pl.DataFrame
    headline: str  # the finding, as one plain sentence
    notes: tuple[str, ...] = ()

    label_columns: ClassVar[tuple[str, ...]]
    """The table's columns that hold the user's own names and values, which are never rounded."""

    terminal_rows: ClassVar[int] = 25
    template: ClassVar[str] = "result.html"

    @property
    def shown(self) -> pl.DataFrame:
        """The table, as a terminal or a page shows it."""
        return self.table

    @property
    def has_chart(self) -> bool:
        """Whether a page is the better for the plot."""
        return True

    @abstractmethod
    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw on `ax`, or on a new figure, and return the Axes."""

    def to_json(self) -> str:
        table = json.loads(self.table.write_json())
        answer = {"headline": self.headline, "notes": self.notes, "table": table}
        return json.dumps(answer, ensure_ascii=False, indent=2)

    def to_html(self) -> str:
        """A fragment with the headline, the chart as inline SVG, the notes and the table."""
        from glasswood.plots.svg import to_svg

        chart, shown = to_svg(self.plot()) if self.has_chart else None, self.shown
        return TEMPLATES.get_template(self.template).render(
            result=self, chart=chart, shown=shown, rows=self._cells(shown.head(PAGE_ROWS))
        )

    def _repr_html_(self) -> str:
        return TEMPLATES.get_template("notebook.html").render(html=self.to_html())

    def __rich__(self) -> Group:
        shown, most = self.shown, self.terminal_rows
        headers = (
            Column(
                Text(name),
                justify="left" if name in self.label_columns else "right",
                overflow="fold",
            )
            for name in shown.columns
        )
        table = Table(*headers, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for row in self._cells(shown.head(most)):
            table.add_row(*map(Text, row))  # as Text, "[red]" in a name is not markup
        notes = list(self.notes)
        if len(shown) > most:
            notes.insert(0, f"These are the first {most} of {len(shown):,} rows in .table.")
        headline = Text(printable(self.headline), style="bold")
        return Group(headline, table, *(Text(printable(note), style="dim") for note in notes))

    def __repr__(self) -> str:
        text = io.StringIO()
        Console(file=text, width=100, color_system=None, force_jupyter=False).print(self)
        return "\n".join(line.rstrip() for line in text.getvalue().splitlines()).strip()

    def _cells(self, table: pl.DataFrame) -> list[list[str]]:
        return [
            [
                as_typed(value) if name in self.label_columns else figure(value)
                for name, value in row.items()
            ]
            for row in table.iter_rows(named=True)
        ]


def figure(value: float | str | None) -> str:
    if value is None:
        return "n/a"
    if isinstance(value, str):
        return printable(value)
    return f"{value:,}" if isinstance(value, int) else rounded(value)
