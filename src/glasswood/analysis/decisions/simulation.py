"""What a model expects of some rows, if an action is taken."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.analysis.case import Case
from glasswood.analysis.codes import Floats, Numbers
from glasswood.analysis.decisions.moves import Action, Move
from glasswood.analysis.decisions.residuals import MOST_CELLS, smearing
from glasswood.analysis.decisions.subjects import Subjects
from glasswood.analysis.explaining.accounts import class_number
from glasswood.analysis.following import (
    Step,
    followed,
    repeated,
    side_by_side,
    steps_after,
)
from glasswood.analysis.setting import encoded
from glasswood.data.target import Target
from glasswood.errors import listing
from glasswood.forest.altering import Grid
from glasswood.models.ids import beside
from glasswood.models.probes import Probe, probe_of
from glasswood.threads import pieces
from glasswood.wording import as_typed

Flags: TypeAlias = NDArray[np.bool_]
Response: TypeAlias = Callable[[Numbers, Sequence[Action]], Floats]
"""Gives (rows, actions) of expected values, in the target's own units."""

FEW_ACTIONS = 8
"""Predicting for these one by one is quicker than a sweep."""

NEARLY_ALL = 0.9


class Gauge(NamedTuple):
    """Reads a model as one number for a row: the mean to expect, or one class's chance."""

    target: Target
    output: int
    probe: Probe
    factors: Probe | None

    @classmethod
    def of(cls, case: Case, label: Any) -> Self:
        output, factors = class_number(case.target, label), smearing(case)
        output = min(1, case.target.n_outputs - 1) if output is None else output
        return cls(case.target, output, case.probe, factors and probe_of(factors))

    @property
    def words(self) -> str:
        return self.called("the chance that")

    def called(self, opening: str) -> str:
        """The `opening` comes before a class."""
        if (classes := self.target.classes) is None:
            return self.target.name
        return f"{opening} {self.target.name} is {as_typed(classes[self.output])}"

    def predict(self, features: Floats) -> Floats:
        return self.read(self.probe.predictor.predict(features), features)

    def read(self, outputs: Floats, features: Floats) -> Floats:
        found = self.target.in_own_units(outputs[:, self.output])
        return found * self.factors.predictor.predict(features)[:, 0] if self.factors else found

    def swept(self, features: Floats, grid: Grid) -> Floats:
        found = self.target.in_own_units(self.probe.swept(features, grid)[:, :, 0, self.output])
        return found * self.factors.swept(features, grid)[:, :, 0, 0] if self.factors else found

    def real(self, targets: Floats) -> Floats:
        """What it should have said."""
        if self.target.classes is None:
            return self.target.in_own_units(targets)
        return np.asarray(targets == self.output, np.float64)


