"""All the findings, each cause once, the costliest first."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

import polars as pl

from glasswood.analysis.case import Case, remembered
from glasswood.analysis.metrics import loss_label
from glasswood.analysis.phrases import series
from glasswood.analysis.trust import diagnosis, drift, extrapolation, leaks, oddities
from glasswood.analysis.trust.finding import Finding
from glasswood.results.findings import COLUMNS, Findings
from glasswood.wording import counted

SOURCES = leaks, oddities, extrapolation, diagnosis, drift

STRANGENESS = "drift", "unfamiliar-rows"
SYMPTOMS = {
    "placeholder-target": (*STRANGENESS, "drift-harmful", "changed-world", "leak-*"),
    "duplicate-rows": ("row-order",),
    "shared-entities": ("row-order",),
    "undeclared-time": ("row-order",),
    "leak-*": (*STRANGENESS, "id-column"),
    "extrapolation": (*STRANGENESS, "drift-harmful", "changed-world", "id-column"),
    "drift-harmful": (*STRANGENESS, "id-column"),
    "id-column": STRANGENESS,
    "changed-world": STRANGENESS,
    "new-groups": STRANGENESS,
    "unfamiliar-rows": ("drift",),
}
"""For a code, the codes that its cause also sets off, on mostly the same columns or none."""

MOST_ALIKE = 3
UNMEASURED = 0.02
"""A finding with no cost ranks as if it had this one."""


@remembered
def gather(case: Case) -> Findings:
    found = [it for source in SOURCES for it in source.findings(case)]
    causes = [it for it in found if not is_symptom(it, found)]
    ranked = sorted(condensed(causes), key=weight, reverse=True)
    symptoms = [it for it in found if it not in causes]
    rows = [
        (rank, it.code, column, it.sentence, it.next_step, it.cost)
        for rank, it in enumerate(ranked, 1)
        for column in it.columns or [None]
    ]
    return Findings(
        table=pl.DataFrame(rows, COLUMNS, orient="row"),
        headline=headline(ranked),
        notes=tuple(notes_on(case, ranked, symptoms)),
    )


def is_symptom(finding: Finding, found: Sequence[Finding]) -> bool:
    causes = [
        other
        for cause, symptoms in SYMPTOMS.items()
        if any(fnmatchcase(finding.code, code) for code in symptoms)
        for other in found
        if fnmatchcase(other.code, cause)
    ]
    shared = set(finding.columns) & {name for it in causes for name in it.columns}
    return bool(causes) and (not finding.columns or 2 * len(shared) > len(finding.columns))


def condensed(found: Sequence[Finding]) -> Iterator[Finding]:
    """Many findings with one code and one cost become one."""
    alike = defaultdict(list)
    for finding in found:
        alike[finding.code, finding.cost].append(finding)
    for first, *others in alike.values():
        names = [name for it in others for name in it.columns]
        if len(others) < MOST_ALIKE or first.cost is None:
            yield from (first, *others)
        else:
            yield first._replace(
                columns=(*first.columns, *names),
                sentence=f"{first.sentence} Much the same goes for {series(names, most=6)}.",
                next_step=f"{first.next_step} Likewise for the others.",
            )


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
    """Up to its first full stop, unless that is in a column's name."""
    masked = finding.sentence
    for name in finding.columns:
        masked = masked.replace(name, "_" * len(name))
    return finding.sentence[: masked.find(". ") + 1 or None]


def notes_on(case: Case, ranked: Sequence[Finding], symptoms: Sequence[Finding]) -> list[str]:
    notes = []
    if any(it.cost for it in ranked):
        notes.append(
            f"A cost is how far the error ({loss_label(case.target)}) would move, up or down, with "
            "the trouble set aside."
        )
    if symptoms:
        codes = series(dict.fromkeys(it.code for it in symptoms))
        notes.append(f"Left out, since what is listed may explain it: {codes}.")
    if not case.has_training:
        notes.append(
            "Only the validation rows were examined. To compare them with the training rows, "
            "pass train=(X, y) to from_model."
        )
    return notes
