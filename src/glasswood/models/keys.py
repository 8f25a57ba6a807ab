"""Groups of rows that agree on some columns, such as a store, an item and a promotion."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.encoding.columns import DateColumn
from glasswood.data.encoding.schema import Schema
from glasswood.errors import InputError

RHYTHMS = "weekday", "time of day", "month"
"""The parts of a date that come round again."""

MIXER = np.uint64(0x9E3779B97F4A7C15)


class Key(NamedTuple):
    label: str
    features: slice


def label_of(keys: Iterable[Key]) -> str:
    return " \N{MULTIPLICATION SIGN} ".join(key.label for key in keys)


def keys_of(schema: Schema, name: str, rhythms: Iterable[str] = RHYTHMS) -> list[Key]:
    """The ways to group by a column: by its value, or by each rhythm of a date."""
    column, span = schema.column(name), schema.features_of[name]
    if not isinstance(column, DateColumn):
        return [Key(name, span)]
    places = {
        part: span.start + column.parts.index(part) for part in rhythms if part in column.parts
    }
    return [Key(f"{name} ({part})", slice(at, at + 1)) for part, at in places.items()]


def named_keys(schema: Schema, names: Iterable[str]) -> tuple[Key, ...]:
    """A date stands for its first rhythm, unless another is named, as in "sold (month)"."""
    keys = []
    for name in names:
        column = name if name in schema.features_of else name.rpartition(" (")[0] or name
        found = [key for key in keys_of(schema, column) if name in (column, key.label)]
        if not found:
            raise InputError(f"Rows cannot be grouped by {name!r}. Choose another key.")
        keys.append(found[0])
    return tuple(keys)


class KeyReader(NamedTuple):
    """Finds rows' groups, and encodes no more than that takes."""

    schema: Schema
    keys: tuple[Key, ...]  # among the features of that Schema

    @classmethod
    def of(cls, schema: Schema, keys: Sequence[Key]) -> Self:
        owners = [owner_of(key, schema) for key in keys]
        # With no keys it is never used, but a Schema must have a column.
        narrow, moved = schema.only(list(dict.fromkeys(owners or schema.names[:1]))), []
        for (label, span), name in zip(keys, owners, strict=True):
            shift = narrow.features_of[name].start - schema.features_of[name].start
            moved.append(Key(label, slice(span.start + shift, span.stop + shift)))
        return cls(narrow, tuple(moved))

    @property
    def needs(self) -> list[str]:
        return list(self.schema.formats) if self.keys else []

    def features(self, frame: pl.DataFrame, n_rows: int) -> NDArray[np.float64]:
        return self.schema.encode_with_notes(frame).features if self.keys else np.empty((n_rows, 0))

    def groups(self, frame: pl.DataFrame, n_rows: int) -> NDArray[np.uint64]:
        return groups_of(self.features(frame, n_rows), self.keys)


def owner_of(key: Key, schema: Schema) -> str:
    spans = schema.features_of.items()
    return next(name for name, span in spans if span.start <= key.features.start < span.stop)


def refine(
    groups: NDArray[np.uint64], features: NDArray[np.float64], key: Key
) -> NDArray[np.uint64]:
    """Part groups further by a key. A group is a 64-bit hash of its values, so needs no table."""
    for values in features[:, key.features].T:
        # Equal values must have equal bits: one NaN, and no negative zero.
        groups = (groups ^ np.where(np.isnan(values), np.nan, values + 0.0).view(np.uint64)) * MIXER
        groups ^= groups >> np.uint64(31)
        groups = (groups + MIXER) * MIXER
        groups ^= groups >> np.uint64(29)
    return groups


def groups_of(features: NDArray[np.float64], keys: Iterable[Key]) -> NDArray[np.uint64]:
    groups = np.zeros(len(features), np.uint64)
    for key in keys:
        groups = refine(groups, features, key)
    return groups
