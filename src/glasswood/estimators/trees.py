"""Single trees with scikit-learn's parameters, which docs/estimators.md describes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.utils import Bunch
from sklearn.utils.validation import check_is_fitted

from glasswood.estimators.base import BaseTrees
from glasswood.estimators.structure import Census, Structure
from glasswood.estimators.targets import Classifier, Regressor
from glasswood.forest.impurity import gains_of, weakest_links


@dataclass(repr=False, eq=False, kw_only=True)
class TreeParameters:
    """Those that a tree and a forest share."""

    criterion: str
    max_depth: int | None = None
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    min_weight_fraction_leaf: float = 0.0
    max_features: float | str | None = None
    max_leaf_nodes: int | None = None
    min_impurity_decrease: float = 0.0
    ccp_alpha: float = 0.0
    monotonic_cst: Any = None
    categorical_features: Any = None
    random_state: int | np.random.RandomState | None = None


@dataclass(repr=False, eq=False, kw_only=True)
class BaseTree(TreeParameters, BaseTrees):
    fixed: ClassVar[dict[str, Any]] = {
        "n_estimators": 1,
        "bootstrap": False,
        "max_samples": None,
        "oob_score": False,
        "warm_start": False,
        "verbose": 0,
        "shrinkage": False,
        "is_exact": True,
    }

    splitter: str = "best"

    @cached_property
    def tree_(self) -> Structure:
        check_is_fitted(self)
        n_classes, census = (getattr(self, name, None) for name in ("n_classes_", "_census_"))
        return Structure(self.forest_, self._criterion, n_classes, census)

    def get_depth(self) -> int:
        return self.tree_.max_depth

    def get_n_leaves(self) -> int:
        return self.tree_.n_leaves

    def apply(self, X: Any) -> NDArray[np.int64]:
        """The number of the leaf that each row reaches."""
        return self._leaves(X)[:, 0]

    def decision_path(self, X: Any) -> Any:
        """A sparse (rows, nodes) matrix that marks the nodes which each row passes."""
        return self._paths(X)

    def cost_complexity_pruning_path(self, X: Any, y: Any, sample_weight: Any = None) -> Bunch:
        """The values of `ccp_alpha` at which the tree shrinks, and its leaves' impurity at each."""
        full = clone(self).set_params(ccp_alpha=0.0).fit(X, y, sample_weight)
        gains = gains_of(full.forest_.trees, self._criterion, full.n_outputs_)
        costs, losses = np.vstack([(0, 0), weakest_links(full.forest_.trees, gains)]).T
        impurities = full.tree_.impurity[0] - gains.sum() + losses.cumsum()
        return Bunch(ccp_alphas=costs, impurities=impurities.clip(min=0))

    def _remember(self, features: NDArray[Any], targets: NDArray[Any]) -> None:
        rows = slice(None) if self.bags_.pool is None else self.bags_.pool
        leaves = self.forest_.leaves(features[rows], self._n_threads)[:, 0]
        weights = self.bags_.weights if len(self.bags_.weights) else 1.0
        tree = self.forest_.trees
        self._census_ = Census.take(tree, leaves, targets[rows], weights, self._criterion)


@dataclass(repr=False, eq=False, kw_only=True)
class DecisionTreeRegressor(BaseTree, Regressor):
    """One tree that predicts a number. It tries every cut, and takes missing values."""

    criterion: str = "squared_error"


@dataclass(repr=False, eq=False, kw_only=True)
class DecisionTreeClassifier(BaseTree, Classifier):
    """One tree that predicts a class. It tries every cut, and takes missing values."""

    criterion: str = "gini"
    class_weight: Any = None
