"""What a forest has learnt of its own errors. It holds no training row."""

from typing import TypeAlias

from glasswood.forest.chances import Chances
from glasswood.forest.intervals import Intervals
from glasswood.forest.spread import Evidence

Calibration: TypeAlias = Intervals | Chances

FEWEST_ROWS = 5


def calibration_from(
    evidence: Evidence, n_threads: int, *, has_classes: bool
) -> Calibration | None:
    """None if the rows are too few."""
    if len(evidence.targets) < FEWEST_ROWS:
        return None
    return Chances.fit(evidence) if has_classes else Intervals.fit(evidence, n_threads)
