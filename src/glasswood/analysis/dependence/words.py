"""Sentences about curves."""

from typing import NamedTuple

import numpy as np

from glasswood.analysis.case import Case
from glasswood.analysis.codes import Floats
from glasswood.analysis.phrases import units_of
from glasswood.data.target import Target
from glasswood.plots.rulers import Ruler
from glasswood.wording import as_typed, counted, percent, rounded

SLIGHT = 0.05
"""A change of less than this share of the target's spread is barely one."""


class Speaker(NamedTuple):
    target: Target
    output: int
    average: str  # "average" or "median"
    spread: float  # of the target, in its own units

    @property
    def quantity(self) -> str:
        return units_of(self.target, self.output).subject

    @property
    def subject(self) -> str:
        return f"{self.average} predicted {self.quantity}"

    def figure(self, number: float) -> str:
        return rounded(number) if self.target.classes is None else percent(number)

    def course(self, start: float, end: float) -> str:
        before, after = self.figure(start), self.figure(end)
        return f"stays at {after}" if before == after else f"goes from {before} to {after}"

    def extremes(self, columns: str, low: float, high: float, places: tuple[str, str]) -> str:
        """Without its full stop."""
        least, most = self.figure(low), self.figure(high)
        if least == most:
            return f"The {self.subject} stays near {least} across {columns}"
        if high - low < SLIGHT * self.spread:
            return f"The {self.subject} barely moves with {columns}: from {least} to {most}"
        if self.target.is_log and low > 0:
            ratio = high / low
            most += (
                f", {percent(ratio - 1)} more" if ratio < 2 else f", {rounded(ratio)} times that"
            )
        return (
            f"The {self.subject} is lowest ({least}) when {places[0]}, and highest ({most}) when "
            f"{places[1]}"
        )

    def of_curve(self, ruler: Ruler, curve: Floats) -> str:
        """Of the values to scale, and of one that stands apart only if it goes well beyond them."""
        main = np.flatnonzero(ruler.on_scale)
        low, high = main[curve[main].argmin()], main[curve[main].argmax()]
        if len(ruler.values) == 1:
            return f"The {self.subject} is {self.figure(curve[0])} when {being(ruler, 0)}."
        places = being(ruler, low), f"it is {value_at(ruler, high)}"
        text = self.extremes(ruler.name, curve[low], curve[high], places)
        beyond = np.maximum(curve - curve[high], curve[low] - curve)
        if beyond[far := int(beyond.argmax())] > SLIGHT * self.spread:
            text += f"; but it is {self.figure(curve[far])} when {being(ruler, far)}"
        return f"{text}."

    def of_surface(self, across: Ruler, up: Ruler, heights: Floats, shares: Floats) -> str:
        """Of the cells that have rows."""
        is_fit = (shares > 0) & np.outer(across.on_scale, up.on_scale)
        cells = np.argwhere(is_fit | ~is_fit.any())
        found = heights[tuple(cells.T)]
        low, high = cells[found.argmin()], cells[found.argmax()]
        places = (
            f"{being(across, low[0])} and {being(up, low[1])}",
            f"they are {value_at(across, high[0])} and {value_at(up, high[1])}",
        )
        columns = f"{across.name} and {up.name}"
        return f"{self.extremes(columns, found.min(), found.max(), places)}."


def usual_rows(case: Case, count: int) -> str:
    return counted(count, f"{case.usual_kind} row") + case.scope


def being(ruler: Ruler, position: int) -> str:
    return f"{ruler.name} is {value_at(ruler, position)}"


def value_at(ruler: Ruler, position: int) -> str:
    value = ruler.brief[int(position)]
    if isinstance(value, float) and abs(value) < 1e6:
        return f"{value:.7g}"
    return "missing" if value is None else as_typed(value)


def capital(text: str) -> str:
    return text[0].upper() + text[1:]
