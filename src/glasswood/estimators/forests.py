"""Forests with scikit-learn's parameters, which docs/estimators.md describes."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, fields
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from glasswood.errors import InputError
from glasswood.estimators.base import BaseTrees
from glasswood.estimators.targets import Classifier, Regressor
from glasswood.estimators.trees import (
    BaseTree,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    TreeParameters,
)

SHARED_MEMBERS = *BaseTrees.INPUT_MEMBERS, "n_outputs_", "classes_", "n_classes_"


@dataclass(repr=False, eq=False)
class BaseForest(TreeParameters, BaseTrees):
    fixed: ClassVar[dict[str, Any]] = {"splitter": "best", "is_exact": False}
    member: ClassVar[type[BaseTree]]

    n_estimators: int = 100
    _: KW_ONLY
    bootstrap: bool = True
    max_samples: float | None = None
    shrinkage: bool | str = "auto"
    oob_score: bool | Callable[..., float] = False
    warm_start: bool = False
    n_jobs: int | None = None
    verbose: int = 0

    def apply(self, X: Any) -> NDArray[np.int64]:
        """The number of the leaf that each row reaches in each tree, as (rows, trees)."""
        return self._leaves(X) - self.forest_.roots

    def decision_path(self, X: Any) -> tuple[Any, NDArray[np.int64]]:
        """A sparse (rows, nodes) matrix of the nodes passed, and where each tree's start."""
        paths = self._paths(X)
        return paths, np.append(self.forest_.roots, paths.shape[1])

    @property
    def estimator(self) -> BaseTree:
        """An unfitted tree with the forest's settings."""
        return self.member(**{it.name: self._settings[it.name] for it in fields(self.member)})

    @property
    def estimators_(self) -> tuple[BaseTree, ...]:
        """Each tree as an estimator, which takes the same X and gives the same kind of answer."""
        return self._members_

    @estimators_.setter
    def estimators_(self, members: Any) -> None:
        raise InputError(
            "estimators_ cannot be changed, since the forest does not predict through it. To add "
            "trees, fit again with warm_start=True and a larger n_estimators."
        )

    @cached_property
    def _members_(self) -> tuple[BaseTree, ...]:
        check_is_fitted(self)
        shared = {name: getattr(self, name) for name in SHARED_MEMBERS if hasattr(self, name)}
        members = [self.estimator for _ in self.forest_.roots]
        for number, tree in enumerate(members):
            tree.__dict__.update(shared, forest_=self.forest_.alone(number))
        return tuple(members)

    @property
    def estimators_samples_(self) -> list[NDArray[np.integer]]:
        """The rows that each tree drew, with repeats; none, if it grew on other bags before."""
        check_is_fitted(self)
        known = range(self.bags_.first_known, self.forest_.n_trees)
        unknown = [np.empty(0, np.int32)] * known.start
        return [*unknown, *(self.bags_.drawn(tree).astype(np.int32) for tree in known)]

    def __len__(self) -> int:
        return len(self.estimators_)

    def __getitem__(self, index: Any) -> Any:
        return self.estimators_[index]

    def __bool__(self) -> bool:
        return True  # or, having a length, an unfitted forest could not be tested


@dataclass(repr=False, eq=False, kw_only=True)
class RandomForestRegressor(BaseForest, Regressor):
    """A random forest that predicts a number. It takes missing values, and uses every core."""

    member = DecisionTreeRegressor

    criterion: str = "squared_error"
    max_features: float | str | None = "auto"


@dataclass(repr=False, eq=False, kw_only=True)
class RandomForestClassifier(BaseForest, Classifier):
    """A random forest that predicts a class. It takes missing values, and uses every core."""

    member = DecisionTreeClassifier

    criterion: str = "gini"
    max_features: float | str | None = "auto"
    class_weight: Any = None


@dataclass(repr=False, eq=False, kw_only=True)
class ExtraTreesRegressor(BaseForest, Regressor):
    """Trees that predict a number, from one random cut on each feature and all the rows."""

    fixed: ClassVar[dict[str, Any]] = {"splitter": "random", "is_exact": False}
    member = DecisionTreeRegressor

    criterion: str = "squared_error"
    max_features: float | str | None = 1.0
    bootstrap: bool = False


@dataclass(repr=False, eq=False, kw_only=True)
class ExtraTreesClassifier(BaseForest, Classifier):
    """Trees that predict a class, from one random cut on each feature and all the rows."""

    fixed: ClassVar[dict[str, Any]] = {"splitter": "random", "is_exact": False}
    member = DecisionTreeClassifier

    criterion: str = "gini"
    max_features: float | str | None = "sqrt"
    bootstrap: bool = False
    class_weight: Any = None
