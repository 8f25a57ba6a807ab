"""What each column held in training, and which later rows go beyond that."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.encoding.columns import CategoryColumn, Column
from glasswood.data.encoding.schema import Schema
from glasswood.tallies import Tally
from glasswood.wording import counted

Breach: TypeAlias = Literal["below", "above", "new level", "gap"]
Mask: TypeAlias = NDArray[np.bool_]

FLAGS = "unfamiliar"
IN_WORDS: dict[Breach, str] = {
    "below": "below its training range",
    "above": "above its training range",
    "new level": "a new level",
    "gap": "missing",
}
MOST_NAMED = 6


class Coded(NamedTuple):
    """One column of some rows."""

    column: Column
    values: pl.Series
    codes: NDArray[np.float64]  # the number, the time elapsed or the level's number; else NaN

    @classmethod
    def of(cls, schema: Schema, values: pl.Series, features: NDArray[np.float64]) -> Self:
        column = schema.column(values.name)
        if column.name in schema.expansions:  # whose features hide gaps and new levels
            return cls(column, values, column.encode(values)[0].to_numpy())
        return cls(column, values, features[:, schema.features_of[column.name].start])

    def take(self, rows: NDArray[np.int64]) -> Self:
        return type(self)(self.column, self.values[rows], self.codes[rows])


class Limits(NamedTuple):
    low: float
    high: float
    unmet: tuple[int, ...]  # levels that have a number, though no row had them
    has_gaps: bool

    @classmethod
    def of(cls, seen: Coded) -> Self:
        column, _, codes = seen
        is_gap, unmet = np.isnan(codes), []
        if isinstance(column, CategoryColumn):
            counts = np.bincount(codes[~is_gap].astype(np.int64), minlength=len(column.levels))
            unmet = np.flatnonzero(counts == 0).tolist()
        low, high = float(np.fmin.reduce(codes)), float(np.fmax.reduce(codes))
        return cls(low, high, tuple(unmet), bool(is_gap.any()))

    def breaches(self, later: Coded) -> dict[Breach, Mask]:
        """No row is in two."""
        column, values, codes = later
        found: dict[Breach, Mask] = {"below": codes < self.low, "above": codes > self.high}
        is_gap = np.isnan(codes)
        if isinstance(column, CategoryColumn):
            is_lost = column.are_unseen(values, codes)
            found = {"new level": is_lost | found["above"] | np.isin(codes, self.unmet)}
            is_gap &= ~is_lost
        return found if self.has_gaps else found | {"gap": is_gap}


class Watch(NamedTuple):
    """On a column that matters."""

    column: str
    weight: float  # its share of the importance
    limits: Limits
    routine: Breach | None  # what most new rows do, such as being later, and so is no news


class Unfamiliar(NamedTuple):
    """The rows that breach the watched columns' limits, by column and breach."""

    flagged: dict[tuple[str, Breach], Mask]
    routine: dict[tuple[str, Breach], Mask]
    n_rows: int

    @classmethod
    def among(
        cls,
        frame: pl.DataFrame,
        features: NDArray[np.float64],
        schema: Schema,
        watches: Sequence[Watch],
    ) -> Self:
        found = cls({}, {}, len(frame))
        for name, _, limits, routine in watches:
            for breach, rows in limits.breaches(Coded.of(schema, frame[name], features)).items():
                if rows.any():
                    (found.routine if breach == routine else found.flagged)[name, breach] = rows
        return found

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for name, _ in self.flagged))

    @property
    def rows(self) -> Mask:
        return reduce(np.logical_or, self.flagged.values(), np.zeros(self.n_rows, np.bool_))

    @property
    def names(self) -> pl.Series:
        """For each row, its flagged columns, the weightiest first; or null."""
        if not self.flagged:
            return pl.Series(FLAGS, dtype=pl.String).clear(self.n_rows)
        each = [
            pl.when(pl.Series(rows)).then(pl.lit(name)) for (name, _), rows in self.flagged.items()
        ]
        joined = pl.concat_str(each, separator=", ", ignore_nulls=True)
        return pl.select(pl.when(pl.Series(self.rows)).then(joined).alias(FLAGS)).to_series()

    @property
    def notes(self) -> list[str]:
        flagged, routine = count_rows(self.flagged), count_rows(self.routine)
        notes = [Tally({None: int(self.rows.sum()), **flagged}, on_flagged)] if flagged else []
        return [*notes, Tally(routine, on_routine)] if routine else [*notes]


def count_rows(breaches: Mapping[tuple[str, Breach], Mask]) -> Counter[tuple[str, Breach]]:
    return Counter({key: int(rows.sum()) for key, rows in breaches.items()})


def on_flagged(counts: Counter[Any]) -> str:
    """The counts are by column and breach, and under None, of the rows."""
    return (
        f"Flagged {counted(counts.pop(None), 'row')} as {FLAGS}, for values that training never "
        f"showed in columns that matter: {in_words(counts)}."
    )


def on_routine(counts: Counter[tuple[str, Breach]]) -> str:
    return f"Not flagged, being usual for new rows: {in_words(counts)}."


def in_words(counts: Counter[tuple[str, Breach]]) -> str:
    ranked = sorted(((count, *key) for key, count in counts.items()), reverse=True)
    said = [f"{name} is {IN_WORDS[it]} in {counted(count, 'row')}" for count, name, it in ranked]
    return "; ".join(said[:MOST_NAMED] + ["and more"] * (len(said) > MOST_NAMED))
