"""How do columns act, alone and together?"""

from collections.abc import Mapping, Sequence
from typing import Any

from glasswood.analysis import dependence, interactions
from glasswood.results.result import Result
from glasswood.study.core import Core


class Varying(Core):
    def dependence(
        self,
        column: str | Sequence[str],
        other: str | Sequence[str] | None = None,
        rows: int = 500,
        points: int = 20,
        *,
        values: Any = None,
        average: dependence.Average = "mean",
        method: dependence.Method = "partial",
        where: Any = None,
    ) -> Result:
        """The mean prediction, in the target's own units, as a column or two take many values.

        For one column, the answer also has `lines`, `shapes` and `observed`.

        Args:
            column: A name; or one-hot columns to take as one, as a list or as "Soil_Type*".
            other: A second column, for a heat map.
            rows: How many rows are given each value.
            points: The most values of a column, besides missing.
            values: Values of one's own for `column`, or a dict of such lists by name.
            average: "mean" or "median".
            method: "local" for accumulated local effects, which suit correlated columns.
            where: SQL text or a Polars expression, to look at some rows only.
        """
        case, (column, other) = self._case.where(where), self._spelt([column, other])
        values = self._spelt(values) if isinstance(values, Mapping) else values
        options = dependence.Options(rows, points, values, average, method)
        if other is None:
            return dependence.dependence(case, column, options)
        return dependence.two_way_dependence(case, column, other, options)

    def interactions(
        self,
        columns: int | Sequence[str] | None = None,
        *,
        rows: int | None = None,
        points: int | None = None,
        method: interactions.Method = "h",
        where: Any = None,
    ) -> Result:
        """Pairs of columns, by how much they do together beyond the sum of their own effects.

        Args:
            columns: Those to pair, or how many of the most active: 12 for trees, otherwise 8.
            rows: How many rows are averaged over: 200 for trees, otherwise 60.
            points: The most values of a column: 16 for trees, otherwise 8.
            method: "h" for Friedman's H, or "path" for sets of columns along the trees' paths.
            where: SQL text or a Polars expression, to look at some rows only.
        """
        columns = self._spelt(columns)
        return interactions.interactions(self._case.where(where), columns, rows, points, method)
