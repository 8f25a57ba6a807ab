"""Choosing the rows that a study's forest learns its own errors from.

They must be as strange to it as the rows that it will be asked about. Out-of-bag rows are not, if
those are later or of new groups. Then a stand-in is fitted without some periods or groups.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from glasswood.analysis.case import Case
from glasswood.data.splitting.design import Design
from glasswood.forest.calibration import Calibration, calibration_from
from glasswood.forest.intervals import Intervals
from glasswood.forest.spread import Evidence, Sample, Votes, leaves_rows_out, some_rows
from glasswood.models.learner import Fitted

N_WINDOWS, N_FOLDS = 3, 5
ENOUGH_ROWS = 10_000
"""No further stand-in is fitted once this many rows have been held out."""


def calibrate(
    fitted: Fitted, design: Design, validated: Case | None = None, **settings: Any
) -> Calibration | None:
    """From its own training rows. Where those are all the rows, `validated` can stand in.

    `settings` are those in which the stand-ins are to differ from the forest.
    """
    (forest, n_threads), (rows, _, features, _) = fitted.forest, fitted.training
    if is_out_of_bag(fitted):
        sample = Sample.of(forest, fitted.bags, features, rows.targets)
        evidence = sample.out_of_bag(forest, fitted.bags, n_threads)
    else:
        found: list[Evidence] = []
        for case in stand_ins(fitted, design, validated, settings):
            found.append(evidence_from(case, fitted))
            if sum(len(it.targets) for it in found) >= ENOUGH_ROWS:
                break
        if not found:
            return None
        evidence = pooled(found)
    has_classes = fitted.learner.data.target.classes is not None
    learnt = calibration_from(evidence, n_threads, has_classes=has_classes)
    return learnt.unbounded() if forest.trend and isinstance(learnt, Intervals) else learnt


def is_out_of_bag(fitted: Fitted) -> bool:
    rows = fitted.training.rows
    return rows.ticks is None and rows.groups is None and leaves_rows_out(fitted.bags)


def source_of(fitted: Fitted) -> str:
    """Completes "They were calibrated ..."."""
    if is_out_of_bag(fitted):
        return "on out-of-bag training rows"
    data = fitted.learner.data
    if data.clock:
        return "on the last training periods, each predicted from the rows before it"
    return f"on training {'groups' if data.group else 'rows'}, held out in turn"


def stand_ins(
    fitted: Fitted, design: Design, validated: Case | None, settings: dict[str, Any]
) -> Iterator[Case]:
    """The latest first. They share the forest's leaf size, which the spread depends on."""
    rows, settings = fitted.training.rows, {"min_samples_leaf": fitted.leaf_size} | settings
    learner = replace(fitted.learner, forest=fitted.learner.forest | settings)
    count = N_FOLDS if rows.ticks is None else N_WINDOWS
    if validated and not design.is_users and validated.fitted.leaf_size == fitted.leaf_size:
        yield validated
        rows = validated.training.rows
    if rows.ticks is None and rows.groups is not None and not np.ptp(rows.groups):
        return  # a lone group cannot be held out
    for split in design.repeats(rows, count):
        yield Case.of(learner, split)


def evidence_from(stand_in: Case, fitted: Fitted) -> Evidence:
    """The stand-in's votes on its held-out rows, with those rows as `fitted` encodes them."""
    held_out, (forest, n_threads) = stand_in.validation, stand_in.fitted.forest
    is_chosen = np.isin(np.arange(held_out.rows.size), some_rows(held_out.rows.size, forest))
    rows = held_out.rows.where(is_chosen)
    votes = Votes.of(forest, held_out.features[is_chosen], n_threads)
    clusters = rows.ticks if rows.groups is None else rows.groups
    return Evidence(votes._replace(features=fitted.encode(rows).features), rows.targets, clusters)


def pooled(found: list[Evidence]) -> Evidence:
    votes, targets, clusters, _ = zip(*found, strict=True)
    all_votes = Votes(*map(np.concatenate, zip(*votes, strict=True)))
    all_clusters = None if clusters[0] is None else np.concatenate(clusters)
    return Evidence(all_votes, np.concatenate(targets), all_clusters)
