"""The drift that is worth a user's attention."""

from glasswood.analysis.case import Case
from glasswood.analysis.phrases import series
from glasswood.analysis.trust.advice import option
from glasswood.analysis.trust.drift import telling
from glasswood.analysis.trust.drift.dropping import better_dropped, on_validation, worth_trying
from glasswood.analysis.trust.drift.familiarity import (
    FEWEST_ROWS,
    MATTERS,
    SMALLEST_SHARE,
    unfamiliar_in_validation,
    weights_of,
)
from glasswood.analysis.trust.drift.survey import Survey, survey_of_validation
from glasswood.analysis.trust.errors import errors_of
from glasswood.analysis.trust.finding import Finding, cost_between
from glasswood.analysis.verdicts import clear_excess
from glasswood.models.limits import count_rows, in_words
from glasswood.wording import percent

MARKED = 0.6
"""An AUC."""


def findings(case: Case) -> list[Finding]:
    if not case.has_training or case.training.rows.size < FEWEST_ROWS:
        return []
    found = unfamiliar_rows(case)
    if not case.is_split_by_chance and (survey := survey_of_validation(case)):
        found += harmful_columns(survey) + shifted_columns(survey)
    return found


def unfamiliar_rows(case: Case) -> list[Finding]:
    """Only if they are many, and the model is worse on them."""
    unfamiliar = unfamiliar_in_validation(case)
    if (share := float(unfamiliar.rows.mean())) < SMALLEST_SHARE:
        return []
    errors = errors_of(case)
    is_flagged = unfamiliar.rows[errors.validation_rows]
    if not FEWEST_ROWS <= is_flagged.sum() <= len(is_flagged) - FEWEST_ROWS:
        return []
    flagged, others = (errors.validation.where(it) for it in (is_flagged, ~is_flagged))
    if not (excess := clear_excess(flagged, others)):
        return []
    return [
        Finding(
            "unfamiliar-rows",
            unfamiliar.columns,
            f"The error is {percent(excess)} higher on the "
            f"{percent(share)} of validation rows that hold values which training never showed. "
            f"There, {in_words(count_rows(unfamiliar.flagged))}.",
            "Trust such predictions less: glasswood predict flags them, and drift().rows lists "
            "them. Fit again as they accumulate.",
            cost_between(errors.validation.loss.value, others.loss.value),
        )
    ]


def harmful_columns(survey: Survey) -> list[Finding]:
    """Those that the training rows advise dropping, unless the validation rows lose by it."""
    case, weights = survey.case, weights_of(survey.case)
    if not case.time:
        return []
    names = [name for name in worth_trying(survey) if weights[name] >= MATTERS]
    advised = better_dropped(case, names)
    return [
        Finding(
            "drift-harmful",
            (name,),
            telling.evidence_for_dropping(name, advised[name], gap),
            f"Try {option('drop', name)}, and compare with backtest().",
            cost_between(1, 1 + gap.value),
        )
        for name, gap in on_validation(case, list(advised)).items()
        if gap.value < 0
    ]


def shifted_columns(survey: Survey) -> list[Finding]:
    weights = weights_of(survey.case)
    names = [name for name in survey.clear if survey.alone[name].auc >= MARKED]
    names += [name for name in survey.joint if 0.5 + survey.falls[name] >= MARKED]
    if not (names := [name for name in names if weights[name] >= MATTERS]):
        return []
    names.sort(key=lambda name: -weights[name])
    return [
        Finding(
            "drift",
            tuple(names),
            f"The validation rows differ from the training rows in {series(names, most=5)}, with "
            f"{percent(sum(weights[name] for name in names))} of the {survey.case.noun}'s "
            "importance.",
            "See drift() for how. Check that they are still recorded in the same way, and fit "
            "again on the latest rows before use.",
            None,
        )
    ]
