"""The same Learner with fewer columns, whose models do not ask later tables for the others."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from glasswood.data.encoding.options import EncodeOptions
from glasswood.data.encoding.schema import Schema
from glasswood.data.joining.joins import Joins
from glasswood.models.learner import Learner


def narrowed(learner: Learner, schema: Schema, kept: Collection[str], **settings: Any) -> Learner:
    """`schema` is that of the learner's own models. `settings` are the forest's."""
    data, forest, kept = learner.data, learner.forest | settings, set(kept)
    encoding = without(data.encoding, [name for name in schema.names if name not in kept])
    needed = kept | encoding.derived_from
    if learner.history and data.clock:
        needed.add(data.clock.name)
    intake = replace(data.intake, joins=only_for(data.intake.joins, needed))
    if (signs := forest.get("monotonic_cst")) is not None:
        pairs = (
            signs.items() if isinstance(signs, Mapping) else zip(schema.names, signs, strict=True)
        )
        forest = forest | {"monotonic_cst": {it: sign for it, sign in pairs if str(it) in kept}}
    return replace(learner, data=replace(data, encoding=encoding, intake=intake), forest=forest)


def without(encoding: EncodeOptions, names: list[str]) -> EncodeOptions:
    """A derived column that nothing reads is not worked out at all, which frees its inputs."""
    encoding = replace(encoding, drop=[*encoding.drop, *names])
    while idle := (set(encoding.derive) & set(encoding.drop)) - encoding.derived_from:
        derive = {name: sql for name, sql in encoding.derive.items() if name not in idle}
        encoding = replace(encoding.without(idle), derive=derive)
    return encoding


def only_for(joins: Joins, needed: set[str]) -> Joins:
    """The joins that add these columns, or the keys of those that do."""
    links = []
    for link in reversed(joins.links):
        if not needed.isdisjoint(link.sources):
            links.append(link)
            needed = needed | {key.main for key in link.keys}
    return Joins(tuple(reversed(links)))
