"""Everything between a raw table and its predictions."""

import os
import warnings
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self, TypeAlias, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.encoding.options import several
from glasswood.data.encoding.records import RecordEncoder, as_one_row, is_record
from glasswood.data.encoding.schema import Encoded, Schema
from glasswood.data.intake import Intake
from glasswood.data.reading.dividing import pieces_of
from glasswood.data.reading.frames import is_dask
from glasswood.data.reading.options import ReadOptions
from glasswood.data.streaming.budget import Budget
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
from glasswood.models.partitions import per_partition
from glasswood.tallies import merged
from glasswood.wording import as_typed

Answer: TypeAlias = NDArray[Any]
"""For each row. For those of a Dask DataFrame, it is a Dask array."""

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
        history = self.history
        return {
            *self.schema.formats,
            *([history.clock.name, *history.reader.needs] if history else []),
        }

    def encode(self, frame: pl.DataFrame, idle: Container[int] = ()) -> Encoded:
        frame = self.history.added_to(frame) if self.history else frame
        return self.schema.encode_with_notes(frame, idle=idle)


class Predictions(NamedTuple):
    frame: pl.DataFrame  # a row for each row that was given, in order
    notes: list[str]


class Wanted(NamedTuple):
    """The keywords of `Model.predict_table`."""

    ids: list[str]
    coverage: float | None
    probabilities: bool
    calibrated: bool
    flags: bool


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
        return self.answer(self._decided, X, options)

    def predict_proba(
        self, X: Any, *, calibrated: bool = False, **options: Any
    ) -> NDArray[np.float64]:
        """The chance of each class, as (rows, classes) in the order of `classes`.

        `calibrated` chances are mended to come true as often as they say.
        """
        self._check_has_classes()
        return self.answer(partial(self._outputs, calibrated=calibrated), X, options)

    def predict_std(self, X: Any, **options: Any) -> NDArray[np.float64]:
        """The standard deviation between trees, as (rows,), or for classes (rows, classes)."""
        return self.answer(self._spread, X, options)

    def predict_interval(
        self, X: Any, coverage: float = 0.9, **options: Any
    ) -> NDArray[np.float64]:
        """Bounds that hold the real value with this chance, as (rows, 2)."""
        return self.answer(partial(self.bounds, coverage=coverage), X, options)

    def predict_quantiles(self, X: Any, quantiles: Any, **options: Any) -> NDArray[np.float64]:
        """Values that the real one stays below with these chances, as (rows, quantiles)."""
        return self.answer(partial(self._quantiles, quantiles=quantiles), X, options)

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
        X = as_one_row(X, set(map(str, X))) if is_record(X) and ids else X
        model, reading = self.refreshed(options), self.reading(options)
        wanted = Wanted(
            [str(name) for name in several(ids)], coverage, probabilities, calibrated, flags
        )
        found = [model.table_for(piece, wanted, reading) for piece in self._pieces(X, reading)]
        frames, notes = [it.frame for it in found], [note for it in found for note in it.notes]
        return Predictions(pl.concat(frames, how="vertical_relaxed"), merged(notes))

    def table_for(self, X: Any, wanted: Wanted, reading: ReadOptions) -> Predictions:
        """`predict_table` for rows that are read at once."""
        ids, coverage, probabilities, calibrated, flags = wanted
        if probabilities:
            self._check_has_classes()
        kept, X = read_ids(X, ids, reading)
        frame, features, notes = self.encode(X, reading)
        outputs = self._outputs(features, calibrated)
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

    def answer(
        self, question: Callable[[NDArray[np.float64]], Answer], X: Any, options: Mapping[str, Any]
    ) -> Answer:
        """What `question` makes of the rows' features, for which a large file is read in pieces."""
        if is_record(X) and self._records and not options:
            return question(self._records.encode(X))
        model, reading = self.refreshed(options), self.reading(options)
        if is_dask(X):
            like = question(np.zeros((1, len(self.featuriser.schema.feature_names))))
            others = {name: it for name, it in options.items() if name != "side_tables"}
            return cast(
                Answer, per_partition(partial(model.answer, question, options=others), X, like)
            )
        answers, notes = [], []
        for piece in self._pieces(X, reading):
            _, features, news = model.encode(piece, reading)
            answers.append(question(features))
            notes += news
        for note in merged(notes):
            warnings.warn(note, DataWarning, stacklevel=3)
        return answers[0] if len(answers) == 1 else np.concatenate(answers)

    def refreshed(self, options: Mapping[str, Any]) -> Self:
        """With the `side_tables` that these options give."""
        if not (side_tables := options.get("side_tables")):
            return self
        joins = self.intake.joins.refreshed(side_tables, self.intake.options)
        return replace(self, intake=replace(self.intake, joins=joins))

    def encode(self, X: Any, reading: ReadOptions | None = None) -> Encoded:
        intake = self.intake
        X = as_one_row(X, intake.formats) if is_record(X) else X
        frame, notes = intake.read(X, self.featuriser.needs, reading)
        encoded = self.featuriser.encode(frame, self.predictor.idle)
        notes += history.doubts(frame) if (history := self.featuriser.history) else []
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

    def _outputs(self, features: NDArray[np.float64], calibrated: bool) -> NDArray[np.float64]:
        outputs = self.predictor.predict(features)
        return self.chances.of(outputs) if calibrated else outputs

    def _decided(self, features: NDArray[np.float64]) -> NDArray[Any]:
        return self.target.decode(self.predictor.predict(features))

    def _spread(self, features: NDArray[np.float64]) -> NDArray[np.float64]:
        forest, n_threads = self._forest
        _, mean, spread = Votes.of(forest, features, n_threads)
        if self.classes is not None:
            return spread
        # To first order, a spread of logarithms is a spread relative to the prediction.
        return (spread * np.exp(mean) if self.target.is_log else spread)[:, 0]

    def _quantiles(self, features: NDArray[np.float64], quantiles: Any) -> NDArray[np.float64]:
        intervals, levels, (forest, n_threads) = (
            self._intervals,
            check_levels(quantiles),
            self._forest,
        )
        return self.target.in_own_units(intervals.quantiles(forest, features, levels, n_threads))

    def _pieces(self, X: Any, reading: ReadOptions) -> Iterable[Any]:
        return [X] if is_record(X) else pieces_of(X, reading, Budget().piece_bytes)

    @cached_property
    def _records(self) -> RecordEncoder | None:
        """The quick way for a dict, unless its row must be looked up in other tables."""
        schema, history = self.featuriser
        is_alone = not (history or self.intake.joins.links)
        return RecordEncoder(schema, self.predictor.idle) if is_alone else None

    def reading(self, options: Mapping[str, Any]) -> ReadOptions:
        names = [field.name for field in fields(ReadOptions)]
        check_keywords("predict", options, [*names, "side_tables"])
        return replace(self.intake.options, **{it: options[it] for it in names if it in options})

    def __repr__(self) -> str:
        return f"<Model of {self.target.name!r}>"
