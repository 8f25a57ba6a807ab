"""Which columns are worth watching for values that training never showed."""

from dataclasses import replace

import numpy as np

from glasswood.analysis.adopted import AdoptedCase
from glasswood.analysis.case import Case, remembered
from glasswood.analysis.importance.samples import dealt, out_of_bag
from glasswood.analysis.importance.shuffling import Shuffles
from glasswood.analysis.verdicts import MARGIN
from glasswood.data.encoding.columns import CategoryColumn, DateColumn
from glasswood.data.splitting.inner import inner_split
from glasswood.models.learner import Part
from glasswood.models.limits import Breach, Coded, Limits, Unfamiliar, Watch
from glasswood.models.model import Model

ROWS, REPEATS = 1_000, 2
MATTERS = 0.01
"""A share of the importance."""

LEADS = 0.25
"""A column with this share of the largest importance counts, though rows be too few to be sure."""

FEWEST_ROWS, SMALLEST_SHARE = 20, 0.02
"""Of unfamiliar rows, or of the others, for an error to be worth comparing."""

ROUTINE = 0.5
"""A flag on more than this share of the rows would say nothing."""


@remembered
def weights_of(case: Case) -> dict[str, float]:
    """Each column's share of the permutation importance.

    It is taken on training rows. Among later ones, a column that has left its range is flat to a
    forest, and would seem not to matter for that very reason.
    """
    sample = out_of_bag(case, ROWS, 0) or dealt(case, case.training, ROWS)
    spans = case.schema.features_of
    sets = [np.arange(span.start, span.stop) for span in spans.values()]
    rises = Shuffles(case.probe, case.target, sample, REPEATS).of_sets(sets)
    weights = rises.values.clip(min=0)
    weights[(weights < MARGIN * rises.errors) & (weights < LEADS * weights.max())] = 0
    return dict(zip(spans, (weights / (weights.sum() or 1)).tolist(), strict=True))


@remembered
def watches_of(case: Case) -> tuple[Watch, ...]:
    """The weightiest first."""
    weights, watches = weights_of(case), []
    horizon = case.learner.finder.horizon if case.time else None
    earlier, latest = inner_split(case.training.rows, horizon, case.training.rows.size, seed=0)
    for name in sorted(weights, key=lambda name: -weights[name]):
        if weights[name] >= MATTERS:
            seen = coded(case, case.training, name)
            routine = routine_of(case, seen.take(earlier), seen.take(latest))
            watches.append(Watch(name, weights[name], Limits.of(seen), routine))
    return tuple(watches)


def routine_of(case: Case, earlier: Coded, latest: Coded) -> Breach | None:
    """Dates move on. So do serial numbers and ids, as they did within the training rows."""
    column = earlier.column
    if isinstance(column, DateColumn) or column.name == case.time:
        return "new level" if isinstance(column, CategoryColumn) else "above"
    if not len(earlier.codes):
        return None
    breaches = Limits.of(earlier).breaches(latest)
    breaches.pop("gap", None)
    return next((it for it, rows in breaches.items() if rows.sum() > ROUTINE * len(rows)), None)


def coded(case: Case, part: Part, name: str) -> Coded:
    return Coded.of(case.schema, part.frame[name], part.features)


@remembered
def unfamiliar_in_validation(case: Case) -> Unfamiliar:
    _, frame, features, _ = case.validation
    return Unfamiliar.among(frame, features, case.schema, watches_of(case))


@remembered
def watchful_model(case: Case) -> Model:
    """The calibrated model, able to flag rows. An adopted one keeps the watches that it has."""
    model = case.calibrated
    return model if isinstance(case, AdoptedCase) else replace(model, watches=watches_of(case))
