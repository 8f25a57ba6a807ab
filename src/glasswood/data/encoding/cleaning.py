"""Values that the user declares: placeholders that mean missing, and what a gap stands for."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import polars as pl

from glasswood.data.encoding.kinds import Kind, is_empty, narrowed, plain
from glasswood.data.encoding.options import EncodeOptions
from glasswood.data.reading.formats import Format
from glasswood.data.reading.levels import level_keys
from glasswood.data.reading.loading import load, read_value
from glasswood.data.reading.options import ReadOptions
from glasswood.errors import InputError


@dataclass(frozen=True)
class Cleaner:
    kind: Kind
    placeholders: tuple[Any, ...]
    fill: Any

    @classmethod
    def fit(cls, values: pl.Series, written: Format, options: EncodeOptions) -> Self | None:
        """None if there is nothing to do."""
        name, anywhere = values.name, options.placeholders.get(None, ())
        if name not in options.fill and (
            not (anywhere or name in options.placeholders) or is_empty(values)
        ):
            return None
        kind = Kind.of(values)
        found: list[pl.Series | None] = [
            read_declared(value, name, kind, written, "placeholder")
            for value in options.placeholders.get(name, ())
        ]
        if kind.name != "truths":  # a 0 that means missing among numbers still means false here
            found += [as_row(value, kind, written) for value in anywhere]
        placeholders = tuple(plain(value)[0] for value in found if value is not None)
        fill = None
        if name in options.fill:
            (fill,) = plain(read_declared(options.fill[name], name, kind, written, "fill"))
        return cls(kind, placeholders, fill) if placeholders or fill is not None else None

    def apply(self, values: pl.Series) -> pl.Series:
        is_single = values.dtype == pl.Float32
        values = self.kind.convert(values)
        if self.placeholders:
            values = values.set(self._are_placeholders(values, is_single=is_single), None)
        if self.fill is not None:
            is_number = self.kind.family == "numbers"
            fill = self.fill if is_number else pl.lit(self.kind.series("", [self.fill])).first()
            values = values.fill_null(fill)
        return narrowed(values)

    def _are_placeholders(self, values: pl.Series, *, is_single: bool) -> pl.Series:
        wanted, physical = list(self.placeholders), values.to_physical()
        if self.kind.name == "text":
            spellings, keys = values.drop_nulls().unique(), level_keys(pl.Series(wanted))
            wanted = spellings.filter(level_keys(spellings).is_in(keys.implode())).to_list()
        elif not values.dtype.is_float():
            wanted = [value for value in wanted if not isinstance(value, float)]
        elif is_single:  # which holds -999.9 only roughly
            wanted += pl.Series(wanted, dtype=pl.Float32, strict=False).to_list()
        listed = pl.Series(wanted, dtype=physical.dtype, strict=False)
        return physical.is_in(listed.implode()).fill_null(False)


def blank_placeholders(values: pl.Series, written: Format, options: EncodeOptions) -> pl.Series:
    """For a column that no Schema sees, such as the target."""
    cleaner = Cleaner.fit(values, written, EncodeOptions(placeholders=options.placeholders))
    return cleaner.apply(values) if cleaner else values


def typed_by_fill(values: pl.Series, fill: Any) -> tuple[pl.Series, Format]:
    """A column with no values has no type of its own to read the fill by."""
    loaded = load(pl.DataFrame({values.name: [fill]}), ReadOptions())
    return loaded.frame.to_series().clear(len(values)), loaded.formats[values.name]


def read_levels(levels: Sequence[Any], values: pl.Series, written: Format) -> pl.Series:
    kind = Kind.of(values)
    found = [read_declared(level, values.name, kind, written, "level") for level in levels]
    frames = [level.to_frame() for level in [kind.series("", []), *found]]
    return pl.concat(frames, how="vertical_relaxed").to_series()


def read_declared(value: Any, name: str, kind: Kind, written: Format, role: str) -> pl.Series:
    found = as_row(value, kind, written)
    if found is None:
        held = "true or false" if kind.name == "truths" else kind.family
        raise InputError(f"Column {name!r} holds {held}, so {value!r} cannot be its {role}.")
    return found


def as_row(value: Any, kind: Kind, written: Format) -> pl.Series | None:
    """A user's value as one row of a column, or None if the column could not hold it."""
    return cached_row(value, kind, written) if isinstance(value, Hashable) else None


@lru_cache(maxsize=256, typed=True)  # a placeholder may be meant for thousands of columns
def cached_row(value: Any, kind: Kind, written: Format) -> pl.Series | None:
    if kind.name == "text":
        text = str(value).strip()
        return pl.Series([text]) if text and value is not None else None
    with suppress(InputError, TypeError, OverflowError, pl.exceptions.PolarsError):
        found = kind.convert(pl.Series([read_value(value, written)]))
        if not found.has_nulls():
            return found
    return None
