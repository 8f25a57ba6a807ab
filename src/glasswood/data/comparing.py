"""Comparing a column with values that a user typed, which are read as the column was."""

import operator
from collections.abc import Sequence
from difflib import get_close_matches
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from glasswood.data.encoding.categories import TEXT, CategoryColumn
from glasswood.data.encoding.cleaning import as_row
from glasswood.data.encoding.kinds import Kind, is_empty
from glasswood.data.reading.conforming import as_levels
from glasswood.data.reading.formats import Format, format_of, is_text
from glasswood.data.reading.spellings import truth_pair
from glasswood.errors import InputError, listing

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
EXAMPLES = {"dates": "'2024-01-31'", "times of day": "'13:30'", "numbers": "1.5"}


class Comparer:
    """Its flags are null where they cannot be told, so that NOT leaves missing values out too."""

    def __init__(self, values: pl.Series, written: Format | None) -> None:
        self.name, self.values, self.written = values.name, values, written or format_of(values)
        self.doubts: list[str] = []  # about levels that no row has
        self.has_slip = False  # whether one of them is nearly a level

    def is_among(self, given: Sequence[Any]) -> pl.Series:
        """None among them stands for missing."""
        present = [it for it in given if it is not None]
        if not present or is_empty(self.values):
            flags = pl.Series(np.zeros(len(self.values), bool))
        elif is_text(self.values):
            flags = self._is_among_levels(present)
        else:
            # A day, with no time, is the whole of it.
            are_days = self.values.dtype == pl.Datetime and ":" not in "".join(map(str, present))
            pair = self.values, self._read(present)
            values, wanted = (it.dt.date() for it in pair) if are_days else alike(*pair)
            flags = values.is_in(wanted.implode())
        return flags.set(self.values.is_null(), len(present) < len(given) or None)

    def is_ordered(self, sign: str, given: Any) -> pl.Series:
        if is_empty(self.values):
            return self.is_among([])
        values, wanted = self.values, self._read([given])
        if isinstance(values.dtype, pl.Enum):
            levels = CategoryColumn(self.name, tuple(values.dtype.categories))
            values, wanted = values.to_physical(), pl.Series(levels.codes(wanted))
            if np.isnan(wanted[0]):
                raise InputError(self._doubt(given, levels.levels))
        elif is_text(values) and not isinstance(given, str):
            raise InputError(f"column {self.name!r} holds text, so it has no {sign} {given}.")
        flags: pl.Series = ORDERINGS[sign](*alike(values, wanted))
        return flags

    def _read(self, given: Sequence[Any]) -> pl.Series:
        kind = Kind.of(self.values)
        if self.values.dtype.is_numeric() and all(isinstance(it, Real) for it in given):
            return pl.Series(given, strict=False)  # at once, since a list of ids can be long
        found = [as_row(it, kind, self.written) for it in given]
        rows = [row.to_frame("") for row in found if row is not None]
        if len(rows) < len(found):
            stranger = next(it for it, row in zip(given, found, strict=True) if row is None)
            held = "true or false" if kind.name == "truths" else kind.family
            advice = f" Write it like {EXAMPLES[held]}." if held in EXAMPLES else ""
            raise InputError(
                f"column {self.name!r} holds {held}, and {stranger!r} is not clearly one.{advice}"
            )
        return pl.concat(rows, how="vertical_relaxed").to_series()

    def _is_among_levels(self, given: Sequence[Any]) -> pl.Series:
        column = CategoryColumn.fit(self.values, TEXT)
        truths = self.written.truths or truth_pair(column.values)
        spelling = Format("text", truths=truths, is_verbatim=True)
        wanted = column.codes(as_levels(pl.Series([str(it) for it in given]), spelling))
        for absent in np.flatnonzero(np.isnan(wanted))[:3]:
            self.doubts.append(self._doubt(given[absent], column.levels))
        return pl.Series(np.isin(column.codes(self.values), wanted))

    def _doubt(self, given: Any, levels: Sequence[str]) -> str:
        by_folded = {level.casefold(): level for level in levels}
        near = [by_folded[it] for it in get_close_matches(str(given).casefold(), by_folded, 1)]
        self.has_slip |= bool(near)
        advice = f"Did you mean {near[0]!r}?" if near else f"They have {listing(levels, most=8)}."
        return f"none of the {len(self.values):,} rows has {self.name} {given!r}. {advice}"


def alike(values: pl.Series, wanted: pl.Series) -> tuple[pl.Series, pl.Series]:
    """In one type. A column of single floats keeps its own, in which 0.1 is only roughly 0.1."""
    if values.dtype.is_float():
        return values, wanted.cast(values.dtype)
    if values.dtype.is_numeric():
        are_whole = values.dtype.is_integer() and wanted.dtype.is_integer()
        shared = pl.Int128 if are_whole else pl.Float64
        return values.cast(shared), wanted.cast(shared)
    return values.cast(wanted.dtype), wanted
