"""Which columns would not be known at the moment of prediction?

No table says when a value became known, so a leak is only a suspicion, and is put as a question.
"""

import polars as pl

from glasswood.analysis.case import Case
from glasswood.analysis.judging import Judged, judge
from glasswood.analysis.metrics import loss_label
from glasswood.analysis.phrases import series
from glasswood.analysis.trust.finding import Finding, cost_between
from glasswood.analysis.trust.leaks.caveat import (
    MOST_ROWS,
    MOST_TREES,
    judge_without,
    remedy,
    unaided,
)
from glasswood.analysis.trust.leaks.leak import MOST_NAMED, Leak, question
from glasswood.analysis.trust.leaks.search import leaks, suspects
from glasswood.analysis.verdicts import feat, figure
from glasswood.models.learner import FOREST
from glasswood.progress import tracked
from glasswood.results.leakage import Leakage

MOST_REFITS = 8
COLUMNS = {"column": str, "kind": str, "question": str, "evidence": str}
ERRORS = {"error_with": float, "error_without": float}


def leakage(case: Case) -> Leakage:
    found, stands = leaks(case), judge(case, [FOREST])[FOREST]
    without = unaided(case) if found else None
    errors = errors_with_each(case, found, stands)
    rows = [
        (
            name,
            leak.kind.value,
            question(leak.columns),
            leak.evidence,
            error,
            without and without.loss.value,
        )
        for leak, error in zip(found, errors, strict=True)
        for name in leak.columns
    ]
    return Leakage(
        table=pl.DataFrame(rows, COLUMNS | ERRORS, orient="row"),
        headline=headline(case, suspects(found), stands, without),
        notes=tuple(notes(case, found, without)),
        error=stands.loss.value,
        axis_label=f"Error ({loss_label(case.target)}); lower is better",
    )


def findings(case: Case) -> list[Finding]:
    """Suspects stand in for each other, so each has the cost of them all."""
    if not (found := leaks(case)):
        return []
    cost, effect = None, ""
    if without := unaided(case):
        stands = judge(case, [FOREST])[FOREST]
        cost = cost_between(stands.loss.value, without.loss.value)
        effect = f" {contrast(case, suspects(found), stands, without)}"
    return [
        Finding(
            leak.kind.code,
            leak.columns,
            f"{question(leak.columns)} {leak.evidence}{effect}",
            remedy(case, leak.columns),
            cost,
        )
        for leak in found
    ]


def errors_with_each(case: Case, found: list[Leak], stands: Judged) -> list[float | None]:
    """With one leak's columns, and no other suspect."""
    errors: list[float | None] = [None] * len(found)
    for at in tracked(range(n_refits := min(len(found), MOST_REFITS)), n_refits, "Refitting"):
        others = suspects(found[:at] + found[at + 1 :])
        judged = judge_without(case, others) if others else stands
        errors[at] = judged.loss.value if judged else None
    return errors


def headline(case: Case, names: list[str], stands: Judged, without: Judged | None) -> str:
    if not names:
        return f"No column looks as if it gives {case.target.name} away."
    return question(names) + (f" {contrast(case, names, stands, without)}" if without else "")


def contrast(case: Case, names: list[str], stands: Judged, without: Judged) -> str:
    return (
        f"Without {series(names, most=MOST_NAMED)}, the {case.noun} "
        f"{feat(case.target, without, 'about ')}, against {figure(case.target, stands)} now."
    )


def notes(case: Case, found: list[Leak], without: Judged | None) -> list[str]:
    said = [f"{question(leak.columns)} {leak.evidence}" for leak in found]
    if found:
        said.append(f"Nothing was dropped. {remedy(case, suspects(found))}")
        said.append(
            f"Errors are the {loss_label(case.target)} on {case.held_out}: with a suspect and its "
            f"partners but no other, and with none. A refit has at most {MOST_ROWS:,} rows and, "
            f"for a forest, {MOST_TREES} trees."
            if without
            else "A score without them takes a model that can be fitted again, and train=(X, y)."
        )
    if case.known:
        said.append(f"Taken as known in advance: {series(case.known)}.")
    kind = "training" if case.has_training else "validation"
    return [
        *said,
        f"The evidence is from a sample of the {kind} rows. A column that comes too late but "
        "predicts only modestly leaves no sign in them.",
    ]
