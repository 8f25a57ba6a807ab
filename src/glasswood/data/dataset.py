"""A study's tables: read, joined, checked, and cut down to the rows that can be learnt from."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.clock import Clock, if_dates
from glasswood.data.encoding.cleaning import blank_placeholders
from glasswood.data.encoding.kinds import Kind
from glasswood.data.encoding.options import EncodeOptions
from glasswood.data.intake import Intake, find_landmarks
from glasswood.data.joining.fitting import fit_joins
from glasswood.data.reading.dates import may_be_days
from glasswood.data.reading.formats import Format, format_of, is_text
from glasswood.data.reading.levels import level_keys
from glasswood.data.reading.loading import load, untyped
from glasswood.data.reading.options import ReadOptions
from glasswood.data.rows import Rows
from glasswood.data.target import Target, Task
from glasswood.errors import InputError, unknown_column
from glasswood.spelling import Speller
from glasswood.wording import counted

FEWEST_ROWS = 10


class Roles(NamedTuple):
    """What the user says about the columns that have a part to play."""

    target: str
    time: str | None
    group: str | None
    task: Task | None
    log_target: bool
    clip_negative: bool

    @property
    def names(self) -> list[str]:
        return [name for name in dict.fromkeys(self[:3]) if isinstance(name, str)]

    def spelt_as(self, columns: list[str]) -> Self:
        target, time, group = Speller(columns)(self[:3])
        return self._replace(target=target, time=time, group=group)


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


def assemble(
    source: Any,
    others: Mapping[str, Any],
    roles: Roles,
    join: Any,
    reading: ReadOptions,
    encoding: EncodeOptions,
    *,
    needs_hours: bool,
) -> Dataset:
    main = untyped(source, reading)
    names = main.frame.columns
    roles, encoding = roles.spelt_as(names), encoding.spelt_as(names)
    unread = set() if join is not None else encoding.unread - set(roles.names)
    labels = roles.target if roles.task == "classification" else None
    frame, notes, formats = load(main, reading, unread, labels)
    del main  # its text can be far larger than the typed table
    if roles.target in formats and (classes := numbered_classes(frame[roles.target])) is not None:
        frame, formats[roles.target] = frame.with_columns(classes), format_of(classes)
        roles = roles._replace(task=roles.task or "classification")
    later, landmarks = reading.for_other_files(), find_landmarks({*formats, *unread}, roles.target)
    joins, frame, news = fit_joins(frame, join, target=roles.target, time=roles.time, options=later)
    intake, formats = Intake(formats, joins, later, landmarks), formats | joins.formats
    if joins.links:
        names = frame.columns
        roles, encoding = roles.spelt_as(names), encoding.spelt_as(names)
    check_roles(frame, roles, encoding)

    frames, remarks = {"": frame}, {"": notes + news}
    alike = replace(later, encoding=reading.encoding)  # they have no option of their own for it
    for name, table in others.items():
        with about(name):
            frames[name], remarks[name] = intake.read(table, frame.columns, alike)
    frames = {name: with_gaps(table, roles, formats, encoding) for name, table in frames.items()}
    target = fit_target(frames, roles, remarks[""])
    clock = None
    if roles.time is not None:
        clock = fit_clock(frames[""][roles.time], needs_hours, remarks[""])
    rows = {}
    for name, table in frames.items():
        with about(name):
            rows[name] = usable_rows(table, target, clock, roles.group, remarks[name])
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
    return Dataset(own, rows, intake, formats, encoding, target, clock, roles.group, notes, spelt)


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


def check_roles(frame: pl.DataFrame, roles: Roles, encoding: EncodeOptions) -> None:
    for name in roles.names:
        if name not in frame.columns:
            raise unknown_column(name, frame.columns)
    target = roles.target
    if target in (roles.time, roles.group, *encoding.drop):
        raise InputError(
            f"{target!r} is the target, so it cannot also be the time or the group, or be dropped."
        )
    if roles.group is not None and roles.group == roles.time:
        raise InputError(
            f"{roles.time!r} is the time, which keeps its periods whole. Drop --group."
        )
    if target in encoding.derived_from:
        raise InputError(
            f"A column derived from the target, {target!r}, would give the answer away. "
            "Derive it from other columns."
        )
    if target in (*encoding.categories, *encoding.order, *encoding.fill, *encoding.derive):
        raise InputError(
            f"{target!r} is the target, so it is not encoded, filled or derived. If it holds "
            "classes, say so with --task classification."
        )
    if set(frame.columns) <= {target, roles.group, *encoding.drop} and not encoding.derive:
        raise InputError(f"There is no column to predict {target!r} from. Add one, or drop fewer.")


def with_gaps(
    frame: pl.DataFrame, roles: Roles, formats: dict[str, Format], encoding: EncodeOptions
) -> pl.DataFrame:
    """With null for whatever means missing in the columns that play a part."""
    columns = [blank_placeholders(frame[name], formats[name], encoding) for name in roles.names]
    return frame.with_columns(map(without_blanks, columns))


def without_blanks(values: pl.Series) -> pl.Series:
    if isinstance(values.dtype, pl.Categorical | pl.Enum):  # whose levels were taken as they stand
        is_blank = values.cast(pl.String).str.strip_chars() == ""
        return pl.select(pl.when(~is_blank).then(values).alias(values.name)).to_series()
    return values.fill_nan(None) if values.dtype.is_float() else values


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


def usable_rows(
    frame: pl.DataFrame, target: Target, clock: Clock | None, group: str | None, notes: list[str]
) -> Rows:
    notes += target.check(frame[target.name])
    places = np.arange(len(frame))
    for name in [target.name, clock.name] if clock else [target.name]:
        values = frame[name]
        is_known = values.is_finite() if values.dtype.is_float() else values.is_not_null()
        if n_gaps := len(frame) - int(is_known.sum()):
            notes.append(f"Left out {counted(n_gaps, 'row')} with no {name}.")
            frame, places = frame.filter(is_known), places[is_known.fill_null(False).to_numpy()]
        if frame.is_empty():
            raise InputError(f"No row has a {name}. Fill it in, or choose another column.")
    return Rows(
        pl.DataFrame([values for values in frame if values.name != target.name]),
        target.encode(frame[target.name]),
        clock.ticks(frame[clock.name]) if clock else None,
        None if group is None else group_numbers(frame[group]),
        places,
    )


def group_numbers(values: pl.Series) -> NDArray[np.int64]:
    """A row with no group is a group of its own."""
    if is_text(values):
        values = level_keys(values.cast(pl.String))
    Kind.of(values)  # refuses lists and the like
    numbers = values.rank("dense").cast(pl.Int64).fill_null(0).to_numpy()
    return np.where(numbers > 0, numbers, -1 - np.arange(len(numbers)))
