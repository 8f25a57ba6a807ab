"""From a typed, joined table to the Rows that can be learnt from."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.clock import Clock
from glasswood.data.encoding.cleaning import blank_placeholders
from glasswood.data.encoding.kinds import Kind
from glasswood.data.encoding.options import EncodeOptions
from glasswood.data.reading.formats import Format, is_text
from glasswood.data.reading.levels import level_keys
from glasswood.data.rows import Rows
from glasswood.data.target import Target
from glasswood.errors import InputError
from glasswood.tallies import counting


class Blanks(NamedTuple):
    """Whatever means missing in the columns that play a part."""

    names: Collection[str]
    formats: Mapping[str, Format]
    encoding: EncodeOptions

    def as_gaps(self, frame: pl.DataFrame) -> pl.DataFrame:
        columns = (column for column in frame if column.name in self.names)
        blanked = [blank_placeholders(it, self.formats[it.name], self.encoding) for it in columns]
        return frame.with_columns(map(without_blanks, blanked))


def without_blanks(values: pl.Series) -> pl.Series:
    if isinstance(values.dtype, pl.Categorical | pl.Enum):  # whose levels were taken as they stand
        is_blank = values.cast(pl.String).str.strip_chars() == ""
        return pl.select(pl.when(~is_blank).then(values).alias(values.name)).to_series()
    return values.fill_nan(None) if values.dtype.is_float() else values


@dataclass(frozen=True, eq=False)
class Gate:
    target: Target
    clock: Clock | None
    group: str | None
    blanks: Blanks

    @property
    def names(self) -> list[str]:
        """The columns that a row cannot do without."""
        return [self.target.name, self.clock.name] if self.clock else [self.target.name]

    def tidied(self, frame: pl.DataFrame) -> pl.DataFrame:
        return self.blanks.as_gaps(frame)

    def admit(self, frame: pl.DataFrame, n_above: int = 0) -> tuple[NDArray[np.bool_], list[str]]:
        """Whether each tidied row can be used, and notes. Errors count `n_above` earlier rows."""
        notes, is_usable = (
            self.target.check(frame[self.target.name], n_above),
            np.ones(len(frame), bool),
        )
        for name in self.names:
            values = frame[name]
            is_known = values.is_finite() if values.dtype.is_float() else values.is_not_null()
            if not is_known.all(ignore_nulls=False):
                is_lost = is_usable & ~is_known.fill_null(False).to_numpy()
                is_usable &= ~is_lost
                if n_lost := int(is_lost.sum()):
                    notes.append(counting("Left out", n_lost, "row", f"with no {name}."))
        return is_usable, notes

    def usable_rows(self, frame: pl.DataFrame, notes: list[str]) -> Rows:
        is_usable, news = self.admit(frame)
        if not is_usable.any():
            name = self.names[-1] if frame[self.target.name].count() else self.target.name
            raise InputError(f"No row has a {name}. Fill it in, or choose another column.")
        notes += news
        return self.rows(
            frame if is_usable.all() else frame.filter(is_usable), np.flatnonzero(is_usable)
        )

    def rows(self, frame: pl.DataFrame, places: NDArray[np.int64] | None) -> Rows:
        """Of a frame whose rows are all usable."""
        return Rows(
            pl.DataFrame([values for values in frame if values.name != self.target.name]),
            self.target.encode(frame[self.target.name]),
            self.clock.ticks(frame[self.clock.name]) if self.clock else None,
            None if self.group is None else group_numbers(frame[self.group]),
            places,
        )


def group_keys(values: pl.Series) -> pl.Series:
    return level_keys(values.cast(pl.String)) if is_text(values) else values


def group_numbers(values: pl.Series) -> NDArray[np.int64]:
    """A row with no group is a group of its own."""
    Kind.of(values)  # refuses lists and the like
    numbers = group_keys(values).rank("dense").cast(pl.Int64).fill_null(0).to_numpy()
    return np.where(numbers > 0, numbers, -1 - np.arange(len(numbers)))
