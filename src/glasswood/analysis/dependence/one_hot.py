"""Columns of 0 and 1 that spell one category, such as Soil_Type1 to Soil_Type40."""

from collections.abc import Sequence
from functools import partial
from itertools import takewhile

import numpy as np
import polars as pl

from glasswood.analysis.case import Case
from glasswood.analysis.codes import Floats, Numbers
from glasswood.analysis.dependence.dials import Dial, choose_levels
from glasswood.errors import InputError, listing

NONE = "(none)"
ADVICE = "For two columns side by side, call dependence(column, other)."


def one_hot_dial(case: Case, names: Sequence[str], surveyed: Numbers, points: int) -> Dial:
    """Each value sets one of the columns and clears the others. Last comes a value for none."""
    frame = pl.DataFrame([case.usual.frame[name] for name in names])
    read, name = partial(hot_column, frame), name_of(names)
    seen = read(surveyed)
    levels, notes = choose_levels(case, name, seen, len(names), points)
    if (seen == len(names)).any():
        levels = np.append(levels, len(names))
    settings = {
        it.name: pl.Series(it.name, levels == at, pl.Int8).cast(it.dtype)
        for at, it in enumerate(frame)
    }
    values = pl.Series(name, [*names, NONE]).gather(levels)
    return Dial(values, levels.astype(float), "unordered", settings, read, seen, notes)


def hot_column(frame: pl.DataFrame, rows: Numbers) -> Floats:
    """The number of each row's column that is 1, or one past the last. A gap counts as 0."""
    hot = np.full(len(rows), frame.width)
    for at, values in enumerate(frame[rows]):
        is_number = values.dtype.is_numeric() or values.dtype == pl.Boolean
        flags = np.nan_to_num(values.cast(pl.Float64).to_numpy()) if is_number else None
        if flags is None or ((flags != 0) & (flags != 1)).any():
            raise InputError(
                f"{values.name!r} holds more than 0 and 1, so is not one-hot. {ADVICE}"
            )
        earlier = hot[flags == 1].min(initial=frame.width)
        if earlier < frame.width:
            both = listing([frame.columns[earlier], values.name])
            raise InputError(f"A row has both {both}, so they are not one category. {ADVICE}")
        hot[flags == 1] = at
    return hot.astype(np.float64)


def name_of(names: Sequence[str]) -> str:
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    return "".join(letters[0] for letters in shared).rstrip("0123456789 _=.-") or "the category"
