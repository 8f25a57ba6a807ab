"""Parting some rows into those to learn from and those to be judged on."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswood.data.clock import Clock, Span
from glasswood.data.rows import Rows
from glasswood.data.splitting.chance import deal_folds, hold_out
from glasswood.data.splitting.windows import Alignment, Window, next_window
from glasswood.errors import InputError
from glasswood.wording import counted

HELD_OUT = 0.2
FEWEST_TO_LEARN_FROM = 5


class Split(NamedTuple):
    training: Rows
    validation: Rows
    description: str  # completes "On ..."

    @property
    def is_usable(self) -> bool:
        known = self.training.targets
        return self.validation.size > 0 and len(known) >= FEWEST_TO_LEARN_FROM and np.ptp(known) > 0


@dataclass(frozen=True)
class Splitter:
    """No period and no group is ever on both sides, and no training row is the later one."""

    clock: Clock | None
    group: str | None
    has_classes: bool
    seed: int

    def at_random(self, rows: Rows, share: float) -> Split:
        units, strata = self._units(rows)
        is_held_out = hold_out(strata, share, self._random())
        if not is_held_out.any() and self.group:  # each group has a class of its own
            is_held_out = hold_out(np.zeros(len(strata)), share, self._random())
        return self._parted(rows, is_held_out[units])

    def folds(self, rows: Rows, n_folds: int) -> Iterator[Split]:
        units, strata = self._units(rows)
        folds = deal_folds(strata, n_folds, self._random())
        for fold in range(min(n_folds, len(strata))):
            yield self._parted(rows, folds[units] == fold)

    def latest(self, rows: Rows, span: Span) -> Split:
        assert self.clock is not None
        assert rows.ticks is not None
        periods = np.unique(rows.ticks)
        window = next_window(self.clock, periods, periods[-1], span, None)
        if window.after < periods[0]:
            raise InputError(
                f"{self.clock.name} runs from {self.clock.say(periods[0])} to "
                f"{self.clock.say(periods[-1])}, so a period of that length leaves nothing earlier "
                "to learn from. Set a shorter --horizon."
            )
        return self._in_window(rows, window, "the latest {rows} ({time} from {first})")

    def windows(
        self, rows: Rows, span: Span, like: tuple[Alignment, float] | None = None
    ) -> Iterator[Split]:
        """One window before another, the latest first, while there is enough to learn from."""
        assert self.clock is not None
        assert rows.ticks is not None
        periods = np.unique(rows.ticks)
        until = periods[-1]
        while (window := next_window(self.clock, periods, until, span, like)).after >= periods[0]:
            split = self._in_window(rows, window, "{rows} ({time} from {first} to {last})")
            if 2 * split.training.total < split.validation.total:
                return
            if split.is_usable:
                yield split
            until = periods[periods <= window.after][-1]

    def _in_window(self, rows: Rows, window: Window, wording: str) -> Split:
        assert self.clock is not None
        assert rows.ticks is not None
        is_earlier = rows.ticks <= window.after
        is_inside = ~is_earlier & (rows.ticks <= window.until)
        if not is_inside.any():
            return Split(rows.where(is_earlier), rows.where(is_inside), "no rows")
        if rows.groups is not None:
            # Groups that are new in the window cost nothing to hold out. Of the others, some are.
            lasting = np.intersect1d(rows.groups[is_earlier], rows.groups[is_inside])
            is_chosen = self._random().permutation(len(lasting)) < HELD_OUT * len(lasting)
            is_inside &= ~np.isin(rows.groups, lasting[~is_chosen])
            is_earlier &= ~np.isin(rows.groups, lasting[is_chosen])
        training, validation = rows.where(is_earlier), rows.where(is_inside)
        if rows.portion:
            training, validation = rows.portion.parted(training, validation, window)
        description = wording.format(
            rows=counted(validation.total, "row"),
            time=self.clock.name,
            first=self.clock.say(rows.ticks[is_inside].min()),
            last=self.clock.say(rows.ticks[is_inside].max()),
        )
        if self.group:
            description += f" of {self.group} values that the model never saw"
        return Split(training, validation, description)

    def _units(self, rows: Rows) -> tuple[NDArray[np.int64], NDArray[Any]]:
        """What is held out whole, a row or a group: each row's unit, and each unit's stratum."""
        firsts = units = np.arange(rows.size)
        if rows.groups is not None:
            _, firsts, units = np.unique(rows.groups, return_index=True, return_inverse=True)
            if len(firsts) < 2:
                raise InputError(
                    f"All rows have the same {self.group!r}, so no group can be held out. "
                    "Choose another column, or leave out --group."
                )
        return units, rows.targets[firsts] if self.has_classes else np.zeros(len(firsts))

    def _parted(self, rows: Rows, is_held_out: NDArray[np.bool_]) -> Split:
        if not self.group:
            is_held_out &= ~rows.is_witness
        training, validation = rows.where(~is_held_out), rows.where(is_held_out)
        if rows.portion:
            training, validation = rows.portion.parted(training, validation)
        held = counted(validation.size, "row")
        if validation.groups is not None:
            held += f" of {counted(len(np.unique(validation.groups)), f'{self.group} value')}"
        return Split(training, validation, f"{held} held out at random")

    def _random(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)
