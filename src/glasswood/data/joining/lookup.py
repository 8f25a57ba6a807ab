"""A side table with one row for each key, and finding each main row's partner in it."""

from collections.abc import Sequence

import polars as pl
import polars.selectors as cs

from glasswood.data.joining.keys import Key, slots, slotted
from glasswood.data.joining.specs import Rule

PARTNER, POSITION = "(glasswood partner)", "(glasswood position)"

MOST_ROWS_PER_KEY = 1.5
"""On average. Past this, repeats are no accident: a part of the key is missing."""


def keyed(side: pl.DataFrame, keys: Sequence[Key]) -> pl.DataFrame:
    """The rows that can be found, with their keys made comparable."""
    names = [key.side for key in keys]
    rows = side.select(*slotted(keys, names, side.schema), cs.all() - cs.by_name(names))
    return rows.drop_nulls(slots(keys)).with_columns(cs.float().fill_nan(None))


def collapse(rows: pl.DataFrame, keys: Sequence[Key], rule: Rule) -> pl.DataFrame:
    """One row for each key. Gaps in an as-of table take the last value known."""
    by = slots(keys)
    values = cs.all() - cs.by_name(by)
    if rule == "mean":
        means = (values & cs.numeric()).cast(pl.Float64).mean()
        others = (values - cs.numeric()).drop_nulls().first()
        rows = rows.group_by(by, maintain_order=True).agg(means, others)
    elif rule == "first":
        rows = rows.unique(by, keep="first", maintain_order=True)
    if keys[-1].as_of:
        known = values.forward_fill()
        rows = rows.sort(by[-1], maintain_order=True)
        rows = rows.with_columns(known.over(by[:-1]) if by[:-1] else known)
    return rows.unique(by, keep="last", maintain_order=True)


def partners(main: pl.DataFrame, rows: pl.DataFrame, keys: Sequence[Key]) -> pl.Series:
    """For each main row, the number of its partner among collapsed `rows`, or null."""
    by = slots(keys)
    left = main.select(slotted(keys, [key.main for key in keys], main.schema))
    right = rows.select(by).with_row_index(PARTNER)
    if not keys[-1].as_of:
        return left.join(right, by, how="left", maintain_order="left")[PARTNER]
    in_time = left.with_row_index(POSITION).sort(by[-1])
    joined = in_time.join_asof(right, on=by[-1], by=by[:-1] or None, check_sortedness=False)
    return joined.sort(POSITION)[PARTNER]
