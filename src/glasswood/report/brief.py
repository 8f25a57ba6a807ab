"""What a report is made from."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from glasswood.analysis.case import Case
from glasswood.data.splitting.design import Design
from glasswood.results.findings import Findings
from glasswood.results.ranking import Ranking, bars_of
from glasswood.results.result import Result
from glasswood.results.scores import Scores
from glasswood.results.verdict import Verdict


class Contents(NamedTuple):
    """The report's opening, which a terminal shows too."""

    summary: str  # what was fitted, on what
    data_notes: Sequence[str]
    verdict: Verdict
    score: Scores
    findings: Findings
    importance: Ranking


class Brief(NamedTuple):
    case: Case
    design: Design | None  # None for a model that was fitted elsewhere
    contents: Contents
    extras: Mapping[str, Result]
    levers: Result | None
    shows_rows: bool
    command: str
    telltales: frozenset[str]  # the columns whose values must not be shown

    @property
    def leaders(self) -> list[str]:
        """The columns that matter more than a useless one would, best first, one to a group."""
        ranking = self.contents.importance
        bars = bars_of(ranking.table)
        is_above = bars["importance"] > (ranking.noise_floor or math.inf)
        return bars.filter(bars["clear"] | is_above)["column"].to_list() if ranking.leaders else []

    @property
    def drivers(self) -> list[str]:
        """The leaders whose values may be shown."""
        return [name for name in self.leaders if name not in self.telltales]
