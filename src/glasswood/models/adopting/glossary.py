"""A column that floats cannot hold as it is: text, dates, or numbers of too many digits."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.dataset import end_to_end
from glasswood.data.encoding.categories import TEXT
from glasswood.data.encoding.columns import CategoryColumn, DateColumn, NumberColumn
from glasswood.data.encoding.inverse import decode
from glasswood.data.encoding.kinds import Kind, is_empty, narrowed, plain
from glasswood.data.reading.conforming import spelled_out
from glasswood.data.reading.formats import is_text
from glasswood.data.reading.frames import from_values, is_gap
from glasswood.models.adopting.containers import objects_like, take, without_rows


@dataclass(frozen=True)
class Levels(CategoryColumn):
    """A level that is first met later gets a number too, so that the model is given that level."""

    numbers: dict[Any, float] = field(default_factory=dict, compare=False, repr=False)

    def admit(self, values: pl.Series) -> None:
        for level in *self.levels, *plain(values.drop_nulls().unique(maintain_order=True)):
            self.numbers.setdefault(level, float(len(self.numbers)))

    def codes(self, values: pl.Series) -> NDArray[np.float64]:
        """By the exact spelling first, since levels may differ in nothing else."""
        physical = self._comparable(values)
        distinct = physical.drop_nulls().unique()
        if distinct.is_empty() or not self.numbers.keys() >= set(distinct):
            return super().codes(values)
        numbers = [self.numbers[level] for level in distinct]
        return physical.replace_strict(distinct, numbers, default=None).to_numpy()


class Glossary:
    """Remembers which of the user's own values each feature value stands for."""

    def __init__(self, name: str, samples: list[Any]) -> None:
        """`samples` are this column of the validation table, and of any training table."""
        self._name, self._like = name, without_rows(samples[0])
        gap = None if isinstance(self._like, pl.Series) else math.nan
        if holds_objects(self._like):
            gap = next((it for it in samples[0] if it is None or is_gap(it)), gap)
        self._originals: dict[float | None, Any] = {None: gap}
        typed = [from_values(it).alias(name) for it in samples]
        self._is_text = any(is_text(it) or is_opaque(it, self._like) for it in typed)
        self._is_text |= all(it.dtype == pl.Null for it in typed)
        self.column = self._fit_levels(samples, typed[0]) if self._is_text else fit_scale(typed)
        for sample in samples:
            self.encode(sample)

    def encode(self, given: Any) -> tuple[pl.Series, NDArray[np.float64]]:
        """The column as analyses see it, and its feature."""
        values = self._typed(given)
        if isinstance(self.column, Levels):
            self.column.admit(values)
        feature = self.column.encode(values)[0].to_numpy()
        found, firsts = np.unique(feature, return_index=True)
        is_alike = not any(isinstance(it, pl.Series) for it in (given, self._like))
        originals = take(given, firsts) if is_alike else self._as_objects(values[firsts])
        self._originals = dict(zip(keys(found), originals, strict=True)) | self._originals
        return values, feature

    def restore(self, feature: NDArray[np.float64]) -> Any:
        """An analysis may also try values that no row has, such as a date between two others."""
        found, places = np.unique(feature, return_inverse=True)
        originals, wanted = self._originals, keys(found)
        if untried := [key for key in wanted if key not in originals]:
            made = self._as_objects(decode(self.column, np.array(untried)))
            originals = dict(zip(untried, made, strict=True)) | originals
        return take(objects_like(self._like, [originals[key] for key in wanted]), places)

    def _fit_levels(self, samples: list[Any], first: pl.Series) -> Levels:
        found = set(end_to_end(list(map(self._typed, samples))).drop_nulls().unique())
        order = first.dtype.categories.to_list() if isinstance(first.dtype, pl.Enum) else []
        levels = (*(it for it in order if it in found), *sorted(found.difference(order)))
        return Levels(self._name, levels, TEXT, is_ordered=bool(order))

    def _typed(self, given: Any) -> pl.Series:
        if not self._is_text:
            return narrowed(self.column.kind.convert(from_values(given).alias(self._name)))
        if holds_objects(given) and holds_objects(self._like):
            return pl.Series(self._name, list(map(self._label, given)), pl.String)
        return spelled_out(from_values(given).alias(self._name))

    def _label(self, value: Any) -> str | None:
        """A model may tell 1 from "1", and None from NaN."""
        if isinstance(value, str):
            return value
        if (value is None or is_gap(value)) and type(value) is type(self._originals[None]):
            return None
        return f"{value} ({type(value).__name__})"

    def _as_objects(self, values: pl.Series) -> list[Any]:
        if isinstance(self._like, pl.Series) and values.dtype.is_temporal():
            values = values.cast(self._like.dtype).to_physical()  # Python's types lose nanoseconds
        return values.to_list()


def fit_scale(samples: list[pl.Series]) -> Levels | NumberColumn | DateColumn:
    """With one feature, since the model makes what it will of a date's parts."""
    kind = Kind.of(next((it for it in samples if not is_empty(it)), samples[0]))
    values = narrowed(end_to_end([kind.convert(it) for it in samples]))
    family = DateColumn if kind.family == "dates" else NumberColumn
    column = family(values.name, kind) if is_empty(values) else family.fit(values, kind)
    if column.ranks:  # two new values could share a rank, but not a level
        levels = plain(values.drop_nulls().unique().sort())
        return Levels(values.name, levels, kind, is_ordered=True)
    return replace(column, parts=("elapsed",)) if isinstance(column, DateColumn) else column


def holds_objects(column: Any) -> bool:
    return isinstance(column.dtype, np.dtypes.ObjectDType)


def is_opaque(values: pl.Series, given: Any) -> bool:
    """Lists and the like, which can only be told apart."""
    is_odd = values.dtype.is_nested() or values.dtype in (pl.Object, pl.Binary)
    return is_odd and holds_objects(given)


def keys(features: NDArray[np.float64]) -> list[float | None]:
    return [None if math.isnan(it) else it for it in features.tolist()]
