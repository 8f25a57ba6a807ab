"""The steps from a table as it comes to the columns that a model uses."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import polars as pl

from glasswood.data.encoding.cleaning import Cleaner, read_levels, typed_by_fill
from glasswood.data.encoding.columns import CategoryColumn, Column, has_no_values
from glasswood.data.encoding.derived import Derived
from glasswood.data.encoding.options import EncodeOptions
from glasswood.data.reading.formats import Format, format_of
from glasswood.data.reading.levels import find_levels
from glasswood.data.reading.loading import load, load_like
from glasswood.data.reading.options import ReadOptions
from glasswood.errors import InputError, listing


class Cleaned(NamedTuple):
    values: pl.Series
    written: Format
    raw_type: pl.DataType


@dataclass(frozen=True)
class Recipe:
    formats: dict[str, Format]  # of the columns that a later table must have
    cleaners: dict[str, Cleaner]
    derived: tuple[Derived, ...]
    ignored: tuple[str, ...]  # these had no values in training

    @classmethod
    def fit(
        cls, frame: pl.DataFrame, formats: Mapping[str, Format], options: EncodeOptions
    ) -> tuple[Self, dict[str, Cleaned]]:
        """The recipe, and what it makes of the training rows."""
        cleaned: dict[str, Cleaned] = {}
        cleaners, derived, ignored, unread = {}, [], [], options.unread

        def add(values: pl.Series, written: Format, options: EncodeOptions) -> None:
            if values.name in options.fill and has_no_values(values):
                values, written = typed_by_fill(values, options.fill[values.name])
            raw_type = values.dtype
            if cleaner := Cleaner.fit(values, written, options):
                cleaners[values.name], values = cleaner, cleaner.apply(values)
            cleaned[values.name] = Cleaned(values, written, raw_type)

        kept = {}
        for name, values in frame.to_dict().items():
            if name not in unread:
                add(values, formats[name], options)
                kept[name] = cleaned[name].written
                if has_no_values(cleaned[name].values):
                    ignored.append(name)
                    kept[name] = format_of(pl.Series(dtype=pl.String))  # which any values fit
        # A placeholder for every column is about the file, and a result may equal it by chance.
        by_name = replace(options, placeholders={**options.placeholders, None: ()})
        for name, sql in options.derive.items():
            columns = {name: column.values for name, column in cleaned.items()}
            derived.append(Derived.fit(name, sql, columns))
            values = derived[-1].compute(columns)
            add(values, format_of(values), by_name)
        return cls(kept, cleaners, tuple(derived), tuple(ignored)), cleaned

    def apply(
        self, table: Any, options: ReadOptions, fitted: Mapping[str, Column]
    ) -> tuple[dict[str, pl.Series], list[str]]:
        """A later table's columns and the derived ones, and notes on what was done to them."""
        loaded = load_like(table, self.formats, options)
        columns, notes = loaded.frame.to_dict(), list(loaded.notes)
        if len(columns) < len(self.formats):
            absent = [name for name in self.formats if name not in columns]
            raise InputError(f"The table lacks {listing(absent)}, which the model was fitted on.")
        if filled := [name for name in self.ignored if self._is_filled(columns[name])]:
            notes.append(f"Ignored {listing(filled)}, which had no values in training.")
        for name in self.ignored:
            columns[name] = pl.Series(name, dtype=pl.Float64).clear(len(columns[name]))
        for name in {*self.cleaners, *(name for step in self.derived for name in step.inputs)}:
            if name in columns:
                column = fitted.get(name)
                if isinstance(column, CategoryColumn):
                    columns[name] = column.as_text(columns[name])
                columns[name] = self._clean(columns[name])
        for step in self.derived:
            columns[step.name] = self.derive(step, columns)
        return columns, notes

    def derive(self, step: Derived, columns: Mapping[str, pl.Series]) -> pl.Series:
        return self._clean(step.compute(columns))

    def _clean(self, values: pl.Series) -> pl.Series:
        cleaner = self.cleaners.get(values.name)
        return cleaner.apply(values) if cleaner else values

    def _is_filled(self, values: pl.Series) -> bool:
        """Text such as NA, or a placeholder, is no filling."""
        if has_no_values(values):
            return False
        try:
            typed = load(values.to_frame(), ReadOptions()).frame.to_series()
            return not has_no_values(self._clean(typed))
        except InputError:
            return True


def declared_order(
    values: pl.Series, written: Format, raw_type: pl.DataType, options: EncodeOptions
) -> pl.Series | None:
    """The levels from low to high, if the user or the column's type gives them."""
    if values.name in options.order:
        return (
            None
            if has_no_values(values)
            else read_levels(options.order[values.name], values, written)
        )
    if isinstance(raw_type, pl.Enum) and values.name not in options.categories:
        return find_levels(raw_type.categories.cast(raw_type))
    return None
