"""Whether to rely on a model."""

from typing import Literal, NamedTuple

from rich.console import Group
from rich.text import Text

from glasswood.wording import printable


class Verdict(NamedTuple):
    rely: Literal["yes", "with care", "no"]
    advice: str  # the same, as a sentence
    performance: str  # the typical error, and the gain over the baseline
    reasons: tuple[str, ...]
    figures: dict[str, str]  # the few to remember, by name

    def __rich__(self) -> Group:
        lines = self.performance, *(f"- {reason}" for reason in self.reasons)
        return Group(Text(self.advice, style="bold"), *(Text(printable(it)) for it in lines))
