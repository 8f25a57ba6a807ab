"""Which rows a question is about."""

import operator
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.clauses import as_sql, lift
from glasswood.data.comparing import Comparer
from glasswood.data.encoding.options import is_several
from glasswood.data.encoding.sql import explained, parse
from glasswood.data.reading.formats import Format, is_text
from glasswood.data.reading.frames import is_gap
from glasswood.errors import DataWarning, InputError, unknown_column
from glasswood.spelling import Speller
from glasswood.wording import as_typed

FAILURE = "Cannot use where"
MOST_VALUES_NAMED = 4


@dataclass(frozen=True, eq=False)
class Condition:
    given: str | pl.Expr | dict[str, tuple[Any, ...]]
    words: str  # completes "rows where ..."

    @classmethod
    def of(cls, given: Any) -> Self:
        if isinstance(given, pl.Expr):
            return cls(given, "the condition holds")
        if isinstance(given, str):
            return cls(given, " ".join(given.split()))
        if not isinstance(given, Mapping):
            raise InputError(
                'where must be SQL text, such as "YearMade > 1930", a mapping, such as '
                f'{{"region": "North"}}, or a Polars expression, not a {type(given).__name__}. '
                "Flags would not say which of the rows they stand for."
            )
        wanted = {str(name): listed(values) for name, values in given.items()}
        if not wanted or not all(wanted.values()):
            raise InputError(f"{FAILURE}: it lists no value. For all rows, leave it out.")
        return cls(wanted, " and ".join(map(in_words, wanted, wanted.values())))

    def holds(
        self, columns: Mapping[str, pl.Series], formats: Mapping[str, Format] | None = None
    ) -> NDArray[np.bool_]:
        """False where it cannot be told, as for a missing value.

        `formats` say how the columns were written, which settles a date such as 01/06/2013.
        """
        table = Columns(columns, formats or {})
        try:
            flags = self._flags(table).fill_null(False).to_numpy()
        except InputError as error:
            raise InputError(f"{FAILURE}: {str(error).removeprefix(f'{FAILURE}: ')}") from None
        # A level that these rows lack may be a real one, so it is no error while others match.
        for comparer in table.comparers:
            if comparer.doubts and not flags.any():
                raise InputError(f"{FAILURE}: {comparer.doubts[0]}")
            for doubt in comparer.doubts if comparer.has_slip else ():
                warnings.warn(f"In where, {doubt}", DataWarning, stacklevel=2)
        return flags

    def _flags(self, table: "Columns") -> pl.Series:
        if isinstance(self.given, pl.Expr):
            return table.evaluate(self.given, [])
        if isinstance(self.given, str):
            rest, verdicts = lift(as_sql(self.given, table.columns), table.comparer)
            expression = parse(FAILURE, rest)
            if not expression.meta.undo_aliases().meta.eq(expression):  # x > 5k would mean x > 5
                raise InputError(f"{expression.meta.output_name()!r} is out of place.")
            return table.evaluate(expression, verdicts)
        each = (table.comparer(name).is_among(values) for name, values in self.given.items())
        return reduce(operator.and_, each)


class Columns:
    """What a condition may read."""

    def __init__(self, columns: Mapping[str, pl.Series], formats: Mapping[str, Format]) -> None:
        self.columns, self.formats = columns, formats
        self.comparers: list[Comparer] = []

    def comparer(self, name: str) -> Comparer:
        values = self._read(name)
        self.comparers.append(Comparer(values, self.formats.get(values.name)))
        return self.comparers[-1]

    def evaluate(self, expression: pl.Expr, verdicts: list[pl.Series]) -> pl.Series:
        names = list(dict.fromkeys(expression.meta.root_names()))
        if not names:
            raise InputError('it must name the columns that it reads, bare or in "double quotes".')
        names = [name for name in names if name not in {it.name for it in verdicts}]
        has_text = any(is_text(self.columns[name]) for name in names if name in self.columns)
        read = [self._read(name, may_be_level=has_text).alias(name) for name in names]
        frame = pl.DataFrame(verdicts + read)
        with explained(FAILURE):
            flags = frame.select(expression)
        if flags.dtypes != [pl.Boolean] or len(flags) != len(frame):
            raise InputError("it must be true or false for each row, as in x > 1.")
        return flags.to_series()

    def _read(self, name: str, *, may_be_level: bool = False) -> pl.Series:
        if (name := Speller(self.columns)(name)) not in self.columns:
            advice = f" If it is a value, put it in single quotes: {name!r}." * may_be_level
            raise InputError(f"{unknown_column(name, self.columns)}{advice}")
        values = self.columns[name]
        if values.dtype == pl.Categorical:  # which LIKE would refuse
            return values.cast(pl.String)
        return values.fill_nan(None) if values.dtype.is_float() else values  # NaN > any number


def listed(values: Any) -> tuple[Any, ...]:
    return tuple(None if is_gap(it) else it for it in (values if is_several(values) else [values]))


def in_words(name: str, values: tuple[Any, ...]) -> str:
    named = ["missing" if it is None else as_typed(it) for it in values[:MOST_VALUES_NAMED]]
    if len(values) > MOST_VALUES_NAMED:
        named[-1] = f"{len(values) - MOST_VALUES_NAMED + 1:,} more"
    return f"{name} is {' or '.join(named)}"
