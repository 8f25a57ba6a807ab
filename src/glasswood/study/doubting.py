"""Where can the model be trusted?"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from glasswood.analysis.confidence import confidence
from glasswood.forest.intervals import check_share
from glasswood.results.confidence import Confidence
from glasswood.study.predicting import Predicting


class Doubting(Predicting):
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
        bounds = None
        if coverage is not None:
            coverage = check_share("coverage", coverage)
            if self.classes is None and self._calibrated.calibration:
                bounds = partial(self._calibrated.bounds, coverage=coverage)
        return confidence(self._case.where(where), by, groups, coverage, bounds)
