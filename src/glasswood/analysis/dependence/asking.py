"""From what the user wrote to the dials that it stands for."""

from collections.abc import Mapping, Sequence
from typing import Any

from glasswood.analysis.case import Case
from glasswood.analysis.codes import Numbers
from glasswood.analysis.dependence.dials import SURVEYED, Dial, dial_for
from glasswood.analysis.dependence.one_hot import one_hot_dial
from glasswood.data.encoding.options import is_several, several
from glasswood.errors import InputError, check_count, listing

MOST_POINTS = 1_000


def dials_for(
    case: Case, asked: Sequence[Any], points: int, values: Any
) -> tuple[list[Dial], Numbers]:
    """Also gives the rows that were surveyed."""
    groups = [names_in(case, it) for it in asked]
    if len(groups) > 1 and (shared := [name for name in groups[1] if name in groups[0]]):
        raise InputError(f"column and other both name {listing(shared)}. Give different columns.")
    points, given = check_points(points), by_column(values, groups)
    for most in SURVEYED, case.usual.rows.size:
        surveyed = case.pick(case.usual, most)
        dials = [
            one_hot_dial(case, [name, *rest], surveyed, points)
            if rest
            else dial_for(case, name, surveyed, points, given.get(name))
            for name, *rest in groups
        ]
        # A column that is nearly all one value, or all gaps, takes a look at every row.
        if len(surveyed) < most or all(it.n_present > 1 or it.name in given for it in dials):
            break
    for dial in dials:
        if not dial.n_present and dial.name not in given:
            raise InputError(
                f"Column {dial.name!r} has no finite values{case.scope}. Ask about another."
            )
    return dials, surveyed


def check_points(points: int) -> int:
    if (count := check_count("points", points, least=2)) > MOST_POINTS:
        raise InputError(f"points can be at most {MOST_POINTS:,}, not {count:,}.")
    return count


def names_in(case: Case, asked: Any) -> list[str]:
    """A name, a list of them, or a beginning that ends in a star."""
    schema, names = case.schema, list(dict.fromkeys(map(str, several(asked))))
    if not names:
        raise InputError("No column is named. Give a name, or a list of one-hot columns.")
    if len(names) == 1 and names[0].endswith("*") and names[0] not in schema.features_of:
        names = [name for name in schema.names if name.startswith(names[0][:-1])] or names
    for name in names:
        if name == case.target.name:
            raise InputError(f"{name!r} is the target. Ask about the columns that predict it.")
        schema.column(name)
    return names


def by_column(values: Any, groups: Sequence[Sequence[str]]) -> dict[str, list[Any]]:
    """A plain list is for the first column."""
    if values is None:
        return {}
    given = values if isinstance(values, Mapping) else {groups[0][0]: values}
    found = {}
    for name, wanted in given.items():
        if [str(name)] not in groups:
            raise InputError(
                f"values are given for {name!r}, which is not a single column that is asked about."
            )
        found[str(name)] = list(wanted) if is_several(wanted) else []
        if not 1 <= len(found[str(name)]) <= MOST_POINTS:
            raise InputError(f"values for {name!r} must be a list of 1 to {MOST_POINTS:,} values.")
    return found
