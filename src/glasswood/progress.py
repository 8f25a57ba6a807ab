"""A bar with the time left, for work that turns out to be long.

It is one line of plain text, which a notebook shows as a terminal does. Rich's bar would need
ipywidgets there, and would divert whatever is printed meanwhile.
"""

import math
import shutil
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from time import monotonic
from typing import TypeVar

from glasswood.wording import printable

Step = TypeVar("Step")

PATIENCE, PAUSE, STALE = 1.0, 0.1, 15.0
"""Seconds: before a bar appears, between its updates, and before an inner loop may replace it."""

BAR_WIDTH = 20


@dataclass
class Line:
    """The oldest loop has it, but only while it keeps drawing, so an abandoned one does no harm."""

    owner: float = math.inf  # when that loop started
    drawn: float = -math.inf
    width: int = 0
    is_hidden: bool = False

    def draw(self, started: float, doing: str, share: float) -> None:
        now = monotonic()
        wait = STALE if started > self.owner else PAUSE if started == self.owner else 0
        if self.is_hidden or now - self.drawn < wait:
            return
        minutes, seconds = divmod(math.ceil((now - started) * (1 / share - 1)), 60)
        bar = ("#" * int(BAR_WIDTH * share)).ljust(BAR_WIDTH, ".")
        text = f"{printable(doing)} [{bar}] {int(100 * share)}%, {minutes}:{seconds:02} left"
        text = text[: shutil.get_terminal_size().columns - 1]  # a wrapped line cannot be redrawn
        print(f"\r{text:{self.width}}", end="", file=sys.stderr, flush=True)
        self.owner, self.drawn, self.width = started, now, len(text)

    def erase(self, started: float) -> None:
        if started == self.owner and self.width:
            print(f"\r{'':{self.width}}\r", end="", file=sys.stderr, flush=True)
            self.owner, self.width = math.inf, 0


LINE = Line()


def tracked(steps: Iterable[Step], total: int, doing: str) -> Iterator[Step]:
    """Yield the steps. Only a terminal or a notebook gets a bar, and nested loops get one."""
    started = monotonic()
    try:
        for done, step in enumerate(steps, 1):
            yield step
            if done < total and monotonic() - started > PATIENCE and is_watched():
                LINE.draw(started, doing, done / total)
    finally:
        LINE.erase(started)


def is_watched() -> bool:
    is_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return is_notebook or bool(sys.stderr and sys.stderr.isatty())
