"""Accumulated local effects, which move no row far from its own value."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from glasswood.analysis.case import Case
from glasswood.analysis.codes import Floats, Numbers
from glasswood.analysis.dependence.dials import Dial
from glasswood.analysis.dependence.sweeping import predict_at
from glasswood.errors import InputError
from glasswood.progress import tracked
from glasswood.wording import as_typed


def on_scale_only(dial: Dial) -> Dial:
    """No small step leads to a placeholder or a gap."""
    kept = np.arange(len(dial))[dial.scale]
    if dial.spacing == "unordered" or len(kept) < 2:
        raise InputError(
            f"method='local' steps through values in order, and {dial.name!r} has no two such. "
            "Leave out method, or give the Study an order= for it."
        )
    notes = ["Missing values and placeholders are left out."] * (len(kept) < len(dial))
    return replace(
        dial,
        values=dial.values.gather(kept),
        marks=dial.marks[kept],
        settings=dial.at(kept),
        notes=(*dial.notes, *notes),
    )


def accumulated(case: Case, dial: Dial, surveyed: Numbers, most: int) -> Floats:
    """(values, outputs) in the target's own units, at the level of the rows' mean prediction."""
    steps, ends = [np.zeros(case.target.n_outputs)], list(pairwise(dial.marks))
    for at, (low, high) in tracked(enumerate(ends), len(ends), "Taking steps"):
        rows = surveyed[(low <= dial.seen) & (dial.seen <= high)]
        if not len(rows):
            between = " and ".join(map(as_typed, dial.values[at : at + 2]))
            raise InputError(
                f"No sampled row has {dial.name} between {between}, so that step has no local "
                "effect. Give values that are further apart."
            )
        rows = rows[case.sample(len(rows), most)]
        before, after = (
            predict_at(case, [dial], rows, [np.full(len(rows), end)]) for end in (at, at + 1)
        )
        steps.append((after - before).mean(axis=0))
    rows = surveyed[dial.slots < len(dial)]
    predicted = case.predict(case.usual.features[rows[case.sample(len(rows), most)]])
    return at_level(case, np.cumsum(steps, axis=0), dial.ruler.shares, predicted)


def at_level(case: Case, effects: Floats, shares: Floats, predicted: Floats) -> Floats:
    weights = shares / shares.sum()
    if case.target.is_log:
        return np.asarray(
            np.exp(effects) * np.exp(predicted).mean() / (weights @ np.exp(effects)) - 1
        )
    curves: Floats = effects + predicted.mean(axis=0) - weights @ effects
    return curves if case.target.classes is None else curves.clip(0, 1)
