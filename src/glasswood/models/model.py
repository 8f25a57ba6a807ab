"""Everything between a raw table and its predictions."""

import warnings
from collections.abc import Container, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, Protocol

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.encoding.schema import Encoded, Schema
from glasswood.data.intake import Intake
from glasswood.data.target import Target
from glasswood.errors import DataWarning, InputError, check_keywords
from glasswood.forest.model import Forest
from glasswood.models.history import History


class Predictor(Protocol):
    @property
    def idle(self) -> Container[int]:
        """Features that it is known not to read."""

    def predict(self, features: NDArray[np.float64]) -> NDArray[np.float64]:
        """(rows, outputs), on the model's scale."""


class ThreadedForest(NamedTuple):
    forest: Forest
    n_threads: int

    @property
    def idle(self) -> Container[int]:
        return self.forest.idle

    def predict(self, features: NDArray[np.float64]) -> NDArray[np.float64]:
        return self.forest.predict(features, self.n_threads)


class Featuriser(NamedTuple):
    schema: Schema
    history: History | None

    @property
    def needs(self) -> set[str]:
        return {*self.schema.formats, *([self.history.clock.name] if self.history else [])}

    def encode(self, frame: pl.DataFrame, idle: Container[int] = ()) -> Encoded:
        frame = self.history.added_to(frame) if self.history else frame
        return self.schema.encode_with_notes(frame, idle=idle)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Reads, joins and encodes a table as the training table was, and predicts for its rows."""

    intake: Intake
    featuriser: Featuriser
    predictor: Predictor
    target: Target

    def predict(
        self, X: Any, *, side_tables: Mapping[str, Any] | None = None, **reading: Any
    ) -> NDArray[Any]:
        """A value in the target's own units, or a class, for each row of a file or frame.

        `side_tables` replaces joined tables, by name, with fresh ones. Other keywords are those of
        `gw.read`.
        """
        return self.target.decode(self._outputs(X, side_tables, reading))

    def predict_proba(
        self, X: Any, *, side_tables: Mapping[str, Any] | None = None, **reading: Any
    ) -> NDArray[np.float64]:
        """The chance of each class, as (rows, classes) in the order of `classes`."""
        if self.classes is None:
            raise InputError(f"{self.target.name!r} is a quantity, not classes. Use predict.")
        return self._outputs(X, side_tables, reading)

    @property
    def classes(self) -> list[Any] | None:
        return None if self.target.classes is None else self.target.classes.to_list()

    def _outputs(
        self, X: Any, side_tables: Mapping[str, Any] | None, reading: dict[str, Any]
    ) -> NDArray[np.float64]:
        intake = self.intake
        check_keywords("predict", reading, [field.name for field in fields(intake.options)])
        if side_tables:
            intake = replace(intake, joins=intake.joins.refreshed(side_tables, intake.options))
        frame, notes = intake.read(X, self.featuriser.needs, replace(intake.options, **reading))
        encoded = self.featuriser.encode(frame, self.predictor.idle)
        for note in notes + encoded.notes:
            warnings.warn(note, DataWarning, stacklevel=3)
        return self.predictor.predict(encoded.features)

    def __repr__(self) -> str:
        return f"<Model of {self.target.name!r}>"
