"""How a study is tested: its validation rows, its sealed test rows, and the repeats of both."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import islice
from numbers import Real
from typing import Any, get_args

import numpy as np
import polars as pl

from glasswood.data.clock import Span, splits_days
from glasswood.data.dataset import Dataset, about, end_to_end
from glasswood.data.gate import group_numbers
from glasswood.data.reading.formats import Format
from glasswood.data.reading.loading import load_like, read_value
from glasswood.data.rows import Rows
from glasswood.data.splitting.splitter import HELD_OUT, Split, Splitter
from glasswood.data.splitting.windows import Alignment, latest_share, span_of
from glasswood.errors import InputError, listing
from glasswood.wording import counted


@dataclass(frozen=True, kw_only=True)
class SplitOptions:
    """Keywords of `gw.Study`, which describes them."""

    validation: Any = None
    test: Any = None
    horizon: Any = None
    cutoff: Any = None
    future: Any = None
    recent: Any = None

    def __post_init__(self) -> None:
        if len(self._sizes) > 1:
            raise InputError(f"{listing(self._sizes)} each set the validation rows. Give only one.")
        for name, given in ("validation", self.validation), ("test", self.test):
            if is_share(given) and not 0 < given < 1:
                raise InputError(f"{name} must be a table, or a share below 1, not {given!r}.")
        if self.validation is False:
            raise InputError("A Study always holds rows out. For a model of all rows, use refit().")

    @property
    def tables(self) -> dict[str, Any]:
        given = {"validation": self.validation, "test": self.test}
        return {name: it for name, it in given.items() if not isinstance(it, Real | None)}

    @property
    def needs_hours(self) -> bool:
        """Whether the split falls within a day."""
        if self.horizon is not None:
            return splits_days("horizon", self.horizon)
        moment = None if self.cutoff is None else read_value(self.cutoff, Format("dates", True))
        return isinstance(moment, datetime) and moment.time() != time()

    def check_time(self, name: str | None) -> None:
        given = [*self._sizes, *(["recent"] if self.recent is not None else [])]
        if name is None and (unusable := set(given) - {"validation"}):
            raise InputError(f"{unusable.pop()} needs a time column. Name one with --time.")

    @property
    def _sizes(self) -> list[str]:
        names = "validation", "horizon", "cutoff", "future"
        return [name for name in names if getattr(self, name) is not None]


def is_share(given: Any) -> bool:
    return isinstance(given, Real) and not isinstance(given, bool)


@dataclass(frozen=True, eq=False)
class Design:
    splitter: Splitter
    open_rows: Rows  # of the main table, less any that are sealed
    holdout: Split
    test: Split | None
    span: Span | None  # of the validation period
    future_start: float | None  # the first tick of the period to be predicted
    is_users: bool  # whether the validation rows are a table of their own
    warnings: list[str]
    chose_columns: bool = False  # on the training rows, whose folds would now flatter the model

    @property
    def on_training_scores(self) -> list[str]:
        caveat = (
            "The columns were chosen on the training rows, which flatters any score from those "
            "rows, out of bag or in a back-test. Go by the validation score."
        )
        return [caveat] if self.chose_columns else []

    @property
    def may_cross_validate(self) -> bool:
        """Whether folds of the open rows can stand in for the validation rows."""
        return not (self.splitter.clock or self.is_users or self.chose_columns)

    @property
    def length(self) -> float | None:
        """Of the validation period, in ticks."""
        clock, ticks = self.splitter.clock, self.open_rows.ticks
        if clock is None or ticks is None or self.span is None:
            return None
        periods = np.unique(ticks)
        return min(clock.length(self.span, periods), float(np.ptp(periods)))

    def repeats(self, rows: Rows, count: int, align: Alignment | None = None) -> Iterator[Split]:
        """Windows like the validation period, the latest first. With no time, random folds."""
        clock = self.splitter.clock
        if align is not None and align not in get_args(Alignment):
            raise InputError(f"align must be {listing(get_args(Alignment), 'or')}, not {align!r}.")
        if align and not (clock and clock.by_day):
            raise InputError("align needs a time column of dates, and windows of whole days.")
        if self.span is None or self.future_start is None:
            return (fold for fold in self.splitter.folds(rows, count) if fold.is_usable)
        like = (align, self.future_start) if align else None
        return islice(self.splitter.windows(rows, self.span, like), count)


def design_for(data: Dataset, options: SplitOptions, seed: int) -> Design:
    clock, rows = data.clock, data.rows
    splitter = Splitter(clock, data.group, data.target.classes is not None, seed)
    span, future_start = given_span(data, options) if clock else (None, None)

    def hold_out(rows: Rows, span: Span | None, share: Any) -> tuple[Split, Span | None]:
        share = share if is_share(share) else HELD_OUT
        if clock is None or rows.ticks is None:
            return checked(splitter.at_random(rows, share), data), None
        span = span or latest_share(clock, rows.ticks, share)
        return checked(splitter.latest(rows, span), data), span

    test = own_split(data, rows, "test")
    if test is None and options.test:
        if is_share(options.test):
            test, _ = hold_out(rows, None, options.test)
        elif options.cutoff is not None:  # the two share what is held out
            n_periods = span_from(data, options.cutoff, rows).size
            test, _ = hold_out(rows, Span(max(1, n_periods // 2), "periods"), None)
        else:
            test, _ = hold_out(rows, span, options.validation)
        rows = test.training
    if options.cutoff is not None:
        span = span_from(data, options.cutoff, rows)
    if holdout := own_split(data, rows, "validation"):
        found = overlaps(data, holdout, "validation")
        return Design(splitter, rows, holdout, test, span, future_start, True, found)
    holdout, span = hold_out(rows, span, options.validation)
    return Design(splitter, rows, holdout, test, span, future_start, False, [])


def given_span(data: Dataset, options: SplitOptions) -> tuple[Span | None, float]:
    """The length of the period to be predicted, if the user has told it, and its first tick."""
    clock, ticks = data.clock, data.rows.ticks
    assert clock is not None
    assert ticks is not None
    coming = data.others["validation"].ticks if "validation" in data.others else None
    if options.future is not None:
        with about("future"):
            formats = {clock.name: data.formats[clock.name]}
            frame = load_like(options.future, formats, data.intake.options).frame
            if frame.is_empty() or not frame[clock.name].count():
                raise InputError(f"It has no values of {clock.name!r}. Add them, or set --horizon.")
            coming = clock.ticks(frame[clock.name].drop_nulls())
    if coming is not None:
        return span_of(coming, np.unique(ticks)), float(coming.min())
    span = None if options.horizon is None else clock.span("horizon", options.horizon)
    return span, float(ticks.max() + 1)


def span_from(data: Dataset, cutoff: Any, rows: Rows) -> Span:
    clock, value = data.clock, None
    assert clock is not None
    assert rows.ticks is not None
    with suppress(InputError):  # such as 03/04/2024, which could be in either order
        value = cutoff if isinstance(cutoff, date) else read_value(cutoff, data.formats[clock.name])
    if value is None or isinstance(value, date) != clock.has_dates:
        example = "a date, such as 2024-01-31" if clock.has_dates else "a number"
        raise InputError(f"cutoff must be {example}, not {cutoff!r}.")
    periods = np.unique(rows.ticks)
    n_later = int((periods >= clock.ticks(pl.Series(clock.name, [value]))[0]).sum())
    if n_later in (0, len(periods)):
        raise InputError(
            f"cutoff must lie after {clock.say(periods[0])} and by {clock.say(periods[-1])}, "
            f"not at {cutoff}.{' Later rows are sealed for the test.' * (rows is not data.rows)}"
        )
    return Span(n_later, "periods")


def own_split(data: Dataset, rows: Rows, name: str) -> Split | None:
    if name not in data.others:
        return None
    other = data.others[name]
    return checked(
        Split(rows, other, f"the {counted(other.size, 'row')} of the {name} table"), data
    )


def checked(split: Split, data: Dataset) -> Split:
    name = data.target.name
    if not split.validation.size:
        raise InputError(f"No class of {name!r} has a row to spare for testing. Add rows.")
    if not split.is_usable:
        raise InputError(
            f"Holding out {split.description} leaves {counted(split.training.size, 'row')}, with "
            f"too little variety in {name!r} to learn from. Add rows, or hold out fewer."
        )
    return split


def overlaps(data: Dataset, split: Split, name: str) -> list[str]:
    """How the user's own validation or test table falls short of the test that they asked for."""
    training, validation, _ = split
    found = []
    if data.clock and training.ticks is not None and validation.ticks is not None:
        n_early = int((validation.ticks <= training.ticks.max()).sum())
        found += [(n_early, f"no later than the training rows' last {data.clock.name}")]
    if data.group:
        groups = group_numbers(
            end_to_end([part.frame[data.group] for part in (training, validation)])
        )
        n_seen = int(np.isin(groups[training.size :], groups[: training.size]).sum())
        found += [(n_seen, f"from {data.group} values that the training rows have too")]
    return [
        f"The {name} table has {counted(count, 'row')} {fault}, which flatters the scores."
        for count, fault in found
        if count
    ]
