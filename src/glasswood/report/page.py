"""The report's page."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from jinja2 import PackageLoader

from glasswood.results.result import TEMPLATES, Result
from glasswood.results.scores import Scores

PAGES = TEMPLATES.overlay(loader=PackageLoader("glasswood.report"))


class Report(NamedTuple):
    title: str
    summary: str  # what was fitted, on what
    data_notes: Sequence[str]
    score: Scores
    splits: Result | None
    importance: Result
    drivers: dict[str, Result]  # the dependence on each leading column

    def to_html(self, extras: Mapping[str, Result]) -> str:
        return PAGES.get_template("report.html").render(report=self, extras=extras)
