"""One fitted join, and what is worth saying when it is made again."""

from dataclasses import dataclass, replace
from math import sqrt
from typing import Any, NamedTuple, Self

import polars as pl

from glasswood.data.joining.keys import Key, can_serve, comparable, slots
from glasswood.data.joining.lookup import partners
from glasswood.data.joining.naming import column, contents
from glasswood.data.joining.side import Side
from glasswood.data.joining.specs import Rule, path_of
from glasswood.data.reading.formats import Format
from glasswood.data.reading.loading import is_path, load_like
from glasswood.data.reading.options import ReadOptions
from glasswood.errors import InputError
from glasswood.tallies import counting

SURPRISE = 3
"""Standard deviations by which the rows without a partner must exceed those expected."""

SPARSE = 0.5
"""A table that matches a smaller share of the rows is a list of exceptions, such as holidays."""

MATCHED = "(glasswood matched)"
"""The source of an added column that says whether a row has a partner."""


class Summary(NamedTuple):
    """How one join went when it was fitted."""

    name: str
    keys: tuple[str, ...]  # as they are typed
    as_of: bool
    rule: Rule
    rows: int
    matched: int
    collapsed: int  # side rows that gave way to another with the same key
    added: tuple[str, ...]

    @property
    def match_rate(self) -> float:
        return self.matched / self.rows


@dataclass(frozen=True, eq=False)
class Link:
    """One fitted join."""

    summary: Summary
    keys: tuple[Key, ...]
    repeats: Rule | None  # as the user chose
    rows: pl.DataFrame  # one for each key: the comparable keys, and the columns to add
    sources: dict[str, str]  # each added column's name in the side table, or MATCHED
    formats: dict[str, Format]  # of all the side table's columns
    table: str  # a name that the joins of the same file share
    path: str | None

    def apply(self, frame: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
        for key in self.keys:
            if not can_serve(frame[key.main], key):
                raise InputError(
                    f"Column {key.main!r} holds {contents(frame[key.main])}, unlike the key that "
                    f"{self.summary.name} was joined on. Write it as the training table did."
                )
        found = partners(frame, self.rows, self.keys)
        notes = [self.unmatched(found), self.outdated(frame)]
        return frame.with_columns(self.values(found)), [note for note in notes if note]

    def values(self, found: pl.Series) -> list[pl.Series]:
        return [
            found.is_not_null().alias(new) if old == MATCHED else self.rows[new].gather(found)
            for new, old in self.sources.items()
        ]

    @property
    def lists_events(self) -> bool:
        is_sparse = not self.summary.as_of and self.summary.match_rate < SPARSE
        return is_sparse and any(key.is_date for key in self.keys)

    def unmatched(self, found: pl.Series) -> str | None:
        """A week without a holiday is no news, however many rows it has."""
        rate, n_missed = self.summary.match_rate, found.null_count()
        expected = len(found) * (1 - rate)
        if self.lists_events or n_missed <= expected + SURPRISE * sqrt(expected * rate):
            return None
        after = (
            f"with no partner in {self.summary.name} by {' and '.join(self.summary.keys)}, so its "
            f"columns are missing there. In training, "
            f"{self.summary.rows - self.summary.matched:,} of {self.summary.rows:,} found none."
        )
        return counting("Found", n_missed, "row", after)

    def outdated(self, frame: pl.DataFrame) -> str | None:
        """Count the rows that lie further past a dated table's end than any gap within it."""
        if not (self.summary.as_of or self.lists_events):
            return None
        at = max(at for at, key in enumerate(self.keys) if key.as_of or key.is_date)
        clock, times = self.keys[at], self.rows[slots(self.keys)[at]].sort()
        end = times[-1] + (times.diff().max() or 0)
        if not (n_late := int((comparable(frame[clock.main], clock) > end).sum())):
            return None
        outcome = "its last values were used" if clock.as_of else "it has nothing to add there"
        before = f"{self.summary.name} ends well before the {clock.main} of"
        return counting(before, n_late, "row", f", so {outcome}. Supply a fresher table.")

    def refreshed(self, source: Any, options: ReadOptions) -> Self:
        loaded = load_like(source, self.formats, options)
        loaded.warn()
        side = Side(loaded.frame, str(source) if is_path(source) else None)
        for key in self.keys:
            if not can_serve(values := column(key.side, side.frame), key):
                raise InputError(f"Its {key.side!r} holds {contents(values)}, unlike before.")
        names = {
            column(old, side.frame).name: new for new, old in self.sources.items() if old != MATCHED
        }
        rows, _ = side.one_row_per_key(self.keys, list(names), self.repeats)
        return replace(self, rows=rows.rename(names), path=path_of(source))
