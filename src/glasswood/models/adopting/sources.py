"""The kinds of fitted model: how each predicts from features, and how a like one is fitted."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from glasswood.data.encoding.inverse import is_plain_number
from glasswood.errors import InputError
from glasswood.estimators.bagging import BaseBagging
from glasswood.estimators.base import BaseTrees
from glasswood.estimators.forests import RandomForestClassifier, RandomForestRegressor
from glasswood.estimators.parameters import resolve_threads
from glasswood.forest.bags import Bags
from glasswood.forest.calibration import Calibration
from glasswood.forest.model import is_split
from glasswood.models.adopting.converting import converted, is_convertible
from glasswood.models.adopting.lessons import Lesson
from glasswood.models.adopting.predictors import Foreign
from glasswood.models.adopting.readers import Reader
from glasswood.models.adopting.targets import SEVERAL_TARGETS
from glasswood.models.adopting.verbatim import Verbatim
from glasswood.models.lacking import Lacking
from glasswood.models.model import Model, Predictor, ThreadedForest
from glasswood.models.options import FOREST_DEFAULTS
from glasswood.models.trend import fit_trend

UNSUPERVISED = "clusterer", "density_estimator", "outlier_detector"


class Source(ABC):
    bags: Bags | None = None

    def __init__(self, model: Any, reader: Reader) -> None:
        self.model, self.reader = model, reader

    def calibration(self) -> Calibration | None:
        return None

    @abstractmethod
    def predictor(self) -> Predictor:
        """With an output for each of the model's own classes."""

    @abstractmethod
    def refit(self, lesson: Lesson, usual_seed: int) -> Predictor: ...


class OwnTrees(Source):
    """One of our trees or forests."""

    def __init__(self, model: BaseTrees, reader: Reader) -> None:
        super().__init__(model, reader)
        self.bags, self._trees = getattr(model, "bags_", None), threaded(model)

    def calibration(self) -> Calibration | None:
        is_unchanged = getattr(self.model, "forest_", None) is self._trees.forest
        return self.model.calibration_ if is_unchanged else None

    def predictor(self) -> Predictor:
        return self._trees

    def refit(self, lesson: Lesson, usual_seed: int) -> Predictor:
        return regrow(self.model, self.reader, lesson, usual_seed)


class OwnModel(Source):
    """A Study's model, which keeps its trees but not their settings."""

    model: Model

    def calibration(self) -> Calibration | None:
        return self.model.calibration

    def predictor(self) -> Predictor:
        return self.model.predictor

    def refit(self, lesson: Lesson, usual_seed: int) -> Predictor:
        if not isinstance(trees := self.model.predictor, ThreadedForest):
            raise Lacking("a model that can be fitted again, and a baseline cannot. Use the forest")
        nodes, _, weights = trees.forest.trees
        family = RandomForestRegressor if lesson.target.classes is None else RandomForestClassifier
        settings: dict[str, Any] = FOREST_DEFAULTS | {
            "n_estimators": trees.forest.n_trees,
            "min_samples_leaf": max(1, round(weights[~is_split(nodes)].min())),
        }
        along = [line.feature for line in trees.forest.trend]
        trend = fit_trend(lesson.features, lesson.targets, along, self.reader.schema.categories)
        features, targets = trend.remainder(lesson.features, lesson.targets)
        lesson = lesson._replace(features=features, targets=targets)
        found = regrow(family(**settings), self.reader, lesson, usual_seed)
        assert isinstance(found, ThreadedForest)
        return found._replace(forest=replace(found.forest, trend=trend.lines))


class Other(Source):
    """Any estimator. scikit-learn's trees are converted where that is exact."""

    def __init__(self, model: Any, reader: Reader, as_input: Callable[..., Any]) -> None:
        super().__init__(model, reader)
        self._as_input = as_input

    def predictor(self) -> Predictor:
        return self._predictor_of(self.model)

    def refit(self, lesson: Lesson, usual_seed: int) -> Predictor:
        model = lesson.unfitted(self.model, usual_seed)
        model.fit(self._as_input(lesson.features), lesson.y)
        return lesson.for_every_class(self._predictor_of(model), model)

    def _predictor_of(self, model: Any) -> Predictor:
        if is_convertible(model) and reads_plain_numbers(self.reader):
            n_threads = resolve_threads(None)
            return ThreadedForest(converted(model, n_threads), n_threads)
        return Foreign(model, self._as_input)


def source_of(model: Any, reader: Reader) -> Source:
    if isinstance(model, Model):
        return OwnModel(model, reader)
    if isinstance(model, BaseTrees) and (model.schema_ or reads_plain_numbers(reader)):
        return OwnTrees(model, reader)
    if isinstance(reader, Verbatim):
        return Other(model, reader, reader.apply)
    assert isinstance(model, BaseBagging)
    assert model.adapter_ is not None
    return Other(model.bagging_, reader, model.adapter_.apply)


def checked(model: Any) -> Any:
    """The model, or the winner of a search, if it is fitted and predicts one target."""
    if isinstance(model, type):
        name = model.__name__
        raise InputError(f"{name} is a class. Pass a fitted model, such as {name}().fit(X, y).")
    name, has_tags = type(model).__name__, hasattr(model, "__sklearn_tags__")
    if not hasattr(model, "predict") or (
        has_tags and get_tags(model).estimator_type in UNSUPERVISED
    ):
        raise InputError(
            f"from_model takes a fitted model that predicts a target, not this {name}. To open a "
            "model file, use gw.load."
        )
    if has_tags and not is_fitted(model):
        raise InputError(f"This {name} is not fitted. Call its fit method first.")
    if isinstance(model, FrozenEstimator):  # whose clones could not be fitted
        return checked(model.estimator)
    if type(model).__module__.startswith("sklearn.") and hasattr(model, "best_estimator_"):
        return checked(model.best_estimator_)
    if hasattr(model, "criterion") and (n_targets := getattr(model, "n_outputs_", 1)) > 1:
        raise InputError(SEVERAL_TARGETS.format(f"the model predicts {n_targets}"))
    return model


def is_fitted(model: Any) -> bool:
    try:
        if hasattr(model, "fit"):
            check_is_fitted(model)
    except NotFittedError:
        return False
    return True


def reads_plain_numbers(reader: Reader) -> bool:
    return all(map(is_plain_number, reader.schema.columns))


def threaded(model: Any) -> ThreadedForest:
    return ThreadedForest(model.forest_, resolve_threads(getattr(model, "n_jobs", None)))


def regrow(like: Any, reader: Reader, lesson: Lesson, usual_seed: int) -> Predictor:
    model = lesson.unfitted(like, usual_seed)
    model.schema_ = reader.schema  # by which monotonic_cst finds its columns
    model.fit_encoded(lesson.features, lesson.y, None, reader.schema.categories)
    return lesson.for_every_class(threaded(model), model)
