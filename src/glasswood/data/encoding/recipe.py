"""The steps from a table as it comes to the columns that a model uses."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import polars as pl

from glasswood.data.encoding.categories import TEXT, CategoryColumn
from glasswood.data.encoding.cleaning import Cleaner, read_levels, typed_by_fill
from glasswood.data.encoding.columns import has_no_values
from glasswood.data.encoding.derived import Derived
from glasswood.data.encoding.options import EncodeOptions
from glasswood.data.reading.formats import Format, format_of, is_text
from glasswood.data.reading.levels import find_levels
from glasswood.data.reading.loading import load, load_like
from glasswood.data.reading.options import ReadOptions
from glasswood.errors import InputError, listing


class Cleaned(NamedTuple):
    """A column of the training rows, and what is known of it from before it was cleaned."""

    values: pl.Series
    written: Format
    raw_type: pl.DataType
    is_empty: bool

    def order(self, options: EncodeOptions) -> pl.Series | None:
        """The levels from low to high, if the user or the column's type gives them."""
        name = self.values.name
        if name in options.order:
            return read_levels(options.order[name], self.values, self.written)
        if isinstance(self.raw_type, pl.Enum) and name not in options.categories:
            return find_levels(self.raw_type.categories.cast(self.raw_type))
        return None


@dataclass(frozen=True)
class Recipe:
    """`fit` fills it in, and nothing changes it afterwards."""

    formats: dict[str, Format] = field(default_factory=dict)  # of the columns that a table needs
    spellings: dict[str, CategoryColumn] = field(default_factory=dict)  # of text that is worked on
    cleaners: dict[str, Cleaner] = field(default_factory=dict)
    derived: dict[str, Derived] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)  # these had no values in training

    @classmethod
    def fit(
        cls, frame: pl.DataFrame, formats: Mapping[str, Format], options: EncodeOptions
    ) -> tuple[Self, dict[str, Cleaned]]:
        """The recipe, and what it makes of the training rows."""
        recipe, cleaned, unread, inputs = cls(), {}, options.unread, options.derived_from
        for name, values in frame.to_dict().items():
            if name in unread:
                continue
            cleaned[name] = found = recipe._learn(values, formats[name], options, name in inputs)
            recipe.formats[name] = found.written
            if found.is_empty:
                recipe.ignored.append(name)
                recipe.formats[name] = format_of(pl.Series(dtype=pl.String))  # any values fit it
        # A placeholder for every column is about the file, and a result may equal it by chance.
        by_name = replace(options, placeholders={**options.placeholders, None: ()})
        for name, sql in options.derive.items():
            columns = {name: column.values for name, column in cleaned.items()}
            recipe.derived[name] = Derived.fit(name, sql, columns)
            values = recipe.derived[name].compute(columns)
            cleaned[name] = recipe._learn(values, format_of(values), by_name, is_input=False)
        return recipe, cleaned

    def apply(self, table: Any, options: ReadOptions) -> tuple[dict[str, pl.Series], list[str]]:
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
        for name in self.spellings | self.cleaners:
            if name in columns:
                columns[name] = self.clean(columns[name])
        for name in self.derived:
            columns[name] = self.derive(name, columns)
        return columns, notes

    def only(self, names: Collection[str]) -> Self:
        """A derived column may read any other, so it takes the whole recipe."""
        if not self.derived.keys().isdisjoint(names):
            return self

        def own(parts: Mapping[str, Any]) -> dict[str, Any]:
            return {name: parts[name] for name in names if name in parts}

        ignored = [name for name in names if name in self.ignored]
        return type(self)(own(self.formats), own(self.spellings), own(self.cleaners), {}, ignored)

    def derive(self, name: str, columns: Mapping[str, pl.Series]) -> pl.Series:
        return self.clean(self.derived[name].compute(columns))

    def clean(self, values: pl.Series) -> pl.Series:
        name = values.name
        values = self.spellings[name].respell(values) if name in self.spellings else values
        return self.cleaners[name].apply(values) if name in self.cleaners else values

    def _learn(
        self, values: pl.Series, written: Format, options: EncodeOptions, is_input: bool
    ) -> Cleaned:
        name = values.name
        if name in options.fill and has_no_values(values):
            values, written = typed_by_fill(values, options.fill[name])
        if cleaner := Cleaner.fit(values, written, options):
            self.cleaners[name] = cleaner
        if (cleaner or is_input) and is_text(values):
            self.spellings[name] = CategoryColumn.fit(values, TEXT)
        cleaned = self.clean(values)
        return Cleaned(cleaned, written, values.dtype, has_no_values(cleaned))

    def _is_filled(self, values: pl.Series) -> bool:
        """Text such as NA, or a placeholder, is no filling."""
        if has_no_values(values):
            return False
        try:
            typed = load(values.to_frame(), ReadOptions()).frame.to_series()
            return not has_no_values(self.clean(typed))
        except InputError:
            return True
