"""What a report is made from."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from glasswood.analysis.case import Case
from glasswood.data.splitting.design import Design
from glasswood.results.findings import Findings
from glasswood.results.ranking import Ranking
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
        results = {
            key: json.loads(it.to_json()) for key, it in parts.items() if isinstance(it, Result)
        }
        return json.dumps(parts | results, ensure_ascii=False, indent=2)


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
    def drivers(self) -> list[str]:
        """The columns that clearly matter, and may be shown."""
        return [it for it in self.contents.importance.leaders if it not in self.telltales]
