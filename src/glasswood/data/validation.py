"""Choosing the rows that judge a model."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.errors import InputError
from glasswood.wording import as_typed, counted

HELD_OUT = 0.2
ENOUGH_DAYS = 5
"""Over fewer days than this, whole days are too coarse a unit to hold out."""


class Holdout(NamedTuple):
    is_held_out: NDArray[np.bool_]
    description: str  # completes "On ..."


def hold_out_latest(times: pl.Series) -> Holdout:
    """The latest fifth of the rows, as nearly as can be with no date on both sides."""
    if not (times.dtype.is_numeric() or times.dtype in (pl.Date, pl.Datetime)):
        raise InputError(
            f"The time column {times.name!r} holds values such as {times[0]!r}, which are neither "
            "dates nor numbers. Write dates as 2024-01-31."
        )
    if times.dtype == pl.Datetime and times.dt.date().n_unique() >= ENOUGH_DAYS:
        times = times.dt.date()
    periods, sizes = times.alias("period").value_counts().sort("period").iter_columns()
    if len(periods) < 2:
        raise InputError(
            f"The time column {times.name!r} is always {as_typed(periods[0])}, so no rows are "
            "later than others. Choose another column, or leave out --time."
        )
    rows_from = np.cumsum(sizes.to_numpy()[::-1], dtype=np.int64)[::-1]
    first = 1 + int(np.abs(rows_from[1:] - HELD_OUT * len(times)).argmin())
    return Holdout(
        (times >= periods[first : first + 1]).to_numpy(),
        f"the latest {counted(int(rows_from[first]), 'row')} "
        f"({times.name} from {as_typed(periods[first])})",
    )


def hold_out_at_random(strata: NDArray[Any], random: np.random.Generator) -> Holdout:
    """Every fifth row of each stratum, shuffled. A stratum's first row always stays to train on."""
    shuffled = random.permutation(len(strata))
    order = shuffled[np.argsort(strata[shuffled], kind="stable")]
    is_first = np.concatenate([[True], np.diff(strata[order]) != 0])
    is_held_out = np.zeros(len(strata), np.bool_)
    turns = np.diff(np.floor(np.arange(len(strata) + 1) * HELD_OUT)) > 0
    # A turn that falls on a first row passes to the next row, so that no stratum is passed over.
    passed_on = np.concatenate([[False], (turns & is_first)[:-1]])
    is_held_out[order[(turns | passed_on) & ~is_first]] = True
    return Holdout(is_held_out, f"{counted(int(is_held_out.sum()), 'row')} held out at random")
