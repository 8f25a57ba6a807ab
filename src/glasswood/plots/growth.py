"""Logarithms as people read them, in charts and tables alike."""

import math

from glasswood.wording import percent

TIMES = "\N{MULTIPLICATION SIGN}"


def as_growth(logarithm: float) -> str:
    """A percentage, or from a doubling on a factor."""
    if logarithm < math.log(2) - 1e-9:
        return percent(round(math.expm1(logarithm), 3) or 0)
    return f"{TIMES}{float(f'{math.exp(logarithm):.2g}'):,g}"
