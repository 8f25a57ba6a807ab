"""A bar with the time left, for work that turns out to be long."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress

Step = TypeVar("Step")

PATIENCE = 1.0
"""Seconds before a bar appears."""

is_silenced: ContextVar[bool] = ContextVar("is_silenced", default=False)


def tracked(steps: Iterable[Step], total: int, doing: str) -> Iterator[Step]:
    """Yield the steps. Only a terminal or a notebook gets a bar, and only the outermost loop."""
    if is_silenced.get() or not (sys.stderr.isatty() or "ipykernel" in sys.modules):
        yield from steps
        return
    bar = Progress(console=Console(stderr=True), transient=True)
    task, started = bar.add_task(doing, total=total), time.monotonic()
    is_silenced.set(True)
    try:
        for step in steps:
            yield step
            bar.advance(task)
            if time.monotonic() - started > PATIENCE and not bar.finished:
                bar.start()
    finally:
        is_silenced.set(False)
        if bar.live.is_started:
            bar.stop()
