"""Fitting a study's model on any of its rows, the same way each time."""

from collections.abc import Callable, Collection, Mapping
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
from glasswood.estimators.parameters import resolve_signs, resolve_threads
from glasswood.forest.bags import Bags
from glasswood.forest.calibration import Calibration
from glasswood.models import pilot
from glasswood.models.baselines import BaselineFinder
from glasswood.models.group_mean import GroupMean
from glasswood.models.history import History
from glasswood.models.model import Featuriser, Model, Predictor, ThreadedForest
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

    def fit(self, rows: Rows) -> "Fitted":
        data = self.data
        schema = Schema.fit(rows.frame, data.formats, data.encoding)
        featuriser = self._with_history(rows, schema) if self.history else Featuriser(schema, None)
        return Fitted(self, featuriser, Part(rows, *featuriser.encode(rows.frame)))

    def _with_history(self, rows: Rows, schema: Schema) -> Featuriser:
        data, finder = self.data, self.history
        assert finder is not None
        assert finder.clock is not None
        assert finder.horizon is not None
        features = schema.encode_with_notes(rows.frame).features
        keys = finder.find_keys(rows, features, schema, schema.names)
        history = History.fit(
            rows, features, schema, keys, data.target, finder.clock, finder.horizon
        )
        formats = data.formats | dict.fromkeys(history.names, Format("numbers"))
        return Featuriser(Schema.fit(history.added_to(rows.frame), formats, data.encoding), history)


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
        own_columns = (history.schema if history else schema).names
        grouped = finder.group_mean(rows, features, schema, own_columns)
        return {MEAN: finder.mean(rows, features), **({GROUP_MEAN: grouped} if grouped else {})}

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
        if isinstance(forest.get("max_samples"), Integral):
            settings["max_samples"] = min(forest["max_samples"], rows.size)
        learner = replace(self.learner, forest=forest | settings)
        return Fitted(learner, self.featuriser, Part(rows, frame, features, [])).forest

    @cached_property
    def leaf_size(self) -> Any:
        """The user's, or else the one that a pilot chooses."""
        learner, (rows, _, features, _) = self.learner, self.training
        if "min_samples_leaf" in learner.forest:
            return learner.forest["min_samples_leaf"]
        finder, n_trees = learner.finder, learner.forest["n_estimators"]
        learnt, checked = inner_split(rows, finder.horizon, pilot.MOST_ROWS, finder.seed)
        if len(learnt) < pilot.FEWEST_ROWS or np.ptp(rows.targets[learnt]) == 0:
            return pilot.LEAF_SIZES[0]
        settings = {"n_estimators": pilot.PILOT_TREES, "oob_score": False}
        if isinstance(n_draws := learner.forest.get("max_samples"), Integral):
            settings["max_samples"] = min(int(n_draws), len(learnt))

        def grow(leaf_size: int) -> ThreadedForest:
            return self._grow(learnt, min_samples_leaf=leaf_size, **settings)[0]

        return pilot.choose_leaf_size(grow, features[checked], rows.targets[checked], n_trees)

    @cached_property
    def trend(self) -> Trend:
        """Less any line that would break a monotonic constraint."""
        schema, (rows, _, features, _) = self.schema, self.training
        along = trend_features(schema, self.learner.trend)
        found = fit_trend(features, rows.targets, along, schema.categories)
        if (constraints := self.learner.forest.get("monotonic_cst")) is None:
            return found
        signs = resolve_signs(constraints, schema, features.shape[1])
        lines = tuple(line for line in found.lines if line.slope * signs[line.feature] >= 0)
        return found._replace(lines=lines)

    @cached_property
    def _grown(self) -> tuple[ThreadedForest, Bags]:
        return self._grow(slice(None), min_samples_leaf=self.leaf_size)

    def _grow(
        self, chosen: NDArray[np.int64] | slice, **settings: Any
    ) -> tuple[ThreadedForest, Bags]:
        learner, rows = self.learner, self.training.rows
        target, weights = learner.data.target, None
        if learner.half_life and rows.ticks is not None:
            ages = (rows.ticks[chosen].max() - rows.ticks[chosen]) / learner.half_life
            weights = 0.5 ** ages.clip(max=LIGHTEST)
        family = RandomForestRegressor if target.classes is None else RandomForestClassifier
        return self.grow(family(**learner.forest | settings), chosen, weights, self.trend)

    def grow(
        self,
        model: Any,
        chosen: NDArray[np.int64] | slice = slice(None),
        weights: NDArray[np.float64] | None = None,
        trend: Trend = NO_TREND,
    ) -> tuple[ThreadedForest, Bags]:
        """Fit one of our estimators on some training rows' class numbers and level numbers."""
        target, (rows, _, features, _) = self.learner.data.target, self.training
        if target.classes is not None and isinstance(model.class_weight, Mapping):
            model.class_weight = by_class_number(model.class_weight, target.classes.to_list())
        model.schema_ = schema = self.featuriser.schema  # by which monotonic_cst finds its columns
        # A number of rows to draw cannot be met in whole groups.
        counts_rows = isinstance(getattr(model, "max_samples", None), Integral)
        groups = None if rows.groups is None or counts_rows else rows.groups[chosen]
        features, targets = trend.remainder(features[chosen], rows.targets[chosen])
        model.fit_encoded(features, targets, weights, schema.categories, groups)
        forest = replace(model.forest_, trend=trend.lines)
        if target.classes is not None:  # a class may occur only in rows that the forest never met
            forest = forest.widened(model.classes_, target.n_outputs)
        return ThreadedForest(forest, resolve_threads(getattr(model, "n_jobs", None))), model.bags_


def by_class_number(weights: Mapping[Any, float], classes: list[Any]) -> dict[int, float]:
    if unknown := [label for label in weights if label not in classes]:
        raise InputError(f"class_weight names {listing(unknown)}, but no class is so called.")
    return {number: weights.get(label, 1) for number, label in enumerate(classes)}
