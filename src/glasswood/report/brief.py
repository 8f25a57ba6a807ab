"""What a report is made from."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from glasswood.analysis.case import Case
from glasswood.analysis.sketches import lightened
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

    def to_json(self) -> str:
        parts = self._asdict() | {"verdict": self.verdict._asdict()}
        return json.dumps(
            parts, ensure_ascii=False, indent=2, default=lambda it: json.loads(it.to_json())
        )


@dataclass(frozen=True)
class Brief:
    case: Case
    design: Design | None  # None for a model that was fitted elsewhere
    contents: Contents
    extras: Mapping[str, Result]
    levers: Result | None
    shows_rows: bool
    command: str
    telltales: frozenset[str]  # the columns whose values must not be shown

    @cached_property
    def doubted(self) -> Case:
        """What segments, intervals and chances are checked on."""
        return lightened(self.case, self.design)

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
