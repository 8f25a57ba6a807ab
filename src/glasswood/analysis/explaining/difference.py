"""Why is this prediction not that one?

Subtracting two explanations would credit columns on which the rows agree. Here the other row is
the only background, so that only the columns which differ can play.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from glasswood.analysis.case import Case
from glasswood.analysis.contributions import exactness, owners_of
from glasswood.analysis.explaining.accounts import CAUTION, class_number, itemised, reasons
from glasswood.analysis.explaining.asked import Asked
from glasswood.analysis.explaining.explain import as_given
from glasswood.analysis.phrases import units_of
from glasswood.data.encoding.schema import Schema
from glasswood.errors import InputError
from glasswood.models.coalitions import against_background
from glasswood.results.breakdowns import Difference, Units
from glasswood.wording import counted


def difference(case: Case, row: Any, other: Any, label: Any = None) -> Difference:
    output, names = class_number(case.target, label), case.schema.names
    new, old = one_row(case, "row", row), one_row(case, "other", other)
    (changed,) = np.nonzero(differing(case.schema, new.features(), old.features())[0])

    def predict(features: NDArray[np.float64]) -> NDArray[np.float64]:
        return case.target.in_own_units(case.predict(features))

    end, start = predict(new.features()), predict(old.features())[0]
    values, notes = np.zeros((1, len(names), len(start))), [*dict.fromkeys(new.notes + old.notes)]
    if len(changed):
        # A column that does not differ may as well move with any player.
        owners = np.searchsorted(changed, owners_of(case.schema)).clip(max=len(changed) - 1)
        found = against_background(predict, new.features(), owners, old.features())
        values[:, changed] = found.values
        notes.append(
            f"The rows differ in {len(changed):,} of {counted(len(names), 'column')}. These are "
            f"their Shapley values, with the other row as the baseline. {exactness(owners, 1)}"
        )
    output = int(end.argmax()) if output is None else output
    units = units_of(case.target, output)
    units = units._replace(kind="amounts") if case.target.is_log else units
    before, after = (it.frame.row(0) for it in (old, new))
    table, briefs = itemised(
        [names[at] for at in changed],
        values[0, changed, output],
        other=tuple(before[at] for at in changed),
        value=tuple(after[at] for at in changed),
    )
    moves = [f"{it} to {value}" for it, value in zip(*briefs.values(), strict=True)]
    ends = {"Other row": float(start[output]), "This row": float(end[0, output])}
    return Difference(
        table=table,
        headline=f"{gap(units, *ends.values())}{reasons(table, moves, units)}.",
        notes=(*notes, CAUTION),
        units=units,
        ends=ends,
        briefs=briefs,
        columns=names,
        values=as_given(case.target, values),
        baseline=as_given(case.target, start),
        prediction=as_given(case.target, end),
    )


def one_row(case: Case, name: str, given: Any) -> Asked:
    asked = None if given is None else Asked.of(case, given)
    if asked is None or len(asked.rows) > 1:
        raise InputError(
            f"{name} must be one row, as a dict, a frame or a file, not "
            f"{asked.words if asked else None}."
        )
    return asked


def differing(
    schema: Schema, features: NDArray[np.float64], others: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """Whether the model can tell each pair of rows apart by each column, as (rows, columns)."""
    differs = (features != others) & ~(np.isnan(features) & np.isnan(others))
    starts = [span.start for span in schema.features_of.values()]
    found: NDArray[np.bool_] = np.logical_or.reduceat(differs, starts, axis=1)
    return found


def gap(units: Units, start: float, end: float) -> str:
    opening = f"The predicted {units.subject} is {units.level(end)}"
    if end == start:
        return f"{opening} for both rows"
    way = "more" if end > start else "less"
    return f"{opening}, {units.size(end - start)} {way} than the other row's {units.level(start)}"
