"""Columns computed from the rest of their row."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import polars as pl

from glasswood.data.encoding.kinds import Kind, lost, narrowed
from glasswood.data.encoding.sql import cannot_derive, check_row_by_row, explained, parse, refusal
from glasswood.errors import unknown_column


@dataclass(frozen=True)
class Derived:
    name: str
    sql: str
    inputs: dict[str, Kind]

    @classmethod
    def fit(cls, name: str, sql: str, columns: Mapping[str, pl.Series]) -> Self:
        failure = cannot_derive(name)
        meta = parse(failure, sql).meta
        if meta.has_multiple_outputs() or not meta.root_names():
            raise refusal(failure, "its expression must name the columns that it reads.")
        for wanted in meta.root_names():
            if wanted not in columns:
                raise refusal(failure, str(unknown_column(wanted, columns)))
        return cls(name, sql, {wanted: Kind.of(columns[wanted]) for wanted in meta.root_names()})

    def compute(self, columns: Mapping[str, pl.Series]) -> pl.Series:
        """Inputs take the widest type of their training kind, so their own types do not matter."""
        inputs = [kind.convert(columns[name]) for name, kind in self.inputs.items()]
        typed = [
            values.cast(kind.dtype, strict=False)
            for values, kind in zip(inputs, self.inputs.values(), strict=True)
        ]
        result = self._evaluate(typed)
        changed = [
            lost(values, whole)
            for values, whole in zip(inputs, typed, strict=True)
            if values.dtype != whole.dtype
        ]
        if changed:
            result = self._with_fractions(result, inputs, changed)
        return narrowed(result).alias(self.name)

    def _with_fractions(
        self, result: pl.Series, inputs: list[pl.Series], changed: list[pl.Series]
    ) -> pl.Series:
        """Only rows with a fraction where training had none are worked out in floats."""
        floats = [v.cast(pl.Float64) if v.dtype.is_integer() else v for v in inputs]
        choice = pl.when(pl.any_horizontal(map(pl.lit, changed))).then(self._evaluate(floats))
        return pl.select(choice.otherwise(result)).to_series()

    def _evaluate(self, inputs: list[pl.Series]) -> pl.Series:
        with explained(cannot_derive(self.name)):
            return pl.DataFrame(inputs).select(self._expression).to_series()

    @cached_property
    def _expression(self) -> pl.Expr:
        """Checked here, so that text from a model file is checked as well."""
        expression = parse(cannot_derive(self.name), self.sql)
        inputs = pl.Schema({name: kind.dtype for name, kind in self.inputs.items()})
        check_row_by_row(cannot_derive(self.name), expression, inputs)
        return expression

    def __getstate__(self) -> dict[str, object]:
        """Polars' own serialisation of an expression does not last across its versions."""
        return {"name": self.name, "sql": self.sql, "inputs": self.inputs}
