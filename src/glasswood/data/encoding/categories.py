"""Columns whose values are levels, which are numbered."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.encoding.kinds import Kind, narrowed, plain
from glasswood.data.encoding.lexicon import Lexicon, look_up
from glasswood.data.reading.levels import find_levels, level_keys, levels_of_each
from glasswood.data.reading.numbers import parse_numbers
from glasswood.errors import InputError, listing
from glasswood.wording import as_typed

TEXT = Kind("text")
FEW_ROWS = 200
"""A dictionary finds this many values in the time that Polars takes to set out."""

IS_NUMBER = pl.first().is_not_nan().fill_null(False)
IS_WRITTEN = (pl.first().cast(pl.String).str.strip_chars() != "").fill_null(False)


@dataclass(frozen=True)
class CategoryColumn:
    """Numbered in the order of `levels`. A level first seen later counts as missing."""

    name: str
    levels: tuple[Any, ...]
    kind: Kind = TEXT
    is_ordered: bool = False

    @classmethod
    def fit(cls, values: pl.Series, kind: Kind) -> Self:
        if kind == TEXT:
            return cls(values.name, plain(find_levels(values.cast(pl.String))))
        return cls(values.name, plain(kind.convert(values.unique()).drop_nulls().sort()), kind)

    @classmethod
    def fit_all(cls, texts: Sequence[pl.Series]) -> dict[str, Self]:
        found = zip(texts, levels_of_each([text.cast(pl.String) for text in texts]), strict=True)
        return {text.name: cls(text.name, plain(levels)) for text, levels in found}

    @classmethod
    def in_order(cls, values: pl.Series, levels: pl.Series) -> Self:
        column = cls(values.name, plain(levels), Kind.of(levels), is_ordered=True)
        keys = level_keys(levels) if column.kind == TEXT else levels
        if len(repeated := levels.filter(~keys.is_last_distinct())):
            raise InputError(
                f"The order of {values.name!r} lists {as_typed(repeated[0])!r} twice. List it once."
            )
        if len(unlisted := column.unseen(values, column.codes(values)).unique(maintain_order=True)):
            raise InputError(
                f"Column {values.name!r} holds {listing(map(as_typed, unlisted[:1000]))}, which "
                "its order does not list. List every level with order= or --order."
            )
        return column

    @property
    def feature_names(self) -> list[str]:
        return [self.name]

    @cached_property
    def values(self) -> pl.Series:
        """The levels, in the column's own type."""
        return narrowed(self.kind.series(self.name, self.levels))

    def encode(self, values: pl.Series) -> list[pl.Series]:
        return [pl.Series(self.codes(values))]

    def codes(self, values: pl.Series) -> NDArray[np.float64]:
        """NaN for a gap, and for a new level."""
        values = self._comparable(values)
        if self.looks_up(values):
            (found,) = look_up([self.lexicon], [values])
            return np.where(found < 0, np.nan, found)
        if len(values) <= FEW_ROWS:
            return self._one_by_one(values)
        distinct = values.unique()
        return values.replace_strict(distinct, self._one_by_one(distinct)).to_numpy()

    def looks_up(self, values: pl.Series) -> bool:
        """Whether the codes of these values are those that the lexicon gives."""
        return self.kind == TEXT and isinstance(values.dtype, pl.String)

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.levels)

    def unseen(self, values: pl.Series, codes: NDArray[np.float64]) -> pl.Series:
        """Those of the values that have no code, though they are not gaps."""
        is_unseen = self.are_unseen(values, codes)
        return values.filter(is_unseen) if is_unseen.any() else values.clear()

    def are_unseen(self, values: pl.Series, codes: NDArray[np.float64]) -> NDArray[np.bool_]:
        is_lost = np.isnan(codes)
        if np.count_nonzero(is_lost) == values.null_count():
            return np.zeros_like(is_lost)
        is_value = IS_NUMBER if values.dtype.is_float() else IS_WRITTEN
        lost = values.filter(is_lost).to_frame()
        is_lost[np.flatnonzero(is_lost)] = lost.select_seq(is_value).to_series().to_numpy()
        return is_lost

    def respell(self, values: pl.Series) -> pl.Series:
        """Text as the training rows spelt it, even if the level 01 now arrives as the number 1."""
        known = self.values.gather(pl.Series(self.codes(values), nan_to_null=True).cast(pl.Int64))
        written = values.cast(pl.String).str.strip_chars().replace("", None)
        if values.dtype.is_float():
            written = written.str.strip_suffix(".0").replace("NaN", None)
        return known.zip_with(known.is_not_null(), written)

    def _comparable(self, values: pl.Series) -> pl.Series:
        if self.kind == TEXT:
            return values if values.dtype.is_numeric() else values.cast(pl.String)
        if self.kind.family == "numbers":
            return self.kind.check(values)
        return self.kind.convert(values).to_physical()

    def _one_by_one(self, values: pl.Series) -> NDArray[np.float64]:
        keys = values.to_list()
        codes = self._by_number(set(keys)) if self.kind == TEXT else self._by_level
        return np.array([codes.get(key, np.nan) for key in keys], np.float64)

    @cached_property
    def _by_level(self) -> dict[Any, int]:
        return {level: code for code, level in enumerate(self.levels)}

    @cached_property
    def _numbers(self) -> list[Any]:
        return parse_numbers(self.values.str.strip_chars()).to_list()

    def _by_number(self, wanted: set[Any]) -> dict[Any, int]:
        codes: dict[Any, int] = {}
        for code, number in enumerate(self._numbers):
            if number is not None and number in wanted and codes.setdefault(number, code) != code:
                twins = self.levels[codes[number]], self.levels[code]
                raise InputError(
                    f"Column {self.name!r} now holds numbers, so its levels {listing(twins)} "
                    "cannot be told apart. Pass it as text."
                )
        return codes
