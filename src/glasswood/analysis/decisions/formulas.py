"""An objective or a cost, as the user wrote it: SQL text, a Polars expression or a function."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
import polars as pl
import polars.selectors as cs

from glasswood.analysis.codes import Floats
from glasswood.data.clauses import as_sql
from glasswood.data.encoding.sql import check_row_by_row, explained, parse, refusal, respelt
from glasswood.errors import unknown_column
from glasswood.spelling import Speller


@dataclass(frozen=True, eq=False)
class Formula:
    failure: str
    reads: list[str]
    compute: Callable[[pl.DataFrame], Any]

    @classmethod
    def of(cls, role: str, given: Any, names: Collection[str]) -> Self:
        failure = f"Cannot use the {role}"
        if callable(given):
            return cls(failure, list(names), given)
        is_text = isinstance(given, str)
        sql = respelt(failure, as_sql(given, names), Speller(names)) if is_text else ""
        expression = parse(failure, sql) if is_text else given
        if not isinstance(expression, pl.Expr):
            raise refusal(failure, "give SQL text, a Polars expression or a function of a frame.")
        meta = expression.meta
        if is_text and not meta.undo_aliases().meta.eq(expression):  # 2 price would mean 2
            raise refusal(failure, f"{meta.output_name()!r} is out of place.")
        for name in (reads := list(dict.fromkeys(meta.root_names()))):
            if name not in names:
                advice = "A Study forgets the columns that it drops: give the table again as X."
                raise refusal(failure, f"{unknown_column(name, names)} {advice}")

        @cache
        def check(*types: tuple[str, pl.DataType]) -> None:
            check_row_by_row(failure, expression, pl.Schema(types))

        def compute(frame: pl.DataFrame) -> pl.Series:
            if is_text:  # or else 5 / 2 would be 2
                frame = frame.with_columns(cs.integer().cast(pl.Float64))
            if reads:
                check(*frame.schema.items())
            with explained(failure):
                return frame.with_columns(found=expression)["found"]

        return cls(failure, reads, compute)

    def __call__(self, frame: pl.DataFrame) -> Floats:
        """NaN where it has no finite value."""
        found = self.compute(frame)
        found = frame.with_columns(found=found)["found"] if isinstance(found, pl.Expr) else found
        try:
            numbers = np.broadcast_to(np.asarray(found, np.float64), len(frame))
        except (TypeError, ValueError):
            raise refusal(self.failure, "it must give one number for each row.") from None
        return np.where(np.isfinite(numbers), numbers, np.nan)
