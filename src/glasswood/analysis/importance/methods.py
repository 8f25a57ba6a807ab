"""The ways to measure importance, each with what it needs and what to bear in mind."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from glasswood.analysis.case import Case
from glasswood.analysis.importance import dropping
from glasswood.analysis.importance.lineup import Lineup
from glasswood.analysis.importance.reliance import by_contribution, by_impurity
from glasswood.analysis.importance.rises import Estimates
from glasswood.analysis.importance.samples import On, dealt, described, sample_for
from glasswood.analysis.importance.shuffling import Shuffles
from glasswood.analysis.importance.telling import on_certainty
from glasswood.analysis.phrases import on_the_remainder
from glasswood.errors import InputError
from glasswood.models.lacking import TRAINING_ROWS, TREES
from glasswood.models.probes import ForestProbe
from glasswood.wording import counted

ROWS, REPEATS = 2_000, 3
PLAIN_SHAP_ROWS = 100
"""Each takes thousands of predictions."""


class Effort(NamedTuple):
    """None leaves it to the method."""

    rows: int | None = None
    repeats: int | None = None
    on: On = "auto"


class Measured(NamedTuple):
    estimates: Estimates  # for each subject of the lineup
    notes: list[str]


def shuffles_for(case: Case, effort: Effort) -> Shuffles:
    sample = sample_for(case, effort.rows or ROWS, effort.on)
    return Shuffles(case.probe, case.target, sample, effort.repeats or REPEATS)


def permutation(case: Case, lineup: Lineup, effort: Effort) -> Measured:
    shuffles = shuffles_for(case, effort)
    found = by_shuffling(shuffles, lineup)
    notes = on_shuffles(case, shuffles, found, "Each part" if lineup.is_apart else "Each column")
    if case.time in case.schema.features_of and shuffles.sample.voters is None:
        shows = "shows only in part" if case.forest.trend else "does not show"
        notes.append(
            f"{case.time} is shuffled within the validation period only, so a long-run trend "
            f"{shows} here."
        )
    return Measured(found, notes)


def by_shuffling(shuffles: Shuffles, lineup: Lineup) -> Estimates:
    """The members of groups need a second pass. Their own figures rank nothing, so it is brief."""
    sets, ranked = [it.features for it in lineup.subjects], np.unique(lineup.standing_for)
    found = shuffles.of_sets([sets[at] for at in ranked])
    if not len(members := np.setdiff1d(np.arange(len(sets)), ranked)):
        return found
    brief = replace(shuffles, repeats=max(1, shuffles.repeats // REPEATS))
    found = found.plus(brief.of_sets([sets[at] for at in members]))
    return found.take(np.concatenate([ranked, members]).argsort())


def on_shuffles(case: Case, shuffles: Shuffles, found: Estimates, what: str) -> list[str]:
    sample = shuffles.sample
    times = counted(min(shuffles.repeats, len(sample.numbers) - 1), "time")
    how = "" if sample.voters is None else ", each predicted by the trees that did not see it"
    notes = [f"{what} was shuffled {times} among {described(case, sample)}{how}."]
    if sample.voters is not None and case.time:
        notes.append("The trees saw these rows' periods, so what helps here may not help later.")
    return notes + on_certainty(case, sample, found)


def drop(case: Case, lineup: Lineup, effort: Effort) -> Measured:
    if not case.has_training:
        raise InputError(f"importance(method='drop') needs {TRAINING_ROWS}.")
    if lineup.is_apart:
        raise InputError("method='drop' leaves out whole columns. Use apart with another method.")
    sample = dealt(case, case.validation, effort.rows or ROWS)
    found = dropping.by_dropping(case, lineup.subjects, sample, effort.repeats or 1)
    notes = [
        f"The model was fitted again without each column, and judged on {described(case, sample)}. "
        f"{dropping.refit_note(case, min(case.training.rows.size, dropping.MOST_ROWS))}",
        "A column scores nothing if the others can stand in for it. The errors allow for what "
        "another seed alone would change.",
    ]
    return Measured(found, notes + on_certainty(case, sample, found))


def impurity(case: Case, lineup: Lineup, effort: Effort) -> Measured:
    if not isinstance(case.probe, ForestProbe):
        raise InputError(f"importance(method='impurity') needs {TREES}, or another method.")
    if case.condition:
        raise InputError(
            "method='impurity' is counted as the trees grow, on all their rows. To look at some "
            "rows with where, use method='contribution'."
        )
    found = by_impurity(case.probe.forest, [it.features for it in lineup.subjects])
    kind = "squared error" if case.target.classes is None else "Gini impurity"
    notes = [
        "Impurity flatters columns of many values, and credits useless ones for fitting noise. "
        "To learn what helps on new rows, use method='permutation'.",
        f"It is measured as {kind}. The whiskers (std) are standard errors between trees.",
        *on_the_remainder(case),
    ]
    return Measured(found, notes)


def contribution(case: Case, lineup: Lineup, effort: Effort) -> Measured:
    has_paths = isinstance(case.probe, ForestProbe)
    sample = dealt(case, case.validation, effort.rows or (ROWS if has_paths else PLAIN_SHAP_ROWS))
    found = by_contribution(case, [it.features for it in lineup.subjects], sample, lineup.is_apart)
    kind = "contributions along the decision paths" if has_paths else "SHAP values"
    note = (
        f"These are the mean sizes of the {kind} of {described(case, sample)}. They show what "
        "moves the predictions, rightly or not, so a useless column gets some too."
    )
    return Measured(found, [note, *on_certainty(case, sample, found)])


METHODS: dict[str, Callable[[Case, Lineup, Effort], Measured]] = {
    method.__name__: method for method in (permutation, drop, impurity, contribution)
}
