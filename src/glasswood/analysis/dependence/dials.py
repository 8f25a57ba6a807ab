"""A column, or a set of one-hot columns, with the values that it is to be given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl

from glasswood.analysis.axes import LARGEST, TAIL, inner
from glasswood.analysis.case import Case
from glasswood.analysis.codes import Floats, Numbers, codes_of, commonest
from glasswood.analysis.dependence import grids
from glasswood.analysis.setting import Settings, read_values
from glasswood.data.encoding.columns import CategoryColumn, Column, DateColumn
from glasswood.errors import InputError
from glasswood.plots.rulers import Ruler, Spacing
from glasswood.wording import as_typed, percent

SURVEYED = 5_000
"""Rows that show what a column holds."""


@dataclass(frozen=True, eq=False)
class Dial:
    values: pl.Series
    marks: Floats  # their codes: ascending, and NaN last for missing
    spacing: Spacing
    settings: Settings  # what each column is set to, for each value
    read: Callable[[Numbers], Floats]  # the codes of some usual rows
    seen: Floats  # those of the surveyed rows
    notes: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.marks)

    @property
    def name(self) -> str:
        return self.values.name

    @property
    def n_present(self) -> int:
        return len(self) - self.values.null_count()

    @cached_property
    def scale(self) -> slice:
        present = self.marks[: self.n_present]
        return inner(present) if self.spacing == "to scale" else slice(0, len(present))

    @cached_property
    def slots(self) -> Numbers:
        return self.locate(self.seen)

    @cached_property
    def ruler(self) -> Ruler:
        counts = np.bincount(self.slots, minlength=len(self) + 1)[:-1]
        return Ruler(self.values, self.spacing, self.scale, counts / len(self.seen))

    def locate(self, codes: Floats) -> Numbers:
        """Each code's nearest value, or one past the last for a far outlier or another level."""
        slots, present = np.full(len(codes), len(self)), self.marks[: self.n_present]
        if len(present):
            nearest = (present[1:] / 2 + present[:-1] / 2).searchsorted(codes)
            reach = np.ptp(present[self.scale]) if self.spacing == "to scale" else 0
            distances = np.abs(codes.clip(-LARGEST, LARGEST) - present[nearest])
            slots = np.where(distances <= reach, nearest, slots)
        slots[np.isnan(codes)] = len(present)
        return slots

    def at(self, positions: Numbers) -> Settings:
        return {name: values.gather(positions) for name, values in self.settings.items()}

    def notes_on_placeholders(self) -> list[str]:
        ends = [*range(self.scale.start), *range(self.scale.stop, len(self))]
        return [
            f"In {percent(share)} of rows, {self.name} is {as_typed(self.values[end])}, far from "
            "the rest, so it stands apart. If it means unknown, declare it with placeholders=."
            for end in ends
            if (share := float(np.mean(self.seen == self.marks[end]))) >= TAIL
        ]


def dial_for(
    case: Case,
    name: str,
    surveyed: Numbers,
    points: int,
    given: Sequence[Any] | None = None,
    *,
    keeps_step: bool = True,
) -> Dial:
    """With the user's own values, or else real ones, and one for missing if that occurs."""
    column, read = case.schema.column(name), partial(codes_of, case, name)
    seen = read(surveyed)
    if given is not None:
        values, marks = sorted_out(column, read_values(case.schema, name, given))
        return Dial(values, marks, spacing_of(column, values), {name: values}, read, seen)
    if isinstance(column, CategoryColumn):
        levels, notes = choose_levels(case, name, seen, len(column.levels), points)
        values, marks = column.values.gather(levels), levels.astype(np.float64)
    else:
        order = grids.in_order(seen)
        rows, codes, notes = surveyed[order], seen[order], []
        if keeps_step and isinstance(column, DateColumn) and len(grids.firsts(codes)) > points:
            rows, notes = grids.in_step(column, read, rows)
            codes = read(rows)
        places = grids.spread_over(codes, points)
        values, marks = case.usual.frame[name].gather(rows[places]), codes[places]
    if np.isnan(seen).any():
        values, marks = values.extend_constant(None, 1), np.append(marks, np.nan)
    return Dial(values, marks, spacing_of(column, values), {name: values}, read, seen, notes)


def choose_levels(
    case: Case, name: str, seen: Floats, n_levels: int, points: int
) -> tuple[Numbers, list[str]]:
    if n_levels <= points and not case.scope:  # even one too rare to have been surveyed
        return np.arange(n_levels), []
    levels = commonest(seen, n_levels, points)
    note = f"These are the {len(levels)} commonest of {n_levels:,} values of {name}."
    return levels, [note] * (n_levels > points)


def sorted_out(column: Column, values: pl.Series) -> tuple[pl.Series, Floats]:
    marks, places = np.unique(column.encode(values)[0].to_numpy(), return_index=True)
    if (np.abs(marks) >= LARGEST).any():
        raise InputError(f"values for {column.name!r} must be finite, or None for missing.")
    return values.gather(places), marks


def spacing_of(column: Column, values: pl.Series) -> Spacing:
    if isinstance(column, CategoryColumn):
        return "in order" if column.is_ordered else "unordered"
    is_measured = values.dtype.is_numeric() or values.dtype in (pl.Date, pl.Datetime)
    return "to scale" if is_measured and len(values) - values.null_count() > 1 else "in order"


def joint_shares(first: Dial, second: Dial) -> Floats:
    """Of the surveyed rows, by their nearest pair of values."""
    shape = len(first) + 1, len(second) + 1
    counts = np.bincount(first.slots * shape[1] + second.slots, minlength=shape[0] * shape[1])
    return counts.reshape(shape)[:-1, :-1] / len(first.slots)
