"""A forest's features, made fit for models that take no level numbers, and perhaps no NaN."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from glasswood.data.encoding.expansion import median

MOST_LEVELS, MOST_INDICATORS = 100, 1_000
"""For one column, and for all together. The commonest levels get them."""

MOST_INDICATOR_CELLS = 100_000_000


@dataclass(frozen=True, eq=False)
class Adapter:
    """Gives the numbers, then a 0/1 feature for each common level, then flags that mark gaps."""

    numbers: NDArray[np.int64]  # the features that are not levels
    ends: NDArray[np.float64]  # (2, numbers): the finite extremes, which stand in for ±inf
    fills: NDArray[np.float64]  # (numbers,): NaN where gaps stay
    levels: NDArray[np.int64]  # (2, indicators): the feature and the level that each marks
    flagged: NDArray[np.int64]

    @classmethod
    def fit(cls, features: NDArray[Any], categories: Mapping[int, int], model: Any) -> Self:
        """`categories` gives the number of levels of each feature that numbers levels from 0."""
        is_level = np.isin(np.arange(features.shape[1]), list(categories))
        numbers, gaps = np.flatnonzero(~is_level), np.isnan(features)
        values = features[:, numbers].astype(np.float64, copy=False)
        values[np.isinf(values)] = np.nan
        ends = np.nan_to_num([np.fmin.reduce(values), np.fmax.reduce(values)])
        is_flagged = gaps.any(axis=0) & ~gaps.all(axis=0)
        if takes_gaps(model):
            fills, is_flagged = np.full(len(numbers), np.nan), is_flagged & is_level
            fills[gaps.all(axis=0)[numbers]] = 0  # few models can make anything of an empty column
        else:
            fills = np.array([median(column) for column in values.T])
        levels = commonest_levels(features, categories)
        return cls(numbers, ends, fills, levels, np.flatnonzero(is_flagged))

    def apply(self, features: NDArray[Any]) -> NDArray[np.float64]:
        values = features[:, self.numbers]
        values = np.where(np.isinf(values), values.clip(*self.ends), values)
        values = np.where(np.isnan(values), self.fills, values)
        indicators = [features[:, feature] == level for feature, level in self.levels.T]
        return np.column_stack([values, *indicators, np.isnan(features[:, self.flagged])])


def commonest_levels(features: NDArray[Any], categories: Mapping[int, int]) -> NDArray[np.int64]:
    found = []
    for feature in categories:
        codes = features[:, feature]
        counts = np.bincount(codes[~np.isnan(codes)].astype(np.int64))
        common = np.argsort(-counts, kind="stable")[: min(MOST_LEVELS, np.count_nonzero(counts))]
        found += [(-counts[level], feature, level) for level in common]
    room = min(MOST_INDICATORS, max(MOST_INDICATOR_CELLS // len(features), len(categories)))
    kept = sorted((feature, level) for _, feature, level in sorted(found)[:room])
    return np.array(kept, np.int64).reshape(-1, 2).T


def takes_gaps(model: Any) -> bool:
    """A pipeline does if every step does, as far as the first imputer."""
    for step in steps_of(model):
        if not (hasattr(step, "__sklearn_tags__") and get_tags(step).input_tags.allow_nan):
            return False
        if type(step).__module__.startswith("sklearn.impute"):
            break
    return True


def steps_of(model: Any) -> list[Any]:
    if not isinstance(model, Pipeline):
        return [] if model in (None, "passthrough") else [model]
    return [step for _, part in model.steps for step in steps_of(part)]
