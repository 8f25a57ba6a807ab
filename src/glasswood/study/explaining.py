"""Why this prediction?"""

from typing import Any, cast

from glasswood.analysis.contributions import Method
from glasswood.analysis.explaining.difference import difference
from glasswood.analysis.explaining.explain import Explanation, explain
from glasswood.analysis.explaining.partitioned import explain_partitions
from glasswood.analysis.explaining.similar import similar
from glasswood.data.reading.frames import is_dask
from glasswood.results.breakdowns import Difference
from glasswood.results.neighbours import Neighbours
from glasswood.study.core import Core


class Explaining(Core):
    def explain(
        self,
        X: Any = None,
        method: Method | None = None,
        *,
        where: Any = None,
        rows: int | None = None,
        label: Any = None,
        apart: bool = False,
    ) -> Explanation:
        """Each column's contribution to each row's prediction.

        Args:
            X: A file, a frame, or one row as a dict. By default, a sample of the validation rows.
                A Dask DataFrame gets `columns`, `baseline`, and lazy `values` and `prediction`.
            method: "path", the default for trees, or "shap", the default for other models.
            where: A condition that the rows must meet, such as "YearMade > 1930".
            rows: Explain a sample of this many.
            label: The class that the table, the headline and the plot are about.
            apart: Keep the parts of a date, and one-hot levels, apart.
        """
        if is_dask(X):
            return cast(
                Explanation, explain_partitions(self._case.where(where), X, method, rows, apart)
            )
        return explain(self._case.where(where), X, method, rows, label, apart)

    def difference(self, row: Any, other: Any, *, label: Any = None) -> Difference:
        """Why one row's prediction is not the other's, shared among the columns that differ.

        `label` picks a class. By default it is the one that is predicted for `row`.
        """
        return difference(self._case, row, other, label)

    def similar(self, X: Any, k: int = 5, *, where: Any = None) -> Neighbours:
        """For each row of X, the `k` training rows that meet `where` and share most leaves."""
        return similar(self._case.where(where), X, k)
