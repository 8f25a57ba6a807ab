"""A study's tables: read, joined, checked, and cut down to the rows that can be learnt from."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from glasswood.data.clock import Clock, if_dates
from glasswood.data.encoding.kinds import Kind
from glasswood.data.encoding.options import EncodeOptions
from glasswood.data.gate import Blanks, Gate
from glasswood.data.intake import Intake
from glasswood.data.main_table import MainTable
from glasswood.data.reading.dates import may_be_days
from glasswood.data.reading.formats import Format, is_text
from glasswood.data.roles import Roles
from glasswood.data.rows import Rows
from glasswood.data.streaming.portion import Portion
from glasswood.data.streaming.sampling import held_rows, roll_call
from glasswood.data.streaming.scale import Scale
from glasswood.data.streaming.sieve import Sieve
from glasswood.data.streaming.spool import Spool
from glasswood.data.streaming.spooling import Reader
from glasswood.data.target import Target
from glasswood.errors import InputError
from glasswood.spelling import Speller
from glasswood.wording import counted

FEWEST_ROWS = 10


@dataclass(frozen=True, eq=False)
class Dataset:
    rows: Rows
    others: dict[str, Rows]  # the user's own validation and test tables
    intake: Intake
    formats: dict[str, Format]  # of the rows' columns
    encoding: EncodeOptions  # likewise
    target: Target
    clock: Clock | None
    group: str | None
    notes: list[str]
    spelt: Speller  # knows every column, dropped and derived ones too
    scale: Scale


def assemble(
    source: Any,
    others: Mapping[str, Any],
    roles: Roles,
    join: Any,
    reader: Reader,
    encoding: EncodeOptions,
    *,
    needs_hours: bool,
    recent: Any,
    seed: int,
) -> Dataset:
    main = MainTable.read(source, reader, roles, encoding, join)
    roles, formats = main.roles, main.formats
    frames, notes, remarks = {"": main.frame}, list(main.notes), {}
    # The other tables have no option of their own for the encoding.
    alike = replace(main.intake.options, encoding=reader.options.encoding)
    for name, table in others.items():
        with about(name):
            frames[name], remarks[name] = main.intake.read(table, main.frame.columns, alike)
    blanks = Blanks(roles.names, formats, main.encoding)
    frames = {name: blanks.as_gaps(table) for name, table in frames.items()}
    target = fit_target(frames, roles, notes)
    clock = None if roles.time is None else fit_clock(frames[""][roles.time], needs_hours, notes)
    gate = Gate(target, clock, roles.group, blanks)
    own, rows = own_rows(main._replace(frame=frames.pop("")), gate, recent, seed, notes), {}
    for name, table in frames.items():
        with about(name):
            rows[name] = gate.usable_rows(table, remarks[name])
        notes += [f"In the {name} table: {note}" for note in remarks[name]]

    encoding = main.encoding.without([roles.target, *main.unread])
    if roles.group is not None:  # its values are all new in the rows that judge the model
        encoding = replace(encoding, drop=[*encoding.drop, roles.group])
    spelt, intake = Speller([*main.names, *encoding.derive]), main.intake
    return Dataset(
        own, rows, intake, formats, encoding, target, clock, roles.group, notes, spelt, reader.scale
    )


@contextmanager
def about(table: str) -> Iterator[None]:
    """Say which table an error is in, unless it is the main one."""
    try:
        yield
    except InputError as error:
        if not table:
            raise
        raise InputError(f"In the {table} table: {error}") from None


def fit_target(frames: dict[str, pl.DataFrame], roles: Roles, notes: list[str]) -> Target:
    """From every table, so that a class which only a later one has can count as missed."""
    values = frames[""][roles.target]
    for name in list(frames)[1:]:
        with about(name):
            frames[name] = frames[name].with_columns(
                Kind.of(values).check(frames[name][roles.target])
            )
        values = end_to_end([values, frames[name][roles.target]])
    target = Target.fit(
        values, roles.task, is_log=roles.log_target, clips_negatives=roles.clip_negative
    )
    if note := target.note(values, is_guessed=roles.task is None):
        notes.append(note)
    return target


def end_to_end(columns: list[pl.Series]) -> pl.Series:
    plain = [values.cast(pl.String) if is_text(values) else values for values in columns]
    return pl.concat([values.to_frame() for values in plain], how="vertical_relaxed").to_series()


def fit_clock(times: pl.Series, needs_hours: bool, notes: list[str]) -> Clock:
    if not times.count():
        raise InputError(f"The time column {times.name!r} has no values. Choose another.")
    if may_be_days(times):
        notes.append(f"{times.name} is taken as plain numbers. {if_dates(times.name)}")
    return Clock.fit(times, needs_hours=needs_hours)


def own_rows(main: MainTable, gate: Gate, recent: Any, seed: int, notes: list[str]) -> Rows:
    if main.spool:
        joins, encoding = main.intake.joins, main.encoding
        portion = recent_portion(main.spool, Sieve(gate, joins), recent, seed, notes)
        groups = [] if gate.group is None else [gate.group]
        codes = [*encoding.categories, *encoding.order, *joins.needs, *groups]
        rows = held_rows(portion, codes, notes)
    else:
        rows = recent_rows(gate.usable_rows(main.frame, notes), gate.clock, recent, notes)
    if rows.size < FEWEST_ROWS:
        raise InputError(
            f"The table has {counted(rows.size, 'row')} that can be used. Fitting and testing "
            f"a model takes at least {FEWEST_ROWS}."
        )
    return rows


def recent_rows(rows: Rows, clock: Clock | None, recent: Any, notes: list[str]) -> Rows:
    if recent is None or clock is None or rows.ticks is None:
        return rows
    after = start_of(recent, clock, rows.ticks.max())
    kept = rows.where(rows.ticks > after)
    notes += on_recent(clock, after, rows.size - kept.size)
    return kept


def recent_portion(spool: Spool, sieve: Sieve, recent: Any, seed: int, notes: list[str]) -> Portion:
    spool, news = roll_call(spool, sieve)
    notes += news
    whole = portion = Portion(spool, sieve, seed)
    if recent is not None and (clock := sieve.gate.clock):
        after = start_of(recent, clock, max(block.last for block in spool.blocks))
        portion = whole.between(after, np.inf)
        notes += on_recent(clock, after, whole.size - portion.size)
    return portion


def start_of(recent: Any, clock: Clock, last: float) -> float:
    """The tick just before the recent period."""
    ends = np.array([last])
    return float(clock.before(ends, clock.span("recent", recent), ends)[0])


def on_recent(clock: Clock, after: float, n_older: int) -> list[str]:
    note = f"Left out {counted(n_older, 'older row')}, with {clock.name} up to {clock.say(after)}."
    return [note] if n_older else []
