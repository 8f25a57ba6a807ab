"""Something about the data or the model that its user should know."""

import math
from typing import NamedTuple

LARGEST_RATIO = 1_000
"""So that an error of 0 has a cost too."""


class Finding(NamedTuple):
    code: str  # stays the same from release to release, such as "leak-missing"
    columns: tuple[str, ...]
    sentence: str  # what was found, with its evidence
    next_step: str  # with the option that acts on it
    cost: float | None
    """How far the score misleads, or could improve. None where that was not measured."""


def cost_between(error: float, other: float) -> float:
    """|log of the ratio| of the error as it stands and that with the trouble set aside."""
    low, high = sorted([error, other])
    return math.log(high / max(low, high / LARGEST_RATIO)) if high else 0.0
