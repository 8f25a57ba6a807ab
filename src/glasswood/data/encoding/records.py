"""One row from a dict, without the cost of making a frame of it."""

import math
from collections.abc import Container, Hashable, Mapping, Sized
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.encoding.categories import TEXT
from glasswood.data.encoding.columns import CategoryColumn, Column, NumberColumn
from glasswood.data.encoding.schema import Schema, warn
from glasswood.data.reading.frames import is_gap
from glasswood.data.reading.table import ROW_LABEL
from glasswood.errors import InputError

MOST_REMEMBERED = 10_000
"""Values of each column, besides its levels."""

FLOATS = {float, np.float64}
NUMBERS = {int, np.int64, *FLOATS}
LARGEST_PLAIN = 2.0**63


def is_record(X: Any) -> bool:
    """Whether this is one row, and not a dict of columns."""
    if not isinstance(X, Mapping):
        return False
    first = next(iter(X.values()), None)
    return isinstance(first, str) or not isinstance(first, Sized)


def as_one_row(record: Mapping[Any, Any], names: Container[str]) -> pl.DataFrame:
    """Only the columns named, so that others may hold anything."""
    cells = {str(name) or ROW_LABEL: value for name, value in record.items()}
    return pl.DataFrame({it: as_cell(it, value) for it, value in cells.items() if it in names})


def as_cell(name: str, value: Any) -> pl.Series:
    try:
        return pl.Series(name, [None if is_gap(value) else value])
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"Column {name!r} cannot hold {value!r}. Convert it.") from None


class RecordEncoder:
    """Plain numbers and known levels are taken as they are.

    Any other value goes through the Schema, and its features are remembered.
    """

    def __init__(self, schema: Schema, idle: Container[int]) -> None:
        self.schema, self.idle = schema, idle
        self._cells = [] if schema.recipe.derived else [Cell(schema, it) for it in schema.columns]
        self._names = schema.formats.keys()

    def encode(self, record: Mapping[Any, Any]) -> NDArray[np.float64]:
        """(1, features)."""
        if not (self._cells and record.keys() >= self._names):
            return self.schema.encode(as_one_row(record, self._names), idle=self.idle)
        features: list[float] = []
        for cell in self._cells:
            kind = type(value := record[cell.name])
            if kind in NUMBERS and cell.takes_numbers and not abs(value) > LARGEST_PLAIN:
                features.append(value)
            else:
                is_nan = kind in FLOATS and value != value
                features += cell.encode(None if is_nan else value, self.idle)
        return np.array([features], np.float64)


class Cell:
    """One column's part of a Schema."""

    def __init__(self, schema: Schema, column: Column) -> None:
        self.name, self._schema = column.name, schema.only([column.name])
        formats, cleaners = self._schema.formats, self._schema.recipe.cleaners
        self._first_feature = schema.features_of[self.name].start

        is_plain = not (cleaners or self._schema.expansions or formats[self.name].missing)
        is_number = isinstance(column, NumberColumn) and not column.ranks
        self.takes_numbers = is_plain and is_number and formats[self.name].kind == "numbers"
        self._known: dict[tuple[type, Any], list[float]] = {}
        if is_plain:
            self._known[type(None), None] = [math.nan] * len(column.feature_names)
        if is_plain and isinstance(column, CategoryColumn) and column.kind == TEXT:
            self._known |= {(str, level): [code] for code, level in enumerate(column.levels)}
        self._room = len(self._known) + MOST_REMEMBERED

    def encode(self, value: Any, idle: Container[int]) -> list[float]:
        key = type(value), value  # since 1, 1.0 and True are equal
        try:
            return self._known[key]
        except (KeyError, TypeError):
            pass
        is_idle = self._first_feature in idle
        row = as_cell(self.name, value).to_frame()
        _, matrix, notes = self._schema.encode_with_notes(row, idle=(0,) * is_idle)
        warn(notes)
        features: list[float] = matrix[0].tolist()
        if not notes and isinstance(value, Hashable) and len(self._known) < self._room:
            self._known[key] = features
        return features
