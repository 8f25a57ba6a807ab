"""Stretches of time to hold out."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from glasswood.data.clock import Clock, Span, Ticks
from glasswood.errors import InputError

Alignment: TypeAlias = Literal["weekday", "day of month"]

LONGEST_WAIT = 63
"""Days within which any weekday or day of the month comes round."""


class Window(NamedTuple):
    after: float  # the last tick before it
    until: float  # its own last tick


def latest_share(clock: Clock, ticks: Ticks, share: float) -> Span:
    """As near to that share of the rows as can be, with no period on both sides."""
    periods, sizes = np.unique(ticks, return_counts=True)
    if len(periods) < 2:
        raise InputError(
            f"The time column {clock.name!r} is always {clock.say(periods[0])}, so no rows are "
            "later than others. Choose another column, or leave out --time."
        )
    rows_from = np.cumsum(sizes[::-1])[::-1]
    first = 1 + int(np.abs(rows_from[1:] - share * len(ticks)).argmin())
    return Span(len(periods) - first, "periods")


def span_of(other_ticks: Ticks, periods: Ticks) -> Span:
    """The length of another table's period, whose last row lasts for one step of ours."""
    return Span(float(np.ptp(other_ticks) + np.diff(periods).min(initial=np.ptp(periods))))


def next_window(
    clock: Clock, periods: Ticks, until: float, span: Span, like: tuple[Alignment, float] | None
) -> Window:
    """The latest window that ends by `until`, and that starts on a day like the given one."""
    ends = until - np.arange(LONGEST_WAIT if like else 1.0)
    befores = clock.before(ends, span, periods)
    chosen = 0
    if like and np.isfinite(befores[0]):
        alignment, day = like
        days = clock.times(np.append(day, befores[np.isfinite(befores)] + 1)).dt
        wanted, *found = days.weekday() if alignment == "weekday" else days.day()
        if wanted not in found:
            return Window(-np.inf, until)
        chosen = found.index(wanted)
    return Window(float(befores[chosen]), float(ends[chosen]))
