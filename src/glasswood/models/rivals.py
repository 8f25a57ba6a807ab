"""Any scikit-learn model, fitted on a study's rows so that it can stand beside the forest."""

from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.compose import ColumnTransformer

from glasswood.data.target import Target
from glasswood.errors import InputError
from glasswood.estimators.adapter import Adapter, steps_of
from glasswood.estimators.encoder import Encoder
from glasswood.estimators.members import outputs_of
from glasswood.models.learner import Fitted
from glasswood.models.model import Predictor


def name_models(models: Any) -> dict[str, Any]:
    """From one model, a list of them, or a mapping from names of one's own."""
    if isinstance(models, Mapping):
        names, models = list(map(str, models)), list(models.values())
    else:
        models = list(models) if isinstance(models, list | tuple) else [models]
        names = default_names(models)
    if not models:
        raise InputError("models is empty. Give an estimator, or a list or dict of them.")
    named: dict[str, Any] = {}
    for number, (name, model) in enumerate(zip(names, models, strict=True), start=1):
        if isinstance(model, type):
            raise InputError(f"{model.__name__} is a class. Pass {model.__name__}() instead.")
        if not all(hasattr(model, method) for method in ("fit", "predict", "get_params")):
            raise InputError(
                f"Model {number} ({name}) is not a scikit-learn estimator that predicts. Give "
                "such an estimator, or a list or dict of them."
            )
        named[f"{name} ({number})" if names.count(name) > 1 else name] = model
    return named


def default_names(models: list[Any]) -> list[str]:
    """The class of each model's last step, with its parameters where that tells two apart."""
    lasts = [(steps_of(model) or [model])[-1] for model in models]
    counts = Counter(map(type, lasts))
    return [
        " ".join(repr(it).split()) if counts[type(it)] > 1 else type(it).__name__ for it in lasts
    ]


@dataclass(frozen=True, eq=False)
class Rival:
    """A fitted model that is not a forest of ours."""

    model: Any
    labels: NDArray[Any] | None  # of the study's classes
    adapter: Adapter | None  # None if it reads the columns themselves
    idle: Container[int] = ()

    def predict(self, features: NDArray[np.float64]) -> NDArray[np.float64]:
        if self.adapter is None:
            raise InputError(
                "A model that picks or encodes its own columns cannot be used here. Leave that "
                "step out: the Study encodes the columns for it."
            )
        return outputs_of(self.model, self.adapter.apply(features), self.labels)

    def predict_frame(self, frame: pl.DataFrame) -> NDArray[np.float64]:
        return outputs_of(self.model, as_expected(frame), self.labels)


def fit_rival(model: Any, fitted: Fitted, *, raw: bool = False) -> Predictor:
    """A copy of the model, fitted on the training rows. With `raw`, on their cleaned columns."""
    target, training = fitted.learner.data.target, fitted.training
    check_task(model, target)
    model = seeded(model, fitted.learner.forest["random_state"])
    if hasattr(model, "fit_encoded"):
        return fitted.grow(model)
    labels = labels_of(target)
    y = training.targets if labels is None else labels[training.targets]
    if raw or reads_columns(model):
        model.fit(as_expected(training.frame), y)
        return Rival(model, labels, None)
    adapter = Adapter.fit(training.features, fitted.featuriser.schema.categories, model)
    model.fit(adapter.apply(training.features), y)
    return Rival(model, labels, adapter)


def check_task(model: Any, target: Target) -> None:
    is_wrong = is_classifier if target.classes is None else is_regressor
    if hasattr(model, "__sklearn_tags__") and is_wrong(model):
        holds, kind = ("a quantity", "regressor")
        if target.classes is not None:
            holds, kind = "classes", "classifier"
        raise InputError(f"{target.name!r} holds {holds}, so the model must be a {kind}.")


def seeded(model: Any, seed: int) -> Any:
    """An unfitted copy, which gives the same answer each time."""
    copy = clone(model)
    settings = copy.get_params().items()
    unset = [name for name, it in settings if name.endswith("random_state") and it is None]
    return copy.set_params(**dict.fromkeys(unset, seed))


def labels_of(target: Target) -> NDArray[Any] | None:
    """The user's own, which `class_weight` may name. scikit-learn refuses fractions as labels."""
    if target.classes is None:
        return None
    labels = np.array(target.classes.to_list())
    if labels.dtype.kind == "f" and (labels % 1).any():
        return np.arange(len(labels))
    return labels


def reads_columns(model: Any) -> bool:
    parts = model.get_params().values()
    return any(isinstance(part, ColumnTransformer | Encoder) for part in parts)


def as_expected(frame: pl.DataFrame) -> Any:
    """Pipelines are written for pandas by those who have it, and some selectors take no other."""
    if find_spec("pandas") is None:
        return frame
    return import_module("pandas").DataFrame({it.name: it.to_numpy() for it in frame})
