"""What every analysis is given: a fitted model, its training rows, and rows to judge it on."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, Self, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.conditions import Condition
from glasswood.data.encoding.options import several
from glasswood.data.encoding.schema import Encoded, Schema
from glasswood.data.rows import Rows
from glasswood.data.splitting.splitter import Split
from glasswood.data.target import Target
from glasswood.errors import InputError
from glasswood.forest.intervals import Intervals
from glasswood.forest.model import Forest
from glasswood.models.adopting.adopted import Adopted
from glasswood.models.lacking import TREES, Lacking
from glasswood.models.learner import FOREST, Fitted, Learner, Part, Variation
from glasswood.models.model import Model, Predictor
from glasswood.models.narrowing import narrowed
from glasswood.models.probes import ForestProbe, Probe, probe_of
from glasswood.threads import each

Answer = TypeVar("Answer")


@dataclass(frozen=True, eq=False)
class Case:
    """Only `fitted` and `learner` are out of reach where the model was fitted elsewhere."""

    fitted: Fitted
    validation: Part
    held_out: str  # which rows validate, in words
    condition: Condition | None = None  # which `pick` heeds
    known: tuple[str, ...] = ()  # columns that the user says are known in advance
    memory: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, learner: Learner, split: Split) -> Self:
        fitted = learner.fit(split.training)
        return cls(fitted, fitted.encode(split.validation), split.description)

    @property
    def learner(self) -> Learner:
        return self.fitted.learner

    @property
    def subject(self) -> Fitted | Adopted:
        return self.fitted

    @property
    def noun(self) -> str:
        """What to call the model in a sentence, after "the"."""
        return "forest"

    @property
    def has_training(self) -> bool:
        return self.subject.has_training

    @property
    def training(self) -> Part:
        return self.subject.training

    @property
    def usual(self) -> Part:
        """The rows that show what the columns hold: the training rows, if they are known."""
        return self.training if self.has_training else self.validation

    @property
    def usual_kind(self) -> str:
        """Goes before "rows" in a sentence."""
        return "training" if self.has_training else "validation"

    @property
    def criterion(self) -> str | None:
        return self.learner.forest.get("criterion")

    @property
    def schema(self) -> Schema:
        return self.subject.schema

    @property
    def target(self) -> Target:
        return self.subject.target

    @property
    def time(self) -> str | None:
        clock = self.learner.data.clock
        return clock.name if clock else None

    @property
    def is_split_at_random(self) -> bool:
        """Whether the validation rows are known to be no stranger than unseen training rows."""
        return self.is_split_by_chance and not self.learner.data.group

    @property
    def is_split_by_chance(self) -> bool:
        """Whether chance chose the validation rows, singly or in whole groups."""
        data = self.learner.data
        return not (data.clock or "validation" in data.others)

    @property
    def forest(self) -> Forest:
        return self._trees.forest

    @property
    def probe(self) -> Probe:
        """A ForestProbe, if the model is made of trees."""
        return probe_of(self.subject.predictor(FOREST))

    @property
    def calibrated(self) -> Model:
        """The model, with intervals or calibrated chances if it can have them."""
        return self.subject.calibrated

    def encode(self, X: Any) -> Encoded:
        """A user's file, frame or dict, read as `predict` reads it."""
        return self.subject.model(FOREST).encode(X)

    def predict(self, features: NDArray[np.float64]) -> NDArray[np.float64]:
        """(rows, outputs), on the model's scale."""
        return self.probe.predictor.predict(features)

    def bounds(self, features: NDArray[np.float64], coverage: float) -> NDArray[np.float64] | None:
        """Prediction intervals in the target's own units, as (rows, 2), if the model has any."""
        if self.target.classes is None and isinstance(self.calibrated.calibration, Intervals):
            return self.calibrated.bounds(features, coverage)
        return None

    def predict_out_of_bag(self, rows: NDArray[np.int64]) -> NDArray[np.float64]:
        """For these training rows; NaN for a row that no tree is known not to have seen."""
        features = self.training.features[rows]
        if (bags := self.subject.bags) is None:
            return np.full((len(rows), self.target.n_outputs), np.nan)
        return self.forest.predict_out_of_bag(features, rows, bags, self._trees.n_threads)

    def voters(self, rows: NDArray[np.int64]) -> NDArray[np.bool_] | None:
        """Which trees did not see each of these training rows, as (trees, rows); if known."""
        if (bags := self.subject.bags) is None:
            return None
        trees, n_threads = range(self.forest.n_trees), self._trees.n_threads
        return np.stack(each(lambda tree: bags.out_of_bag(tree, rows), trees, n_threads))

    def refit(
        self,
        rows: NDArray[np.int64] | slice = slice(None),
        *,
        without: Collection[str] = (),
        seed: int | None = None,
        most_trees: int | None = None,
        repilots: bool = False,
    ) -> Predictor:
        """A like model from some training rows. It takes the same features, but ignores some."""
        return self.subject.refit(Variation(rows, without, seed, most_trees, repilots))

    def with_only(self, columns: Collection[str], **settings: int) -> Self:
        """Fitted afresh on the same rows. `settings` are the forest's."""
        learner = narrowed(self.learner, self.schema, columns, **settings)
        return self.of(learner, Split(self.training.rows, self.validation.rows, self.held_out))

    def knowing(self, columns: Any) -> Self:
        known = tuple(self.schema.column(str(name)).name for name in several(columns))
        return replace(self, known=known)

    def where(self, condition: Any) -> Self:
        return self if condition is None else replace(self, condition=Condition.of(condition))

    @property
    def scope(self) -> str:
        """Follows "rows" in a sentence."""
        return f" where {self.condition.words}" if self.condition else ""

    def pick(self, part: Part, most: int, fewest: int = 1) -> NDArray[np.int64]:
        """A sample of the numbers of the rows that meet the condition, ascending."""
        if self.condition is None:
            return self.some_of(part.rows, most)
        holds = self.condition.holds(self.columns(part), self.schema.formats)
        rows = np.flatnonzero(holds & ~part.rows.is_witness)
        if len(rows) < fewest:
            kind = "validation" if part is self.validation else "training"
            kind = f"sampled {kind}" if part.rows.size < part.rows.total else kind
            raise InputError(
                f"The {part.rows.size:,} {kind} rows include {len(rows) or 'none'}"
                f"{self.scope}. This needs at least {fewest}, so widen where."
            )
        return rows[self.sample(len(rows), most)]

    def columns(self, part: Part) -> dict[str, pl.Series]:
        """All that a user can name: the model's columns, any others that were kept, the target."""
        actual = self.target.as_written(part.targets)
        return part.rows.frame.to_dict() | part.frame.to_dict() | {actual.name: actual}

    def random(self) -> np.random.Generator:
        """A fresh stream, so that an answer does not depend on what was asked before it."""
        return np.random.default_rng(self.subject.seed)

    def some_of(self, rows: Rows, most: int) -> NDArray[np.int64]:
        """The numbers of a fair sample of them, ascending."""
        if rows.portion is None:
            return self.sample(rows.size, most)
        fair = np.flatnonzero(~rows.is_witness)
        return fair[self.sample(len(fair), most)]

    def sample(self, n_rows: int, most: int) -> NDArray[np.int64]:
        """At most `most` row numbers, ascending, at a cost that does not grow with `n_rows`."""
        if n_rows <= most:
            return np.arange(n_rows)
        return np.sort(self.random().choice(n_rows, most, replace=False))

    @property
    def _trees(self) -> ForestProbe:
        if not isinstance(probe := self.probe, ForestProbe):
            raise Lacking(TREES)
        return probe


def remembered(question: Callable[[Case], Answer]) -> Callable[[Case], Answer]:
    """For work that several analyses share, which is then done once for each Case."""

    @wraps(question)
    def answer(case: Case) -> Answer:
        if question.__qualname__ not in case.memory:
            case.memory[question.__qualname__] = question(case)
        found: Answer = case.memory[question.__qualname__]
        return found

    return answer
