"""Giving columns other values, with the columns that are derived from them following."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.encoding.cleaning import read_declared
from glasswood.data.encoding.columns import CategoryColumn, EmptyColumn
from glasswood.data.encoding.derived import Derived
from glasswood.data.encoding.kinds import narrowed
from glasswood.data.encoding.schema import Encoded, Schema
from glasswood.data.reading.formats import format_of
from glasswood.errors import InputError, listing, nearest
from glasswood.forest.altering import Grid
from glasswood.models.learner import Part
from glasswood.wording import as_typed

Settings: TypeAlias = Mapping[str, pl.Series]
"""Cleaned values of one length, each under its column's name."""


class Followers(NamedTuple):
    following: list[Derived]  # in the order of deriving
    held: list[str]  # these read a dropped column, which a Study does not keep


def followers(schema: Schema, *names: str) -> Followers:
    """The other columns that are derived from these."""
    found, affected, at_hand = Followers([], []), set(names), schema.features_of.keys()
    for step in schema.recipe.derived.values():
        if step.name in names or affected.isdisjoint(step.inputs):
            continue
        affected.add(step.name)
        if at_hand >= {step.name, *step.inputs}:
            found.following.append(step)
        elif step.name in at_hand:
            found.held.append(step.name)
    return found


def notes_on_followers(schema: Schema, subject: str, *names: str) -> list[str]:
    (following, held), notes = followers(schema, *names), []
    if following:
        notes.append(f"Derived from {subject}, {listing(it.name for it in following)} changed too.")
    if held:
        notes.append(f"Though derived from {subject}, {listing(held)} stayed fixed.")
    return notes


def with_values(
    schema: Schema, source: Part | Encoded, rows: NDArray[np.int64], settings: Settings
) -> NDArray[np.float64]:
    """The features of these rows, which may repeat, when each takes its own of the values."""
    changed = dict(settings)
    for step in followers(schema, *settings).following:
        own = {name: source.frame[name].gather(rows) for name in step.inputs.keys() - changed}
        changed[step.name] = schema.recipe.derive(step.name, own | changed)
    features, grid = source.features[rows], encoded(schema, changed)
    features[:, grid.features] = grid.points
    return features


def as_grids(schema: Schema, *settings: Settings) -> list[Grid] | None:
    """A grid for each, or None if a derived column needs more than one grid's values."""
    groups = [dict(group) for group in settings]
    for step in followers(schema, *chain(*settings)).following:
        home = next((group for group in groups if group.keys() >= step.inputs.keys()), None)
        if home is None:
            return None
        home[step.name] = schema.recipe.derive(step.name, home)
    return [encoded(schema, group) for group in groups]


def encoded(schema: Schema, settings: Settings) -> Grid:
    spans = [schema.features_of[name] for name in settings]
    return Grid(
        np.concatenate([np.arange(span.start, span.stop) for span in spans]),
        np.hstack([schema.encode_column(values) for values in settings.values()]),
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
