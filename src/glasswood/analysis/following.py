"""Columns that must change when others do: joined ones, the target's history, and derived ones."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

import polars as pl

from glasswood.analysis.case import Case
from glasswood.analysis.setting import Settings
from glasswood.data.encoding.derived import Derived
from glasswood.data.encoding.recipe import Recipe
from glasswood.data.joining.link import Link
from glasswood.errors import InputError, listing
from glasswood.models.history import History
from glasswood.models.keys import owner_of
from glasswood.models.learner import FOREST


class Step(NamedTuple):
    causes: Collection[str]
    inputs: Collection[str]  # the causes, and whatever else it reads
    outputs: Collection[str]
    compute: Callable[[pl.DataFrame], pl.DataFrame]


def all_steps(case: Case) -> list[Step]:
    """In the order in which a table goes through them."""
    model = case.subject.model(FOREST)
    return [
        *map(joining, model.intake.joins.links),
        *([recalling(history)] if (history := model.featuriser.history) else []),
        *map(deriving, case.schema.recipe.derived.values()),
    ]


def joining(link: Link) -> Step:
    keys = {key.main for key in link.keys}
    return Step(keys, keys, link.sources, lambda rows: link.apply(rows)[0])


def recalling(history: History) -> Step:
    (schema, keys), time = history.reader, history.clock.name
    causes = {time, *(owner_of(key, schema) for key in keys)}
    for derived in reversed(schema.recipe.derived.values()):
        causes.update(derived.inputs if derived.name in causes else ())
    return Step(causes, {time, *history.reader.needs}, history.names, history.added_to)


def deriving(it: Derived) -> Step:
    return Step(it.inputs, it.inputs, [it.name], lambda rows: it.compute(rows.to_dict()).to_frame())


def steps_after(case: Case, names: Collection[str], at_hand: Collection[str]) -> list[Step]:
    """Those that a change of these columns sets off, after any that supply what they read."""
    steps, changed, needed = all_steps(case), set(names), set[str]()
    are_wanted = []
    for step in steps:
        are_wanted.append(not changed.isdisjoint(step.causes))
        changed.update(step.outputs if are_wanted[-1] else ())
    found: list[Step] = []
    for step, is_wanted in reversed(list(zip(steps, are_wanted, strict=True))):
        if is_wanted or not needed.isdisjoint(step.outputs):
            found.insert(0, step)
            needed = {*needed, *step.inputs}.difference(step.outputs, at_hand)
    if needed:
        raise InputError(
            f"Other columns follow {listing(names)}, and need {listing(sorted(needed))} to do so. "
            "Give rows with every column as X."
        )
    return found


def followed(
    recipe: Recipe, steps: list[Step], settings: Settings, own: Callable[[str], pl.Series]
) -> dict[str, pl.Series]:
    """The settings, and what follows from them. `own` gives a column as it is."""
    changed = dict(settings)
    for step in steps:
        inputs = {it: changed[it] if it in changed else recipe.clean(own(it)) for it in step.inputs}
        made = step.compute(side_by_side(inputs))
        changed |= {it: recipe.clean(made[it]) for it in step.outputs if it not in settings}
    return changed


def side_by_side(columns: Mapping[str, pl.Series]) -> pl.DataFrame:
    height = max(map(len, columns.values()))
    return pl.DataFrame({name: repeated(it, height) for name, it in columns.items()})


def repeated(values: pl.Series, height: int) -> pl.Series:
    """One value stands for every row."""
    return values if len(values) == height else values.new_from_index(0, height)
