"""A reason to doubt that some columns are known when a prediction is made."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from glasswood.analysis.phrases import series
from glasswood.analysis.trust.leaks.statistics import Floats

MOST_NAMED = 5


class Kind(StrEnum):
    MISSING = "missing"
    DISGUISE = "disguise"
    PARTS = "parts"
    TOO_GOOD = "too good"
    PROXY = "proxy"

    @property
    def code(self) -> str:
        return f"leak-{self.replace(' ', '-')}"


class Trace(NamedTuple):
    """A telling quantity in the sampled rows, which other columns may tell as well."""

    name: str
    values: Floats


class Leak(NamedTuple):
    columns: tuple[str, ...]  # of several, it is enough that one comes too late
    kind: Kind
    evidence: str  # a sentence
    trace: Trace | None = None


def question(names: Sequence[str]) -> str:
    if len(names) == 1:
        return f"Is {names[0]} known before the outcome?"
    return f"Are {series(names, most=MOST_NAMED)} known before the outcome?"
