"""What matters?"""

from collections.abc import Collection, Mapping
from typing import Any, TypeAlias

from glasswood.analysis.importance.methods import ROWS, Effort
from glasswood.analysis.importance.ranking import importance
from glasswood.analysis.importance.samples import On
from glasswood.analysis.importance.stability import stability
from glasswood.results.ranking import Ranking
from glasswood.results.stability import Stability
from glasswood.study.core import Core

Groups: TypeAlias = bool | Collection[Collection[str]] | Mapping[str, Collection[str]]


class Weighing(Core):
    def importance(
        self,
        rows: int | None = None,
        repeats: int | None = None,
        method: str = "permutation",
        *,
        on: On = "auto",
        groups: Groups = True,
        apart: bool = False,
        levels: str | Collection[str] | bool | None = None,
        where: Any = None,
    ) -> Ranking:
        """How much each column matters, best first.

        Args:
            rows: The most rows to judge on: 2,000, or 100 for SHAP on a model that is not trees.
            repeats: For each column, 3 shuffles or 1 refit.
            method: The rise in error by "permutation", or after a refit with method "drop"; its
                share of the fall in "impurity"; or the mean size of its "contribution".
            on: Shuffle "validation" or "out-of-bag" rows. "auto" takes the first, unless they are
                under 500 and held out at random.
            groups: Columns to measure together. True finds near-duplicates and one-hot sets.
            apart: Rank each part of a date, and each feature that `one_hot` made.
            levels: Rank the levels of these columns, or with True of every category.
            where: Only the rows that meet this condition, such as "YearMade > 1930".
        """
        case, effort = self._case.where(where), Effort(rows, repeats, on)
        groups, levels = self._spelt_groups(groups), self._spelt(levels)
        return importance(case, effort, method, groups=groups, apart=apart, levels=levels)

    def stability(
        self, refits: int = 5, *, rows: int = ROWS, groups: Groups = True, where: Any = None
    ) -> Stability:
        """Whether the ranking of `importance` repeats with other seeds and other rows."""
        return stability(self._case.where(where), refits, rows, self._spelt_groups(groups))

    def _spelt_groups(self, groups: Groups) -> Any:
        if isinstance(groups, Mapping):  # whose keys are titles, not columns
            return {title: self._spelt(columns) for title, columns in groups.items()}
        return self._spelt(groups)
