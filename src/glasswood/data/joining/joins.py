"""The joins that a model keeps, and repeats on every later table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import polars as pl
import polars.selectors as cs

from glasswood.data.joining.link import Link, Summary
from glasswood.data.joining.lookup import with_partners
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

    @property
    def summaries(self) -> list[Summary]:
        return [link.summary for link in self.links]

    def apply(self, frame: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
        """A later typed table with the side tables' columns, and what is news about them."""
        self.check_keys(frame.columns)
        notes = []
        for link in self.links:
            frame, news = link.apply(frame)
            notes += news
        return frame, notes

    def apply_lazily(self, frame: pl.LazyFrame) -> pl.LazyFrame:
        """The same columns as a query, without the notes."""
        self.check_keys(frame.collect_schema().names())
        frame = frame.drop(cs.by_name(self.added, require_all=False))
        for link in self.links:
            frame = with_partners(frame, link.rows, link.keys)
        return frame

    def check_keys(self, columns: list[str]) -> None:
        if absent := [name for name in self.needs if name not in columns]:
            raise InputError(f"The table lacks {listing(absent)}, which side tables are joined on.")

    def refreshed(self, sources: Mapping[str, Any], options: ReadOptions | None = None) -> Self:
        """The same joins, with fresh side tables in place of those named."""
        links = list(self.links)
        for name, source in sources.items():
            chosen = [
                at for at, link in enumerate(links) if name in (link.summary.name, link.table)
            ]
            if not chosen:
                known = listing(link.summary.name for link in links) or "none"
                raise InputError(f"There is no side table {name!r}. The model has {known}.")
            with blaming(f"the fresh {name}"):
                for at in chosen:
                    links[at] = links[at].refreshed(source, options or ReadOptions())
        return replace(self, links=tuple(links))
