"""The frozen recipe that turns a table's columns into a forest's features."""

import warnings
from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, count
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.encoding.columns import (
    CategoryColumn,
    Column,
    EmptyColumn,
    NumberColumn,
    fit_column,
)
from glasswood.data.encoding.expansion import Expansion, count_unordered_levels
from glasswood.data.encoding.lexicon import NEW, look_up
from glasswood.data.encoding.options import EncodeOptions
from glasswood.data.encoding.recipe import Recipe
from glasswood.data.reading.formats import Format, is_text
from glasswood.data.reading.options import ReadOptions
from glasswood.errors import DataWarning, InputError, unknown_column
from glasswood.tallies import Tally
from glasswood.wording import as_typed, counted

NO_OPTIONS, AS_WRITTEN = EncodeOptions(), ReadOptions()
MOST_COLUMNS_NAMED = 12


class Encoded(NamedTuple):
    frame: pl.DataFrame  # the model's columns: typed, cleaned and derived
    features: NDArray[np.float64]
    notes: list[str]  # about values that were not taken as they stand


@dataclass(frozen=True)
class Schema:
    """Fitted once on the training rows, so that any later rows are treated exactly alike.

    A *column* is the user's. A *feature* is one of the numbers that it is encoded as.
    """

    recipe: Recipe
    columns: tuple[Column, ...]
    expansions: dict[str, Expansion]

    @classmethod
    def fit(
        cls, frame: pl.DataFrame, formats: dict[str, Format], options: EncodeOptions = NO_OPTIONS
    ) -> Self:
        options = options.spelt_as(frame.columns)
        options.check_names(frame.columns)
        recipe, cleaned = Recipe.fit(frame, formats, options)
        dropped, declared = set(options.drop), set(options.categories)
        columns, expansions, expands = [], {}, options.one_hot or options.fill_median
        kept = {name: found for name, found in cleaned.items() if name not in dropped}
        texts = CategoryColumn.fit_all([it.values for it in kept.values() if is_text(it.values)])
        for name, found in kept.items():
            column: Column = EmptyColumn(name)
            if not found.is_empty:
                order, is_category = found.order(options), name in declared
                column = fit_column(found.values, order, texts.get(name), is_category=is_category)
            columns.append(column)
            if expands and (expansion := Expansion.fit(column, found.values, options)):
                expansions[name] = expansion
        if not columns:
            raise InputError("There is no column to make features of. Add one, or drop fewer.")
        return cls(recipe, tuple(columns), expansions)

    @property
    def formats(self) -> dict[str, Format]:
        """Of the columns that a later table must have."""
        return self.recipe.formats

    @property
    def names(self) -> list[str]:
        return list(self._by_name)

    @property
    def categories(self) -> dict[int, int]:
        """The features that number unordered levels from 0, and how many levels each has."""
        return {
            self.features_of[column.name].start: n_levels
            for column in self.columns
            if (n_levels := count_unordered_levels(column))
            and not self.expansions.get(column.name, Expansion()).n_indicators
        }

    @cached_property
    def changes_values(self) -> bool:
        """Whether encoding is more than putting numbers side by side."""
        are_plain = (isinstance(c, NumberColumn) and not c.ranks for c in self.columns)
        return bool(self.recipe.cleaners or self.recipe.derived or self.expansions) or not all(
            are_plain
        )

    @cached_property
    def features_of(self) -> dict[str, slice]:
        """Where each column's features stand."""
        widths = [len(self._feature_names(column)) for column in self.columns]
        spans = zip(self.names, accumulate(widths), widths, strict=True)
        return {name: slice(end - width, end) for name, end, width in spans}

    @property
    def feature_names(self) -> list[str]:
        """All different. A name that was made up gives way to a column's own."""
        names, taken = [], set(self.names)
        for column in self.columns:
            for name in self._feature_names(column):
                if name != column.name and name in taken:
                    name = next(new for n in count(2) if (new := f"{name} ({n})") not in taken)
                names.append(name)
                taken.add(name)
        return names

    def column(self, name: str) -> Column:
        if name not in self._by_name:
            raise unknown_column(name, self.names)
        return self._by_name[name]

    def only(self, names: Collection[str]) -> Self:
        """The same features of these columns, at no cost for the others."""
        columns = tuple(self._by_name[name] for name in names)
        expansions = {name: self.expansions[name] for name in names if name in self.expansions}
        return type(self)(self.recipe.only(names), columns, expansions)

    def features(self, cleaned: pl.DataFrame) -> NDArray[np.float64]:
        """A (rows, features) matrix with NaN for missing, from columns that are already cleaned."""
        return self._matrix(cleaned.to_dict())[0]

    def encode(
        self, table: Any, options: ReadOptions = AS_WRITTEN, idle: Container[int] = ()
    ) -> NDArray[np.float64]:
        """The features of a file or frame, whose columns are matched by name.

        New levels are no news in `idle` features, which the model does not read.
        """
        columns, notes = self.recipe.apply(table, options)
        matrix, more_notes = self._matrix(columns, idle)
        warn(notes + more_notes)
        return matrix

    def encode_with_notes(
        self, table: Any, options: ReadOptions = AS_WRITTEN, idle: Container[int] = ()
    ) -> Encoded:
        """The cleaned columns as well as their features, with notes in place of warnings."""
        columns, notes = self.recipe.apply(table, options)
        matrix, more_notes = self._matrix(columns, idle)
        frame = pl.DataFrame({name: columns[name] for name in self._by_name})
        return Encoded(frame, matrix, notes + more_notes)

    def encode_column(self, values: pl.Series) -> NDArray[np.float64]:
        """The (rows, features) of the one cleaned column that has this name."""
        column = self.column(values.name)
        return np.array(self._expanded(column, self._encode(column, values)), np.float64).T

    def _matrix(
        self, columns: dict[str, pl.Series], idle: Container[int] = ()
    ) -> tuple[NDArray[np.float64], list[str]]:
        last = self.columns[-1].name
        matrix = np.empty((self.features_of[last].stop, len(columns[last])))
        rows, n_unseen = iter(matrix), Counter[tuple[str, str]]()
        for column, features, is_new in self._encode_each(columns):
            is_read = self.features_of[column.name].start not in idle
            if is_read and is_new is not None and (n_new := int(np.count_nonzero(is_new))):
                example = as_typed(columns[column.name][int(is_new.argmax())])
                n_unseen[column.name, example] = n_new
            for feature in self._expanded(column, features):
                next(rows)[:] = feature
        return matrix.T, [Tally(n_unseen, on_unseen)] if n_unseen else []

    def _encode_each(
        self, columns: dict[str, pl.Series]
    ) -> Iterator[tuple[Column, list[NDArray[Any]], NDArray[np.bool_] | None]]:
        """Each column, with its features, and which rows have a new level."""
        plain = (it for it in self.columns if type(it) is CategoryColumn)
        lexicons = {it.name: it.lexicon for it in plain if it.looks_up(columns[it.name])}
        found = look_up(list(lexicons.values()), [columns[name] for name in lexicons])
        for column in self.columns:
            values = columns[column.name]
            if column.name in lexicons:
                codes = next(found)
                yield column, [np.where(codes < 0, np.nan, codes)], codes == NEW
            elif isinstance(column, CategoryColumn):
                numbers = column.codes(values)
                yield column, [numbers], column.are_unseen(values, numbers)
            else:
                yield column, self._encode(column, values), None

    def _encode(self, column: Column, values: pl.Series) -> list[NDArray[Any]]:
        if isinstance(column, CategoryColumn):
            return [column.codes(values)]
        return [feature.to_numpy() for feature in column.encode(values)]

    def _expanded(self, column: Column, features: list[NDArray[Any]]) -> list[NDArray[Any]]:
        expansion = self.expansions.get(column.name)
        return expansion.apply(features) if expansion else features

    def _feature_names(self, column: Column) -> list[str]:
        expansion = self.expansions.get(column.name)
        return expansion.names(column) if expansion else column.feature_names

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}


def on_unseen(counts: Counter[tuple[str, str]]) -> str:
    """The counts are by column and example."""
    totals, examples = Counter[str](), dict[str, str]()
    for (name, example), n_rows in counts.items():
        totals[name] += n_rows
        examples.setdefault(name, example)
    said = [
        f"{counted(n_rows, 'row')} of {name!r} (such as {examples[name]!r})"
        for name, n_rows in totals.most_common(MOST_COLUMNS_NAMED)
    ]
    if len(totals) > MOST_COLUMNS_NAMED:
        said.append(f"some in {counted(len(totals) - MOST_COLUMNS_NAMED, 'more column')}")
    return f"Levels not seen in training count as missing: {', '.join(said)}."


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, DataWarning, stacklevel=4)