@dataclass(frozen=True, eq=False)
class Simulation:
    """`rows` number the subjects."""

    case: Case
    subjects: Subjects
    gauge: Gauge
    _steps: dict[tuple[str, ...], list[Step]] = field(default_factory=dict, init=False, repr=False)
    _codes: dict[str, Floats] = field(default_factory=dict, init=False, repr=False)

    def blocks(self, rows: Numbers, n_actions: int) -> list[Numbers]:
        width = max(self.subjects.features.shape[1], n_actions * self.case.target.n_outputs)
        return [rows[it] for it in pieces(len(rows), MOST_CELLS // width + 1)]

    def outcomes(self, rows: Numbers, actions: Sequence[Action]) -> Floats:
        """A `Response`."""
        features, found = self.subjects.features[rows], np.empty((len(actions), len(rows)))
        as_they_are = cache(lambda: self.gauge.predict(features))
        actions, alike = list(map(self._heeded, actions)), defaultdict(list)
        for number, action in enumerate(actions):
            alike[tuple(action) if self._is_fixed(action) else number].append(number)
        for numbers in alike.values():
            if len(numbers) > FEW_ACTIONS:
                grids = [self._encoded(rows[:1], actions[it]) for it in numbers]
                grid = Grid(grids[0].features, np.vstack([it.points for it in grids]))
                found[numbers] = self.gauge.swept(features, grid).T
                continue
            for number in numbers:
                moves = self.moves(rows, actions[number])
                if moves.mean() > NEARLY_ALL:
                    found[number] = self.gauge.predict(self.features(rows, actions[number]))
                    continue
                found[number] = as_they_are()
                if moves.any():
                    found[number, moves] = self.gauge.predict(
                        self.features(rows[moves], actions[number])
                    )
        return found.T

    def features(self, rows: Numbers, action: Action) -> Floats:
        features, grid = self.subjects.features[rows], self._encoded(rows, action)
        features[:, grid.features] = grid.points
        return features

    def settings(self, rows: Numbers, action: Action) -> dict[str, pl.Series]:
        """The columns that change. Each has a value for every row, or one for all."""
        values = {name: self.values(rows, name, move) for name, move in action.items()}
        own, recipe = self.subjects.columns, self.case.schema.recipe
        return followed(recipe, self.steps(action), values, lambda name: own[name].gather(rows))

    def values(self, rows: Numbers, name: str, move: Move) -> pl.Series:
        own = self.subjects.columns[name]
        return move.apply(own if move.is_fixed else own.gather(rows))

    def codes(self, rows: Numbers, name: str, move: Move | None = None) -> Floats:
        """A column's values as numbers, after the move; one for all, if that is fixed."""
        column = self.case.schema.column(name)
        if move:
            return column.encode(self.values(rows, name, move))[0].to_numpy()
        if name not in self._codes:
            self._codes[name] = column.encode(self.subjects.frame[name])[0].to_numpy()
        return self._codes[name][rows]

    def moves(self, rows: Numbers, action: Action) -> Flags:
        """Whether the action changes each row at all."""
        found = np.zeros(len(rows), np.bool_)
        for name, move in action.items():
            is_read = name in self.case.schema.features_of
            found |= (
                differ(self.codes(rows, name), self.codes(rows, name, move)) if is_read else True
            )
        return found

    def with_levers(
        self, figures: Mapping[str, Any], rows: Numbers, levers: Collection[str], action: Action
    ) -> pl.DataFrame:
        """Each row's place in its table, then these figures, then its levers after the action."""
        places, new = {"row": self.subjects.places[rows]}, self.settings(rows, action)
        own = [pl.Series(name, it) for name, it in {**places, **figures}.items()]
        values = [new[it] if it in new else self.subjects.frame[it].gather(rows) for it in levers]
        return beside([], [repeated(it, len(rows)) for it in (*own, *values)])

    def steps(self, names: Collection[str]) -> list[Step]:
        if (key := tuple(names)) not in self._steps:
            self._steps[key] = steps_after(self.case, key, self.subjects.columns)
        return self._steps[key]

    def followers(self, names: Collection[str]) -> list[str]:
        """The model's other columns that change with these."""
        made = [it for step in self.steps(names) for it in step.outputs]
        return [it for it in made if it in self.case.schema.features_of and it not in names]

    def notes(self, names: Collection[str]) -> list[str]:
        following, notes = self.followers(names), list(self.subjects.notes)
        if following:
            notes.append(f"{listing(following, most=6)} changed along with {listing(names)}.")
        if self.gauge.factors:
            notes.append(
                "These are means, so they are above predict's typical values from logarithms."
            )
        return [
            *notes,
            f"This is the {self.case.noun}'s view, not an experiment. It holds only if nothing "
            f"outside the table drives both {self.case.target.name} and what is changed.",
        ]

    def _heeded(self, action: Action) -> Action:
        """Another model of the same rows need not read every lever."""
        read = self.case.schema.features_of
        return {it: move for it, move in action.items() if it in read or self.followers([it])}

    def _is_fixed(self, action: Action) -> bool:
        """Whether every row gets the same values, in all the columns that change."""
        steps = self.steps(action)
        changed = {*action, *(it for step in steps for it in step.outputs)}
        are_set = bool(action) and all(move.is_fixed for move in action.values())
        return are_set and all(changed.issuperset(step.inputs) for step in steps)

    def _encoded(self, rows: Numbers, action: Action) -> Grid:
        schema = self.case.schema
        read = {
            it: new for it, new in self.settings(rows, action).items() if it in schema.features_of
        }
        return encoded(schema, side_by_side(read).to_dict())


def differ(codes: Floats, others: Floats) -> Flags:
    return np.asarray((codes != others) & ~(np.isnan(codes) & np.isnan(others)))
