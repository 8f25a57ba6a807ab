"""Which columns act together?"""

from collections import deque
from math import comb
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np
import polars as pl

from glasswood.analysis.altering import followers
from glasswood.analysis.case import Case
from glasswood.analysis.dependence.asking import check_points, names_in
from glasswood.analysis.dependence.words import usual_rows
from glasswood.analysis.evidence import Evidence
from glasswood.analysis.interactions.friedman import Pair, measure_pairs, most_active, varying
from glasswood.analysis.interactions.joint import column_sets
from glasswood.analysis.phrases import series, units_of
from glasswood.data.encoding.options import is_several
from glasswood.data.target import Target
from glasswood.errors import InputError, check_count, listing
from glasswood.estimators.parameters import check_choice
from glasswood.models.probes import ForestProbe
from glasswood.results.interactions import Pairs, Sets
from glasswood.wording import counted

Method: TypeAlias = Literal["h", "path"]

MOST_COLUMNS = 100
FALSE_ALARMS = 0.01
"""The chance that any pair of the table's columns is called clear, if the truth is a sum."""

OVERSHADOWS = 2
"""A pair must show in what is left by the clear pairs that are this many times as strong."""


class Effort(NamedTuple):
    columns: int
    rows: int
    points: int


FOR_TREES = Effort(columns=12, rows=200, points=16)
FOR_OTHERS = Effort(columns=8, rows=60, points=8)
"""About 100,000 predictions."""


def interactions(
    case: Case, columns: Any, rows: int | None, points: int | None, method: Method
) -> Pairs | Sets:
    if check_choice("method", method, get_args(Method)) == "h":
        return ranked_pairs(case, columns, rows, points)
    if columns is not None or points is not None:
        raise InputError("method='path' follows every split. Leave out columns and points.")
    return column_sets(case, rows)


def ranked_pairs(
    case: Case, columns: Any = None, rows: int | None = None, points: int | None = None
) -> Pairs:
    effort, target = FOR_TREES if isinstance(case.probe, ForestProbe) else FOR_OTHERS, case.target
    points = check_points(effort.points if points is None else points)
    chosen = case.pick(case.usual, check_count("rows", effort.rows if rows is None else rows))
    dials = varying(case, candidates(case, effort.columns if columns is None else columns), points)
    names, pairs = [dial.name for dial in dials], measure_pairs(case, dials, chosen)
    are_clear = borne_out(case, names, pairs)
    quantity = "chance" if target.n_outputs > 2 else units_of(target, -1).subject
    return Pairs(
        table=tabulate(target, pairs, are_clear),
        headline=headline(case, [it for it, so in zip(pairs, are_clear, strict=True) if so], names),
        notes=notes_on(case, names, len(chosen), are_named=is_several(columns)),
        target=target,
        axis_label=f"Typical shift in the predicted {quantity}, beyond the columns' own effects",
        columns=names,
    )


def candidates(case: Case, columns: Any) -> list[str]:
    names = names_in(case, columns) if is_several(columns) else None
    if isinstance(columns, str) or (names and len(names) < 2):
        raise InputError("columns must be a count, or a list of two or more names.")
    count = len(names) if names else check_count("columns", columns, least=2)
    if min(count, len(case.schema.names)) > MOST_COLUMNS:
        raise InputError(f"At most {MOST_COLUMNS} columns can be paired, not {count:,}.")
    return names or most_active(case, count)


def borne_out(case: Case, names: list[str], pairs: list[Pair]) -> list[bool]:
    """The risk is spread over all pairs, since the model chose these from the same rows."""
    if not pairs:
        return []
    n_tests = comb(len(case.schema.names), 2) * max(1, case.target.n_outputs - 1)
    evidence = Evidence(case, names, FALSE_ALARMS / n_tests)
    found, clear = [], deque[Pair]()
    for pair in pairs:
        while clear and clear[0].strength > OVERSHADOWS * pair.strength:
            evidence.take_out(*clear.popleft()[:3])
        is_slight = evidence.is_slight(pair.strength, pair.output)
        found.append(not is_slight and evidence.bears_out(*pair[:3]))
        if found[-1]:
            clear.append(pair)
    return found


def tabulate(target: Target, pairs: list[Pair], are_clear: list[bool]) -> pl.DataFrame:
    types = pl.String, pl.String, pl.Int64, pl.Float64, pl.Float64
    table = pl.DataFrame(pairs, dict(zip(Pair._fields, types, strict=True)), orient="row")
    if target.is_log:
        table.insert_column(4, pl.Series("factor", np.exp(table["strength"].to_numpy())))
    if target.classes is not None and len(target.classes) > 2:
        table.insert_column(2, target.classes.gather(table["output"]).alias("class"))
    return table.drop("output").with_columns(is_clear=pl.Series(are_clear, dtype=pl.Boolean))


def headline(case: Case, clear: list[Pair], names: list[str]) -> str:
    if len(names) < 2:
        return f"Fewer than two columns vary among the rows{case.scope}, so none can interact."
    if not clear:
        pairs = "the pairs of columns tried" if len(names) < len(case.schema.names) else "the pairs"
        return (
            f"None of {pairs} clearly acts on {case.target.name} beyond its columns' own effects."
        )
    column, other, output, strength, _ = clear[0]
    units = units_of(case.target, output)
    lead = f", ahead of {counted(len(clear) - 1, 'other pair')}" if clear[1:] else ""
    return (
        f"{column} and {other} act together{lead}: the effect of each depends on the other, which "
        f"typically shifts the predicted {units.subject} by {units.size(strength)}."
    )


def notes_on(case: Case, names: list[str], n_rows: int, *, are_named: bool) -> tuple[str, ...]:
    n_columns = len(case.schema.names)
    which = "as asked" if are_named else "those that move predictions most"
    which = f"{len(names)} of {n_columns:,} columns, {which}"
    which = which if len(names) < n_columns else "all columns"
    held = dict.fromkeys(it for name in names for it in followers(case, [name]))
    notes = {
        f"Pairs were tried on {usual_rows(case, n_rows)}, among {which}: "
        f"{series(names, most=20)}.": bool(names),
        "strength is the typical size of what a pair does beyond the sum of its columns' own "
        "effects, and h (Friedman's H) is that as a share of all that the pair does.": True,
        "A model invents some interaction. A pair is clear only if the actual targets also show "
        "one, beyond chance. To see how a pair acts, call dependence(column, other).": True,
        "After log_target, effects that multiply do not count as interacting.": case.target.is_log,
        "Chances cannot pass 0 or 100%, so any two strong columns interact a little.": (
            case.target.classes is not None
        ),
        f"{listing(held, most=6)} did not follow the columns that they come from, so what they "
        "account for is no interaction here.": bool(held),
    }
    return tuple(note for note, is_so in notes.items() if is_so)
