"""Classes with too few rows to learn, or with none."""

from collections.abc import Iterator

import numpy as np

from glasswood.analysis.case import Case
from glasswood.analysis.codes import Numbers
from glasswood.analysis.judging import Judged
from glasswood.analysis.phrases import in_a_sample, series
from glasswood.analysis.trust.finding import Finding
from glasswood.analysis.trust.oddities import costs
from glasswood.analysis.trust.oddities.survey import share_of_rows
from glasswood.analysis.verdicts import on_new_classes
from glasswood.wording import as_typed, counted, percent

FEW_ROWS = 10
SMALL = 0.1
"""Of the rows that a class would have if all had as many."""

SHORTFALL = 0.1
"""A small class matters if the model is right so much less often on it than overall."""


def new_classes(case: Case) -> Iterator[Finding]:
    for note in on_new_classes(case):
        sentence, _, step = note.rpartition(". ")
        is_new = ~np.isin(costs.as_it_stands(case).actual, case.subject.classes_met)
        score, cost = costs.on_the_rest(case, is_new)
        yield Finding("new-class", (case.target.name,), f"{sentence}.{score}", step, cost)


def rare_classes(case: Case) -> Iterator[Finding]:
    if case.target.classes is None or not case.has_training:
        return
    sizes = np.bincount(case.training.targets)
    if len(rare := np.flatnonzero((sizes > 0) & (sizes < FEW_ROWS))):
        yield Finding(
            "rare-class",
            (case.target.name,),
            f"With at most {counted(int(sizes[rare].max()), 'training row')}"
            f"{' each' * (len(rare) > 1)}{in_a_sample(case.training.rows)}, the "
            f"{named(case, rare)} can hardly be learnt or tested.",
            "Collect more rows, or merge such classes with related ones. Check their spelling too.",
            None,
        )


def imbalanced_classes(case: Case) -> Iterator[Finding]:
    if case.target.classes is None:
        return
    sizes = np.bincount(case.usual.targets)
    small = np.flatnonzero((sizes >= FEW_ROWS) & (sizes < SMALL * sizes[sizes > 0].mean()))
    if not len(rows := np.flatnonzero(np.isin(case.validation.targets, small))):
        return
    rows = rows[case.sample(len(rows), costs.JUDGED_ROWS)]
    found = accuracy(costs.judged_by(case, case.probe.predictor, rows))
    if found < (overall := accuracy(costs.as_it_stands(case))) - SHORTFALL:
        yield Finding(
            "imbalanced-classes",
            (case.target.name,),
            f"Only {share_of_rows(case, sizes[small].sum() / sizes.sum())} have the "
            f"{named(case, small)}. The {case.noun} is right on {percent(found)} of such rows, "
            f"which its {percent(overall)} overall hides.",
            "Go by the AUC and the Brier score. To catch more such rows, act on a lower chance "
            'from predict_proba (--probabilities), or pass class_weight="balanced".',
            None,
        )


def accuracy(judged: Judged) -> float:
    return float(np.mean(judged.predicted.argmax(axis=1) == judged.actual))


def named(case: Case, classes: Numbers) -> str:
    labels = series(map(as_typed, case.target.as_written(classes)), most=4)
    return f"{case.target.name} {'class' if len(classes) == 1 else 'classes'} {labels}"
