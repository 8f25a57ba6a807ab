"""Of what matters, what can be changed, and by how much would that move the target?"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from glasswood.analysis.case import Case
from glasswood.analysis.decisions.business import Forecast
from glasswood.analysis.decisions.moves import Move, check_lever, moves_for
from glasswood.analysis.decisions.simulation import Gauge, Simulation
from glasswood.analysis.decisions.subjects import Subjects
from glasswood.analysis.decisions.support import Support
from glasswood.analysis.dependence.dials import dial_for
from glasswood.analysis.importance.ranking import importance
from glasswood.analysis.phrases import series
from glasswood.data.encoding.options import several
from glasswood.errors import InputError
from glasswood.progress import tracked
from glasswood.results.decisions import Levers, as_change

MOST_ROWS, POINTS = 5_000, 8
REACH = {
    "column": pl.String,
    "down": pl.Float64,
    "down_at": pl.String,
    "up": pl.Float64,
    "up_at": pl.String,
}


def levers(case: Case, changeable: Any, label: Any) -> Levers:
    given = changeable if isinstance(changeable, Mapping) else dict.fromkeys(several(changeable))
    if not given:
        raise InputError("Name at least one column that can be changed.")
    moves = {str(name): tried(case, str(name), allowed) for name, allowed in given.items()}
    subjects = Subjects.of(case, None)
    subjects = subjects.take(case.sample(len(subjects), MOST_ROWS))
    simulation = Simulation(case, subjects, gauge := Gauge.of(case, label))
    lines = [reach(simulation, *it) for it in tracked(moves.items(), len(moves), "Trying levers")]
    ranking = importance(case, groups=False)
    table = (
        ranking.table.select("column", "importance", "clear")
        .with_columns(changeable=pl.col("column").is_in(list(moves)))
        .join(pl.DataFrame(lines, REACH, orient="row"), "column", "left", maintain_order="left")
        .sort(pl.col("up") - pl.col("down"), descending=True, nulls_last=True, maintain_order=True)
    )
    return Levers(
        table=table,
        headline=headline(table, gauge),
        notes=(
            f"Down and up are the furthest that one value for every row moves {gauge.words}, as a "
            f"mean over {len(subjects):,} rows {subjects.source}. Rows that would resemble nothing "
            "observed stay as they are, and costs are not counted.",
            simulation.notes(moves)[-1],
        ),
        ranking=ranking,
        is_chance=case.target.classes is not None,
    )


def tried(case: Case, name: str, allowed: Any) -> list[Move]:
    """The user's values, or else some that really occur."""
    if allowed is not None:
        return moves_for(case, name, allowed)
    surveyed = case.some_of(case.usual.rows, MOST_ROWS)
    dial = dial_for(case, check_lever(case, name), surveyed, POINTS)
    values = dial.values[dial.scale]  # neither missing nor a placeholder
    if values.dtype.is_float() and dial.spacing == "to scale":
        values = values.round_sig_figs(4)
    return [Move.to(values[at : at + 1]) for at in range(len(values))]


def reach(simulation: Simulation, name: str, moves: list[Move]) -> tuple[Any, ...]:
    rows, actions = np.arange(len(simulation.subjects)), [{}, *({name: it} for it in moves)]
    forecast, support = Forecast.of(simulation, [name]), Support(simulation, [name])
    found = np.vstack(
        [forecast.outcomes(it, actions) for it in simulation.blocks(rows, len(actions))]
    )
    is_observed = np.column_stack([support.holds(rows, it) for it in actions])
    changes = ((found - found[:, :1]) * is_observed).mean(axis=0)
    words = [None, *(it.words.removeprefix(f"{name} = ") for it in moves)]
    return name, *(
        it for at in (changes.argmin(), changes.argmax()) for it in (changes[at], words[at])
    )


def headline(table: pl.DataFrame, gauge: Gauge) -> str:
    clear = table.filter(
        "changeable", pl.col("clear").fill_null(True), pl.col("up") > pl.col("down")
    )
    if clear.is_empty():
        return f"Nothing that can be changed clearly moves {gauge.words}."
    best, is_chance = clear.row(0, named=True), gauge.target.classes is not None
    unit, ways = "" if is_chance else " a row", [it for it in ("up", "down") if best[it]]
    sizes = (
        f"{as_change(best[it], is_chance=is_chance)}{unit} at {best[it + '_at']}" for it in ways
    )
    return f"Of what can be changed, {best['column']} moves {gauge.words} most: {series(sizes)}."
