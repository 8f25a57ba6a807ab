"""The report's page."""

from collections.abc import Sequence
from typing import NamedTuple

from jinja2 import PackageLoader

from glasswood.results.result import TEMPLATES, Result

PAGES = TEMPLATES.overlay(loader=PackageLoader("glasswood.report"))


class Report(NamedTuple):
    title: str
    summary: str  # what was fitted, on what
    data_notes: Sequence[str]
    score: Result
    importance: Result
    drivers: dict[str, Result]  # the dependence on each leading column

    def to_html(self) -> str:
        return PAGES.get_template("report.html").render(report=self)
