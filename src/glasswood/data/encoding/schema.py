"""The frozen recipe that turns a table's columns into a forest's features."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.encoding.columns import CategoryColumn, Column, NumberColumn, fit_column
from glasswood.data.reading.formats import Format
from glasswood.data.reading.loading import load_like
from glasswood.data.reading.options import ReadOptions
from glasswood.errors import InputError, listing, unknown_column


@dataclass(frozen=True)
class Schema:
    """Fitted once on the training rows, so that any later rows are treated exactly alike.

    A *column* is the user's. A *feature* is one of the numbers that it is encoded as.
    """

    columns: tuple[Column, ...]
    formats: dict[str, Format]  # of the columns that a later table must have

    @classmethod
    def fit(cls, frame: pl.DataFrame, formats: dict[str, Format]) -> Self:
        return cls(
            tuple(fit_column(values) for values in frame.iter_columns()),
            {name: formats[name] for name in frame.columns},
        )

    @property
    def categories(self) -> dict[int, int]:
        """The features that number unordered levels from 0, and how many levels each has."""
        return {
            self.features_of[column.name].start: len(column.levels)
            for column in self.columns
            if isinstance(column, CategoryColumn)
        }

    @property
    def names(self) -> list[str]:
        return list(self.features_of)

    @property
    def changes_values(self) -> bool:
        """Whether encoding is more than putting numbers side by side."""
        return not all(isinstance(column, NumberColumn) for column in self.columns)

    @cached_property
    def features_of(self) -> dict[str, slice]:
        """Where each column's features stand."""
        ends = np.cumsum([column.n_features for column in self.columns]).tolist()
        return {
            column.name: slice(end - column.n_features, end)
            for column, end in zip(self.columns, ends, strict=True)
        }

    def column(self, name: str) -> Column:
        if name not in self.features_of:
            raise unknown_column(name, self.names)
        return self.columns[self.names.index(name)]

    def encode(self, table: Any) -> NDArray[np.float64]:
        """A (rows, features) matrix with NaN for missing. Columns are matched by name."""
        loaded = load_like(table, self.formats, ReadOptions())
        loaded.warn()
        frame, given = loaded.frame, loaded.frame.to_dict()
        if absent := [name for name in self.names if name not in given]:
            raise InputError(f"The table lacks {listing(absent)}, which the model was fitted on.")
        n_features = sum(column.n_features for column in self.columns)
        matrix = np.empty((len(frame), n_features), order="F")
        for column in self.columns:
            first = self.features_of[column.name].start
            for position, feature in enumerate(column.encode(given[column.name]), start=first):
                matrix[:, position] = feature.to_numpy()
        return matrix
