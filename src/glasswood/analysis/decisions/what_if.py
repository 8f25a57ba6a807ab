"""What would one change do?"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from glasswood.analysis.case import Case
from glasswood.analysis.codes import Floats, Numbers
from glasswood.analysis.decisions import residuals
from glasswood.analysis.decisions.moves import Action, in_words, move_for
from glasswood.analysis.decisions.naming import why_unobserved
from glasswood.analysis.decisions.simulation import Flags, Gauge, Simulation
from glasswood.analysis.decisions.subjects import Subjects
from glasswood.analysis.decisions.support import Support
from glasswood.analysis.segments import Segments, segments_of
from glasswood.errors import InputError
from glasswood.progress import tracked
from glasswood.results.decisions import Effects, in_points
from glasswood.results.deferred import Deferred
from glasswood.wording import counted, percent, rounded

ALL, OBSERVED, UNOBSERVED = "all rows", "like rows observed", "like none observed"
MOST_CHECKED, NOTABLE = 10_000, 0.1


def what_if(case: Case, changes: Any, X: Any, by: Any, label: Any) -> "WhatIf":
    if not isinstance(changes, Mapping) or not changes:
        raise InputError(
            'Say what is to change, as in {"Promo": True} or {"price": gw.Scale(1.1)}.'
        )
    action = {str(name): move_for(case, str(name), given) for name, given in changes.items()}
    simulation = Simulation(case, subjects := Subjects.of(case, X), Gauge.of(case, label))
    rows = np.arange(len(subjects))
    groups = None if by is None else segments_of(case, subjects.columns, rows, by, None)
    blocks = simulation.blocks(rows, 2)
    found = [
        simulation.outcomes(it, [{}, action]) for it in tracked(blocks, len(blocks), "Simulating")
    ]
    return WhatIf(simulation, action, groups, *np.vstack(found).T)


class WhatIf(Deferred):
    """`effect` is the mean change over all the rows asked about, and `total` is their sum."""

    label_columns = Effects.label_columns

    def __init__(
        self,
        simulation: Simulation,
        action: Action,
        groups: Segments | None,
        before: Floats,
        after: Floats,
    ) -> None:
        self._simulation, self._action, self._groups = simulation, action, groups
        self._before, self._after, self._all = before, after, np.arange(len(before))
        self.total = float((after - before).sum())
        self.effect = self.total / len(before)

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        """Holds the true effect 95% of the time, if nothing outside the table confounds it."""
        return self._bounds(self._all)

    @cached_property
    def rows(self) -> pl.DataFrame:
        """For each `row`: `before`, `after`, `change`, whether it is `observed`, and its levers."""
        before, after, action = self._before, self._after, self._action
        figures = {
            "before": before,
            "after": after,
            "change": after - before,
            "observed": self._is_observed,
        }
        return self._simulation.with_levers(figures, self._all, action, action)

    @cached_property
    def _support(self) -> Support:
        return Support(self._simulation, self._action)

    @cached_property
    def _is_observed(self) -> Flags:
        return self._support.holds(self._all, self._action)

    @cached_property
    def _moves(self) -> Flags:
        return self._simulation.moves(self._all, self._action)

    @cached_property
    def _errors(self) -> tuple[residuals.Unseen, Floats]:
        """Out of bag, a forest has seen other rows of the same day, and knows that day's luck."""
        case, gauge = self._simulation.case, self._simulation.gauge
        unseen = residuals.validation_rows(case) if case.time else residuals.unseen_rows(case)
        return unseen, gauge.real(unseen.targets) - gauge.read(unseen.predicted, unseen.features)

    def _bounds(self, rows: Numbers) -> tuple[float, float] | None:
        simulation, moved = self._simulation, rows[self._moves[rows]]
        if not len(moved):
            return 0, 0
        if self._is_observed[moved].mean() < 0.5:
            return None
        case = simulation.case
        some = moved[case.sample(len(moved), residuals.room_for(case, MOST_CHECKED))]
        before, after = simulation.subjects.features[some], simulation.features(some, self._action)
        if (missed := residuals.correction(case, *self._errors, before, after)) is None:
            return None
        change, share = (self._after[rows] - self._before[rows]).mean(), len(moved) / len(rows)
        return float(change + share * min(0, missed[0])), float(change + share * max(0, missed[1]))

    def _segments(self) -> Iterator[tuple[str, Numbers]]:
        yield ALL, self._all
        if self._is_observed.any() and not self._is_observed.all():
            yield OBSERVED, np.flatnonzero(self._is_observed)
            yield UNOBSERVED, np.flatnonzero(~self._is_observed)
        if groups := self._groups:
            for names, rows in zip(groups.names.iter_rows(named=True), groups.members, strict=True):
                yield ", ".join(f"{column}: {name}" for column, name in names.items()), rows

    def _line(self, name: str, rows: Numbers) -> dict[str, Any]:
        before, after = self._before[rows], self._after[rows]
        low, high = (self.interval if rows is self._all else self._bounds(rows)) or (None, None)
        return {
            "segment": name,
            "rows": len(rows),
            "changed": int(self._moves[rows].sum()),
            "unobserved": int((~self._is_observed[rows]).sum()),
            "before": before.mean(),
            "after": after.mean(),
            "change": (after - before).mean(),
            "low": low,
            "high": high,
            "total": (after - before).sum(),
        }

    def _present(self) -> Effects:
        gauge, lines = self._simulation.gauge, [self._line(*it) for it in self._segments()]
        return Effects(
            table=pl.DataFrame(lines, schema_overrides=dict.fromkeys(("low", "high"), pl.Float64)),
            headline=self._headline(),
            notes=(
                *self._on_unobserved(),
                self._on_interval(),
                *self._simulation.notes(self._action),
            ),
            quantity=gauge.words,
            is_chance=gauge.target.classes is not None,
        )

    def _headline(self) -> str:
        rows, doing = self._simulation.subjects.words, in_words(self._action)
        if not self._moves.any():
            return f"Nothing changes with {doing}, which already holds for {rows}."
        expects = f"the {self._simulation.case.noun} expects {self._simulation.gauge.words}"
        return f"With {doing} for {rows}, {expects} to {self._movement()}{self._caveat()}."

    def _movement(self) -> str:
        if not self.effect:
            return "stay the same"
        way, size, level = (
            "rise" if self.effect > 0 else "fall",
            abs(self.effect),
            self._before.mean(),
        )
        if self._simulation.case.target.classes is not None:
            ends = f"from {percent(level)} to {percent(level + self.effect)}"
            return f"{way} by {in_points(size)}, {ends}"
        share = f" ({percent(size / level)})" if self._before.min() >= 0 and level else ""
        return f"{way} by {rounded(size)} a row{share}, or {rounded(abs(self.total))} in total"

    def _caveat(self) -> str:
        is_observed = self._is_observed[self._moves]
        if is_observed.mean() < 0.5:
            how_many = "most" if is_observed.any() else "all"
            return f", but that is a guess: {how_many} of the changed rows are like none observed"
        if self.effect and self.interval and self.interval[0] <= 0 <= self.interval[1]:
            return ", which could be chance"
        if NOTABLE <= (part := self._guessed_share) <= 1:
            return f"; {percent(part)} of that is from rows like none observed"
        return ""

    @property
    def _guessed_share(self) -> float:
        return float(
            (self._after - self._before)[~self._is_observed].sum() / (self.total or np.inf)
        )

    def _on_unobserved(self) -> list[str]:
        is_strange, moved = ~self._is_observed, np.flatnonzero(self._moves)
        if not is_strange.any():
            return []
        return [
            f"Once changed, {counted(int(is_strange.sum()), 'row')} ({percent(is_strange.mean())}) "
            "would resemble nothing observed. "
            + why_unobserved(self._support, self._action, moved, is_strange[moved])
        ]

    def _on_interval(self) -> str:
        if self.interval is None:
            return "There is no range, since too few rows like these could be checked."
        return (
            f"The {residuals.COVERAGE:.0%} range comes from the {self._simulation.case.noun}'s "
            "errors on like rows that it never saw. It allows for noise and for smoothing, but not "
            "for situations that were never observed."
        )
