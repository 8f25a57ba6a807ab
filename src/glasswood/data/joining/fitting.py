"""Making each join for the first time: its key, its columns and their names."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from glasswood.data.joining.guessing import guess_keys
from glasswood.data.joining.joins import Joins
from glasswood.data.joining.keys import Key, agree, is_gap
from glasswood.data.joining.link import MATCHED, SPARSE, Link, Summary
from glasswood.data.joining.lookup import partners
from glasswood.data.joining.naming import (
    column,
    find_name,
    folded,
    free_name,
    named_keys,
    split_names,
)
from glasswood.data.joining.side import Side, blaming, rule_for
from glasswood.data.joining.specs import Join, as_joins, path_of
from glasswood.data.joining.telling import describe, no_match
from glasswood.data.reading.formats import Format, is_text
from glasswood.data.reading.loading import is_path, load
from glasswood.data.reading.options import ReadOptions
from glasswood.errors import InputError, unknown_column

IF_LISTED = "list it in the join's columns to add it"


def fit_joins(
    frame: pl.DataFrame,
    specs: Any,
    *,
    target: str,
    time: str | None,
    options: ReadOptions,
    is_sample: bool = False,
) -> tuple[Joins, pl.DataFrame, list[str]]:
    """The joins to repeat later, the typed main table with their columns, and notes."""
    joins = as_joins(specs)
    if joins and target not in frame.columns:
        raise InputError(
            f"The target must be in the main table. {unknown_column(target, frame.columns)}"
        )
    tables = [join.identity for join in joins]
    fitting = Fitting(frame, target, time, "sampled row" if is_sample else "row")
    for number, join in enumerate(joins, start=1):
        label = str(join.table) if is_path(join.table) else join.name or f"side table {number}"
        with blaming(label):
            fitting.add(join, options, label, is_reused=tables.count(join.identity) > 1)
    return Joins(tuple(fitting.links)), fitting.frame, fitting.notes


@dataclass
class Fitting:
    """The main table as it grows, so that a join can use a column that an earlier one added."""

    frame: pl.DataFrame
    target: str
    time: str | None
    noun: str  # for its rows
    links: list[Link] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    tables: dict[object, str] = field(default_factory=dict)  # their names, by identity

    def add(self, join: Join, options: ReadOptions, label: str, *, is_reused: bool) -> None:
        loaded = load(join.table, join.reading(options))
        side = Side(loaded.frame, label if is_path(join.table) else None, join.options.get("sheet"))
        link, found, left_out = self.link_for(join, side, loaded.formats, is_reused=is_reused)
        label = Path(label).name if is_path(join.table) else label  # a report names no folders
        self.notes += [f"In {label}: {note}" for note in loaded.notes]
        self.notes += filter(
            None, [describe(link, side, label, left_out, self.noun), link.outdated(self.frame)]
        )
        self.links.append(link)
        self.frame = self.frame.with_columns(link.values(found))

    def link_for(
        self, join: Join, side: Side, formats: dict[str, Format], *, is_reused: bool
    ) -> tuple[Link, pl.Series, dict[str, str]]:
        """The join, each row's partner, and the columns that were left out."""
        keys = self.keys_for(join, side)
        offered = offered_columns(join, side, keys)
        rows, n_collapsed = side.one_row_per_key(keys, offered, join.repeats)
        found = partners(self.frame, rows, keys)
        if not found.count():
            raise no_match(self.frame, side, keys)

        name = self.name_for(join, side, keys, is_reused=is_reused)
        left_out = self.unwanted(rows.select(cs.by_name(offered)), found, join, keys)
        kept = [old for old in offered if old not in left_out]
        sources = self.names_for(kept, name, is_reused=is_reused)
        rows = rows.drop(cs.by_name(left_out)).rename({old: new for new, old in sources.items()})
        # An event's own columns may be missing, as they are where there is no event.
        if not keys[-1].as_of and found.count() < len(found) * (SPARSE if kept else 1):
            sources[free_name(f"in_{name}", [*self.frame.columns, *sources])] = MATCHED
            formats = formats | {MATCHED: Format("truths")}

        typed, rule = tuple(key.text for key in keys), rule_for(keys, join.repeats)
        counts = len(found), found.count(), n_collapsed
        summary = Summary(name, typed, keys[-1].as_of, rule, *counts, tuple(sources))
        table = self.tables.setdefault(
            join.identity, free_name(side.stem or name, self.tables.values())
        )
        link = Link(summary, keys, join.repeats, rows, sources, formats, table, path_of(join.table))
        return link, found, left_out

    def keys_for(self, join: Join, side: Side) -> tuple[Key, ...]:
        keys = named_keys(join, self.frame, side.frame, self.time)
        if any(key.main == self.target for key in keys):
            raise InputError(
                f"{self.target!r} is the target, which a new row will not have. Choose another key."
            )
        if join.on:
            return tuple(keys)
        return guess_keys(self.frame.drop(cs.by_name(self.target)), side, keys)

    def unwanted(
        self, rows: pl.DataFrame, found: pl.Series, join: Join, keys: Sequence[Key]
    ) -> dict[str, str]:
        """The columns not to add, and why."""
        is_matched, numbers = found.is_not_null(), found.drop_nulls()
        targets = self.frame[self.target].filter(is_matched)
        added = Joins(tuple(self.links)).added
        own = [name for name in self.frame.columns if name not in added]
        is_calendar = all(key.is_date and not key.as_of for key in keys)
        are_events = is_calendar and len(numbers) < SPARSE * len(found)
        reasons = {}
        for name in rows.columns:
            values, twin = rows[name].gather(numbers), find_name(name, own)
            if is_copy(values, targets):
                reasons[name] = "a copy of the target"
            elif folded(name) == folded(self.target) and join.columns is None:
                reasons[name] = f"named as the target is; {IF_LISTED}"
            elif are_events and join.columns is None and never_recurs(rows[name]):
                # To the forest, the new name of the next event would look like no event.
                reasons[name] = f"a new value for each event; {IF_LISTED}"
            elif twin and agree(self.frame[twin].filter(is_matched), values):
                reasons[name] = "already in the main table"
        return reasons

    def name_for(self, join: Join, side: Side, keys: Sequence[Key], *, is_reused: bool) -> str:
        taken = [link.summary.name for link in self.links]
        if join.name in taken:
            raise InputError(f"Two joins are named {join.name!r}. Give one of them another name.")
        parts = [side.stem] if side.stem else []
        if is_reused or not parts:
            parts += [key.main for key in keys]
        return join.name or free_name("_".join(parts), taken)

    def names_for(self, columns: list[str], table: str, *, is_reused: bool) -> dict[str, str]:
        """New names to old. A name that is taken, and any from a reused table, gets a prefix."""
        taken = {name.casefold() for name in self.frame.columns}
        sources: dict[str, str] = {}
        for old in columns:
            is_free = not is_reused and old.casefold() not in taken
            new = old if is_free else free_name(f"{table}_{old}", [*taken, *columns, *sources])
            sources[new] = old
        return sources


def offered_columns(join: Join, side: Side, keys: Sequence[Key]) -> list[str]:
    """The side table's columns that are asked for, apart from its keys."""
    names = side.frame.columns
    if join.columns is not None:
        names = [column(name, side.frame).name for name in split_names(join.columns, names)]
    return [name for name in dict.fromkeys(names) if all(name != key.side for key in keys)]


def never_recurs(values: pl.Series) -> bool:
    return is_text(values) and values.drop_nulls().n_unique() == values.count() > 1


def is_copy(values: pl.Series, targets: pl.Series) -> bool:
    """Whether a column gives the target away wherever both are known."""
    is_known = ~(is_gap(values) | is_gap(targets))
    values, targets = values.filter(is_known), targets.filter(is_known)
    # Nearly every column shows within its first rows that it is no copy.
    is_alike = agree(values.head(100), targets.head(100))
    return is_alike and targets.n_unique() > 1 and agree(values, targets)
