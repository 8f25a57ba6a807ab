"""Faults that show only on the validation rows: new groups, and a changed world.

They are set against training rows that were not learnt from, so a difference lies in the rows.
"""

import math

import numpy as np

from glasswood.analysis.case import Case
from glasswood.analysis.judging import Judged
from glasswood.analysis.metrics import loss_label
from glasswood.analysis.phrases import series
from glasswood.analysis.trust.diagnosis.fit import LITTLE_SIGNAL, explained
from glasswood.analysis.trust.drift.familiarity import (
    FEWEST_ROWS,
    SMALLEST_SHARE,
    unfamiliar_in_validation,
)
from glasswood.analysis.trust.errors import Errors
from glasswood.analysis.trust.finding import Finding
from glasswood.analysis.verdicts import clear_excess
from glasswood.forest.screening import CONVINCING
from glasswood.models.limits import Breach, Unfamiliar
from glasswood.wording import percent, rounded

LIKE_ROWS = "on unseen rows like those that it learned from"


def faults_of_change(case: Case, errors: Errors, unseen: Judged) -> list[Finding]:
    later = errors.validation
    if case.is_split_at_random:
        return []
    if not (excess := clear_excess(later, unseen)):
        return [] if case.is_split_by_chance else lost_lead(case, later, unseen)
    evidence = (
        f"{loss_label(case.target)} is {rounded(later.loss.value)} on the validation rows, "
        f"against {rounded(unseen.loss.value)} {LIKE_ROWS}"
    )
    group = case.learner.data.group if case.is_split_by_chance else None
    if names := (group,) if group else to_blame(case, errors, unseen, "new level"):
        sentence = (
            f"The {case.noun} does worse on new {series(names, most=4)} values. Its {evidence}."
        )
        remedy = (
            "Add columns that describe them, since a new name teaches nothing. Until then, go by "
            "the validation score."
        )
        return [Finding("new-groups", names, sentence, remedy, math.log1p(excess))]
    reason = on_the_level(case, later, unseen)
    if names := to_blame(case, errors, unseen, "below", "above", "gap"):
        reason = f", mostly where {series(names, 'or', 4)} holds values that training never showed"
    return [changed_world(case, names, f"'s {evidence}{reason}", math.log1p(excess))]


def lost_lead(case: Case, later: Judged, unseen: Judged) -> list[Finding]:
    """In a calmer period the error can fall, though the model now does little more than guess."""
    before, after = explained(case, unseen), explained(case, later)
    doubt = CONVINCING * math.hypot(before.error or 1, after.error or 1)
    is_halved = before.value > 2 * max(after.value, LITTLE_SIGNAL)
    if not (is_halved and before.value - after.value > doubt):
        return []
    evidence = (
        f" explains {percent(after.value) if after.value > 0 else 'none'} of the variation in "
        f"{case.target.name} on the validation rows, against {percent(before.value)} {LIKE_ROWS}"
    )
    return [changed_world(case, (), evidence, None)]


def changed_world(case: Case, names: tuple[str, ...], evidence: str, cost: float | None) -> Finding:
    sentence = f"The world has changed since the training rows: the {case.noun}{evidence}."
    remedy = "Go by the validation score, and fit again on the latest rows before use."
    if case.time:
        remedy += " Try recency=True (--recency) and history=True (--history)."
    return Finding("changed-world", names, sentence, remedy, cost)


def to_blame(case: Case, errors: Errors, unseen: Judged, *breaches: Breach) -> tuple[str, ...]:
    """The columns with these breaches, unless the other rows keep over half of the extra error."""
    flagged, routine, n_rows = unfamiliar_in_validation(case)
    masks = {
        (name, breach): rows
        for (name, breach), rows in (flagged | routine).items()
        if breach in breaches and rows.mean() >= SMALLEST_SHARE
        if (name, breach) in flagged or breach == "new level"  # a serial number explains nothing
    }
    suspects = Unfamiliar(masks, {}, n_rows)
    is_familiar = ~suspects.rows[errors.validation_rows]
    if is_familiar.sum() >= FEWEST_ROWS:
        left = errors.validation.where(is_familiar).loss.value
        if 2 * left > errors.validation.loss.value + unseen.loss.value:
            return ()
    return suspects.columns


def on_the_level(case: Case, later: Judged, earlier: Judged) -> str:
    """If a steady miss in one direction is most of the extra error."""
    if case.target.classes is not None:
        return ""
    miss = float(np.mean(later.actual - later.predicted[:, 0]))
    if 2 * miss**2 < later.loss.value**2 - earlier.loss.value**2:
        return ""
    size = percent(abs(math.expm1(-miss))) if case.target.is_log else rounded(abs(miss))
    return f", mostly because its predictions run {size} too {'low' if miss > 0 else 'high'}"
