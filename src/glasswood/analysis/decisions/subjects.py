"""The rows that a decision is about: all of them, since a total is wanted."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from glasswood.analysis.case import Case
from glasswood.analysis.codes import Floats, Numbers
from glasswood.data.encoding.records import as_one_row, is_record
from glasswood.data.reading.frames import is_frame
from glasswood.data.reading.loading import load
from glasswood.data.reading.sources import can_be_reopened
from glasswood.errors import InputError
from glasswood.models.learner import FOREST, Fitted, Part
from glasswood.wording import counted


@dataclass(frozen=True, eq=False)
class Subjects:
    given: pl.DataFrame  # as they were read, with columns that the model does not use
    frame: pl.DataFrame  # the model's columns
    features: Floats
    places: Numbers  # in their table, counted from 0
    source: str = ""  # follows "rows" in a sentence
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, case: Case, X: Any) -> Self:
        """Those of X, or else of the Study's table, that meet the Case's condition."""
        if X is not None:
            found = cls.read(case, X)
        elif isinstance(fitted := case.subject, Fitted):
            table = case.learner.data.rows
            source = (
                f"sampled from the table's {table.total:,}" if table.portion else "of the table"
            )
            found = cls.among(case, fitted.encode(table.without_witnesses()), source)
        else:
            found = cls.among(case, case.validation, "held out for validation")
        if case.condition is None:
            return found
        rows = np.flatnonzero(case.condition.holds(found.columns, case.schema.formats))
        if not len(rows):
            raise InputError(f"Of {found.words}, there is none{case.scope}. Widen where.")
        return replace(found.take(rows), source=found.source + case.scope)

    @classmethod
    def among(cls, case: Case, part: Part, source: str = "") -> Self:
        rows, frame, features, _ = part
        given = rows.frame.with_columns(case.target.as_written(rows.targets))
        places = np.arange(rows.size) if rows.places is None else rows.places
        return cls(given, frame, features, places, source)

    @classmethod
    def read(cls, case: Case, X: Any) -> Self:
        frame, features, notes = case.encode(X)
        if frame.is_empty():
            raise InputError("X has no rows. Give at least one.")
        given = frame
        with suppress(InputError):  # a column that the model does not read may hold anything
            if is_record(X):
                given = as_one_row(X, set(map(str, X)))
            elif is_frame(X) or can_be_reopened(X):
                given = load(X, case.subject.model(FOREST).intake.options).frame
        given = given if len(given) == len(frame) else frame
        return cls(given, frame, features, np.arange(len(frame)), "given", notes)

    def __len__(self) -> int:
        return len(self.places)

    @property
    def words(self) -> str:
        return f"the {counted(len(self), 'row')} {self.source}"

    @cached_property
    def columns(self) -> dict[str, pl.Series]:
        return self.given.to_dict() | self.frame.to_dict()

    def take(self, rows: Numbers) -> Self:
        given, frame, features = self.given[rows], self.frame[rows], self.features[rows]
        return replace(self, given=given, frame=frame, features=features, places=self.places[rows])
