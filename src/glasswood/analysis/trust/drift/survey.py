"""Which columns tell later rows from training rows."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from glasswood.analysis.case import Case, remembered
from glasswood.analysis.trust.drift.separating import Joint, Pool, Separation
from glasswood.data.encoding.schema import Encoded
from glasswood.models.limits import Coded
from glasswood.progress import tracked

FEWEST_ROWS, WIDE_ROWS, MOST_ROWS = 10, 500, 5_000
MOST_CELLS = 1_000_000
"""On each side. However wide a table is, it keeps `WIDE_ROWS`."""

GIVES_AWAY = 0.95
"""A column with this AUC leaves a forest no reason to look at the others."""

BY_CONSTRUCTION, ALONE, JOINTLY, NO = "by construction", "alone", "jointly", "no"


@dataclass(frozen=True, eq=False)
class Survey:
    """Each forest is grown when it is first asked for."""

    case: Case
    pool: Pool

    @classmethod
    def of(cls, case: Case, later: Encoded, clusters: NDArray[np.int64]) -> Self | None:
        """None if either side has too few rows."""
        schema, (rows, frame, features, _) = case.schema, case.training
        most = min(MOST_ROWS, max(WIDE_ROWS, MOST_CELLS // len(schema.columns)))
        first, second = case.some_of(rows, most), case.sample(len(later.frame), most)
        if min(len(first), len(second)) < FEWEST_ROWS:
            return None
        sides = [
            [Coded.of(schema, values, some) for values in table[chosen]]
            for table, some, chosen in (
                (frame, features[first], first),
                (later.frame, later.features[second], second),
            )
        ]
        units = rows.take(first).clusters, clusters[second]
        return cls(case, Pool.of(list(zip(*sides, strict=True)), units, case.random()))

    @cached_property
    def alone(self) -> dict[str, Separation]:
        names = self.case.schema.names
        each = tracked(enumerate(names), len(names), "Comparing columns")
        return {name: self.pool.alone(at) for at, name in each}

    @cached_property
    def clear(self) -> list[str]:
        """The columns that drift on their own, but for the time; the worst first."""
        alone = self.alone
        found = [name for name in alone if alone[name].is_clear(len(alone))]
        return sorted(set(found) - self.time, key=lambda name: (-alone[name].auc, name))

    @cached_property
    def time(self) -> set[str]:
        """The time column, if the model has it, and the history features that follow it."""
        moving = self.case.time, *self.history
        return {name for name in self.case.schema.names if name in moving}

    @property
    def history(self) -> list[str]:
        history = self.case.fitted.featuriser.history if self.case.time else None
        return history.names if history else []

    @property
    def giveaways(self) -> list[str]:
        return [name for name in self.clear if self.alone[name].auc >= GIVES_AWAY]

    @cached_property
    def whole(self) -> Joint:
        return self._together(self.case.schema.names)

    @cached_property
    def timeless(self) -> Joint | None:
        return self._without(self.time) if self.time else self.whole

    @cached_property
    def rest(self) -> Joint | None:
        """Without the time and the giveaways."""
        return self._without({*self.time, *self.giveaways}) if self.giveaways else self.timeless

    @cached_property
    def falls(self) -> dict[str, float]:
        """What each of the rest adds to the others, if they tell the rows apart."""
        if not (self.rest and self.rest.separation.is_clear()):
            return {}
        names, falls = self.case.schema.names, self.rest.falls(self.case.random())
        return {names[at]: float(it) for at, it in zip(self.rest.columns, falls, strict=True)}

    @cached_property
    def joint(self) -> list[str]:
        """The columns that drift only in their relation to others; the worst first."""
        if not (self.rest and (falls := self.falls)):
            return []
        enough = max(2 * self.rest.separation.error, max(falls.values()) / 5)
        found = {name for name in falls if falls[name] > enough} - set(self.clear)
        return sorted(found, key=lambda name: (-falls[name], name))

    @property
    def has_drifted(self) -> bool:
        """In anything but the time."""
        return bool(self.clear or (self.timeless and self.timeless.separation.is_clear()))

    @cached_property
    def verdicts(self) -> dict[str, str]:
        """For every column, the worst first. A joint one ranks by what the forest loses with it."""
        alone = self.alone
        found = dict.fromkeys(alone, NO) | dict.fromkeys(self.joint, JOINTLY)
        found |= dict.fromkeys(self.clear, ALONE) | dict.fromkeys(self.time, BY_CONSTRUCTION)

        def badness(name: str) -> tuple[bool, float]:
            auc = 0.5 + self.falls[name] if found[name] == JOINTLY else alone[name].auc
            return found[name] != NO, auc

        return {name: found[name] for name in sorted(found, key=badness, reverse=True)}

    def _without(self, names: Collection[str]) -> Joint | None:
        others = [name for name in self.case.schema.names if name not in names]
        return self._together(others) if others else None

    def _together(self, names: Collection[str]) -> Joint:
        columns = np.flatnonzero(np.isin(self.case.schema.names, list(names)))
        return self.pool.together(columns, self.case.subject.seed)


@remembered
def survey_of_validation(case: Case) -> Survey | None:
    rows, frame, features, _ = case.validation
    return Survey.of(case, Encoded(frame, features, []), rows.clusters)
