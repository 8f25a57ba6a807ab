"""What is ranked: the user's columns, in groups or in parts."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
import polars as pl

from glasswood.analysis.case import Case
from glasswood.analysis.importance.indicators import one_hot_sets
from glasswood.analysis.importance.rises import Estimates, Floats, Numbers
from glasswood.analysis.likeness import near_duplicates
from glasswood.analysis.phrases import series
from glasswood.data.encoding.options import is_several, several
from glasswood.data.encoding.schema import Schema
from glasswood.errors import InputError

Named: TypeAlias = list[tuple[str | None, tuple[str, ...]]]
"""Groups of columns. One with no name is called after its members."""

MOST_NAMED, LONGEST_NAME = 3, 50


class Subject(NamedTuple):
    """Features that are measured as one."""

    columns: tuple[str, ...]
    features: Numbers
    name: str | None = None  # of a part of a column, or of a group that has its own


class Lineup(NamedTuple):
    """The subjects are the `singles`, one for each row of the table, and then the `groups`."""

    singles: list[Subject]
    groups: list[Subject]
    is_apart: bool

    @classmethod
    def of(cls, case: Case, groups: Any, *, apart: bool = False) -> Self:
        schema, every = case.schema, np.arange(case.validation.features.shape[1])
        features = {name: every[span] for name, span in schema.features_of.items()}
        named: Named = []
        if not isinstance(groups, bool | np.bool_ | None):
            named = given_groups(schema, groups)
        elif groups and not apart:
            named = found_groups(case)
        joint = [
            Subject(columns, np.concatenate([features[it] for it in columns]), name)
            for name, columns in named
        ]
        if not apart:
            return cls([Subject((name,), own) for name, own in features.items()], joint, False)
        if joint:
            raise InputError("groups puts columns together, and apart splits them. Give only one.")
        names = schema.feature_names
        parts = [
            Subject((name,), every[at : at + 1], names[at])
            for name, own in features.items()
            for at in own
        ]
        return cls(parts, [], True)

    @property
    def subjects(self) -> list[Subject]:
        return [*self.singles, *self.groups]

    @property
    def standing_for(self) -> Numbers:
        """For each single, the subject that it is ranked by: its group, or else itself."""
        places = enumerate(self.groups, len(self.singles))
        group_of = {column: at for at, group in places for column in group.columns}
        return np.array([group_of.get(it.columns[0], at) for at, it in enumerate(self.singles)])

    def table(self, found: Estimates) -> pl.DataFrame:
        """Best first. A group's members stand together, in the order of their own figures."""
        standing_for, alone = self.standing_for, found.values[: len(self.singles)]
        order = np.lexsort((-alone, standing_for, -found.values[standing_for]))
        singles = [self.singles[at] for at in order]
        labels: dict[str, Any] = {"column": [it.columns[0] for it in singles]}
        if self.is_apart:
            return table_of(labels | {"part": [it.name for it in singles]}, found.take(order))
        names = [None] * len(singles) + self._group_names(alone)
        groups = pl.Series("group", [names[at] for at in standing_for[order]], pl.String)
        table = table_of(labels, found.take(standing_for[order]))
        return table.hstack([groups, pl.Series("alone", alone[order])])

    def _group_names(self, alone: Floats) -> list[Any]:
        figures = dict(zip((it.columns[0] for it in self.singles), -alone, strict=True))
        return [
            it.name or joined(sorted(it.columns, key=figures.__getitem__)) for it in self.groups
        ]


def table_of(labels: dict[str, Any], found: Estimates) -> pl.DataFrame:
    are_clear = [None] * len(found.values) if found.by_chance is None else found.are_clear
    figures = {"importance": found.values, "std": found.errors, "clear": are_clear}
    return pl.DataFrame(labels | figures, schema_overrides={"clear": pl.Boolean})


def joined(columns: list[str]) -> str:
    first, *others = columns
    name = f"{first} (with {series(others)})" if others else first
    is_short = len(others) < 2 or (len(others) <= MOST_NAMED and len(name) <= LONGEST_NAME)
    return name if is_short else f"{first} (with {len(others):,} more)"


def found_groups(case: Case) -> Named:
    """To shuffle one of a set of one-hot columns would give rows two levels, or none."""
    sets = one_hot_sets(case)
    taken = {column for _, columns in sets for column in columns}
    alike = (tuple(it for it in group if it not in taken) for group in near_duplicates(case))
    return [*sets, *((None, columns) for columns in alike if len(columns) > 1)]


def given_groups(schema: Schema, groups: Any) -> Named:
    if not is_several(groups):
        raise InputError(
            "groups must be True, False, a list such as [['x', 'y'], ['a', 'b']], or a mapping "
            f"such as {{'size': ['x', 'y']}}, not {groups!r}."
        )
    pairs: Iterable[tuple[str | None, Any]]
    if isinstance(groups, Mapping):
        pairs = [(str(name), columns) for name, columns in groups.items()]
    else:
        groups = list(groups)
        is_one_group = groups and not any(map(is_several, groups))
        pairs = [(None, columns) for columns in ([groups] if is_one_group else groups)]
    found, seen = [], set()
    for name, given in pairs:
        columns = tuple(schema.column(str(it)).name for it in several(given))
        if not columns:
            raise InputError("One of the groups is empty. Name its columns, or leave it out.")
        for column in columns:
            if column in seen:
                raise InputError(f"groups names {column!r} twice. A column can be in only one.")
            seen.add(column)
        found.append((name, columns))
    return found
