"""Where can the model be trusted?"""

from collections.abc import Sequence
from typing import Any

from glasswood.analysis.confidence import confidence
from glasswood.results.confidence import Confidence
from glasswood.study.core import Core


class Doubting(Core):
    def confidence(
        self,
        by: str | Sequence[str] | None = None,
        *,
        where: Any = None,
        coverage: float | None = 0.9,
        groups: int | None = None,
    ) -> Confidence:
        """Error, bias, spread between trees and interval coverage, in groups of validation rows.

        Args:
            by: Up to three columns that make the groups. Without it, the segments where the model
                is worst are found.
            where: Which rows to look at, such as "YearMade > 1930" or {"region": "North"}.
            coverage: That of the intervals. None leaves them out, and so needs no calibration.
            groups: The most levels or ranges of each column.
        """
        return confidence(self._case.where(where), self._spelt(by), groups, coverage)
