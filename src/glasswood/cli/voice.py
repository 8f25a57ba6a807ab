"""The options of every command, and what they make of its output: text, JSON or silence."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from rich.console import Console, RenderableType
from rich.text import Text
from typer import Option

from glasswood import progress
from glasswood.cli.groups import Group
from glasswood.errors import check_count
from glasswood.wording import printable

if TYPE_CHECKING:
    from glasswood.results.result import Result

THREAD_LIMITS = "LOKY_MAX_CPU_COUNT", "POLARS_MAX_THREADS", "OMP_NUM_THREADS"
"""For the forest, which asks joblib; for tables; and for linear algebra. Each is read once."""


class Voice(NamedTuple):
    """A command speaks once, when its files are written, so a reader who leaves loses nothing."""

    as_json: bool
    is_quiet: bool

    def tell(self, facts: Mapping[str, Any], *parts: RenderableType) -> None:
        if self.as_json:
            print(as_json(facts), flush=True)
        elif not self.is_quiet:
            show(*parts)

    def answer(
        self, result: "Result", *more: str, data_notes: Sequence[str] = (), **facts: Any
    ) -> None:
        """For a command that asks one question, whose headline even --quiet keeps."""
        if self.as_json:
            self.tell(plain(result) | facts | ({"data_notes": data_notes} if data_notes else {}))
        elif self.is_quiet:
            show(result.headline)
        else:
            show(*data_notes, result, *more)


def show(*parts: RenderableType) -> None:
    """Text is the user's, so it is no markup; nor is it broken, which would spoil a path."""
    console = Console(color_system=None if os.environ.get("NO_COLOR") else "auto")
    for part in parts:
        if isinstance(part, str):
            console.print(Text(printable(part)), soft_wrap=True)
        else:
            console.print(part)


def as_json(facts: Mapping[str, Any]) -> str:
    """In ASCII, which any terminal can show, and with null for NaN and the infinities."""
    finite = json.loads(json.dumps(facts, default=plain), parse_constant=lambda _: None)
    return json.dumps(finite, indent=2)


def plain(value: Any) -> Any:
    """A path, a Result or a frame."""
    if isinstance(value, Path):
        return str(value)
    return json.loads(value.to_json() if hasattr(value, "to_json") else value.write_json())


def running_options(
    as_json: Annotated[bool, Option("--json", help="Print one JSON document instead.")] = False,
    quiet: Annotated[bool, Option("--quiet", "-q", help="No progress and no summary.")] = False,
    jobs: Annotated[int, Option(help="The most cores to use.", show_default="all")] = -1,
) -> Voice:
    if jobs != -1:
        os.environ.update(dict.fromkeys(THREAD_LIMITS, str(check_count("--jobs", jobs))))
    progress.LINE.is_hidden = quiet
    return Voice(as_json, quiet)


Speaking = Annotated[Voice, Group(running_options, "Running")]
