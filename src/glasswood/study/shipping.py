"""Files to hand on."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from glasswood.analysis.summary import summary
from glasswood.files import check_destination, whole_file
from glasswood.report.page import Report
from glasswood.results.result import Result
from glasswood.study.judging import Judging
from glasswood.study.predicting import Predicting
from glasswood.study.seeing import Seeing

DRIVERS_IN_REPORT = 4


class Shipping(Judging, Seeing, Predicting):
    def report(
        self,
        path: str | os.PathLike[str] = "report.html",
        extras: Mapping[str, Result] | None = None,
    ) -> Path:
        """Write the score, the importances and the main drivers as one offline HTML file.

        `extras` are further Results to show after the score, such as a back-test, by heading.
        """
        destination = Path(path).expanduser()
        check_destination(destination, self._files)
        page = self.contents.to_html(extras or {})
        with whole_file(destination) as draft:
            draft.write_text(page, encoding="utf-8")
        return destination

    @cached_property
    def contents(self) -> Report:
        """The Results that the report shows."""
        ranking = self.importance()
        helpful = ranking.table.filter(ranking.table["importance"] > 0)
        return Report(
            title=f"What drives {self._case.target.name}",
            summary=summary(self._case, self._name),
            data_notes=self.notes,
            score=self.score(),
            splits=self.splits() if self._case.time else None,
            importance=ranking,
            drivers={name: self.dependence(name) for name in helpful["column"][:DRIVERS_IN_REPORT]},
        )
