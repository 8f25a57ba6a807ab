"""One fitted join, and what is worth saying when it is made again."""

from dataclasses import dataclass, replace
from math import sqrt
from typing import Any, NamedTuple, Self

import polars as pl

from glasswood.data.joining.keys import Key, agree, can_serve, comparable, slots
from glasswood.data.joining.lookup import partners
from glasswood.data.joining.naming import column, contents
from glasswood.data.joining.side import Side
from glasswood.data.joining.specs import Rule, path_of
from glasswood.data.reading.formats import Format
from glasswood.data.reading.loading import is_path, load_like
from glasswood.data.reading.options import ReadOptions
from glasswood.errors import InputError, listing
from glasswood.wording import counted

SURPRISE = 3
"""Standard deviations by which the rows without a partner must exceed those expected."""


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
    sources: dict[str, str]  # each added column's name in the side table
    formats: dict[str, Format]  # of all the side table's columns
    table: str  # the file's stem, which joins of the same file share
    path: str | None

    def apply(self, frame: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
        for key in self.keys:
            if not can_serve(frame[key.main], key):
                raise InputError(
                    f"Column {key.main!r} holds {contents(frame[key.main])}, unlike the key that "
                    f"{self.summary.name} was joined on. Write it as the training table did."
                )
        found = partners(frame, self.rows, self.keys)
        added = self.values(found)
        notes = [self.unmatched(found), self.outdated(frame), self.overruled(frame, added)]
        return frame.with_columns(added), [note for note in notes if note]

    def values(self, found: pl.Series) -> list[pl.Series]:
        return [self.rows[name].gather(found) for name in self.sources]

    def unmatched(self, found: pl.Series) -> str | None:
        rate, n_missed = self.summary.match_rate, found.null_count()
        expected = len(found) * (1 - rate)
        if n_missed <= expected + SURPRISE * sqrt(expected * rate):
            return None
        return (
            f"{n_missed:,} of {counted(len(found), 'row')} found no partner in {self.summary.name} "
            f"by {' and '.join(self.summary.keys)}, so its columns are missing there. In training, "
            f"{self.summary.rows - self.summary.matched:,} of {self.summary.rows:,} found none."
        )

    def outdated(self, frame: pl.DataFrame) -> str | None:
        """Count the rows that lie further past an as-of table's end than any gap within it."""
        if not (clock := self.keys[-1]).as_of:
            return None
        times = self.rows[slots(self.keys)[-1]]
        n_late = (
            comparable(frame[clock.main], clock) > times[-1] + (times.diff().max() or 0)
        ).sum()
        if not n_late:
            return None
        return (
            f"{self.summary.name} ends well before the {clock.main} of "
            f"{counted(int(n_late), 'row')}, so its last values were used. Supply a fresher table."
        )

    def overruled(self, frame: pl.DataFrame, added: list[pl.Series]) -> str | None:
        names = [new.name for new in added if new.name in frame and not agree(frame[new.name], new)]
        if not names:
            return None
        return (
            f"Took {listing(names)} from {self.summary.name}, in place of the table's own values."
        )

    def refreshed(self, source: Any, options: ReadOptions) -> Self:
        loaded = load_like(source, self.formats, options)
        loaded.warn()
        side = Side(loaded.frame, str(source) if is_path(source) else None)
        for key in self.keys:
            if not can_serve(values := column(key.side, side.frame), key):
                raise InputError(f"Its {key.side!r} holds {contents(values)}, unlike before.")
        names = [column(name, side.frame).name for name in self.sources.values()]
        rows, _ = side.one_row_per_key(self.keys, names, self.repeats)
        rows = rows.rename(dict(zip(names, self.sources, strict=True)))
        return replace(self, rows=rows, path=path_of(source))
