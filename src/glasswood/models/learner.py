"""Fitting a study's model on any of its rows, the same way each time."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.clock import Ticks
from glasswood.data.dataset import Dataset
from glasswood.data.encoding.schema import Schema
from glasswood.data.reading.formats import Format
from glasswood.data.rows import Rows
from glasswood.data.splitting.inner import inner_split
from glasswood.data.target import Target
from glasswood.errors import InputError, listing
from glasswood.estimators.forests import RandomForestClassifier, RandomForestRegressor
from glasswood.estimators.parameters import resolve_signs, resolve_threads
from glasswood.forest.bags import Bags
from glasswood.forest.calibration import Calibration
from glasswood.forest.model import Forest
from glasswood.models import pilot
from glasswood.models.baselines import BaselineFinder
from glasswood.models.group_mean import GroupMean
from glasswood.models.growth import Growth, Lesson
from glasswood.models.history import History
from glasswood.models.keys import Key, KeyReader, named_keys
from glasswood.models.model import Featuriser, Model, Predictor, ThreadedForest
from glasswood.models.streamed.past import Recall, Regrouped, streamed_history
from glasswood.models.streamed.sizes import count_draws, forest_bytes
from glasswood.models.streamed.trees import Planting
from glasswood.models.trend import NO_TREND, Trend, fit_trend, trend_features

FOREST, MEAN, GROUP_MEAN = "forest", "mean", "group mean"
BASELINE_NAMES = {MEAN: "baseline", GROUP_MEAN: "group baseline"}
LIGHTEST = 40
"""Half-lives. Older rows weigh the same, and so never nothing."""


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
    history: BaselineFinder | None = None  # which gives the keys of history features
    half_life: float | None = None  # of the rows' weights, in ticks
    trend: tuple[str, ...] = ()  # the columns that it runs along
    calibrate: Callable[["Fitted"], Calibration | None] | None = None
    streams: bool = True  # or else a streamed table's sample is all that it learns from
    regrouped: list[Regrouped] = field(default_factory=list)  # costly, so its copies share it

    def fit(self, rows: Rows) -> "Fitted":
        data, rows = self.data, rows if self.streams else rows._replace(portion=None)
        schema = Schema.fit(rows.frame, data.formats, data.encoding)
        featuriser = Featuriser(schema, None)
        if self.history:
            history, rows = self._history_of(rows, schema, self.history)
            formats = data.formats | dict.fromkeys(history.names, Format("numbers"))
            schema = Schema.fit(history.added_to(rows.frame), formats, data.encoding)
            featuriser = Featuriser(schema, history)
        return Fitted(self, featuriser, Part(rows, *featuriser.encode(rows.frame)))

    def _history_of(
        self, rows: Rows, schema: Schema, finder: BaselineFinder
    ) -> tuple[History, Rows]:
        """Rows of a streamed table come back as a sample of its regrouped form."""
        assert finder.clock is not None
        assert finder.horizon is not None
        data, terms = self.data, (self.data.target, finder.clock, finder.horizon)

        def find_keys() -> tuple[Key, ...]:
            features = schema.encode_with_notes(rows.frame).features
            return finder.find_keys(rows, features, schema, schema.names)

        if not (rows.portion and data.rows.portion):
            return History.fit(rows, KeyReader.of(schema, find_keys()), *terms), rows
        if not (self.regrouped and set(self.regrouped[0].reader.needs) <= set(schema.formats)):
            # Later portions have levels that this one lacks.
            knowing = Schema.fit(data.rows.frame, data.formats, data.encoding)
            reader = KeyReader.of(knowing, named_keys(knowing, [it.label for it in find_keys()]))
            self.regrouped[:] = [Regrouped.of(data.rows.portion, reader)]
        (regrouped,) = self.regrouped
        blank = History.fit(rows.take(np.arange(0)), regrouped.reader, *terms)
        history, portion = streamed_history(blank, regrouped, rows, data.scale.budget)
        return history, rows._replace(portion=portion)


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
        sides, is_witness = (
            inner_split(rows, finder.horizon, pilot.MOST_ROWS, finder.seed),
            rows.is_witness,
        )
        learnt, checked = (side[~is_witness[side]] for side in sides)
        if len(learnt) < pilot.FEWEST_ROWS or np.ptp(rows.targets[learnt]) == 0:
            return pilot.LEAF_SIZES[0]
        settings = {"n_estimators": pilot.PILOT_TREES, "oob_score": False, "shrinkage": False}

        def grow(leaf_size: int) -> ThreadedForest:
            model = self._estimator(len(learnt), min_samples_leaf=leaf_size, **settings)
            return self._threaded(self._growth(model).on(self._lesson(learnt))[0], model)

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
        growth = Growth(model, self.schema, self.target, NO_TREND)
        return self._threaded(growth.on(self._lesson(slice(None))._replace(weights=None))[0], model)

    @cached_property
    def _grown(self) -> tuple[ThreadedForest, Bags]:
        rows, (budget, crew) = self.training.rows, self.learner.data.scale
        growth = self._growth(self._estimator(rows.total, min_samples_leaf=self.leaf_size))
        if rows.portion:
            history = self.featuriser.history
            add = Recall(replace(history, past=history.past.clear())).figures if history else None
            planting = Planting(growth, self.n_draws, self._weigher(slice(None)), add)
            forest, bags = planting.grow(rows, rows.portion, budget)
        elif crew.n_workers and 2 * rows.size >= self.learner.data.rows.size:  # not a small refit
            forest, bags = growth.shared_out(self._lesson(slice(None)), crew)
        else:
            forest, bags = growth.on(self._lesson(slice(None)))
        return self._threaded(forest, growth.model), bags

    def _estimator(self, n_rows: int, **settings: Any) -> Any:
        """A number of rows to draw is meant for the whole table, and this may be a part of it."""
        settings = self.learner.forest | settings
        if isinstance(settings.get("max_samples"), Integral):
            settings["max_samples"] = min(settings["max_samples"], n_rows)
        family = RandomForestRegressor if self.target.classes is None else RandomForestClassifier
        return family(**settings)

    def _growth(self, model: Any) -> Growth:
        return Growth(model, self.schema, self.target, self.trend)

    def _lesson(self, chosen: NDArray[np.int64] | slice) -> Lesson:
        (rows, _, features, _), weigh = self.training, self._weigher(chosen)
        weights = weigh(rows.ticks[chosen]) if weigh and rows.ticks is not None else None
        groups = None if rows.groups is None else rows.groups[chosen]
        return Lesson(features[chosen], rows.targets[chosen], weights, groups)

    def _weigher(self, chosen: NDArray[np.int64] | slice) -> Callable[[Ticks], Ticks] | None:
        half_life, ticks = self.learner.half_life, self.training.rows.ticks
        if not half_life or ticks is None:
            return None
        return partial(by_age, ticks[chosen].max(), half_life)

    @staticmethod
    def _threaded(forest: Forest, model: Any) -> ThreadedForest:
        return ThreadedForest(forest, resolve_threads(getattr(model, "n_jobs", None)))


def by_age(latest: float, half_life: float, ticks: Ticks) -> NDArray[np.float64]:
    weights: NDArray[np.float64] = 0.5 ** ((latest - ticks) / half_life).clip(0, LIGHTEST)
    return weights
