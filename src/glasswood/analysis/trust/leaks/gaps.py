"""Columns that give the answer away by being missing, or by being filled in."""

from collections.abc import Iterator

import numpy as np
from scipy.special import bdtr

from glasswood.analysis.runs import Numbers
from glasswood.analysis.trust.leaks.disguises import follow_target
from glasswood.analysis.trust.leaks.leak import Kind, Leak
from glasswood.analysis.trust.leaks.sample import Sample
from glasswood.analysis.trust.leaks.statistics import Flags
from glasswood.wording import as_typed, counted, percent

SETTLED, NEARLY_SETTLED = 0.05, 0.25
"""The exceptions allowed, as a share of those expected: on one side, or on each of the two."""

RISK = 1e-6
MUCH_OF_A_CLASS = 0.25


def telling_gaps(sample: Sample) -> Iterator[Leak]:
    outcomes = sample.targets if sample.has_classes else sample.is_nothing.astype(np.int64)
    is_gap = np.isnan(sample.values)
    for at in np.flatnonzero(is_gap.any(axis=1) & ~sample.is_known):
        name, sides = sample.names[at], {"filled in": ~is_gap[at], "missing": is_gap[at]}
        said = [it for it in sides if sample.has_classes and settles(sides[it], outcomes, SETTLED)]
        if all(settles(side, outcomes, NEARLY_SETTLED) for side in sides.values()):
            said = list(sides)
        if said:
            clauses = "; ".join(outcome_where(sample, it, sides[it], outcomes) for it in said)
            yield Leak((name,), Kind.MISSING, f"{name} is {clauses}.")
        elif not sample.has_classes and follow_target(sample, is_gap[at][None] * 1.0)[0]:
            target = sample.case.target.name
            side = "above" if sample.targets[is_gap[at]].mean() > sample.targets.mean() else "below"
            yield Leak((name,), Kind.MISSING, f"{name} is missing when {target} is {side} a limit.")


def telling_zeros(sample: Sample) -> Iterator[Leak]:
    """An amount, such as a refund, that stays 0 until the outcome has happened."""
    if not sample.has_classes:
        return
    is_set, classes = np.abs(sample.values) > 0, sample.targets
    is_amount = sample.is_number & ~sample.is_known & (sample.runs.counts > 3)
    for at in np.flatnonzero(is_amount & ((sample.values == 0).mean(axis=1) > MUCH_OF_A_CLASS)):
        name, side = sample.names[at], is_set[at]
        if settles(side, classes, SETTLED):
            commonest = np.bincount(classes[side]).argmax()
            if side[classes == commonest].mean() >= MUCH_OF_A_CLASS:
                clause = outcome_where(sample, "other than 0", side, classes)
                yield Leak((name,), Kind.MISSING, f"{name} is {clause}.")


def settles(side: Flags, outcomes: Numbers, allowed: float) -> bool:
    """Whether these rows have one outcome, with far fewer exceptions than other rows would."""
    counts = np.bincount(outcomes[side], minlength=1)
    n_rows, rate = counts.sum(), np.mean(outcomes != counts.argmax())
    n_exceptions = n_rows - counts.max()
    return bool(n_exceptions <= allowed * rate * n_rows and bdtr(n_exceptions, n_rows, rate) < RISK)


def outcome_where(sample: Sample, state: str, side: Flags, outcomes: Numbers) -> str:
    target, counts = sample.case.target, np.bincount(outcomes[side])
    if target.classes is None:
        nothing = as_typed(target.as_written(sample.targets[sample.is_nothing])[0])
        outcome = nothing if counts.argmax() else f"not {nothing}"
    else:
        outcome = as_typed(target.classes[int(counts.argmax())])
    share = "all" if counts.max() == counts.sum() else percent(counts.max() / counts.sum())
    rows = counted(int(counts.sum()), "row")
    return f"{state} for {rows}, and {target.name} is {outcome} in {share} of them"
