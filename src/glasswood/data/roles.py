"""What the user says about the columns that have a part to play."""

from typing import NamedTuple, Self

import polars as pl

from glasswood.data.encoding.options import EncodeOptions
from glasswood.data.target import Task
from glasswood.errors import InputError, unknown_column
from glasswood.spelling import Speller


class Roles(NamedTuple):
    target: str
    time: str | None
    group: str | None
    task: Task | None
    log_target: bool
    clip_negative: bool

    @property
    def names(self) -> list[str]:
        return [name for name in dict.fromkeys(self[:3]) if isinstance(name, str)]

    def spelt_as(self, columns: list[str]) -> Self:
        target, time, group = Speller(columns)(self[:3])
        return self._replace(target=target, time=time, group=group)


def check_roles(frame: pl.DataFrame, roles: Roles, encoding: EncodeOptions) -> None:
    for name in roles.names:
        if name not in frame.columns:
            raise unknown_column(name, frame.columns)
    target = roles.target
    if target in (roles.time, roles.group, *encoding.drop):
        raise InputError(
            f"{target!r} is the target, so it cannot also be the time or the group, or be dropped."
        )
    if roles.group is not None and roles.group == roles.time:
        raise InputError(
            f"{roles.time!r} is the time, which keeps its periods whole. Drop --group."
        )
    if target in encoding.derived_from:
        raise InputError(
            f"A column derived from the target, {target!r}, would give the answer away. "
            "Derive it from other columns."
        )
    if target in (*encoding.categories, *encoding.order, *encoding.fill, *encoding.derive):
        raise InputError(
            f"{target!r} is the target, so it is not encoded, filled or derived. If it holds "
            "classes, say so with --task classification."
        )
    if set(frame.columns) <= {target, roles.group, *encoding.drop} and not encoding.derive:
        raise InputError(f"There is no column to predict {target!r} from. Add one, or drop fewer.")
