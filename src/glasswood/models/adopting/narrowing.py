"""An adopted model, fitted again so that it asks for only some of its columns."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.utils.metaestimators import available_if

from glasswood.data.reading.frames import as_polars, is_frame
from glasswood.estimators.base import BaseTrees
from glasswood.estimators.inputs import names_of
from glasswood.models.adopting import containers
from glasswood.models.adopting.adopted import Adopted
from glasswood.models.adopting.converting import is_convertible
from glasswood.models.adopting.given import Given
from glasswood.models.adopting.lessons import Lesson
from glasswood.models.adopting.readers import as_fitted
from glasswood.models.lacking import OWN_FIT, Lacking
from glasswood.models.model import Model

BY_COLUMN = "monotonic_cst", "categorical_features"


class Narrowed(BaseEstimator):  # type: ignore[misc]
    """For a model that may name or count its columns. It gets the others from one `example` row."""

    def __init__(self, model: Any, example: Any) -> None:
        self.model, self.example = model, example

    def fit(self, X: Any, y: NDArray[Any]) -> Self:
        self.feature_names_in_ = names_of(X)
        self.model_ = clone(self.model).fit(self._widened(X), y)
        return self

    @property
    def classes_(self) -> Any:
        return self.model_.classes_

    def predict(self, X: Any) -> Any:
        return self.model_.predict(self._widened(X))

    @available_if(lambda self: hasattr(self.model, "predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        return self.model_.predict_proba(self._widened(X))

    def _widened(self, X: Any) -> Any:
        fixed = containers.take(self.example, np.zeros(X.shape[0], np.int64))
        columns = containers.columns_of(fixed) | containers.columns_of(X)
        return containers.table_like(fixed, list(columns.values()))


def narrowed(adopted: Adopted, kept: Collection[str]) -> Adopted:
    model, target, training = adopted.source.model, adopted.target, adopted.training
    assert adopted.train is not None
    if isinstance(model, Model) or containers.is_flat(adopted.train.table):
        raise Lacking(f"an estimator that was fitted on a table, or {OWN_FIT}")
    names, known = adopted.schema.names, adopted.train.known
    table, valid = with_names(known, names), with_names(adopted.valid, names)
    lesson = Lesson(training.features, training.targets, target, None, None)
    copy = lesson.unfitted(model, adopted.seed)
    X = containers.select(table, [name for name in names if name in kept])
    if takes_any_columns(model):
        X = as_polars(X)  # whose names a model always keeps
    else:
        fullest = np.isnan(training.features).sum(axis=1).argmin(keepdims=True)
        copy = Narrowed(copy, as_fitted(model, containers.take(table, fullest)))
    copy.fit(X, training.targets if target.classes is None else known.y.to_numpy())
    train = table, known.y
    found = Adopted.of(copy, valid, adopted.valid.y, train, adopted.seed, is_log=target.is_log)
    return replace(found, name=adopted.name)


def takes_any_columns(model: Any) -> bool:
    are_trees = isinstance(model, BaseTrees) or is_convertible(model)
    return are_trees and all(getattr(model, name, None) is None for name in BY_COLUMN)


def with_names(given: Given, names: list[str]) -> Any:
    """An array's columns would otherwise be renumbered when some go."""
    if is_frame(given.table):
        return given.table
    return as_polars(dict(zip(names, containers.columns_of(given.table).values(), strict=True)))
