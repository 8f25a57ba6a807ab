"""Which sets of columns do the trees use together?"""

import numpy as np
import polars as pl

from glasswood.analysis.case import Case
from glasswood.analysis.codes import Floats
from glasswood.analysis.contributions import owners_of
from glasswood.analysis.dependence.sweeping import MOST_CELLS
from glasswood.analysis.dependence.words import usual_rows
from glasswood.analysis.interactions.paths import joint_contributions
from glasswood.analysis.phrases import series, units_of
from glasswood.errors import InputError, check_count
from glasswood.models.probes import ForestProbe
from glasswood.results.interactions import Sets

ROWS, MOST_SETS = 200, 100
MOST_WALKS = 50_000
"""Rows times trees, since every step of each is kept."""


def column_sets(case: Case, most: int | None = None) -> Sets:
    probe, target, names = case.probe, case.target, case.schema.names
    if not isinstance(probe, ForestProbe):
        raise InputError("method='path' needs a forest or a tree. Leave out method.")
    wanted = check_count("rows", ROWS if most is None else most)
    room = MOST_CELLS // (MOST_SETS * target.n_outputs)
    allowed = max(1, min(MOST_WALKS // probe.forest.n_trees, room))
    rows = case.pick(case.usual, min(wanted, allowed))
    features = case.usual.features[rows]
    joint = joint_contributions(probe, features, owners_of(case.schema), MOST_SETS)
    sets = [[names[at] for at in members] for members in joint.sets]
    # With many classes, half the sum of the changes is the chance that moves between them.
    strengths = np.abs(joint.values).mean(axis=0).sum(axis=1) / min(2, target.n_outputs)
    quantity = "chances" if target.n_outputs > 2 else units_of(target, -1).subject
    notes = [
        f"For {usual_rows(case, len(rows))}, each step down a tree is credited to all the columns "
        "met so far. strength is the mean size of a set's credit for a row.",
        "Trees ask about one column after another even where their effects just add up. To test "
        "whether two interact, leave out method.",
        f"The last row, without columns, holds the other {joint.n_sets - len(sets):,} sets.",
        *[f"To bound the memory, {allowed:,} rows is the most."] * (wanted > allowed == len(rows)),
    ]
    outputs = 0 if target.classes is None else slice(None)
    return Sets(
        table=pl.DataFrame(
            {"columns": pl.Series([*sets, None], dtype=pl.List(pl.String)), "strength": strengths}
        ),
        headline=headline(case, sets, strengths, quantity),
        notes=tuple(notes),
        target=target,
        axis_label=f"Mean contribution to the predicted {quantity}",
        sample=case.usual.frame[rows],
        baseline=joint.baseline[outputs],
        values=joint.values[..., outputs],
        prediction=case.predict(features)[:, outputs],
    )


def headline(case: Case, sets: list[list[str]], strengths: Floats, quantity: str) -> str:
    for columns, strength in zip(sets, strengths, strict=False):
        if len(columns) > 1:
            return (
                f"Of the columns that the trees use together, {series(columns)} move the predicted "
                f"{quantity} most: by {units_of(case.target, -1).size(strength)} on average."
            )
    return "No set of several columns is among those that move the prediction most."
