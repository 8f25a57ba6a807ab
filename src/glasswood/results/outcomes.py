"""The target of some rows, as a chart colours them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.data.target import Target

if TYPE_CHECKING:
    from glasswood.plots.colours import Colours

MOST_POINTS = 2_000


@dataclass(frozen=True, eq=False)
class Outcomes:
    values: pl.Series  # in the user's own units or names
    are_classes: bool
    is_log: bool = False

    @classmethod
    def of(cls, target: Target, encoded: NDArray[Any]) -> Self:
        if target.classes is not None:
            return cls(target.classes.gather(encoded).alias(target.name), are_classes=True)
        return cls(pl.Series(target.name, target.in_own_units(encoded)), False, target.is_log)

    def colours(self) -> "Colours":
        from glasswood.plots.colours import ClassColours, ScaleColours

        return (
            ClassColours(self.values)
            if self.are_classes
            else ScaleColours(self.values, self.is_log)
        )

    def drawn(self, among: NDArray[np.int64]) -> NDArray[np.int64]:
        """A sample of these rows. Rarer classes come later, so that they are drawn on top."""
        rows = sample_points(among)
        if not self.are_classes:
            return rows
        sizes = self.values.gather(rows).to_frame("class").select(pl.len().over("class"))
        return rows[np.argsort(sizes.to_series().to_numpy() < 0.1 * len(rows), kind="stable")]


def sample_points(rows: NDArray[np.int64]) -> NDArray[np.int64]:
    """In no order, so that those drawn last are as typical as any."""
    return np.random.default_rng(0).choice(rows, min(len(rows), MOST_POINTS), replace=False)
