"""Why does the model err: a changed world, new groups, overfitting, or too little signal?"""

import polars as pl

from glasswood.analysis.case import Case, remembered
from glasswood.analysis.judging import Gap, Judged
from glasswood.analysis.metrics import loss_label
from glasswood.analysis.trust.diagnosis.change import faults_of_change
from glasswood.analysis.trust.diagnosis.fit import faults_of_fit
from glasswood.analysis.trust.diagnosis.smoothing import guessed
from glasswood.analysis.trust.errors import HELD_BACK, OUT_OF_BAG, errors_of
from glasswood.analysis.trust.finding import Finding
from glasswood.results.diagnosis import Diagnosis

METHODS = {
    OUT_OF_BAG: "A forest's training error is below its out-of-bag error, often far below. That is "
    "overfitting only if a smoother forest does better.",
    HELD_BACK: "No rows are out of bag, so a like model was fitted on 80% of the training rows.",
}
UNKNOWN = (
    "Overfitting cannot be told from a changed world: no training rows are out of bag, and the "
    "model could not be fitted again without some."
)


def findings(case: Case) -> list[Finding]:
    """The chief cause first."""
    if not case.has_training or (unseen := (errors := errors_of(case)).unseen) is None:
        return []
    return faults_of_change(case, errors, unseen.judged) + faults_of_fit(case, errors, unseen)


@remembered
def diagnose(case: Case) -> Diagnosis:
    (training, unseen, validation, _), causes = errors_of(case), findings(case)
    sets, said = {"training": training}, [UNKNOWN]
    if unseen:
        sets[unseen.name] = unseen.judged
        said = [text for it in causes for text in (it.sentence, it.next_step)] or [all_clear(case)]
        said.append(METHODS[unseen.name])
    sets["validation"] = validation
    return Diagnosis(
        table=pl.DataFrame([figures(case, name, judged) for name, judged in sets.items()]),
        headline=said[0],
        notes=tuple(said[1:]),
        causes=tuple(it.code for it in causes),
        axis_label=f"Error ({loss_label(case.target)}); lower is better",
    )


def all_clear(case: Case) -> str:
    return (
        f"Nothing is clearly wrong: the {case.noun} beats guessing, would gain little by being "
        "smoother, and is not clearly worse on the validation rows than on unseen training rows."
    )


def figures(case: Case, name: str, judged: Judged) -> dict[str, str | float | None]:
    found: dict[str, str | float | None] = {"set": name, "rows": len(judged.actual)}
    for label, it in ("error", judged), ("guessing", guessed(case, judged)):
        found[label], found[f"{label}_se"] = Gap.of(it.loss, it.clusters)
    return found
