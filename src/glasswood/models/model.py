"""Everything between a raw table and its predictions."""

import os
import warnings
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.encoding.options import several
from glasswood.data.encoding.records import RecordEncoder, as_one_row, is_record
from glasswood.data.encoding.schema import Encoded, Schema
from glasswood.data.intake import Intake
from glasswood.data.reading.options import ReadOptions
from glasswood.data.target import Target
from glasswood.errors import DataWarning, InputError, check_keywords
from glasswood.forest.calibration import Calibration
from glasswood.forest.chances import Chances
from glasswood.forest.intervals import Intervals, check_levels, check_share
from glasswood.forest.model import Forest
from glasswood.forest.spread import Votes
from glasswood.models.history import History
from glasswood.models.ids import beside, read_ids
from glasswood.models.limits import Unfamiliar, Watch
from glasswood.wording import as_typed

NOT_A_FOREST = "A baseline does not know how sure it is. Use the forest for that."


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


class Predictions(NamedTuple):
    frame: pl.DataFrame  # a row for each row that was given, in order
    notes: list[str]


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Reads, joins and encodes a table as the training table was, and predicts for its rows.

    Every method takes the keywords of `gw.read`, and `side_tables`, which replaces joined tables,
    by name, with fresh ones.
    """

    intake: Intake
    featuriser: Featuriser
    predictor: Predictor
    target: Target
    calibration: Calibration | None = None
    watches: tuple[Watch, ...] | None = None  # None if what training held is not known

    def predict(self, X: Any, **options: Any) -> NDArray[Any]:
        """A value in the target's own units, or a class, for each row of a file or frame."""
        return self.target.decode(self.predictor.predict(self._features(X, options)))

    def predict_proba(
        self, X: Any, *, calibrated: bool = False, **options: Any
    ) -> NDArray[np.float64]:
        """The chance of each class, as (rows, classes) in the order of `classes`.

        `calibrated` chances are mended to come true as often as they say.
        """
        self._check_has_classes()
        shares = self.predictor.predict(self._features(X, options))
        return self.chances.of(shares) if calibrated else shares

    def predict_std(self, X: Any, **options: Any) -> NDArray[np.float64]:
        """The standard deviation between trees, as (rows,), or for classes (rows, classes)."""
        forest, n_threads = self._forest
        _, mean, spread = Votes.of(forest, self._features(X, options), n_threads)
        if self.classes is not None:
            return spread
        # To first order, a spread of logarithms is a spread relative to the prediction.
        return (spread * np.exp(mean) if self.target.is_log else spread)[:, 0]

    def predict_interval(
        self, X: Any, coverage: float = 0.9, **options: Any
    ) -> NDArray[np.float64]:
        """Bounds that hold the real value with this chance, as (rows, 2)."""
        return self.bounds(self._features(X, options), coverage)

    def predict_quantiles(self, X: Any, quantiles: Any, **options: Any) -> NDArray[np.float64]:
        """Values that the real one stays below with these chances, as (rows, quantiles)."""
        intervals, levels = self._intervals, check_levels(quantiles)
        (forest, n_threads), features = self._forest, self._features(X, options)
        return self.target.in_own_units(intervals.quantiles(forest, features, levels, n_threads))

    def predict_table(
        self,
        X: Any,
        *,
        ids: str | Sequence[str] = (),
        coverage: float | None = None,
        probabilities: bool = False,
        calibrated: bool = False,
        flags: bool = False,
        **options: Any,
    ) -> Predictions:
        """All that is asked for as one frame, with notes that are returned and not warned of.

        Its columns are the `ids` as they were written; `prediction`; `lower` and `upper`, given a
        `coverage`; `probability_<class>`, if `probabilities` or `calibrated` ones are wanted; and
        with `flags`, `unfamiliar`, which names the columns that matter and hold something new.
        """
        if probabilities:
            self._check_has_classes()
        X = as_one_row(X, set(map(str, X))) if is_record(X) and ids else X
        kept, X = read_ids(X, [str(name) for name in several(ids)], self._reading(options))
        frame, features, notes = self.encode(X, options)
        outputs = self.predictor.predict(features)
        outputs = self.chances.of(outputs) if calibrated else outputs
        found = [self._as_column(outputs)]
        if coverage is not None:
            found += map(pl.Series, ("lower", "upper"), self.bounds(features, coverage).T)
        if probabilities or calibrated:
            names = [f"probability_{as_typed(label)}" for label in self.classes or ()]
            found += map(pl.Series, names, outputs.T)
        if flags and self.watches is not None:
            unfamiliar = Unfamiliar.among(frame, features, self.featuriser.schema, self.watches)
            found, notes = [*found, unfamiliar.names], notes + unfamiliar.notes
        return Predictions(beside(kept, found), notes)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write one file of data, which `gw.load` opens."""
        from glasswood.store.saving import save

        return save(self, path)

    def encode(self, X: Any, options: Mapping[str, Any]) -> Encoded:
        intake, reading = self.intake, self._reading(options)
        if side_tables := options.get("side_tables"):
            intake = replace(intake, joins=intake.joins.refreshed(side_tables, intake.options))
        X = as_one_row(X, intake.formats) if is_record(X) else X
        frame, notes = intake.read(X, self.featuriser.needs, reading)
        encoded = self.featuriser.encode(frame, self.predictor.idle)
        return encoded._replace(notes=notes + encoded.notes)

    def bounds(self, features: NDArray[np.float64], coverage: float) -> NDArray[np.float64]:
        """The intervals of rows that are already encoded."""
        intervals, coverage = self._intervals, check_share("coverage", coverage)
        forest, n_threads = self._forest
        return self.target.in_own_units(intervals.around(forest, features, coverage, n_threads))

    @property
    def chances(self) -> Chances:
        """What turns the trees' class shares into calibrated chances."""
        self._check_has_classes()
        if not isinstance(self.calibration, Chances):
            raise self._uncalibrated()
        return self.calibration

    @property
    def classes(self) -> list[Any] | None:
        return None if self.target.classes is None else self.target.classes.to_list()

    @property
    def _forest(self) -> ThreadedForest:
        if not isinstance(self.predictor, ThreadedForest):
            raise InputError(NOT_A_FOREST)
        return self.predictor

    @property
    def _intervals(self) -> Intervals:
        if self.classes is not None:
            raise InputError(
                f"{self.target.name!r} holds classes, which have no intervals or quantiles. "
                "Ask for --probabilities (predict_proba in Python)."
            )
        if not isinstance(self.calibration, Intervals):
            raise self._uncalibrated()
        return self.calibration

    def _check_has_classes(self) -> None:
        if self.classes is None:
            raise InputError(
                f"{self.target.name!r} is a quantity, not classes, so it has no probabilities. "
                "Use predict, or ask for an interval."
            )

    def _uncalibrated(self) -> InputError:
        if not isinstance(self.predictor, ThreadedForest):
            return InputError(NOT_A_FOREST)
        return InputError(
            "Too few rows could be held out to learn this model's errors from. Fit it on more "
            "rows, or with a shorter --horizon."
        )

    def _as_column(self, outputs: NDArray[np.float64]) -> pl.Series:
        if self.target.classes is None:
            return pl.Series("prediction", self.target.decode(outputs))
        return self.target.classes.gather(outputs.argmax(axis=1)).alias("prediction")

    def _features(self, X: Any, options: Mapping[str, Any]) -> NDArray[np.float64]:
        if is_record(X) and self._records and not options:
            return self._records.encode(X)
        _, features, notes = self.encode(X, options)
        for note in notes:
            warnings.warn(note, DataWarning, stacklevel=3)
        return features

    @cached_property
    def _records(self) -> RecordEncoder | None:
        """The quick way for a dict, unless its row must be looked up in other tables."""
        schema, history = self.featuriser
        is_alone = not (history or self.intake.joins.links)
        return RecordEncoder(schema, self.predictor.idle) if is_alone else None

    def _reading(self, options: Mapping[str, Any]) -> ReadOptions:
        names = [field.name for field in fields(ReadOptions)]
        check_keywords("predict", options, [*names, "side_tables"])
        return replace(self.intake.options, **{it: options[it] for it in names if it in options})

    def __repr__(self) -> str:
        return f"<Model of {self.target.name!r}>"
