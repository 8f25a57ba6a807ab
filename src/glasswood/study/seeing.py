"""What has the model learnt?"""

from glasswood.analysis.dependence import dependence
from glasswood.analysis.importance import importance
from glasswood.results.result import Result
from glasswood.study.core import Core


class Seeing(Core):
    def importance(self, rows: int = 2000, repeats: int = 3, method: str = "permutation") -> Result:
        """How much the validation error grows when each column is shuffled, largest first."""
        return importance(self._case, rows, repeats, method)

    def dependence(self, column: str, *, rows: int = 500, points: int = 20) -> Result:
        """The mean prediction, in the target's own units, as one column takes a range of values."""
        return dependence(self._case, column, rows, points)
