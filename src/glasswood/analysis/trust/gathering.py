"""All the findings, each cause once, the costliest first."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

import polars as pl

from glasswood.analysis.case import Case, remembered
from glasswood.analysis.metrics import loss_label
from glasswood.analysis.trust import oddities
from glasswood.analysis.trust.finding import Finding
from glasswood.progress import tracked
from glasswood.results.findings import COLUMNS, Findings
from glasswood.wording import counted

SOURCES = (oddities.findings,)

SYMPTOMS = {
    "duplicate-rows": ("row-order",),
    "shared-entities": ("row-order",),
}
"""For a code, the codes that its cause also sets off, on its columns or on none."""

UNMEASURED = 0.02
"""A finding with no cost ranks as if it had this one."""


@remembered
def gather(case: Case) -> Findings:
    found = [it for look in tracked(SOURCES, len(SOURCES), "Checking") for it in look(case)]
    ranked = sorted(causes_among(found), key=weight, reverse=True)
    rows = [
        (rank, it.code, column, it.sentence, it.next_step, it.cost)
        for rank, it in enumerate(ranked, 1)
        for column in it.columns or [None]
    ]
    return Findings(
        table=pl.DataFrame(rows, COLUMNS, orient="row"),
        headline=headline(ranked),
        notes=tuple(notes_on(case, ranked)),
    )


def causes_among(found: Sequence[Finding]) -> list[Finding]:
    return [it for it in found if not any(explains(other, it) for other in found)]


def explains(cause: Finding, effect: Finding) -> bool:
    is_symptom = any(fnmatchcase(effect.code, code) for code in SYMPTOMS.get(cause.code, ()))
    return is_symptom and set(effect.columns) <= set(cause.columns)


def weight(finding: Finding) -> float:
    return UNMEASURED if finding.cost is None else finding.cost


def headline(ranked: Sequence[Finding]) -> str:
    if not ranked:
        return "Nothing was found wrong with the data or the test."
    if ranked[0].cost == 0:
        points = counted(len(ranked), "small point")
        return f"Nothing was found that affects the score, only {points}."
    lead = "One finding" if len(ranked) == 1 else f"The worst of {len(ranked)} findings"
    return f"{lead}: {opening(ranked[0])}"


def opening(finding: Finding) -> str:
    """Its first sentence, which a full stop in a column's name does not end."""
    masked = finding.sentence
    for name in finding.columns:
        masked = masked.replace(name, "_" * len(name))
    return finding.sentence[: len(re.split(r"(?<=[.?]) ", masked)[0])]


def notes_on(case: Case, ranked: Sequence[Finding]) -> list[str]:
    notes = []
    if any(it.cost for it in ranked):
        notes.append(
            f"A cost is how far the error ({loss_label(case.target)}) would move, up or down, with "
            "the trouble set aside."
        )
    if not case.has_training:
        notes.append(
            "Only the validation rows were examined. To compare them with the training rows, "
            "pass train=(X, y) to from_model."
        )
    return notes
