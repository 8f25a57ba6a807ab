"""What can be done to a column: setting, shifting or scaling it."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from glasswood.analysis.case import Case
from glasswood.analysis.setting import read_values
from glasswood.data.clock import DAYS_IN, MONTHS_IN, parse_length
from glasswood.data.encoding.columns import DateColumn, NumberColumn
from glasswood.data.encoding.options import is_several
from glasswood.errors import InputError
from glasswood.wording import TIMES, as_typed


@dataclass(frozen=True)
class Shift:
    """Add a number to a column; or to dates a length of time, such as "2w", "-1mo" or 3 (days)."""

    by: Any


@dataclass(frozen=True)
class Scale:
    """Multiply a column by a number."""

    by: Any


@dataclass(frozen=True, eq=False)
class Move:
    given: Any  # as the user wrote it
    words: str  # such as "price + 5"
    apply: Callable[[pl.Series], pl.Series]  # a fixed move gives one value, whatever it is given
    is_fixed: bool = False
    cost: float = 0

    @classmethod
    def to(cls, value: pl.Series) -> "Move":
        return cls(value[0], f"{value.name} = {as_typed(value[0])}", lambda _: value, is_fixed=True)


Action: TypeAlias = Mapping[str, Move]
"""Moves that are made together, by column. With none, a row is left as it is."""


def in_words(action: Action) -> str:
    return " and ".join(move.words for move in action.values()) or "no change"


def check_lever(case: Case, name: str) -> str:
    if name == case.target.name:
        raise InputError(f"{name!r} is the target. Change the columns that predict it.")
    return case.schema.column(name).name


def move_for(case: Case, name: str, given: Any) -> Move:
    column = case.schema.column(check_lever(case, name))
    if is_several(given):
        raise InputError(
            f"Give {name!r} one value, or a Shift or Scale. optimize compares several."
        )
    if not isinstance(given, Shift | Scale):
        return Move.to(read_values(case.schema, name, [given]))
    kind = column.kind.name if isinstance(column, NumberColumn | DateColumn) else None
    if kind in ("dates", "moments") and isinstance(given, Shift):
        return in_time(name, given, by_day=kind == "dates")
    if kind not in ("integers", "numbers"):
        verb = "shifted" if isinstance(given, Shift) else "scaled"
        raise InputError(f"Column {name!r} does not hold numbers, so cannot be {verb}. Set it.")
    by = as_number(given.by, f"The {type(given).__name__.lower()} of {name!r}")
    if isinstance(given, Scale):
        return Move(given, f"{name} {TIMES} {as_typed(by)}", lambda it: it.cast(pl.Float64) * by)
    words = f"{name} {'-' if by < 0 else '+'} {as_typed(abs(by))}"
    return Move(given, words, lambda it: it.cast(pl.Float64) + by)


def in_time(name: str, shift: Shift, *, by_day: bool) -> Move:
    by = shift.by.astype("m8[us]").item() if isinstance(shift.by, np.timedelta64) else shift.by
    text = f"{by / timedelta(1):.15f}" if isinstance(by, timedelta) else str(by).strip()
    size, unit = parse_length(f"The shift of {name!r}", text.lstrip("+-"))
    sign, unit = "-" if text.startswith("-") else "+", unit or "day"
    count = round(size * (MONTHS_IN | DAYS_IN)[unit], 12)
    if count % 1 and (by_day or unit in MONTHS_IN):
        whole = "months" if unit in MONTHS_IN else "days"
        raise InputError(f"Shift {name!r} by whole {whole}, not by {shift.by!r}.")
    words = f"{name} {sign} {size:g} {unit}{'s' * (size != 1)}"
    if count % 1 == 0:  # on the calendar, so that the time of day stays when the clocks change
        offset = f"{sign}{count:.0f}{'mo' if unit in MONTHS_IN else 'd'}"
        return Move(shift, words, lambda it: it.dt.offset_by(offset))
    return Move(shift, words, lambda it: it + timedelta(float(f"{sign}{count}")))


def moves_for(case: Case, name: str, allowed: Any) -> list[Move]:
    """From a list of values, or a mapping of them to their costs."""
    values = list(allowed) if is_several(allowed) else [allowed]
    if not values:
        raise InputError(f"The lever {name!r} has no values. List those that it may take.")
    moves = [move_for(case, name, value) for value in values]
    if isinstance(allowed, Mapping):
        costs = (as_number(allowed[it], f"The cost of {it!r} for {name!r}") for it in values)
        moves = [replace(move, cost=cost) for move, cost in zip(moves, costs, strict=True)]
    return list({move.words: move for move in moves}.values())


def as_number(given: Any, what: str) -> float:
    with suppress(TypeError, ValueError):
        if math.isfinite(number := float(given)):
            return number
    raise InputError(f"{what} must be a number, such as 5 or 1.1, not {given!r}.")
