"""A split on a feature, as two rules about the user's own column."""

import calendar
import math
import re
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from glasswood.analysis.phrases import series
from glasswood.data.encoding.columns import CategoryColumn, Column, DateColumn, NumberColumn
from glasswood.data.encoding.inverse import decode, is_plain_number
from glasswood.data.encoding.schema import Schema
from glasswood.forest.orders import level_numbers
from glasswood.wording import as_typed, printable, shortened

CYCLES: dict[str, tuple[str, list[str]]] = {
    "weekday": ("is on a {}", list(calendar.day_name)),
    "month": ("is in {}", list(calendar.month_name)[1:]),
    "week": ("is in week {} of the year", [str(week) for week in range(1, 54)]),
    "day": ("is on day {} of the month", [str(day) for day in range(1, 32)]),
    "day of year": ("is on day {} of the year", [str(day) for day in range(1, 367)]),
}
MISREAD = re.compile(r"""[,'"]|\b(or|nor|missing)\b|^not  |^\d+ more$""")
"""A level that would pass for part of the sentence is quoted."""

FEW_LEVELS = 3
BRIEF = 40
"""The letters of levels that a brief rule lists."""


class Question(NamedTuple):
    feature: int
    threshold: float
    missing_goes_right: bool
    places: NDArray[np.uint8] | None  # of the levels and then of missing, if those are what is cut

    def goes_right(self, values: NDArray[np.float64]) -> NDArray[np.bool_]:
        if self.places is not None:
            return self.places[level_numbers(values, len(self.places) - 1)] > self.threshold
        return np.where(np.isnan(values), self.missing_goes_right, values > self.threshold)


class Test(NamedTuple):
    """What a value that is not missing must meet."""

    words: str
    levels: tuple[str, ...] = ()  # which follow the words


IS_MISSING, IS_PRESENT = Test("is missing"), Test("is not missing")


class Rule(NamedTuple):
    column: str
    test: Test
    takes_missing: bool
    meets_gaps: bool  # whether any row that comes to the split has no value

    def in_words(self, *, is_brief: bool = False) -> str:
        name, (words, levels) = printable(self.column), self.test
        most = len(levels)
        if is_brief:
            name, levels = shortened(name, 40), tuple(shortened(level, 30) for level in levels)
            lengths = np.cumsum([len(level) + 2 for level in levels])
            most = max(2, int(np.searchsorted(lengths, BRIEF)) + 1)
        text = f"{name} {words} {series(levels, 'or', most)}".rstrip()
        if not self.meets_gaps or self.test in (IS_MISSING, IS_PRESENT):
            return text
        if self.takes_missing:
            return f"{text}, or missing"
        return f"{text}, nor missing" if words.startswith("is not") else text


class Reader:
    """Words splits so that they part these rows just as the tree does."""

    def __init__(self, schema: Schema, frame: pl.DataFrame) -> None:
        self.schema, self.frame = schema, frame
        self._stops = [span.stop for span in schema.features_of.values()]
        self._encoded: dict[str, list[pl.Series]] = {}

    def rules(self, question: Question, rows: NDArray[np.int64]) -> tuple[Rule, Rule]:
        """For the left and the right, of a node that these rows reach."""
        column = self.schema.columns[np.searchsorted(self._stops, question.feature, "right")]
        values = self.frame[column.name]
        if column.name not in self._encoded:
            self._encoded[column.name] = column.encode(values)
        codes = self._encoded[column.name][0].to_numpy()[rows]
        # Asking the tree is the one way that also holds for gaps that were filled or flagged.
        gaps_go_right = bool(self._sides(question, values.clear(1))[0])
        left, right = self._tests(column, question, codes[~np.isnan(codes)], gaps_go_right)
        meets_gaps = bool(np.isnan(codes).any())
        return (
            Rule(column.name, left, not gaps_go_right, meets_gaps),
            Rule(column.name, right, gaps_go_right, meets_gaps),
        )

    def _tests(
        self, column: Column, question: Question, codes: NDArray[np.float64], gaps_go_right: bool
    ) -> tuple[Test, Test]:
        if isinstance(column, CategoryColumn):
            return level_tests(column, self._sides(question, column.values), codes, gaps_go_right)
        part, cut = self._part(question, column.name), question.threshold
        if cut == math.inf or part == len(column.feature_names):  # the second is a flag for gaps
            return IS_PRESENT, IS_MISSING
        assert isinstance(column, NumberColumn | DateColumn)
        if column.kind.name == "truths":
            return Test("is false"), Test("is true")
        if is_plain_number(column):
            is_whole = column.kind.name == "integers" and math.isfinite(cut)
            number = math.floor(cut) if is_whole else short_cut(cut, codes)
            return Test(f"≤ {number}"), Test(f"> {number}")
        feature = self._encoded[column.name][part].to_numpy()
        if isinstance(column, DateColumn) and part:
            return calendar_tests(column.parts[part], cut, feature)
        return pivot_tests(column, cut, feature, self.frame[column.name])

    def _part(self, question: Question, name: str) -> int:
        return question.feature - int(self.schema.features_of[name].start)

    def _sides(self, question: Question, values: pl.Series) -> NDArray[np.bool_]:
        features = self.schema.encode_column(values)
        return question.goes_right(features[:, self._part(question, values.name)])


