"""Are later rows like those that the model learned from?"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.analysis.case import Case
from glasswood.analysis.judging import Gap
from glasswood.analysis.trust.drift import telling
from glasswood.analysis.trust.drift.alarms import findings
from glasswood.analysis.trust.drift.dropping import better_dropped, on_validation, worth_trying
from glasswood.analysis.trust.drift.familiarity import coded, watches_of, weights_of
from glasswood.analysis.trust.drift.survey import Survey, survey_of_validation
from glasswood.data.encoding.schema import Encoded
from glasswood.errors import InputError
from glasswood.models.limits import Coded, Limits, Unfamiliar
from glasswood.results.drift import COLUMNS, Drift

__all__ = ["drift", "findings"]


def drift(case: Case, new: Any = None, *, tries_drops: bool = True) -> Drift:
    weights = weights_of(case)  # which refuses first, if there are no training rows
    if new is None:
        rows, frame, features, _ = case.validation
        kind, later, places = "validation", Encoded(frame, features, []), rows.places
        survey = survey_of_validation(case)
    else:
        kind, later, places = "new", case.encode(new), None
        if later.frame.is_empty():
            raise InputError("The new table has no rows to compare with the training rows.")
        survey = Survey.of(case, later, periods_of(case, later.frame))

    tried = worth_trying(survey) if survey and tries_drops else []
    advised, judged = better_dropped(case, tried), on_validation(case, tried)
    unfamiliar = Unfamiliar.among(later.frame, later.features, case.schema, watches_of(case))
    notes = telling.on_the_figures(survey) if survey else []
    notes += telling.on_unfamiliar_rows(unfamiliar, kind)
    notes += telling.on_dropping(case, advised, judged)
    return Drift(
        table=tabulate(case, later, survey, weights, judged, advised),
        headline=telling.headline(survey, kind),
        notes=(*notes, *later.notes, telling.METHOD),
        has_drifted=bool(survey and survey.has_drifted),
        auc=survey.whole.separation.auc if survey else None,
        auc_without_time=survey.timeless.separation.auc if survey and survey.timeless else None,
        kind=kind,
        unfamiliar=unfamiliar,
        later=later.frame,
        places=places,
    )


def periods_of(case: Case, frame: pl.DataFrame) -> NDArray[np.int64]:
    """Numbers shared by the rows of one date, if that is known."""
    if case.time not in frame.columns or (clock := case.learner.data.clock) is None:
        return np.arange(len(frame))
    return np.unique(clock.ticks(frame[clock.name]), return_inverse=True)[1]


def tabulate(
    case: Case,
    later: Encoded,
    survey: Survey | None,
    weights: dict[str, float],
    judged: dict[str, Gap],
    advised: Iterable[str],
) -> pl.DataFrame:
    lines = {
        name: {"column": name, "importance": weight, **shares_outside(case, later, name)}
        for name, weight in weights.items()
    }
    if survey:
        lines = {name: lines[name] | {"drifts": it} for name, it in survey.verdicts.items()}
        for name, (auc, error, _) in survey.alone.items():
            lines[name] |= {"auc": auc, "auc_se": error, "together": survey.falls.get(name)}
    for name, gap in judged.items():
        lines[name] |= {
            "if_dropped": gap.value,
            "if_dropped_se": gap.error,
            "drop": name in advised,
        }
    outside = pl.sum_horizontal("outside_range", "new_levels", "new_gaps")
    table = pl.DataFrame(list(lines.values()), COLUMNS).with_columns(
        weighted=outside * pl.col("importance")
    )
    return table if survey else table.sort("weighted", descending=True, maintain_order=True)


def shares_outside(case: Case, later: Encoded, name: str) -> dict[str, float]:
    limits = Limits.of(coded(case, case.training, name))
    breaches = limits.breaches(Coded.of(case.schema, later.frame[name], later.features))
    share = {it: np.count_nonzero(rows) / len(rows) for it, rows in breaches.items()}
    return {
        "outside_range": share.get("below", 0) + share.get("above", 0),
        "new_levels": share.get("new level", 0),
        "new_gaps": share.get("gap", 0),
    }
