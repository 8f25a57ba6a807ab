"""Reading a later table as the first one was read, side tables and all."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import polars as pl

from glasswood.data.joining.joins import Joins
from glasswood.data.reading.formats import Format
from glasswood.data.reading.loading import load_like
from glasswood.data.reading.options import ReadOptions
from glasswood.errors import InputError, listing


@dataclass(frozen=True, eq=False)
class Intake:
    formats: dict[str, Format]  # of the first table's own columns
    joins: Joins
    options: ReadOptions

    def read(
        self, source: Any, wanted: Collection[str], options: ReadOptions | None = None
    ) -> tuple[pl.DataFrame, list[str]]:
        """A typed table with at least these columns, and notes on it."""
        needed = {*wanted, *self.joins.needs}
        formats = {name: written for name, written in self.formats.items() if name in needed}
        frame, notes, _ = load_like(source, formats, options or self.options)
        if absent := sorted(set(formats) - set(frame.columns), key=list(formats).index):
            raise InputError(f"The table lacks {listing(absent)}, which the model was fitted on.")
        frame, news = self.joins.apply(frame)
        return frame, notes + news
