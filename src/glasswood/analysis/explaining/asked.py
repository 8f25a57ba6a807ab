"""The rows that a question is about: the user's own, or else some validation rows."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.analysis.case import Case
from glasswood.data.encoding.records import as_one_row, is_record
from glasswood.data.encoding.schema import Schema
from glasswood.data.reading.loading import load
from glasswood.data.reading.options import ReadOptions
from glasswood.errors import InputError
from glasswood.threads import pieces
from glasswood.wording import counted

CELLS_PER_BLOCK = 2_000_000
"""More features than this are not kept, but encoded again a block at a time."""


@dataclass(frozen=True, eq=False)
class Asked:
    schema: Schema
    frame: pl.DataFrame  # the model's columns
    rows: NDArray[np.int64]  # where they stand in X, or among the validation rows
    kept: NDArray[np.float64] | None  # their features
    words: str  # such as "12 rows where size > 40"
    notes: list[str]

    @classmethod
    def of(cls, case: Case, X: Any, most: int | None = None) -> Self:
        """A sample of at most `most` of the rows that meet the Case's condition."""
        notes: list[str] = []
        if X is None:
            _, frame, features, _ = case.validation
            rows, noun = case.pick(case.validation, most or len(frame)), "validation row"
        else:
            frame, features, notes = case.encode(X)
            rows, noun = meeting(case, X, frame), "row"
            rows = rows[case.sample(len(rows), most)] if most else rows
        words = counted(len(rows), noun) + case.scope
        if X is not None and len(rows) < len(frame):
            notes = [*notes, f"Of the {len(frame):,} rows of X, .rows numbers the {words}."]
        if len(rows) < len(frame):
            frame, features = frame[rows], features[rows]
        is_let_go = features.size > CELLS_PER_BLOCK and can_remake(case.schema, frame, features)
        return cls(case.schema, frame, rows, None if is_let_go else features, words, notes)

    def features(self, some: slice | NDArray[np.int64] = slice(None)) -> NDArray[np.float64]:
        return self.schema.features(self.frame[some]) if self.kept is None else self.kept[some]

    def take(self, some: NDArray[np.int64]) -> Self:
        return replace(self, frame=self.frame[some], rows=self.rows[some], kept=self.features(some))


def can_remake(schema: Schema, frame: pl.DataFrame, features: NDArray[np.float64]) -> bool:
    """A model that was fitted elsewhere may tell apart values that the Schema does not."""
    blocks = pieces(len(frame), max(1, CELLS_PER_BLOCK // features.shape[1]))
    remade = ((schema.features(frame[block]), features[block]) for block in blocks)
    return all(np.array_equal(*pair, equal_nan=True) for pair in remade)


def meeting(case: Case, X: Any, frame: pl.DataFrame) -> NDArray[np.int64]:
    """The numbers of the rows of X that meet the condition, which may read any of its columns."""
    if frame.is_empty():
        raise InputError("X has no rows. Give at least one.")
    if case.condition is None:
        return np.arange(len(frame))
    try:
        flags = case.condition.holds(frame.to_dict(), case.schema.formats)
    except InputError:  # only now is it worth reading the columns that the model does not use
        given = as_one_row(X, set(map(str, X))) if is_record(X) else load(X, ReadOptions()).frame
        flags = case.condition.holds(given.to_dict() | frame.to_dict(), case.schema.formats)
    if not len(rows := np.flatnonzero(flags)):
        raise InputError(f"X has {counted(len(frame), 'row')}, but none{case.scope}. Widen where.")
    return rows
