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
from glasswood.data.intake import Intake, find_landmarks
from glasswood.data.joining.fitting import fit_joins
from glasswood.data.reading.dates import may_be_days
from glasswood.data.reading.formats import Format, format_of, is_text
from glasswood.data.roles import Roles, check_roles
from glasswood.data.rows import Rows
from glasswood.data.streaming.portion import Portion
from glasswood.data.streaming.sampling import held_rows, roll_call, with_every_class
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
    """For a table that is streamed, a specimen stands in until it is time to take the rows."""
    reading, (main, names) = reader.options, reader.open(source)
    roles, encoding = roles.spelt_as(names), encoding.spelt_as(names)
    unread = set() if join is not None else encoding.unread - set(roles.names)
    labels = roles.target if roles.task == "classification" else None
    (frame, notes, formats), spool = reader.load(main, unread, labels)
    del main  # its text can be far larger than the typed table
    if spool and roles.target in formats:
        frame = with_every_class(frame, spool, roles.target, bool(labels))
    if roles.target in formats and (classes := numbered_classes(frame[roles.target])) is not None:
        frame, formats[roles.target] = frame.with_columns(classes), format_of(classes)
        roles = roles._replace(task=roles.task or "classification")
        spool = spool and spool.retyped(frame.schema)
    later, landmarks = reading.for_other_files(), find_landmarks({*formats, *unread}, roles.target)
    joins, frame, news = fit_joins(frame, join, target=roles.target, time=roles.time, options=later)
    intake, formats = Intake(formats, joins, later, landmarks), formats | joins.formats
    if joins.links:
        names = frame.columns
        roles, encoding = roles.spelt_as(names), encoding.spelt_as(names)
    check_roles(frame, roles, encoding)

    news = [f"In a sample: {note}" if spool and "matched" in note else note for note in news]
    frames, remarks = {"": frame}, {"": notes + news}
    alike = replace(later, encoding=reading.encoding)  # they have no option of their own for it
    for name, table in others.items():
        with about(name):
            frames[name], remarks[name] = intake.read(table, frame.columns, alike)
    blanks = Blanks(roles.names, formats, encoding)
    frames = {name: blanks.as_gaps(table) for name, table in frames.items()}
    target = fit_target(frames, roles, remarks[""])
    clock = None
    if roles.time is not None:
        clock = fit_clock(frames[""][roles.time], needs_hours, remarks[""])
    gate, rows, own_frame = Gate(target, clock, roles.group, blanks), {}, frames.pop("")
    if spool:
        codes = [*encoding.categories, *encoding.order]
        rows[""] = streamed_rows(spool, Sieve(gate, joins), recent, codes, seed, remarks[""])
    else:
        rows[""] = recent_rows(gate.usable_rows(own_frame, remarks[""]), clock, recent, remarks[""])
    for name, table in frames.items():
        with about(name):
            rows[name] = gate.usable_rows(table, remarks[name])
    if rows[""].size < FEWEST_ROWS:
        raise InputError(
            f"The table has {counted(rows[''].size, 'row')} that can be used. Fitting and testing "
            f"a model takes at least {FEWEST_ROWS}."
        )

    encoding = encoding.without([roles.target, *unread])
    if roles.group is not None:  # its values are all new in the rows that judge the model
        encoding = replace(encoding, drop=[*encoding.drop, roles.group])
    notes = remarks.pop("")
    notes += [f"In the {name} table: {note}" for name in remarks for note in remarks[name]]
    own, spelt = rows.pop(""), Speller([*names, *encoding.derive])
    return Dataset(
        own, rows, intake, formats, encoding, target, clock, roles.group, notes, spelt, reader.scale
    )


def numbered_classes(values: pl.Series) -> pl.Series | None:
    """A pandas category of 0 and 1 arrives as text, but predictions should be 0 and 1 again."""
    if not isinstance(values.dtype, pl.Categorical | pl.Enum):
        return None
    text = values.cast(pl.String)
    numbers = text.cast(pl.Int64, strict=False)
    return numbers if numbers.cast(pl.String).equals(text) else None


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


def recent_rows(rows: Rows, clock: Clock | None, recent: Any, notes: list[str]) -> Rows:
    if recent is None or clock is None or rows.ticks is None:
        return rows
    after = start_of(recent, clock, rows.ticks.max())
    kept = rows.where(rows.ticks > after)
    notes += on_recent(clock, after, rows.size - kept.size)
    return kept


def streamed_rows(
    spool: Spool, sieve: Sieve, recent: Any, codes: list[str], seed: int, notes: list[str]
) -> Rows:
    spool, news = roll_call(spool, sieve)
    notes += news
    whole = portion = Portion(spool, sieve, seed)
    if recent is not None and (clock := sieve.gate.clock):
        after = start_of(recent, clock, max(block.last for block in spool.blocks))
        portion = whole.between(after, np.inf)
        notes += on_recent(clock, after, whole.size - portion.size)
    return held_rows(portion, [*codes, *sieve.joins.needs], notes)


def start_of(recent: Any, clock: Clock, last: float) -> float:
    """The tick just before the recent period."""
    ends = np.array([last])
    return float(clock.before(ends, clock.span("recent", recent), ends)[0])


def on_recent(clock: Clock, after: float, n_older: int) -> list[str]:
    note = f"Left out {counted(n_older, 'older row')}, with {clock.name} up to {clock.say(after)}."
    return [note] if n_older else []
