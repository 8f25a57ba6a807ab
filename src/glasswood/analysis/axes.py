"""One side of a map: evenly spaced cells over a column, and where each row lies among them."""

import math

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.encoding.columns import CategoryColumn, DateColumn, EmptyColumn, NumberColumn
from glasswood.data.encoding.inverse import decode, is_plain_number
from glasswood.data.encoding.kinds import narrowed
from glasswood.data.encoding.schema import Schema
from glasswood.errors import InputError
from glasswood.results.regions import Axis
from glasswood.wording import as_typed

MOST_LEVELS = 12
N_TICKS = 3
LARGEST = 1e300
TAIL, SLACK = 0.01, 0.3
"""An axis reaches past the middle 98% of the rows by at most this share of their range."""

FAR = 4
"""An end value this many times further out than the rest are wide is a placeholder."""


def make_axis(schema: Schema, values: pl.Series, points: int) -> tuple[Axis, list[str]]:
    column = schema.column(values.name)
    codes = column.encode(values)[0].to_numpy()
    present = codes[np.abs(codes) < LARGEST]
    if isinstance(column, CategoryColumn):
        return level_axis(column.values, [as_typed(level) for level in column.values], codes)
    if isinstance(column, EmptyColumn) or not len(present) or np.ptp(present) == 0:
        raise InputError(f"Column {column.name!r} does not vary. Choose another for the axis.")
    if column.kind.name == "truths":
        return level_axis(pl.Series(column.name, [False, True]), ["false", "true"], codes)
    return scale_axis(column, codes, *reach(present), points)


def level_axis(
    levels: pl.Series, names: list[str], codes: NDArray[np.float64]
) -> tuple[Axis, list[str]]:
    """Missing is one more level."""
    slots = np.nan_to_num(codes, nan=len(levels)).astype(np.int64)
    counts = np.bincount(slots, minlength=len(levels) + 1)
    kept = np.sort(np.argsort(-counts, kind="stable")[: min(MOST_LEVELS, np.count_nonzero(counts))])
    cells, places = np.arange(len(kept), dtype=np.float64), np.full(len(counts), np.nan)
    places[kept] = cells
    names = [*names, as_typed(None)]
    ticks = {float(cell): names[slot] for cell, slot in enumerate(kept)}
    grid = levels.extend_constant(None, 1).gather(kept)
    n_met = int(np.count_nonzero(counts))
    note = f"These are the {len(kept)} commonest of the {n_met:,} values of {levels.name}."
    return Axis(grid, cells, places[slots], ticks, are_levels=True), [note] * (n_met > len(kept))


def inner(distinct: NDArray[np.float64]) -> slice:
    """Ascending values, less a placeholder at either end."""
    first, last = 0, len(distinct) - 1
    if last - first > 3 and distinct[1] - distinct[0] > FAR * (distinct[last] - distinct[1]):
        first += 1
    if last - first > 3 and distinct[last] - distinct[-2] > FAR * (distinct[-2] - distinct[first]):
        last -= 1
    return slice(first, last + 1)


def reach(numbers: NDArray[np.float64]) -> tuple[float, float]:
    """The ends of an axis that outliers and placeholders, such as the year 1000, do not eat."""
    distinct = np.unique(numbers)
    distinct = distinct[inner(distinct)]
    low, high = np.quantile(
        numbers[(distinct[0] <= numbers) & (numbers <= distinct[-1])], [TAIL, 1 - TAIL]
    )
    slack = SLACK * (high - low)
    near = distinct[(low - slack <= distinct) & (distinct <= high + slack)]
    return (near[0], near[-1]) if len(near) > 1 else (distinct[0], distinct[-1])


def scale_axis(
    column: NumberColumn | DateColumn,
    codes: NDArray[np.float64],
    low: float,
    high: float,
    points: int,
) -> tuple[Axis, list[str]]:
    step, notes = (high - low) / (points - 1), []
    is_date = isinstance(column, DateColumn) and not column.ranks
    is_whole = not (codes[np.abs(codes) < LARGEST] % 1).any()
    if is_date and step > 2:
        # Or the days of the week would beat against the cells, in false stripes.
        step = 7 * math.ceil(step / 7)
        notes = [f"The cells of {column.name} share one weekday, so that rhythm does not show."]
    elif is_whole or (is_date and step > 1 / 4):
        step = float(math.ceil(step))
    cells = low + step * np.arange(math.ceil((high - low) / step - 0.5) + 1.0)
    grid, ticks = decode(column, cells), None
    if not is_plain_number(column):
        marks = np.linspace(0, len(cells) - 1, 2 * N_TICKS + 1)[1::2].round().astype(int)
        shown = grid.cast(pl.Date) if is_date and step >= 1 else grid
        if shown.dtype in (pl.Datetime, pl.Time) and not column.ranks and high - low > 0.05:
            shown = shown.dt.strftime("%H:%M" if shown.dtype == pl.Time else "%F %H:%M")
        ticks = {float(cells[mark]): as_typed(shown[int(mark)]) for mark in marks}
    elif column.kind.name == "integers":
        grid = narrowed(grid.cast(pl.Int128))
    places = np.where((low <= codes) & (codes <= high), codes, np.nan)
    return Axis(grid, cells, places, ticks, are_levels=False), notes
