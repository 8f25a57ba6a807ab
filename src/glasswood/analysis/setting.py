"""Other values for columns: read from what the user wrote, and encoded."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from glasswood.data.encoding.cleaning import read_declared
from glasswood.data.encoding.columns import CategoryColumn, EmptyColumn
from glasswood.data.encoding.kinds import narrowed
from glasswood.data.encoding.schema import Schema
from glasswood.data.reading.formats import format_of
from glasswood.errors import InputError, listing, nearest
from glasswood.forest.altering import Grid
from glasswood.wording import as_typed

Settings: TypeAlias = Mapping[str, pl.Series]
"""Cleaned values of one length, each under its column's name."""


def encoded(schema: Schema, settings: Settings) -> Grid:
    """Of the columns that the model reads."""
    read = {name: values for name, values in settings.items() if name in schema.features_of}
    spans = [schema.features_of[name] for name in read]
    return Grid(
        np.concatenate([np.arange(span.start, span.stop) for span in spans]),
        np.hstack([schema.encode_column(values) for values in read.values()]),
    )


def read_values(schema: Schema, name: str, given: Iterable[Any]) -> pl.Series:
    """A user's values for a column, read and cleaned as a table's are. None is missing."""
    column = schema.column(name)
    if isinstance(column, EmptyColumn):
        raise InputError(f"Column {name!r} had no values to learn from. Ask about another.")
    kind, nothing = column.kind, column.kind.series("", [])
    written = schema.formats.get(name) or format_of(nothing)
    rows = [
        nothing.clear(1)
        if value is None or value != value
        else read_declared(value, name, kind, written, "value")
        for value in given
    ]
    frames = [row.to_frame(name) for row in (nothing, *rows)]
    values = narrowed(pl.concat(frames, how="vertical_relaxed").to_series())
    if cleaner := schema.recipe.cleaners.get(name):
        values = cleaner.apply(values)
    if not isinstance(column, CategoryColumn):
        return values
    for stranger in column.unseen(values, codes := column.codes(values))[:1]:
        typed, levels = as_typed(stranger), list(map(as_typed, column.values))
        near = nearest(typed, levels)
        advice = f"Did you mean {listing(near, 'or')}?" if near else f"Use {listing(levels, 'or')}."
        raise InputError(f"Column {name!r} has no level {typed!r}. {advice}")
    return column.values.gather(pl.Series(codes, nan_to_null=True).cast(pl.Int64))
