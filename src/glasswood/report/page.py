"""The report's page."""

from importlib.metadata import version

from jinja2 import ChoiceLoader, PackageLoader

from glasswood.progress import tracked
from glasswood.report.brief import Brief
from glasswood.report.exhibits import for_readers
from glasswood.report.sections import SECTIONS
from glasswood.results.result import TEMPLATES
from glasswood.threads import in_order

PAGES = TEMPLATES.overlay(
    loader=ChoiceLoader([PackageLoader("glasswood.report"), PackageLoader("glasswood.results")])
)
PAGES.filters["for_readers"] = for_readers


def to_html(brief: Brief) -> str:
    """One thread works out the next sections while this one draws."""
    found = in_order(lambda section: list(section.exhibits(brief)), SECTIONS, n_threads=1)
    found = tracked(found, len(SECTIONS), "Writing the report")
    shown = [
        (section, [(it, it.to_html()) for it in exhibits])
        for section, exhibits in zip(SECTIONS, found, strict=True)
        if exhibits
    ]
    return PAGES.get_template("report.html").render(
        brief=brief,
        contents=brief.contents,
        target=brief.case.target.name,
        sections=shown,
        settings=settings(brief),
    )


def settings(brief: Brief) -> dict[str, object]:
    case = brief.case
    found: dict[str, object] = {"Target": case.target.name, "Tested on": case.held_out}
    if brief.design:
        found |= {"Trees": case.forest.n_trees, "Fewest rows in a leaf": case.fitted.leaf_size}
    return found | {"Seed": case.subject.seed, "Glasswood": version("glasswood")}
