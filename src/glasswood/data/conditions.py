"""Which rows a question is about."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.encoding.sql import explained, parse
from glasswood.errors import InputError, unknown_column

FAILURE = "Cannot use where"


@dataclass(frozen=True, eq=False)
class Condition:
    expression: pl.Expr
    words: str  # completes "rows where ..."

    @classmethod
    def of(cls, given: Any) -> Self:
        if isinstance(given, pl.Expr):
            return cls(given, "the condition holds")
        if not isinstance(given, str):
            raise InputError(
                'where must be SQL text, such as "YearMade > 1930", or a Polars expression, not '
                f"a {type(given).__name__}. Flags would not say which of the rows they stand for."
            )
        return cls(parse(FAILURE, given), " ".join(given.split()))

    def holds(self, columns: Mapping[str, pl.Series]) -> NDArray[np.bool_]:
        """False where it cannot be told, as for a missing value."""
        if not (names := self.expression.meta.root_names()):
            raise InputError(f"{FAILURE}: it must name the columns that it reads.")
        for name in names:
            if name not in columns:
                raise InputError(f"{FAILURE}: {unknown_column(name, columns)}")
        # In Polars, NaN exceeds every number.
        read = [
            it.fill_nan(None) if it.dtype.is_float() else it
            for it in map(columns.__getitem__, dict.fromkeys(names))
        ]
        with explained(FAILURE):
            flags = pl.DataFrame(read).select(self.expression).to_series()
        if flags.dtype != pl.Boolean or len(flags) != len(read[0]):
            raise InputError(f"{FAILURE}: it must be true or false for each row, as in x > 1.")
        return flags.fill_null(False).to_numpy()
