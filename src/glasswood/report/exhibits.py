"""A Result as a client is shown it: under a heading, with its method folded away."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import polars as pl

from glasswood.results.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")
FOR_PYTHON = re.compile(
    r" \.(table|rows|rules|data)\b|\b[a-z_]+\((column, other)?\)|most_levels|The table holds"
    r"|\b(label|using|train)=|placeholders=\.|gw\.Join"
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Exhibit(Result):
    heading: str
    method: tuple[str, ...]  # the notes that are folded away
    draw: "Callable[[Axes | None], Axes] | None"
    labels: tuple[str, ...]

    @classmethod
    def of(cls, heading: str, result: Result, n_open: int = 0, **style: Any) -> Self:
        """The notes before `n_open` stay in sight. `style` is for the Result's plot."""
        return cls(
            heading=heading,
            table=tidied(result.shown),
            headline=result.headline,
            notes=for_readers(result.notes[:n_open]),
            method=for_readers(result.notes[n_open:]),
            draw=partial(result.plot, **style) if result.has_chart else None,
            labels=result.label_columns,
        )

    @property
    def label_columns(self) -> tuple[str, ...]:  # type: ignore[override]
        return self.labels

    @property
    def has_chart(self) -> bool:
        return self.draw is not None

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        assert self.draw is not None
        return self.draw(ax)


def tidied(table: pl.DataFrame) -> pl.DataFrame:
    """Less empty columns, and with flags as words, unless they are the user's own values."""
    flags = pl.selectors.boolean() - pl.selectors.matches("^(value|class|actual|predicted)$")
    table = table.with_columns(
        flags.replace_strict({True: "yes", False: "no"}, return_dtype=pl.String)
    )
    return table.drop(it.name for it in table if len(it) and not it.count())


def for_readers(notes: Iterable[str]) -> tuple[str, ...]:
    """Less the sentences that are of use only at a Python prompt."""
    kept = (
        " ".join(it for it in SENTENCE_END.split(note) if not FOR_PYTHON.search(it))
        for note in notes
    )
    return tuple(filter(None, kept))
