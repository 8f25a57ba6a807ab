"""Cutting rows into named groups, by the values of some columns."""

from collections.abc import Mapping
from decimal import ROUND_FLOOR, Context
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.analysis.axes import LARGEST, reach
from glasswood.analysis.case import Case
from glasswood.data.encoding.categories import CategoryColumn
from glasswood.data.encoding.kinds import Kind
from glasswood.data.encoding.options import several
from glasswood.data.reading.formats import is_text
from glasswood.errors import InputError, check_count, unknown_column
from glasswood.models.learner import Part
from glasswood.wording import as_typed

LEVELS_AND_RANGES = {1: (20, 5), 2: (8, 3), 3: (4, 2)}
"""The most groups that a column makes, by the number of columns."""

FEW_NUMBERS = 12
PLACEHOLDER_SHARE = 0.02
LEEWAY = 0.2
"""A cut may move by this share of a range's rows, to fall on a round number."""


class Cut(NamedTuple):
    names: list[str]
    numbers: NDArray[np.int64]  # for each row: its name's; one past the last, if it is missing
    is_ordered: bool


class Segments(NamedTuple):
    names: pl.DataFrame  # a row of text for each group that has rows
    members: list[NDArray[np.int64]]  # for each group: places among the rows that were cut
    is_ordered: bool  # whether the groups' order means something


def segments(
    case: Case, part: Part, rows: NDArray[np.int64], by: Any, most: int | None = None
) -> Segments:
    """Each column makes at most `most` groups, and one more for missing values."""
    return segments_of(case, case.columns(part), rows, by, most)


def segments_of(
    case: Case, columns: Mapping[str, pl.Series], rows: NDArray[np.int64], by: Any, most: int | None
) -> Segments:
    names = list(dict.fromkeys(map(str, several(by))))
    if len(names) not in LEVELS_AND_RANGES:
        raise InputError(f"by must name from 1 to {len(LEVELS_AND_RANGES)} columns.")
    for name in names:
        if name not in columns:
            raise unknown_column(name, columns)
    limits = LEVELS_AND_RANGES[len(names)]
    if most is not None:
        limits = check_count("groups", most, least=2), most
    cuts = [cut(case, columns[name].gather(rows), *limits) for name in names]
    shape = [len(it.names) + 1 for it in cuts]
    cells = np.ravel_multi_index([it.numbers for it in cuts], shape)
    order = np.argsort(cells, kind="stable")
    met, starts = np.unique(cells[order], return_index=True)
    labels = {
        name: pl.Series([*it.names, as_typed(None)]).gather(numbers)
        for name, it, numbers in zip(names, cuts, np.unravel_index(met, shape), strict=True)
    }
    is_ordered = any(it.is_ordered for it in cuts)
    return Segments(pl.DataFrame(labels), np.split(order, starts[1:]), is_ordered)


def cut(case: Case, values: pl.Series, most_levels: int, most_ranges: int) -> Cut:
    name = values.name
    column = case.schema.column(name) if name in case.schema.names else None
    is_outside = column is None and name not in (case.time, case.target.name)
    is_group = is_outside and case.validation.rows.groups is not None and values.dtype.is_integer()
    are_classes = name == case.target.name and case.target.classes is not None
    if isinstance(column, CategoryColumn):
        return by_level(values, most_levels, column if column.is_ordered else None)
    if is_text(values) or is_group or are_classes:
        return by_level(values, most_levels, None)
    return by_range(values, min(most_levels, max(FEW_NUMBERS, most_ranges)), most_ranges)


def by_level(values: pl.Series, most: int, order: CategoryColumn | None) -> Cut:
    """The commonest levels, and the rest as one."""
    column = CategoryColumn.fit(values, Kind.of(values))
    n_levels = len(column.levels)
    slots = np.nan_to_num(column.codes(values), nan=n_levels).astype(np.int64)
    counts = np.bincount(slots, minlength=n_levels)[:n_levels]
    kept = np.argsort(-counts, kind="stable")[: most - (n_levels > most)]
    if order:
        kept = kept[np.argsort(order.codes(column.values.gather(kept)))]
    names = [as_typed(level) for level in column.values.gather(kept)]
    names += [f"({n_levels - len(kept):,} others)"] * (n_levels > most)
    numbers = np.full(n_levels + 1, len(kept))
    numbers[kept], numbers[-1] = np.arange(len(kept)), len(names)
    return Cut(names, numbers[slots], is_ordered=order is not None)


def by_range(values: pl.Series, few: int, most: int) -> Cut:
    """Ranges of about equal size, unless there are only a `few` values."""
    if values.dtype == pl.Float32:  # through text, so that 0.1 stays 0.1
        values = values.cast(pl.String).cast(pl.Float64)
    if values.dtype.is_float():
        values = pl.Series(values.to_numpy() + 0.0, nan_to_null=True)  # which makes -0 into 0
    if values.dtype == pl.Datetime and (days := values.dt.date()).n_unique() > most:
        values = days
    distinct = values.drop_nulls().unique().sort()
    ranks = (values.rank("dense") - 1).fill_null(len(distinct)).cast(pl.Int64).to_numpy()
    numbers = distinct.to_physical().cast(pl.Float64).to_numpy()
    has_fractions = bool((numbers != numbers.round()).any())
    starts = np.arange(len(distinct))
    if len(distinct) > few:
        starts = range_starts(numbers, ranks[ranks < len(distinct)], most, has_fractions)

    def name(start: int, stop: int) -> str:
        if stop - start == 1:
            return as_typed(distinct[start])
        if not has_fractions:
            return f"{as_typed(distinct[start])} to {as_typed(distinct[stop - 1])}"
        low, high = (
            as_typed(roundest(*numbers[at - 1 : at + 1])) if 0 < at < len(numbers) else None
            for at in (start, stop)
        )
        if low and high:
            return f"{low} to under {high}"
        return f"{low} or more" if low else f"under {high}"

    edges = np.append(starts, len(distinct))
    names = [name(*ends) for ends in pairwise(edges.tolist())]
    return Cut(names, edges.searchsorted(ranks, "right") - 1, is_ordered=True)


def range_starts(
    distinct: NDArray[np.float64], ranks: NDArray[np.int64], most: int, has_fractions: bool
) -> NDArray[np.int64]:
    """A placeholder such as the year 1000, or a value that would fill a range, stands alone."""
    shares, numbers = np.bincount(ranks) / len(ranks), distinct[ranks]
    low, high = reach(numbers.clip(-LARGEST, LARGEST))
    is_far = (distinct < low) | (distinct > high)
    alone = np.flatnonzero(shares >= np.where(is_far, PLACEHOLDER_SHARE, max(1 / most, 0.2)))
    rest, n_ranges = np.sort(ranks[~np.isin(ranks, alone)]), max(1, most - len(alone))
    starts = [0, *alone, *alone + 1]
    for number in range(1, n_ranges if len(rest) else 0):
        places = (number + np.array([-LEEWAY, 0, LEEWAY])) / n_ranges * len(rest)
        first, middle, last = rest[places.astype(np.int64)]
        edge = roundest(distinct[first], distinct[last])
        starts.append(distinct.searchsorted(edge) if has_fractions else middle)
    return np.setdiff1d(starts, [len(distinct)])


def roundest(low: float, high: float) -> float:
    """The number with fewest digits that is above `low`, and not above `high`."""
    if low < 0 <= high:
        return 0.0
    floors = (Context(digits, ROUND_FLOOR).create_decimal(str(high)) for digits in range(1, 17))
    return next((it for it in map(float, floors) if it > low), float(high))
