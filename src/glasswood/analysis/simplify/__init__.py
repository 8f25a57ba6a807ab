"""Which columns can the model do without?"""

from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl

from glasswood.analysis.adopted import AdoptedCase
from glasswood.analysis.case import Case
from glasswood.analysis.judging import MOST_JUDGED, Gap, Judged
from glasswood.analysis.likeness import near_duplicates
from glasswood.analysis.metrics import loss_label
from glasswood.analysis.simplify.audition import Audition
from glasswood.analysis.simplify.elimination import DERIVABLE, Elimination, Step
from glasswood.analysis.simplify.rehearsal import fewest_columns, needs_rehearsal
from glasswood.analysis.verdicts import MARGIN
from glasswood.data.splitting.design import Design
from glasswood.estimators.parameters import check_amount
from glasswood.models.keys import named_keys, owner_of
from glasswood.models.learner import FOREST, MEAN
from glasswood.models.options import names
from glasswood.results.redundancy import Simplification
from glasswood.wording import counted, percent, rounded


class Verdict(NamedTuple):
    """Errors on the validation rows."""

    before: float
    after: float
    gap: Gap
    of_the_mean: float


def simplify(
    case: Case, design: Design | None, keep: Any, tolerance: float, *, is_rough: bool = False
) -> tuple[Case, Simplification]:
    """A model that was fitted elsewhere has no design."""
    tolerance = check_amount("tolerance", {"tolerance": tolerance}, most=1)
    protected = protected_columns(case, keep)
    case.pick(case.validation, 1, fewest=2)  # refuse too narrow a condition before the work
    audition, fewest = Audition.of(case, design), 1
    if design and needs_rehearsal(audition.full):
        fewest = fewest_columns(case, design, protected, tolerance)
    search = Elimination(audition, protected, tolerance, fewest)
    search.run(is_rough=is_rough)

    kept, simpler = search.present.columns, replace(case, condition=None)
    if len(kept) < len(case.schema.columns):
        known = [name for name in case.known if name in kept]
        simpler = case.with_only(kept, **search.settings).knowing(known)
    verdict = judge_both(case, simpler)
    result = Simplification(
        table=listed(case, search, protected),
        headline=headline(case, len(kept), verdict),
        notes=tuple(notes(case, search, verdict)),
        steps=pl.DataFrame(search.steps, Step.__annotations__, orient="row"),
        settings=search.settings,
        tolerance=tolerance,
        before=verdict.before,
        after=verdict.after,
        change_se=verdict.gap.error,
        axis_label=f"Change in error ({loss_label(case.target)})",
    )
    return simpler, result


def protected_columns(case: Case, keep: Any) -> dict[str, str]:
    """With the reason for each."""
    named = {case.schema.column(name).name: "named in keep" for name in names(keep)}
    if isinstance(case, AdoptedCase):
        return named
    schema, history = case.fitted.featuriser
    found = {}
    for key in named_keys(schema, case.learner.finder.keys or ()):
        found[owner_of(key, schema)] = "a key of the baseline"
    if history:
        narrow, keys = history.reader
        found |= {owner_of(key, narrow): "a key of the history" for key in keys}
        found |= dict.fromkeys(history.names, "a history feature")
    return found | named


def judge_both(case: Case, simpler: Case) -> Verdict:
    rows = case.pick(case.validation, MOST_JUDGED)

    def judged(it: Case, model: str) -> Judged:
        predicted = it.subject.predictor(model).predict(it.validation.features[rows])
        return Judged.of(it.validation, rows, predicted)

    old, new, mean = judged(case, FOREST), judged(simpler, FOREST), judged(simpler, MEAN)
    gap = Gap.of(new.loss.less(old.loss), old.clusters)
    return Verdict(old.loss.value, new.loss.value, gap, mean.loss.value)


def listed(case: Case, search: Elimination, protected: dict[str, str]) -> pl.DataFrame:
    kept = dict.fromkeys(reversed(search.present.weakest_first))
    twins = {
        name: twin
        for group in near_duplicates(case)
        for twin in group
        if twin in kept
        for name in group
    }

    def reason(name: str, step: Step) -> str:
        if name in twins:
            return f"repeats {twins[name]}"
        return "follows from other columns" if step.stage == DERIVABLE else "adds little"

    taken = [step for step in search.steps if step.holds]
    rows: list[tuple[str, bool, str | None]] = [(name, True, protected.get(name)) for name in kept]
    rows += [
        (name, False, reason(name, step)) for step in taken[::-1] for name in step.without[::-1]
    ]
    return pl.DataFrame(rows, {"column": str, "kept": bool, "reason": str}, orient="row")


def headline(case: Case, n_kept: int, verdict: Verdict) -> str:
    before, after, gap, _ = verdict
    n_columns = len(case.schema.columns)
    error = f"on the validation rows{case.scope} the error ({loss_label(case.target)})"
    if n_kept == n_columns:
        return f"No column could safely be dropped, so {error} stays at {rounded(before)}."
    outcome = f"stays at {rounded(before)}"
    if rounded(before) != rounded(after):
        outcome = (
            f"{'rises' if after > before else 'falls'} from {rounded(before)} to {rounded(after)}"
        )
        outcome += f", which {'could be' if gap.could_be_chance(MARGIN) else 'is more than'} chance"
    return f"With {n_kept:,} of the {n_columns:,} columns, {error} {outcome}."


def notes(case: Case, search: Elimination, verdict: Verdict) -> list[str]:
    said, gap = [], verdict.gap
    if verdict.after >= verdict.of_the_mean:
        said.append(
            "The model does no better than one guess for every row, so the columns that were kept "
            f"may have no bearing on {case.target.name}."
        )
    if gap.value - MARGIN * (gap.error or 0) > search.tolerance * verdict.before:
        said.append(
            "On the validation rows the loss is clearly above the tolerance. The first Study is "
            "unchanged, and may serve better."
        )
    if search.fewest > 1:
        said.append(
            "With so few rows for so many columns, some look good by luck. In cross-validation "
            f"the choice was only safe down to {search.fewest:,} columns, so it stopped there, "
            "except for redundant ones."
        )
    if count := search.settings.get("max_features"):
        said.append(
            f"The new forest has max_features={count}, since the score did not hold with fewer "
            "tried at each split."
        )
    return [
        *said,
        f"The columns were chosen within the training rows{case.scope}, {search.audition.method}, "
        f"in {counted(len(search.steps), 'attempt')}. All the drops together had to keep the "
        f"error within {percent(search.tolerance)} of that with every column, with one standard "
        "error to spare; near-duplicates could exceed it by one. Choosing flatters those figures. "
        "The validation rows took no part.",
    ]
