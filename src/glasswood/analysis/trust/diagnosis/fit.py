"""Faults that show within the training rows: overfitting, and too little signal.

A forest's error is always far lower on the rows that it learned from, so that alone proves nothing.
"""

from glasswood.analysis.case import Case
from glasswood.analysis.judging import Gap, Judged
from glasswood.analysis.metrics import Measure, loss_label
from glasswood.analysis.trust.diagnosis.smoothing import Step, best_step, guessed, smoothed
from glasswood.analysis.trust.errors import Errors, Unseen
from glasswood.analysis.trust.finding import Finding, cost_between
from glasswood.analysis.verdicts import MARGIN
from glasswood.forest.loss import squared_errors
from glasswood.models.probes import ForestProbe
from glasswood.wording import percent, rounded

LITTLE_SIGNAL, WORTH_SMOOTHING = 0.05, 0.1
"""Shares of the squared error."""

MEMORISED = 0.25
"""The squared error on training rows, as a share of that on unseen ones."""


def faults_of_fit(case: Case, errors: Errors, unseen: Unseen) -> list[Finding]:
    step, best = best_step(case, unseen)
    weak = too_little_signal(case, errors, best)
    gain = saving(best, unseen.judged)
    if step is None or gain.could_be_chance(MARGIN):
        return weak
    if weak:  # on noise, any smoothing helps
        overfits = mean_square(errors.training) < MEMORISED * mean_square(unseen.judged)
    else:
        overfits = gain.value > WORTH_SMOOTHING and is_borne_out(case, errors, step)
    return [overfitting(case, errors, unseen.judged, best, step), *weak] if overfits else weak


def is_borne_out(case: Case, errors: Errors, step: Step) -> bool:
    """A row is out of bag for only a third of the trees, which gain more by smoothing than all."""
    model = smoothed(case, case.probe.predictor, step)
    predicted = model.predict(case.validation.features[errors.validation_rows])
    gain = saving(errors.validation._replace(predicted=predicted), errors.validation)
    return gain.value > WORTH_SMOOTHING / 2


def overfitting(case: Case, errors: Errors, unseen: Judged, best: Judged, step: Step) -> Finding:
    means, remedy = "Less confident predictions", "Regularise the model more, or give it more rows."
    if isinstance(case.probe, ForestProbe):
        means = "Shorter trees"
        remedy = f"Use larger leaves: try min_samples_leaf={step.leaf_size} (--min-samples-leaf)."
    before, after = unseen.loss.value, best.loss.value
    sentence = (
        f"The {case.noun} overfits: its {loss_label(case.target)} is "
        f"{rounded(errors.training.loss.value)} on the rows that it learned from, but "
        f"{rounded(before)} on others like them. {means} would lower that by "
        f"{percent(1 - after / before)}."
    )
    return Finding("overfitting", (), sentence, remedy, cost_between(before, after))


def too_little_signal(case: Case, errors: Errors, best: Judged) -> list[Finding]:
    within, later = explained(case, best), explained(case, errors.validation)
    if any(it.value > LITTLE_SIGNAL and not it.could_be_chance(MARGIN) for it in (within, later)):
        return []
    amount = f"only {percent(within.value)}" if within.value > 0 else "none"
    if within.value > 0 and within.could_be_chance(MARGIN):
        amount = f"{percent(within.value)}, which could be chance"
    sentence = (
        f"The {case.noun} finds too little signal to rely on. Of the variation in "
        f"{case.target.name} on rows that it did not see, it explains {amount}."
    )
    remedy = f"Add columns that bear on {case.target.name}, or more rows. Tuning will do little."
    return [Finding("little-signal", (), sentence, remedy, None)]


def explained(case: Case, judged: Judged) -> Gap:
    return saving(judged, guessed(case, judged))


def saving(better: Judged, worse: Judged) -> Gap:
    """The share of the squared error that one model saves on another, on the same rows."""
    ours, theirs = (squared_errors(it.actual, it.predicted) for it in (better, worse))
    unit = theirs.mean() or ours.mean() or 1
    saved = Measure.mean((theirs - ours) / unit)
    pulls = saved.pulls - saved.value * (theirs - theirs.mean()) / unit
    return Gap.of(saved._replace(pulls=pulls), worse.clusters)


def mean_square(judged: Judged) -> float:
    return float(squared_errors(judged.actual, judged.predicted).mean())
