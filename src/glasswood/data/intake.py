"""Reading a later table as the first one was read, side tables and all."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import polars as pl

from glasswood.data.joining.joins import Joins
from glasswood.data.reading.formats import Format
from glasswood.data.reading.frames import numbered_names
from glasswood.data.reading.loading import load_like
from glasswood.data.reading.options import ReadOptions
from glasswood.errors import InputError, listing


def find_landmarks(names: Collection[str], target: str) -> tuple[str, ...]:
    """Leaving the target out of a table with no names moves the later columns up."""
    numbered = numbered_names(len(names))
    return (target, numbered[-1]) if set(names) == set(numbered) and target in numbered[:-1] else ()


@dataclass(frozen=True, eq=False)
class Intake:
    formats: dict[str, Format]  # of the first table's own columns
    joins: Joins
    options: ReadOptions
    landmarks: tuple[str, ...] = ()  # if columns are merely numbered: the target and the last one

    def read(
        self, source: Any, wanted: Collection[str], options: ReadOptions | None = None
    ) -> tuple[pl.DataFrame, list[str]]:
        """A typed table with at least these columns, and notes on it."""
        needed = {*wanted, *self.joins.needs}
        formats = {name: written for name, written in self.formats.items() if name in needed}
        sought = dict.fromkeys(self.landmarks, Format("other")) | formats
        frame, notes, _ = load_like(source, sought, options or self.options)
        if [name in frame.columns for name in self.landmarks] == [True, False]:
            target, last = self.landmarks
            raise InputError(
                "The columns have no names, so they are matched by position. Give all of them, up "
                f"to {last}, with the target, {target}, left empty if need be."
            )
        if absent := sorted(set(formats) - set(frame.columns), key=list(formats).index):
            raise InputError(f"The table lacks {listing(absent)}, which the model was fitted on.")
        frame, news = self.joins.apply(frame)
        return frame, notes + news
