"""A table made ready to learn from: loaded, checked, split and encoded."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import polars.selectors as cs
from numpy.typing import NDArray

from glasswood.data.encoding.schema import Schema
from glasswood.data.reading.loading import load
from glasswood.data.reading.options import ReadOptions
from glasswood.data.target import Target, Task
from glasswood.data.validation import hold_out_at_random, hold_out_latest
from glasswood.errors import InputError, unknown_column
from glasswood.wording import counted

FEWEST_ROWS = 10


class Part(NamedTuple):
    """The training or the validation rows."""

    frame: pl.DataFrame  # the user's columns, less the target
    features: NDArray[np.float64]
    targets: NDArray[Any]


@dataclass(frozen=True, eq=False)
class Prepared:
    schema: Schema
    target: Target
    time: str | None
    training: Part
    validation: Part
    held_out: str  # which rows validate, in words
    notes: tuple[str, ...]


def prepare(
    source: Any,
    *,
    target: str,
    time: str | None,
    task: Task | None,
    log_target: bool,
    drop: Sequence[str],
    day_first: bool | None,
    random: np.random.Generator,
) -> Prepared:
    needed = [target] if time is None else [target, time]
    labels = target if task == "classification" else None
    frame, notes, formats = load(
        source, ReadOptions(day_first=day_first), set(drop) - set(needed), labels
    )
    check_roles(frame, target, time, drop)
    frame = frame.with_columns((cs.by_name(needed) & cs.float()).fill_nan(None))
    goal = Target.fit(frame[target], task, log_target)
    if note := goal.note(frame[target], is_guessed=task is None):
        notes.append(note)
    frame = complete_rows(frame, needed, notes)

    targets = goal.encode(frame[target])
    if time is None:
        strata = np.zeros(len(frame)) if goal.classes is None else targets
        is_held_out, description = hold_out_at_random(strata, random)
    else:
        is_held_out, description = hold_out_latest(frame[time])
    check_split(goal, targets, is_held_out)

    inputs = frame.select(cs.all() - cs.by_name([target, *drop], require_all=False))
    training, validation = inputs.filter(~is_held_out), inputs.filter(is_held_out)
    schema = Schema.fit(training, formats)
    learnt, judged = schema.encode_with_notes(training), schema.encode_with_notes(validation)
    return Prepared(
        schema,
        goal,
        time,
        Part(learnt.frame, learnt.features, targets[~is_held_out]),
        Part(judged.frame, judged.features, targets[is_held_out]),
        description,
        tuple(notes),
    )


def check_roles(frame: pl.DataFrame, target: str, time: str | None, drop: Sequence[str]) -> None:
    for name in target, time:
        if name is not None and name not in frame.columns:
            raise unknown_column(name, frame.columns)
    if target == time or target in drop:
        raise InputError(f"{target!r} is the target, so it cannot also be the time or be dropped.")
    if set(frame.columns) <= {target, *drop}:
        raise InputError(f"There is no column to predict {target!r} from. Add one, or drop fewer.")


def complete_rows(frame: pl.DataFrame, needed: list[str], notes: list[str]) -> pl.DataFrame:
    for name in needed:
        if n_gaps := frame[name].null_count():
            notes.append(f"Left out {counted(n_gaps, 'row')} with no {name}.")
            frame = frame.filter(frame[name].is_not_null())
    if len(frame) < FEWEST_ROWS:
        raise InputError(
            f"The table has {counted(len(frame), 'row')} with {' and '.join(needed)} filled in. "
            f"Fitting and testing a model takes at least {FEWEST_ROWS}."
        )
    return frame


def check_split(target: Target, targets: NDArray[Any], is_held_out: NDArray[np.bool_]) -> None:
    if not is_held_out.any():
        raise InputError(f"No class of {target.name!r} has a row to spare for testing. Add rows.")
    if np.ptp(targets[~is_held_out]) == 0:
        raise InputError(
            f"The target {target.name!r} varies only in the rows held out for testing, so there is "
            "nothing to learn from. Add rows, or choose another target or time column."
        )
