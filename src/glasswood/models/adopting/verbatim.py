"""From a table to features and back, with nothing tidied on the way."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import issparse

from glasswood.data.encoding.columns import NumberColumn
from glasswood.data.encoding.kinds import Kind, KindName
from glasswood.data.encoding.quantities import EXACT_IN_A_FLOAT
from glasswood.data.encoding.recipe import Recipe
from glasswood.data.encoding.schema import AS_WRITTEN, Encoded, Schema
from glasswood.data.reading.formats import Format
from glasswood.data.reading.frames import from_values, is_frame
from glasswood.data.reading.loading import usable
from glasswood.data.reading.options import Kind as Written
from glasswood.data.reading.options import ReadOptions
from glasswood.models.adopting import containers
from glasswood.models.adopting.glossary import Glossary

KINDS = {"b": Kind("truths"), "i": Kind("integers"), "u": Kind("integers"), "f": Kind("numbers")}
WRITTEN: dict[str, Written] = {
    "integers": "numbers",
    "numbers": "numbers",
    "truths": "truths",
    "text": "text",
    "dates": "dates",
    "moments": "dates",
    "times of day": "times",
}


class Verbatim:
    """For a model that reads the table itself. Each column is one feature."""

    def __init__(self, validation: Any, training: Any = None) -> None:
        self._like = containers.without_rows(validation)
        # One row shows all that is needed of a sparse matrix, whose copy would be large.
        sample = containers.take(validation, np.arange(1)) if issparse(validation) else validation
        columns = containers.columns_of(sample)
        self._names = [usable(pl.Series(it, [])).name if "^" in it else it for it in columns]
        self._likes = [it[:0] for it in columns.values()]
        self._keeps_nan = list(map(holds_nan, columns.values()))
        kinds = {name: kind_if_floats_will_do(given) for name, given in columns.items()}
        tables = [columns]
        if training is not None and not all(kinds.values()):
            tables.append(self._columns_of(training))
        self._glossaries = {
            name: Glossary(name, [table[name] for table in tables])
            for name, kind in kinds.items()
            if kind is None
        }
        found = [
            NumberColumn(name, kind) if kind else self._glossaries[name].column
            for name, kind in kinds.items()
        ]
        formats = {column.name: format_for(column.kind.name) for column in found}
        self.schema = Schema(Recipe(formats), tuple(found), {})

    def encode(self, X: Any, reading: ReadOptions = AS_WRITTEN) -> Encoded:
        table = containers.as_table(X, reading)
        columns = self._columns_of(table)
        features, typed = np.empty((len(columns), len(columns[self._names[0]]))), {}
        for feature, (name, given) in zip(features, columns.items(), strict=True):
            if name in self._glossaries:
                typed[name], feature[:] = self._glossaries[name].encode(given)
            else:
                typed[name] = copy_numbers(name, given, feature)
        return Encoded(pl.DataFrame(typed), features.T, [])

    def check(self, table: Any) -> None:
        containers.check_columns(table, self._names, by_name=is_frame(self._like))

    def apply(self, features: NDArray[np.float64]) -> Any:
        """A table of the kind that the user gave."""
        columns = [
            self._glossaries[name].restore(feature)
            if name in self._glossaries
            else containers.numbers_like(like, feature, keeps_nan=keeps_nan)
            for name, like, keeps_nan, feature in zip(
                self._names, self._likes, self._keeps_nan, features.T, strict=True
            )
        ]
        return containers.table_like(self._like, columns)

    def _columns_of(self, table: Any) -> dict[str, Any]:
        """By name where both tables have names, and otherwise by position."""
        if containers.is_flat(table) and len(self._names) > 1:
            table = containers.as_row(table)
        self.check(table)
        columns = containers.columns_of(table)
        if is_frame(table) and is_frame(self._like):
            return {name: columns[name] for name in self._names}
        return dict(zip(self._names, columns.values(), strict=True))


def kind_if_floats_will_do(given: Any) -> Kind | None:
    dtype = given.dtype
    if isinstance(given, pl.Series):
        is_plain = dtype.is_float() or dtype.is_integer() or dtype == pl.Boolean
        kind = Kind.of(given) if is_plain else None
    else:
        kind = KINDS.get(dtype.kind)
    if kind and kind.name == "integers":
        values = given.to_numpy() if hasattr(given, "to_numpy") else given
        ends = np.fmin.reduce(values), np.fmax.reduce(values)
        return None if max(abs(float(end)) for end in ends) >= EXACT_IN_A_FLOAT else kind
    return kind


def holds_nan(given: Any) -> bool:
    """Polars has two kinds of gap, which features do not tell apart. The usual one is null."""
    return isinstance(given, pl.Series) and given.dtype.is_float() and bool(given.is_nan().any())


def copy_numbers(name: str, given: Any, feature: NDArray[np.float64]) -> pl.Series:
    """Fill the feature in, and return the column as analyses see it."""
    if isinstance(given.dtype, np.dtype) and given.dtype.kind in KINDS:
        feature[:] = values = np.asarray(given)
        return pl.Series(name, feature if values.dtype.kind == "f" else values)
    typed = Kind("numbers").check(from_values(given).alias(name))
    feature[:] = typed.cast(pl.Float64).to_numpy()
    return typed


def format_for(kind: KindName) -> Format:
    return Format(WRITTEN.get(kind, "other"), is_verbatim=kind == "text")