def level_tests(
    column: CategoryColumn,
    goes_right: NDArray[np.bool_],
    codes: NDArray[np.float64],
    gaps_go_right: bool,
) -> tuple[Test, Test]:
    """Of the levels that reach the node, commonest first unless they have an order."""
    counts = np.bincount(codes.astype(np.int64), minlength=len(goes_right))
    order = np.arange(len(counts)) if column.is_ordered else np.argsort(-counts, kind="stable")
    sides = []
    for is_on_side in ~goes_right, goes_right:
        levels = order[is_on_side[order]]
        met = levels[counts[levels] > 0]
        sides.append(tuple(map(level_in_words, column.values.gather(met if len(met) else levels))))

    def test(own: tuple[str, ...], other: tuple[str, ...]) -> Test:
        if not sides[not gaps_go_right]:  # a side that only cross-fitted places reached
            return Test("is", own) if own else Test("is not", other)
        if not (own and other):
            return IS_PRESENT if own else IS_MISSING
        if len(own) > FEW_LEVELS >= len(other):
            return Test("is not", other)
        return Test("is", own)

    return test(sides[0], sides[1]), test(sides[1], sides[0])


def level_in_words(level: object) -> str:
    text = as_typed(level)
    return repr(level) if isinstance(level, str) and MISREAD.search(text) else text


def short_cut(cut: float, values: NDArray[np.float64]) -> str:
    """The threshold in as few digits, from three, as move none of these values across it."""
    low = values.max(where=values <= cut, initial=-math.inf)
    high = values.min(where=values > cut, initial=math.inf)
    roundings = (float(f"{cut:.{digits}g}") for digits in range(3, 17))
    return repr(next((it for it in roundings if low <= it < high), cut)).removesuffix(".0")


def pivot_tests(
    column: NumberColumn | DateColumn, cut: float, feature: NDArray[np.float64], values: pl.Series
) -> tuple[Test, Test]:
    """For times and ranks, whose features mean nothing to a reader: by the first value past it."""
    past = values.filter(feature > cut)
    if column.kind.name == "dates" or past.is_empty():
        past = decode(column, np.array([math.floor(cut) + 1.0]))
    pivot = past.bottom_k(1)
    is_fine = column.kind.unit == "ns" and pivot.to_physical()[0] % 1000  # Python would round it
    text = pivot.dt.to_string("iso")[0] if is_fine else as_typed(pivot[0])
    if column.kind.family == "numbers" or column.kind.name == "durations":
        return Test(f"< {text}"), Test(f"≥ {text}")
    return before_and_after(text)


def before_and_after(when: str) -> tuple[Test, Test]:
    return Test(f"is before {when}"), Test(f"is {'at' if ':' in when else 'on'} or after {when}")


def calendar_tests(part: str, cut: float, feature: NDArray[np.float64]) -> tuple[Test, Test]:
    last = math.floor(cut)
    if part == "year":
        return before_and_after(f"{last + 1:04}-01-01")
    if part == "time of day":
        hours = float(later.min()) if len(later := feature[feature > cut]) else cut
        clock = (datetime.min + timedelta(hours=hours)).time().isoformat().removesuffix(":00")
        return Test(f"has a time of day before {clock}"), Test(f"has a time of day from {clock}")
    if part in CYCLES:
        pattern, names = CYCLES[part]
        return Test(pattern.format(stretch(names[:last]))), Test(
            pattern.format(stretch(names[last:]))
        )
    period, end = part.split()
    day = f"the {'first' if end == 'start' else 'last'} day of a {period}"
    return Test(f"is not on {day}"), Test(f"is on {day}")


def stretch(names: list[str]) -> str:
    return " or ".join(names) if len(names) <= 2 else f"{names[0]} to {names[-1]}"
