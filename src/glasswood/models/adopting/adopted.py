"""A model that was fitted elsewhere, with the members that a Study's own fit has."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from glasswood.data.dataset import about
from glasswood.data.encoding.schema import AS_WRITTEN, Schema
from glasswood.data.intake import Intake
from glasswood.data.joining.joins import Joins
from glasswood.data.target import Target
from glasswood.errors import InputError
from glasswood.estimators.adapter import steps_of
from glasswood.estimators.base import fingerprint
from glasswood.forest.bags import Bags
from glasswood.forest.spread import leaves_rows_out
from glasswood.models.adopting.borrowed import Borrowed
from glasswood.models.adopting.given import Given
from glasswood.models.adopting.lessons import Lesson
from glasswood.models.adopting.predictors import Blinded, widened
from glasswood.models.adopting.readers import reader_for
from glasswood.models.adopting.sources import Source, checked, source_of
from glasswood.models.adopting.targets import is_nearer, target_of, with_strangers
from glasswood.models.baselines import BaselineFinder
from glasswood.models.group_mean import GroupMean
from glasswood.models.lacking import OWN_FIT, TRAINING_ROWS, Lacking
from glasswood.models.learner import FOREST, MEAN, Part, Variation
from glasswood.models.model import Featuriser, Model, Predictor, ThreadedForest

ROWS_TO_TELL_SCALE = 200


@dataclass(frozen=True, eq=False)
class Adopted:
    """Whatever costs time waits until it is asked for."""

    source: Source = field(repr=False)
    name: str  # of the kind of model
    own_target: Target  # with only the classes that the model knows
    target: Target
    valid: Given = field(repr=False)
    train: Given | None = field(repr=False)
    seed: int

    @classmethod
    def of(cls, model: Any, X: Any, y: Any, train: Any, seed: int, *, is_log: bool) -> Self:
        model = checked(model)
        valid = Given.of(model, X, y)
        with about("training"):
            train = None if train is None else Given.for_training(model, train, valid.y.name)
        reader = reader_for(model, valid.table, train and train.table)
        name = valid.y.name or "y"
        name = f"{name} (target)" if name in reader.schema.features_of else name
        own = target_of(model, name, is_log=is_log)
        target = with_strangers(own, [it.y for it in (valid, train) if it])
        for table, given in ("", valid), ("training", train):
            with about(table):
                if given:
                    given.check(reader, target)
        adopted = cls(source_of(model, reader), name_of(model), own, target, valid, train, seed)
        if is_log:
            adopted.validation  # noqa: B018 (which refuses a y on the wrong scale)
        return adopted

    @property
    def schema(self) -> Schema:
        return self.source.reader.schema

    @property
    def classes_met(self) -> NDArray[Any]:
        return np.arange(self.own_target.n_outputs)

    @property
    def has_training(self) -> bool:
        return self.train is not None

    @cached_property
    def validation(self) -> Part:
        return self._encode(self.valid)

    @cached_property
    def training(self) -> Part:
        if self.train is None:
            raise Lacking(TRAINING_ROWS)
        with about("training"):
            return self._encode(self.train)

    @cached_property
    def bags(self) -> Bags | None:
        """Only if the training rows are those that the trees drew from, in the same order."""
        bags = self.source.bags
        if bags is None or not (self.has_training and leaves_rows_out(bags)):
            return None
        features = self.training.features
        n_rows, pool = len(features), bags.pool
        has_all = n_rows == bags.pool_size if pool is None else n_rows > pool[-1]
        return bags if has_all and fingerprint(features) == bags.fingerprint else None

    @cached_property
    def baselines(self) -> dict[str, GroupMean]:
        if not self.has_training:
            return {}
        finder = BaselineFinder(self.target, None, None, None, None, self.seed)
        return {MEAN: finder.mean(self.training.rows, self.training.features, self.schema)}

    def predictor(self, using: str) -> Predictor:
        return self._predictor if using == FOREST else self.baselines[using]

    def model(self, using: str) -> Model:
        if using != FOREST:
            raise Lacking(f"using={FOREST!r}, the model itself. A baseline takes {OWN_FIT}")
        return self._model

    @cached_property
    def calibrated(self) -> Model:
        return replace(self._model, calibration=self.source.calibration())

    def refit(self, variation: Variation) -> Predictor:
        """Columns are left out by being given one row's value, since a model may refuse a gap."""
        chosen, without, seed, most_trees, _ = variation
        features = self.training.features[chosen].copy(order="K")
        numbers = np.arange(features.shape[1])
        idle = tuple(int(at) for name in without for at in numbers[self.schema.features_of[name]])
        constants = features[np.isfinite(features[:, idle]).argmax(axis=0), idle]
        features[:, idle] = constants
        lesson = Lesson(features, self.training.targets[chosen], self.target, seed, most_trees)
        predictor = self.source.refit(lesson, self.seed)
        is_blind = isinstance(predictor, ThreadedForest) or not idle  # no tree cuts a constant
        return predictor if is_blind else Blinded(predictor, idle, constants)

    def mistakes_scale(self, part: Part) -> bool:
        """Whether the predictions fit the targets only if `log_target` is turned around."""
        target, step = self.target, part.rows.size // ROWS_TO_TELL_SCALE + 1
        actual = part.targets[::step]
        if target.classes is not None or actual.min() < 0:
            return False
        other = np.expm1(actual) if target.is_log else np.log1p(actual)
        return is_nearer(self._predictor.predict(part.features[::step])[:, 0], other, actual)

    def _encode(self, given: Given) -> Part:
        part = given.encode(self.source.reader, self.target)
        if self.target.is_log and self.mistakes_scale(part):
            raise InputError(
                "With log_target, the model predicts log1p(y) and y is in its own units. But these "
                "predictions are on the scale of y itself. If y holds logarithms, pass "
                "np.expm1(y); if the model was not fitted on them, leave out log_target."
            )
        return part

    @cached_property
    def _predictor(self) -> Predictor:
        return widened(self._model.predictor, self.classes_met, self.target.n_outputs)

    @cached_property
    def _model(self) -> Model:
        source = self.source
        if isinstance(source.model, Model):
            return replace(source.model, target=self.own_target)
        intake, featuriser = Intake({}, Joins(), AS_WRITTEN), Featuriser(self.schema, None)
        return Borrowed(
            intake, featuriser, source.predictor(), self.own_target, reader=source.reader
        )


def name_of(model: Any) -> str:
    name, steps = type(model).__name__, steps_of(model)
    if isinstance(model, Model):
        return "Glasswood model"
    return f"{name} ending in {type(steps[-1]).__name__}" if len(steps) > 1 else name
