"""Each tree's own order of the levels of some categories."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray


class Orders(NamedTuple):
    """In a forest of n features, a split on feature n + c cuts the places of category c."""

    features: NDArray[np.int64]  # (categories,): the features that number their levels
    first_slots: NDArray[np.int64]  # (categories + 1,): where each starts in a row of `places`
    places: NDArray[np.uint8]  # (trees, slots): a slot for each level, and one for missing

    @classmethod
    def of(cls, categories: Mapping[int, int]) -> Self:
        """For features with these numbers of levels, before any tree has placed them."""
        first_slots = np.cumsum([0, *(count + 1 for count in categories.values())])
        return cls(np.array(list(categories), np.int64), first_slots, np.empty((0, 0), np.uint8))

    @property
    def categories(self) -> dict[int, int]:
        counts = np.diff(self.first_slots) - 1
        return dict(zip(self.features.tolist(), counts.tolist(), strict=True))

    def slots(self, features: NDArray[Any]) -> NDArray[np.uint32]:
        """The slot of each row's level, as (rows, categories)."""
        if len(self.features) == 0:
            return np.empty((len(features), 0), np.uint32)
        n_levels = self.first_slots[1:] - self.first_slots[:-1] - 1
        levels = level_numbers(features[:, self.features], n_levels)
        return np.ascontiguousarray(levels + self.first_slots[:-1], np.uint32)


def renumber(nodes: NDArray[np.void], numbers: NDArray[np.int64]) -> None:
    """Have the nodes that ask about feature f ask about `numbers[f]`."""
    questions = nodes["question"]
    questions[:] = 2 * numbers.astype(np.uint32)[questions // 2] + questions % 2


def level_numbers(values: NDArray[Any], n_levels: int | NDArray[np.int64]) -> NDArray[np.int64]:
    """Missing is the last level. So is any other number, which a kernel must never look up."""
    return np.where((values >= 0) & (values < n_levels), values, n_levels).astype(np.int64)
