"""What can be asked of any fitted trees, beyond their predictions."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.utils.validation import check_is_fitted

from glasswood.estimators import parameters
from glasswood.estimators.tables import TakesTables
from glasswood.forest.impurity import CriterionName, gains_by_feature
from glasswood.forest.model import Forest


class Inspectable(TakesTables):
    CACHES = *TakesTables.CACHES, "_members_", "tree_"

    criteria: ClassVar[dict[str, CriterionName]]
    fixed: ClassVar[dict[str, Any]]
    """The settings that are not parameters of this kind of estimator."""

    criterion: str
    forest_: Forest
    n_outputs_: int

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's share of the fall in impurity, averaged over the trees.

        This favours columns of many values. `Study.importance` does not.
        """
        check_is_fitted(self)
        forest, shares = self.forest_, np.zeros(self.forest_.n_features)
        for number in range(forest.n_trees):
            gains = gains_by_feature(forest, number, self._criterion, self.n_outputs_)
            shares += gains / (gains.sum() or 1)
        if self.schema_:
            shares = np.array([shares[span].sum() for span in self.schema_.features_of.values()])
        return shares / (shares.sum() or 1)

    def _leaves(self, X: Any) -> NDArray[np.int64]:
        features = self._features(X)
        return self.forest_.leaves(features, self._n_threads)

    def _paths(self, X: Any) -> Any:
        """A sparse (rows, nodes) matrix that marks the nodes which each row passes."""
        nodes = self._leaves(X)
        n_rows, parents = len(nodes), self.forest_.parents()
        rows, nodes = np.arange(n_rows).repeat(nodes.shape[1]), nodes.ravel()
        passed = []
        while len(nodes):
            passed.append((rows, nodes))
            has_parent = parents[nodes] >= 0
            rows, nodes = rows[has_parent], parents[nodes[has_parent]]
        places = tuple(map(np.concatenate, zip(*passed, strict=True)))
        return csr_matrix((np.ones_like(places[0]), places), shape=(n_rows, len(parents)))

    def _mean_of_trees(self, X: Any) -> NDArray[np.float64]:
        features = self._features(X)
        return self.forest_.predict(features, self._n_threads)

    def _each_tree(self, X: Any) -> NDArray[np.float64]:
        features = self._features(X)
        return self.forest_.predict_each_tree(features, self._n_threads)

    @property
    def _settings(self) -> dict[str, Any]:
        return self.fixed | vars(self)

    @property
    def _is_forest(self) -> bool:
        return "n_estimators" not in self.fixed

    @property
    def _criterion(self) -> CriterionName:
        return self.criteria[parameters.check_choice("criterion", self.criterion, self.criteria)]

    @property
    def _n_threads(self) -> int:
        return parameters.resolve_threads(getattr(self, "n_jobs", None))

    @property
    def _idle(self) -> tuple[int, ...]:
        return self.forest_.idle

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "forest_")
