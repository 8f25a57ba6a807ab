"""The usual rows with other values in some columns, and in those that follow from them."""

from collections.abc import Collection
from itertools import chain

from glasswood.analysis.case import Case
from glasswood.analysis.codes import Floats, Numbers
from glasswood.analysis.following import Step, followed, steps_after
from glasswood.analysis.setting import Settings, encoded
from glasswood.errors import listing
from glasswood.forest.altering import Grid


def followers(case: Case, names: Collection[str]) -> list[str]:
    """The model's other columns that change with these."""
    made = (name for step in steps_for(case, names) for name in step.outputs)
    return [name for name in made if name in case.schema.features_of and name not in names]


def on_followers(case: Case, names: Collection[str]) -> list[str]:
    following = followers(case, names)
    return [f"{listing(following, most=6)} changed too, as in predict."] if following else []


def with_values(case: Case, rows: Numbers, settings: Settings) -> Floats:
    """The features of these rows, which may repeat, when each takes its own of the values."""
    if followers(case, settings):
        own, steps = case.columns(case.usual), steps_for(case, settings)
        settings = followed(case.schema.recipe, steps, settings, lambda it: own[it].gather(rows))
    features, grid = case.usual.features[rows], encoded(case.schema, settings)
    features[:, grid.features] = grid.points
    return features


def as_grids(case: Case, *settings: Settings) -> list[Grid] | None:
    """A grid for each, or None if a follower needs more than one grid's values."""
    groups, names = [dict(group) for group in settings], [*chain(*settings)]
    for step in steps_for(case, names) if followers(case, names) else ():
        home = next((group for group in groups if group.keys() >= set(step.inputs)), None)
        if home is None:
            return None
        made = followed(case.schema.recipe, [step], home, home.__getitem__)
        home |= {name: values for name, values in made.items() if name not in names}
    return [encoded(case.schema, group) for group in groups]


def steps_for(case: Case, names: Collection[str]) -> list[Step]:
    return steps_after(case, names, {*case.usual.rows.frame.columns, *case.schema.names})
