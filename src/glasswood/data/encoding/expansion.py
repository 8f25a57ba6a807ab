"""One-hot features and filled gaps, for models that take neither level numbers nor NaN."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.encoding.columns import CategoryColumn, Column
from glasswood.data.encoding.options import EncodeOptions
from glasswood.wording import as_typed


@dataclass(frozen=True)
class Expansion:
    """What becomes of one column's features."""

    n_indicators: int = 0  # these replace the level's number, and are all 0 for a gap
    fills: tuple[float, ...] = ()  # one for each feature
    has_flag: bool = False  # a last feature marks the gaps

    @classmethod
    def fit(cls, column: Column, values: pl.Series, options: EncodeOptions) -> Self | None:
        """None if the features stay as they are."""
        n_levels = count_unordered_levels(column)
        n_indicators = n_levels if n_levels <= options.one_hot else 0
        if not options.fill_median:
            return cls(n_indicators) if n_indicators else None
        features = [feature.to_numpy() for feature in column.encode(values)]
        typical = commonest if n_levels else median
        fills = () if n_indicators else tuple(map(typical, features))
        is_missing = np.isnan(features[0])
        return cls(n_indicators, fills, has_flag=bool(is_missing.any() and not is_missing.all()))

    def names(self, column: Column) -> list[str]:
        names = column.feature_names
        if self.n_indicators and isinstance(column, CategoryColumn):
            names = [f"{column.name}={as_typed(level)}" for level in column.values]
        return [*names, f"{column.name} (missing)"] if self.has_flag else names

    def apply(self, features: list[NDArray[Any]]) -> list[NDArray[Any]]:
        is_missing = np.isnan(features[0])
        if self.n_indicators:
            features = [features[0] == code for code in range(self.n_indicators)]
        else:
            pairs = zip(features, self.fills, strict=True)
            features = [np.where(is_missing, fill, feature) for feature, fill in pairs]
        return [*features, is_missing] if self.has_flag else features


def count_unordered_levels(column: Column) -> int:
    return len(column.levels) if isinstance(column, CategoryColumn) and not column.is_ordered else 0


def median(feature: NDArray[np.float64]) -> float:
    finite = feature[np.isfinite(feature)]
    return 2 * float(np.median(finite / 2)) if len(finite) else 0.0  # halved so as not to overflow


def commonest(codes: NDArray[np.float64]) -> float:
    return float(np.bincount(codes[~np.isnan(codes)].astype(np.int64)).argmax())
