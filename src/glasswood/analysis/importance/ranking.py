"""From a question about importance to its answer."""

from typing import Any, get_args

import numpy as np
import polars as pl

from glasswood.analysis.case import Case
from glasswood.analysis.importance import telling
from glasswood.analysis.importance.levels import MOST_LEVELS, levels_asked, table_of_levels
from glasswood.analysis.importance.lineup import Lineup
from glasswood.analysis.importance.methods import METHODS, Effort, on_shuffles, shuffles_for
from glasswood.analysis.importance.rises import Estimates
from glasswood.analysis.importance.samples import On
from glasswood.errors import InputError, check_count, listing
from glasswood.results.ranking import MOST_BARS, Ranking, bars_of

USUAL_EFFORT = Effort()


def importance(
    case: Case,
    effort: Effort = USUAL_EFFORT,
    method: str = "permutation",
    *,
    groups: Any = True,
    apart: bool = False,
    levels: Any = None,
) -> Ranking:
    check(effort, method, apart)
    if levels is not None and levels is not False:
        if method != "permutation" or apart or not isinstance(groups, bool):
            raise InputError("levels are ranked by permutation, without groups or apart.")
        return rank_levels(case, effort, levels)
    lineup = Lineup.of(case, groups, apart=apart)
    found, notes = METHODS[method](case, lineup, effort)
    table = lineup.table(found)
    if apart:
        notes.append("The parts of one column can stand in for each other, and so look smaller.")
    else:
        notes += telling.on_groups(table, are_found=groups is True)
        notes += telling.on_derived(case, table)
    return ranking(case, method, table, found.take(np.unique(lineup.standing_for)), notes)


def rank_levels(case: Case, effort: Effort, asked: Any) -> Ranking:
    shuffles = shuffles_for(case, effort)
    columns = levels_asked(case, asked, shuffles.sample)
    found = shuffles.of_levels([it.features for it in columns], [it.numbers for it in columns])
    notes = [
        *on_shuffles(case, shuffles, found, "Whether a row has each level"),
        "A row that loses a level takes another. So a level with no effect of its own gets some "
        "importance by not being one that has.",
    ]
    if cut := [it.column for it in columns if it.numbers.min() < 0]:
        notes.append(f"Only the {MOST_LEVELS} commonest levels of {listing(cut)} are ranked.")
    return ranking(case, "permutation", table_of_levels(columns, found), found, notes)


def ranking(
    case: Case, method: str, table: pl.DataFrame, found: Estimates, notes: list[str]
) -> Ranking:
    target, bars = case.target, bars_of(table)
    if len(bars) > MOST_BARS:
        notes.append(f"The chart shows the first {MOST_BARS} of {len(bars):,}.")
    are_chances = method == "contribution" and target.classes is not None
    return Ranking(
        table=table,
        headline=telling.headline(case, method, bars, found.intact),
        notes=tuple(notes),
        axis_label=telling.axis_label(target, method),
        is_share=are_chances or method == "impurity",
        is_log=target.is_log and method != "impurity",
        noise_floor=found.floor,
    )


def check(effort: Effort, method: str, apart: bool) -> None:
    if not isinstance(method, str) or method not in METHODS:
        raise InputError(f"method must be {listing(METHODS, 'or')}, not {method!r}.")
    if effort.on not in get_args(On):
        raise InputError(f"on must be {listing(get_args(On), 'or')}, not {effort.on!r}.")
    if effort.on == "out-of-bag" and method != "permutation":
        raise InputError(f"on='out-of-bag' is for method='permutation', not {method!r}.")
    if not isinstance(apart, bool | np.bool_):
        raise InputError(
            f"apart must be True or False, not {apart!r}. For a category, see levels=."
        )
    if effort.rows is not None:
        check_count("rows", effort.rows, least=2)
    if effort.repeats is not None:
        check_count("repeats", effort.repeats)
