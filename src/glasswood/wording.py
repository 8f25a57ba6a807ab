"""Numbers, counts and users' text, as people read them."""

import math
import re
from datetime import datetime, time

# Control characters can steer a terminal, and direction overrides can reorder what follows them.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
TIMES = "\N{MULTIPLICATION SIGN}"


def printable(text: str) -> str:
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def shortened(text: str, most: int) -> str:
    """A long name loses its middle, since ends tell names apart."""
    return text if len(text) <= most else f"{text[: most - most // 3 - 1]}…{text[-(most // 3) :]}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def rounded(number: float) -> str:
    """A measured figure: three significant digits, or all those before the point."""
    if number == 0 or not math.isfinite(number) or not 1e-4 <= abs(number) < 1e15:
        return f"{number:.3g}"
    return f"{number:,.{max(0, 2 - math.floor(math.log10(abs(number))))}f}"


def with_error(number: float, error: float) -> str:
    """A figure and its standard error, both cut off where the error's first digit stands."""
    if not (1e-6 * max(1, abs(number)) <= error < 1e15):
        return f"{rounded(number)} ±\N{NO-BREAK SPACE}{error:.1g}"
    digits = max(0, -math.floor(math.log10(error / 2)))  # 0.1 would be too coarse for 0.14
    digits += error < abs(number) < 10 ** (2 - digits)  # 36 ± 2 beside 38 ± 2 says too little
    return f"{number:z,.{digits}f} ±\N{NO-BREAK SPACE}{error:,.{digits}f}"


def percent(share: float) -> str:
    # Rounding 99.6% to 100% would claim more than was found.
    digits = 0 if 0.095 <= abs(share) <= 0.99 or abs(share) >= 1 or share == 0 else 1
    return f"{share:z,.{digits}%}"


def as_growth(logarithm: float) -> str:
    """A percentage, or from a doubling on a factor."""
    if logarithm < math.log(2) - 1e-9:
        return percent(round(math.expm1(logarithm), 3) or 0)
    return f"{TIMES}{float(f'{math.exp(logarithm):.2g}'):,g}"


def as_typed(value: object) -> str:
    """A value from the user's table, unrounded, and without separators that would spoil a year."""
    if value is None:
        return "(missing)"
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return printable(str(value))
