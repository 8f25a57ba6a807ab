"""Fitting a study's model on any of its rows, the same way each time."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.dataset import Dataset
from glasswood.data.encoding.schema import Schema
from glasswood.data.reading.formats import Format
from glasswood.data.rows import Rows
from glasswood.data.splitting.inner import inner_split
from glasswood.data.target import Target
from glasswood.errors import InputError, listing
from glasswood.estimators.forests import RandomForestClassifier, RandomForestRegressor
from glasswood.estimators.parameters import resolve_signs
from glasswood.forest.bags import Bags
from glasswood.forest.calibration import Calibration
from glasswood.models import pilot
from glasswood.models.baselines import BaselineFinder
from glasswood.models.group_mean import GroupMean
from glasswood.models.growth import Growth, Lesson, weigher
from glasswood.models.looking_back import Historian
from glasswood.models.model import Featuriser, Model, Predictor, ThreadedForest
from glasswood.models.streamed.past import Recall
from glasswood.models.streamed.sizes import count_draws, forest_bytes
from glasswood.models.streamed.trees import Planting
from glasswood.models.trend import NO_TREND, Trend, fit_trend, trend_features

FOREST, MEAN, GROUP_MEAN = "forest", "mean", "group mean"
BASELINE_NAMES = {MEAN: "baseline", GROUP_MEAN: "group baseline"}


class Part(NamedTuple):
    """Some rows, encoded."""

    rows: Rows
    frame: pl.DataFrame  # the model's columns, cleaned and derived
    features: NDArray[np.float64]
    notes: list[str]

    @property
    def targets(self) -> NDArray[Any]:
        return self.rows.targets


class Variation(NamedTuple):
    """How a model that is fitted again is to differ."""

    rows: NDArray[np.int64] | slice  # of the training rows
    without: Collection[str]
    seed: int | None
    most_trees: int | None
    repilots: bool = False  # whether the leaf size is chosen afresh


@dataclass(frozen=True, eq=False)
class Learner:
    data: Dataset
    forest: dict[str, Any]  # the estimator's parameters
    finder: BaselineFinder
    history: Historian | None = None
    half_life: float | None = None  # of the rows' weights, in ticks
    trend: tuple[str, ...] = ()  # the columns that it runs along
    calibrate: Callable[["Fitted"], Calibration | None] | None = None
    streams: bool = True  # or else a streamed table's sample is all that it learns from

    def fit(self, rows: Rows) -> "Fitted":
        data, rows = self.data, rows if self.streams else rows._replace(portion=None)
        schema = Schema.fit(rows.frame, data.formats, data.encoding)
        featuriser = Featuriser(schema, None)
        if self.history:
            history, rows = self.history.history_of(rows, schema, data)
            formats = data.formats | dict.fromkeys(history.names, Format("numbers"))
            schema = Schema.fit(history.added_to(rows.frame), formats, data.encoding)
            featuriser = Featuriser(schema, history)
        return Fitted(self, featuriser, Part(rows, *featuriser.encode(rows.frame)))


@dataclass(frozen=True, eq=False)
class Fitted:
    """The forest and its baselines, each fitted when it is first asked for."""

    learner: Learner = field(repr=False)
    featuriser: Featuriser
    training: Part
    _models: dict[str, Model] = field(default_factory=dict, init=False, repr=False)
    has_training = True

    @property
    def schema(self) -> Schema:
        return self.featuriser.schema

    @property
    def target(self) -> Target:
        return self.learner.data.target

    @property
    def classes_met(self) -> NDArray[Any]:
        return self.training.targets

    @property
    def seed(self) -> int:
        return int(self.learner.forest["random_state"])

    @property
    def forest(self) -> ThreadedForest:
        return self._grown[0]

    @property
    def bags(self) -> Bags:
        return self._grown[1]

    @cached_property
    def baselines(self) -> dict[str, GroupMean]:
        finder, (rows, _, features, _) = self.learner.finder, self.training
        schema, history = self.featuriser
        own_columns = [name for name in schema.names if not (history and name in history.names)]
        grouped = finder.group_mean(rows, features, schema, own_columns)
        mean = finder.mean(rows, features, schema)
        return {MEAN: mean, GROUP_MEAN: grouped} if grouped else {MEAN: mean}

    def encode(self, rows: Rows) -> Part:
        return Part(rows, *self.featuriser.encode(rows.frame, self.forest.idle))

    def predictor(self, using: str) -> Predictor:
        if using == FOREST:
            return self.forest
        if using not in (MEAN, GROUP_MEAN):
            choices = listing((FOREST, MEAN, GROUP_MEAN), "or")
            raise InputError(f"using must be {choices}, not {using!r}.")
        return self.baselines.get(using, self.baselines[MEAN])

    def model(self, using: str) -> Model:
        if using not in self._models:
            data = self.learner.data
            self._models[using] = Model(
                data.intake, self.featuriser, self.predictor(using), data.target
            )
        return self._models[using]

    @cached_property
    def calibrated(self) -> Model:
        calibrate = self.learner.calibrate
        return replace(self.model(FOREST), calibration=calibrate(self) if calibrate else None)

    def refit(self, variation: Variation) -> ThreadedForest:
        """Columns are left out by being made constant, so the other features keep their places."""
        chosen, without, seed, most_trees, repilots = variation
        rows, frame, features, _ = self.training
        if isinstance(chosen, np.ndarray):
            rows, frame, features = rows.take(chosen), frame[chosen], features[chosen]
        features = features.copy(order="K")
        for name in without:
            features[:, self.featuriser.schema.features_of[name]] = 0
        forest = self.learner.forest
        settings = {
            "n_estimators": min(forest["n_estimators"], most_trees or forest["n_estimators"]),
            "random_state": forest["random_state"] if seed is None else seed,
        }
        if not repilots:
            settings["min_samples_leaf"] = self.leaf_size
        learner, rows = replace(self.learner, forest=forest | settings), rows._replace(portion=None)
        return Fitted(learner, self.featuriser, Part(rows, frame, features, [])).forest

    @cached_property
    def leaf_size(self) -> Any:
        """The user's, or else the one that a pilot chooses."""
        learner, (rows, _, features, _) = self.learner, self.training
        if "min_samples_leaf" in learner.forest:
            return learner.forest["min_samples_leaf"]
        finder, n_trees = learner.finder, learner.forest["n_estimators"]
        sides = inner_split(rows, finder.horizon, pilot.MOST_ROWS, finder.seed)
        learnt, checked = (side[~rows.is_witness[side]] for side in sides)
        if len(learnt) < pilot.FEWEST_ROWS or np.ptp(rows.targets[learnt]) == 0:
            return pilot.LEAF_SIZES[0]
        settings = {"n_estimators": pilot.PILOT_TREES, "oob_score": False, "shrinkage": False}

        def grow(leaf_size: int) -> ThreadedForest:
            growth = self._growth(len(learnt), min_samples_leaf=leaf_size, **settings)
            return growth.threaded(
                growth.on(Lesson.of(rows, features, learnt, learner.half_life))[0]
            )

        finest = rows.total * forest_bytes(n_trees, 1, self.target.n_outputs)
        fits = finest <= learner.data.scale.budget.for_forest
        return pilot.choose_leaf_size(grow, features[checked], rows.targets[checked], n_trees, fits)

    @cached_property
    def trend(self) -> Trend:
        """Less any line that would break a monotonic constraint."""
        schema, (rows, _, features, _) = self.schema, self.training
        along = trend_features(schema, self.learner.trend)
        usual = ~rows.is_witness if rows.portion and along else slice(None)
        found = fit_trend(features[usual], rows.targets[usual], along, schema.categories)
        if (constraints := self.learner.forest.get("monotonic_cst")) is None:
            return found
        signs = resolve_signs(constraints, schema, features.shape[1])
        lines = tuple(line for line in found.lines if line.slope * signs[line.feature] >= 0)
        return found._replace(lines=lines)

    @cached_property
    def n_draws(self) -> int:
        """For each tree, from a streamed table."""
        settings = self.learner.forest | {"min_samples_leaf": self.leaf_size}
        shape = self.training.rows.total, self.training.features.shape[1], self.target.n_outputs
        return count_draws(settings, *shape, self.learner.data.scale.budget)

    def grow(self, model: Any) -> ThreadedForest:
        """Another of our estimators, as it is, on the training rows that are in memory."""
        growth, (rows, _, features, _) = (
            Growth(model, self.schema, self.target, NO_TREND),
            self.training,
        )
        return growth.threaded(growth.on(Lesson.of(rows, features))[0])

    @cached_property
    def _grown(self) -> tuple[ThreadedForest, Bags]:
        data, half_life, (rows, _, features, _) = (
            self.learner.data,
            self.learner.half_life,
            self.training,
        )
        growth = self._growth(rows.total, min_samples_leaf=self.leaf_size)
        lesson, (budget, crew) = Lesson.of(rows, features, half_life=half_life), data.scale
        if rows.portion:
            history = self.featuriser.history
            add = Recall(replace(history, past=history.past.clear())).figures if history else None
            planting = Planting(growth, self.n_draws, weigher(rows.ticks, half_life), add)
            forest, bags = planting.grow(rows, rows.portion, budget)
        elif crew.n_workers and 2 * rows.size >= data.rows.size:  # not a small refit
            forest, bags = growth.shared_out(lesson, crew)
        else:
            forest, bags = growth.on(lesson)
        return growth.threaded(forest), bags

    def _growth(self, n_rows: int, **settings: Any) -> Growth:
        """A number of rows to draw is meant for the whole table, and this may be a part of it."""
        settings = self.learner.forest | settings
        if isinstance(settings.get("max_samples"), Integral):
            settings["max_samples"] = min(settings["max_samples"], n_rows)
        family = RandomForestRegressor if self.target.classes is None else RandomForestClassifier
        return Growth(family(**settings), self.schema, self.target, self.trend)
