"""The joins that a model keeps, and repeats on every later table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import polars as pl

from glasswood.data.joining.link import Link
from glasswood.data.joining.side import blaming
from glasswood.data.reading.formats import Format
from glasswood.data.reading.options import ReadOptions
from glasswood.errors import InputError, listing


@dataclass(frozen=True, eq=False)
class Joins:
    """Fitted joins, in the order in which they are made."""

    links: tuple[Link, ...] = ()

    @property
    def needs(self) -> list[str]:
        """The columns that a later table must have."""
        names, added = (key.main for link in self.links for key in link.keys), self.added
        return [name for name in dict.fromkeys(names) if name not in added]

    @property
    def added(self) -> list[str]:
        return [name for link in self.links for name in link.sources]

    @property
    def formats(self) -> dict[str, Format]:
        """Of the added columns."""
        return {new: link.formats[old] for link in self.links for new, old in link.sources.items()}

    @property
    def paths(self) -> list[Path]:
        return list(dict.fromkeys(Path(link.path) for link in self.links if link.path))

    def apply(self, frame: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
        """A later typed table with the side tables' columns, and what is news about them."""
        notes = []
        for link in self.links:
            frame, news = link.apply(frame)
            notes += news
        return frame, notes

    def refreshed(self, sources: Mapping[str, Any], options: ReadOptions) -> Self:
        """The same joins, with fresh side tables in place of those named."""
        links = list(self.links)
        for name, source in sources.items():
            # A join's own name comes before that of a file which several joins share.
            chosen = [at for at, link in enumerate(links) if link.summary.name == name]
            chosen = chosen or [at for at, link in enumerate(links) if link.table == name]
            if not chosen:
                known = listing(link.summary.name for link in links) or "none"
                raise InputError(f"There is no side table {name!r}. The model has {known}.")
            with blaming(f"the fresh {name}"):
                for at in chosen:
                    links[at] = links[at].refreshed(source, options)
        return replace(self, links=tuple(links))
