"""The forecast that anyone could make: the mean of like rows."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from glasswood.models.keys import Key, groups_of, refine


class Tier(NamedTuple):
    groups: NDArray[np.uint64]  # ascending
    means: NDArray[np.float64]  # (groups, outputs)

    @classmethod
    def fit(
        cls,
        groups: NDArray[np.uint64],
        targets: NDArray[Any],
        n_outputs: int,
        repeats: NDArray[np.int64] | None = None,
    ) -> Self:
        """With more outputs than one, the targets are classes and the means are their shares.

        Each row may stand for several: `repeats` counts them.
        """
        distinct, numbers = np.unique(groups, return_inverse=True)
        sizes = np.bincount(numbers, repeats)
        if n_outputs == 1:
            totals = np.bincount(numbers, targets if repeats is None else targets * repeats)
            return cls(distinct, (totals / sizes)[:, None])
        counts = np.bincount(numbers * n_outputs + targets, repeats, len(distinct) * n_outputs)
        counts = counts.reshape(-1, n_outputs)
        # One more row, of the usual shares, so that no small group rules a class out.
        return cls(distinct, (counts + counts.sum(axis=0) / sizes.sum()) / (sizes[:, None] + 1))

    def over(self, coarser: NDArray[np.float64], groups: NDArray[np.uint64]) -> NDArray[np.float64]:
        """The mean of each row's group, or the coarser prediction where the group is new."""
        places = np.searchsorted(self.groups[:-1], groups)
        return np.where((self.groups[places] == groups)[:, None], self.means[places], coarser)


@dataclass(frozen=True, eq=False)
class GroupMean:
    """A new group falls back on all the keys but the last, and so on. With no keys, a constant."""

    keys: tuple[Key, ...]
    tiers: tuple[Tier, ...]  # for no keys, the first, the first two, ...
    description: str
    idle: frozenset[int]  # the features that are no key

    @classmethod
    def fit(
        cls,
        features: NDArray[np.float64],
        targets: NDArray[Any],
        n_outputs: int,
        keys: tuple[Key, ...],
        description: str = "",
        repeats: NDArray[np.int64] | None = None,
    ) -> Self:
        groups = (groups_of(features, keys[:count]) for count in range(len(keys) + 1))
        tiers = tuple(Tier.fit(each, targets, n_outputs, repeats) for each in groups)
        return cls(keys, tiers, description, cls.idle_among(features.shape[1], keys))

    @staticmethod
    def idle_among(n_features: int, keys: tuple[Key, ...]) -> frozenset[int]:
        return frozenset(range(n_features)) - {key.features.start for key in keys}

    def predict(self, features: NDArray[np.float64]) -> NDArray[np.float64]:
        """(rows, outputs), on the model's scale."""
        groups = groups_of(features, ())
        predictions = np.repeat(self.tiers[0].means, len(features), axis=0)
        for key, tier in zip(self.keys, self.tiers[1:], strict=True):
            groups = refine(groups, features, key)
            predictions = tier.over(predictions, groups)
        return predictions
