"""The kinds of column, and which of them a column of training values is."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import polars as pl

from glasswood.data.encoding.categories import CategoryColumn
from glasswood.data.encoding.dates import DateColumn
from glasswood.data.encoding.kinds import Kind, is_empty
from glasswood.data.encoding.quantities import NumberColumn

__all__ = ["CategoryColumn", "Column", "DateColumn", "EmptyColumn", "NumberColumn", "fit_column"]


@dataclass(frozen=True)
class EmptyColumn:
    """It had no values in training, so nothing was learnt that later values could go by."""

    name: str

    @property
    def feature_names(self) -> list[str]:
        return [self.name]

    def encode(self, values: pl.Series) -> list[pl.Series]:
        return [pl.Series(np.full(len(values), np.nan))]


Column: TypeAlias = NumberColumn | CategoryColumn | DateColumn | EmptyColumn


def fit_column(
    values: pl.Series, order: pl.Series | None, as_text: CategoryColumn | None, *, is_category: bool
) -> Column:
    """For a column that has some values. If they are text, it is already fitted `as_text`."""
    if order is not None:
        return CategoryColumn.in_order(values, order)
    kind = Kind.of(values)
    if is_category or as_text:
        column = as_text or CategoryColumn.fit(values, kind)
        return column if column.levels else EmptyColumn(values.name)
    return (DateColumn if kind.family == "dates" else NumberColumn).fit(values, kind)


def has_no_values(values: pl.Series) -> bool:
    if not values.dtype.is_float() or is_empty(values):
        return is_empty(values)
    largest = values.max()
    return largest != largest  # NaN is the largest only if there is nothing else
