"""Customers or machines with rows on both sides of the split, which the model can recognise."""

import math
from collections.abc import Iterator

import numpy as np

from glasswood.analysis.case import Case
from glasswood.analysis.codes import Floats, Numbers
from glasswood.analysis.trust.advice import option
from glasswood.analysis.trust.finding import Finding
from glasswood.analysis.trust.oddities import costs
from glasswood.analysis.trust.oddities.copies import are_copies
from glasswood.analysis.trust.oddities.order import correlation
from glasswood.analysis.trust.oddities.survey import Counts, survey
from glasswood.analysis.verdicts import date_column
from glasswood.forest.screening import MANY_LEVELS
from glasswood.wording import percent

LEAST_RECURRING = 0.2
CROWD = 0.1
"""A value with this share of the rows, such as 0 or "guest", is no one in particular."""

LEAST_LIKENESS, MOST_TRIED = 0.02, 2
SMOOTH = 0.5
"""Where neighbouring values have targets this alike, the column measures something."""

UNNUMBERED = 0.75
"""A machine's weight marks it too, but its name or number is preferred."""


def shared_entities(case: Case) -> Iterator[Finding]:
    if not case.has_training or is_split_on_purpose(case):
        return
    rows, columns = survey(case)
    targets = case.training.targets[rows]
    alike = {name: likeness(case, it, targets) for name, it in columns.items() if recurs(it)}
    for name in sorted(alike, key=alike.__getitem__, reverse=True)[:MOST_TRIED]:
        if alike[name] >= LEAST_LIKENESS and (finding := on_strangers(case, name)):
            yield finding
            return


def is_split_on_purpose(case: Case) -> bool:
    """By group, or by time: the shops of next month are meant to be the same shops."""
    if case.time or case.training.rows.groups is not None:
        return True
    if (name := date_column(case)) is None:
        return False
    at = case.schema.features_of[name].start
    earlier, later = (part.features[:, at] for part in (case.training, case.validation))
    return bool(np.fmin.reduce(later) >= np.fmax.reduce(earlier))


def recurs(counts: Counts) -> bool:
    """An entity is one of many, each with few rows. A category is one of few, each with many."""
    codes, distinct, sizes = counts
    is_many = len(distinct) > max(MANY_LEVELS, math.sqrt(len(codes)))
    recurring = sizes[(sizes > 1) & (sizes < CROWD * len(codes))]
    return is_many and recurring.sum() >= LEAST_RECURRING * len(codes)


def likeness(case: Case, counts: Counts, targets: Floats) -> float:
    """How much better the targets agree within a value than across neighbouring ones."""
    codes, distinct, sizes = counts
    order = np.lexsort((case.random().random(len(codes)), codes))[: sizes.sum()]
    one, other = order[1:], order[:-1]
    is_same = codes[one] == codes[other]
    within, across = (
        correlation(case, targets[one[it]], targets[other[it]]) for it in (is_same, ~is_same)
    )
    if across > SMOOTH:
        return 0.0
    return (within - max(across, 0)) * (1 if np.median(np.diff(distinct)) == 1 else UNNUMBERED)


def on_strangers(case: Case, name: str) -> Finding | None:
    """A model for each half of the entities gives a row one that knows it and one that does not."""
    training, judged = case.training.rows.size, np.flatnonzero(~are_copies(case))
    entities = entities_of(case, name)
    draws = case.random().permutation(entities.max() + 1)[entities] / (entities.max() + 1)
    # In a long table, the entities past these two halves sit out.
    halves = (2 * draws / min(1, costs.TRIAL_ROWS / training)).astype(np.int64)
    judged = judged[halves[training + judged] < 2]
    first, second = (costs.trial(case, halves[:training] == half, judged) for half in (0, 1))
    if not (first and second):
        return None
    is_first = halves[training + judged, None] == 0
    known = first._replace(predicted=np.where(is_first, first.predicted, second.predicted))
    new = first._replace(predicted=np.where(is_first, second.predicted, first.predicted))
    if not costs.is_far_worse(new, known, entities[training + judged]):
        return None
    shared = float(np.isin(entities[training:], entities[:training]).mean())
    return Finding(
        "shared-entities",
        (name,),
        f"{percent(shared)} of validation rows share their {name} with training rows, and the "
        f"{case.noun} recognises them. In a smaller trial, on {name} values that it never saw "
        f"{costs.contrast(case, new, known)} on those that it did.",
        f"If it will be used on new {name} values, test it on such with {option('group', name)}.",
        costs.cost_of(new, known),
    )


def entities_of(case: Case, name: str) -> Numbers:
    """A number for each training row and then each validation row. A gap or a crowd is no link."""
    column, parts = case.schema.column(name), (case.training, case.validation)
    codes = np.concatenate([column.encode(part.frame[name])[0] for part in parts])
    _, slots, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    codes = np.where(sizes[slots] < CROWD * len(codes), codes, np.nan)
    return np.unique(codes, return_inverse=True, equal_nan=False)[1]
