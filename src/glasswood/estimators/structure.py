"""One tree, as the arrays of scikit-learn's `tree_`."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.forest.impurity import CriterionName, gains_by_feature, gains_of, impurities_at
from glasswood.forest.model import Forest
from glasswood.kernels.nodes import Trees

NO_CHILD, UNDEFINED = -1, -2


class Census(NamedTuple):
    """What only the training rows can tell about the leaves. A forest spares the memory."""

    sizes: NDArray[np.int64]  # (nodes,): 0 but in leaves
    impurities: NDArray[np.float64]  # (nodes,): times the weight; 0 but in leaves

    @classmethod
    def take(
        cls,
        tree: Trees,
        leaves: NDArray[np.int64],
        targets: NDArray[Any],
        weights: NDArray[np.float64] | float,
        criterion: CriterionName,
    ) -> "Census":
        each = impurities_at(tree.values, leaves, targets, criterion) * weights
        n_nodes = len(tree.nodes)
        sums = np.bincount(leaves, each, n_nodes).astype(np.float64)
        return cls(np.bincount(leaves, minlength=n_nodes), sums)


class Structure:
    """Features are the Schema's. A split on a set of levels has the threshold NaN."""

    def __init__(
        self, forest: Forest, criterion: CriterionName, n_classes: Any, census: Census | None
    ) -> None:
        self._forest, self._criterion, self._census = forest, criterion, census
        nodes, values, self.weighted_n_node_samples = forest.trees
        lefts, asked = nodes["left"].astype(np.int64), nodes["question"] // 2
        is_leaf = lefts == np.arange(len(nodes))
        self.node_count, self.n_leaves = len(nodes), int(is_leaf.sum())
        self.children_left = np.where(is_leaf, NO_CHILD, lefts)
        self.children_right = np.where(is_leaf, NO_CHILD, lefts + 1)
        self.feature = np.where(is_leaf, UNDEFINED, forest.sources[asked])
        thresholds = np.where(asked < forest.n_features, nodes["threshold"], np.nan)
        self.threshold = np.where(is_leaf, UNDEFINED, thresholds)
        self.missing_go_to_left = (~is_leaf & (nodes["question"] % 2 == 0)).astype(np.uint8)
        self.n_classes = np.array(n_classes or [1] * forest.n_outputs, ndmin=1)
        self.n_features, self.n_outputs = forest.n_features, len(self.n_classes)
        self.value = np.zeros((len(nodes), self.n_outputs, self.n_classes.max()))
        self.value[:, np.arange(self.n_classes.max()) < self.n_classes[:, None]] = values

    @property
    def max_depth(self) -> int:
        return len(self._splits_by_depth())

    @property
    def n_node_samples(self) -> NDArray[np.int64]:
        return self._summed_upwards(self._known.sizes.copy())

    @property
    def impurity(self) -> NDArray[np.float64]:
        weights = self.weighted_n_node_samples
        gains = weights[0] * gains_of(self._forest.trees, self._criterion, self.n_outputs)
        totals: NDArray[np.float64] = self._summed_upwards(self._known.impurities + gains)
        return totals / weights

    def apply(self, features: Any) -> NDArray[np.int64]:
        return self._forest.leaves(np.asarray(features), 1)[:, 0]

    def compute_feature_importances(self, normalize: bool = True) -> NDArray[np.float64]:
        gains = gains_by_feature(self._forest, 0, self._criterion, self.n_outputs)
        return gains / (gains.sum() or 1) if normalize else gains

    @property
    def _known(self) -> Census:
        if self._census is None:
            raise AttributeError(
                "Only a tree that was fitted alone keeps n_node_samples and impurity. Use "
                "weighted_n_node_samples, or count rows with decision_path."
            )
        return self._census

    def _summed_upwards(self, own: NDArray[Any]) -> NDArray[Any]:
        for splits in reversed(self._splits_by_depth()):
            own[splits] += own[self.children_left[splits]] + own[self.children_right[splits]]
        return own

    def _splits_by_depth(self) -> list[NDArray[np.int64]]:
        found, nodes = [], np.zeros(1, np.int64)
        while len(splits := nodes[self.children_left[nodes] != NO_CHILD]):
            found.append(splits)
            nodes = np.concatenate([self.children_left[splits], self.children_right[splits]])
        return found
