"""The layout of what a forest has learnt of its own errors."""

import numpy as np

from glasswood.forest.calibration import Calibration
from glasswood.forest.chances import Chances
from glasswood.forest.intervals import Intervals
from glasswood.forest.model import Forest
from glasswood.store.codecs import NUMBER, array, one_of, optional, record
from glasswood.store.container import require
from glasswood.store.trees import FOREST


def check_calibration(found: Calibration | None, forest: Forest, *, has_classes: bool) -> None:
    if isinstance(found, Chances):
        is_sound = has_classes and len(found.offsets) == forest.n_outputs and found.cushion > 0
        require(is_sound, "the calibration of chances does not fit the forest")
    elif found:
        reach, levels = found.reach, found.levels
        require(
            (has_classes, forest.n_outputs) == (False, 1)
            and (reach.n_features, reach.n_outputs) == (forest.n_features + 2, 2)
            and len(levels) == len(found.scores) > 0
            and ((levels > 0) & (levels < 1)).all(),
            "the calibration of intervals does not fit the forest",
        )


NUMBERS = array(np.float64)
INTERVALS = record(
    "Intervals",
    Intervals,
    reach=FOREST,
    levels=NUMBERS,
    scores=NUMBERS,
    floor=NUMBER,
    ceiling=NUMBER,
    steps=NUMBERS,
)
CHANCES = record("Chances", Chances, power=NUMBER, cushion=NUMBER, offsets=NUMBERS)
CALIBRATION = optional(one_of("Calibration", {Intervals: INTERVALS, Chances: CHANCES}))
